//! The paths that commands need, and what each is needed for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Moment, Worktree};
use crate::analysis::{Run, RunPhase, Step};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation, RedirectOperator};
use crate::tools::{Search, files_read, script_of, written_operands};

/// A path that is not committed, at a command that names it.
pub(crate) struct PathUse<'a> {
    pub(crate) path: PathBuf,
    /// In the command, or in a file that its tool reads.
    pub(crate) arg: Arg,
    pub(crate) role: PathRole,
    pub(crate) run: &'a Run<'a>,
    pub(crate) step: &'a Step,
    pub(crate) moment: Moment<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PathRole {
    /// It is run or sourced.
    Script,
    /// The command fails without it.
    Input,
    /// A utility such as `cat` reads it.
    Operand,
    Search,
    /// `test -f` and its like say that it is there.
    Assertion,
    Output,
}

/// `test [!] -f PATH` and its like.
pub(crate) struct FileTest<'a> {
    /// Whether it lacks the `!`.
    pub(crate) expected: bool,
    pub(crate) operator: &'a str,
    pub(crate) path: &'a Arg,
}

impl<'a> FileTest<'a> {
    pub(crate) fn of(invocation: &'a Invocation) -> Option<Self> {
        let args = match invocation.program()? {
            "test" => invocation.args(),
            "[" | "[[" => invocation.args().split_last()?.1,
            _ => return None,
        };
        let (expected, operator, path) = match args {
            [not, operator, path] if not.text.as_str() == "!" => (false, operator, path),
            [operator, path] => (true, operator, path),
            _ => return None,
        };
        let is_about_a_file = operator.is_any(&["-e", "-f", "-d", "-s", "-r", "-x"]);
        is_about_a_file.then_some(Self { expected, operator: &operator.text, path })
    }
}

impl PathUse<'_> {
    /// Whether the plan spells it out, and no script, recipe or hook.
    pub(crate) fn is_in_plan(&self) -> bool {
        self.run.hook.is_none()
            && self.step.invocation.trail.is_empty()
            && self.arg.place.file.path() == self.step.invocation.place.file.path()
    }

    pub(crate) fn should_fail(&self) -> bool {
        self.run.should_fail(self.moment.order.1)
    }
}

impl<'a> Worktree<'a> {
    /// In the order that they run, through scripts, recipes and hooks. A hook's come once a stage.
    pub(crate) fn uses(&self) -> Vec<PathUse<'a>> {
        let mut uses = Vec::new();
        for (index, run) in self.runs.iter().enumerate() {
            if run.phase == RunPhase::CheckoutHook {
                continue;
            }
            let mut tested: HashSet<PathBuf> = HashSet::new();
            for (at, step) in run.steps.iter().enumerate() {
                let named = if step.is_repeat { Vec::new() } else { of_step(step, self.repo) };
                for (arg, role) in named {
                    let Some(path) = self.judged_path(&arg, &step.invocation, run) else {
                        continue;
                    };
                    if !tested.is_empty() && path.ancestors().any(|it| tested.contains(it)) {
                        continue;
                    }
                    uses.extend(run.moments(self.plan, (index, at)).into_iter().map(|moment| {
                        PathUse { path: path.clone(), arg: arg.clone(), role, run, step, moment }
                    }));
                }
                tested.extend(self.tested_by(&step.invocation));
            }
        }
        uses
    }

    fn judged_path(&self, arg: &Arg, invocation: &Invocation, run: &Run<'_>) -> Option<PathBuf> {
        let word = arg.exact().filter(|it| !matches!(*it, "" | "-") && !it.starts_with('~'))?;
        let (path, written) =
            (invocation.resolve(word)?, arg.place.text().trim_start_matches(['"', '\'']));
        if !self.repo.contains(&path) {
            return written.starts_with("../").then_some(path);
        }
        // These lead to the main checkout from any worktree.
        let is_hook_of_main = |hook: &Path| self.repo.is_committed(hook) == Some(false);
        let leads_to_main = self.repo.contains(Path::new(written))
            || (self.repo.is_in_git_folder(&path) && !names_git_folder(arg))
            || (word.starts_with('/') && run.hook.iter().any(|it| is_hook_of_main(&it.hook.file)));
        (!leads_to_main && !self.is_checked_out(&path)?).then_some(path)
    }

    /// What a script has looked for, it copes without.
    fn tested_by(&self, invocation: &Invocation) -> Vec<PathBuf> {
        let is_test = matches!(invocation.program(), Some("test" | "[" | "[["));
        let args = if is_test { invocation.args() } else { &[] };
        let paths = args.iter().filter_map(|arg| invocation.resolve(arg.known()?));
        paths.filter(|path| self.is_checked_out(path) == Some(false)).collect()
    }
}

/// Whether `.git` is spelt out, and not what `git rev-parse` gave.
fn names_git_folder(arg: &Arg) -> bool {
    !arg.text.starts_with('/') || arg.place.text().contains(".git")
}

pub(super) fn of_step(step: &Step, repo: &Reader<'_>) -> Vec<(Arg, PathRole)> {
    let invocation = &step.invocation;
    let search = step.line.of::<Search>();
    let reading = if search.is_some() { PathRole::Search } else { PathRole::Input };
    let mut named = Vec::from_iter(script_of(invocation).map(|it| (it, PathRole::Script)));
    named.extend(search.iter().flat_map(|it| &it.paths).map(|it| (it.clone(), reading)));
    named.extend(step.line.inputs(invocation, repo).into_iter().map(|it| (it, PathRole::Input)));
    named.extend(step.tests.iter().flat_map(|it| it.paths()).map(|it| (it, PathRole::Input)));
    named.extend(files_read(invocation).into_iter().map(|it| (it, PathRole::Operand)));
    if matches!(invocation.program(), Some("cd" | "pushd")) {
        named.extend(invocation.args().last().map(|it| (it.clone(), PathRole::Input)));
    }
    let test = FileTest::of(invocation).filter(|test| test.expected);
    named.extend(test.map(|test| (test.path.clone(), PathRole::Assertion)));
    named.extend(written_operands(invocation).into_iter().map(|it| (it, PathRole::Output)));
    named.extend(invocation.redirects.iter().filter_map(|it| match it.operator {
        RedirectOperator::Read => Some((it.target.clone(), reading)),
        operator => operator.writes().then(|| (it.target.clone(), PathRole::Output)),
    }));
    named
}
