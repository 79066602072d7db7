//! Where a tool is told to fetch from.

use std::sync::Arc;

use super::{Fetch, Site};
use crate::address::Address;
use crate::registries::{Purpose, Registry};
use crate::repo::Toml;
use crate::shell::Arg;
use crate::source::{Place, SourceFile, Span};

/// A registry's address, from a flag, a variable or a file.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) address: Address,
    /// Only for a file: the others are in plain view in the command.
    pub(super) place: Option<Place>,
}

impl Setting {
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

    pub(super) fn in_toml(file: &Toml, url: &str) -> Self {
        Self { place: file.place_of(url), ..Self::of(url) }
    }
}

impl Site<'_> {
    /// The first of these variables that is set.
    pub(super) fn setting(&self, names: &[&str]) -> Option<Setting> {
        names.iter().find_map(|name| self.variable(name)).map(Setting::of)
    }

    /// A fetch from where `setting` says, or else from the registry's default hosts.
    pub(super) fn fetch_from(
        &self,
        registry: Registry,
        setting: Option<Setting>,
        purpose: Purpose,
    ) -> Fetch {
        match setting {
            Some(setting) => Fetch::from(registry).and_from([setting], purpose),
            None => self.fetch(registry, purpose),
        }
    }
}

impl Fetch {
    pub(super) fn and_from(
        self,
        settings: impl IntoIterator<Item = Setting>,
        purpose: Purpose,
    ) -> Self {
        settings
            .into_iter()
            .fold(self, |fetch, it| fetch.with_index(it.address, purpose).chosen_at(it.place))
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
