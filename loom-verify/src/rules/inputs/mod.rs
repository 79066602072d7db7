//! The files that `loom run` reads with a plan: the plan itself, and its briefs.

mod discovery;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use discovery::{Input, InputState};
use glob::Pattern;

use super::draft::Draft;
use super::{Example, Findings, Rule};
use crate::analysis::Analysis;
use crate::repo::Repo;
use crate::wording::all_of;

pub(super) const RULES: &[Rule] = &[INPUT_INVALID, INPUT_MISSING, INPUT_UNCOMMITTED];

const BRIEF: &[(&str, &str)] = &[("doc/plans/briefs/shop/api.md", "")];
const NAMES_A_BRIEF: Example = Example::stage("description: Read doc/plans/briefs/shop/api.md.");

const INPUT_INVALID: Rule = Rule {
    id: "input-invalid",
    summary: "A brief that loom will not read",
    explanation: "loom refuses a path under `briefs/` that goes through `..` or a symbolic link, is \
        a malformed glob, or names Markdown that is unreadable or larger than 8 MiB.",
    bad: Example::stage("description: Read doc/plans/briefs/../notes.md."),
    good: NAMES_A_BRIEF.with_files(BRIEF),
    check: input_invalid,
    ..Rule::ERROR
};

fn input_invalid(analysis: &Analysis<'_>, findings: &mut Findings) {
    for input in discovery::inputs(analysis) {
        if let InputState::Invalid(fault) = &input.state {
            refuse(&input, fault, findings).help("keep briefs as plain files under `briefs/`");
        }
    }
}

const INPUT_MISSING: Rule = Rule {
    id: "input-missing",
    summary: "The plan names a brief that does not exist",
    explanation: "loom follows every path under `doc/plans/briefs/` or a feature's `briefs/` in \
        the plan's text, prose included, and in the briefs that it names. The rule leaves alone a \
        path with a `<placeholder>`, and a brief that the text or a stage's `artifacts` say will \
        be written.",
    bad: NAMES_A_BRIEF,
    good: NAMES_A_BRIEF.with_files(BRIEF),
    check: input_missing,
    ..Rule::ERROR
};

fn input_missing(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_artifact = artifact_test(analysis);
    for input in discovery::inputs(analysis) {
        if input.state == InputState::Missing && !is_artifact(&input.path) {
            refuse(&input, "does not exist", findings).help("correct the path, or write the brief");
        }
    }
}

/// Tells whether a stage lists a brief, by its path from the top folder, among its artifacts.
fn artifact_test(analysis: &Analysis<'_>) -> impl Fn(&str) -> bool {
    let listed = analysis.plan.stages.iter().flat_map(|stage| {
        let briefs = stage.artifacts.iter().filter(|glob| glob.contains("briefs"));
        briefs.map(|glob| analysis.repo.display(&analysis.path_in(stage, glob)))
    });
    let listed: HashSet<String> = listed.collect();
    let wildcards = listed.iter().filter(|glob| glob.contains(['*', '?', '[']));
    let globs: Vec<Pattern> = wildcards.filter_map(|glob| Pattern::new(glob).ok()).collect();
    move |path| listed.contains(path) || globs.iter().any(|glob| glob.matches(path))
}

const INPUT_UNCOMMITTED: Rule = Rule {
    id: "input-uncommitted",
    summary: "The plan or one of its briefs is not committed",
    explanation: "Stages work from the last commit, so `loom run` refuses inputs that differ from it.",
    bad: NAMES_A_BRIEF.with_untracked(BRIEF),
    good: NAMES_A_BRIEF.with_files(BRIEF),
    check: input_uncommitted,
    ..Rule::HINT
};

fn input_uncommitted(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    if plan.has_started() {
        return;
    }
    let files =
        discovery::inputs(analysis).into_iter().filter(|input| input.state == InputState::File);
    let paths: Vec<PathBuf> = files.map(|input| repo.top().join(input.path)).collect();
    repo.preload_head(paths.iter().filter(|path| is_comparable(repo, path)));
    let is_uncommitted =
        |it: &&PathBuf| repo.is_committed(it) == Some(false) || is_edited(repo, it);
    let uncommitted: Vec<String> =
        paths.iter().filter(is_uncommitted).map(|path| repo.display(path)).collect();
    if !uncommitted.is_empty() {
        findings
            .add(plan.span(), format!("`loom run` needs {} committed", all_of(uncommitted)))
            .help("commit the plan and its briefs before the run");
    }
}

/// Git may store other files through a filter, as it does with LFS.
fn is_comparable(repo: &Repo, path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "md") && repo.is_committed(path) == Some(true)
}

fn is_edited(repo: &Repo, path: &Path) -> bool {
    is_comparable(repo, path)
        && repo
            .load(path, discovery::LARGEST_BRIEF)
            .is_ok_and(|file| repo.before_edits(&file).is_some())
}

fn refuse<'f>(input: &Input, fault: &str, findings: &'f mut Findings) -> &'f mut Draft {
    let draft = findings.refuse(input.origin, format!("`{}` {fault}", input.path));
    if let Some(place) = &input.named_in_brief {
        draft.related(place.clone(), "named here");
    }
    draft
}

#[cfg(test)]
mod tests;
