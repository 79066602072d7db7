//! Carries on after a syntax error, with the repair that lets the parser get furthest.

use std::borrow::Cow;

use super::repairs::{self, Repair};
use super::tree::{self, SyntaxError};
use super::{Misplaced, Yaml, lines};
use crate::document::ParseError;
use crate::source::{SourceFile, Span, Text};

const MOST_FAULTS: usize = 20;
/// Each attempt parses the text again. This bounds the bytes parsed over all of them.
const PARSING_BUDGET: usize = 16 << 20;
/// A wrong repair fails again within this many bytes, so one that gets further ends the search.
const FAR_ENOUGH: usize = 1024;

/// A repaired text, and what the parser makes of it.
struct Attempt {
    repair: Repair,
    text: Text,
    outcome: Result<Yaml, SyntaxError>,
    /// The offset in the file of the next error.
    reach: usize,
    /// Whether the repaired line makes sense where it then stands.
    fits: bool,
}

struct Recovery {
    misplaced: Misplaced,
    budget: usize,
}

pub(super) fn decode(text: &Text, misplaced: Misplaced) -> Yaml {
    let (mut text, mut outcome) = (Cow::Borrowed(text), tree::build(text));
    let mut recovery = Recovery { misplaced, budget: PARSING_BUDGET };
    let (mut faults, mut skipped): (Vec<ParseError>, Vec<Span>) = (Vec::new(), Vec::new());
    let mut yaml = loop {
        let error = match outcome {
            Ok(yaml) => break yaml,
            Err(error) => error,
        };
        let may_repair = !error.is_final && faults.len() < MOST_FAULTS;
        let Some(best) = may_repair.then(|| recovery.best(&text, &error)).flatten() else {
            faults.push(fatal(&text, &error));
            break Yaml::default();
        };
        let neighbours = skipped.last().zip(best.repair.skipped);
        if !neighbours.is_some_and(|(&above, below)| hangs_from(text.file(), above, below)) {
            faults.push(best.repair.fault);
        }
        skipped.extend(best.repair.skipped);
        (text, outcome) = (Cow::Owned(best.text), best.outcome);
    };
    yaml.faults.append(&mut faults);
    yaml.skipped.append(&mut skipped);
    yaml
}

fn fatal(text: &Text, error: &SyntaxError) -> ParseError {
    let at = text.floor_char_boundary(error.at);
    let rest_of_line = Span::new(at, at + text[at..].lines().next().unwrap_or_default().len());
    let message = format!("invalid YAML: {}; the plan is not checked further", error.problem);
    ParseError::new(text.span_of(rest_of_line), message)
}

/// The lines below one that was left out fail in turn, through no fault of their own.
fn hangs_from(file: &SourceFile, above: Span, below: Span) -> bool {
    let indent = |span: Span| lines::indentation(file.slice(file.line_at(span.start))).len();
    let gap = file.text().get(above.end..below.start);
    gap.is_some_and(|gap| gap.trim().is_empty()) && indent(below) > indent(above)
}

impl Recovery {
    /// Among equals the first wins, as the likeliest repairs come first.
    fn best(&mut self, text: &Text, error: &SyntaxError) -> Option<Attempt> {
        let stuck_at = text.span_of(Span::empty(error.at)).start;
        let lines = lines::of(text);
        let mut best: Option<Attempt> = None;
        for repair in repairs::of(text, &lines, error) {
            let to_match = best.as_ref().map_or(stuck_at + 1, |best| best.reach);
            let Some(mut attempt) = self.attempt(text, repair, to_match) else { continue };
            if let Some(unfit) = best.take_if(|best| best.is_beaten_by(&attempt)) {
                // A half-typed key is left out, but what it lacks is still its colon.
                if attempt.repair.skipped.is_some() && attempt.is_level_with(&unfit) {
                    attempt.repair.fault = unfit.repair.fault;
                }
            }
            let best = best.get_or_insert(attempt);
            if best.fits && (best.repair.is_evident || best.reach > stuck_at + FAR_ENOUGH) {
                break;
            }
        }
        best
    }

    /// Nothing if it falls short of the offset `to_match`, or the budget is spent.
    fn attempt(&mut self, text: &Text, repair: Repair, to_match: usize) -> Option<Attempt> {
        self.budget = self.budget.checked_sub(text.len() + 1)?;
        let text = repair.apply(text);
        let outcome = tree::build(&text);
        let error_offset = |error: &SyntaxError| text.span_of(Span::empty(error.at)).start;
        let reach = outcome.as_ref().map_or_else(error_offset, |_| usize::MAX);
        if reach < to_match {
            return None;
        }
        let fits = repair.skipped.is_some()
            || self.fits(outcome.as_ref().unwrap_or_else(|error| &error.so_far), repair.line);
        Some(Attempt { repair, text, outcome, reach, fits })
    }

    fn fits(&self, yaml: &Yaml, line: Span) -> bool {
        let misplaced = yaml.root.iter().flat_map(self.misplaced);
        let mut suspect = misplaced.chain(yaml.faults.iter().map(|fault| fault.span));
        !suspect.any(|span| line.touches(span.start))
    }
}

impl Attempt {
    fn is_beaten_by(&self, other: &Self) -> bool {
        (other.reach, other.fits) > (self.reach, self.fits)
    }

    fn is_level_with(&self, other: &Self) -> bool {
        (self.reach, self.repair.line) == (other.reach, other.repair.line)
    }
}
