use super::alone;
use super::masks::refused_mask;
use crate::Fix;
use crate::analysis::{Analysis, Run};
use crate::edit::rewrite;
use crate::plan::Str;
use crate::rules::{Example, Findings, Rule};
use crate::shell::{Discarded, DiscardedBy};
use crate::source::Text;
use crate::tools::Lack;
use crate::wording::excerpt;

pub(super) const CHECK_CANNOT_FAIL: Rule = Rule {
    id: "check-cannot-fail",
    summary: "A check exits 0 whatever it finds",
    explanation: "loom runs a command with `sh -c`, without `-e` or `pipefail`, and looks at its \
        last exit status. A pipe into `tail`, a fallback, a trailing `echo`, `&` or an `if` \
        without a failing branch loses the answer, and tools such as `gofmt -l` only print theirs. \
        A formatter that rewrites files has none, unless a later `git diff` looks at them. \
        A search for \"passed\" hides the tests that failed, unless the stage also runs them \
        plainly. make skips a target that is not phony while a folder has its name. \
        pnpm passes when its filter selects no package, or none with a `test` script. \
        A failing `cd`, `tee` or output redirect does not count as an answer. The rule is quiet \
        when the check asserts on its output or expects another status.",
    bad: Example::stage("acceptance:\n  - make check | tail -n 5"),
    good: Example::stage("acceptance:\n  - bash -o pipefail -c 'make check | tail -n 5'"),
    fixable: true,
    check: check_cannot_fail,
    ..Rule::WARNING
};

/// With one of these, `setup` may change how the criterion's statuses flow.
const CHANGES_THE_SHELL: &[&str] = &["set", "trap", ".", "source", "eval"];

fn check_cannot_fail(analysis: &Analysis<'_>, findings: &mut Findings) {
    super::formatters::report(analysis, findings);
    super::unheeded::report(analysis, findings);
    crate::rules::commands::report_missing_names(Lack::Overlooked, analysis, findings);
    for run in analysis.runs() {
        let review = &run.review;
        let has_other_cause = review.syntax_error.is_some()
            || !review.bashisms.is_empty()
            || refused_mask(run).is_some();
        let Some(command) = run.command.filter(|it| !has_other_cause && !it.trim().is_empty())
        else {
            continue;
        };
        let Some(discarded) = discarded_status(run, analysis) else { continue };
        let subject = if run.check.is_some() { "check" } else { "entry" };
        let (reason, help) = explained(&discarded);
        let span = Some(discarded.place.span).filter(|span| command.span.contains(*span));
        findings
            .add(span.unwrap_or(command.span), format!("this {subject} cannot fail: {reason}"))
            .help(help)
            .fix(fix(command, &discarded, run, analysis));
    }
}

/// Why loom will take `run` for a success, whatever its command finds.
pub(super) fn discarded_status(run: &Run<'_>, analysis: &Analysis<'_>) -> Option<Discarded> {
    let discarded = run.review.cannot_fail.clone();
    let Some(check) = run.check else {
        // A provision entry need not check anything, but it should not hide a failed install.
        return discarded.filter(|discarded| {
            matches!(discarded.kind, DiscardedBy::Fallback | DiscardedBy::Pipe)
        });
    };
    if !check.wants_only_success() {
        return None;
    }
    // That `setup` can fail says nothing about the criterion.
    let is_own_matter =
        run.review.drops_an_answer && !run.setup().is_empty() && !setup_changes_the_shell(run);
    discarded.or_else(|| is_own_matter.then(|| alone(&check.command, run, analysis).cannot_fail)?)
}

fn setup_changes_the_shell(run: &Run<'_>) -> bool {
    let is_in_setup = |span| run.setup().iter().any(|entry| entry.span.contains(span));
    run.invocations().any(|it| it.is_any(CHANGES_THE_SHELL) && is_in_setup(it.origin().span))
}

/// The reason, and what to do.
fn explained(discarded: &Discarded) -> (String, &'static str) {
    let text = excerpt(discarded.place.text());
    match discarded.kind {
        DiscardedBy::Pipe => (
            format!("a pipe has the status of its last command, `{text}`"),
            "drop the pipe, or run it with `bash -o pipefail -c '...'`",
        ),
        DiscardedBy::Fallback => (
            format!("after a failure, `{text}` succeeds in its place"),
            "drop the fallback, or end it with `exit 1`",
        ),
        DiscardedBy::Sequence => (
            format!("`{text}` runs after a failure too, and its status replaces it"),
            "join the commands with `&&`, or start with `set -e`",
        ),
        DiscardedBy::Background => (
            "`&` does not wait for the command's status".to_owned(),
            "drop the `&`, or add `wait $!`",
        ),
        DiscardedBy::Condition => (
            "it succeeds whether its condition holds or not".to_owned(),
            "add `exit 1` to the branch that means failure",
        ),
        DiscardedBy::Substitution => (
            format!("the status of `{text}` is dropped"),
            "assign it on its own, as in `out=$(...) && ...`",
        ),
        DiscardedBy::Printed { advice } => {
            (format!("`{text}` prints its answer and exits 0 either way"), advice)
        }
        DiscardedBy::NothingChecked => (
            "it checks nothing".to_owned(),
            "run a command that fails until the stage's work is done",
        ),
    }
}

/// Offered only if the new command can fail.
fn fix(
    command: &Str,
    discarded: &Discarded,
    run: &Run<'_>,
    analysis: &Analysis<'_>,
) -> Option<Fix> {
    let (title, mended) = match discarded.kind {
        DiscardedBy::Pipe => {
            let quoted = shlex::try_quote(command.trim()).ok()?;
            ("run the pipe with `pipefail`", format!("bash -o pipefail -c {quoted}"))
        }
        // After `setup &&`, the `;` would let the criterion run even if `setup` fails.
        DiscardedBy::Sequence if run.setup().is_empty() => {
            ("start with `set -e`", format!("set -e; {}", command.trim()))
        }
        _ => return None,
    };
    let can_fail =
        alone(&Text::decoded(&mended, command.place()), run, analysis).cannot_fail.is_none();
    Some(Fix::unsafe_edits(title, [rewrite(command, &mended).filter(|_| can_fail)?]))
}
