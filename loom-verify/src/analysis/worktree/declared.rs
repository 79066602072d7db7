//! The paths that stages say they will write.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use glob::Pattern;

use crate::plan::{KNOWLEDGE_FOLDER, Plan, Stage, StageType};
use crate::repo::{Repo, paths};
use crate::wording::mentions_in;

/// Which of a stage's own entries count, beside all those of the stages that it waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Own {
    Nothing,
    /// `files` and `artifacts`. Every contract lies in `working_dir`, so none vouches for it.
    Products,
    All,
}

struct DeclaredPath {
    stage: usize,
    is_product: bool,
    /// With its wildcards.
    path: PathBuf,
    /// The part before any wildcard.
    base: PathBuf,
    glob: Option<Pattern>,
}

pub(super) struct Declared<'a> {
    plan: &'a Plan,
    repo: &'a Repo,
    /// By the [`key`] of their base.
    declarations: BTreeMap<Vec<u8>, Vec<DeclaredPath>>,
    /// All descriptions end to end, so that one search does, and where each stage's ends.
    descriptions: OnceCell<(String, Vec<usize>)>,
    /// For the name of a file or folder, the stages whose descriptions have it.
    describers: RefCell<HashMap<String, Rc<[usize]>>>,
    /// For each stage, whether it waits for one that lists no `files`.
    follows_unscoped: OnceCell<Vec<bool>>,
    /// The stage that was last asked about, and its ancestors.
    lineage: RefCell<Option<(usize, Vec<bool>)>>,
}

impl<'a> Declared<'a> {
    pub(super) fn of(plan: &'a Plan, repo: &'a Repo) -> Self {
        let mut declared = Self {
            plan,
            repo,
            declarations: BTreeMap::new(),
            descriptions: OnceCell::new(),
            describers: RefCell::default(),
            follows_unscoped: OnceCell::new(),
            lineage: RefCell::default(),
        };
        let top = repo.top();
        for stage in &plan.stages {
            let folder = paths::join(top, stage.folder());
            let contracts = stage.contracts.iter().filter_map(|contract| contract.file.as_ref());
            let regression = stage.regression_test.iter().filter_map(|test| test.file.as_ref());
            for entry in contracts.chain(regression).chain(&stage.harness) {
                declared.add(stage, &folder, entry, false);
            }
            for entry in stage.files.iter().chain(&stage.artifacts) {
                declared.add(stage, &folder, entry, true);
            }
            // Plans write `files` from either folder.
            for entry in stage.files.iter().filter(|_| folder != top) {
                declared.add(stage, top, entry, true);
            }
            if writes_knowledge(stage) {
                declared.add(stage, top, KNOWLEDGE_FOLDER, false);
            }
        }
        declared
    }

    /// Whether an entry names `path`, a folder above it or something below it.
    pub(super) fn covers(&self, stage: &Stage, path: &Path, own: Own) -> bool {
        self.covering(path).any(|declaration| self.counts(declaration, stage, own))
    }

    /// The same, without the entries that only take in all of a committed folder.
    pub(super) fn names(&self, stage: &Stage, path: &Path, own: Own) -> bool {
        self.naming(path).any(|declaration| self.counts(declaration, stage, own))
    }

    /// A stage that names `path`, and that `stage` does not wait for.
    pub(super) fn other_writer(&self, stage: &Stage, path: &Path) -> Option<usize> {
        let others = self
            .naming(path)
            .filter(|it| it.stage != stage.index && !self.waits_for(stage, it.stage));
        others.map(|declaration| declaration.stage).min()
    }

    /// Whether the description of `stage`, or of one that it waits for, has the last name of `path`.
    pub(super) fn describes(&self, stage: &Stage, path: &Path, own: Own) -> bool {
        self.describers(path).iter().any(|&other| {
            if other == stage.index { own != Own::Nothing } else { self.waits_for(stage, other) }
        })
    }

    /// The stages whose descriptions have the last name of `path`.
    pub(super) fn describers(&self, path: &Path) -> Rc<[usize]> {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let search = || {
            let (text, ends) = self.descriptions.get_or_init(|| descriptions(self.plan));
            let stages = mentions_in(text, name).map(|at| ends.partition_point(|end| *end <= at));
            BTreeSet::from_iter(stages).into_iter().collect()
        };
        self.describers.borrow_mut().entry(name.to_owned()).or_insert_with(search).clone()
    }

    /// Whether any stage at all covers or describes `path`.
    pub(super) fn is_known(&self, path: &Path) -> bool {
        self.naming(path).next().is_some() || !self.describers(path).is_empty()
    }

    /// Whether `stage`, or one that it waits for, lists no `files` and so may write anything.
    pub(super) fn is_unscoped(&self, stage: &Stage, own: Own) -> bool {
        let follows = self.follows_unscoped.get_or_init(|| {
            let is_unscoped = |it: &&Stage| it.files.is_empty() && !writes_knowledge(it);
            let unscoped = self.plan.stages.iter().filter(is_unscoped);
            self.plan.graph.descendants_of(unscoped.map(|it| it.index))
        });
        follows[stage.index] || (own != Own::Nothing && stage.files.is_empty())
    }

    pub(super) fn entries_of(&self, stage: &Stage) -> Vec<&Path> {
        let all = self.declarations.values().flatten();
        all.filter(|it| self.counts(it, stage, Own::All)).map(|it| it.path.as_path()).collect()
    }

    /// The names in `folder` that `stage`, or one that it waits for, spells out.
    pub(super) fn names_in(&self, stage: &Stage, folder: &Path) -> impl Iterator<Item = &str> {
        let listed = self.below(folder).filter(|it| self.counts(it, stage, Own::All));
        listed.filter_map(move |it| it.base.strip_prefix(folder).ok()?.iter().next()?.to_str())
    }

    fn below(&self, path: &Path) -> impl Iterator<Item = &DeclaredPath> {
        let start = key(path);
        let from_path = self.declarations.range(start.clone()..);
        from_path.take_while(move |(key, _)| key.starts_with(&start)).flat_map(|(_, all)| all)
    }

    fn covering(&self, path: &Path) -> impl Iterator<Item = &DeclaredPath> {
        let above = paths::ancestors(path).skip(1).filter_map(|it| self.declarations.get(&key(it)));
        self.below(path).chain(above.flatten().filter(|it| it.reaches(path)))
    }

    fn naming(&self, path: &Path) -> impl Iterator<Item = &DeclaredPath> {
        self.covering(path)
            .filter(move |it| it.base == path || self.repo.is_committed(&it.base) == Some(false))
    }

    fn add(&mut self, stage: &Stage, folder: &Path, entry: &str, is_product: bool) {
        // `[[]` is how a glob spells a bracket.
        let plain = entry.replace("[[]", "[");
        let entry = if plain == entry || plain.contains(['*', '?']) { entry } else { &plain };
        let wildcard = entry.find(['*', '?', '[', '{']);
        let split =
            wildcard.map_or(entry.len(), |at| entry[..at].rfind('/').map_or(0, |it| it + 1));
        let (base, rest) = entry.split_at(split);
        // What is no valid glob is taken to cover its whole folder.
        let glob = Pattern::new(rest).ok().filter(|_| !rest.is_empty() && !rest.contains('{'));
        let (path, base) = (paths::join(folder, entry), paths::join(folder, base));
        let same_base = self.declarations.entry(key(&base)).or_default();
        same_base.push(DeclaredPath { stage: stage.index, is_product, path, base, glob });
    }

    fn counts(&self, declaration: &DeclaredPath, stage: &Stage, own: Own) -> bool {
        if declaration.stage == stage.index {
            return own == Own::All || (own == Own::Products && declaration.is_product);
        }
        self.waits_for(stage, declaration.stage)
    }

    pub(super) fn waits_for(&self, stage: &Stage, other: usize) -> bool {
        let mut lineage = self.lineage.borrow_mut();
        lineage.take_if(|(index, _)| *index != stage.index);
        let ancestors = || (stage.index, self.plan.graph.ancestors_of([stage.index]));
        lineage.get_or_insert_with(ancestors).1[other]
    }
}

impl DeclaredPath {
    /// Whether it reaches `path`, which lies below its base.
    fn reaches(&self, path: &Path) -> bool {
        let Some(glob) = &self.glob else { return true };
        let rest = path.strip_prefix(&self.base).unwrap_or(path);
        let may_be_folder = rest.extension().is_none() && glob.as_str().starts_with("*/");
        // Brackets may be part of a name, as in `app/[id]/page.tsx`.
        may_be_folder
            || Path::new(glob.as_str()).starts_with(rest)
            || rest.ancestors().any(|part| part != "" && glob.matches_path(part))
    }
}

fn writes_knowledge(stage: &Stage) -> bool {
    matches!(stage.kind, StageType::Knowledge | StageType::KnowledgeDistill)
}

/// It starts the key of every path below, and compares much faster than a path.
fn key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes();
    [bytes.strip_suffix(b"/").unwrap_or(bytes), b"/"].concat()
}

fn descriptions(plan: &Plan) -> (String, Vec<usize>) {
    let mut text = String::new();
    let add = |stage: &Stage| {
        text.extend(stage.description.iter().flat_map(|it| [it.as_str(), "\n"]));
        text.len()
    };
    let ends = plan.stages.iter().map(add).collect();
    (text, ends)
}
