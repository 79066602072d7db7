//! The settings of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::Severity;
use crate::registries::Registries;

/// How the loom that will run the plan runs a stage's checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// In the stage's sandbox, so that a fetch needs its hosts among the stage's domains.
    #[default]
    Sandbox,
    /// With no network, so that a fetch belongs in `provision`.
    Confined,
}

/// What to check, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) target: Option<Target>,
    pub(crate) hooks_path: Option<String>,
    pub(crate) registries: Registries,
    /// These three hold rule ids.
    pub(crate) selected: Option<BTreeSet<&'static str>>,
    pub(crate) ignored: BTreeSet<&'static str>,
    pub(crate) severities: BTreeMap<&'static str, Severity>,
}

impl Config {
    /// The chosen target, or else the default one.
    pub fn target(&self) -> Target {
        self.target.unwrap_or_default()
    }

    /// Chooses the target.
    pub fn set_target(&mut self, target: Target) {
        self.target = Some(target);
    }

    /// The default hosts of each registry.
    pub fn registries(&self) -> &Registries {
        &self.registries
    }
}

impl Target {
    /// Its name in the config and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sandbox => "sandbox",
            Self::Confined => "confined",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
