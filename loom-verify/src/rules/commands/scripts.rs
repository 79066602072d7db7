//! Committed scripts that the system will not start.

use std::path::PathBuf;

use crate::analysis::{Analysis, Moment, Run, RunPhase, Step, Worktree};
use crate::plan::Stage;
use crate::repo::{Mode, Repo, Tracking};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::tools::is_plain_wrapper;

const RUNS_IT: Example = Example::stage("files: [src/app.c]\nacceptance: [./lint.sh]");

pub(super) const SCRIPT_CANNOT_START: Rule = Rule {
    id: "script-cannot-start",
    rests_on_working_dir: true,
    summary: "A script is not executable, or has CRLF after its `#!`",
    explanation: "A worktree gets a file's mode and line ends from the commit, whatever this checkout \
        has. The rule follows scripts, recipes and commit hooks. It is quiet after a `chmod`, and if \
        the stage or one before it lists or describes the script. It is a warning if a stage without \
        `files` could mend it. The two examples differ only in the line end.",
    bad: RUNS_IT.with_files(&[("lint.sh", "#!/bin/sh\r\nmake lint")]),
    good: RUNS_IT.with_files(&[("lint.sh", "#!/bin/sh\nmake lint")]),
    check: script_cannot_start,
    ..Rule::ERROR
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ScriptFault {
    NotExecutable,
    CarriageReturn,
}

struct FailedStart<'a> {
    script: PathBuf,
    fault: ScriptFault,
    run: &'a Run<'a>,
    step: &'a Step,
    moment: Moment<'a>,
}

fn script_cannot_start(analysis: &Analysis<'_>, findings: &mut Findings) {
    let worktree = Worktree::of(analysis);
    let failing = faulty_starts(analysis).into_iter().filter(|it| {
        let may_be_mended = worktree.is_planned(&it.script, it.moment)
            || (it.fault == ScriptFault::NotExecutable && worktree.may_change_modes(it.moment));
        !may_be_mended
    });
    for starts in grouped(failing, |it| (it.script.clone(), it.fault)) {
        let FailedStart { script, fault, run, step, .. } = &starts[0];
        let script = analysis.repo.display(script);
        let (cause, help) = match fault {
            ScriptFault::NotExecutable => (
                "is committed without its executable bit",
                format!("run `git add --chmod=+x {script}` and commit"),
            ),
            ScriptFault::CarriageReturn => (
                "has CRLF after its `#!`",
                "commit it with LF line ends, and keep them with `eol=lf` in `.gitattributes`"
                    .into(),
            ),
        };
        let is_sure = starts.iter().any(|it| !worktree.is_unscoped(it.moment));
        let message = format!("`{script}` {cause}, so it cannot start");
        findings
            .add_at_step(analysis.plan, run, step, message, "runs here")
            .help(help)
            .warning_unless(is_sure)
            .stages(starts.iter().filter_map(|it| it.moment.stage));
    }
}

fn faulty_starts<'a>(analysis: &'a Analysis<'_>) -> Vec<FailedStart<'a>> {
    let mut starts = Vec::new();
    let runs =
        analysis.runs().iter().enumerate().filter(|(_, run)| run.phase != RunPhase::CheckoutHook);
    for (index, run) in runs {
        for (at, step) in run.steps.iter().enumerate() {
            let Some(script) = started_script(run, at, analysis.repo) else { continue };
            let Some(fault) = fault_of(&script, analysis.repo) else { continue };
            let mut moments = run.moments(analysis.plan, (index, at));
            moments.retain(|moment| moment.stage.is_none_or(Stage::has_worktree));
            let start = |moment| FailedStart { script: script.clone(), fault, run, step, moment };
            starts.extend(moments.into_iter().map(start));
        }
    }
    starts
}

/// The committed file that a step must start by its path.
fn started_script(run: &Run<'_>, at: usize, repo: &Repo) -> Option<PathBuf> {
    let step = &run.steps[at];
    let invocation = &step.invocation;
    let word = invocation.argv[0].exact().filter(|it| it.contains('/') && !step.is_repeat)?;
    let is_started = run.wrappers_of(step).next().is_none_or(is_plain_wrapper)
        && step.must_succeed()
        && !invocation.may_never_run()
        && !run.should_fail(at);
    let script = repo.real_path(&invocation.resolve(word).filter(|_| is_started)?);
    (repo.tracking(&script) == Some(Tracking::Committed) && repo.kind_of(&script).is_file())
        .then_some(script)
}

fn fault_of(script: &std::path::Path, repo: &Repo) -> Option<ScriptFault> {
    if repo.mode_at_head(script)? == (Mode::File { executable: false }) {
        return Some(ScriptFault::NotExecutable);
    }
    let bytes = repo.at_head(script)?;
    let line = bytes.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    // perl reads its own options from that line, and skips the carriage return.
    let is_forgiven = line.windows(b"perl -".len()).any(|it| it == b"perl -");
    (line.ends_with(b"\r") && !is_forgiven).then_some(ScriptFault::CarriageReturn)
}
