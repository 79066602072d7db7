//! Which paths a stage's worktree will have: those committed, and those that something creates.

mod declared;
mod effects;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::{Analysis, Phase, Run};
use crate::plan::{CheckKind, Plan, Stage};
use crate::repo::{Entry, Reader};
use crate::wording::closest;
use declared::{Declared, Own};
use effects::Effects;

/// What is in one of these comes from a build or an install, which the stage's agent may run too.
const OUTPUT_FOLDERS: &[&str] = &[
    "target", "dist", "build", "out", "_build", "node_modules", ".venv", "venv", "vendor", ".tox",
];
/// A larger folder is not searched for a similar name.
const MOST_NEIGHBOURS: usize = 2000;

/// A point in a stage's life.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    /// None in a provision entry.
    pub(crate) stage: Option<&'a Stage>,
    pub(crate) phase: Phase,
    /// The index of a run, and of a step in it.
    pub(crate) order: (usize, usize),
}

/// Why a worktree will lack a path.
pub(crate) enum Absence {
    /// It is in this checkout only.
    Uncommitted,
    /// It is nowhere. A committed path may have a similar name in place of the one that is wrong.
    Nowhere { slip: Option<(String, String)> },
}

/// Does its work only once some path turns out not to be committed.
pub(crate) struct Worktree<'a> {
    plan: &'a Plan,
    repo: &'a Reader<'a>,
    runs: &'a [Run<'a>],
    declared: OnceCell<Declared<'a>>,
    effects: OnceCell<Effects>,
}

impl<'a> Moment<'a> {
    /// When all of a stage's checks have run.
    pub(crate) fn end_of(stage: &'a Stage) -> Self {
        Self { stage: Some(stage), phase: Phase::Implementation, order: (usize::MAX, 0) }
    }

    /// The same place among the commands, as if the stage's agent had done its work.
    pub(crate) fn after_work(self) -> Self {
        Self { phase: self.stage.map_or(self.phase, |_| Phase::Implementation), ..self }
    }

    /// Whether the stage's agent has yet to start.
    pub(crate) fn is_before_work(&self) -> bool {
        matches!(self.phase, Phase::Provision | Phase::Check(CheckKind::BeforeStage))
    }
}

impl<'a> Worktree<'a> {
    pub(crate) fn of(analysis: &'a Analysis<'_>) -> Self {
        let (plan, repo, runs) = (analysis.plan, analysis.repo, analysis.runs());
        Self { plan, repo, runs, declared: OnceCell::new(), effects: OnceCell::new() }
    }

    /// Why `path` will be missing at `moment`, if it will.
    pub(crate) fn lacks(&self, path: &Path, moment: Moment<'_>) -> Option<Absence> {
        let absence = self.absence(path, moment.stage)?;
        let own = if moment.is_before_work() { Own::Nothing } else { Own::All };
        let is_declared = |stage: &Stage| self.declared().covers(stage, path, own);
        let is_created = moment.stage.is_some_and(is_declared)
            || self.effects().names(path, moment)
            || (self.effects().has_built(moment) && could_be_generated(path, &absence))
            || (matches!(absence, Absence::Nowhere { slip: None })
                && self.is_foreseen(path, moment));
        (!is_created).then_some(absence)
    }

    /// Why the stage's `working_dir`, which is at `folder`, will be missing, if it will.
    pub(crate) fn lacks_working_dir(&self, stage: &Stage, folder: &Path) -> Option<Absence> {
        let absence = self.absence(folder, Some(stage))?;
        let start = Moment { stage: None, phase: Phase::Provision, order: (usize::MAX, 0) };
        let is_created = self.declared().covers(stage, folder, Own::Products)
            || self.effects().names(folder, start);
        (!is_created).then_some(absence)
    }

    /// Whether `stage`, or a stage that it waits for, lists something that covers `path`.
    pub(crate) fn is_declared(&self, stage: &Stage, path: &Path) -> bool {
        self.declared().covers(stage, path, Own::All)
    }

    /// The paths and globs that `stage` and the stages that it waits for list.
    pub(crate) fn declared_by(&self, stage: &Stage) -> Vec<&Path> {
        self.declared().entries_of(stage)
    }

    /// Why a new worktree lacks `path`. The folders of builds and installs are not judged.
    fn absence(&self, path: &Path, stage: Option<&Stage>) -> Option<Absence> {
        let inside = path.strip_prefix(self.repo.top()).ok()?;
        let is_output = |above: &Path| {
            above.file_name().is_some_and(|name| OUTPUT_FOLDERS.contains(&&*name.to_string_lossy()))
                && self.repo.is_committed(above) == Some(false)
        };
        if self.repo.is_committed(path)?
            || inside.starts_with(".git")
            || self.repo.upwards(path).any(is_output)
        {
            return None;
        }
        if self.repo.entry(path) == Entry::Absent {
            return Some(Absence::Nowhere { slip: self.slip_in(path) });
        }
        let real = self.repo.real_path(path);
        let is_linked = real != path && self.repo.is_committed(&real)?;
        (!is_linked && stage.is_none_or(Stage::has_worktree)).then_some(Absence::Uncommitted)
    }

    /// Whether the stage's brief speaks of `path`, or git ignores it as it does a build's output.
    fn is_foreseen(&self, path: &Path, moment: Moment<'_>) -> bool {
        let description = moment.stage.and_then(|stage| stage.description.as_ref());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !moment.is_before_work()
            && (description.is_some_and(|text| text.contains(&*name))
                || self.repo.ignores(path) == Some(true))
    }

    /// The first name on `path` that does not exist, and the committed one that is like it.
    fn slip_in(&self, path: &Path) -> Option<(String, String)> {
        let is_absent = |above: &&Path| self.repo.entry(above) == Entry::Absent;
        let wrong = path.ancestors().take_while(is_absent).last()?;
        let (folder, name) = (wrong.parent()?, wrong.file_name()?.to_str()?);
        let names = Some(self.repo.names_in(folder)).filter(|it| it.len() <= MOST_NEIGHBOURS)?;
        let is_near =
            |it: &&str| strsim::osa_distance(&it.to_lowercase(), &name.to_lowercase()) < 3;
        let meant = closest(name, names.iter().map(String::as_str)).filter(is_near)?;
        let mended: PathBuf =
            folder.join(meant).join(path.strip_prefix(wrong).ok()?).components().collect();
        self.repo.is_committed(&mended)?.then(|| (name.to_owned(), meant.to_owned()))
    }

    fn declared(&self) -> &Declared<'a> {
        self.declared.get_or_init(|| Declared::of(self.plan, self.repo.top()))
    }

    fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| Effects::of(self.runs, self.repo))
    }
}

/// A build is not taken to make a near copy of a committed name, or someone's own local file.
fn could_be_generated(path: &Path, absence: &Absence) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    match absence {
        Absence::Nowhere { slip } => slip.as_ref().is_none_or(|(name, meant)| {
            Path::new(name).extension() != Path::new(meant).extension()
        }),
        Absence::Uncommitted => {
            !name.starts_with('.') && !["sh", "bash", "py", "rb", "pl"].contains(&extension)
        }
    }
}
