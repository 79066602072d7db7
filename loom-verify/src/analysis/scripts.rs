//! The install scripts that a plan's installs leave out.

use std::path::PathBuf;

use super::{Analysis, Step};
use crate::shell::Invocation;
use crate::tools::Resource;
use crate::tools::js::{InstallScript, JS, Necessity, ScriptKind, install_scripts};

impl Analysis<'_> {
    /// The scripts that matter to the JS install `step`, and whose work no other command does.
    pub(crate) fn scripts_left_to(&self, step: &Step) -> Vec<InstallScript> {
        let provided = step.installs().flat_map(|install| &install.provides);
        let package = |resource: &Resource| match resource {
            Resource::Packages(project) if *project.ecosystem == JS => Some(project.folder.clone()),
            _ => None,
        };
        let mut scripts =
            install_scripts(self.repo, &provided.filter_map(package).collect::<Vec<PathBuf>>());
        let is_within = |it: &Invocation| {
            it.place == step.invocation.place
                || it.trail.iter().any(|caller| caller.place == step.invocation.place)
        };
        let others = || self.steps().map(|(_, it)| it).filter(|it| !is_within(&it.invocation));
        scripts.retain(|script| match &script.kind {
            ScriptKind::Own(work) => {
                !work.iter().all(|it| others().any(|other| is_same(it, &other.invocation)))
            }
            ScriptKind::Dependency(outcome) => {
                let everything = Resource::Built(JS.at(&script.package));
                let is_wanted = script.necessity != Necessity::ForProgram
                    || others().any(|it| it.invocation.program() == Some(&script.name));
                is_wanted && !others().any(|it| it.leaves(outcome) || it.leaves(&everything))
            }
        });
        scripts
    }
}

impl Step {
    fn leaves(&self, resource: &Resource) -> bool {
        self.installs().any(|it| it.provides.contains(resource))
            || self.fetches().any(|it| it.cache.as_ref() == Some(resource))
    }
}

fn is_same(one: &Invocation, other: &Invocation) -> bool {
    let words = |it: &'_ Invocation| {
        it.args()
            .iter()
            .map(|arg| arg.text.trim_start_matches("./").to_owned())
            .collect::<Vec<String>>()
    };
    one.program() == other.program() && one.folder == other.folder && words(one) == words(other)
}
