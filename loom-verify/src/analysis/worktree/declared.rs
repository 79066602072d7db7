//! The paths that stages say they will write.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::Pattern;

use crate::plan::{Plan, Stage, Str};
use crate::repo::paths;

/// Which of a stage's own entries count, beside all those of the stages that it waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Own {
    Nothing,
    /// `files` and `artifacts`. Every contract lies in `working_dir`, so none vouches for it.
    Products,
    All,
}

struct Declaration {
    stage: usize,
    is_product: bool,
    /// With its wildcards.
    path: PathBuf,
    glob: Option<Pattern>,
}

pub(super) struct Declared<'a> {
    plan: &'a Plan,
    /// By the part of the path before any wildcard.
    declarations: BTreeMap<PathBuf, Vec<Declaration>>,
    /// The stage that was last asked about, and its ancestors.
    lineage: RefCell<Option<(usize, Vec<bool>)>>,
}

impl<'a> Declared<'a> {
    pub(super) fn of(plan: &'a Plan, top: &Path) -> Self {
        let mut declared =
            Self { plan, declarations: BTreeMap::new(), lineage: RefCell::default() };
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
        }
        declared
    }

    /// Whether an entry names `path`, a folder above it or something below it.
    pub(super) fn covers(&self, stage: &Stage, path: &Path, own: Own) -> bool {
        let from_path = self.declarations.range(path.to_path_buf()..);
        let below = from_path.take_while(|(base, _)| base.starts_with(path)).flat_map(|(_, it)| it);
        let above = path.ancestors().skip(1).filter_map(|base| {
            let rest = path.strip_prefix(base).ok()?;
            Some(self.declarations.get(base)?.iter().filter(move |it| it.reaches(rest)))
        });
        below.chain(above.flatten()).any(|declaration| self.counts(declaration, stage, own))
    }

    pub(super) fn entries_of(&self, stage: &Stage) -> Vec<&Path> {
        let all = self.declarations.values().flatten();
        all.filter(|it| self.counts(it, stage, Own::All)).map(|it| it.path.as_path()).collect()
    }

    fn add(&mut self, stage: &Stage, folder: &Path, entry: &Str, is_product: bool) {
        let wildcard = entry.find(['*', '?', '[', '{']);
        let split =
            wildcard.map_or(entry.len(), |at| entry[..at].rfind('/').map_or(0, |it| it + 1));
        let (base, rest) = entry.split_at(split);
        // What is no valid glob is taken to cover its whole folder.
        let glob = Pattern::new(rest).ok().filter(|_| !rest.is_empty() && !rest.contains('{'));
        let path = paths::join(folder, entry.as_str());
        let declaration = Declaration { stage: stage.index, is_product, path, glob };
        self.declarations.entry(paths::join(folder, base)).or_default().push(declaration);
    }

    fn counts(&self, declaration: &Declaration, stage: &Stage, own: Own) -> bool {
        if declaration.stage == stage.index {
            return own == Own::All || (own == Own::Products && declaration.is_product);
        }
        let mut lineage = self.lineage.borrow_mut();
        lineage.take_if(|(index, _)| *index != stage.index);
        let ancestors = || (stage.index, self.plan.graph.ancestors_of([stage.index]));
        lineage.get_or_insert_with(ancestors).1[declaration.stage]
    }
}

impl Declaration {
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
