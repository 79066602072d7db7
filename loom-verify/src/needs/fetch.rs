use super::Asset;
use crate::address::Address;
use crate::registries::{Purpose, Registries, Registry};
use crate::source::Place;

/// A download, or any other use of the network.
#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    pub(crate) source: Source,
    /// Every one of them must be allowed.
    pub(crate) hosts: Vec<String>,
    /// Redirect targets, checksum databases and the like.
    pub(crate) sometimes: Vec<String>,
    /// Whether the tool may ask an alias of the registry instead, which has no name here.
    pub(crate) may_use_alias: bool,
    /// Why it needs a further host that has no name here.
    pub(crate) unnamed: Option<Unnamed>,
    pub(crate) when: When,
    /// Whether what we know of the tool is too weak to rest an error on.
    pub(crate) is_doubtful: bool,
    /// What it leaves in the user's cache.
    pub(crate) cache: Option<Asset>,
    /// The settings and lockfile lines that chose its hosts.
    pub(crate) chosen_at: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Registry(Registry),
    /// What it gets, to follow "fetches": "the advisory database".
    Other(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unnamed {
    /// It stands in a variable or a substitution.
    Dynamic,
    /// This build could not learn the registry's public hosts.
    NotLearnt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    /// Only if the user's cache lacks it.
    ColdCache,
    /// Likewise, and a provision entry fills that cache.
    Provisioned,
    /// It carries on when it is refused.
    Soft,
}

impl From<Registry> for Fetch {
    fn from(registry: Registry) -> Self {
        Self::new(Source::Registry(registry))
    }
}

impl Fetch {
    /// A fetch of something that no registry holds, from no host yet.
    pub(super) fn of(what: &'static str) -> Self {
        Self::new(Source::Other(what))
    }

    fn new(source: Source) -> Self {
        Self {
            source,
            hosts: Vec::new(),
            sometimes: Vec::new(),
            may_use_alias: false,
            unnamed: None,
            when: When::Always,
            is_doubtful: false,
            cache: None,
            chosen_at: Vec::new(),
        }
    }

    /// Whether it needs anything beyond this machine.
    pub(crate) fn is_remote(&self) -> bool {
        !self.hosts.is_empty() || self.unnamed.is_some()
    }

    /// To follow "fetches".
    pub(crate) fn describe(&self) -> String {
        match self.source {
            Source::Registry(registry) => format!("from {}", registry.title()),
            Source::Other(what) => what.to_owned(),
        }
    }

    pub(super) fn with_hosts<T: Into<String>>(
        mut self,
        hosts: impl IntoIterator<Item = T>,
    ) -> Self {
        for host in hosts.into_iter().map(Into::into) {
            if !self.hosts.contains(&host) {
                self.hosts.push(host);
            }
        }
        self
    }

    pub(super) fn with_defaults(mut self, registries: &Registries, purpose: Purpose) -> Self {
        let Source::Registry(registry) = self.source else { return self };
        let hosts = registries.hosts(registry, purpose);
        if hosts.is_empty() {
            self.unnamed = Some(Unnamed::NotLearnt);
        }
        self.with_hosts(hosts)
    }

    pub(super) fn with_address(mut self, address: Address) -> Self {
        match address {
            Address::Host(host) => return self.with_hosts([host]),
            Address::Unknown => self.unnamed = Some(Unnamed::Dynamic),
            Address::Loopback | Address::Local => {}
        }
        self
    }

    /// Adds a registry's URL. A public registry that is spelt out still needs all its hosts.
    pub(super) fn with_index(self, address: Address, purpose: Purpose) -> Self {
        match (self.source, &address) {
            (Source::Registry(registry), Address::Host(host)) if registry.is_public_host(host) => {
                self.with_hosts(registry.public(purpose))
            }
            _ => self.with_address(address),
        }
    }

    /// Adds the hosts of `other`.
    pub(super) fn and(self, other: Self) -> Self {
        Self { unnamed: self.unnamed.or(other.unnamed), ..self }
            .with_hosts(other.hosts)
            .chosen_at(other.chosen_at)
    }

    pub(super) fn chosen_at(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        for place in places {
            if !self.chosen_at.contains(&place) {
                self.chosen_at.push(place);
            }
        }
        self
    }

    pub(super) fn sometimes<T: Into<String>>(mut self, hosts: impl IntoIterator<Item = T>) -> Self {
        self.sometimes.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// It fills `cache`, but asks the network even when that is warm.
    pub(super) fn filling(self, cache: Asset) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// It needs the network only until `cache` is warm.
    pub(super) fn unless_cached(self, cache: Asset) -> Self {
        Self { when: When::ColdCache, ..self.filling(cache) }
    }

    pub(super) fn soft(self) -> Self {
        Self { when: When::Soft, ..self }
    }

    pub(super) fn doubtful(self) -> Self {
        Self { is_doubtful: true, ..self }
    }
}
