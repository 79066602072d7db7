//! What a key means, what a command fetches, and who needs a domain.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::cursor::{self, Element, ValueAt};
use super::fetches::{self, StageFetch};
use super::markdown::{code, short_code, with_code};
use crate::analysis::{Access, Analysis};
use crate::plan::schema::{Key, Shape};
use crate::plan::{Plan, Stage, domain_matches};
use crate::tools::{Unnamed, When};
use crate::verify::analyse;
use crate::{Config, Repo, SourceFile, Span};

const MOST_LINES: usize = 20;

/// An explanation of some bytes of the plan.
#[derive(Debug)]
pub struct Hover {
    /// What it explains.
    pub span: Span,
    /// The plan's own text stands only in code spans.
    pub markdown: String,
}

/// Explains what stands at `offset`.
pub fn hover(file: &Arc<SourceFile>, repo: &Repo, config: &Config, offset: usize) -> Option<Hover> {
    analyse(file, repo, config, |analysis| match cursor::at(analysis.plan, offset)? {
        Element::Key { table, entry, .. } => {
            Some(Hover { span: entry.key.span, markdown: of_key(table.key(entry.name())?) })
        }
        Element::Value(value) => of_value(analysis, value, offset),
    })
}

pub(super) fn of_key(key: &Key) -> String {
    let absence = match key.default {
        _ if key.is_required => "\n\nRequired.".to_owned(),
        Some(default) => format!("\n\nDefault: `{default}`"),
        None => String::new(),
    };
    format!("**{}**: {}\n\n{}{absence}", key.name, key.shape.describe(), key.description())
}

fn of_value(analysis: &Analysis<'_>, value: ValueAt<'_>, offset: usize) -> Option<Hover> {
    let (span, text) = (value.node.span, value.node.as_str()?);
    let markdown = match value.shape {
        Shape::Command | Shape::Criterion => return of_command(analysis, span, offset),
        Shape::Domain => of_domain(analysis, text, offset),
        Shape::StageId => of_stage(analysis.plan, text)?,
        _ => return None,
    };
    Some(Hover { span: value.node.written(), markdown })
}

fn of_stage(plan: &Plan, id: &str) -> Option<String> {
    let stage = plan.stage(id)?;
    let name = stage.name.as_ref().map(|name| format!(": {}", code(name))).unwrap_or_default();
    Some(format!("The {} stage {}{name}", stage.kind.as_str(), code(id)))
}

/// The simple command under the cursor: what it leads to in the repository, and what all that fetches.
fn of_command(analysis: &Analysis<'_>, string: Span, offset: usize) -> Option<Hover> {
    let steps = || {
        let written = analysis.steps().filter(|(run, _)| run.hook.is_none());
        written.filter(|(_, step)| string.contains(step.invocation.origin().span))
    };
    let origins = steps().map(|(_, step)| step.invocation.origin().span);
    let span = origins.filter(|it| it.touches(offset)).min_by_key(|it| it.len())?;
    let inside = || steps().filter(|(_, step)| span.contains(step.invocation.origin().span));

    let callers = inside().flat_map(|(_, step)| &step.invocation.trail);
    let calls = joined(callers.map(|it| format!("- {}", with_code(&it.callee))), "\n");
    let calls = (!calls.is_empty()).then(|| format!("It runs:\n\n{calls}"));
    let downloads = fetches::of_commands(analysis);
    let downloads = downloads.filter(|it| span.contains(it.step.invocation.origin().span));
    let mut fetches = joined(downloads.map(|download| of_fetch(analysis, download)), "\n\n");
    let (run, step) = inside()
        .find(|(_, step)| step.invocation.trail.is_empty() && step.invocation.place.span == span)
        .or_else(|| inside().next())?;
    if fetches.is_empty() {
        fetches = format!("No fetch by {} is known.", short_code(&step.invocation.shown()));
    }
    let unread = run.untraced.iter().find(|it| span.contains(it.origin.span));
    let unread = unread.map(|it| format!("Not all of it was followed: {}.", with_code(&it.reason)));
    let parts: Vec<String> = [Some(fetches), calls, unread].into_iter().flatten().collect();
    Some(Hover { span, markdown: parts.join("\n\n") })
}

fn of_fetch<'a>(analysis: &Analysis<'a>, download: StageFetch<'a>) -> String {
    let when = match download.fetch.when {
        When::Always => "",
        When::ColdCache => " on a cold cache",
        When::Provisioned => " on a cold cache, which a provision entry fills",
        When::Soft => ", and carries on if it is refused",
    };
    let hosts = download.hosts().map(|(host, is_sure)| {
        let note = if is_sure { "" } else { " (only sometimes)" };
        format!("\n- {}{note}: {}", code(host), verdict(analysis, download, host))
    });
    let unnamed = download.fetch.unnamed.map(|unnamed| match unnamed {
        Unnamed::Dynamic | Unnamed::Unread => "\n- a host that only a run can tell".to_owned(),
        Unnamed::NotLearnt => {
            "\n- hosts that `[registries]` in `loom-plan.toml` must name".to_owned()
        }
    });
    let command = short_code(&download.step.invocation.shown());
    let hosts: String = hosts.chain(unnamed).collect();
    format!("{command} fetches {}{when}:\n{hosts}", download.fetch.describe())
}

fn verdict<'a>(analysis: &Analysis<'a>, download: StageFetch<'a>, host: &str) -> String {
    let phase = download.run.phase;
    match download.run.stage.map(|stage| (stage, analysis.access(stage, phase))) {
        None | Some((_, Access::Open)) => "allowed, as the network is open here".to_owned(),
        Some((_, Access::Closed)) => "not allowed, as a confined check has no network".to_owned(),
        Some((stage, Access::Domains(_))) => {
            let not = if analysis.reaches(stage, phase, host) { "" } else { "not " };
            format!("{not}allowed in stage {}", code(&stage.label))
        }
    }
}

fn of_domain(analysis: &Analysis<'_>, pattern: &str, offset: usize) -> String {
    let users = fetches::on_network_at(analysis, offset).filter_map(|(stage, download)| {
        let (_, is_sure) = download.hosts().find(|(host, _)| domain_matches(pattern, host))?;
        let note = if is_sure { "" } else { " (only sometimes)" };
        Some(format!("- {}{note}", user(stage, download)))
    });
    match joined(users, "\n").as_str() {
        "" => "No check or hook is known to need it from this list. An agent's own work may."
            .to_owned(),
        users => format!("Needed by:\n\n{users}"),
    }
}

pub(super) fn user(stage: &Stage, download: StageFetch<'_>) -> String {
    let hook = download.run.hook.as_ref().map(|it| format!(" in the `{}` hook", it.hook.name));
    let command = short_code(&download.step.invocation.shown());
    format!("stage {}, for {command}{}", code(&stage.label), hook.unwrap_or_default())
}

/// The first few distinct parts, and a mark if there are more.
fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for part in parts {
        match distinct.len() {
            _ if distinct.contains(&part) => {}
            MOST_LINES => return distinct.join(separator) + "\n\nand more",
            _ => distinct.push(part),
        }
    }
    distinct.join(separator)
}
