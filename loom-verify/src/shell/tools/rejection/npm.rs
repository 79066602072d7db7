use super::Rejection;
use crate::shell::Invocation;

/// With their aliases.
const SUBCOMMANDS: &[&str] = &[
    "access", "add", "add-user", "adduser", "approve-scripts", "audit", "author", "bin", "bugs",
    "cache", "ci", "cit", "clean-install", "clean-install-test", "completion", "config", "create",
    "ddp", "dedupe", "deny-scripts", "deprecate", "diff", "dist-tag", "dist-tags", "docs",
    "doctor", "edit", "exec", "explain", "explore", "find-dupes", "fund", "get", "help",
    "help-search", "hlep", "home", "hook", "ic", "info", "init", "innit", "install",
    "install-ci-test", "install-clean", "install-scripts", "install-test", "isntall",
    "isntall-clean", "issues", "it", "la", "link", "list", "ll", "ln", "login", "logout", "ls",
    "ogr", "org", "outdated", "owner", "pack", "ping", "pkg", "prefix", "profile", "prune",
    "publish", "query", "rb", "rebuild", "remove", "repo", "restart", "rm", "root", "rum", "run",
    "run-script", "sbom", "search", "set", "set-script", "show", "shrinkwrap", "sit", "stage",
    "star", "stars", "start", "stop", "team", "test", "token", "trust", "tst", "udpate",
    "undeprecate", "uninstall", "unlink", "unpublish", "unstar", "update", "upgrade", "urn",
    "verison", "version", "view", "whoami", "why", "x",
];

pub(super) fn rejection(invocation: &Invocation) -> Option<Rejection> {
    let word = invocation.args().first()?;
    let name = word.known().filter(|name| !name.starts_with('-'))?;
    // npm takes abbreviations and camel case.
    let folded = name.to_lowercase().replace('-', "");
    if SUBCOMMANDS.iter().copied().any(|it| it.replace('-', "").starts_with(&folded)) {
        return None;
    }
    let rejection = Rejection::no_subcommand("npm", word, &["install", "test"]);
    Some(match rejection.replacement {
        Some(_) => rejection,
        None => rejection
            .advising(format!("a script is run as `npm run {name}`"))
            .replaced_by(format!("run {}", word.place.text())),
    })
}
