//! The repositories of the open plans, each kept until something in it changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use loom_verify::{Config, ConfigError, Repo, ide};

use crate::lock;

pub(crate) struct Project {
    pub(crate) repo: Repo,
    pub(crate) config: Result<Config, ConfigError>,
}

/// By top folder; plans outside any repository have none. A project goes with its last plan.
#[derive(Default)]
pub(crate) struct Projects(Mutex<HashMap<Option<PathBuf>, Weak<Project>>>);

impl Project {
    fn open(root: Option<&Path>) -> Self {
        let repo = root.map_or_else(Repo::none, ide::open_watched);
        Self { config: Config::load(&repo), repo }
    }
}

impl Projects {
    pub(crate) fn at(&self, root: Option<PathBuf>) -> Arc<Project> {
        let mut projects = lock(&self.0);
        projects.get(&root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let project = Arc::new(Project::open(root.as_deref()));
            projects.insert(root, Arc::downgrade(&project));
            project
        })
    }

    pub(crate) fn forget_stale(&self) {
        lock(&self.0).retain(|_, it| it.upgrade().is_some_and(|it| !ide::is_stale(&it.repo)));
    }
}
