//! Paths that a stage needs and that its worktree will lack.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::typography::has_lookalike;
use super::wrong_paths::doubled_prefix;
use crate::analysis::{Absence, Analysis, Moment, PathUse, Phase, Purpose, Typo, Worktree};
use crate::plan::{CheckKind, Stage, Str};
use crate::repo::{Entry, paths};
use crate::rules::advice::advise_entry;
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::{Failure, Invocation};
use crate::tools::{Recipe, git};
use crate::wording::{follows_a_creating_verb, path_words};
use crate::{Edit, Fix, Severity, Span, Target, edit};

const DOCUMENT_EXTENSIONS: &[&str] =
    &["md", "mdx", "markdown", "txt", "rst", "adoc", "pdf", "html", "png", "jpg", "jpeg", "svg"];
const TEMPLATE_SUFFIXES: &[&str] = &["example", "sample", "template", "dist"];

pub(super) const PATH_NOT_IN_WORKTREE: Rule = Rule {
    id: "path-not-in-worktree",
    fixable: true,
    summary: "A stage needs a path that its worktree will not have",
    explanation: "A worktree starts with the committed files alone: nothing that git ignores, empty \
        folders for submodules, and a file for `.git`. The rule judges `working_dir`, wiring \
        sources, `ratchet_files`, the documents that a description cites, and what commands run, \
        source, enter or read, through scripts, recipes and commit hooks.\n\nIt is quiet for a path \
        that the stage or one before it lists in `files`, `artifacts`, `contracts` or `harness` or \
        names in its description, that a script looks for first, or that a provision entry, an \
        earlier command or a build may create. A stage without `files` may create whatever git does \
        not ignore, so only its own scripts and negated searches get a warning. `test -f` says that \
        the work creates the path, and is reported only if another stage does. It is an error where \
        the stage's agent cannot be expected to create the path.",
    bad: Example::stage("acceptance: ['! grep -q eval src/ap.js']")
        .with_files(&[("src/app.js", "")]),
    good: Example::stage("acceptance: ['! grep -q eval src/app.js']")
        .with_files(&[("src/app.js", "")]),
    check: path_not_in_worktree,
    ..Rule::ERROR
};

/// One place where a missing path is needed.
struct Missing<'a> {
    path: PathBuf,
    absence: Absence,
    stage: Option<&'a Stage>,
    source: Source<'a>,
    /// What happens without it.
    outcome: &'static str,
    severity: Severity,
}

enum Source<'a> {
    Command(Box<PathUse<'a>>),
    /// A path that is the whole of this value.
    Field(&'a Str),
}

fn path_not_in_worktree(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    if plan.has_started() {
        return;
    }
    let worktree = Worktree::of(analysis);
    let has_folder: Vec<bool> = plan.stages.iter().map(|it| worktree.has_folder(it)).collect();
    let stages = || plan.stages.iter().filter(|stage| has_folder[stage.index]);
    let mut uses = worktree.uses();
    uses.retain(|it| it.run.stage.is_none_or(|it| has_folder[it.index]) && is_needed(it, analysis));
    let sources: Vec<_> = stages().flat_map(|stage| wiring_sources(stage, analysis)).collect();
    let wired = sources.iter().map(|(stage, _, path)| (path.as_path(), Moment::end_of(stage)));
    worktree.preload(uses.iter().map(|it| (it.path.as_path(), it.moment)).chain(wired));

    let folders = plan.stages.iter().filter_map(|it| working_dir(it, &worktree, analysis));
    let missing = folders
        .chain(uses.into_iter().filter_map(|it| of_command(it, &worktree, analysis)))
        .chain(sources.into_iter().filter_map(|it| of_wiring(it, &worktree, analysis)))
        .chain(plan.ratchet_files.iter().filter_map(|it| of_ratchet(it, &worktree, analysis)));
    for places in grouped(outermost(missing.collect()), Missing::cause) {
        report(&places, analysis, findings);
    }
    cited_documents(&worktree, analysis, findings);
}

fn working_dir<'a>(
    stage: &'a Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<Missing<'a>> {
    let written = stage.working_dir.as_ref().filter(|it| is_plain_path(it))?;
    let absence = worktree.lacks_working_dir(stage)?;
    Some(Missing {
        severity: severity(&absence, !stage.before_stage.is_empty()),
        path: analysis.folder_of(stage),
        stage: Some(stage),
        source: Source::Field(written),
        outcome: "the stage cannot complete",
        absence,
    })
}

/// Whether the command cannot do without the path, and no other rule explains a wrong one.
fn is_needed(it: &PathUse<'_>, analysis: &Analysis<'_>) -> bool {
    let (invocation, review) = (&it.step.invocation, &it.run.review);
    let is_precondition = it.moment.phase == Phase::Check(CheckKind::BeforeStage);
    let is_needed = match it.purpose {
        Purpose::Output => it.path.starts_with(analysis.repo.top().join(".git")),
        Purpose::Assertion if !it.is_in_plan() => false,
        Purpose::Search | Purpose::Operand if !it.is_in_plan() => {
            !invocation.is_handled && !invocation.negated && !hides_errors(invocation)
        }
        Purpose::Search if it.should_fail() => {
            it.run.check.is_some_and(|check| check.expected_status() <= 1)
        }
        // `before-stage-fails` judges these, and in a longer script they may only be looking.
        Purpose::Search | Purpose::Assertion => {
            review.is_chain && !is_precondition && !it.should_fail()
        }
        Purpose::Script if it.is_in_plan() => !(it.should_fail() && it.moment.is_before_work()),
        Purpose::Operand => {
            !it.should_fail() && !invocation.is_handled && !hides_errors(invocation)
        }
        Purpose::Script | Purpose::Input => !it.should_fail() && !invocation.is_handled,
    };
    let folder = it.run.stage.and(it.run.call.folder.as_ref());
    is_needed
        && it.step.must_succeed()
        && !invocation.may_never_run()
        && !(it.purpose == Purpose::Output && invocation.failure == Failure::Dropped)
        && review.syntax_error.is_none()
        && !review.unquoted_unicode.iter().any(has_lookalike)
        && !(it.is_in_plan()
            && folder
                .is_some_and(|dir| doubled_prefix(&it.arg, invocation, dir, analysis).is_some()))
}

/// A script that sends a reader's errors away expects some.
fn hides_errors(invocation: &Invocation) -> bool {
    invocation.redirects.iter().any(|it| it.descriptor == Some(2) && it.operator.writes())
}

fn of_command<'a>(
    it: PathUse<'a>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<Missing<'a>> {
    let is_vacuous = it.purpose == Purpose::Search && it.step.invocation.negated;
    // Before the work, `!` also says that the stage's new file is not there yet.
    let moment = if is_vacuous { it.moment.after_work() } else { it.moment };
    let absence = worktree.lacks(&it.path, moment)?;
    let is_on_disk = analysis.repo.entry(&it.path) != Entry::Absent;
    let is_forbidding = it.purpose == Purpose::Search && it.should_fail() && it.is_in_plan();
    let is_reported = match (&absence, it.purpose) {
        (Absence::GitFolder, _) if it.path.ends_with(".git") => {
            it.step.invocation.argv.iter().any(|arg| arg.is_any(&["-d", "cd"]))
        }
        (Absence::GitFolder | Absence::Submodule(_), Purpose::Assertion) => {
            !matches!(&absence, Absence::Submodule(folder) if *folder == it.path)
        }
        (Absence::GitFolder | Absence::Submodule(_) | Absence::Outside, _) => true,
        _ if is_forbidding || (it.purpose == Purpose::Script && it.is_in_plan()) => true,
        (Absence::OtherStage(_), _) => !worktree.is_unscoped(moment) && it.run.hook.is_none(),
        (_, Purpose::Assertion) => false,
        // That is `operand-untracked`.
        (_, Purpose::Search) if is_on_disk && it.is_in_plan() => false,
        (Absence::Nowhere { .. }, _) if it.is_in_plan() => !worktree.is_unscoped(moment),
        (Absence::Nowhere { .. }, purpose) => {
            purpose == Purpose::Script && !worktree.may_change(it.arg.place.file.path(), moment)
        }
        // A script may well read a report that one of its tools has left.
        (Absence::Ignored { is_build_output: true }, Purpose::Search | Purpose::Operand) => {
            it.is_in_plan()
        }
        (Absence::Uncommitted | Absence::Ignored { .. }, _) => true,
    };
    let outcome = match it.purpose {
        _ if it.run.hook.is_some() => "the commit hook fails",
        _ if is_vacuous => "this search passes without reading it",
        Purpose::Search => "this search ends with status 2",
        _ => "this command will fail",
    };
    let invocation = &it.step.invocation;
    let is_only_read = matches!(it.purpose, Purpose::Search | Purpose::Operand)
        && !(it.is_in_plan() && it.run.review.is_chain);
    let is_sure = invocation.failure == Failure::Noticed
        && !(is_vacuous || is_only_read || invocation.is_conditional);
    let gravest = if is_sure { Severity::Error } else { Severity::Warning };
    is_reported.then(|| Missing {
        severity: severity(&absence, moment.is_before_work()).max(gravest),
        path: it.path.clone(),
        stage: moment.stage,
        source: Source::Command(Box::new(it)),
        outcome,
        absence,
    })
}

fn wiring_sources<'a>(
    stage: &'a Stage,
    analysis: &Analysis<'_>,
) -> impl Iterator<Item = (&'a Stage, &'a Str, PathBuf)> {
    let is_glob = |it: &str| !analysis.plan.is_version_1() && it.contains(['*', '?', '[']);
    let is_doubled = |it: &str| Path::new(it).starts_with(stage.folder()) && stage.folder() != ".";
    let sources = stage.wiring.iter().filter_map(|entry| entry.source.as_ref());
    sources
        .filter(move |it| is_plain_path(it) && !is_glob(it) && !is_doubled(it))
        .map(move |source| (stage, source, analysis.path_in(stage, source)))
}

fn of_wiring<'a>(
    (stage, source, path): (&'a Stage, &'a Str, PathBuf),
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<Missing<'a>> {
    let moment = Moment::end_of(stage);
    let absence = worktree.lacks(&path, moment)?;
    let is_reported = match absence {
        Absence::OtherStage(_) | Absence::Nowhere { .. } => !worktree.is_unscoped(moment),
        Absence::Submodule(_) | Absence::GitFolder => true,
        // If it is here, that is `operand-untracked`.
        _ => analysis.repo.entry(&path) == Entry::Absent,
    };
    is_reported.then(|| Missing {
        severity: severity(&absence, false),
        stage: Some(stage),
        source: Source::Field(source),
        outcome: "this wiring check will fail",
        path,
        absence,
    })
}

fn of_ratchet<'a>(
    entry: &'a Str,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<Missing<'a>> {
    let path = paths::join(analysis.repo.top(), entry.as_str());
    let is_judged = is_plain_path(entry) && !analysis.plan.is_version_1();
    Some(Missing {
        absence: worktree.never_has(&path).filter(|_| is_judged)?,
        stage: None,
        source: Source::Field(entry),
        outcome: "this entry guards nothing",
        severity: Severity::Warning,
        path,
    })
}

/// Other rules report a blank or unsafe path, and a variable in one.
fn is_plain_path(path: &Str) -> bool {
    !path.is_blank() && !path.contains("${") && crate::rules::schema::path_fault(path).is_none()
}

/// An error unless the stage's agent may yet create the path.
fn severity(absence: &Absence, is_before_work: bool) -> Severity {
    let may_be_made = matches!(
        absence,
        Absence::Nowhere { .. }
            | Absence::OtherStage(_)
            | Absence::Ignored { is_build_output: true }
    );
    if may_be_made && !is_before_work { Severity::Warning } else { Severity::Error }
}

/// Without the paths that lie in a folder that the same stage is missing.
fn outermost(mut missing: Vec<Missing<'_>>) -> Vec<Missing<'_>> {
    let key = |it: &Missing<'_>, path: &Path| (it.stage.map(|it| it.index), path.to_path_buf());
    let all: HashSet<_> = missing.iter().map(|it| key(it, &it.path)).collect();
    missing.retain(|it| !it.path.ancestors().skip(1).any(|above| all.contains(&key(it, above))));
    missing
}

impl Missing<'_> {
    /// What one change would mend.
    fn cause(&self) -> (Absence, Option<PathBuf>, Option<usize>) {
        let absence = self.absence.clone();
        match absence {
            Absence::Submodule(_) => (absence, None, None),
            Absence::OtherStage(_) => (absence, None, self.stage.map(|stage| stage.index)),
            _ => (absence, Some(self.path.clone()), None),
        }
    }

    fn span(&self, analysis: &Analysis<'_>) -> Span {
        match &self.source {
            Source::Field(value) => value.span,
            Source::Command(it) if it.is_in_plan() => it.arg.place.span,
            Source::Command(it) if it.run.hook.is_some() => analysis.plan.provision_span(),
            Source::Command(it) => it.step.invocation.origin().span,
        }
    }

    /// Whether a provision entry runs before the path is needed.
    fn can_be_provisioned(&self, analysis: &Analysis<'_>) -> bool {
        let phase = match &self.source {
            Source::Command(it) => it.moment.phase,
            Source::Field(_) => Phase::Implementation,
        };
        self.stage.is_some_and(|stage| analysis.can_provision(stage, phase))
    }

    fn respelt(&self, Typo { written, meant }: &Typo) -> Option<Edit> {
        match &self.source {
            Source::Field(value) => {
                let (before, after) = value.rsplit_once(written.as_str())?;
                edit::rewrite(value, &[before, meant, after].concat())
            }
            Source::Command(it) => {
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
fn report(places: &[Missing<'_>], analysis: &Analysis<'_>, findings: &mut Findings) {
    let Some(gravest) = places.iter().min_by_key(|it| it.severity) else { return };
    let span = gravest.span(analysis);
    let draft = findings.add(span, message(gravest, analysis));
    draft.severity(gravest.severity).stages(places.iter().filter_map(|it| it.stage));
    if let Source::Command(it) = &gravest.source
        && !it.is_in_plan()
    {
        let (invocation, own) = (&it.step.invocation, analysis.plan.file.place(span));
        draft.trail(invocation, Some(&own), "needs it");
        if it.arg.place.file.path() != invocation.place.file.path() {
            draft.related(it.arg.place.clone(), "named here");
        }
    }
    draft.also_at(analysis.plan, places.iter().map(|it| it.span(analysis)));
    advise(draft, gravest, places, analysis);
}

fn message(missing: &Missing<'_>, analysis: &Analysis<'_>) -> String {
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
    missing: &Missing<'_>,
    places: &[Missing<'_>],
    analysis: &Analysis<'_>,
) {
    let can_provision = places.iter().all(|it| it.can_be_provisioned(analysis));
    let earlier =
        if can_provision { "in a `provision` entry" } else { "in the command that needs it" };
    match &missing.absence {
        Absence::Ignored { .. }
            if matches!((&missing.source, missing.stage), (Source::Field(_), None)) =>
        {
            draft.help("name a committed file")
        }
        Absence::Uncommitted => draft.help("commit it"),
        Absence::Ignored { is_build_output: true } => {
            draft.help(format!("build it first, {earlier}"))
        }
        Absence::Ignored { .. } => match copy_of_template(&missing.path, analysis) {
            Some(copy) if can_provision => {
                provision(draft, Recipe::new(analysis.repo.top(), copy), analysis)
            }
            Some(copy) => draft.help(format!("run `{copy}` first, {earlier}")),
            None => {
                draft.help(format!("create it first, {earlier}, or commit it with `git add -f`"))
            }
        },
        Absence::Submodule(_) if can_provision && analysis.target == Target::Sandbox => {
            provision(draft, git::submodules_recipe(analysis.repo), analysis)
        }
        Absence::Submodule(_) => draft.help(
            "git cannot check it out in time, so commit the files that are needed in its place",
        ),
        Absence::Outside => {
            draft.help("commit what is needed to this repository, or use an absolute path")
        }
        Absence::GitFolder => draft.help("ask git for the path, with `$(git rev-parse --git-dir)`"),
        Absence::OtherStage(writer) => {
            let writer = &analysis.plan.stages[*writer];
            missing
                .stage
                .into_iter()
                .fold(draft, |it, stage| it.wait_for(analysis.plan, stage, writer))
        }
        Absence::Nowhere { .. } if missing.path.to_string_lossy().contains('*') => {
            draft.help("loom reads no glob here, so list each file")
        }
        Absence::Nowhere { typo: Some(typo) } => {
            let title = format!("Change `{}` to `{}`", typo.written, typo.meant);
            let edits: Option<Vec<Edit>> = places.iter().map(|it| it.respelt(typo)).collect();
            let fix = edits.map(|edits| Fix::unsafe_edits(title, edits));
            draft.help(format!("did you mean `{}`?", typo.meant)).fix(fix)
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

/// That the entry gives the stage what its author had is a guess.
fn provision<'d>(draft: &'d mut Draft, recipe: Recipe, analysis: &Analysis<'_>) -> &'d mut Draft {
    advise_entry(draft, analysis, &recipe, false)
}

fn cited_documents(worktree: &Worktree<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    let stages = analysis.plan.stages.iter();
    let cited = stages.flat_map(|stage| local_documents(stage, worktree, analysis));
    for citations in grouped(cited, |(_, _, path)| path.clone()) {
        let (_, span, path) = &citations[0];
        let path = analysis.repo.display(path);
        findings
            .add(*span, format!("`{path}` is not committed, so the stage's agent will not find it"))
            .help("commit it, or put what the agent needs in the description")
            .severity(Severity::Warning)
            .stages(citations.iter().map(|(stage, ..)| *stage));
    }
}

/// The documents that a stage's description names and that only this checkout has.
fn local_documents<'a>(
    stage: &'a Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Vec<(&'a Stage, Span, PathBuf)> {
    let Some(text) = &stage.description else { return Vec::new() };
    // The rules about inputs judge the plan and its briefs.
    let is_document = |word: &str| {
        word.rsplit_once('.').is_some_and(|(_, it)| DOCUMENT_EXTENSIONS.contains(&it))
            && !word.starts_with('/')
            && !word.contains("briefs/")
            && !analysis.plan.file.path().ends_with(word)
    };
    let local = |(at, word): (usize, &str)| {
        let paths = [analysis.path_in(stage, word), paths::join(analysis.repo.top(), word)];
        let is_committed = paths.iter().any(|it| analysis.repo.is_committed(it) == Some(true));
        let path = paths.into_iter().find(|it| !is_committed && worktree.is_local(stage, it))?;
        let span = text.span_of(Span::new(at, at + word.len()));
        (!follows_a_creating_verb(&text[..at])).then_some((stage, span, path))
    };
    path_words(text).filter(|(_, word)| is_document(word)).filter_map(local).collect()
}
