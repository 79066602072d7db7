//! What earlier commands may have left in the worktree.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Moment;
use crate::analysis::{Phase, Run, Step};
use crate::plan::{CheckKind, Stage};
use crate::repo::{Reader, paths};
use crate::shell::Arg;
use crate::tools::{Effect, script_of, written_operands};

/// A stage's index, or none for the provision entries.
type Owner = Option<usize>;
type Order = (usize, usize);

/// When each thing first happens.
#[derive(Default)]
pub(super) struct Effects {
    named: HashMap<(Owner, PathBuf), Order>,
    builds: HashMap<Owner, Order>,
}

impl Effects {
    pub(super) fn of(runs: &[Run<'_>], repo: &Reader<'_>) -> Self {
        let mut effects = Self::default();
        for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.hook.is_none()) {
            let owner = run.stage.map(|stage| stage.index);
            let written = run.redirects.iter().filter(|redirect| redirect.operator.writes());
            for path in written
                .filter_map(|it| Some(paths::join(run.call.folder.as_ref()?, it.target.known()?)))
            {
                effects.named.entry((owner, path)).or_insert((index, 0));
            }
            for (at, step) in run.steps.iter().enumerate() {
                let is_wrapper =
                    run.steps.get(at + 1).is_some_and(|it| it.invocation.wrapper == Some(at));
                let effect = if is_wrapper { Effect::Nothing } else { effect(step) };
                for path in named_by(step, effect, repo) {
                    effects.named.entry((owner, path)).or_insert((index, at + 1));
                }
                if effect == Effect::Anything {
                    effects.builds.entry(owner).or_insert((index, at + 1));
                }
            }
        }
        effects
    }

    /// Whether an earlier command that writes has named `path`, or a folder above it.
    pub(super) fn names(&self, path: &Path, moment: Moment<'_>) -> bool {
        let first_use = |owner: Owner, path: &Path| self.named.get(&(owner, path.to_path_buf()));
        path.ancestors().any(|path| happened(moment, |owner| first_use(owner, path)))
    }

    /// Whether an earlier command may have written anything at all.
    pub(super) fn has_built(&self, moment: Moment<'_>) -> bool {
        happened(moment, |owner| self.builds.get(&owner))
    }
}

fn happened<'a>(moment: Moment<'_>, when: impl Fn(Owner) -> Option<&'a Order>) -> bool {
    let is_provisioned = moment.phase != Phase::Check(CheckKind::BeforeStage)
        && moment.stage.is_none_or(Stage::has_worktree);
    let owners =
        is_provisioned.then_some(None).into_iter().chain(moment.stage.map(|it| Some(it.index)));
    owners.filter_map(when).any(|order| *order <= moment.order)
}

/// Installs and test runs write only to folders of their own.
fn effect(step: &Step) -> Effect {
    let is_contained = step.installs().next().is_some() || step.tests.is_some();
    if is_contained { Effect::Nothing } else { step.effect() }
}

/// The paths that `step` may write. An unknown program is taken to only read what is committed.
fn named_by(step: &Step, effect: Effect, repo: &Reader<'_>) -> Vec<PathBuf> {
    let invocation = &step.invocation;
    let mut words: Vec<Arg> = match effect {
        Effect::Nothing => Vec::new(),
        Effect::Operands => written_operands(invocation),
        Effect::Anything => {
            let script = script_of(invocation).map(|script| script.place);
            invocation
                .args()
                .iter()
                .filter(|it| Some(&it.place) != script.as_ref())
                .cloned()
                .collect()
        }
    };
    let written = invocation.redirects.iter().filter(|redirect| redirect.operator.writes());
    words.extend(written.map(|redirect| redirect.target.clone()));
    let values = words.iter().filter_map(|word| word.known()?.rsplit('=').next());
    let is_target = |path: &PathBuf| {
        effect == Effect::Operands
            || repo.is_committed(path) == Some(false) && path.starts_with(repo.top())
    };
    values.filter_map(|value| invocation.resolve(value)).filter(is_target).collect()
}
