//! The workspace's unfinished plans as they are on the disk, so that closing one keeps its findings.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use loom_verify::{Repo, SourceFile, find_unfinished_plans};
use tower_lsp_server::ls_types::Uri;

use crate::document::{Document, path_of};
use crate::{PAUSE_FACTOR, POLL_INTERVAL};

#[derive(Default)]
pub(crate) struct SavedPlans {
    /// By real path, as a client may reach a file through a link, and spell its URI otherwise.
    plans: BTreeMap<PathBuf, Arc<Document>>,
    folders: Vec<PathBuf>,
    next_search: Option<Instant>,
}

impl SavedPlans {
    /// The plans in `folders` that are not `open`. One that has not changed keeps its document.
    pub(crate) fn other_than(
        &mut self,
        open: &BTreeMap<Uri, Arc<Document>>,
        folders: &[PathBuf],
    ) -> BTreeMap<Uri, Arc<Document>> {
        let start = Instant::now();
        if self.folders != folders || self.next_search.is_none_or(|next| start >= next) {
            self.search(folders);
            self.next_search = Some(start + POLL_INTERVAL.max(start.elapsed() * PAUSE_FACTOR));
        }
        let real_paths: HashSet<PathBuf> =
            open.keys().filter_map(|uri| path_of(uri)?.canonicalize().ok()).collect();
        let closed = self
            .plans
            .iter()
            .filter(|(path, plan)| !real_paths.contains(*path) && !open.contains_key(&plan.uri));
        closed.map(|(_, plan)| (plan.uri.clone(), Arc::clone(plan))).collect()
    }

    fn search(&mut self, folders: &[PathBuf]) {
        let found = folders.iter().filter_map(|folder| plans_in(folder)).flatten();
        let plans = found.filter_map(|(uri, file)| {
            let path = file.path().canonicalize().ok()?;
            let same =
                self.plans.get(&path).filter(|it| it.uri == uri && it.file.text() == file.text());
            Some((path, same.cloned().unwrap_or_else(|| Arc::new(Document::on_disk(uri, file)))))
        });
        (self.plans, self.folders) = (plans.collect(), folders.to_vec());
    }
}

/// Each plan of the folder's repository that is inside the folder, named as the client would name it.
fn plans_in(folder: &Path) -> Option<impl Iterator<Item = (Uri, Arc<SourceFile>)>> {
    let real = folder.canonicalize().ok()?;
    let plans = find_unfinished_plans(Repo::find_root(&real).as_ref().unwrap_or(&real)).ok()?;
    Some(plans.into_iter().filter_map(move |file| {
        Some((Uri::from_file_path(folder.join(file.path().strip_prefix(&real).ok()?))?, file))
    }))
}
