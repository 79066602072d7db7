//! git and gh.

use super::{Fetch, Need, Site};
use crate::address::Address;
use crate::shell::Grammar;

const GIT: Grammar = Grammar::new(&["-C", "-c", "--git-dir", "--work-tree", "--namespace"]);
const TRANSFER: Grammar = Grammar::new(&[
    "-b", "--branch", "--depth", "-o", "--origin", "-c", "--config", "--filter", "--reference",
    "-j", "--jobs", "--template", "--shallow-since", "--deepen", "--separate-git-dir", "-u",
    "--upload-pack", "-s", "--strategy", "-X", "--name",
]);
const GH_OFFLINE: [&str; 6] = ["help", "config", "version", "completion", "alias", "licenses"];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let fetch = match site.program() {
        "git" if !site.is_query() => git(site),
        "gh" if !site.is_query() => gh(site),
        _ => None,
    };
    fetch.into_iter().map(Need::from).collect()
}

fn git(site: &Site<'_>) -> Option<Fetch> {
    let top = site.options(GIT.stopping_at_operand());
    let subcommand = top.operand(0)?;
    let grammar = if subcommand == "clone" {
        TRANSFER
    } else {
        Grammar::new(&["--depth", "--deepen", "-j", "--jobs", "-o", "-b"])
    };
    let options = grammar.read(&top.operands[1..]);
    let operand = |index: usize| options.operands.get(index).map(|arg| arg.text.as_str());
    let fetch = Fetch::of("from a git remote");
    match (subcommand, operand(0)) {
        ("clone", url) => {
            Some(fetch.with_address(url.map_or(Address::Unknown, Address::of_location)))
        }
        ("ls-remote", Some(url)) if url.contains("://") => {
            Some(fetch.with_address(Address::of_location(url)))
        }
        ("fetch" | "pull" | "push" | "ls-remote", remote) => {
            Some(fetch.with_address(remote_address(site, remote.unwrap_or("origin"))).doubtful())
        }
        ("submodule", Some("add")) => {
            Some(fetch.with_address(Address::of_location(operand(1)?)).doubtful())
        }
        ("submodule", Some("update")) => {
            Some(submodules(site)?.into_iter().fold(fetch, Fetch::with_address).doubtful())
        }
        _ => None,
    }
}

fn remote_address(site: &Site<'_>, remote: &str) -> Address {
    if remote.contains([':', '/']) || remote.starts_with('.') {
        return Address::of_location(remote);
    }
    site.repo.remote_url(remote).map_or(Address::Unknown, |url| Address::of_location(&url))
}

/// A relative URL starts from the repository's own remote.
fn submodules(site: &Site<'_>) -> Option<Vec<Address>> {
    let file = site.repo.read(&site.repo.top().join(".gitmodules"))?;
    let urls = file
        .lines()
        .filter_map(|(line, _)| line.split_once('=').filter(|(key, _)| key.trim() == "url"));
    let address = |url: &str| {
        if url.starts_with("..") {
            remote_address(site, "origin")
        } else {
            Address::of_location(url)
        }
    };
    Some(urls.map(|(_, url)| address(url.trim())).collect())
}

fn gh(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&["-R", "--repo", "--hostname"]));
    let host =
        options.value(&["--hostname"]).map(|arg| arg.text.as_str()).or(site.variable("GH_HOST"));
    let address =
        Address::of_url(host.filter(|host| *host != "github.com").unwrap_or("api.github.com"));
    (!GH_OFFLINE.contains(&options.operand(0)?))
        .then(|| Fetch::of("from GitHub").with_address(address).doubtful())
}
