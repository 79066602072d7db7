//! `# loom-plan: ignore[rule-id] reason`.

use std::collections::HashMap;

use crate::analysis::Analysis;
use crate::document::{Node, Value};
use crate::plan::Plan;
use crate::rules::{self, Example, Findings, Rule};
use crate::source::{SourceFile, Span};
use crate::wording::closest;

const PREFIX: &str = "loom-plan:";

pub(in crate::rules) const UNUSED_IGNORE: Rule = Rule {
    id: "unused-ignore",
    summary: "An ignore comment that names no rule or hides nothing",
    explanation: "`# loom-plan: ignore[rule-id] reason`, above an entry or at the end of its line, \
        hides that rule in the entry. A stale one would hide the next real finding there.",
    bad: Example::stage(
        "acceptance:\n  - make check # loom-plan: ignore[registry-unreachable] cached",
    ),
    good: Example::stage(
        "acceptance:\n  - go mod download # loom-plan: ignore[registry-unreachable] cached",
    ),
    // The engine calls `Ignores::report_unused`, as only it knows which comments were used.
    ..Rule::WARNING
};

/// One name in one comment.
struct Ignore {
    name: Span,
    /// The entry that it applies to.
    scope: Span,
    is_used: bool,
}

#[derive(Default)]
pub(in crate::rules) struct Ignores {
    /// By the rule or group that they name, in the file's order.
    by_name: HashMap<String, Vec<Ignore>>,
    malformed: Vec<Span>,
}

impl Ignores {
    pub(in crate::rules) fn of(plan: &Plan) -> Self {
        let (file, yaml) = (&*plan.file, &plan.document.yaml);
        let mut ignores = Self::default();
        for &comment in &yaml.comments {
            let Some(names) = directive(file, comment) else { continue };
            if names.is_empty() {
                ignores.malformed.push(comment);
            }
            let line = line_of(file, comment);
            let scope = yaml
                .root
                .as_ref()
                .and_then(|root| entry_on(root, line))
                .map_or(line, |it| it.cover(line));
            for name in names {
                let ignore = Ignore { name, scope, is_used: false };
                ignores.by_name.entry(file.slice(name).to_owned()).or_default().push(ignore);
            }
        }
        ignores
    }

    /// Whether a comment hides a finding of `rule` at `span`.
    pub(in crate::rules) fn hide(&mut self, rule: &Rule, span: Span) -> bool {
        !self.by_name.is_empty()
            && [rule.id(), rule.group()].into_iter().any(|name| {
                let ignores = self.by_name.get_mut(name).map(Vec::as_mut_slice).unwrap_or_default();
                let started = ignores.partition_point(|ignore| ignore.scope.start <= span.start);
                let innermost =
                    ignores[..started].iter_mut().rfind(|ignore| span.start < ignore.scope.end);
                innermost.map(|ignore| ignore.is_used = true).is_some()
            })
    }

    pub(in crate::rules) fn report_unused(&self, analysis: &Analysis<'_>, findings: &mut Findings) {
        for &comment in &self.malformed {
            findings
                .add(comment, "this comment names no rule, so it hides nothing")
                .help("write `# loom-plan: ignore[rule-id] reason`");
        }
        for (name, ignores) in &self.by_name {
            let named: Vec<&Rule> = rules::named(name).collect();
            // A rule that did not run, or ran blind, had no chance to be hidden.
            let had_chance = analysis.repo.root().is_some()
                && named
                    .iter()
                    .all(|rule| rule.runs_under(analysis.config) && rule.id() != UNUSED_IGNORE.id);
            for ignore in ignores.iter().filter(|ignore| !ignore.is_used) {
                if named.is_empty() {
                    let draft = findings
                        .add(ignore.name, format!("`{name}` is no rule, so it hides nothing"));
                    draft.help = closest(name, rules::names())
                        .map(|meant| format!("did you mean `{meant}`?"));
                } else if had_chance {
                    findings
                        .add(ignore.name, format!("`{name}` finds nothing here"))
                        .help("remove the comment, or move it to the entry that it is meant for");
                }
            }
        }
    }
}

/// The names in the brackets, if the comment is addressed to us.
fn directive(file: &SourceFile, comment: Span) -> Option<Vec<Span>> {
    let (before, text) = file.slice(comment).split_once(PREFIX)?;
    if !before.trim_end().ends_with('#') {
        return None;
    }
    let list = text
        .trim_start()
        .strip_prefix("ignore")
        .and_then(|rest| rest.trim_start().strip_prefix('['));
    let Some((rest, (list, _))) = list.and_then(|rest| Some((rest, rest.split_once(']')?))) else {
        return Some(Vec::new());
    };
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
