//! Finds the few source files that hold a text, without keeping the others in memory.

use std::path::PathBuf;
use std::sync::Arc;

use super::Repo;
use super::disk::lossy_text;

impl Repo {
    /// The tracked files with this extension that hold `text`, sorted.
    pub(crate) fn files_containing(
        &self,
        extension: &'static str,
        text: &'static str,
    ) -> Arc<[PathBuf]> {
        self.searches.get(&(extension, text), || {
            let files = format!("*.{extension}");
            let args = [
                "grep", "-lzF", "--no-color", "--no-textconv", "--no-recurse-submodules",
                "--no-full-name", "-e", text, "--", &files,
            ];
            // It also fails when it finds nothing.
            let found =
                lossy_text(self.git().and_then(|git| git.output(&args)).unwrap_or_default());
            let mut paths =
                Vec::from_iter(found.split_terminator('\0').map(|path| self.top().join(path)));
            paths.sort();
            paths.into()
        })
    }
}
