//! The table in a description that shares a stage's files out among its workers.

use crate::source::{Span, Text};

const WORKER: &str = "worker";
const FILES: &str = "files owned";

pub(super) struct Row {
    pub(super) worker: Text,
    pub(super) paths: Vec<Text>,
}

/// The rows of the first well-formed table with one `Worker` and one `Files owned` column.
pub(super) fn rows(description: &Text) -> Vec<Row> {
    if !description.split('|').skip(1).any(starts_with_title) {
        return Vec::new();
    }
    let mut is_fenced = false;
    let lines = pieces(description, Span::new(0, description.len()), |it| it == '\n');
    let table_lines = lines.into_iter().map(|line| {
        let text = &description[line.range()];
        is_fenced ^= text.starts_with("```") || text.starts_with("~~~");
        (!is_fenced && text.contains('|')).then_some(line)
    });
    let table_lines: Vec<Option<Span>> = table_lines.collect();
    let mut tables = table_lines.split(Option::is_none);
    tables.find_map(|lines| read(description, lines.iter().flatten().copied())).unwrap_or_default()
}

/// In such a table one of the two titles follows a bar, and most descriptions have neither.
fn starts_with_title(cell: &str) -> bool {
    let starts_with = |title: &str| {
        cell.trim_start().get(..title.len()).is_some_and(|it| it.eq_ignore_ascii_case(title))
    };
    starts_with(WORKER) || starts_with(FILES)
}

fn read(text: &Text, lines: impl Iterator<Item = Span>) -> Option<Vec<Row>> {
    let mut lines = lines.map(|line| pieces(text, trimmed(text, line, &['|']), |it| it == '|'));
    let header = lines.next()?;
    let column = |title: &str| {
        let is_titled = |index: &usize| text[header[*index].range()].eq_ignore_ascii_case(title);
        let mut columns = (0..header.len()).filter(is_titled);
        columns.next().filter(|_| columns.next().is_none())
    };
    let (worker, files) = (column(WORKER)?, column(FILES)?);
    let mut rows = Vec::new();
    for cells in lines {
        if cells.len() != header.len() {
            return None;
        }
        let is_divider_or_empty = trimmed(text, cells[worker], &['-', ':']).len() == 0;
        if !is_divider_or_empty {
            rows.push(Row { worker: text.slice(cells[worker]), paths: paths(text, cells[files]) });
        }
    }
    Some(rows)
}

/// Leaves out remarks in parentheses, and words such as "none" that stand for no path.
fn paths(text: &Text, cell: Span) -> Vec<Text> {
    let mut depth = 0;
    let entries = pieces(text, cell, |it| {
        depth += i32::from(matches!(it, '(' | '{')) - i32::from(matches!(it, ')' | '}'));
        depth <= 0 && matches!(it, ',' | ';')
    });
    let path = |entry: Span| {
        let written = &text[entry.range()];
        let remark = written.find(" (").filter(|_| written.ends_with(')'));
        let end = remark.map_or(entry.end, |at| entry.start + at);
        text.slice(trimmed(text, Span::new(entry.start, end), &['`', ' ']))
    };
    let is_path = |path: &Text| {
        let is_nothing = ["none", "n/a"].iter().any(|word| word.eq_ignore_ascii_case(path));
        path.contains(|it: char| it.is_alphanumeric() || it == '*')
            && !path.contains(' ')
            && !is_nothing
    };
    entries.into_iter().map(path).filter(is_path).collect()
}

/// The parts of `span` between one-byte dividers, without the blanks around them.
fn pieces(text: &str, span: Span, is_divider: impl FnMut(char) -> bool) -> Vec<Span> {
    let spans = text[span.range()].split(is_divider).scan(span.start, |next, piece| {
        let start = std::mem::replace(next, *next + piece.len() + 1);
        Some(Span::new(start, start + piece.len()))
    });
    spans.map(|piece| trimmed(text, piece, &[' ', '\t', '\r'])).collect()
}

fn trimmed(text: &str, span: Span, edges: &[char]) -> Span {
    let rest = text[span.range()].trim_start_matches(edges);
    let start = span.end - rest.len();
    Span::new(start, start + rest.trim_end_matches(edges).len())
}
