//! What pre-commit and lefthook fetch for themselves.

use super::{Asset, Fetch, Need, Site};
use crate::address::Address;
use crate::registries::{Purpose, Registry};
use crate::repo::{PreCommitConfig, PreCommitHook};
use crate::shell::tools::{Lefthook, PreCommit};
use crate::source::Text;

const REGISTRIES: [(&str, Registry); 5] = [
    ("python", Registry::Pypi),
    ("node", Registry::Npm),
    ("golang", Registry::Go),
    ("rust", Registry::Crates),
    ("ruby", Registry::RubyGems),
];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let fetches = pre_commit(site).into_iter().flatten().chain(lefthook(site));
    fetches.map(Need::from).collect()
}

fn pre_commit(site: &Site<'_>) -> Option<Vec<Fetch>> {
    let command = PreCommit::read(site.invocation)?;
    let installs_all =
        command.subcommand() == "install-hooks" || command.options.has(&["--install-hooks"]);
    if command.subcommand() == "autoupdate" {
        return Some(vec![repositories(&*command.config(site.repo)?)]);
    }
    let config = (installs_all || command.runs_hooks()).then(|| command.config(site.repo))??;
    // A remote hook's language stands in its own repository, and is mostly Python.
    let clones = repositories(&config)
        .sometimes(site.registries.hosts(Registry::Pypi, Purpose::Everything))
        .unless_cached(Asset::Tool("the repositories of pre-commit".into()));
    let hooks = config.repos.iter().flat_map(|repo| &repo.hooks);
    let environments =
        hooks.filter(|it| installs_all || command.runs(it)).filter_map(|it| environment(site, it));
    Some([clones].into_iter().chain(environments).collect())
}

/// Each is cloned, even if none of its hooks is to run.
fn repositories(config: &PreCommitConfig) -> Fetch {
    cloning("its hook repositories", config.repos.iter().filter_map(|repo| repo.url.as_ref()))
}

/// A Python environment needs the registry even with nothing to install.
fn environment(site: &Site<'_>, hook: &PreCommitHook) -> Option<Fetch> {
    let language = hook.language.as_ref()?;
    let (name, registry) = REGISTRIES.into_iter().find(|(name, _)| *name == language.as_str())?;
    let cache = Asset::Tool(format!("the {name} environment of the hook {}", hook.id));
    let fetch = site.fetch(registry, Purpose::Everything).chosen_at([language.place()]);
    (name == "python" || !hook.additional_dependencies.is_empty())
        .then(|| fetch.unless_cached(cache))
}

fn lefthook(site: &Site<'_>) -> Option<Fetch> {
    let command = Lefthook::read(site.invocation)?;
    let syncs = command.hook().is_some() || command.options.operand(0) == Some("install");
    let config = syncs.then(|| command.config(site.repo))?;
    let remotes = config.get("remotes").items();
    let urls = remotes.iter().filter_map(|(_, remote)| remote.get("git_url").text());
    Some(cloning("its remote settings", urls).soft())
}

fn cloning<'a>(what: &'static str, urls: impl Iterator<Item = &'a Text>) -> Fetch {
    urls.fold(Fetch::of(what), |fetch, url| {
        let known = fetch.hosts.len();
        let fetch = fetch.with_address(Address::of_location(url));
        let is_new = fetch.hosts.len() > known;
        fetch.chosen_at(is_new.then(|| url.place()))
    })
}
