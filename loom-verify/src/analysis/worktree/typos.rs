//! What a path that does not exist was meant to be.

use std::path::Path;

use super::declared::{Declared, Own};
use crate::plan::Stage;
use crate::repo::{FileKind, Repo, paths};
use crate::wording::{closest, is_slip};

/// A larger folder is not searched for a similar name.
const MOST_NEIGHBOURS: usize = 2000;

/// A name in a path that does not exist, and the one that is like it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Typo {
    pub(crate) written: String,
    pub(crate) meant: String,
}

impl Typo {
    /// The first name on `path` that does not exist, if one that is committed or listed is like it.
    pub(super) fn find(
        path: &Path,
        stage: Option<&Stage>,
        declared: &Declared<'_>,
        repo: &Repo,
    ) -> Option<Self> {
        let is_absent = |above: &&Path| repo.kind_of(above) == FileKind::Absent;
        let is_listed = |above: &&Path| {
            *above != path && stage.is_some_and(|it| declared.names(it, above, Own::All))
        };
        let wrong = path.ancestors().take_while(|it| is_absent(it) && !is_listed(it)).last()?;
        let (folder, written) = (wrong.parent()?, wrong.file_name()?.to_str()?);
        let on_disk = Some(repo.names_in(folder)).filter(|it| it.len() <= MOST_NEIGHBOURS)?;
        let listed = stage.into_iter().flat_map(|it| declared.names_in(it, folder));
        let names = on_disk.iter().map(String::as_str).chain(listed.take(MOST_NEIGHBOURS));
        let is_near =
            |it: &&str| strsim::osa_distance(&it.to_lowercase(), &written.to_lowercase()) < 3;
        let meant = closest(written, names.filter(|name| *name != written)).filter(is_near)?;
        let mended = paths::join(&folder.join(meant), path.strip_prefix(wrong).ok()?);
        let exists = repo.is_committed(&mended)?
            || stage.is_some_and(|it| declared.names(it, &mended, Own::All));
        exists.then(|| Self { written: written.to_owned(), meant: meant.to_owned() })
    }

    /// Whether the stage's `files` show that this typo in its `working_dir` is one, and no new folder.
    pub(super) fn fits_files_of(
        &self,
        stage: &Stage,
        declared: &Declared<'_>,
        repo: &Repo,
    ) -> bool {
        let top = repo.top();
        let folder = paths::join(top, stage.folder().replacen(&self.written, &self.meant, 1));
        let is_there = |entry: &str| {
            let base = entry.split(['*', '?', '[', '{']).next().unwrap_or_default();
            let inner = paths::join(&folder, base);
            paths::join(top, base).starts_with(&folder)
                || (inner != folder && repo.is_committed(&inner) == Some(true))
        };
        let is_described = declared.describers(Path::new(&self.written));
        is_slip(&self.written, &self.meant)
            && !is_described.contains(&stage.index)
            && stage.files.iter().any(|entry| is_there(entry))
    }
}
