//! Every word of a plan's commands, with the part that it plays.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::Severity;
use crate::analysis::{Analysis, PlanCommand, Run, RunPhase};
use crate::plan::CheckKind;
use crate::shell::{Arg, Assignment, Redirect, RedirectOperator};
use crate::source::Span;
use crate::tools::written_operands;

/// Their `NAME=value` arguments set variables.
const SETTERS: &[&str] = &["export", "declare", "typeset", "local", "readonly", "env"];

pub(super) struct CommandWord<'a> {
    pub(super) run: &'a Run<'a>,
    /// None for an assignment or a redirect that stands alone.
    pub(super) command: Option<PlanCommand<'a>>,
    pub(super) role: Role,
    /// For a variable, its value.
    pub(super) arg: Cow<'a, Arg>,
    /// For a variable, with its name.
    pub(super) span: Span,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// The command word or an argument. A search's patterns are left out.
    Argument,
    /// An argument that names what `mkdir`, `cp` or their like write.
    Destination,
    Variable(String),
    Input,
    Output,
}

pub(super) fn words<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = CommandWord<'a>> {
    words_where(analysis, |_| true)
}

/// Without the words of the commands that `keeps` turns down.
pub(super) fn words_where<'a>(
    analysis: &'a Analysis<'_>,
    keeps: fn(&PlanCommand<'_>) -> bool,
) -> impl Iterator<Item = CommandWord<'a>> {
    let runs = analysis.runs().iter().filter(|run| run.hook.is_none());
    let loose = runs.flat_map(|run| around(run, None, &run.assignments, &run.redirects));
    analysis.commands().filter(keeps).flat_map(of_command).chain(loose)
}

fn of_command(command: PlanCommand<'_>) -> impl Iterator<Item = CommandWord<'_>> {
    let PlanCommand { run, invocation, .. } = command;
    let mut patterns = command.search.into_iter().flat_map(|search| &search.patterns).peekable();
    let is_no_pattern =
        move |arg: &&Arg| patterns.next_if(|it| arg.place.span.contains(it.place.span)).is_none();
    let destinations: HashSet<usize> =
        written_operands(invocation).iter().map(|it| it.place.span.end).collect();
    let is_setter = SETTERS.contains(&command.program());
    let args = invocation.argv[..=command.own_args.len()].iter().filter(is_no_pattern);
    let args = args.map(move |whole| {
        let (role, arg) = match is_setter.then(|| whole.text.split_once('=')).flatten() {
            Some((name, _)) => {
                (Role::Variable(name.to_owned()), Cow::Owned(whole.skip(name.len() + 1)))
            }
            None if destinations.contains(&whole.place.span.end) => {
                (Role::Destination, Cow::Borrowed(whole))
            }
            None => (Role::Argument, Cow::Borrowed(whole)),
        };
        CommandWord { run, command: Some(command), role, arg, span: whole.place.span }
    });
    args.chain(around(run, Some(command), &invocation.assignments, &invocation.redirects))
}

fn around<'a>(
    run: &'a Run<'a>,
    command: Option<PlanCommand<'a>>,
    assignments: &'a [Assignment],
    redirects: &'a [Redirect],
) -> impl Iterator<Item = CommandWord<'a>> {
    let word = move |role: Role, arg: &'a Arg, span: Span| CommandWord {
        run,
        command,
        role,
        arg: Cow::Borrowed(arg),
        span,
    };
    let variables = assignments
        .iter()
        .map(move |it| word(Role::Variable(it.name.clone()), &it.value, it.place.span));
    let files = redirects.iter().filter_map(move |redirect| {
        let role = match redirect.operator {
            RedirectOperator::Read => Role::Input,
            operator => operator.writes().then_some(Role::Output)?,
        };
        Some(word(role, &redirect.target, redirect.target.place.span))
    });
    variables.chain(files)
}

impl CommandWord<'_> {
    pub(super) fn sets(&self, variable: &str) -> bool {
        matches!(&self.role, Role::Variable(name) if name == variable)
    }

    /// The word, or the value in `--option=value`.
    pub(super) fn path(&self) -> Cow<'_, Arg> {
        let option = self.arg.text.split_once('=').filter(|(name, _)| name.starts_with('-'));
        option
            .map_or(Cow::Borrowed(&self.arg), |(name, _)| Cow::Owned(self.arg.skip(name.len() + 1)))
    }

    pub(super) fn program(&self) -> &str {
        self.command.as_ref().map_or("", PlanCommand::program)
    }
}

/// The fields of a stage in which loom looks for a hazard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LintScope {
    /// `acceptance`, `setup` and `wiring_tests`.
    Core,
    /// Those, `before_stage` and `after_stage`.
    CoreAndStageChecks,
}

impl LintScope {
    pub(super) fn includes(self, run: &Run<'_>) -> bool {
        match run.phase {
            RunPhase::Check(CheckKind::Acceptance | CheckKind::WiringTest) => true,
            RunPhase::Check(CheckKind::BeforeStage | CheckKind::AfterStage) => self != Self::Core,
            _ => false,
        }
    }

    /// An error where loom refuses the hazard, and a warning where it does not look.
    pub(super) fn severity(self, run: &Run<'_>) -> Severity {
        if self.includes(run) { Severity::Error } else { Severity::Warning }
    }
}
