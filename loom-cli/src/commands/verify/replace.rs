//! Puts a plan's new text in its place, whole or not at all.

use std::fs;
use std::io::{self, Write};

use loom_verify::SourceFile;
use tempfile::NamedTempFile;

use crate::exit::Error;

/// Keeps the file's mode and owner, and a link to it stays a link.
pub(super) fn replace(plan: &SourceFile, text: &str) -> Result<(), Error> {
    swap(plan, text).map_err(|cause| Error::NotReplaced { path: plan.path().into(), cause })
}

fn swap(plan: &SourceFile, text: &str) -> io::Result<()> {
    let path = plan.path().canonicalize()?;
    let metadata = fs::metadata(&path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut new = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    keep_owner(new.as_file(), &metadata);
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_all()?;
    if fs::read(&path)? != plan.text().as_bytes() {
        return Err(io::Error::other("it changed while it was being checked"));
    }
    new.persist(&path)?;
    Ok(())
}

#[cfg(unix)]
fn keep_owner(new: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away. Anyone else owns the result, as after an editor's save.
    fchown(new, Some(old.uid()), Some(old.gid())).ok();
}
