//! Paths that leave the folder that they start from.

use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{Stage, Str, path_fault};
use crate::rules::{Example, Findings, Rule};

pub(super) const UNSAFE_PATH: Rule = Rule {
    id: "unsafe-path",
    summary: "A stage's path is absolute or goes through `..`",
    explanation: "loom refuses such a `working_dir`, artifact, wiring `source` or regression test \
        file, even if it stays inside the worktree. To check files in several folders, move \
        `working_dir` up to a folder that holds them all.",
    bad: Example::stage("working_dir: api\nartifacts: [../docs/api.md]"),
    good: Example::stage("working_dir: .\nartifacts: [docs/api.md]"),
    check: unsafe_path,
    ..Rule::ERROR
};

fn unsafe_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    let stages = &analysis.plan.stages;
    refuse_unsafe(stages.iter().flat_map(|stage| &stage.working_dir), FROM_THE_TOP, findings);
    let checked = stages.iter().flat_map(Stage::checked_paths);
    refuse_unsafe(checked.map(|(_, path)| path), FROM_WORKING_DIR, findings);
}

pub(super) const UNSAFE_V2_PATH: Rule = Rule {
    id: "unsafe-v2-path",
    summary: "A contract, harness or ratchet path is absolute or goes through `..`",
    explanation: "loom refuses the plan. A contract's `file` and `harness` start at the stage's \
        `working_dir`, and `ratchet_files` at the top of the repository.",
    bad: Example::plan("ratchet_files: [/srv/shop/coverage.json]"),
    good: Example::plan("ratchet_files: [coverage.json]"),
    check: unsafe_v2_path,
    ..Rule::ERROR
};

fn unsafe_v2_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    refuse_unsafe(&plan.ratchet_files, FROM_THE_TOP, findings);
    let created = plan.stages.iter().flat_map(Stage::contract_paths);
    refuse_unsafe(created.map(|(_, path)| path), FROM_WORKING_DIR, findings);
}

pub(super) const INVALID_PROVISION_ENTRY: Rule = Rule {
    id: "invalid-provision-entry",
    summary: "A provision entry with a blank field, or a folder outside the repository",
    explanation: "loom refuses the plan. The top folder is `.`, although loom's own suggestion for \
        a package there is the empty string.",
    bad: Example::plan("provision:\n  - {working_dir: \"\", command: go mod download}"),
    good: Example::plan("provision:\n  - {working_dir: ., command: go mod download}"),
    fixable: true,
    check: invalid_provision_entry,
    ..Rule::ERROR
};

fn invalid_provision_entry(analysis: &Analysis<'_>, findings: &mut Findings) {
    for entry in &analysis.plan.provision {
        findings.refuse_blank([("command", &entry.command)]);
        refuse_unsafe(&entry.working_dir, FROM_THE_TOP, findings);
        if let Some(blank) = entry.working_dir.as_ref().filter(|folder| folder.is_blank()) {
            findings
                .refuse(blank.span, "`working_dir` is blank")
                .help("write `.` for the top folder")
                .safe_fix("Change to `.`", edit::rewrite(blank, "."));
        }
    }
}

const FROM_THE_TOP: &str = "write it from the top of the repository";
const FROM_WORKING_DIR: &str = "write it from a `working_dir` that holds it";

fn refuse_unsafe<'a>(
    paths: impl IntoIterator<Item = &'a Str>,
    help: &str,
    findings: &mut Findings,
) {
    for path in paths {
        if let Some(fault) = path_fault(path) {
            findings.refuse(path.span, format!("this path {fault}")).help(help);
        }
    }
}
