//! Takes an item from a list or a key from a table. A comment beside it stays.

use super::Edit;
use crate::document::{Entry, Layout, Node, Value};
use crate::plan::{List, Plan, Str};
use crate::source::{SourceFile, Span};

pub(crate) fn remove_item<T>(plan: &Plan, list: &List<T>, item: &Str) -> Option<Edit> {
    let Value::List(items, layout) = &*list.entry.as_ref()?.value.value else { return None };
    let index = items.binary_search_by_key(&item.span, Node::written).ok()?;
    match layout {
        Layout::Flow => from_flow(&plan.file, index, |at| items.get(at).map(Node::written)),
        Layout::Block => from_block(&plan.file, item.span, "-"),
    }
}

pub(crate) fn remove_entry(plan: &Plan, table: &Node, key: &str) -> Option<Edit> {
    let Value::Table(entries, layout) = &*table.value else { return None };
    // Entries that came through a merge key are written elsewhere.
    if !entries.iter().all(|entry| table.span.contains(entry.key.span)) {
        return None;
    }
    let index = entries.iter().position(|entry| entry.name() == key)?;
    match layout {
        Layout::Flow => from_flow(&plan.file, index, |at| entries.get(at).map(Entry::span)),
        Layout::Block => from_block(&plan.file, entries[index].span(), ""),
    }
}

/// Takes one comma along.
fn from_flow(
    file: &SourceFile,
    index: usize,
    span_at: impl Fn(usize) -> Option<Span>,
) -> Option<Edit> {
    let own = span_at(index)?;
    let span = match (index.checked_sub(1).and_then(&span_at), span_at(index + 1)) {
        (_, Some(next)) => Span::new(own.start, next.start),
        (Some(previous), None) => Span::new(previous.end, own.end),
        (None, None) => {
            let rest = file.text().get(own.end..)?;
            let after_comma = rest.trim_start().strip_prefix(',').unwrap_or(rest);
            Span::new(own.start, file.text().len() - after_comma.len())
        }
    };
    (!file.slice(span).contains('#')).then(|| Edit::replace(span, ""))
}

/// `lead` is all that may stand in front of `span` on its line.
fn from_block(file: &SourceFile, span: Span, lead: &str) -> Option<Edit> {
    let lines = file.line_at(span.start).cover(file.line_at(span.end));
    let before = file.slice(Span::new(lines.start, span.start));
    let removed = match file.slice(Span::new(span.end, lines.end)).trim_start() {
        "" => lines,
        comment => Span::new(span.start - before.trim_start().len(), lines.end - comment.len()),
    };
    (before.trim() == lead).then(|| Edit::replace(removed, ""))
}
