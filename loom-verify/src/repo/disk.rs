//! Reads files without hanging on a FIFO, swallowing a huge file or leaving the repository.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::{Repo, paths};
use crate::source::{LoadError, PLAN_SIZE_LIMIT, SourceFile};

const HEAD_SIZE: usize = 256;

/// What is on the disk at a path, once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    File {
        executable: bool,
    },
    Folder,
    /// A FIFO, a device or a socket.
    Special,
    Absent,
}

impl FileKind {
    /// For a path of the machine. Those of the repository go through [`Repo::kind_of`].
    pub(crate) fn at(path: &Path) -> Self {
        fs::metadata(path).map_or(Self::Absent, |metadata| Self::of(&metadata))
    }

    fn of(metadata: &Metadata) -> Self {
        match metadata {
            _ if metadata.is_file() => Self::File { executable: is_executable(metadata) },
            _ if metadata.is_dir() => Self::Folder,
            _ => Self::Special,
        }
    }

    pub(crate) fn is_file(self) -> bool {
        matches!(self, Self::File { .. })
    }

    pub(crate) fn is_executable(self) -> bool {
        self == Self::File { executable: true }
    }
}

/// Why a file gave no text. Each message completes a sentence that starts with the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("does not exist")]
    Absent,
    #[error("is committed but not checked out")]
    NotCheckedOut,
    #[error("is a folder")]
    Folder,
    #[error("is not a regular file")]
    Special,
    #[error("links to a file outside the repository")]
    Outside,
    #[error("is larger than the limit of {limit} bytes")]
    TooLarge { limit: u64 },
    #[error("was left out, since the scripts before it are too long together")]
    OneTooMany,
    #[error("cannot be read: {0}")]
    Io(String),
    #[error("is saved as UTF-16, not UTF-8")]
    Utf16,
    #[error("has a merge conflict on line {line}")]
    Conflicted { line: usize },
    #[error("cannot be parsed: {0}")]
    Malformed(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput => {
                Self::Absent
            }
            _ => Self::Io(error.to_string()),
        }
    }
}

impl Repo {
    pub(crate) fn kind_of(&self, path: &Path) -> FileKind {
        let look = || {
            self.watch_kind(path);
            FileKind::at(path)
        };
        if self.exists { self.kinds.get(path.as_os_str(), look) } else { FileKind::Absent }
    }

    pub(crate) fn has_file(&self, folder: &Path, name: &str) -> bool {
        self.kind_of(&paths::join(folder, name)).is_file()
    }

    /// The start of a file: enough to tell a script from a binary of any size.
    pub(crate) fn head(&self, path: &Path) -> Option<String> {
        self.heads.get(path, || {
            let real = self.kind_of(path).is_file().then(|| self.readable_path(path))??;
            let mut bytes = Vec::with_capacity(HEAD_SIZE);
            fs::File::open(real).ok()?.take(HEAD_SIZE as u64).read_to_end(&mut bytes).ok()?;
            Some(lossy_text(bytes))
        })
    }

    /// The sorted names of what is in `folder` on the disk.
    pub(crate) fn names_in(&self, folder: &Path) -> Arc<[String]> {
        self.names.get(folder, || self.read_names(folder).into())
    }

    fn read_names(&self, folder: &Path) -> Vec<String> {
        let entries = self.readable_path(folder).and_then(|real| fs::read_dir(real).ok());
        let name = |entry: io::Result<fs::DirEntry>| entry.ok()?.file_name().into_string().ok();
        let mut names: Vec<_> = entries.into_iter().flatten().filter_map(name).collect();
        names.sort();
        names
    }

    /// For a caller that accounts for a failure itself. Others use a [`Reader`](super::Reader).
    pub(crate) fn load(&self, path: &Path, limit: u64) -> Result<Arc<SourceFile>, ReadError> {
        self.files.get(path, || self.decode(path, limit, utf8_text))
    }

    /// Reads the file anew, and has `text_of` turn its bytes into text.
    pub(super) fn decode(
        &self,
        path: &Path,
        limit: u64,
        text_of: fn(Vec<u8>) -> Result<String, ReadError>,
    ) -> Result<Arc<SourceFile>, ReadError> {
        if !self.exists {
            return Err(ReadError::Absent);
        }
        self.watch_content(path);
        let real = path.canonicalize()?;
        if !self.may_read(&real) && !self.is_in_users_hooks_folder(path) {
            // Only a link is worth a word: `/usr/bin/env` is simply not ours to read.
            let linked = path.starts_with(&self.root);
            return Err(if linked { ReadError::Outside } else { ReadError::Absent });
        }
        without_conflict(SourceFile::new(path, text_of(read_bytes(&real, limit)?)?))
    }

    /// `path` with its links resolved, if it exists.
    pub(crate) fn real_path(&self, path: &Path) -> PathBuf {
        self.real_paths.get(path, || path.canonicalize().unwrap_or_else(|_| path.to_path_buf()))
    }

    fn readable_path(&self, path: &Path) -> Option<PathBuf> {
        self.watch_content(path);
        self.exists.then(|| self.real_path(path)).filter(|real| self.may_read(real))
    }

    /// In a linked worktree, the main checkout belongs to the repository too.
    fn may_read(&self, real: &Path) -> bool {
        let is_inside = |git_folder: &Path| {
            let main_checkout = git_folder.parent().filter(|_| git_folder.ends_with(".git"));
            real.starts_with(main_checkout.unwrap_or(git_folder))
        };
        real.starts_with(&self.root) || self.common_git_folder().is_some_and(is_inside)
    }
}

impl SourceFile {
    /// Reads a plan. If it cannot be read, the text is empty and the plan's report says why.
    pub fn read(path: impl AsRef<Path>) -> Arc<Self> {
        let path = path.as_ref();
        let load_error = match read_bytes(path, PLAN_SIZE_LIMIT as u64) {
            Ok(bytes) => return Self::from_bytes(path, bytes),
            Err(ReadError::TooLarge { .. }) => LoadError::TooLarge,
            Err(problem) => LoadError::Unreadable(problem.to_string()),
        };
        Self::with_load_error(path.to_path_buf(), String::new(), Some(load_error))
    }
}

/// Neither side of a conflict is what a stage will get, and both together are nonsense.
fn without_conflict(file: Arc<SourceFile>) -> Result<Arc<SourceFile>, ReadError> {
    match file.conflict_in(file.content()) {
        Some(marker) => Err(ReadError::Conflicted { line: file.position(marker.start).line }),
        None => Ok(file),
    }
}

pub(super) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::metadata(path)?;
    match FileKind::of(&metadata) {
        FileKind::File { .. } if metadata.len() > limit => Err(ReadError::TooLarge { limit }),
        FileKind::File { .. } => Ok(fs::read(path)?),
        FileKind::Folder => Err(ReadError::Folder),
        FileKind::Special | FileKind::Absent => Err(ReadError::Special),
    }
}

/// UTF-16 is refused, since a search of it would find nothing and so pass in silence.
fn utf8_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != UTF_8 => Err(ReadError::Utf16),
        _ => Ok(lossy_text(bytes)),
    }
}

/// Several times as fast on valid text as `String::from_utf8_lossy`.
pub(super) fn lossy_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    true
}
