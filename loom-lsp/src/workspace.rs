//! All that an answer rests on: the client's documents, folders and settings, and the repositories.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, Weak};

use loom_verify::{Config, ConfigError, Repo, Report, SourceFile, Target, ide};
use tower_lsp_server::ls_types::Uri;

use crate::capabilities::ClientSupport;
use crate::document::{Document, path_of};
use crate::line_index::LineIndex;
use crate::lock;

pub(crate) struct Workspace {
    state: Mutex<State>,
    pub(crate) repositories: Repositories,
    changed: SyncSender<()>,
}

#[derive(Default)]
pub(crate) struct State {
    /// Until then, the client takes no diagnostics.
    pub(crate) is_initialized: bool,
    pub(crate) support: ClientSupport,
    pub(crate) documents: BTreeMap<Uri, Arc<Document>>,
    pub(crate) folders: Vec<Uri>,
    /// The client's choice, which wins over the repository's.
    pub(crate) target: Option<Target>,
}

/// A plan with all that an answer depends on. Later changes leave it as it is.
pub(crate) struct Snapshot {
    pub(crate) document: Arc<Document>,
    pub(crate) repository: Arc<Repository>,
    pub(crate) config: Config,
    pub(crate) support: ClientSupport,
    target: Option<Target>,
}

impl Workspace {
    /// The receiver gets one signal for each run of changes.
    pub(crate) fn new() -> (Arc<Self>, Receiver<()>) {
        let (changed, changes) = mpsc::sync_channel(1);
        let workspace =
            Self { state: Mutex::default(), repositories: Repositories::default(), changed };
        (Arc::new(workspace), changes)
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&lock(&self.state))
    }

    pub(crate) fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut lock(&self.state));
        self.signal();
    }

    /// Has the open plans looked at again.
    pub(crate) fn signal(&self) {
        // If the channel is full, a signal is waiting already.
        self.changed.try_send(()).ok();
    }

    /// Nothing if the document is no plan. It may read the disk and run git.
    pub(crate) fn snapshot(&self, document: &Arc<Document>) -> Option<Snapshot> {
        let repository =
            document.is_plan().then(|| self.repositories.at(self.root_of(document)))?;
        let (support, target) = self.read(|state| (state.support, state.target));
        let mut config = repository.config.clone().unwrap_or_default();
        target.into_iter().for_each(|target| config.set_target(target));
        Some(Snapshot { document: Arc::clone(document), repository, config, support, target })
    }

    /// A buffer without a name belongs to the first workspace folder that is in a repository.
    fn root_of(&self, document: &Document) -> Option<PathBuf> {
        if let Some(path) = path_of(&document.uri) {
            return Repo::find_root(path);
        }
        let folders = self.read(|state| state.folders.clone());
        folders.iter().filter_map(path_of).find_map(Repo::find_root)
    }
}

impl Snapshot {
    pub(crate) fn file(&self) -> &Arc<SourceFile> {
        &self.document.file
    }

    pub(crate) fn repo(&self) -> &Repo {
        &self.repository.repo
    }

    pub(crate) fn lines(&self) -> LineIndex<'_> {
        LineIndex::new(self.file().text(), self.support.encoding)
    }

    pub(crate) fn verify(&self) -> Report {
        loom_verify::verify(self.file(), self.repo(), &self.config)
    }

    /// Whether the same text would get the same answers in both.
    pub(crate) fn has_surroundings_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.repository, &other.repository) && self.target == other.target
    }
}

pub(crate) struct Repository {
    pub(crate) repo: Repo,
    pub(crate) config: Result<Config, ConfigError>,
}

/// The repositories of the plans, each kept until something in it changes.
///
/// By top folder; plans outside any repository have none. A repository goes with its last plan.
#[derive(Default)]
pub(crate) struct Repositories(Mutex<HashMap<Option<PathBuf>, Weak<Repository>>>);

impl Repository {
    fn open(root: Option<&Path>) -> Self {
        let repo = root.map_or_else(Repo::none, ide::open_watched);
        Self { config: Config::load(&repo), repo }
    }
}

impl Repositories {
    pub(crate) fn at(&self, root: Option<PathBuf>) -> Arc<Repository> {
        let mut repositories = lock(&self.0);
        repositories.get(&root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let repository = Arc::new(Repository::open(root.as_deref()));
            repositories.insert(root, Arc::downgrade(&repository));
            repository
        })
    }

    pub(crate) fn forget_stale(&self) {
        lock(&self.0).retain(|_, it| it.upgrade().is_some_and(|it| !ide::is_stale(&it.repo)));
    }
}
