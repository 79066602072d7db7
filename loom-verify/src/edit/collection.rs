//! Edits to tables and lists. Comments stay, and a function gives nothing where it sees no sound edit.

use super::render::{Formatting, column, dash_column};
use super::{Edit, NewValue};
use crate::document::{Entry, Layout, Node, Value};
use crate::plan::{List, Plan, Stage, Str};
use crate::source::{SourceFile, Span};

/// New keys of the plan go above this one, which is long and by habit the last.
const LAST_KEY: &str = "stages";

/// Adds `items` to the list at `path` below `table`, creating what is missing on the way.
pub(crate) fn extend_list(
    plan: &Plan,
    table: &Node,
    path: &[&'static str],
    items: Vec<NewValue>,
) -> Option<Vec<Edit>> {
    let Some((&key, deeper)) = path.split_first() else {
        let edits = append(plan, table, items)?;
        return Some(edits.into_iter().map(|edit| edit.changing(table.span)).collect());
    };
    match plan.entry_in(table, key).map(|entry| &entry.value).filter(|value| !value.is_null()) {
        Some(value) => extend_list(plan, value, deeper, items),
        None => {
            let nested = deeper
                .iter()
                .rfold(NewValue::List(items), |inner, key| NewValue::Table(vec![(key, inner)]));
            Some(vec![add_entry(plan, table, key, &nested)?])
        }
    }
}

/// Adds `texts` to the list `key` of `stage`.
pub(crate) fn add_to_stage(
    plan: &Plan,
    stage: &Stage,
    key: &'static str,
    texts: &[&str],
) -> Option<Vec<Edit>> {
    extend_list(plan, &stage.node, &[key], texts.iter().copied().map(NewValue::text).collect())
}

/// Gives `table` a key that it lacks, or that has no value yet.
pub(crate) fn add_entry(plan: &Plan, table: &Node, key: &str, value: &NewValue) -> Option<Edit> {
    let Value::Table(entries, layout) = &*table.value else { return None };
    let written = plan.entry_in(table, key);
    if plan.is_damaged(table.span) && written.is_some() {
        return None;
    }
    let (file, formatting) = (&*plan.file, Formatting::of(plan));
    // Entries that came through a merge key are written elsewhere.
    let is_own = |entry: &&Entry| table.span.contains(entry.key.span);
    if let Some(entry) = written.filter(is_own) {
        return Some(
            fill(file, formatting, entry, *layout, value)?.changing(entry.value.written()),
        );
    }
    let own = || entries.iter().filter(is_own);
    let edit = if *layout == Layout::Flow {
        let text = format!("{key}: {}", formatting.flow(value));
        match own().next_back() {
            Some(last) => Edit::insert(last.span().end, format!(", {text}")),
            None => entries.is_empty().then(|| Edit::insert(table.span.start + 1, text))?,
        }
    } else {
        let column = column(file, own().next()?.key.written().start);
        let text =
            format!("{}{key}:{}", formatting.line(column), formatting.after_colon(value, column));
        let above_last = own().zip(own().skip(1)).find(|(_, next)| next.name() == LAST_KEY);
        let end = above_last.map_or(table.span.end, |(previous, _)| previous.span().end);
        Edit::insert(after_inner_comments(file, end, column), text)
    };
    Some(edit.changing(table.span))
}

/// Moves the items of the list `from` to the end of the list `into`, and removes `from`.
pub(crate) fn merge_lists(
    plan: &Plan,
    table: &Node,
    from: &Entry,
    into: &Entry,
) -> Option<Vec<Edit>> {
    let (file, removal) = (&*plan.file, remove_entry(plan, table, from.name())?);
    let is_block = |it: &Entry| matches!(*it.value.value, Value::List(_, Layout::Block));
    if is_block(from) && is_block(into) && from.value.alias.is_none() {
        // The lines move as they are, with their comments.
        let (key_line, last_line) =
            (file.line_at(from.key.span.start), file.line_at(from.span().end));
        let [old, new] = [from, into].map(|it| dash_column(file, it.value.span.start));
        let (old, formatting) = (" ".repeat(old?), Formatting::of(plan));
        let beside_key = file.slice(Span::new(from.key.span.end, key_line.end));
        let beside_key = beside_key.find('#').map(|at| beside_key[at..].trim_end());
        let lines = file.slice(Span::new(key_line.end, last_line.end)).lines();
        let moved = beside_key.into_iter().chain(lines).map(|line| {
            let line = line.strip_prefix(&old).unwrap_or(line.trim_start());
            Some(formatting.line(if line.is_empty() { 0 } else { new? }) + line)
        });
        let moved = Edit::append(line_end(file, into.span().end), moved.collect::<Option<_>>()?);
        let removal = Edit::replace(key_line.cover(last_line), "");
        return Some(vec![moved.changing(into.value.span), removal]);
    }
    let comments = &plan.document.yaml.comments;
    let next = comments.get(comments.partition_point(|it| it.start < removal.span.start));
    if next.is_some_and(|comment| removal.span.contains(*comment)) {
        return None;
    }
    let item = |node: &Node| match &*node.value {
        Value::Table(_, Layout::Flow) => {
            Some(NewValue::Token(file.slice(node.written()).to_owned()))
        }
        _ => node.as_str().filter(|_| node.tag.is_none()).map(NewValue::text),
    };
    let items = from.value.items().iter().map(item).collect::<Option<_>>()?;
    let mut edits = extend_list(plan, &into.value, &[], items)?;
    edits.push(removal);
    Some(edits)
}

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

fn fill(
    file: &SourceFile,
    formatting: Formatting,
    entry: &Entry,
    layout: Layout,
    value: &NewValue,
) -> Option<Edit> {
    let null = entry.value.written();
    if !entry.value.is_null() {
        None
    } else if null.len() > 0 {
        Some(Edit::replace(null, formatting.flow(value)))
    } else if layout == Layout::Flow || matches!(value, NewValue::Text(_) | NewValue::Token(_)) {
        Some(Edit::insert(null.start, format!(" {}", formatting.flow(value))))
    } else {
        let text = formatting.after_colon(value, column(file, entry.key.span.start));
        Some(Edit::insert(line_end(file, null.start), text))
    }
}

fn append(plan: &Plan, list: &Node, mut items: Vec<NewValue>) -> Option<Vec<Edit>> {
    let Value::List(existing, layout) = &*list.value else { return None };
    let is_listed = |text: &str| existing.iter().any(|it| it.as_str() == Some(text));
    items.retain(|item| !matches!(item, NewValue::Text(text) if is_listed(text)));
    let (file, mut formatting) = (&*plan.file, Formatting::of(plan));
    let Some(last) = existing.last() else {
        let items: Vec<String> = items.iter().map(|item| formatting.flow(item)).collect();
        return Some(vec![Edit::insert(list.span.start + 1, items.join(", "))]);
    };
    let model = last.entries().last().map_or(last, |entry| &entry.value);
    formatting.quotes = model.scalar().map_or(formatting.quotes, |scalar| scalar.style);

    let last = last.written();
    let edits: Vec<Edit> = if *layout == Layout::Flow {
        let before = file.slice(Span::new(file.line_at(last.start).start, last.start));
        let gap =
            if before.trim().is_empty() { formatting.line(before.len()) } else { " ".to_owned() };
        let end = line_end(file, last.end);
        let after = file.slice(Span::new(last.end, end)).trim_start();
        if before.trim().is_empty() && after.trim_start_matches([',', ' ']).starts_with('#') {
            // The comment stays with its item, and a comma that closes the list may come later.
            let mut below = file.slice(Span::new(end, list.span.end)).lines();
            let closes_below = below.any(|line| line.trim_start().starts_with(','));
            let (lead, trail) = if closes_below { (", ", "") } else { ("", ",") };
            let lacks_comma = !closes_below && !after.starts_with(',');
            let comma = lacks_comma.then(|| Edit::append(last.end, ",".to_owned()));
            let line =
                |item| Edit::append(end, format!("{gap}{lead}{}{trail}", formatting.flow(item)));
            comma.into_iter().chain(items.iter().map(line)).collect()
        } else {
            let beside = |item| Edit::append(last.end, format!(",{gap}{}", formatting.flow(item)));
            items.iter().map(beside).collect()
        }
    } else {
        let (column, end) = (dash_column(file, list.span.start)?, line_end(file, last.end));
        let line = |item| formatting.line(column) + &formatting.item(item, column);
        items.iter().map(|item| Edit::append(end, line(item))).collect()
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
