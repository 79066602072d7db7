//! The needs of a traced command.

use super::hosts::{self, hosts_of};
use super::machine;
use super::need::{Kind, Need, Phase, Status};
use super::stage::Visit;
use crate::analysis::{Location, Outcome, Remedy, Run, RunPhase, Step};
use crate::repo::FileKind;
use crate::shell::{Arg, Invocation};
use crate::source::Text;
use crate::tools::{Installed, Project, Provider, written_operands};

pub(super) const UNREAD_COMMAND: &str = "(unread command)";
/// The checks in which loom refuses a redirect, `mkdir` or `touch`, whatever the plan grants.
const POLICED: [Phase; 4] =
    [Phase::BeforeStage, Phase::Acceptance, Phase::WiringTests, Phase::AfterStage];

pub(super) fn needs(stage: &Visit<'_>, run: &Run<'_>) -> Vec<Need> {
    let visit = |place, subject: String| Visit {
        phase: Phase::of(run.phase),
        runs_as: run.phase,
        ..stage.at(place, subject)
    };
    let steps = run.steps.iter().filter(|step| !step.is_repeat).flat_map(|step| {
        let invocation = &step.invocation;
        let place = if run.hook.is_some() { &invocation.place } else { invocation.origin() };
        of_step(&visit(place.clone(), subject(invocation)), run, step)
    });
    let untraced = run.untraced.iter().map(|it| {
        let visit = visit(it.origin.clone(), "the command".to_owned());
        let predicate = format!("was not followed, since {}", it.reason);
        visit.need(Kind::HostTool, UNREAD_COMMAND, Status::Unknown, &predicate)
    });
    steps.chain(untraced).collect()
}

pub(super) fn of_step(visit: &Visit<'_>, run: &Run<'_>, step: &Step) -> Vec<Need> {
    [
        hosts::needs(visit, step),
        installs(visit, step),
        machine::needs(visit, run, step),
        writes(visit, step),
    ]
    .concat()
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

fn installs(visit: &Visit<'_>, step: &Step) -> Vec<Need> {
    let needs = |used: &Installed| {
        let needs = match used.provider {
            // Its hosts are in use, and so must stay among the domains.
            None if visit.analysis.agent_fetches(visit.stage, visit.runs_as, used) => {
                agents_install(visit, &used.project)
            }
            provider => of_project(visit, &used.project, provider),
        };
        let is_early = visit.phase == Phase::BeforeStage && visit.analysis.installs(&used.project);
        // A command that fetches what it lacks is judged by its hosts.
        let is_sure = step.must_succeed() && (is_early || step.fetches().next().is_none());
        needs.into_iter().map(move |need| if is_sure { need } else { need.in_doubt() })
    };
    step.uses().flat_map(needs).collect()
}

/// The dependencies of `project`, which `provider` has installed. Where no entry can, the agent must.
pub(super) fn of_project(
    visit: &Visit<'_>,
    project: &Project,
    provider: Option<Provider>,
) -> Vec<Need> {
    let need = install(visit, project, provider);
    let is_the_agents = need.status == Status::Missing
        && need.remedy.is_none()
        && visit.stage.has_worktree()
        && visit.phase.is_sandboxed();
    let hosts = if is_the_agents { agents_install(visit, project) } else { Vec::new() };
    [need].into_iter().chain(hosts).collect()
}

/// The hosts that the agent needs to install `project` itself.
pub(super) fn agents_install(visit: &Visit<'_>, project: &Project) -> Vec<Need> {
    let Some(command) = project.adding(visit.analysis.repo) else { return Vec::new() };
    let (phase, runs_as) = (Phase::Implementation, RunPhase::Implementation);
    let work = Visit { phase, runs_as, ..visit.at(visit.place.clone(), "the agent's own install") };
    let run = visit.analysis.trace(
        visit.stage,
        runs_as,
        &Text::decoded(&command, visit.place.clone()),
        &project.folder,
    );
    hosts_of(&work, &run).collect()
}

fn install(visit: &Visit<'_>, project: &Project, provider: Option<Provider>) -> Need {
    let (analysis, stage) = (visit.analysis, visit.stage);
    let name = analysis.repo.display(&project.root(analysis.repo));
    let need = |status, remark: &str| {
        visit.need(Kind::Install, &name, status, &format!("needs the dependencies{remark}"))
    };
    let need = match provider {
        Some(Provider::Provision) => return need(Status::Provisioned, ""),
        Some(Provider::Earlier) => {
            return need(Status::Allowed, ", which an earlier command installs");
        }
        None if stage.has_worktree() => need(Status::Missing, ", which nothing has installed"),
        None if analysis.repo.kind_of(&project.install_folder()) == FileKind::Folder => {
            return need(Status::Allowed, ", which the main checkout has");
        }
        None => need(Status::Missing, ", which the main checkout lacks"),
    };
    let otherwise = || Outcome::Remedy(analysis.remedy_for_install(stage, visit.runs_as, project));
    match visit.outcomes.of_install(stage, project).cloned().unwrap_or_else(otherwise) {
        Outcome::Waived => need.waived(),
        Outcome::Remedy(Remedy::Manual(advice)) => {
            need.raising(format!("How will `{name}` be installed? Advice: {advice}."))
        }
        Outcome::Remedy(remedy) => need.with(remedy),
    }
}

fn writes(visit: &Visit<'_>, step: &Step) -> Vec<Need> {
    let invocation = &step.invocation;
    let is_policed = POLICED.contains(&visit.phase) && invocation.trail.is_empty();
    let redirects = invocation.redirects.iter().filter(|it| it.operator.writes());
    let redirected = redirects.filter_map(|it| of_path(visit, &it.target, is_policed));
    let is_refused = is_policed && matches!(invocation.program(), Some("mkdir" | "touch"));
    let operands = written_operands(invocation);
    operands.iter().filter_map(|path| of_path(visit, path, is_refused)).chain(redirected).collect()
}

fn of_path(visit: &Visit<'_>, path: &Arg, is_refused: bool) -> Option<Need> {
    let is_granted = visit.analysis.plan.policy(visit.stage).allows_write(&path.text);
    let (status, remark) = match Location::of(path, visit.analysis.repo) {
        Location::Inside => return None,
        _ if path.text.starts_with("/dev/") => return None,
        _ if is_refused => {
            (Status::Missing, "writes outside the worktree, in a form that loom refuses")
        }
        _ if !visit.phase.is_sandboxed() => {
            (Status::Unknown, "writes outside the worktree, which loom 1.3 and later deny")
        }
        Location::Temporary => {
            (Status::Missing, "writes to the host's temporary folder; use `$TMPDIR`")
        }
        Location::Outside if is_granted => (Status::Allowed, "writes where `allow_write` lets it"),
        Location::Outside => (Status::Missing, "writes outside the worktree"),
    };
    // As it is written, so that no variable's value is shown.
    Some(visit.need(Kind::Path, path.place.text().trim_matches(['"', '\'']), status, remark))
}
