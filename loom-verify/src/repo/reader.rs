//! One analysis's view of the repository, which remembers what it could not read.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::env;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::listing::Listing;
use super::memo::Memo;
use super::{FileKind, ReadError, Repo, Tracking, paths};
use crate::source::SourceFile;

const DEFAULT_SIZE_LIMIT: u64 = 1 << 20;
/// Once an analysis has parsed files of this [`FileFormat::WEIGHT`], it parses no more such files.
const WEIGHT_LIMIT: usize = 300_000;

/// A kind of file that is parsed once and then shared.
pub(crate) trait FileFormat: Any + Send + Sync + Sized {
    const SIZE_LIMIT: u64 = DEFAULT_SIZE_LIMIT;
    /// Whether its tools follow a byte order mark to UTF-16.
    const MAY_BE_UTF16: bool = false;

    /// For a format whose model is far larger than its text: how many parts this one has.
    const WEIGHT: Option<fn(&Self) -> usize> = None;

    /// The error says what is wrong with the text.
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String>;
}

type Derived = (Rc<dyn Any>, bool);

/// Callers treat a file that cannot be used as absent. The reader keeps the reason, so that the
/// report can say what went unchecked.
pub(crate) struct Reader<'a> {
    repo: &'a Repo,
    /// With the absent files, which are judged last so that no read waits for git's list.
    problems: RefCell<BTreeMap<PathBuf, ReadError>>,
    /// How often a file that exists could not be used.
    failures: Cell<usize>,
    /// The weighed files so far, and their sum.
    weighed: RefCell<(HashSet<PathBuf>, usize)>,
    /// Whether each is on PATH. Nothing watches that, so it is kept for one analysis only.
    pub(super) programs: Memo<String, bool>,
    /// By its type and its path, with whether it met a file that could not be used.
    derived: RefCell<HashMap<(TypeId, PathBuf), Derived>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(repo: &'a Repo) -> Self {
        Self {
            repo,
            programs: Memo::default(),
            derived: RefCell::default(),
            problems: RefCell::default(),
            weighed: RefCell::default(),
            failures: Cell::new(0),
        }
    }

    pub(crate) fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.note(path, self.repo.load(path, DEFAULT_SIZE_LIMIT))
    }

    pub(crate) fn parsed<T: FileFormat>(&self, path: &Path) -> Option<Arc<T>> {
        let is_new = T::WEIGHT.is_some() && !self.weighed.borrow().0.contains(path);
        if is_new && self.weighed.borrow().1 > WEIGHT_LIMIT && self.kind_of(path).is_file() {
            return self.note(path, Err(ReadError::OneTooMany));
        }
        let parsed = self.repo.parsed.get(&(TypeId::of::<T>(), path.to_path_buf()), || {
            let by_its_mark = |bytes: Vec<u8>| Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
            let file = match T::MAY_BE_UTF16 {
                true => self.repo.decode(path, T::SIZE_LIMIT, by_its_mark)?,
                false => self.repo.load(path, T::SIZE_LIMIT)?,
            };
            Ok(Arc::new(T::parse(&file).map_err(ReadError::Malformed)?))
        });
        let parsed: Arc<T> = self.note(path, parsed)?.downcast().ok()?;
        if let Some(weight) = T::WEIGHT.filter(|_| is_new) {
            let (paths, sum) = &mut *self.weighed.borrow_mut();
            paths.insert(path.to_path_buf());
            *sum += weight(&parsed);
        }
        Some(parsed)
    }

    /// `folder` and the folders above it, nearest first, as far as the top folder.
    pub(crate) fn upwards<'p>(
        &self,
        folder: &'p Path,
    ) -> impl Iterator<Item = &'p Path> + use<'a, 'p> {
        let (is_inside, length) = (self.contains(folder), self.top().as_os_str().len());
        paths::ancestors(folder)
            .take_while(move |above| is_inside && above.as_os_str().len() >= length)
    }

    /// The nearest folder at or above `folder` that has a file called `name`.
    pub(crate) fn nearest_with<'p>(&self, folder: &'p Path, name: &str) -> Option<&'p Path> {
        self.upwards(folder).find(|above| self.has_file(above, name))
    }

    /// What `read` gives, and whether it met a file that could not be used.
    pub(crate) fn watching<T>(&self, read: impl FnOnce() -> T) -> (T, bool) {
        let before = self.failures.get();
        (read(), self.failures.get() > before)
    }

    /// What `derive` makes of many files, such as a workspace's members, worked out once for each
    /// `path`. The type `T` stands for the question, so each needs one of its own.
    pub(crate) fn derived<T: Any>(&self, path: &Path, derive: impl FnOnce() -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), path.to_path_buf());
        let known = self.derived.borrow().get(&key).cloned();
        if let Some((Ok(value), has_failed)) = known.map(|(it, failed)| (it.downcast(), failed)) {
            self.failures.update(|count| count + usize::from(has_failed));
            return value;
        }
        let (value, has_failed) = self.watching(|| Rc::new(derive()));
        self.derived.borrow_mut().insert(key, (value.clone(), has_failed));
        value
    }

    /// Whether a stage gets `file` just as it was read. A file outside the tree is everyone's.
    pub(crate) fn is_as_committed(&self, file: &SourceFile) -> bool {
        struct IsAsCommitted(bool);
        self.derived(file.path(), || IsAsCommitted(self.matches_head(file))).0
    }

    fn matches_head(&self, file: &SourceFile) -> bool {
        let path = file.path();
        let is_in_tree = self.contains(path) && !self.is_in_git_folder(path);
        let has_commit = self.listing().is_ok_and(Listing::has_commit);
        !is_in_tree
            || !has_commit
            || (self.tracking(path) == Some(Tracking::Committed)
                && self.before_edits(file).is_none())
    }

    /// The files that exist but could not be used so far.
    pub(crate) fn problems(&self) -> Vec<(PathBuf, ReadError)> {
        // Much rests on its rules, which are read without a word of what went wrong.
        self.read(&self.top().join(".gitignore"));
        let judged = |(path, problem): (&PathBuf, &ReadError)| match problem {
            ReadError::Absent => {
                self.is_left_out(path).then(|| (path.clone(), ReadError::NotCheckedOut))
            }
            _ => Some((path.clone(), problem.clone())),
        };
        self.problems.borrow().iter().filter_map(judged).collect()
    }

    fn note<T>(&self, path: &Path, result: Result<T, ReadError>) -> Option<T> {
        let problem = match result {
            Ok(value) => return Some(value),
            Err(ReadError::Folder) => return None,
            Err(problem) => problem,
        };
        self.failures.update(|count| count + usize::from(problem != ReadError::Absent));
        self.problems.borrow_mut().insert(path.to_path_buf(), problem);
        None
    }

    /// Whether a sparse checkout or a deletion hides a file that stages will have.
    fn is_left_out(&self, path: &Path) -> bool {
        self.tracking(path) == Some(Tracking::Committed)
    }
}

impl Deref for Reader<'_> {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        self.repo
    }
}

impl Reader<'_> {
    pub(crate) fn is_on_path(&self, program: &str) -> bool {
        self.programs.get(program, || is_on_path(program))
    }
}

fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.any(|folder| FileKind::at(&folder.join(program)).is_executable())
}

pub(crate) fn is_in_home(path: &str) -> bool {
    env::home_dir().is_some_and(|home| FileKind::at(&home.join(path)) != FileKind::Absent)
}
