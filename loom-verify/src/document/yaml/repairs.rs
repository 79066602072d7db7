//! The slips that people make in YAML, each with the edit that undoes it and its name in plain
//! words. The parser's own message describes where it gave up, which is often a later line.

use memchr::memchr2;

use super::lines::{
    DASH, Line, OPENERS, Unclosed, closer, closers, enclosing, indentation, last_below,
    with_offsets,
};
use super::tree::SyntaxError;
use crate::document::ParseError;
use crate::source::{Span, Text};

const ODD_INDENTATION: [(char, &str, &[usize]); 2] =
    [('\t', "a tab", &[2, 4, 8]), ('\u{a0}', "a no-break space", &[1])];
/// How many of the columns nearest to a line's own are tried for it.
const MOST_COLUMNS: usize = 4;

/// A guess at what the author meant.
pub(super) struct Repair {
    /// In order, by offsets into the text that was parsed. The other spans are the file's.
    edits: Vec<(Span, String)>,
    pub(super) line: Span,
    pub(super) fault: ParseError,
    /// What it leaves out, where the meaning cannot be guessed.
    pub(super) skipped: Option<Span>,
    /// Whether the line alone shows the slip, so that no rival need be tried if this helps.
    pub(super) is_evident: bool,
}

/// The likeliest first. Those that leave text out come last.
pub(super) fn of<'a>(
    text: &'a Text,
    lines: &'a [Line<'a>],
    error: &'a SyntaxError,
) -> impl Iterator<Item = Repair> {
    let suspects = suspects(lines, error);
    let each = || suspects.clone().into_iter();
    let odd = each().find_map(|index| odd_indentation(text, lines[index]));
    let punctuation = each().flat_map(move |index| {
        let line = lines[index];
        let dash = line.is_text().then(|| missing_dash(lines, index)).flatten();
        let half_typed = half_typed_key(lines, index, error);
        let repairs =
            [half_typed, unclosed(lines, index), missing_space(line), missing_colon(line), dash];
        repairs.into_iter().flatten().map(|repair| Repair { is_evident: true, ..repair })
    });
    // An odd indentation is to blame sooner than the even one that it disagrees with.
    let above = suspects.iter().max().into_iter().flat_map(|&index| enclosing(lines, index));
    let uneven = above.filter(|index| lines[*index].indent % 2 == 1 && !suspects.contains(index));
    let mut shifted: Vec<usize> = each().chain(uneven.take(1)).collect();
    shifted.sort_by_key(|&index| lines[index].indent.is_multiple_of(2));
    let keys = each().filter(|&index| !lines[index].is_text());

    (odd.into_iter().flatten().chain(punctuation))
        .chain(shifted.into_iter().flat_map(|index| wrong_indentation(lines, index)))
        .chain(keys.filter_map(|index| missing_dash(lines, index)))
        .chain(each().flat_map(|index| omissions(lines[index], error)))
}

/// The line of the error, and the earlier ones that may have caused it, by index.
fn suspects(lines: &[Line<'_>], error: &SyntaxError) -> Vec<usize> {
    let index_at = |at: usize| lines.partition_point(|line| line.start <= at).checked_sub(1);
    let own = index_at(error.at);
    let named = error.suspects.iter().map(|&at| index_at(at));
    let before = own.and_then(|index| index.checked_sub(1));
    // An open quote runs on to the next one, however far that is.
    let opens_quote = |line: &Line<'_>| {
        memchr2(b'"', b'\'', line.content.as_bytes()).is_some()
            && line.value().starts_with(OPENERS)
            && closers(line.value()).contains(['"', '\''])
    };
    let quoted = own.and_then(|index| lines[..index].iter().rposition(opens_quote));
    let mut suspects = Vec::new();
    for index in [own].into_iter().chain(named).chain([before, quoted]).flatten() {
        suspects.extend((!suspects.contains(&index)).then_some(index));
    }
    suspects
}

/// A lone word in line with the keys above it, and with nothing under it, is still being typed.
fn half_typed_key(lines: &[Line<'_>], index: usize, error: &SyntaxError) -> Option<Repair> {
    let line = Some(lines[index]).filter(Line::is_word)?;
    let is_sibling = |it: &Line<'_>| it.key().is_some() && it.key_column() == line.indent;
    let above =
        lines[..index].iter().rfind(|it| it.indent <= line.indent).filter(|it| is_sibling(it));
    let is_under =
        |it: &Line<'_>| it.indent > line.indent || (it.indent == line.indent && it.is_item());
    above.filter(|_| !lines.get(index + 1).is_some_and(is_under))?;
    Some(Repair { fault: missing_colon(line)?.fault, ..omissions(line, error).next()? })
}

/// Reads tabs or no-break spaces in the indentation as spaces, throughout.
fn odd_indentation<'a>(text: &'a Text, line: Line<'a>) -> Option<impl Iterator<Item = Repair>> {
    let indent = Span::new(line.start, line.content_start());
    let (odd, name, widths) =
        ODD_INDENTATION.into_iter().find(|(odd, ..)| text[indent.range()].contains(*odd))?;
    Some(widths.iter().map(move |&width| {
        let edits = with_offsets(text, Span::new(0, text.len())).map(|(start, line)| {
            let indent = indentation(line);
            (Span::new(start, start + indent.len()), indent.replace(odd, &" ".repeat(width)))
        });
        let slip = format!("this line is indented with {name}");
        Repair::new(line, edits, indent, &slip, "indent every line with spaces")
    }))
}

fn unclosed(lines: &[Line<'_>], index: usize) -> Option<Repair> {
    let (line, value) = (lines[index], lines[index].value());
    let (start, last) = (line.end() - value.len(), last_below(lines, index, line.key_column() + 1));
    let written = Some(&line.text[start..last.end()]).filter(|_| value.starts_with(OPENERS))?;
    let Unclosed { openers, end } = Unclosed::in_value(written);
    let &(at, opener) = openers.last()?;

    let mut closers: String = openers.iter().rev().map(|&(_, opener)| closer(opener)).collect();
    let mut end = start + end;
    // In `["a, b]` only the quote is missing.
    if matches!(opener, '"' | '\'') && line.text[..end].ends_with(&closers[1..]) {
        end -= closers.split_off(1).len();
    }
    let span = Span::new(start + at, end.min(line.end()).max(start + at + 1));
    let slip = format!("this {} is never closed", name_of(opener));
    let help = format!("add `{}` where the value ends", closer(opener));
    Some(Repair::new(line, [(Span::empty(end), closers)], span, &slip, &help))
}

fn missing_space(line: Line<'_>) -> Option<Repair> {
    let (word, rest) = line.first_word();
    let (length, place) = match (word, rest.chars().next()?) {
        ("", '-') if !rest.starts_with("--") => (1, "this dash".to_owned()),
        ("", _) => return None,
        (_, ':') => (word.len() + 1, format!("`{word}:`")),
        _ => return None,
    };
    let span = Span::new(line.item_start(), line.item_start() + length);
    line.item()[length..].chars().next().filter(|next| !next.is_whitespace())?;
    let (slip, help) = (format!("a space is missing after {place}"), "add the space");
    Some(Repair::new(line, [(Span::empty(span.end), " ".to_owned())], span, &slip, help))
}

/// `key`, `key value`, `key = value` or `key; value`.
fn missing_colon(line: Line<'_>) -> Option<Repair> {
    let (word, rest) = line.first_word();
    let value = rest.trim_start().strip_prefix(['=', ';']).unwrap_or(rest);
    let is_set_apart = rest.is_empty() || rest.starts_with([' ', '=', ';']);
    if word.is_empty() || !is_set_apart || line.key().is_some() {
        return None;
    }
    let span = Span::new(line.item_start(), line.item_start() + word.len());
    let edit = (Span::new(span.end, line.end() - value.len()), ": ".to_owned());
    let slip = format!("a colon is missing after `{word}`");
    Some(Repair::new(line, [edit], span, &slip, &format!("write `{word}:`")))
}

fn missing_dash(lines: &[Line<'_>], index: usize) -> Option<Repair> {
    let line = Some(lines[index]).filter(|line| !line.is_item())?;
    let list = enclosing(lines, index).map(|index| lines[index]).find(Line::is_item)?;
    let edit = (Span::new(line.start, line.content_start()), " ".repeat(list.indent) + DASH);
    let (slip, help) =
        ("a dash is missing before this item", "start each item of a list with `- `");
    (list.indent..=list.key_column())
        .contains(&line.indent)
        .then(|| Repair::new(line, [edit], line.span(), slip, help))
}

/// Moves the line alone, with the lines under it, or with its siblings too.
fn wrong_indentation<'a>(lines: &'a [Line<'a>], index: usize) -> impl Iterator<Item = Repair> {
    let line = lines[index];
    let mut ends = match line.is_text() {
        true => {
            vec![lines[index..].iter().take_while(|it| it.is_text()).last().unwrap_or(&line).end()]
        }
        false => [line.indent + 1, line.indent].map(|it| last_below(lines, index, it).end()).into(),
    };
    ends.insert(0, line.end());
    ends.dedup();
    columns(lines, index).into_iter().flat_map(move |column| {
        ends.clone().into_iter().map(move |end| {
            let edits = with_offsets(line.text, Span::new(line.start, end)).map(|(start, text)| {
                let indent = indentation(text).len();
                let moved = (indent + column).saturating_sub(line.indent);
                (Span::new(start, start + indent), " ".repeat(moved))
            });
            let slip = format!("the indentation is {} where it should be {column}", line.indent);
            let help = match end == line.end() {
                true => format!("indent this line by {column} spaces"),
                false => {
                    format!("indent this line by {column} spaces, and move those below with it")
                }
            };
            Repair::new(line, edits, line.span(), &slip, &help)
        })
    })
}

/// The columns that its neighbours suggest for a line, the nearest first.
fn columns(lines: &[Line<'_>], index: usize) -> Vec<usize> {
    let (line, before) = (lines[index], index.checked_sub(1).map(|index| lines[index]));
    let inside = before.filter(Line::opens_block).map(|it| it.key_column() + 2);
    let mut columns: Vec<usize> = inside.into_iter().collect();
    if line.is_text() {
        // A lone word is more likely a key that is being typed.
        let goes_on = |before: &Line<'_>| before.is_text() && line.content.contains(' ');
        columns.extend(before.filter(goes_on).map(|it| it.indent));
    } else {
        let next = lines.get(index + 1);
        let after_block = lines[index + 1..].iter().find(|it| it.indent <= line.indent);
        let neighbours = enclosing(lines, index).map(|index| &lines[index]).chain(next);
        columns.extend(neighbours.chain(after_block).filter_map(|it| match line.is_item() {
            true => it.is_item().then_some(it.indent),
            false => it.key().map(|_| it.key_column()),
        }));
        let own_key = next.filter(|it| line.is_item() && !it.is_item());
        columns.extend(own_key.and_then(|it| it.indent.checked_sub(DASH.len())));
    }
    columns.retain(|&column| column != line.indent);
    columns.sort_by_key(|&column| (column.abs_diff(line.indent), column));
    columns.dedup();
    columns.truncate(MOST_COLUMNS);
    columns
}

/// Leaves out a line's value, all after its dash, or all of it.
fn omissions<'a>(line: Line<'a>, error: &'a SyntaxError) -> impl Iterator<Item = Repair> {
    let mut tails = vec![line.value(), line.item(), line.content];
    tails.dedup();
    tails.into_iter().filter(|tail| !tail.is_empty()).map(move |tail| {
        let span = Span::new(line.end() - tail.len(), line.end());
        let (slip, help) = diagnose(tail, error);
        let escape =
            bad_escape(tail).map(|it| Span::new(span.start + it.start, span.start + it.end));
        let repair =
            Repair::new(line, [(span, String::new())], escape.unwrap_or(span), &slip, help);
        Repair { skipped: Some(line.text.span_of(span)), ..repair }
    })
}

fn diagnose(written: &str, error: &SyntaxError) -> (String, &'static str) {
    const QUOTE: &str = "put all of the value in quotes";
    let first = written.chars().next().unwrap_or_default();
    let unclosed = Unclosed::in_value(written).openers.pop().filter(|_| OPENERS.contains(&first));
    match (bad_escape(written), unclosed) {
        (Some(escape), _) => (
            format!("`{}` is no escape in double quotes", &written[escape.range()]),
            "write `\\\\` for a backslash, or use single quotes",
        ),
        (_, Some((_, opener))) => (
            format!("this {} is never closed", name_of(opener)),
            "close it, or if this is a command, put all of it in quotes",
        ),
        _ if OPENERS.contains(&first) => (
            format!(
                "this value starts with a {}, but is not one whole {}",
                name_of(first),
                kind_of(first)
            ),
            "look for a missing comma, or if this is a command, put all of it in quotes",
        ),
        _ if matches!(first, '|' | '>') => (
            format!("the text after `{first}` is not on indented lines of its own"),
            "start it on the next line, and indent every line of it alike",
        ),
        _ if "@`%*&!,]}".contains(first) => {
            (format!("a value without quotes cannot start with {first}"), QUOTE)
        }
        _ if written.contains(": ") || written.ends_with(':') => {
            ("YAML takes the colon in this text for the end of a key".to_owned(), QUOTE)
        }
        _ => (
            format!("YAML cannot read this line ({})", error.problem),
            "check the indentation, and that each key ends with a colon",
        ),
    }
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

fn name_of(opener: char) -> &'static str {
    match opener {
        '[' => "bracket",
        '{' => "brace",
        _ => "quote",
    }
}

fn kind_of(opener: char) -> &'static str {
    match opener {
        '[' => "list",
        '{' => "table",
        _ => "string",
    }
}

impl Repair {
    fn new(
        line: Line<'_>,
        edits: impl IntoIterator<Item = (Span, String)>,
        marked: Span,
        slip: &str,
        help: &str,
    ) -> Self {
        let message = format!("{slip}, so loom refuses the plan");
        Self {
            edits: edits.into_iter().collect(),
            line: line.text.span_of(line.span()),
            fault: ParseError::new(line.text.span_of(marked), message).help(help),
            skipped: None,
            is_evident: false,
        }
    }

    pub(super) fn apply(&self, text: &Text) -> Text {
        let (mut repaired, mut copied) = (Text::empty(text.place()), 0);
        for (span, replacement) in &self.edits {
            repaired.push_slice(text, Span::new(copied, span.start));
            repaired.push_decoded(replacement, text.span_of(*span));
            copied = span.end;
        }
        repaired.push_slice(text, Span::new(copied, text.len()));
        repaired
    }
}
