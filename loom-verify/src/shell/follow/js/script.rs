use std::path::Path;
use std::sync::Arc;

use glob::Pattern;

use crate::repo::Reader;
use crate::repo::js::PackageJson;
use crate::shell::follow::Callee;
use crate::shell::{Arg, Invocation};

/// The scripts of one package, as `runner` would start them.
pub(super) struct Scripts<'a> {
    folder: &'a Path,
    manifest: Arc<PackageJson>,
    runner: &'a Invocation,
}

impl<'a> Scripts<'a> {
    pub(super) fn at(folder: &'a Path, runner: &'a Invocation, repo: &Reader<'_>) -> Option<Self> {
        Some(Self { folder, manifest: repo.package_json(folder)?, runner })
    }

    pub(super) fn nearest(runner: &'a Invocation, repo: &Reader<'_>) -> Option<Self> {
        Self::at(repo.nearest_package(runner.folder.as_deref()?)?, runner, repo)
    }

    pub(super) fn alone(&self, name: &str, args: &[Arg]) -> Option<Callee> {
        let script = self.manifest.script(name)?.clone();
        let callee = Callee::new(format!("the script `{name}`"), script, self.runner);
        Some(callee.in_folder(self.folder).with_args(args).with_node_binaries())
    }

    /// The script between its `pre` and `post` scripts.
    pub(super) fn with_pre_and_post(&self, name: &str, args: &[Arg]) -> Vec<Callee> {
        let Some(script) = self.alone(name, args) else { return Vec::new() };
        let around = |prefix: &str| self.alone(&format!("{prefix}{name}"), &[]);
        around("pre").into_iter().chain([script]).chain(around("post")).collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.manifest.scripts().map(|(name, _)| name)
    }

    /// The scripts that `pattern` names, where `*` stays between colons and `**` does not.
    pub(super) fn matching(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
        let pattern = Pattern::new(&pattern.replace(':', "/")).unwrap_or_default();
        self.names().filter(move |name| pattern.matches_with(&name.replace(':', "/"), options))
    }
}
