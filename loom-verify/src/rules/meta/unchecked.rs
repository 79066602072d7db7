use crate::analysis::Analysis;
use crate::repo::GitError;
use crate::rules::{Example, Findings, Rule};

pub(in crate::rules) const NOT_CHECKED: Rule = Rule {
    id: "not-checked",
    summary: "Something that a stage uses could not be read or followed",
    explanation: "A gap may hide behind a file that is unreadable, malformed, too large or not \
        checked out, behind a command that passes a limit, or behind a failure of git. This rule \
        keeps such a plan from passing in silence.",
    bad: Example::stage("acceptance: [npm run lint]")
        .with_files(&[("package.json", "<<<<<<< HEAD\n{}")]),
    good: Example::stage("acceptance: [npm run lint]").with_files(&[("package.json", "{}")]),
    check: not_checked,
    ..Rule::WARNING
};

fn not_checked(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    if let Err(error @ (GitError::NotStarted(_) | GitError::Failed { .. })) = repo.listing() {
        findings
            .add(plan.span(), format!("{error}, so hooks, packages and paths were not checked"))
            .help("make `git ls-files` work in the repository");
    }
    let (left_out, traced): (Vec<_>, Vec<_>) =
        analysis.runs().iter().partition(|run| run.is_left_out());
    if let Some(first) = left_out.first() {
        findings
            .add(first.command.map_or(plan.span(), |it| it.span), "this command and all later ones were not checked: the plan's earlier commands are too many to follow")
            .help("split the plan")
            .stages(left_out.iter().filter_map(|run| run.stage));
    }
    for run in traced {
        for untraced in &run.untraced {
            let in_plan = untraced.origin.file.path() == plan.file.path();
            let span = if in_plan { untraced.origin.span } else { plan.span() };
            let subject = if in_plan { "this command" } else { "a hook" };
            let draft = findings
                .add(span, format!("part of {subject} was not checked: {}", untraced.reason));
            draft.stages(run.stage);
            if !in_plan {
                draft.related(untraced.origin.clone(), "not followed");
            }
        }
    }
    for (path, problem) in repo.problems() {
        findings
            .add(plan.span(), format!("`{}` {problem}", repo.display(&path)))
            .help("what it runs or declares was not checked; mend the file");
    }
}
