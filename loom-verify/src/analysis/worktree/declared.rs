//! The paths that stages say they will write.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use glob::Pattern;

use crate::plan::{KNOWLEDGE_FOLDER, Plan, Stage, StageType};
use crate::repo::{Repo, paths};
use crate::wording::path_words;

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
    glob: Option<Pattern>,
}

pub(super) struct Declared<'a> {
    plan: &'a Plan,
    repo: &'a Repo,
    /// By the part of the path before any wildcard.
    declarations: BTreeMap<PathBuf, Vec<DeclaredPath>>,
    /// For each name of a file or folder, the stages whose descriptions have it.
    mentions: OnceCell<HashMap<&'a str, Vec<usize>>>,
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
            mentions: OnceCell::new(),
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
        self.covering(path).any(|(_, declaration)| self.counts(declaration, stage, own))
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
    pub(super) fn describers(&self, path: &Path) -> &[usize] {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        self.mentions.get_or_init(|| mentions(self.plan)).get(name).map_or(&[], Vec::as_slice)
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
        let counts = |all: &[DeclaredPath]| all.iter().any(|it| self.counts(it, stage, Own::All));
        let listed = self.below(folder).filter(move |(_, declarations)| counts(declarations));
        listed.filter_map(move |(base, _)| base.strip_prefix(folder).ok()?.iter().next()?.to_str())
    }

    fn below(&self, path: &Path) -> impl Iterator<Item = (&PathBuf, &Vec<DeclaredPath>)> {
        let from_path = self.declarations.range(path.to_path_buf()..);
        from_path.take_while(move |(base, _)| base.starts_with(path))
    }

    /// Each with the part of its path before any wildcard.
    fn covering(&self, path: &Path) -> impl Iterator<Item = (&PathBuf, &DeclaredPath)> {
        let below = self.below(path).flat_map(|(base, all)| all.iter().map(move |it| (base, it)));
        let above = path.ancestors().skip(1).filter_map(|folder| {
            let (rest, (base, all)) =
                (path.strip_prefix(folder).ok()?, self.declarations.get_key_value(folder)?);
            Some(all.iter().filter(move |it| it.reaches(rest)).map(move |it| (base, it)))
        });
        below.chain(above.flatten())
    }

    fn naming(&self, path: &Path) -> impl Iterator<Item = &DeclaredPath> {
        let is_specific =
            move |base: &Path| base == path || self.repo.is_committed(base) == Some(false);
        self.covering(path).filter(move |(base, _)| is_specific(base)).map(|(_, it)| it)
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
        let path = paths::join(folder, entry);
        let declaration = DeclaredPath { stage: stage.index, is_product, path, glob };
        self.declarations.entry(paths::join(folder, base)).or_default().push(declaration);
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
    /// Whether it reaches `rest`, which starts where its wildcards do.
    fn reaches(&self, rest: &Path) -> bool {
        let Some(glob) = &self.glob else { return true };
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

fn mentions(plan: &Plan) -> HashMap<&str, Vec<usize>> {
    let mut mentions: HashMap<&str, Vec<usize>> = HashMap::default();
    for stage in &plan.stages {
        let words = stage.description.iter().flat_map(|text| path_words(text));
        for name in words.flat_map(|(_, word)| word.split('/')) {
            let stages = mentions.entry(name).or_default();
            stages.extend((stages.last() != Some(&stage.index)).then_some(stage.index));
        }
    }
    mentions
}
