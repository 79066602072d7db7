//! The finding for each reason why a path is missing, with its help and its fix.

use std::path::{Path, PathBuf};

use super::{MissingPath, NeededBy};
use crate::analysis::{Absence, Analysis, Run, RunPhase, Typo};
use crate::plan::{Plan, Str};
use crate::rules::Findings;
use crate::rules::advice::advise_entry;
use crate::rules::draft::Draft;
use crate::tools::{Recipe, git};
use crate::{Edit, Severity, Span, Target, edit};

const TEMPLATE_SUFFIXES: &[&str] = &["example", "sample", "template", "dist"];

impl MissingPath<'_> {
    /// What one change would mend.
    pub(super) fn cause(&self) -> (Absence, Option<PathBuf>, Option<usize>) {
        let absence = self.absence.clone();
        match absence {
            Absence::Submodule(_) => (absence, None, None),
            Absence::OtherStage(_) => (absence, None, self.stage.map(|stage| stage.index)),
            _ => (absence, Some(self.path.clone()), None),
        }
    }

    fn span(&self, analysis: &Analysis<'_>) -> Span {
        match &self.needed_by {
            NeededBy::Field(value) => value.span,
            NeededBy::Command(it) if it.is_in_plan() => it.arg.place.span,
            NeededBy::Command(it) if it.run.hook.is_some() => analysis.plan.provision_span(),
            NeededBy::Command(it) => it.step.invocation.origin().span,
        }
    }

    /// Whether a provision entry runs before the path is needed.
    fn can_be_provisioned(&self, analysis: &Analysis<'_>) -> bool {
        let phase = match &self.needed_by {
            NeededBy::Command(it) => it.moment.phase,
            NeededBy::Field(_) => RunPhase::Implementation,
        };
        self.stage.is_some_and(|stage| analysis.can_provision(stage, phase))
    }

    fn respelt(&self, Typo { written, meant }: &Typo) -> Option<Edit> {
        match &self.needed_by {
            NeededBy::Field(value) => {
                let (before, after) = value.rsplit_once(written.as_str())?;
                edit::rewrite(value, &[before, meant, after].concat())
            }
            NeededBy::Command(it) => {
                let start = it.arg.text.rfind(written).filter(|_| it.is_in_plan())?;
                let place = it.arg.text.place_of(Span::new(start, start + written.len()));
                let is_plain =
                    place.text() == written && shlex::try_quote(meant).is_ok_and(|it| it == *meant);
                it.run.edit(place.span, meant).filter(|_| is_plain)
            }
        }
    }
}

/// `places` have one cause.
pub(super) fn report(places: &[MissingPath<'_>], analysis: &Analysis<'_>, findings: &mut Findings) {
    let Some(gravest) = places.iter().min_by_key(|it| it.severity) else { return };
    let span = gravest.span(analysis);
    let draft = findings.add(span, message(gravest, analysis)).unless("plan-path", span);
    if let NeededBy::Command(it) = &gravest.needed_by
        && let Some(folder) = provision_folder(it.run, analysis.plan)
    {
        draft.unless("provision-dir-missing", folder.span);
    }
    draft.severity(gravest.severity).stages(places.iter().filter_map(|it| it.stage));
    if let NeededBy::Command(it) = &gravest.needed_by
        && !it.is_in_plan()
    {
        draft.trail(it.run, it.step, "needs it");
        if it.arg.place.file.path() != it.step.invocation.place.file.path() {
            draft.related(it.arg.place.clone(), "named here");
        }
    }
    draft.also_at(analysis.plan, places.iter().map(|it| it.span(analysis)));
    advise(draft, gravest, places, analysis);
}

/// The `working_dir` of the provision entry that `run` is.
fn provision_folder<'p>(run: &Run<'_>, plan: &'p Plan) -> Option<&'p Str> {
    let command = run.command.filter(|_| run.phase == RunPhase::Provision)?;
    let mut entries = plan.provision.iter();
    entries.find(|it| it.command.iter().any(|it| it.span == command.span))?.working_dir.as_ref()
}

fn message(missing: &MissingPath<'_>, analysis: &Analysis<'_>) -> String {
    let (repo, outcome) = (analysis.repo, missing.outcome);
    let path = repo.display(&missing.path);
    match &missing.absence {
        Absence::Uncommitted => format!("`{path}` is not committed, so in a worktree {outcome}"),
        Absence::Ignored { .. } => {
            format!("git ignores `{path}` and nothing creates it, so in a worktree {outcome}")
        }
        Absence::Submodule(folder) => {
            format!("the submodule `{}` is empty in a worktree, so {outcome}", repo.display(folder))
        }
        Absence::GitFolder => format!("`.git` is a file in a worktree, so {outcome} on `{path}`"),
        Absence::Outside => {
            format!("this path leaves the repository, and a worktree lies elsewhere, so {outcome}")
        }
        Absence::OtherStage(writer) => {
            let writer = &analysis.plan.stages[*writer].label;
            format!(
                "`{path}` comes from `{writer}`, which this stage does not wait for, so {outcome}"
            )
        }
        Absence::Nowhere { .. } => {
            format!("`{path}` does not exist and nothing creates it, so {outcome}")
        }
    }
}

fn advise(
    draft: &mut Draft,
    missing: &MissingPath<'_>,
    places: &[MissingPath<'_>],
    analysis: &Analysis<'_>,
) {
    // That an entry gives the stage what its author had is a guess, so its fix is never safe.
    let can_provision = places.iter().all(|it| it.can_be_provisioned(analysis));
    let earlier =
        if can_provision { "in a `provision` entry" } else { "in the command that needs it" };
    match &missing.absence {
        Absence::Ignored { .. }
            if matches!((&missing.needed_by, missing.stage), (NeededBy::Field(_), None)) =>
        {
            draft.help("name a committed file")
        }
        Absence::Uncommitted => draft.help("commit it"),
        Absence::Ignored { is_build_output: true } => {
            draft.help(format!("build it first, {earlier}"))
        }
        Absence::Ignored { .. } => match copy_of_template(&missing.path, analysis) {
            Some(copy) if can_provision => {
                advise_entry(draft, analysis, &Recipe::new(analysis.repo.top(), copy), false)
            }
            Some(copy) => draft.help(format!("run `{copy}` first, {earlier}")),
            None => {
                draft.help(format!("create it first, {earlier}, or commit it with `git add -f`"))
            }
        },
        Absence::Submodule(_) if can_provision && analysis.target == Target::Sandbox => {
            advise_entry(draft, analysis, &git::submodules_recipe(analysis.repo), false)
        }
        Absence::Submodule(_) => draft.help(
            "git cannot check it out in time, so commit the files that are needed in its place",
        ),
        Absence::Outside => {
            draft.help("commit what is needed to this repository, or use an absolute path")
        }
        Absence::GitFolder => draft.help("ask git for the path, with `$(git rev-parse --git-dir)`"),
        Absence::OtherStage(writer) => {
            let Some(stage) = missing.stage else { return };
            draft.wait_for(analysis.plan, stage, &analysis.plan.stages[*writer])
        }
        Absence::Nowhere { .. } if missing.path.to_string_lossy().contains('*') => {
            draft.help("loom reads no glob here, so list each file")
        }
        Absence::Nowhere { typo: Some(typo) } => {
            let title = format!("Change `{}` to `{}`", typo.written, typo.meant);
            let edits: Option<Vec<Edit>> = places.iter().map(|it| it.respelt(typo)).collect();
            draft.help(format!("did you mean `{}`?", typo.meant));
            draft.unsafe_fix(title, edits.unwrap_or_default())
        }
        Absence::Nowhere { .. } if missing.severity == Severity::Error => {
            draft.help("mend the path, or commit the file")
        }
        Absence::Nowhere { .. } => {
            draft.help("mend the path, or list it in the `artifacts` of the stage that creates it")
        }
    };
}

/// The command that makes `path` from a committed file such as `.env.example`.
fn copy_of_template(path: &Path, analysis: &Analysis<'_>) -> Option<String> {
    let repo = analysis.repo;
    let mut templates = TEMPLATE_SUFFIXES.iter().map(|suffix| path.with_added_extension(suffix));
    let template = templates.find(|it| repo.is_committed(it) == Some(true))?;
    shlex::try_join(["cp", &repo.display(&template), &repo.display(path)]).ok()
}
