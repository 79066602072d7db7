//! JS packages that no entry installs.

use std::path::Path;

use super::{WEB_INSTALL, WEB_PACKAGE, provision_steps};
use crate::Severity;
use crate::analysis::{Analysis, Phase};
use crate::fix::{self, Fix, Fresh};
use crate::needs::Recipe;
use crate::repo::js::JsPackage;
use crate::repo::{Entry, paths};
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::all_of;

pub(super) const ADD_AN_ENTRY: &str = "add a `provision` entry that installs it";
const MOST_SHOWN: usize = 20;

pub(super) const JS_PACKAGE_UNPROVISIONED: Rule = Rule {
    id: "js-package-unprovisioned",
    fixable: true,
    summary: "A JS package has tests and dependencies, and nothing installs them",
    explanation: "A new worktree has no `node_modules`, and loom runs the tests of any package that a \
        change affects. So the whole repository is judged, whatever the plan touches. An entry covers \
        a package only if its command really installs it, development dependencies included. The \
        members of one workspace make one finding. Version 1 has no `provision`, and is not judged.",
    bad: Example::stage("acceptance: [make check]").with_files(WEB_PACKAGE),
    good: Example::stage("acceptance: [make check]").in_plan(WEB_INSTALL).with_files(WEB_PACKAGE),
    check: js_package_unprovisioned,
    ..Rule::ERROR
};

fn js_package_unprovisioned(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let root_of = |package: &JsPackage| {
        repo.workspace_of(&package.folder).map_or(package.folder.clone(), |it| it.root)
    };
    let advice = Advice::new(analysis);
    let may_be_hidden = has_opaque_entry(analysis);
    for packages in grouped(unprovisioned(analysis), root_of) {
        let is_committed = packages.iter().any(|package| package.committed);
        let message = format!(
            "{}nothing installs the dependencies of {}, so {} tests fail in a new worktree",
            if is_committed { "" } else { "once it is committed, " },
            all_of(
                packages.iter().map(|package| repo.display(&package.folder.join("package.json")))
            ),
            if packages.len() == 1 { "its" } else { "their" },
        );
        let draft = findings.add(plan.provision_span(), message);
        draft.stages(plan.stages.iter().filter(|stage| stage.has_worktree()));
        draft.severity(if is_committed && !may_be_hidden {
            Severity::Error
        } else {
            Severity::Warning
        });
        for package in packages.iter().take(MOST_SHOWN) {
            let (runner, manifest) = (package.runner.unwrap_or_default(), &package.manifest);
            let place = manifest
                .script("test")
                .filter(|script| script.contains(runner))
                .or_else(|| Some(manifest.dependency(runner)?.range))
                .or_else(|| manifest.script("test"))
                .map_or_else(|| manifest.place(), |text| text.place());
            draft.related(place, format!("tested with {runner}"));
        }
        advice.install_js(draft, &packages[0].folder);
    }
}

/// The packages that this rule reports.
pub(super) fn unprovisioned(analysis: &Analysis<'_>) -> Vec<JsPackage> {
    let plan = analysis.plan;
    if plan.is_version_1()
        || plan.provision.entry.as_ref().is_some_and(|entry| plan.is_damaged(entry.span()))
    {
        return Vec::new();
    }
    let mut packages = analysis.repo.js_packages();
    packages.retain(|package| package.needs_install() && !analysis.provisions(package));
    packages
}

/// Whether an entry may install something that cannot be seen, as `$TOOL install` may.
fn has_opaque_entry(analysis: &Analysis<'_>) -> bool {
    analysis.runs().iter().any(|run| run.phase == Phase::Provision && !run.untraced.is_empty())
        || provision_steps(analysis).any(|(_, step)| {
            let invocation = &step.invocation;
            invocation.program().is_none()
                || (invocation.folder.is_none() && step.installs().next().is_some())
        })
}

/// Says which provision entry to add, and adds it.
pub(super) struct Advice<'a> {
    analysis: &'a Analysis<'a>,
    /// An entry with a mistyped folder may be the very one that seems to be missing.
    may_add: bool,
}

impl<'a> Advice<'a> {
    pub(super) fn new(analysis: &'a Analysis<'a>) -> Self {
        let (plan, repo) = (analysis.plan, analysis.repo);
        let exists = |folder: &str| repo.entry(&paths::join(repo.top(), folder)) == Entry::Folder;
        Self {
            analysis,
            may_add: !plan.is_version_1()
                && plan.provision.iter().all(|entry| exists(entry.folder())),
        }
    }

    pub(super) fn install_js(&self, draft: &mut Draft, package: &Path) {
        let recipe = Recipe::for_package(self.analysis.repo, package, self.analysis.target);
        draft.help(ADD_AN_ENTRY);
        if let Some(command) = &recipe.command {
            self.add_entry(draft, &recipe.folder, command);
        }
        if let (Some(help), Some(caveat)) = (&mut draft.help, recipe.caveat) {
            help.push_str(&format!(". Note that {caveat}"));
        }
    }

    pub(super) fn add_entry(&self, draft: &mut Draft, folder: &Path, command: &str) {
        let (plan, folder) = (self.analysis.plan, self.analysis.repo.display(folder));
        let upgrade = if plan.is_version_1() { "move to `version: 2` and " } else { "" };
        draft.help(format!("{upgrade}add a `provision` entry that runs `{command}` in `{folder}`"));
        let entry = Fresh::Table(vec![
            ("working_dir", Fresh::text(&folder)),
            ("command", Fresh::text(command)),
        ]);
        let loom = plan.entry.as_ref().filter(|_| self.may_add);
        let edits =
            loom.and_then(|loom| fix::extend_list(plan, &loom.value, &["provision"], vec![entry]));
        draft.fix(
            edits.map(|edits| Fix::safe(format!("Provision `{folder}` with `{command}`"), edits)),
        );
    }
}
