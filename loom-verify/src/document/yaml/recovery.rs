//! Carries on after a syntax error, by leaving out as little of one line as lets the parser go on.

use super::Yaml;
use super::tree::{self, SyntaxError};
use crate::document::Fault;
use crate::source::{SourceFile, Span, Text};

const MOST_FAULTS: usize = 20;
/// Each attempt parses the text again. This bounds the bytes parsed over all of them.
const PARSING_BUDGET: usize = 12 << 20;
const ODD_INDENTATION: [(char, &str, &[usize]); 2] =
    [('\t', "a tab", &[2, 4, 8]), ('\u{a0}', "a no-break space", &[1])];

/// A changed text, and how far the parser gets in it.
struct Attempt {
    text: Text,
    outcome: Result<Yaml, SyntaxError>,
}

struct Repair {
    attempt: Attempt,
    fault: Fault,
    skipped: Option<Span>,
}

pub(super) fn decode(text: &Text) -> Yaml {
    let (mut text, mut outcome) = (text.clone(), tree::build(text));
    let mut recovery = Recovery { budget: PARSING_BUDGET };
    let (mut faults, mut skipped): (Vec<Fault>, Vec<Span>) = (Vec::new(), Vec::new());
    let mut yaml = loop {
        let error = match outcome {
            Ok(yaml) => break yaml,
            Err(error) => error,
        };
        let may_repair = !error.is_final && faults.len() < MOST_FAULTS;
        let Some(repair) = may_repair.then(|| recovery.repair(&text, &error)).flatten() else {
            let span = text.span_of(rest_of_line(&text, error.at));
            let message =
                format!("invalid YAML: {}; the plan is not checked further", error.problem);
            faults.push(Fault::new(span, message));
            break Yaml::default();
        };
        let neighbours = skipped.last().zip(repair.skipped);
        if !neighbours.is_some_and(|(&above, below)| hangs_from(text.file(), above, below)) {
            faults.push(repair.fault);
        }
        skipped.extend(repair.skipped);
        (text, outcome) = (repair.attempt.text, repair.attempt.outcome);
    };
    yaml.faults.append(&mut faults);
    yaml.skipped.append(&mut skipped);
    yaml
}

/// The lines below one that was left out fail in turn, through no fault of their own.
fn hangs_from(file: &SourceFile, above: Span, below: Span) -> bool {
    let indent = |span: Span| indentation(file.slice(file.line_at(span.start))).len();
    let gap = file.text().get(above.end..below.start);
    gap.is_some_and(|gap| gap.trim().is_empty()) && indent(below) > indent(above)
}

struct Recovery {
    budget: usize,
}

impl Recovery {
    fn repair(&mut self, text: &Text, error: &SyntaxError) -> Option<Repair> {
        let reached = text.span_of(Span::empty(error.at)).start;
        let mut best = self.reindent(text, error).filter(|repair| repair.attempt.reach() > reached);
        if best.is_some() {
            return best;
        }
        let suspects = [error.at].into_iter().chain(error.suspects.iter().copied());
        let mut lines: Vec<Span> = suspects.map(|at| line_around(text, at)).collect();
        lines.dedup();
        for cut in lines.into_iter().flat_map(|line| cuts(text, line)) {
            let mut shorter = text.slice(Span::new(0, cut.start));
            shorter.push_slice(text, Span::new(cut.end, text.len()));
            let Some(attempt) = self.attempt(shorter) else { break };
            let to_beat = best.as_ref().map_or(reached, |best| best.attempt.reach());
            if attempt.reach() > to_beat {
                let fault = describe(text, error, cut);
                best = Some(Repair { attempt, fault, skipped: Some(text.span_of(cut)) });
            }
            if best.as_ref().is_some_and(|best| best.attempt.outcome.is_ok()) {
                break;
            }
        }
        best
    }

    /// Reads tabs or no-break spaces in the indentation as spaces, throughout.
    fn reindent(&mut self, text: &Text, error: &SyntaxError) -> Option<Repair> {
        let suspects = [error.at].into_iter().chain(error.suspects.iter().copied());
        let (line, (odd, name, widths)) =
            suspects.map(|at| line_around(text, at)).find_map(|line| {
                let indent = indentation(&text[line.range()]);
                Some((line, ODD_INDENTATION.into_iter().find(|(odd, ..)| indent.contains(*odd))?))
            })?;
        let attempts =
            widths.iter().filter_map(|&width| self.attempt(with_spaces(text, odd, width)));
        let attempt = attempts.min_by_key(|attempt| std::cmp::Reverse(attempt.reach()))?;
        let indent = Span::new(line.start, line.start + indentation(&text[line.range()]).len());
        let message = format!("this line is indented with {name}, so loom refuses the plan");
        let fault = Fault::new(text.span_of(indent), message).help("indent every line with spaces");
        Some(Repair { attempt, fault, skipped: None })
    }

    fn attempt(&mut self, text: Text) -> Option<Attempt> {
        self.budget = self.budget.checked_sub(text.len() + 1)?;
        Some(Attempt { outcome: tree::build(&text), text })
    }
}

impl Attempt {
    /// The offset in the file of the next error.
    fn reach(&self) -> usize {
        match &self.outcome {
            Ok(_) => usize::MAX,
            Err(error) => self.text.span_of(Span::empty(error.at)).start,
        }
    }
}

/// What to leave out of a line, least first: its value, all after its dash, or all of it.
fn cuts(text: &Text, line: Span) -> Vec<Span> {
    let content = text[line.range()].trim_start();
    let item = content.strip_prefix("- ").map_or(content, str::trim_start);
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || c == '_');
    let value = item.split_once(": ").filter(|(key, _)| is_key(key));
    let tails = [value.map_or(item, |(_, value)| value), item, content];
    let mut cuts: Vec<Span> = tails.map(|tail| Span::new(line.end - tail.len(), line.end)).into();
    cuts.dedup();
    cuts.retain(|cut| cut.len() > 0);
    cuts
}

fn describe(text: &Text, error: &SyntaxError, cut: Span) -> Fault {
    let written = &text[cut.range()];
    let (span, help) = match bad_escape(written) {
        Some(escape) => (
            Span::new(cut.start + escape.start, cut.start + escape.end),
            Some("write `\\\\` for a backslash, or use single quotes"),
        ),
        None if written.starts_with(['"', '\'', '[', '{']) => (
            cut,
            Some("close what this value opens, or if it is a command, put all of it in quotes"),
        ),
        None if written.starts_with(['|', '>']) => (cut, None),
        None if written.contains(": ") || written.starts_with(['@', '`', '%', '*', '&', '!']) => (
            cut,
            Some(
                "check the indentation, and quote a value that holds `: ` or starts with a symbol",
            ),
        ),
        None => (cut, Some("check the indentation, and that each key ends with a colon")),
    };
    let fault = Fault::new(text.span_of(span), format!("invalid YAML: {}", error.problem));
    Fault { help: help.map(str::to_owned), ..fault }
}

/// The parser points at the opening quote instead.
fn bad_escape(written: &str) -> Option<Span> {
    let mut characters = written.strip_prefix('"').map(|_| written.char_indices().skip(1))?;
    while let Some((at, _)) = characters.find(|&(_, c)| c == '\\') {
        let (_, escaped) = characters.next()?;
        if !"0abtnvfre \t\"/\\N_LPxuU".contains(escaped) {
            return Some(Span::new(at, at + 1 + escaped.len_utf8()));
        }
    }
    None
}

fn with_spaces(text: &Text, odd: char, width: usize) -> Text {
    let mut spaced = Text::empty(text.place());
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let indent = indentation(line);
        let (content, end) = (start + indent.len(), start + line.len());
        let source = text.span_of(Span::new(start, content));
        spaced.push_decoded(&indent.replace(odd, &" ".repeat(width)), source);
        spaced.push_slice(text, Span::new(content, end));
        start = end;
    }
    spaced
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()]
}

/// The line that holds `at`, without its line break.
fn line_around(text: &str, at: usize) -> Span {
    let at = text.floor_char_boundary(at);
    let start = text[..at].rfind('\n').map_or(0, |index| index + 1);
    rest_of_line(text, start)
}

fn rest_of_line(text: &str, at: usize) -> Span {
    let at = text.floor_char_boundary(at);
    Span::new(at, at + text[at..].lines().next().unwrap_or_default().len())
}
