//! What the machine that runs loom must have: programs, system packages, secrets and logins.
//!
//! Of a secret, only the name is ever shown.

use super::need::{Kind, Need, Status};
use super::stage::Visit;
use crate::analysis::{Run, RunPhase, Step};
use crate::credentials::is_secret_name;
use crate::plan::CheckKind;
use crate::repo::is_in_home;
use crate::tools::{Resource, ToolNeed, is_everywhere};
use crate::wording::excerpt;

pub(super) fn needs(visit: &Visit<'_>, run: &Run<'_>, step: &Step) -> Vec<Need> {
    let read = step.invocation.inherited.iter().filter(|it| is_secret_name(&it.name));
    let secrets =
        read.map(|it| Need { place: it.place.clone(), ..variable(visit, &it.name, it.optional) });
    let of_tool = step.needs.iter().filter_map(|need| of_tool(visit, step, need));
    secrets.chain(program(visit, run, step)).chain(of_tool).collect()
}

fn of_tool(visit: &Visit<'_>, step: &Step, need: &ToolNeed) -> Option<Need> {
    let ask = |kind, name: &str, predicate, question| {
        visit.need(kind, name, Status::NeedsPerson, predicate).raising(question)
    };
    Some(match need {
        ToolNeed::Variable(name) if is_secret_name(name) => variable(visit, name, false),
        ToolNeed::Login(name) => {
            let question = question(&format!("the `{name}` login"));
            ask(Kind::Credential, name, "needs a login, which loom withholds", question)
        }
        ToolNeed::Program(name) => tool(visit, step, name),
        ToolNeed::SystemPackage(name) => {
            let question = format!("Who installs the system package `{name}` where loom runs?");
            ask(Kind::HostTool, name, "installs a system package", question)
        }
        ToolNeed::Advisories(folder) => {
            let (name, predicate) =
                (format!("~/{folder}"), "reads the host's copy of the advisory database");
            let need = visit.need(Kind::Path, &name, Status::Allowed, predicate);
            let question =
                format!("`{name}` is not here. Who fetches the advisory database where loom runs?");
            if is_in_home(folder) { need } else { need.asking(question) }
        }
        _ => return None,
    })
}

fn program(visit: &Visit<'_>, run: &Run<'_>, step: &Step) -> Option<Need> {
    let invocation = &step.invocation;
    let Some(program) = invocation.program() else {
        let word = excerpt(invocation.argv[0].place.text());
        return Some(visit.need(
            Kind::HostTool,
            &word,
            Status::Unknown,
            "is named only at run time",
        ));
    };
    let wrapper = invocation.wrapper.and_then(|index| run.steps.get(index));
    let comes_with_the_project = invocation.argv[0].text.contains('/')
        || wrapper.is_some_and(|it| it.line.launches())
        || (step.uses().next().is_some() && !step.line.launches());
    (!is_everywhere(program) && !comes_with_the_project).then(|| tool(visit, step, program))
}

fn tool(visit: &Visit<'_>, step: &Step, program: &str) -> Need {
    // A tool is listed once, whichever command runs it, so its reason names none.
    let need = |status, reason: &str| Need {
        reason: reason.to_owned(),
        ..visit.need(Kind::HostTool, program, status, "")
    };
    if step.ungrantable().is_some() && visit.phase.is_sandboxed() {
        need(Status::NeedsPerson, "it needs a daemon that no sandbox can reach")
            .asking(format!("No stage can use `{program}`. Will a person run that step?"))
    } else if visit.analysis.provisioned.has(&Resource::Tool(program.to_owned())) {
        need(Status::Provisioned, "a provision entry installs it")
    } else if visit.analysis.repo.is_on_path(program) {
        need(Status::Allowed, "on PATH")
    } else if step.invocation.environment.get("PATH").is_some() {
        need(Status::Unknown, "looked for on a PATH that the plan sets")
    } else if step.invocation.probes.iter().any(|probe| probe.found && probe.name == program) {
        need(Status::Unknown, "not on PATH, and run only if it is found")
    } else {
        need(Status::NeedsPerson, "not on PATH")
            .asking(format!("`{program}` is not on PATH here. Who installs it where loom runs?"))
    }
}

pub(super) fn variable(visit: &Visit<'_>, name: &str, is_optional: bool) -> Need {
    let need = |remark| visit.need(Kind::Credential, name, Status::Unknown, remark);
    let is_check = matches!(visit.runs_as, RunPhase::Check(kind) if kind != CheckKind::BeforeStage);
    if is_check && visit.analysis.plan.policy(visit.stage).inherits() {
        need("reads it from loom's own environment")
    } else if is_optional {
        need("reads it if it is set, and loom drops it")
    } else {
        need("reads it, and loom drops it").asking(question(&format!("`{name}`")))
    }
}

fn question(credential: &str) -> String {
    format!("No stage gets {credential}. Can a fixture stand in, or will a person run that step?")
}
