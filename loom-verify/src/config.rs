//! The settings of one run.

use std::collections::{BTreeMap, BTreeSet};

use crate::tools::Registries;
use crate::tools::hooks::HookManager;
use crate::{Severity, Target};

/// What to check, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) target: Option<Target>,
    pub(crate) hooks_path: Option<String>,
    pub(crate) hook_manager: Option<HookManager>,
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
