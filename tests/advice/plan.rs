//! The plan's YAML, read as loom reads it and with none of the product's code.

use std::fs;

use serde::Deserialize;
use serde_yaml::{Mapping, Value};

use crate::PLAN;
use crate::machine::Machine;
use crate::project::Fix;
use crate::runner::Runner;

/// The Markdown around the YAML, and the YAML.
pub(crate) struct Plan {
    before: String,
    yaml: String,
    after: String,
}

#[derive(Deserialize)]
pub(crate) struct Loom {
    #[serde(default)]
    sandbox: Value,
    #[serde(default)]
    pub(crate) provision: Vec<Entry>,
    pub(crate) stages: Vec<Stage>,
}

#[derive(Deserialize)]
pub(crate) struct Entry {
    pub(crate) working_dir: String,
    pub(crate) command: String,
}

#[derive(Deserialize)]
pub(crate) struct Stage {
    #[serde(rename = "stage_type")]
    pub(crate) kind: String,
    pub(crate) working_dir: String,
    #[serde(default)]
    sandbox: Value,
    #[serde(default)]
    setup: Vec<String>,
    #[serde(default)]
    pub(crate) acceptance: Vec<String>,
    #[serde(default)]
    pub(crate) contracts: Vec<Contract>,
}

#[derive(Deserialize)]
pub(crate) struct Contract {
    pub(crate) file: String,
    pub(crate) test: String,
    pub(crate) runner: Runner,
    pub(crate) cwd: Option<String>,
}

impl Plan {
    pub(crate) fn read(machine: &Machine) -> Self {
        let text = fs::read_to_string(machine.repo().join(PLAN)).unwrap();
        let (before, rest) = text.split_once("```yaml\n").unwrap();
        let (yaml, after) = rest.split_once("```\n").unwrap();
        Self { before: before.to_owned(), yaml: yaml.to_owned(), after: after.to_owned() }
    }

    pub(crate) fn write(&self, machine: &Machine) {
        let Self { before, yaml, after } = self;
        machine.author().write(PLAN, &format!("{before}```yaml\n{yaml}```\n{after}"));
    }

    pub(crate) fn yaml(&self) -> &str {
        &self.yaml
    }

    pub(crate) fn loom(&self) -> Loom {
        serde_yaml::from_value(self.value()["loom"].clone()).unwrap()
    }

    /// The same stages, with no environment but that of `fix`.
    pub(crate) fn with(self, fix: &Fix) -> Self {
        let mut value = self.value();
        let loom = value["loom"].as_mapping_mut().unwrap();
        loom.retain(|key, _| key != "provision" && key != "sandbox");
        if let Some(command) = &fix.provision {
            let entry = [("working_dir", "."), ("command", command)];
            let entry = Mapping::from_iter(entry.map(|(key, value)| (key.into(), value.into())));
            loom.insert("provision".into(), vec![entry].into());
        }
        let mut stages = loom["stages"].as_sequence_mut().unwrap().iter_mut();
        let last = stages.find(|it| it["stage_type"] == "integration-verify").unwrap();
        last["acceptance"] = vec![fix.check.as_str()].into();
        Self { yaml: serde_yaml::to_string(&value).unwrap(), ..self }
    }

    fn value(&self) -> Value {
        serde_yaml::from_str(&self.yaml).unwrap()
    }
}

impl Loom {
    /// A stage's own `network` table replaces the plan's.
    pub(crate) fn allows(&self, stage: &Stage, host: &str) -> bool {
        let network = stage.sandbox.get("network").unwrap_or(&self.sandbox["network"]);
        let lists = ["allowed_domains", "additional_domains"].map(|key| network[key].as_sequence());
        lists.into_iter().flatten().any(|list| list.contains(&host.into()))
    }
}

impl Stage {
    /// `command` as loom runs a criterion or a contract.
    pub(crate) fn after_setup(&self, command: &str) -> String {
        self.setup.iter().map(|it| format!("{it} && ")).collect::<String>() + command
    }
}
