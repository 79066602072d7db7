//! The commands and secrets that a stage's description hands to its agent.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::commands;
use super::machine;
use super::need::{Need, Status};
use super::stage::Visit;
use crate::analysis::{Remedy, RunPhase, Step};
use crate::credentials::is_secret_name;
use crate::plan::Str;
use crate::source::{Span, Text};

use crate::tools::{ADDING_IN_PROSE, ECOSYSTEMS, cargo};

const VARIABLE: &str = r"(?-u)\$\{?([A-Z][A-Z0-9_]*)";
const NEGATION: &str = r"(?i-u)\b(?:no|not|never|without|avoid|instead of)\b|n't\b";
/// Each match costs a search back through the text, and a trace.
const MOST_MATCHES: usize = 100;

static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
    Some([
        Regex::new(&adding_commands()).ok()?,
        Regex::new(VARIABLE).ok()?,
        Regex::new(NEGATION).ok()?,
    ])
});

/// Matches a command that adds a dependency or a tool, with its options and its first operand.
fn adding_commands() -> String {
    let forms = ECOSYSTEMS.iter().flat_map(|it| it.adding_in_prose).chain([&ADDING_IN_PROSE]);
    let forms: Vec<&str> = forms.copied().collect();
    format!(r"(?-u)\b(?:{})(?:\b(?: -[-\w]+)*(?: [@\w][-@/\w]*)?|\B)", forms.join("|"))
}

pub(super) fn needs(work: &Visit<'_>) -> Vec<Need> {
    let Some(description) = &work.stage.description else { return Vec::new() };
    let Some([adds, variable, negation]) = &*PATTERNS else { return Vec::new() };
    let is_negated =
        |found: &Match<'_>| negation.is_match(clause_before(description, found.start()));
    let commands = adds.find_iter(description).take(MOST_MATCHES).flat_map(|found| {
        let mut needs = of_command(work, &command_at(description, &found));
        if is_negated(&found) {
            needs.iter_mut().for_each(doubt);
        }
        needs
    });
    let names = variable.captures_iter(description).filter_map(|it| it.get(1));
    let secrets =
        names.filter(|name| is_secret_name(name.as_str())).take(MOST_MATCHES).map(|name| {
            let place = description.place_of(Span::new(name.start(), name.end()));
            let visit = work.at(place, "the described work");
            machine::variable(&visit, name.as_str(), is_negated(&name))
        });
    commands.chain(secrets).collect()
}

/// The code span around a match, which may hold a `cd` or a mirror, or else the match alone.
fn command_at(description: &Str, found: &Match<'_>) -> Text {
    let end = found.start() + found.as_str().trim_end_matches('`').len();
    let before = description[..found.start()].rsplit('\n').next().unwrap_or_default();
    let after = description[end..].lines().next().unwrap_or_default();
    let is_in_span = before.matches('`').count() % 2 == 1;
    let span = match (before.rsplit_once('`'), after.find('`')) {
        (Some((_, lead)), Some(rest)) if is_in_span => {
            Span::new(found.start() - lead.len(), end + rest)
        }
        _ => Span::new(found.start(), end),
    };
    description.slice(span)
}

fn clause_before(text: &str, offset: usize) -> &str {
    let paragraph = text[..offset].rsplit("\n\n").next().unwrap_or_default();
    let breaks = [". ", ".\n", "; ", ", ", "- "];
    breaks.into_iter().fold(paragraph, |rest, mark| rest.rsplit(mark).next().unwrap_or_default())
}

fn of_command(work: &Visit<'_>, command: &Text) -> Vec<Need> {
    let Visit { analysis, stage, .. } = work;
    let trace =
        |it: &Text| analysis.trace(stage, RunPhase::Implementation, it, &analysis.folder_of(stage));
    let mut run = trace(command);
    let download = run.steps.iter().flat_map(Step::fetches).find_map(cargo::download_after);
    if let Some(download) = download {
        let mut script = command.clone();
        script.push_decoded(&format!(" && {download}"), command.place().span);
        run = trace(&script);
    }
    let fetching = run.steps.iter().find(|step| step.fetches().next().is_some());
    let Some(main) = fetching.or(run.steps.last()) else { return Vec::new() };
    let subject = format!("the described {}", commands::subject(&main.invocation));
    let visit = work.at(command.place(), subject);
    run.steps.iter().flat_map(|step| commands::of_step(&visit, &run, step)).collect()
}

fn doubt(need: &mut Need) {
    if need.status < Status::Unknown {
        need.status = Status::Unknown;
        need.reason.push_str(", unless the description forbids it");
    }
    need.remedy.take_if(|it| *it != Remedy::Domains);
    (need.is_occasional, need.question) = (true, None);
}
