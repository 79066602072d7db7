//! Builds a [`Config`] from `loom-plan.toml`, the environment and rule names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::address::Address;
use crate::repo::{ReadError, Repo};
use crate::rules::{self, Rule};
use crate::tools::Registry;
use crate::tools::hooks::HookManager;
use crate::wording::{closest, either};
use crate::{Config, Severity, Target};

const TARGET_VARIABLE: &str = "LOOM_PLAN_TARGET";
const SIZE_LIMIT: u64 = 1 << 20;

/// What is wrong with a setting.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    target: Option<String>,
    select: Option<Vec<String>>,
    #[serde(default)]
    ignore: Vec<String>,
    hooks_path: Option<String>,
    hook_manager: Option<String>,
    #[serde(default)]
    severity: BTreeMap<String, String>,
    #[serde(default)]
    registries: BTreeMap<String, Hosts>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a host or a URL, or a list of them")]
enum Hosts {
    One(String),
    Many(Vec<String>),
}

impl Config {
    /// The name of the file, which stands in the repository's top folder.
    pub const FILE_NAME: &str = "loom-plan.toml";

    /// The repository's file if it has one, with `LOOM_PLAN_TARGET` over its `target`.
    pub fn load(repo: &Repo) -> Result<Self, ConfigError> {
        let in_file =
            |problem: &dyn fmt::Display| ConfigError(format!("{}: {problem}", Self::FILE_NAME));
        let mut config = match repo.load(&repo.top().join(Self::FILE_NAME), SIZE_LIMIT) {
            Ok(file) => file.slice(file.content()).parse().map_err(|error| in_file(&error))?,
            Err(ReadError::Absent) => Self::default(),
            Err(problem) => return Err(in_file(&format_args!("it {problem}"))),
        };
        if let Some(name) = std::env::var(TARGET_VARIABLE).ok().filter(|name| !name.is_empty()) {
            config.set_target(
                name.parse().map_err(|error| ConfigError(format!("{TARGET_VARIABLE}: {error}")))?,
            );
        }
        Ok(config)
    }

    /// Runs only these rules or groups, and the rules that say what could not be read.
    pub fn select(&mut self, names: &[impl AsRef<str>]) -> Result<(), ConfigError> {
        self.selected = Some(rule_ids(names)?);
        self.ignored.retain(|id| !names.iter().any(|name| name.as_ref() == *id));
        Ok(())
    }

    /// Leaves out these rules or groups as well.
    pub fn ignore(&mut self, names: &[impl AsRef<str>]) -> Result<(), ConfigError> {
        self.ignored.extend(rule_ids(names)?);
        Ok(())
    }
}

impl FromStr for Config {
    type Err = ConfigError;

    /// Reads the text of a `loom-plan.toml`.
    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let written: Written = toml::from_str(text).map_err(|error| {
            // The library's own report quotes the line, which may hold a registry's password.
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            ConfigError(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        let mut config = Self {
            target: written.target.as_deref().map(str::parse).transpose()?,
            hooks_path: written.hooks_path.map(inside_repository).transpose()?,
            hook_manager: written
                .hook_manager
                .map(|name| one_of("hook manager", &name, HookManager::ALL, HookManager::name))
                .transpose()?,
            selected: written.select.as_deref().map(rule_ids).transpose()?,
            ignored: rule_ids(&written.ignore)?,
            ..Self::default()
        };
        // A group comes first, so that a rule's own entry wins.
        let mut severities: Vec<(&String, &String)> = written.severity.iter().collect();
        severities.sort_by_key(|(name, _)| Rule::find(name).is_some());
        for (name, severity) in severities {
            let severity = one_of("severity", severity, Severity::ALL, Severity::as_str)?;
            config.severities.extend(rule_ids(&[name])?.into_iter().map(|id| (id, severity)));
        }
        for (key, hosts) in written.registries {
            let registry = one_of("registry", &key, Registry::all(), |it: Registry| it.key)?;
            config.registries.set(registry, hosts.resolve(&key)?);
        }
        Ok(config)
    }
}

impl Hosts {
    fn resolve(self, key: &str) -> Result<Vec<String>, ConfigError> {
        let urls = match self {
            Self::One(url) => vec![url],
            Self::Many(urls) => urls,
        };
        let hosts: Option<Vec<String>> =
            urls.iter().map(|url| Address::of_url(url).host()).collect();
        let problem = || ConfigError(format!("`registries.{key}` must name hosts on the network"));
        hosts.filter(|hosts| !hosts.is_empty()).ok_or_else(problem)
    }
}

impl FromStr for Target {
    type Err = ConfigError;

    fn from_str(name: &str) -> Result<Self, ConfigError> {
        one_of("target", name, [Self::Sandbox, Self::Confined], Self::as_str)
    }
}

/// An untrusted checkout's config must not widen what is read.
fn inside_repository(folder: String) -> Result<String, ConfigError> {
    if folder.is_empty()
        || folder.starts_with(['/', '~'])
        || folder.split('/').any(|name| name == "..")
    {
        return Err(ConfigError(
            "`hooks-path` must name a folder inside the repository".to_owned(),
        ));
    }
    Ok(folder)
}

fn one_of<T: Copy>(
    what: &str,
    name: &str,
    all: impl AsRef<[T]>,
    name_of: fn(T) -> &'static str,
) -> Result<T, ConfigError> {
    let all = || all.as_ref().iter().copied();
    let unknown =
        || ConfigError(format!("`{name}` is no {what}; use {}", either(all().map(name_of))));
    all().find(|&value| name_of(value) == name).ok_or_else(unknown)
}

fn rule_ids(names: &[impl AsRef<str>]) -> Result<BTreeSet<&'static str>, ConfigError> {
    let mut ids = BTreeSet::new();
    for name in names.iter().map(AsRef::as_ref) {
        let mut named = rules::named(name).map(Rule::id).peekable();
        if named.peek().is_none() {
            let advice = match &near_names(name)[..] {
                [] => "`loom-plan rules` lists them".to_owned(),
                near => format!("did you mean {}?", either(near)),
            };
            return Err(ConfigError(format!("`{name}` is no rule or group; {advice}")));
        }
        ids.extend(named);
    }
    Ok(ids)
}

/// The name that `unknown` is a slip for, or else those that share the most words with it.
fn near_names(unknown: &str) -> Vec<&'static str> {
    if let Some(meant) = closest(unknown, rules::names()) {
        return vec![meant];
    }
    let unknown = unknown.to_lowercase();
    let words = Vec::from_iter(unknown.split(['-', '_', ' ']).filter(|word| word.len() > 1));
    let shared = |name: &str| {
        let has = |word: &str| {
            name.split('-').any(|own| own.starts_with(word))
                || closest(word, name.split('-')).is_some()
        };
        words.iter().filter(|word| has(word)).count()
    };
    let most = rules::names().map(shared).max().unwrap_or_default();
    rules::names().filter(|name| 2 * most >= words.len().max(1) && shared(name) == most).collect()
}
