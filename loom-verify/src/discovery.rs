//! Finds the plans in a folder.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::loom::without_state_prefix;
use crate::plan::is_finished;
use crate::tools::is_install_folder;
use crate::{SourceFile, is_plan};

/// Where a repository keeps its plans.
pub const PLANS_FOLDER: &str = "doc/plans";
const EXTENSIONS: [&str; 4] = ["md", "markdown", "yaml", "yml"];
/// Build tools mark their output with a file of this name.
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// The plans at any depth below `folder`, sorted by path.
///
/// A file with the name of an unfinished plan counts whatever it holds, since it may have lost its
/// block: [`is_plan`] tells. The search enters no hidden folder, link to a folder, folder of
/// installed packages or tagged cache folder.
pub fn find_plans(folder: impl AsRef<Path>) -> io::Result<Vec<Arc<SourceFile>>> {
    search(folder.as_ref(), |_| true)
}

/// The plans under `root`'s `doc/plans` that are not done, retired or archived.
pub fn find_unfinished_plans(root: impl AsRef<Path>) -> io::Result<Vec<Arc<SourceFile>>> {
    match search(&root.as_ref().join(PLANS_FOLDER), |path| !is_finished(path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        found => found,
    }
}

/// The file at `path`, if it is a plan that is not finished. It starts no git.
///
/// Only under `doc/plans` is the name of a plan enough.
pub fn read_unfinished_plan(path: impl AsRef<Path>) -> Option<Arc<SourceFile>> {
    let path = path.as_ref();
    if !has_plan_extension(path) || is_finished(path) || !path.is_file() {
        return None;
    }
    let file = SourceFile::read(path);
    let absolute = std::path::absolute(path).ok()?;
    let is_among_plans = absolute.ancestors().any(|folder| folder.ends_with(PLANS_FOLDER));
    ((is_among_plans && is_named_as_unfinished(path)) || is_plan(&file)).then_some(file)
}

fn search(top: &Path, is_wanted: fn(&Path) -> bool) -> io::Result<Vec<Arc<SourceFile>>> {
    let (mut folders, mut files) = (vec![top.to_path_buf()], Vec::new());
    while let Some(folder) = folders.pop() {
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("`{}`: {error}", folder.display()))
        };
        for entry in fs::read_dir(&folder).map_err(named)? {
            let entry = entry.map_err(named)?;
            let (path, is_folder) = (entry.path(), entry.file_type().map_err(named)?.is_dir());
            if is_passed_over(&entry.file_name().to_string_lossy()) {
                continue;
            }
            if is_folder && !path.join(CACHE_TAG).exists() {
                folders.push(path);
            } else if !is_folder && has_plan_extension(&path) && is_wanted(&path) {
                files.push(path);
            }
        }
    }
    files.sort();
    let files = files.into_iter().map(SourceFile::read);
    Ok(files.filter(|file| is_named_as_unfinished(file.path()) || is_plan(file)).collect())
}

/// loom's `REVIEW-PLAN-` files are prose.
fn is_named_as_unfinished(path: &Path) -> bool {
    let original = without_state_prefix(path);
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("PLAN-") && !is_finished(path)
}

fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') || is_install_folder(name)
}

fn has_plan_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
