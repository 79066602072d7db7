//! Commands that need an install which is not there when they run.

use std::collections::HashSet;
use std::path::PathBuf;

use super::coverage::{ADD_AN_ENTRY, Advice, unprovisioned};
use super::{WEB_INSTALL, WEB_PACKAGE};
use crate::Severity;
use crate::analysis::{Analysis, Phase, Run, Step};
use crate::needs::{Asset, Installed};
use crate::plan::{CheckKind, Stage};
use crate::registries::{Purpose, Registry};
use crate::repo::Entry;
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, grouped};

const LINTED_SITE: &[(&str, &str)] =
    &[("package.json", r#"{"devDependencies": {"eslint": "9.0.0"}}"#), ("package-lock.json", "")];
const LINT: Example =
    Example::stage("acceptance: [node_modules/.bin/eslint .]").with_files(LINTED_SITE);

pub(super) const TOOL_NOT_PROVISIONED: Rule = Rule {
    id: "tool-not-provisioned",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check or a hook needs `node_modules` or `.venv`, and nothing installs it",
    explanation: "A new worktree holds only committed files. This is a warning where the command may \
        get by on the main checkout's install, as `npm run` can, or where the stage can reach the \
        registry and so the agent may install it. A knowledge stage works in the main checkout and \
        gets no provision.",
    bad: LINT,
    good: LINT.in_plan("provision:\n  - {working_dir: ., command: npm ci}"),
    check: tool_not_provisioned,
    ..Rule::ERROR
};

pub(super) const BEFORE_STAGE_NEEDS_PROVISION: Rule = Rule {
    id: "before-stage-needs-provision",
    summary: "A `before_stage` check uses what `provision` installs later",
    explanation: "loom runs `before_stage` first, in a worktree that holds only committed files. A \
        failure there blocks the stage before any work.",
    bad: Example::stage("before_stage:\n  - command: web/node_modules/.bin/vitest --version")
        .in_plan(WEB_INSTALL)
        .with_files(WEB_PACKAGE),
    good: Example::stage("before_stage:\n  - command: grep -q vitest web/package.json")
        .in_plan(WEB_INSTALL)
        .with_files(WEB_PACKAGE),
    check: before_stage_needs_provision,
    ..Rule::ERROR
};

/// One stage's use of an install that is not there.
struct Lack<'a> {
    stage: &'a Stage,
    run: &'a Run<'a>,
    step: &'a Step,
    used: &'a Installed,
}

fn lacks<'a>(analysis: &'a Analysis<'a>) -> impl Iterator<Item = Lack<'a>> {
    analysis.steps().filter(|(_, step)| step.must_succeed()).flat_map(move |(run, step)| {
        step.uses().filter(|used| used.layer.is_none()).flat_map(move |used| {
            let of_hook = run
                .hook
                .iter()
                .filter(|_| run.phase == Phase::CommitHook)
                .flat_map(|it| it.stages(analysis.plan));
            run.stage.into_iter().chain(of_hook).map(move |stage| Lack { stage, run, step, used })
        })
    })
}

fn before_stage_needs_provision(analysis: &Analysis<'_>, findings: &mut Findings) {
    for lack in
        lacks(analysis).filter(|lack| lack.stage.has_worktree() && lack.comes_too_early(analysis))
    {
        let invocation = &lack.step.invocation;
        let message = format!(
            "`{}` needs {}, which `provision` installs only after this check",
            invocation.shown(),
            lack.folder(analysis)
        );
        findings
            .add(invocation.origin().span, message)
            .severity(if lack.used.may_borrow { Severity::Warning } else { Severity::Error })
            .help("check committed files here, or move the check to `acceptance`")
            .trail(invocation, Some(invocation.origin()), "needs the install")
            .stages([lack.stage]);
    }
}

fn tool_not_provisioned(analysis: &Analysis<'_>, findings: &mut Findings) {
    let mut lacks: Vec<Lack<'_>> =
        lacks(analysis).filter(|lack| lack.is_unexplained(analysis)).collect();
    if lacks.is_empty() {
        return;
    }
    let reported: HashSet<PathBuf> =
        unprovisioned(analysis).into_iter().map(|package| package.folder).collect();
    lacks.retain(|it| {
        !(it.stage.has_worktree()
            && it.used.registry == Registry::Npm
            && reported.contains(&it.used.project))
    });
    let advice = Advice::new(analysis);
    for lacks in
        grouped(lacks, |it| (it.used.registry, it.used.project.clone(), it.stage.has_worktree()))
    {
        let Some(lack) = lacks.iter().min_by_key(|lack| lack.severity(analysis)) else { continue };
        let invocation = &lack.step.invocation;
        let own = lack.run.stage.map(|_| invocation.origin());
        let (subject, outcome) =
            if own.is_some() { ("", "check") } else { ("in a hook, ", "commit") };
        let message = format!(
            "{subject}`{}` needs {}, which {}, so the {outcome} {}",
            invocation.shown(),
            lack.folder(analysis),
            if lack.stage.has_worktree() { "nothing installs" } else { "the main checkout lacks" },
            if lack.severity(analysis) == Severity::Error { "fails" } else { "may fail" },
        );
        let draft =
            findings.add(own.map_or(analysis.plan.provision_span(), |place| place.span), message);
        draft.severity(lack.severity(analysis)).trail(invocation, own, "needs the install");
        lack.advise(draft.stages(lacks.iter().map(|lack| lack.stage)), analysis, &advice);
    }
}

impl Lack<'_> {
    fn is_before_stage(&self) -> bool {
        self.run.phase == Phase::Check(CheckKind::BeforeStage)
    }

    fn is_provisioned(&self, analysis: &Analysis<'_>) -> bool {
        analysis.provisioned.has(&Asset::Packages(self.used.registry, self.used.project.clone()))
    }

    fn comes_too_early(&self, analysis: &Analysis<'_>) -> bool {
        self.is_before_stage() && self.is_provisioned(analysis)
    }

    /// Whether no other rule speaks of it, and the main checkout does not serve it.
    fn is_unexplained(&self, analysis: &Analysis<'_>) -> bool {
        let is_served = !self.stage.has_worktree()
            && (self.is_before_stage() || analysis.repo.entry(&self.path()) == Entry::Folder);
        !is_served && !self.comes_too_early(analysis) && self.step.fetches().next().is_none()
    }

    fn severity(&self, analysis: &Analysis<'_>) -> Severity {
        let hosts = analysis.config.registries().hosts(self.used.registry, Purpose::Everything);
        let agent_may_install = !self.is_before_stage()
            && hosts.iter().all(|host| analysis.reaches(self.stage, Phase::Implementation, host));
        let is_sure =
            self.run.stage.is_some() && self.stage.has_worktree() && !self.used.may_borrow;
        if is_sure && !agent_may_install { Severity::Error } else { Severity::Warning }
    }

    fn path(&self) -> PathBuf {
        self.used.project.join(if self.used.registry == Registry::Npm {
            "node_modules"
        } else {
            ".venv"
        })
    }

    fn folder(&self, analysis: &Analysis<'_>) -> String {
        format!("`{}`", analysis.repo.display(&self.path()))
    }

    fn advise(&self, draft: &mut Draft, analysis: &Analysis<'_>, advice: &Advice<'_>) {
        let project = &self.used.project;
        let has = |name: &str| analysis.repo.tracking(&project.join(name)).is_some();
        let help = match self.used.registry {
            _ if !self.stage.has_worktree() => {
                "a knowledge stage gets no provision; install it in the main checkout before the run"
            }
            _ if self.is_before_stage() => "check committed files here: nothing is installed yet",
            _ if self.is_provisioned(analysis) => "install the development dependencies as well",
            Registry::Npm if has("package.json") => return advice.install_js(draft, project),
            Registry::Pypi if has("uv.lock") => {
                return advice.add_entry(draft, project, "uv sync --frozen --no-install-project");
            }
            _ => ADD_AN_ENTRY,
        };
        draft.help(help);
    }
}
