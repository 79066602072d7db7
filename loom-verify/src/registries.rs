//! The hosts of each package registry, where a command and its repository name none.

use std::collections::BTreeMap;

/// The registries that `[registries]` in `loom-plan.toml` can move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Registry {
    Npm,
    Pypi,
    Crates,
    Go,
    Jsr,
    RubyGems,
    Maven,
    NuGet,
    Packagist,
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
    configured: BTreeMap<Registry, Vec<String>>,
}

impl Registry {
    pub(crate) const ALL: [Self; 9] = [
        Self::Npm,
        Self::Pypi,
        Self::Crates,
        Self::Go,
        Self::Jsr,
        Self::RubyGems,
        Self::Maven,
        Self::NuGet,
        Self::Packagist,
    ];

    /// Its key in the config and in JSON.
    pub(crate) fn key(self) -> &'static str {
        self.names().0
    }

    /// To follow "from".
    pub(crate) fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Npm => ("npm", "the npm registry"),
            Self::Pypi => ("pypi", "the Python package index"),
            Self::Crates => ("crates", "the crate registry"),
            Self::Go => ("go", "the Go module proxy"),
            Self::Jsr => ("jsr", "the JSR registry"),
            Self::RubyGems => ("rubygems", "the gem registry"),
            Self::Maven => ("maven", "the Maven repository"),
            Self::NuGet => ("nuget", "the NuGet feed"),
            Self::Packagist => ("packagist", "the Composer repository"),
        }
    }

    /// The site, the index and the file host; empty where it has none, or the build learnt none.
    fn public_hosts(self) -> [&'static str; 3] {
        let single = |host: &'static str| ["", host, host];
        match self {
            Self::Npm => single(env!("LOOM_HOST_NPM")),
            Self::Pypi => ["", env!("LOOM_HOST_PYPI_INDEX"), env!("LOOM_HOST_PYPI_FILES")],
            Self::Crates => [
                env!("LOOM_HOST_CRATES_SITE"),
                env!("LOOM_HOST_CRATES_INDEX"),
                env!("LOOM_HOST_CRATES_FILES"),
            ],
            Self::Go => single("proxy.golang.org"),
            Self::Jsr => single("jsr.io"),
            Self::RubyGems => ["", "index.rubygems.org", "rubygems.org"],
            Self::Maven => single("repo.maven.apache.org"),
            Self::NuGet => single("api.nuget.org"),
            Self::Packagist => single("repo.packagist.org"),
        }
    }

    pub(crate) fn is_public_host(self, host: &str) -> bool {
        !host.is_empty() && self.public_hosts().contains(&host)
    }

    pub(crate) fn public(self, purpose: Purpose) -> Vec<String> {
        let [site, index, files] = self.public_hosts();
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
        Registry::ALL
            .into_iter()
            .map(|registry| (registry.key(), self.hosts(registry, Purpose::Everything)))
    }

    pub(crate) fn hosts(&self, registry: Registry, purpose: Purpose) -> Vec<String> {
        self.configured.get(&registry).cloned().unwrap_or_else(|| registry.public(purpose))
    }

    pub(crate) fn set(&mut self, registry: Registry, hosts: Vec<String>) {
        self.configured.insert(registry, hosts);
    }
}
