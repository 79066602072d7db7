//! Adds keys to tables and items to lists. Each function gives nothing where it sees no safe edit.

use super::render::{Habits, column, dash_column};
use super::{Edit, Fresh};
use crate::document::{Entry, Layout, Node, Value};
use crate::plan::Plan;
use crate::source::{SourceFile, Span};

/// New keys of the plan go above this one, which is long and by habit the last.
const LAST_KEY: &str = "stages";

/// Adds `items` to the list at `path` below `table`, creating what is missing on the way.
pub(crate) fn extend_list(
    plan: &Plan,
    table: &Node,
    path: &[&'static str],
    items: Vec<Fresh>,
) -> Option<Vec<Edit>> {
    let Some((&key, deeper)) = path.split_first() else { return append(plan, table, &items) };
    match table.get(key) {
        Some(value) => extend_list(plan, value, deeper, items),
        None => {
            let nested = deeper
                .iter()
                .rfold(Fresh::List(items), |inner, key| Fresh::Table(vec![(key, inner)]));
            Some(vec![add_entry(plan, table, key, &nested)?])
        }
    }
}

/// Gives `table` a key that it lacks, or that has no value yet.
pub(crate) fn add_entry(plan: &Plan, table: &Node, key: &str, value: &Fresh) -> Option<Edit> {
    let Value::Table(entries, layout) = &*table.value else { return None };
    if plan.is_damaged(table.span) && table.entry(key).is_some() {
        return None;
    }
    let (file, habits) = (&*plan.file, Habits::of(plan));
    // Entries that came through a merge key are written elsewhere.
    let own = || entries.iter().filter(|entry| table.span.contains(entry.key.span));
    if let Some(entry) = own().find(|entry| entry.name() == key) {
        return fill(file, habits, entry, *layout, value);
    }
    if *layout == Layout::Flow {
        let text = format!("{key}: {}", habits.flow(value));
        return match own().next_back() {
            Some(last) => Some(Edit::insert(last.span().end, format!(", {text}"))),
            None => entries.is_empty().then(|| Edit::insert(table.span.start + 1, text)),
        };
    }
    let column = column(file, own().next()?.key.written().start);
    let text = format!("{}{key}:{}", habits.line(column), habits.after_colon(value, column));
    let above_last = own().zip(own().skip(1)).find(|(_, next)| next.name() == LAST_KEY);
    let end = above_last.map_or(table.span.end, |(previous, _)| previous.span().end);
    Some(Edit::insert(after_inner_comments(file, end, column), text))
}

fn fill(
    file: &SourceFile,
    habits: Habits,
    entry: &Entry,
    layout: Layout,
    value: &Fresh,
) -> Option<Edit> {
    let null = entry.value.written();
    if !entry.value.is_null() {
        None
    } else if null.len() > 0 {
        Some(Edit::replace(null, habits.flow(value)))
    } else if layout == Layout::Flow || matches!(value, Fresh::Text(_) | Fresh::Token(_)) {
        Some(Edit::insert(null.start, format!(" {}", habits.flow(value))))
    } else {
        let text = habits.after_colon(value, column(file, entry.key.span.start));
        Some(Edit::insert(line_end(file, null.start), text))
    }
}

fn append(plan: &Plan, list: &Node, items: &[Fresh]) -> Option<Vec<Edit>> {
    let Value::List(existing, layout) = &*list.value else { return None };
    let (file, mut habits) = (&*plan.file, Habits::of(plan));
    let Some(last) = existing.last() else {
        let items: Vec<String> = items.iter().map(|item| habits.flow(item)).collect();
        return Some(vec![Edit::insert(list.span.start + 1, items.join(", "))]);
    };
    let model = last.entries().last().map_or(last, |entry| &entry.value);
    habits.quotes = model.scalar().map_or(habits.quotes, |scalar| scalar.style);

    let last = last.written();
    let edits: Vec<Edit> = if *layout == Layout::Flow {
        let before = file.slice(Span::new(file.line_at(last.start).start, last.start));
        let gap = if before.trim().is_empty() { habits.line(before.len()) } else { " ".to_owned() };
        let end = line_end(file, last.end);
        let after = file.slice(Span::new(last.end, end)).trim_start();
        if before.trim().is_empty() && after.trim_start_matches([',', ' ']).starts_with('#') {
            let comma = (!after.starts_with(',')).then(|| Edit::append(last.end, ",".to_owned()));
            let lines =
                items.iter().map(|item| Edit::append(end, format!("{gap}{},", habits.flow(item))));
            comma.into_iter().chain(lines).collect()
        } else {
            items
                .iter()
                .map(|item| Edit::append(last.end, format!(",{gap}{}", habits.flow(item))))
                .collect()
        }
    } else {
        let (column, end) = (dash_column(file, list.span.start)?, line_end(file, last.end));
        items
            .iter()
            .map(|item| Edit::append(end, habits.line(column) + &habits.item(item, column)))
            .collect()
    };
    Some(edits)
}

/// The end of the line at `offset`, or of the comments below it that are indented past `column`.
fn after_inner_comments(file: &SourceFile, offset: usize, column: usize) -> usize {
    let is_inner = |line: &Span| {
        let text = file.slice(*line);
        let comment = text.trim_start_matches(' ');
        comment.starts_with('#') && text.len() - comment.len() > column
    };
    let below =
        |line: &Span| Some(file.line_at(line.end)).filter(|next| next != line && is_inner(next));
    let last = std::iter::successors(Some(file.line_at(offset)), below).last();
    line_end(file, last.map_or(offset, |line| line.start))
}

/// The offset of the line break after `offset`, so that a trailing comment stays on its line.
fn line_end(file: &SourceFile, offset: usize) -> usize {
    let line = file.line_at(offset);
    line.start + file.slice(line).trim_end_matches(['\r', '\n']).len()
}
