//! What `pip install` and `uv pip install` are asked for, on the command line and in `-r` files.

use std::path::Path;

use crate::address::Address;
use crate::needs::setting::Setting;
use crate::needs::{Asset, Fetch, Site};
use crate::registries::{Purpose, Registry};
use crate::repo::paths;
use crate::shell::Options;
use crate::source::Span;

const DEEPEST_INCLUDE: usize = 4;
const MOST_FILES: usize = 64;

#[derive(Default)]
pub(super) struct Requirements {
    /// Each package, path and `-r` file, as written.
    wanted: Vec<String>,
    /// The index line of a `-r` file.
    pub(super) index: Option<Setting>,
    extra_indexes: Vec<Setting>,
    /// Git and archive URLs.
    direct: Vec<Setting>,
    has_no_index: bool,
    /// Whether everything asked for is at hand, with nothing to build in isolation.
    is_local: bool,
    files_read: usize,
}

impl Requirements {
    pub(super) fn read(site: &Site<'_>, options: &Options, packages: &[crate::shell::Arg]) -> Self {
        let named = || {
            packages.iter().chain(options.values(&["-e", "--editable"])).map(|it| it.text.as_str())
        };
        let files = || {
            options.values(&["-r", "--requirement", "--requirements"]).map(|it| it.text.as_str())
        };
        let builds_in_place = options.has(&["--no-build-isolation"]);
        let is_at_hand = |it: &str| {
            !it.contains("://")
                && (it.ends_with(".whl") || builds_in_place && it.starts_with(['.', '/']))
        };
        let mut requirements = Self {
            wanted: named().chain(files()).map(str::to_owned).collect(),
            extra_indexes: options.values(&["--extra-index-url"]).map(Setting::of_arg).collect(),
            direct: named().filter_map(direct_url).map(Setting::of).collect(),
            has_no_index: options.has(&["--no-index"]),
            is_local: named().next().is_some()
                && named().all(is_at_hand)
                && files().next().is_none(),
            ..Self::default()
        };
        for path in files().filter_map(|file| site.invocation.resolve(file)) {
            requirements.include(site, &path, DEEPEST_INCLUDE);
        }
        requirements
    }

    /// What the install leaves behind, so that the same install later has nothing to do.
    pub(super) fn assets(&self, site: &Site<'_>) -> Vec<Asset> {
        let folder = site.folder().map(Path::to_path_buf).unwrap_or_default();
        self.wanted
            .iter()
            .map(|it| Asset::Package(Registry::Pypi, folder.clone(), it.clone()))
            .collect()
    }

    /// `from_index` is the fetch from the main index, which the tool's own settings choose.
    pub(super) fn fetch(&self, site: &Site<'_>, options: &Options, from_index: Fetch) -> Fetch {
        let is_forced = options.has(&["-U", "--upgrade", "--force-reinstall", "--reinstall"])
            || self.wanted.iter().any(|it| it.starts_with('.'));
        let is_satisfied = !is_forced
            && !self.wanted.is_empty()
            && self.assets(site).iter().all(|it| site.supply.has(it));
        if is_satisfied || self.is_local {
            return Registry::Pypi.into();
        }
        let indexes = from_index.and_from(self.extra_indexes.iter().cloned(), Purpose::Everything);
        let fetch = if self.has_no_index { Registry::Pypi.into() } else { indexes };
        fetch.and_from(self.direct.iter().cloned(), Purpose::Files)
    }

    fn include(&mut self, site: &Site<'_>, path: &Path, depth: usize) {
        self.files_read += 1;
        let Some(file) =
            site.repo.read(path).filter(|_| depth > 0 && self.files_read <= MOST_FILES)
        else {
            return;
        };
        for (line, span) in file.lines() {
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            let (option, value) = line.trim_start().split_once([' ', '=']).unwrap_or((line, ""));
            let end = span.start + line.len();
            let setting = |url: &str| Setting::at(file.place(Span::new(end - url.len(), end)));
            match (option, value.trim_start()) {
                ("-i" | "--index-url", url) => self.index = Some(setting(url)),
                ("--extra-index-url", url) => self.extra_indexes.push(setting(url)),
                ("--no-index", _) => self.has_no_index = true,
                ("-r" | "--requirement", other) => {
                    self.include(
                        site,
                        &paths::join(path.parent().unwrap_or(path), other),
                        depth - 1,
                    );
                }
                _ if option.starts_with('#') => {}
                _ => self.direct.extend(
                    direct_url(line)
                        .map(|url| Setting { address: Address::of_url(url), ..setting(line) }),
                ),
            }
        }
    }
}

/// The URL in `git+https://...`, `name @ https://...` and their like.
fn direct_url(requirement: &str) -> Option<&str> {
    let word = requirement.split_whitespace().find(|word| word.contains("://"))?;
    let scheme = word[..word.find("://")?].rfind(['@', '=']).map_or(0, |at| at + 1);
    Some(&word[scheme..])
}
