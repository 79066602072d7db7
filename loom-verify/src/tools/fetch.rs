//! A use of the network, and the settings that choose its hosts.

use std::sync::Arc;

use super::{Context, Purpose, Registries, Registry, Resource};
use crate::address::Address;
use crate::loom::confinement::Cache;
use crate::repo::Data;
use crate::shell::Arg;
use crate::source::{Place, SourceFile, Span};

/// A download, or any other use of the network.
#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    pub(crate) source: Source,
    /// Which of its registry's hosts it asks.
    pub(super) purpose: Purpose,
    /// Every one of them must be allowed.
    pub(crate) hosts: Vec<String>,
    /// Redirect targets, checksum databases and the like.
    pub(crate) sometimes: Vec<String>,
    /// Whether the tool may ask an alias of the registry instead, which has no name here.
    pub(crate) may_use_alias: bool,
    /// Why it needs a further host that has no name here.
    pub(crate) unnamed: Option<Unnamed>,
    pub(crate) when: When,
    /// Why it fetches, to follow "to", where its command does not show that.
    pub(crate) goal: Option<&'static str>,
    /// Whether what we know of the tool is too weak to rest an error on.
    pub(crate) is_doubtful: bool,
    /// Whether it asks only until some run has written a lockfile.
    pub(super) awaits_lockfile: bool,
    /// What it leaves in the user's cache.
    pub(crate) cache: Option<Resource>,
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
    /// A file that may set it could not be read.
    Unread,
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

impl Registry {
    /// A fetch that asks only some of its hosts, from none yet.
    pub(super) fn only(self, purpose: Purpose) -> Fetch {
        Fetch { purpose, ..self.into() }
    }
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
            purpose: Purpose::Everything,
            hosts: Vec::new(),
            sometimes: Vec::new(),
            may_use_alias: false,
            unnamed: None,
            when: When::Always,
            goal: None,
            is_doubtful: false,
            awaits_lockfile: false,
            cache: None,
            chosen_at: Vec::new(),
        }
    }

    /// Whether it needs anything beyond this machine.
    pub(crate) fn is_remote(&self) -> bool {
        !self.hosts.is_empty() || self.unnamed.is_some()
    }

    /// What a confined command finds in the cache that would spare it this fetch.
    pub(crate) fn confined_cache(&self) -> Option<Cache> {
        let Source::Registry(registry) = self.source else { return None };
        (self.when == When::ColdCache || self.awaits_lockfile).then(|| Cache::of(registry.key))
    }

    /// Forgets the registry's default hosts, which a setting that could not be read may replace.
    pub(super) fn forget_defaults(&mut self) {
        if matches!(self.source, Source::Registry(_))
            && self.chosen_at.is_empty()
            && self.is_remote()
        {
            (self.hosts, self.unnamed) = (Vec::new(), Some(Unnamed::Unread));
        }
    }

    /// To follow "fetches".
    pub(crate) fn describe(&self) -> String {
        let goal = self.goal.map(|it| format!(" to {it}")).unwrap_or_default();
        match self.source {
            Source::Registry(registry) => format!("from {}{goal}", registry.title),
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

    pub(super) fn with_defaults(mut self, registries: &Registries) -> Self {
        let Source::Registry(registry) = self.source else { return self };
        let hosts = registries.hosts(registry, self.purpose);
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

    /// Adds the URLs of registries. A public registry that is spelt out still needs all its hosts.
    pub(super) fn and_from(self, endpoints: impl IntoIterator<Item = Endpoint>) -> Self {
        endpoints.into_iter().fold(self, |fetch, Endpoint { address, place }| {
            let Self { source, purpose, .. } = fetch;
            match (source, &address) {
                (Source::Registry(it), Address::Host(host)) if it.is_public_host(host) => {
                    fetch.with_hosts(it.public(purpose)).chosen_at(place)
                }
                _ => fetch.with_address(address).chosen_at(place),
            }
        })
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
    pub(super) fn filling(self, cache: Resource) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// It needs the network only until `cache` is warm.
    pub(super) fn unless_cached(self, cache: Resource) -> Self {
        Self { when: When::ColdCache, ..self.filling(cache) }
    }

    pub(super) fn in_order_to(self, goal: &'static str) -> Self {
        Self { goal: Some(goal), ..self }
    }

    pub(super) fn soft(self) -> Self {
        Self { when: When::Soft, ..self }
    }

    pub(super) fn doubtful(self) -> Self {
        Self { is_doubtful: true, ..self }
    }
}

/// A registry's address, from a flag, a variable or a file.
#[derive(Clone, Debug)]
pub(super) struct Endpoint {
    pub(super) address: Address,
    /// Only for a file: the others are in plain view in the command.
    pub(super) place: Option<Place>,
}

impl Endpoint {
    pub(super) const UNKNOWN: Self = Self { address: Address::Unknown, place: None };

    pub(super) fn of(url: &str) -> Self {
        // Config files name variables as `${NAME}`.
        Self {
            address: Address::of_location(&url.replace('$', &Arg::UNKNOWN.to_string())),
            place: None,
        }
    }

    pub(super) fn of_arg(arg: &Arg) -> Self {
        Self::of(&arg.text)
    }

    pub(super) fn at(place: Place) -> Self {
        Self { place: Some(place.clone()), ..Self::of(place.text()) }
    }

    pub(super) fn in_file(value: &Data) -> Option<Self> {
        value.text().map(|url| Self { place: Some(url.place()), ..Self::of(url) })
    }
}

impl Context<'_> {
    /// The first of these variables that is set.
    pub(super) fn endpoint(&self, names: &[&str]) -> Option<Endpoint> {
        names.iter().find_map(|name| self.variable(name)).map(Endpoint::of)
    }

    /// A fetch from `endpoint`, or else from the registry's default hosts.
    pub(super) fn fetch_from(
        &self,
        registry: impl Into<Fetch>,
        endpoint: Option<Endpoint>,
    ) -> Fetch {
        if endpoint.is_some() { registry.into().and_from(endpoint) } else { self.fetch(registry) }
    }
}

/// The last value of `key` in a file of `key = value` or `key "value"` lines, without its quotes.
pub(super) fn line_value(file: &Arc<SourceFile>, key: &str) -> Option<Place> {
    let values = file.lines().filter_map(|(line, span)| {
        let after_key =
            line.trim_start().trim_start_matches('"').strip_prefix(key)?.trim_start_matches('"');
        let rest = after_key
            .strip_prefix([' ', '\t', '='])?
            .trim_start_matches([' ', '\t', '=', '"', '\'']);
        let value = rest.split([' ', '\t', '"', '\'']).next()?;
        let start = span.end - rest.len();
        Some(file.place(Span::new(start, start + value.len())))
    });
    values.last()
}
