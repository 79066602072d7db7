//! `--config` and `.cargo/config.toml`.

use std::path::Path;
use std::sync::Arc;

use crate::needs::setting::Setting;
use crate::needs::{Fetch, Site, is_on};
use crate::registries::{Purpose, Registry};
use crate::repo::{FileFormat, Toml};
use crate::shell::Options;
use crate::source::SourceFile;

const DEFAULT_SOURCE: &str = "crates-io";
const MOST_REPLACEMENTS: usize = 8;

pub(super) struct CargoConfig {
    /// The strongest first, each with whether it is a file.
    layers: Vec<(Arc<Toml>, bool)>,
}

impl CargoConfig {
    /// The search starts in the current folder, wherever the manifest is.
    pub(super) fn read(site: &Site<'_>, options: &Options, folder: Option<&Path>) -> Self {
        let on_line = options.values(&["--config"]).filter_map(|arg| {
            let value = arg.known()?;
            match Toml::parse(&SourceFile::new("--config", value)) {
                Ok(inline) => Some((Arc::new(inline), false)),
                Err(_) => Some((site.repo.parsed(&site.invocation.resolve(value)?)?, true)),
            }
        });
        let mut layers: Vec<(Arc<Toml>, bool)> = on_line.collect();
        layers.reverse();
        let folders = folder.into_iter().flat_map(|folder| site.repo.upwards(folder));
        let paths =
            folders.flat_map(|it| [it.join(".cargo/config"), it.join(".cargo/config.toml")]);
        layers.extend(
            paths
                .filter(|path| site.worktree_has(path))
                .filter_map(|path| Some((site.repo.parsed(&path)?, true))),
        );
        Self { layers }
    }

    pub(super) fn is_offline(&self, site: &Site<'_>) -> bool {
        let in_file =
            || self.layers.iter().find_map(|(layer, _)| layer.get(&["net", "offline"])?.as_bool());
        site.variable("CARGO_NET_OFFLINE").map(is_on).or_else(in_file).unwrap_or(false)
    }

    pub(super) fn moves_output(&self, site: &Site<'_>) -> bool {
        site.variable("CARGO_TARGET_DIR").or_else(|| self.text(&["build", "target-dir"])).is_some()
    }

    /// The subcommand that an alias starts with.
    pub(super) fn alias(&self, name: &str) -> Option<&str> {
        let value = self.layers.iter().find_map(|(layer, _)| layer.get(&["alias", name]))?;
        value.get(0).unwrap_or(value).as_str()?.split_whitespace().next()
    }

    /// A fetch from the named registry or else the default one, after source replacement.
    pub(super) fn fetch(&self, site: &Site<'_>, registry: Option<&str>, purpose: Purpose) -> Fetch {
        let replacement = |name: &&str| self.text(&["source", name, "replace-with"]);
        let chain = std::iter::successors(Some(registry.unwrap_or(DEFAULT_SOURCE)), replacement);
        let name = chain.take(MOST_REPLACEMENTS).last().unwrap_or(DEFAULT_SOURCE);
        if name == DEFAULT_SOURCE {
            let protocol = site.variable("CARGO_REGISTRIES_CRATES_IO_PROTOCOL");
            return match protocol.or_else(|| self.text(&["registries", name, "protocol"])) {
                Some("git") if purpose == Purpose::Index => {
                    Fetch::from(Registry::Crates).with_hosts(["github.com"])
                }
                Some("git") => {
                    site.fetch(Registry::Crates, Purpose::Files).with_hosts(["github.com"])
                }
                _ => site.fetch(Registry::Crates, purpose),
            };
        }
        if ["directory", "local-registry"]
            .iter()
            .any(|kind| self.text(&["source", name, kind]).is_some())
        {
            return Registry::Crates.into();
        }
        let variable = format!("CARGO_REGISTRIES_{}_INDEX", name.to_uppercase().replace('-', "_"));
        let setting = (site.setting(&[&variable]))
            .or_else(|| self.setting(&["source", name, "registry"]))
            .or_else(|| self.setting(&["registries", name, "index"]))
            .unwrap_or(Setting::UNKNOWN);
        site.fetch_from(Registry::Crates, Some(setting), purpose)
    }

    /// Whether a git dependency on `host` is replaced by a vendored copy.
    pub(super) fn vendors_git(&self, host: &str) -> bool {
        let tables = self.layers.iter().filter_map(|(layer, _)| layer.get(&["source"])?.as_table());
        tables.flat_map(|table| table.values()).any(|source| {
            source.get("replace-with").is_some()
                && source
                    .get("git")
                    .and_then(|url| url.as_str())
                    .is_some_and(|url| url.contains(host))
        })
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.layers.iter().find_map(|(layer, _)| layer.text(keys))
    }

    fn setting(&self, keys: &[&str]) -> Option<Setting> {
        self.layers.iter().find_map(|(layer, is_file)| {
            let url = layer.text(keys)?;
            Some(if *is_file { Setting::in_toml(layer, url) } else { Setting::of(url) })
        })
    }
}
