mod agreement;
mod commands;
mod implied;

use std::sync::Arc;

use super::Inventory;
use crate::testing::{TestRepo, plan_yaml};
use crate::{Config, SourceFile, Target};

const WEB: [(&str, &str); 2] = [
    ("web/package.json", r#"{"devDependencies": {"vitest": "3", "eslint": "9"}}"#),
    ("web/package-lock.json", "{}"),
];
const GO_MODULE: (&str, &str) =
    ("go.mod", "module example.com/shop\nrequire example.com/tax v1.0.0\n");
const GO_PROXY: &str = "sandbox: {network: {allowed_domains: [proxy.golang.org]}}";

/// A repository, and a config in which each registry is a mirror.
struct Shop {
    files: TestRepo,
    config: Config,
}

impl Shop {
    fn new(files: &[(&str, &str)]) -> Self {
        let mirrors = "[registries]\nnpm = [\"npm.example.com\"]\npypi = [\"pypi.example.com\"]\ncrates = [\"crates.example.com\"]";
        let usual = [(".gitignore", "node_modules/\n.venv/\n"), (Config::FILE_NAME, mirrors)];
        let files = TestRepo::new(&[&usual, files].concat());
        Self { config: Config::load(&files.open()).unwrap(), files }
    }

    fn with_hook(self, name: &str, script: &str) -> Self {
        self.files.write(&format!(".git/hooks/{name}"), &format!("#!/bin/sh\n{script}\n"));
        self
    }

    fn under(mut self, target: Target) -> Self {
        self.config.set_target(target);
        self
    }

    /// A plan with these keys of `loom` and of its one stage.
    fn plan(&self, plan: &str, stage: &str) -> Arc<SourceFile> {
        SourceFile::new(self.files.path("PLAN-shop.yaml"), plan_yaml(plan, stage))
    }

    fn inventory(&self, plan: &str, stage: &str) -> Inventory {
        Inventory::of(&self.plan(plan, stage), &self.files.open(), &self.config)
    }

    /// The first stage's needs of one kind, each as "phase name status".
    fn needs(&self, kind: super::Kind, plan: &str, stage: &str) -> Vec<String> {
        let inventory = self.inventory(plan, stage);
        let needs = inventory.stages[0].needs.iter().filter(|need| need.kind == kind);
        needs
            .map(|it| format!("{} {} {}", it.phase.as_str(), it.name, it.status.as_str()))
            .collect()
    }
}
