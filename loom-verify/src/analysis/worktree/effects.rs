//! What earlier commands may have left in the worktree.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Moment;
use crate::analysis::{Run, RunPhase, Step};
use crate::plan::{CheckKind, Stage};
use crate::repo::{FileKind, Reader, paths};
use crate::shell::{Arg, Invocation};
use crate::tools::{Effect, Resource, script_of, written_operands};

/// Whose commands share their effects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    CheckoutHook,
    Provision,
    CommitHooks,
    Stage(usize),
}

/// What a command does to files that it does not name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event {
    /// It may write anything.
    Build,
    /// It may write what git ignores, as a test run writes its reports.
    Report,
    ModeChange,
}

/// The index of a run, and of the first step in it that can see the effect.
type Order = (usize, usize);

/// When one thing first happens among the commands of each owner.
type Firsts = HashMap<Owner, Order>;

#[derive(Default)]
pub(super) struct Effects {
    written: HashMap<PathBuf, Firsts>,
    events: HashMap<Event, Firsts>,
    /// The scripts that run and are not traced, since they are in another language.
    scripts: HashMap<PathBuf, Firsts>,
}

impl Effects {
    pub(super) fn of(runs: &[Run<'_>], repo: &Reader<'_>) -> Self {
        let mut effects = Self::default();
        for (index, run) in runs.iter().enumerate() {
            let owner = Owner::of(run);
            let targets = run.redirects.iter().filter(|it| it.operator.writes());
            let resolve = |arg: &Arg| Some(paths::join(run.call.folder.as_ref()?, arg.known()?));
            for path in targets.filter_map(|redirect| resolve(&redirect.target)) {
                note(&mut effects.written, (owner, path), (index, 0));
            }
            for at in 0..run.steps.len() {
                effects.add(owner, run, (index, at), repo);
            }
        }
        effects
    }

    /// Whether an earlier command that writes has named `path`, or a folder above it.
    pub(super) fn writes(&self, path: &Path, moment: Moment<'_>) -> bool {
        paths::ancestors(path).filter_map(|it| self.written.get(it)).any(|it| happened(it, moment))
    }

    pub(super) fn has(&self, event: Event, moment: Moment<'_>) -> bool {
        self.events.get(&event).is_some_and(|it| happened(it, moment))
    }

    /// The untraced scripts that have run by `moment`.
    pub(super) fn scripts(&self, moment: Moment<'_>) -> impl Iterator<Item = &Path> {
        self.scripts.iter().filter(move |(_, it)| happened(it, moment)).map(|(path, _)| &**path)
    }

    fn add(&mut self, owner: Owner, run: &Run<'_>, (index, at): Order, repo: &Reader<'_>) {
        let (step, later) = (&run.steps[at], &run.steps[at + 1..]);
        let invocation = &step.invocation;
        let is_wrapper = later.first().is_some_and(|it| it.invocation.wrapper == Some(at));
        let effect = if is_wrapper { Effect::Nothing } else { step.effect() };
        for path in written_by(step, effect, repo) {
            note(&mut self.written, (owner, path), (index, at + 1));
        }
        // What a traced script does shows in its own commands.
        let is_traced =
            later.first().is_some_and(|it| it.invocation.trail.len() > invocation.trail.len());
        let script = script_of(invocation).and_then(|it| invocation.resolve(it.exact()?));
        if let Some(event) = event_of(step, effect, script.as_deref(), repo).filter(|_| !is_traced)
        {
            note(&mut self.events, (owner, event), (index, at + 1));
        }
        if let Some(script) = script.filter(|_| !is_traced && !is_wrapper) {
            note(&mut self.scripts, (owner, script), (index, at + 1));
        }
    }
}

impl Owner {
    fn of(run: &Run<'_>) -> Self {
        match (run.phase, run.stage) {
            (RunPhase::CheckoutHook, _) => Self::CheckoutHook,
            (RunPhase::CommitHook, _) => Self::CommitHooks,
            (_, Some(stage)) => Self::Stage(stage.index),
            (_, None) => Self::Provision,
        }
    }
}

fn note<K: Hash + Eq>(all: &mut HashMap<K, Firsts>, (owner, key): (Owner, K), order: Order) {
    let first = all.entry(key).or_default().entry(owner).or_insert(order);
    *first = order.min(*first);
}

fn happened(firsts: &Firsts, moment: Moment<'_>) -> bool {
    let first = |owner: Owner| firsts.get(&owner);
    let is_earlier = |owner: Owner| first(owner).is_some_and(|order| *order <= moment.order);
    let has_worktree = moment.stage.is_none_or(Stage::has_worktree);
    let is_provisioned = has_worktree && moment.phase != RunPhase::Check(CheckKind::BeforeStage);
    (has_worktree && first(Owner::CheckoutHook).is_some())
        || (is_provisioned && is_earlier(Owner::Provision))
        || (moment.phase == RunPhase::CommitHook && is_earlier(Owner::CommitHooks))
        || moment.stage.is_some_and(|stage| is_earlier(Owner::Stage(stage.index)))
}

fn event_of(
    step: &Step,
    effect: Effect,
    script: Option<&Path>,
    repo: &Reader<'_>,
) -> Option<Event> {
    let invocation = &step.invocation;
    let is_unwritten = script.is_some_and(|it| repo.kind_of(it) == FileKind::Absent);
    match effect {
        _ if invocation.program() == Some("chmod") => Some(Event::ModeChange),
        // An install writes only to folders of its own.
        _ if step.installs().next().is_some() => None,
        _ if step.tests.is_some() => Some(Event::Report),
        Effect::Anything => Some(Event::Build),
        Effect::Operands if written_operands(invocation).iter().any(|it| it.exact().is_none()) => {
            Some(Event::Build)
        }
        _ => is_unwritten.then_some(Event::Report),
    }
}

/// The paths that `step` may write. An unknown program is taken to only read what is committed.
fn written_by(step: &Step, effect: Effect, repo: &Reader<'_>) -> Vec<PathBuf> {
    let invocation = &step.invocation;
    let redirects = invocation.redirects.iter().filter(|it| it.operator.writes());
    let mut certain: Vec<Arg> = redirects.map(|redirect| redirect.target.clone()).collect();
    let mut possible: Vec<&str> = Vec::new();
    match effect {
        Effect::Operands => certain.extend(written_operands(invocation)),
        Effect::Anything if step.tests.is_none() => {
            let read = super::uses::of_step(step, repo);
            let is_read =
                |arg: &&Arg| read.iter().any(|(it, _)| arg.place.span.contains(it.place.span));
            possible
                .extend(invocation.args().iter().filter(|it| !is_read(it)).filter_map(Arg::known));
            // `GOBIN=$PWD/bin go install` says where it writes.
            let variables = invocation.environment.iter().filter(|(name, _)| *name != "PATH");
            possible.extend(variables.map(|(_, value)| value).filter(|it| it.contains('/')));
        }
        _ => possible.extend(output_options(invocation)),
    }
    let is_new = |path: &PathBuf| repo.is_committed(path) == Some(false) && repo.contains(path);
    let values = possible.into_iter().filter_map(|word| word.rsplit('=').next());
    let possible = values.filter_map(|value| invocation.resolve(value)).filter(is_new);
    let provided =
        step.installs().flat_map(|install| &install.provides).filter_map(|it| match it {
            Resource::File(path) => Some(path.clone()),
            _ => None,
        });
    let certain = certain.iter().filter_map(|arg| invocation.resolve(arg.known()?));
    certain.chain(possible).chain(provided).chain(step.line.outputs().iter().cloned()).collect()
}

/// The values of `-o`, `--output` and their like.
fn output_options(invocation: &Invocation) -> impl Iterator<Item = &str> {
    invocation.argv.array_windows().filter_map(|[before, arg]| {
        let is_output = |word: &str| word == "-o" || word.starts_with("--out");
        let is_value = is_output(&before.text) && !before.text.contains('=');
        arg.known().filter(|word| is_value || is_output(word))
    })
}
