//! Runs the plans that `new` writes and that `--fix` mends, with the real package managers.
//!
//! Each `[[project]]` in `projects/FILE.toml` is a test named `FILE::NAME`.

#![cfg(test)]

mod machine;
mod plan;
mod project;
mod rehearsal;
mod runner;

use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use machine::{Machine, can_cut_network, is_installed};
use plan::Plan;
use project::{Fix, Project};
use rehearsal::rehearse;

const PLAN: &str = "doc/plans/PLAN-add-vat.md";
const NETWORK_NOT_CUT: &str = "this machine does not allow `unshare -rn`, so the checks keep the \
    network, and nothing shows that they would pass without it";

fn main() -> ExitCode {
    let kind = if can_cut_network() { "" } else { "network not cut" };
    let mut trials = Vec::new();
    for file in fs::read_dir("../tests/advice/projects").unwrap() {
        let path = file.unwrap().path();
        for project in Project::all_in(&path) {
            let name = format!("{}::{}", path.file_stem().unwrap().display(), project.name);
            trials.push(Trial::ignorable_test(name, move || test(&project)).with_kind(kind));
        }
    }
    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, trials);
    if !can_cut_network() && conclusion.num_passed > 0 {
        anstream::eprintln!("warning: {NETWORK_NOT_CUT}\n");
    }
    conclusion.exit_code()
}

fn test(project: &Project) -> Result<Completion, Failed> {
    if is_set("LOOM_PLAN_REQUIRE_UNSHARE") && !can_cut_network() {
        return Err(NETWORK_NOT_CUT.into());
    }
    if let Some(tool) = project.tools.iter().find(|tool| !is_installed(tool)) {
        let reason = format!("{tool} is not on PATH; `.ci/test` installs it");
        let is_required = is_set("LOOM_PLAN_REQUIRE_TOOLS");
        return if is_required { Err(reason.into()) } else { Ok(Completion::ignored_with(reason)) };
    }
    let machine = project.commit()?;
    machine.loom_plan("new 'Add VAT'")?;
    advise_and_rehearse(&machine, project)
        .map_err(|failure| format!("{failure}\nThe plan:\n{}", Plan::read(&machine).yaml()))?;
    Ok(Completion::Completed)
}

fn advise_and_rehearse(machine: &Machine, project: &Project) -> Result<(), String> {
    if let Some(fix) = &project.fix {
        spoil_and_fix(machine, project, fix)?;
    }
    for target in &project.targets {
        machine.loom_plan(&format!("verify {PLAN} --target {target}"))?;
    }
    rehearse(machine, project, "advised")
}

/// Gives the plan the environment and the check of `fix`, and has `--fix` mend it.
fn spoil_and_fix(machine: &Machine, project: &Project, fix: &Fix) -> Result<(), String> {
    Plan::read(machine).with(fix).write(machine);
    // The gap must be real, or the fix proves nothing. Without a cut, a check may fetch for itself.
    if fix.provision.is_none() && can_cut_network() && rehearse(machine, project, "gap").is_ok() {
        return Err("the plan works before it is fixed".to_owned());
    }
    // A finding may be left standing.
    machine.loom_plan(&format!("verify {PLAN} --fix {} || test $? = 1", fix.options)).map(drop)
}

fn is_set(variable: &str) -> bool {
    env::var(variable).is_ok_and(|value| value == "1")
}
