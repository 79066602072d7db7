use std::path::Path;

use super::wrong_paths::doubled_prefix;
use crate::analysis::{Analysis, PlanCommand, Worktree};
use crate::plan::{Runner, Stage};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::Arg;
use crate::tools::ManifestLookup;

/// How many files are searched for a manifest to suggest.
const FILES_SEARCHED: usize = 20_000;

pub(super) const MANIFEST_NOT_FOUND: Rule = Rule {
    id: "manifest-not-found",
    rests_on_working_dir: true,
    summary: "A tool runs in a folder that has no project of its kind",
    explanation: "cargo, go, the JS package managers, uv, pytest and the task runners look for their manifest in the \
        current folder and, apart from make, in those above it. The rule follows `cd` and the tools' own options, and \
        is quiet if a stage or an earlier command may create the manifest.",
    bad: Example::stage("acceptance: [go vet ./...]").with_files(&[("api/go.mod", "module api")]),
    good: Example::stage("acceptance: [cd api && go vet ./...]")
        .with_files(&[("api/go.mod", "module api")]),
    check: manifest_not_found,
    ..Rule::WARNING
};

fn manifest_not_found(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (repo, worktree) = (analysis.repo, Worktree::of(analysis));
    let commands = analysis.commands().filter(|it| repo.root().is_some() && !it.should_fail());
    let lookups = commands.filter(|it| !it.invocation.is_opaque()).filter_map(|command| {
        let lookup = command.line.manifest(command.invocation)?;
        let fails = is_missing(&lookup, &command, &worktree, repo)
            && !is_excused(&lookup, &command, &worktree, analysis);
        fails.then_some((command, lookup))
    });
    for same in grouped(lookups, |(_, lookup)| (lookup.folder.clone(), lookup.names[0])) {
        let (command, lookup) = &same[0];
        let (tool, folder) = (command.invocation.shown(), repo.display(&lookup.folder));
        let message = format!("`{tool}` will find no `{}` in `{folder}`", lookup.names[0]);
        findings
            .add(command.span(), message)
            .help(advice(lookup, repo))
            .stages(same.iter().filter_map(|(command, _)| command.run.stage))
            .also_at(analysis.plan, same.iter().map(|(command, _)| command.span()));
    }
}

fn is_missing(
    lookup: &ManifestLookup,
    command: &PlanCommand<'_>,
    worktree: &Worktree<'_>,
    repo: &Reader<'_>,
) -> bool {
    let paths = lookup.candidates(repo);
    !paths.is_empty()
        && !paths.iter().any(|path| repo.kind_of(path).is_file())
        && paths.iter().all(|path| worktree.lacks(path, command.moment).is_some())
}

/// Whether the tool can do without a manifest, or another rule explains why the folder is wrong.
fn is_excused(
    lookup: &ManifestLookup,
    command: &PlanCommand<'_>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> bool {
    let has_wrong_folder = |stage: &Stage| {
        let folder = analysis.folder_of(stage);
        let is_doubled =
            |arg: &Arg| doubled_prefix(arg, command.invocation, &folder, analysis).is_some();
        command.own_args.iter().any(is_doubled) || !worktree.has_folder(stage)
    };
    let is_entered_in_vain = command.invocation.folder.as_ref().is_some_and(|folder| {
        worktree.lacks(folder, command.moment).is_some() && !worktree.is_unscoped(command.moment)
    });
    command.run.stage.is_some_and(has_wrong_folder)
        || is_entered_in_vain
        || (command.tests.is_some_and(|it| it.runner() == Runner::Pytest)
            && has_python(&lookup.folder, command, analysis))
}

fn advice(lookup: &ManifestLookup, repo: &Reader<'_>) -> String {
    let name = lookup.names[0];
    let files = repo.committed_files(&lookup.folder).take(FILES_SEARCHED);
    let folders = files.filter_map(|path| path.strip_suffix(name)?.strip_suffix('/'));
    match folders.min_by_key(|folder| folder.len()) {
        Some(folder) => format!("there is one in `{folder}`: run it there"),
        None => format!("run it in the project's folder, or list `{name}` in `artifacts`"),
    }
}

/// pytest needs no manifest where there are tests to find.
fn has_python(folder: &Path, command: &PlanCommand<'_>, analysis: &Analysis<'_>) -> bool {
    let contracts = command.run.stage.into_iter().flat_map(|stage| &stage.contracts);
    let mut named = contracts
        .filter_map(|it| it.file.as_deref())
        .chain(command.own_args.iter().map(|it| &it.text));
    named.any(|it| it.contains(".py"))
        || analysis.repo.committed_files(folder).any(|it| it.ends_with(".py"))
}
