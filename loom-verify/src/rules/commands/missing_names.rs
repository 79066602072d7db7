//! A script, target, recipe or task that its file does not define.

use std::path::Path;

use crate::analysis::{Analysis, Moment, Run, RunPhase, Step, Worktree, grouped};
use crate::edit::Edit;
use crate::plan::{Plan, Stage};
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::source::Span;
use crate::tools::{Lack, MissingName, Search};
use crate::wording::closest;

const PACKAGE: &[(&str, &str)] = &[("package.json", r#"{"scripts": {"typecheck": "true"}}"#)];

pub(super) const SCRIPT_NOT_FOUND: Rule = Rule {
    id: "script-not-found",
    rests_on_working_dir: true,
    fixable: true,
    summary: "A command runs a script, target or task that is not defined",
    explanation: "A package manager or task runner fails on a name that it cannot find, be that in \
        the plan or in a script, recipe or hook that leads there. The rule is quiet if the stage or \
        one before it lists a file that could define the name, if a description names it, or if \
        the script has looked for it first.",
    bad: Example::stage("acceptance: [npm run type-check]").with_files(PACKAGE),
    good: Example::stage("acceptance: [npm run typecheck]").with_files(PACKAGE),
    check: |analysis, findings| report_missing_names(Lack::Fails, analysis, findings),
    ..Rule::WARNING
};

/// Each kind of `lack` belongs to another rule.
pub(in crate::rules) fn report_missing_names(
    lack: Lack,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) {
    let (plan, worktree) = (analysis.plan, Worktree::of(analysis));
    let mut uses = Vec::new();
    for run in analysis.runs() {
        for (index, step) in run.steps.iter().enumerate().filter(|(_, step)| !step.is_repeat) {
            let missing = step.line.missing(&step.invocation, analysis.repo);
            let Some(mut missing) = missing.filter(|it| it.lack == lack) else {
                continue;
            };
            let name = missing.name.text.as_str();
            let is_described =
                |it: &Stage| it.description.as_ref().is_some_and(|text| text.contains(name));
            if step.invocation.failure == Failure::Excused
                || step.invocation.may_never_run()
                || run.should_fail(index)
                || is_looked_for(&missing, step, &run.steps[..index])
                || plan.stages.iter().any(is_described)
            {
                continue;
            }
            let lacks =
                |stage: &&Stage| !missing.files.iter().any(|it| worktree.is_declared(stage, it));
            let mut stages: Vec<&Stage> = run.stages(plan).filter(lacks).collect();
            let is_unscoped = |it: &&Stage| worktree.is_unscoped(Moment::end_of(it));
            if lack == Lack::Refused {
                stages.retain(|it| !adds_a_package(it, &missing, &worktree, analysis));
                let planned = || planned_name(stages.first()?, &missing, &worktree);
                missing.meant = missing.meant.clone().or_else(planned);
                stages.retain(|it| missing.meant.is_some() || !is_unscoped(it));
            }
            // No stage has begun when the first worktree is provisioned.
            if !stages.is_empty() || run.phase == RunPhase::Provision {
                let is_sure =
                    !stages.iter().any(is_unscoped) && step.invocation.failure == Failure::Noticed;
                uses.push(NameUse { missing, run, step, stages, is_sure });
            }
        }
    }
    let cause = |it: &NameUse<'_>| {
        (it.missing.kind.to_string(), it.missing.name.text.to_string(), it.missing.files.clone())
    };
    for mut same in grouped(uses, cause) {
        same.sort_by_key(|it| !it.is_sure);
        report(&same, analysis, findings)
            .warning_unless(same[0].is_sure)
            .stages(same.iter().flat_map(|it| it.stages.iter().copied()))
            .also_at(plan, same.iter().map(|it| it.span(plan)));
    }
}

/// A command that asks for a name that is not defined.
struct NameUse<'a> {
    missing: MissingName,
    run: &'a Run<'a>,
    step: &'a Step,
    /// Those in which nothing has defined it yet.
    stages: Vec<&'a Stage>,
    /// Whether the failure is certain to come, and to be noticed.
    is_sure: bool,
}

impl NameUse<'_> {
    fn is_in_the_plan(&self) -> bool {
        self.run.hook.is_none() && self.step.invocation.trail.is_empty()
    }

    fn span(&self, plan: &Plan) -> Span {
        let name = self.missing.name.place.span;
        if self.is_in_the_plan() { name } else { self.run.span_of(self.step, plan) }
    }

    fn renamed(&self, meant: &str) -> Option<Edit> {
        let name = &self.missing.name;
        let is_plain = name.place.text() == name.text.as_str()
            && shlex::try_quote(meant).is_ok_and(|it| it == meant);
        (self.is_in_the_plan() && is_plain).then(|| self.run.edit(name.place.span, meant))?
    }
}

/// Whether `stage` writes in a new folder beside one that could define the name. A package need not be named like its folder.
fn adds_a_package(
    stage: &Stage,
    missing: &MissingName,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> bool {
    let is_new = |folder: &&Path| analysis.repo.is_committed(folder) == Some(false);
    let homes = missing.files.iter().filter_map(|it| it.parent()).filter(is_new);
    let parents: Vec<&Path> = homes
        .filter(|it| it.ends_with(missing.name.text.as_str()))
        .filter_map(Path::parent)
        .collect();
    let mut folders = worktree.declared_by(stage).into_iter().flat_map(|it| it.ancestors().skip(1));
    folders.any(|it| it.parent().is_some_and(|it| parents.contains(&it)) && is_new(&it))
}

/// The file that a stage will write, and that the name is most likely a slip for.
fn planned_name(stage: &Stage, missing: &MissingName, worktree: &Worktree<'_>) -> Option<String> {
    let name = missing.name.text.as_str();
    let own = missing.files.iter().find(|it| it.file_stem().is_some_and(|it| it == name))?;
    let neighbours =
        worktree.declared_by(stage).into_iter().filter(|it| it.parent() == own.parent());
    closest(name, neighbours.filter_map(|it| it.file_stem()?.to_str())).map(str::to_owned)
}

/// As in `grep -q '^lint:' Makefile && make lint`, or after `make -n lint`.
fn is_looked_for(missing: &MissingName, step: &Step, earlier: &[Step]) -> bool {
    let own = &step.invocation;
    earlier.iter().any(|Step { invocation: other, line, .. }| {
        let mentions = |word: &str| other.args().iter().any(|arg| arg.text.contains(word));
        let mut files = missing.files.iter().filter_map(|it| it.file_name()?.to_str());
        let is_same_task = other.program() == own.program()
            && other.args().iter().any(|it| it.is_any(&[&missing.name.text]));
        mentions(&missing.name.text)
            && (is_same_task
                || line.of::<Search>().is_some()
                || !other.redirects.is_empty()
                || files.any(mentions))
            && !own.is_within(&other.place)
    })
}

fn report<'f>(
    same: &[NameUse<'_>],
    analysis: &Analysis<'_>,
    findings: &'f mut Findings,
) -> &'f mut Draft {
    let first @ NameUse { missing, run, step, .. } = &same[0];
    let MissingName { kind, name, files, meant, lack } = missing;
    let subject = match &run.hook {
        Some(hook) => format!("the `{}` hook", hook.hook.name),
        None => "this command".to_owned(),
    };
    let (file, name_text) =
        (analysis.repo.display(files.first().map_or(analysis.repo.top(), |it| it)), &name.text);
    let outcome =
        if *lack == Lack::Overlooked { "runs nothing and cannot fail" } else { "will fail" };
    let message = format!("`{file}` has no {kind} `{name_text}`, so {subject} {outcome}");
    let span = first.span(analysis.plan);
    let draft = findings
        .add(span, message)
        .trail(run, step, "asks for it here")
        .unless("typographic-syntax", span);
    let Some(meant) = meant else {
        return draft.help(format!(
            "mend the name, or list `{file}` in the `files` of the stage that adds the {kind}"
        ));
    };
    let edits = same.iter().filter_map(|it| it.renamed(meant));
    draft
        .help(format!("did you mean `{meant}`?"))
        .unsafe_fix(format!("Change `{name_text}` to `{meant}`"), edits)
}
