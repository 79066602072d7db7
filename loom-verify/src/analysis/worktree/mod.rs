//! Which paths a stage's worktree will have: those committed, and those that something creates.

mod declared;
mod effects;
mod typos;
mod uses;

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use typos::Typo;
pub(crate) use uses::{FileTest, PathRole, PathUse};

use super::{Analysis, Run, RunPhase};
use crate::plan::{CheckKind, Plan, Stage};
use crate::repo::{FileKind, Reader, paths};
use crate::tools::{COMPILER_FOLDERS, ECOSYSTEMS, TOOL_FOLDERS, git};
use crate::wording::mentions_in;
use declared::{Declared, Own};
use effects::{Effects, Event};

/// loom links or copies these into each worktree.
const ADDED_BY_LOOM: &[&str] = &[".loom", ".work", ".claude", "CLAUDE.md"];
const BUILD_FOLDERS: &[&str] = &["dist", "build", "out"];
/// Each reads a folder and compares its names.
const MOST_TYPO_SEARCHES: usize = 200;

/// A point in a stage's life.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    /// None in a provision entry.
    pub(crate) stage: Option<&'a Stage>,
    pub(crate) phase: RunPhase,
    /// The index of a run, and of a step in it.
    pub(crate) order: (usize, usize),
}

/// Why a worktree will lack a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Absence {
    /// It is in this checkout only.
    Uncommitted,
    /// Git ignores it. An agent may well run the build that makes it, if it is a build's output.
    Ignored { is_build_output: bool },
    /// It lies in this submodule, whose folder is empty.
    Submodule(PathBuf),
    /// It lies under `.git`, which is a file there.
    GitFolder,
    /// It lies beside the repository, and a worktree lies two folders further down.
    Outside,
    /// The stage with this index creates it, and has not been waited for.
    OtherStage(usize),
    /// It is nowhere.
    Nowhere { typo: Option<Typo> },
}

/// Does its work only once some path turns out not to be committed.
pub(crate) struct Worktree<'a> {
    plan: &'a Plan,
    repo: &'a Reader<'a>,
    runs: &'a [Run<'a>],
    declared: OnceCell<Declared<'a>>,
    cache: &'a WorktreeCache,
    /// How many are left.
    typo_searches: Cell<usize>,
}

/// What one rule has worked out about the worktrees, for the next.
#[derive(Default)]
pub(super) struct WorktreeCache {
    effects: OnceCell<Effects>,
    submodules: OnceCell<HashSet<PathBuf>>,
    /// Why each stage's `working_dir` will be missing.
    working_dirs: OnceCell<Vec<Option<Absence>>>,
}

impl<'a> Moment<'a> {
    /// When all of a stage's checks have run.
    pub(crate) fn end_of(stage: &'a Stage) -> Self {
        Self { stage: Some(stage), phase: RunPhase::Implementation, order: (usize::MAX, 0) }
    }

    /// The same place among the commands, as if the stage's agent had done its work.
    pub(crate) fn after_work(self) -> Self {
        let is_check = self.phase == RunPhase::Check(CheckKind::BeforeStage);
        Self { phase: if is_check { RunPhase::Implementation } else { self.phase }, ..self }
    }

    /// Whether the stage's agent has yet to start.
    pub(crate) fn is_before_work(&self) -> bool {
        matches!(self.phase, RunPhase::Provision | RunPhase::Check(CheckKind::BeforeStage))
    }

    fn own(&self) -> Own {
        if self.is_before_work() { Own::Nothing } else { Own::All }
    }
}

impl<'a> Worktree<'a> {
    pub(crate) fn of(analysis: &'a Analysis<'_>) -> Self {
        let (plan, repo, runs) = (analysis.plan, analysis.repo, analysis.runs());
        Self {
            plan,
            repo,
            runs,
            declared: OnceCell::new(),
            cache: &analysis.worktree,
            typo_searches: Cell::new(MOST_TYPO_SEARCHES),
        }
    }

    /// Why `path` will be missing at `moment`, unless something in the plan speaks of making it.
    /// A stage that [is unscoped](Self::is_unscoped) may make it all the same.
    pub(crate) fn lacks(&self, path: &Path, moment: Moment<'_>) -> Option<Absence> {
        let has_worktree = moment.stage.is_none_or(Stage::has_worktree);
        if self.repo.is_in_git_folder(path) {
            return has_worktree.then_some(Absence::GitFolder);
        }
        if !self.repo.contains(path) {
            // From a worktree, `../../x` leads back into the main checkout.
            let is_beside = self.repo.top().parent().is_some_and(|it| path.starts_with(it));
            let is_meant = is_beside || self.repo.kind_of(path) != FileKind::Absent;
            let is_lacking = has_worktree && is_meant && self.repo.listing().is_ok();
            return (is_lacking && !self.effects().writes(path, moment))
                .then_some(Absence::Outside);
        }
        if !self.may_lack(path, moment) {
            return None;
        }
        let absence = self.absence(path, moment.stage)?;
        (!self.may_appear(path, &absence, moment)).then_some(absence)
    }

    /// Why the stage's `working_dir` will be missing, if it will.
    pub(crate) fn lacks_working_dir(&self, stage: &Stage) -> Option<Absence> {
        let judge_all = || self.plan.stages.iter().map(|it| self.judge_working_dir(it)).collect();
        self.cache.working_dirs.get_or_init(judge_all)[stage.index].clone()
    }

    fn judge_working_dir(&self, stage: &Stage) -> Option<Absence> {
        let folder = paths::join(self.repo.top(), stage.folder());
        let start = Moment { stage: None, phase: RunPhase::Provision, order: (usize::MAX, 0) };
        if !self.is_judged(&folder, Moment::end_of(stage)) || self.effects().writes(&folder, start)
        {
            return None;
        }
        let absence = self.absence(&folder, Some(stage))?;
        let is_made = |own| self.declared().covers(stage, &folder, own);
        match &absence {
            Absence::Submodule(_) => Some(absence),
            _ if is_made(Own::Nothing) => None,
            Absence::Nowhere { typo: Some(typo) }
                if typo.fits_files_of(stage, self.declared(), self.repo) =>
            {
                Some(absence)
            }
            _ => (!is_made(Own::Products)).then_some(absence),
        }
    }

    /// Whether the stage's paths start in a folder that is known. If not, one finding says so.
    pub(crate) fn has_folder(&self, stage: &Stage) -> bool {
        stage.working_dir.as_ref().is_some_and(|it| !it.contains('$'))
            && (self.plan.has_started() || self.lacks_working_dir(stage).is_none())
    }

    /// Why no stage will ever have `path`, if none will.
    pub(crate) fn never_has(&self, path: &Path) -> Option<Absence> {
        let is_unknown = !self.is_checked_out(path)? && !self.declared().is_known(path);
        is_unknown.then(|| self.absence(path, None))?
    }

    /// Whether a stage that lists no `files` has worked by `moment`. It may have written anything
    /// that git does not ignore.
    pub(crate) fn is_unscoped(&self, moment: Moment<'_>) -> bool {
        moment.stage.is_some_and(|stage| self.declared().is_unscoped(stage, moment.own()))
    }

    /// Whether `path`, or something below it, may differ from HEAD by `moment`.
    pub(crate) fn may_change(&self, path: &Path, moment: Moment<'_>) -> bool {
        let is_generated = || {
            let is_new = self.repo.is_committed(path) != Some(true);
            is_new && (self.effects().has(Event::Build, moment) || self.is_added_by_loom(path))
        };
        self.is_planned(path, moment)
            || self.effects().writes(path, moment)
            || is_generated()
            || (self.is_unscoped(moment) && !self.is_ignored(path))
    }

    /// Whether a stage that has worked by `moment` lists or describes `path`.
    pub(crate) fn is_planned(&self, path: &Path, moment: Moment<'_>) -> bool {
        let (declared, own) = (self.declared(), moment.own());
        let speaks = |it| declared.covers(it, path, own) || declared.describes(it, path, own);
        moment.stage.is_some_and(speaks)
    }

    /// Whether an earlier command may have made a file executable.
    pub(crate) fn may_change_modes(&self, moment: Moment<'_>) -> bool {
        self.effects().has(Event::ModeChange, moment)
    }

    /// Whether `stage`, or a stage that it waits for, lists something that covers `path`.
    pub(crate) fn is_declared(&self, stage: &Stage, path: &Path) -> bool {
        self.declared().covers(stage, path, Own::All)
    }

    /// The same, without the entries that only take in all of a committed folder.
    pub(crate) fn names(&self, stage: &Stage, path: &Path) -> bool {
        self.declared().names(stage, path, Own::All)
    }

    /// Whether the `files` or `artifacts` of `stage`, or of one that it waits for, cover `path`.
    pub(crate) fn is_product(&self, stage: &Stage, path: &Path) -> bool {
        self.declared().covers(stage, path, Own::Products)
    }

    /// The paths and globs that `stage` and the stages that it waits for list.
    pub(crate) fn declared_by(&self, stage: &Stage) -> Vec<&Path> {
        self.declared().entries_of(stage)
    }

    /// A stage that lists `path`, and that `stage` does not wait for.
    pub(crate) fn other_writer(&self, stage: &Stage, path: &Path) -> Option<&'a Stage> {
        self.plan.stages.get(self.declared().other_writer(stage, path)?)
    }

    /// Whether `stage` waits for `other`, directly or not.
    pub(crate) fn follows(&self, stage: &Stage, other: &Stage) -> bool {
        self.declared().waits_for(stage, other.index)
    }

    /// Whether `path` is in this checkout only, and neither loom nor the plan brings it along.
    pub(crate) fn is_local(&self, stage: &Stage, path: &Path) -> bool {
        self.repo.kind_of(path).is_file() && self.may_lack(path, Moment::end_of(stage))
    }

    /// Whether nothing that names `path` outright puts it into the worktree.
    fn may_lack(&self, path: &Path, moment: Moment<'_>) -> bool {
        let is_on_disk = self.repo.kind_of(path) != FileKind::Absent;
        let is_listed = |stage: &Stage| {
            let (declared, own) = (self.declared(), moment.own());
            let lists = if is_on_disk { Declared::names } else { Declared::covers };
            (is_on_disk && !stage.has_worktree()) || lists(declared, stage, path, own)
        };
        self.is_judged(path, moment)
            && !moment.stage.is_some_and(is_listed)
            && !self.effects().writes(path, moment)
    }

    fn is_judged(&self, path: &Path, moment: Moment<'_>) -> bool {
        self.repo.contains(path)
            && self.is_checked_out(path) == Some(false)
            && !self.is_added_by_loom(path)
            // The rules about provisioning judge what is installed.
&& !self.lies_in(ECOSYSTEMS.iter().flat_map(|it| it.install_folders).chain(TOOL_FOLDERS), path)
            && (moment.is_before_work() || !self.lies_in(COMPILER_FOLDERS, path))
    }

    /// Whether a new worktree has `path`, be it through a link. Unknown if git cannot list it.
    fn is_checked_out(&self, path: &Path) -> Option<bool> {
        if self.repo.is_committed(path)? {
            return Some(!self.is_submodule(path));
        }
        let has_link =
            || self.repo.upwards(path).skip(1).any(|it| self.repo.tracking(it).is_some());
        let is_linked = self.repo.kind_of(path) != FileKind::Absent && has_link();
        Some(is_linked && self.repo.is_committed(&self.repo.real_path(path)) == Some(true))
    }

    fn absence(&self, path: &Path, stage: Option<&Stage>) -> Option<Absence> {
        let is_on_disk = self.repo.kind_of(path) != FileKind::Absent;
        if is_on_disk && stage.is_some_and(|it| !it.has_worktree()) {
            return None;
        }
        if let Some(submodule) = self.repo.upwards(path).find(|it| self.is_submodule(it)) {
            return Some(Absence::Submodule(submodule.to_path_buf()));
        }
        let is_built = self.lies_in(BUILD_FOLDERS, path) || self.lies_in(COMPILER_FOLDERS, path);
        if self.is_ignored(path) {
            let is_build_output = is_built || !(is_on_disk || is_hand_made(path));
            return Some(Absence::Ignored { is_build_output });
        }
        Some(match stage.and_then(|stage| self.declared().other_writer(stage, path)) {
            Some(writer) => Absence::OtherStage(writer),
            None if is_built => return None,
            None if is_on_disk => Absence::Uncommitted,
            None => Absence::Nowhere { typo: self.typo_in(path, stage) },
        })
    }

    /// Whether something that does not name `path` outright may create it by `moment`.
    fn may_appear(&self, path: &Path, absence: &Absence, moment: Moment<'_>) -> bool {
        let (declared, effects, own) = (self.declared(), self.effects(), moment.own());
        let has_built = effects.has(Event::Build, moment);
        match absence {
            Absence::GitFolder | Absence::Outside | Absence::Submodule(_) => false,
            Absence::OtherStage(_) => moment.stage.is_some_and(|it| declared.covers(it, path, own)),
            Absence::Uncommitted => {
                moment.stage.is_some_and(|it| declared.covers(it, path, own))
                    || (has_built && !is_hand_made(path))
            }
            Absence::Ignored { .. } => {
                let has_run = has_built || effects.has(Event::Report, moment);
                (has_run && !is_hand_made(path)) || self.is_prepared(path, moment)
            }
            Absence::Nowhere { typo } => {
                // A build makes `app.js` of `app.ts`, but no near copy of a name.
                let is_copy = |it: &Typo| {
                    Path::new(&it.written).extension() == Path::new(&it.meant).extension()
                };
                self.is_planned(path, moment) || (has_built && !typo.as_ref().is_some_and(is_copy))
            }
        }
    }

    /// Whether the stage's own description, or a script that has run, speaks of an ignored file.
    /// No earlier stage can hand one on.
    fn is_prepared(&self, path: &Path, moment: Moment<'_>) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mentions = |script: &Path| {
            let text = self.repo.at_head(script).unwrap_or_default();
            mentions_in(&String::from_utf8_lossy(&text), &name).next().is_some()
        };
        let is_described = |stage: &Stage| self.declared().describers(path).contains(&stage.index);
        (!moment.is_before_work() && moment.stage.is_some_and(is_described))
            || self.effects().scripts(moment).any(mentions)
    }

    fn typo_in(&self, path: &Path, stage: Option<&Stage>) -> Option<Typo> {
        self.typo_searches.set(self.typo_searches.get().checked_sub(1)?);
        Typo::find(path, stage, self.declared(), self.repo)
    }

    /// A pattern such as `dist/` takes a path that does not exist for no folder.
    fn is_ignored(&self, path: &Path) -> bool {
        let may_be_folder = self.repo.kind_of(path) == FileKind::Absent
            && BUILD_FOLDERS.iter().any(|name| path.ends_with(name));
        self.repo.is_committed(path) == Some(false)
            && Some(true)
                == if may_be_folder {
                    self.repo.ignores_folder(path)
                } else {
                    self.repo.ignores(path)
                }
    }

    fn is_submodule(&self, path: &Path) -> bool {
        let folder = |it: git::Submodule| paths::join(self.repo.top(), it.path);
        let read = || git::submodules(self.repo).into_iter().map(folder).collect();
        self.cache.submodules.get_or_init(read).contains(path)
    }

    fn is_added_by_loom(&self, path: &Path) -> bool {
        let first = self.repo.inside(path).and_then(|it| it.split('/').next());
        first.is_some_and(|first| ADDED_BY_LOOM.contains(&first))
    }

    /// Whether `path` is or lies in a folder with one of `names` that is not committed.
    fn lies_in(&self, names: impl IntoIterator<Item = &'static &'static str>, path: &Path) -> bool {
        // Comparing texts is much cheaper than comparing paths, and nearly always settles it.
        let text = self.repo.inside(path).unwrap_or_default();
        names.into_iter().filter(|name| text.contains(*name)).any(|name| {
            let mut named = self.repo.upwards(path).filter(|it| it.ends_with(name));
            named.any(|folder| self.repo.is_committed(folder) == Some(false))
        })
    }

    fn declared(&self) -> &Declared<'a> {
        self.declared.get_or_init(|| Declared::of(self.plan, self.repo))
    }

    fn effects(&self) -> &Effects {
        self.cache.effects.get_or_init(|| Effects::of(self.runs, self.repo))
    }
}

/// Whether `path` looks like someone's own settings or script, which no build makes.
fn is_hand_made(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    name.starts_with(".env")
        || name.ends_with("rc") && name.starts_with('.')
        || ["sh", "bash", "py", "rb", "pl", "env", "mk"].contains(&extension)
}
