//! Plays the parts of a confining loom and of its agents.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::machine::{Machine, Shell};
use crate::plan::{Contract, Loom, Plan, Stage};
use crate::project::{Project, mark};

/// Runs the plan's stage of work and then its integration-verify stage, in a new worktree and with
/// new caches, both called `name`. They share the worktree, so each entry must bear repeating.
pub(crate) fn rehearse(machine: &Machine, project: &Project, name: &str) -> Result<(), String> {
    let loom = Plan::read(machine).loom();
    machine.author().run(&format!("git worktree add --quiet -b loom/{name} .worktrees/{name}"))?;
    let worktree = machine.shell(name).cd(format!(".worktrees/{name}"));
    let rehearsal = Rehearsal { machine, project, loom: &loom, worktree };
    let stage = |kind: &str| loom.stages.iter().find(|it| it.kind == kind).unwrap();
    let (work, integration) = (stage("standard"), stage("integration-verify"));

    rehearsal.start(work)?;
    work.contracts.iter().try_for_each(|contract| rehearsal.fulfil(work, contract))?;
    rehearsal.accept(work)?;
    rehearsal.worktree.run("git add --all && git commit --quiet --message=Work")?;

    rehearsal.start(integration)?;
    let tests = project.tests.keys().chain(work.contracts.iter().map(|it| &it.file));
    rehearsal.must_run(&tests.collect::<Vec<_>>(), || rehearsal.accept(integration))
}

struct Rehearsal<'a> {
    machine: &'a Machine,
    project: &'a Project,
    loom: &'a Loom,
    worktree: Shell<'a>,
}

impl Rehearsal<'_> {
    /// All that happens with the network: provision, and the agent's own first build.
    fn start(&self, stage: &Stage) -> Result<(), String> {
        self.provision()?;
        let left = self.worktree.run("git status --porcelain")?;
        if !left.is_empty() {
            return Err(format!("provision leaves files that git does not ignore:\n{left}"));
        }
        if self.crate_hosts()?.iter().all(|host| self.loom.allows(stage, host)) {
            for manifest in self.worktree.run("git ls-files '*Cargo.toml'")?.lines() {
                let folder = Path::new(manifest).parent().unwrap();
                self.worktree.cd(folder).run("cargo fetch")?;
            }
        }
        Ok(())
    }

    /// The index and the downloads, which are subdomains of a site that no build asks.
    fn crate_hosts(&self) -> Result<Vec<String>, String> {
        let listed = self.machine.loom_plan("registries --format json")?;
        let registries: BTreeMap<String, Vec<String>> = serde_yaml::from_str(&listed).unwrap();
        let hosts = &registries["crates"];
        let is_subdomain =
            |host: &&String| hosts.iter().any(|it| host.ends_with(&format!(".{it}")));
        Ok(hosts.iter().filter(is_subdomain).cloned().collect())
    }

    /// An entry sees none of git's metadata, and cannot add to the crates that checks read.
    fn provision(&self) -> Result<(), String> {
        let (metadata, aside) = (self.machine.repo().join(".git"), self.machine.path("git-aside"));
        let shell = self.worktree.losing_crates();
        fs::rename(&metadata, &aside).unwrap();
        let mut entries = self.loom.provision.iter();
        let outcome =
            entries.try_for_each(|it| shell.cd(&it.working_dir).run(&it.command).map(drop));
        fs::rename(&aside, &metadata).unwrap();
        outcome
    }

    /// Writes the contract's test after the pattern of the project's own, and runs it as loom does.
    fn fulfil(&self, stage: &Stage, contract: &Contract) -> Result<(), String> {
        let Contract { file, test, runner, cwd } = contract;
        let mut own_tests = self.project.tests.values();
        let own = own_tests
            .find(|it| it.runner == *runner)
            .ok_or_else(|| format!("the contract is for {runner:?}, which the project lacks"))?;
        let top = self.worktree.cd(&stage.working_dir);
        top.write(file, &runner.source(test, &own.body, &mark(self.machine, file)));

        let path = top.folder().join(file);
        let mut above = path.ancestors().take_while(|it| it.starts_with(self.worktree.folder()));
        let folder = match cwd {
            Some(cwd) => &self.worktree.folder().join(cwd),
            None => above.find(|it| it.join(runner.manifest()).exists()).unwrap_or(top.folder()),
        };
        let command = runner.command(folder, path.strip_prefix(folder).unwrap(), test);
        let shell = self.worktree.cd(folder).offline();
        self.must_run(&[file], || shell.run(&stage.after_setup(&command)).map(drop))
    }

    fn accept(&self, stage: &Stage) -> Result<(), String> {
        let shell = self.worktree.cd(&stage.working_dir).offline();
        stage.acceptance.iter().try_for_each(|it| shell.run(&stage.after_setup(it)).map(drop))
    }

    /// Fails unless `checks` passes, and the tests in `files` pass during it.
    fn must_run(
        &self,
        files: &[&String],
        checks: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), String> {
        for file in files {
            fs::remove_file(mark(self.machine, file)).ok();
        }
        checks()?;
        match files.iter().find(|file| !mark(self.machine, file).exists()) {
            Some(file) => Err(format!("the checks pass without running the test in {file}")),
            None => Ok(()),
        }
    }
}
