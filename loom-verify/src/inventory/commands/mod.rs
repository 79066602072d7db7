//! The needs of a traced command, one file a sort of need.

mod credentials;
mod hosts;
mod installs;
mod system;
mod tools;
mod writes;

pub(super) use credentials::{hide_secrets, is_secret_name, variable};
pub(super) use hosts::{UNNAMED_HOST, of_fetch};
pub(super) use installs::of_project;

use super::need::{Kind, Need, Phase, Status};
use super::visit::Visit;
use crate::analysis::{Analysis, Run, Step};
use crate::plan::Stage;
use crate::shell::Invocation;

/// Says what one step of a run needs.
type Reader = fn(&Visit<'_>, &Run<'_>, &Step) -> Vec<Need>;

const READERS: [Reader; 6] =
    [hosts::needs, installs::needs, credentials::needs, tools::needs, system::needs, writes::needs];

pub(super) fn needs(analysis: &Analysis<'_>, stage: &Stage, run: &Run<'_>) -> Vec<Need> {
    let visit = |place, subject: String| Visit {
        phase: Phase::of(run.phase),
        runs_as: run.phase,
        is_implied: false,
        ..Visit::implied(analysis, stage, place, subject)
    };
    let steps = run.steps.iter().filter(|step| !step.is_repeat).flat_map(|step| {
        let invocation = &step.invocation;
        let place = if run.hook.is_some() { &invocation.place } else { invocation.origin() };
        of_step(&visit(place.clone(), subject(invocation)), run, step)
    });
    let untraced = run.untraced.iter().map(|it| {
        let visit = visit(it.origin.clone(), "the command".to_owned());
        let predicate = format!("was not followed, since {}", it.reason);
        visit.need(Kind::HostTool, "(unread command)", Status::Unknown, &predicate)
    });
    steps.chain(untraced).collect()
}

pub(super) fn of_step(visit: &Visit<'_>, run: &Run<'_>, step: &Step) -> Vec<Need> {
    READERS.iter().flat_map(|read| read(visit, run, step)).collect()
}

/// The program and its subcommand. A word that a variable gave may be a secret, and is left out.
pub(super) fn subject(invocation: &Invocation) -> String {
    let Some(program) = invocation.program() else { return "a command".to_owned() };
    let is_plain = |word: &str| {
        !word.starts_with('-') && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    match invocation.args().first().map(|arg| arg.place.text()).filter(|word| is_plain(word)) {
        Some(subcommand) => format!("`{program} {subcommand}`"),
        None => format!("`{program}`"),
    }
}

/// Whether the invocation is one of `forms`: a program, and words that its operands start with.
fn is_any_of(invocation: &Invocation, forms: &str) -> bool {
    let operands = invocation.args().iter().map(|arg| arg.text.as_str());
    let words = invocation.program().into_iter().chain(operands.filter(|it| !it.starts_with('-')));
    forms.split(',').any(|form| {
        let mut words = words.clone();
        form.split_whitespace().all(|expected| words.next() == Some(expected))
    })
}

fn has_option(invocation: &Invocation, options: &[&str]) -> bool {
    invocation.args().iter().any(|arg| options.contains(&arg.text.as_str()))
}
