//! `# loom-plan: ignore[rule-id] reason`.

use std::collections::HashMap;

use super::Plan;
use crate::document::{Node, Value};
use crate::source::{SourceFile, Span};

const PREFIX: &str = "loom-plan:";

/// One name in one comment.
pub(crate) struct Ignore {
    pub(crate) name: Span,
    /// The entry that it applies to.
    scope: Span,
    pub(crate) is_used: bool,
}

#[derive(Default)]
pub(crate) struct Ignores {
    /// By the rule or group that they name, in the file's order.
    pub(crate) by_name: HashMap<String, Vec<Ignore>>,
    pub(crate) malformed: Vec<Span>,
}

impl Ignores {
    pub(crate) fn of(plan: &Plan) -> Self {
        let (file, yaml) = (&*plan.file, &plan.document.yaml);
        let mut ignores = Self::default();
        for &comment in &yaml.comments {
            let Some(names) = directive(file, comment) else { continue };
            if names.is_empty() {
                ignores.malformed.push(comment);
            }
            let line = line_of(file, comment);
            let entry = yaml.root.as_ref().and_then(|root| entry_on(root, line));
            let scope = entry.map_or(line, |it| it.cover(line));
            for name in names {
                let ignore = Ignore { name, scope, is_used: false };
                ignores.by_name.entry(file.slice(name).to_owned()).or_default().push(ignore);
            }
        }
        ignores
    }

    /// Whether a comment hides a finding at `span` of a rule with this id and group.
    pub(crate) fn hide(&mut self, rule: &str, group: &str, span: Span) -> bool {
        !self.by_name.is_empty()
            && [rule, group].into_iter().any(|name| {
                let ignores = self.by_name.get_mut(name).map(Vec::as_mut_slice).unwrap_or_default();
                let started = ignores.partition_point(|ignore| ignore.scope.start <= span.start);
                let innermost =
                    ignores[..started].iter_mut().rfind(|ignore| span.start < ignore.scope.end);
                innermost.map(|ignore| ignore.is_used = true).is_some()
            })
    }
}

/// The names in the brackets, if the comment is addressed to us.
fn directive(file: &SourceFile, comment: Span) -> Option<Vec<Span>> {
    let (before, text) = file.slice(comment).split_once(PREFIX)?;
    if !before.trim_end().ends_with('#') {
        return None;
    }
    let rest = text.trim_start().strip_prefix("ignore").unwrap_or_default().trim_start();
    let rest = rest.strip_prefix('[').unwrap_or_default();
    let Some((list, _)) = rest.split_once(']') else { return Some(Vec::new()) };
    let mut start = comment.end - rest.len();
    let names = list.split(',').map(|part| {
        let at = start + (part.len() - part.trim_start().len());
        start += part.len() + 1;
        Span::new(at, at + part.trim().len())
    });
    Some(names.filter(|name| name.len() > 0).collect())
}

/// The line that a comment speaks of: its own if it ends one, or else the next with content.
fn line_of(file: &SourceFile, comment: Span) -> Span {
    let mut line = file.line_at(comment.start);
    let has_content =
        |line: Span| !matches!(file.slice(line).trim_start().chars().next(), None | Some('#'));
    while !has_content(line) && line.end < file.text().len() {
        line = file.line_at(line.end);
    }
    line
}

/// The outermost entry or item that starts on `line`, or else the scalar that ends on it.
fn entry_on(node: &Node, line: Span) -> Option<Span> {
    let (span, child) = match &*node.value {
        _ if node.alias.is_some() => return None,
        Value::List(items, _) => {
            let item = items.get(items.partition_point(|item| item.written().end < line.start))?;
            (item.written(), item)
        }
        Value::Table(entries, _) => {
            let entry = entries.iter().find(|entry| entry.span().end >= line.start)?;
            (entry.span(), &entry.value)
        }
        _ => return Some(node.written()),
    };
    // A block scalar starts on the line below its dash.
    if span.start >= line.start { Some(span) } else { entry_on(child, line) }
}
