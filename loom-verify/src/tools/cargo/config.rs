//! `--config` and `.cargo/config.toml`.

use std::path::Path;
use std::sync::Arc;

use super::CRATES;
use crate::repo::{Data, FileFormat, Reader};
use crate::shell::Invocation;
use crate::source::SourceFile;
use crate::tools::fetch::Endpoint;
use crate::tools::needs::is_on;
use crate::tools::{Context, Fetch, Options, Purpose};

const DEFAULT_SOURCE: &str = "crates-io";
/// Stands for the file of a setting that is on the command line.
const INLINE: &str = "--config";
const MOST_REPLACEMENTS: usize = 8;

pub(super) struct CargoConfig {
    /// The strongest first.
    layers: Vec<Arc<Toml>>,
    /// How many of them the command line gives.
    on_line: usize,
}

/// The file's older name has no extension.
struct Toml(Data);

impl FileFormat for Toml {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        Data::from_toml(file).map(Self)
    }
}

impl CargoConfig {
    /// The search starts in the current folder, wherever the manifest is.
    pub(super) fn read(
        invocation: &Invocation,
        repo: &Reader<'_>,
        options: &Options,
        folder: Option<&Path>,
    ) -> Self {
        let on_line = options.values(&["--config"]).filter_map(|arg| {
            let value = arg.known()?;
            match Toml::parse(&SourceFile::new(INLINE, value)) {
                Ok(inline) => Some(Arc::new(inline)),
                Err(_) => repo.parsed(&invocation.resolve(value)?),
            }
        });
        let mut layers: Vec<Arc<Toml>> = on_line.collect();
        layers.reverse();
        let on_line = layers.len();
        let folders = folder.into_iter().flat_map(|folder| repo.upwards(folder));
        let paths =
            folders.flat_map(|it| [it.join(".cargo/config"), it.join(".cargo/config.toml")]);
        layers.extend(
            paths.filter(|path| repo.worktree_has(path)).filter_map(|path| repo.parsed(&path)),
        );
        Self { layers, on_line }
    }

    pub(super) fn is_offline(&self, cx: &Context<'_>) -> bool {
        let in_file = || self.get(&["net", "offline"]).map(Data::is_true);
        cx.variable("CARGO_NET_OFFLINE").map(is_on).or_else(in_file).unwrap_or(false)
    }

    /// Whether a file says so, and not just this command.
    pub(super) fn is_always_offline(&self) -> bool {
        self.layers[self.on_line..].iter().any(|it| it.0.at(&["net", "offline"]).is_true())
    }

    pub(super) fn moves_output(&self, cx: &Context<'_>) -> bool {
        cx.variable("CARGO_TARGET_DIR").or_else(|| self.text(&["build", "target-dir"])).is_some()
    }

    /// The words that an alias stands for.
    pub(super) fn alias(&self, name: &str) -> Option<Vec<&str>> {
        let alias = self.get(&["alias", name])?;
        Some(match alias.as_str() {
            Some(line) => line.split_whitespace().collect(),
            None => alias.texts().map(|word| word.as_str()).collect(),
        })
    }

    /// A fetch from the named registry or else the default one, after source replacement.
    pub(super) fn fetch(
        &self,
        cx: &Context<'_>,
        registry: Option<&str>,
        purpose: Purpose,
    ) -> Fetch {
        let replacement = |name: &&str| self.text(&["source", name, "replace-with"]);
        let chain = std::iter::successors(Some(registry.unwrap_or(DEFAULT_SOURCE)), replacement);
        let name = chain.take(MOST_REPLACEMENTS).last().unwrap_or(DEFAULT_SOURCE);
        if name == DEFAULT_SOURCE {
            let protocol = cx.variable("CARGO_REGISTRIES_CRATES_IO_PROTOCOL");
            return match protocol.or_else(|| self.text(&["registries", name, "protocol"])) {
                Some("git") if purpose == Purpose::Index => {
                    CRATES.only(purpose).with_hosts(["github.com"])
                }
                Some("git") => cx.fetch(CRATES.only(Purpose::Files)).with_hosts(["github.com"]),
                _ => cx.fetch(CRATES.only(purpose)),
            };
        }
        if ["directory", "local-registry"]
            .iter()
            .any(|kind| self.text(&["source", name, kind]).is_some())
        {
            return CRATES.into();
        }
        let variable = format!("CARGO_REGISTRIES_{}_INDEX", name.to_uppercase().replace('-', "_"));
        let endpoint = (cx.endpoint(&[&variable]))
            .or_else(|| self.endpoint(&["source", name, "registry"]))
            .or_else(|| self.endpoint(&["registries", name, "index"]))
            .unwrap_or(Endpoint::UNKNOWN);
        cx.fetch_from(CRATES.only(purpose), Some(endpoint))
    }

    /// Whether a git dependency on `host` is replaced by a vendored copy.
    pub(super) fn vendors_git(&self, host: &str) -> bool {
        let mut sources = self.layers.iter().flat_map(|layer| layer.0.get("source").entries());
        sources.any(|(_, source)| {
            !source.get("replace-with").is_absent()
                && source.get("git").as_str().is_some_and(|url| url.contains(host))
        })
    }

    fn get(&self, keys: &[&str]) -> Option<&Data> {
        self.layers.iter().find_map(|layer| layer.0.at(keys).present())
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    fn endpoint(&self, keys: &[&str]) -> Option<Endpoint> {
        let mut endpoint = Endpoint::in_file(self.get(keys)?)?;
        endpoint.place.take_if(|place| place.file.path() == INLINE);
        Some(endpoint)
    }
}
