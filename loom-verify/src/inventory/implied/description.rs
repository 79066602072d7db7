//! The commands and secrets that a stage's description hands to its agent.

use std::sync::LazyLock;

use regex::{Match, Regex};

use crate::analysis::{Analysis, Phase, Step};
use crate::inventory::commands;
use crate::inventory::need::{Need, Remedy, Status};
use crate::inventory::visit::Visit;
use crate::needs::{Fetch, Source};
use crate::plan::{Stage, Str};
use crate::registries::Registry;
use crate::source::{Span, Text};

/// A command that adds a dependency or a tool, with its options and its first operand.
/// `go get` is English too, so it counts only before a module's path.
const ADDS: &str = r"(?x-u) \b (?:
      (?: cargo\ (?:add|install|update) | (?:bun|npm|pnpm|yarn)\ (?:add|install|i) | uv\ (?:add|pip\ install)
        | pip3?\ install | poetry\ add | bundle\ add | gem\ install | composer\ require
        | (?:apt|apt-get|brew|dnf)\ install | apk\ add ) \b (?:\ -[-\w]+)* (?:\ [@\w][-@/\w]*)?
    | go\ (?:get|install) (?:\ -[-\w]+)* \ [-\w]+\.[-.\w]+/[-./@\w]*\w
    | go\ (?:get`|mod\ tidy) )";
const VARIABLE: &str = r"(?-u)\$\{?([A-Z][A-Z0-9_]*)";
const NEGATION: &str = r"(?i-u)\b(?:no|not|never|without|avoid|instead of)\b|n't\b";
/// Each match costs a search back through the text, and a trace.
const MOST_MATCHES: usize = 100;

static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
    Some([Regex::new(ADDS).ok()?, Regex::new(VARIABLE).ok()?, Regex::new(NEGATION).ok()?])
});

pub(super) fn needs<'a>(analysis: &'a Analysis<'a>, stage: &'a Stage) -> Vec<Need> {
    let Some(description) = &stage.description else { return Vec::new() };
    let Some([adds, variable, negation]) = &*PATTERNS else { return Vec::new() };
    let is_negated =
        |found: &Match<'_>| negation.is_match(clause_before(description, found.start()));
    let commands = adds.find_iter(description).take(MOST_MATCHES).flat_map(|found| {
        let mut needs = of_command(analysis, stage, &command_at(description, &found));
        if is_negated(&found) {
            needs.iter_mut().for_each(doubt);
        }
        needs
    });
    let names = variable.captures_iter(description).filter_map(|it| it.get(1));
    let secrets = names
        .filter(|name| commands::is_secret_name(name.as_str()))
        .take(MOST_MATCHES)
        .map(|name| {
            let place = description.place_of(Span::new(name.start(), name.end()));
            let visit = Visit::implied(analysis, stage, place, "the described work");
            commands::variable(&visit, name.as_str(), is_negated(&name))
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

fn of_command<'a>(analysis: &'a Analysis<'a>, stage: &'a Stage, command: &Text) -> Vec<Need> {
    let trace =
        |it: &Text| analysis.trace(stage, Phase::Implementation, it, &analysis.folder_of(stage));
    let mut run = trace(command);
    // `cargo add` reads only the index, and the next build downloads the crate.
    let is_crate = |fetch: &Fetch| fetch.source == Source::Registry(Registry::Crates);
    if run.steps.iter().flat_map(Step::fetches).any(is_crate) && !command.contains("install") {
        let mut script = command.clone();
        script.push_decoded(" && cargo fetch", command.place().span);
        run = trace(&script);
    }
    let fetching = run.steps.iter().find(|step| step.fetches().next().is_some());
    let Some(main) = fetching.or(run.steps.last()) else { return Vec::new() };
    let subject = format!("the described {}", commands::subject(&main.invocation));
    let visit = Visit::implied(analysis, stage, command.place(), subject);
    run.steps.iter().flat_map(|step| commands::of_step(&visit, &run, step)).collect()
}

fn doubt(need: &mut Need) {
    if need.status < Status::Unknown {
        need.status = Status::Unknown;
        need.reason.push_str(", unless the description forbids it");
    }
    need.remedy = if need.remedy == Remedy::Domain { Remedy::PossibleDomain } else { Remedy::None };
}
