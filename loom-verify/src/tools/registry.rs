//! The hosts of each package registry, where a command and its repository name none.

use std::collections::BTreeMap;

use super::ECOSYSTEMS;

/// A package registry, which `[registries]` in `loom-plan.toml` can move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Registry {
    /// Its name in the config and in JSON.
    pub(crate) key: &'static str,
    /// To follow "from".
    pub(super) title: &'static str,
    /// The site, the index and the file host; empty where it has none, or the build learnt none.
    pub(super) hosts: [&'static str; 3],
}

/// Which of a registry's hosts a fetch needs. A mirror's hosts serve every purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// All of them, as loom's own table demands.
    Everything,
    Index,
    Files,
    IndexAndFiles,
}

/// The hosts that each registry has by default: the configured ones, or else the public ones.
#[derive(Clone, Debug, Default)]
pub struct Registries {
    configured: BTreeMap<&'static str, Vec<String>>,
}

impl Registry {
    /// A registry with one host for every purpose.
    pub(super) const fn at(key: &'static str, title: &'static str, host: &'static str) -> Self {
        Self { key, title, hosts: ["", host, host] }
    }

    pub(crate) fn all() -> Vec<Self> {
        let mut all: Vec<Self> = ECOSYSTEMS.iter().filter_map(|it| it.registry).collect();
        all.dedup();
        all
    }

    pub(crate) fn is_public_host(self, host: &str) -> bool {
        !host.is_empty() && self.hosts.contains(&host)
    }

    pub(crate) fn public(self, purpose: Purpose) -> Vec<String> {
        let [site, index, files] = self.hosts;
        let mut hosts = match purpose {
            Purpose::Everything => vec![site, index, files],
            Purpose::Index => vec![index],
            Purpose::Files => vec![files],
            Purpose::IndexAndFiles => vec![index, files],
        };
        hosts.dedup();
        hosts.into_iter().filter(|host| !host.is_empty()).map(str::to_owned).collect()
    }
}

impl Registries {
    /// Each registry's name with its hosts. A build without pip knows none for `pypi`.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        Registry::all()
            .into_iter()
            .map(|registry| (registry.key, self.hosts(registry, Purpose::Everything)))
    }

    pub(crate) fn hosts(&self, registry: Registry, purpose: Purpose) -> Vec<String> {
        self.configured.get(registry.key).cloned().unwrap_or_else(|| registry.public(purpose))
    }

    pub(crate) fn set(&mut self, registry: Registry, hosts: Vec<String>) {
        self.configured.insert(registry.key, hosts);
    }
}
