//! Each manager's subcommands and valued options.

use super::manager::Manager;
use crate::shell::Invocation;
use crate::tools::Grammar;
use crate::tools::Rejection;

const NPM_VALUED: &[&str] = &[
    "-C", "--prefix", "-w", "--workspace", "--registry", "--cache", "--userconfig",
    "--globalconfig", "--loglevel", "--omit", "--include", "--only", "--tag", "--package", "-c",
    "--call", "--script-shell", "--audit-level", "--before", "--install-strategy", "--location",
    "--access", "--otp", "--scope", "--depth", "--pack-destination", "--node-options", "--cpu",
    "--os", "--libc", "--fetch-retries", "--fetch-timeout", "--proxy", "--https-proxy",
    "--maxsockets", "--lockfile-version",
];
const NPX_VALUED: &[&str] = &[
    "-p", "--package", "-c", "--call", "-C", "--prefix", "-w", "--workspace", "--registry",
    "--cache", "--userconfig", "--loglevel", "--shell", "--script-shell", "--node-options",
];
const PNPM_VALUED: &[&str] = &[
    "-C", "--dir", "--prefix", "-F", "--filter", "--filter-prod", "--registry", "--package",
    "--reporter", "--loglevel", "--store-dir", "--virtual-store-dir", "--modules-dir",
    "--lockfile-dir", "--workspace-concurrency", "--network-concurrency", "--child-concurrency",
    "--resume-from", "--allow-build", "--audit-level", "--depth", "--test-pattern",
    "--package-import-method", "--node-linker", "--pack-destination",
];
const YARN_VALUED: &[&str] = &[
    "--cwd", "--registry", "-p", "--package", "--cache-folder", "--modules-folder",
    "--global-folder", "--network-timeout", "--network-concurrency", "--mutex", "--mode",
    "--use-yarnrc", "--proxy", "--https-proxy", "--level", "--groups",
];
const BUN_VALUED: &[&str] = &[
    "--cwd", "-F", "--filter", "--registry", "-p", "--package", "--print", "-e", "--eval", "-r",
    "--preload", "--env-file", "--backend", "--cache-dir", "--linker", "--omit", "--shell", "-d",
    "--define", "-l", "--loader", "--port", "--conditions", "--tsconfig-override", "--elide-lines",
    "--network-concurrency", "--concurrent-scripts",
];

pub(super) const NPX: Grammar = Grammar::new(NPX_VALUED);
pub(super) const YARN_FOREACH: Grammar =
    Grammar::new(&["--include", "--exclude", "--from", "-j", "--jobs"]);

// In these lists a subcommand's aliases follow it, after slashes.
const NPM: &[&str] = &[
    "install/i/in/ins/inst/insta/instal/isnt/isnta/isntal/isntall/add",
    "ci/clean-install/ic/install-clean/isntall-clean",
    "install-test/it",
    "install-ci-test/cit/clean-install-test/sit",
    "run/run-script/rum/urn",
    "test/t/tst",
    "exec/x",
    "init/innit",
    "create",
    "update/up/upgrade/udpate",
    "uninstall/unlink/remove/rm/r/un",
    "view/info/show/v",
    "ls/list",
    "rebuild/rb",
    "dedupe/ddp",
    "search/find/s/se",
    "link/ln",
    "explain/why",
    "config/c",
];
const PNPM: &[&str] = &[
    "install/i", "add", "ci/clean-install/ic/install-clean", "install-test/it", "run/run-script",
    "test/t/tst", "exec", "dlx", "create", "init", "update/up/upgrade",
    "uninstall/remove/rm/un/uni", "view/info/show/v", "ls/list/ll/la", "rebuild/rb", "link/ln",
    "unlink", "search", "config/c", "approve-builds", "audit", "bin", "cache", "dedupe", "deploy",
    "doctor", "env", "fetch", "get", "help", "ignored-builds", "import", "licenses", "login",
    "logout", "outdated", "pack", "patch", "patch-commit", "patch-remove", "ping", "pkg", "prune",
    "publish", "root", "self-update", "set", "setup", "store", "version", "whoami", "why",
];
const YARN: &[&str] = &[
    "install",
    "add",
    "run",
    "exec",
    "dlx",
    "create",
    "init",
    "update/up/upgrade/upgrade-interactive",
    "uninstall/remove",
    "view/info",
    "ls/list",
    "audit",
    "autoclean",
    "bin",
    "cache",
    "check",
    "config",
    "constraints",
    "dedupe",
    "explain",
    "help",
    "import",
    "licenses",
    "link",
    "login",
    "logout",
    "node",
    "npm",
    "outdated",
    "owner",
    "pack",
    "patch",
    "patch-commit",
    "plugin",
    "policies",
    "publish",
    "rebuild",
    "search",
    "set",
    "tag",
    "team",
    "unlink",
    "unplug",
    "version",
    "versions",
    "why",
    "workspaces",
];
const BUN: &[&str] = &[
    "install/i", "add/a", "ci", "run", "x", "exec", "create/c", "init", "update",
    "uninstall/remove/rm", "view/info", "audit", "build", "completions", "help", "link",
    "outdated", "patch", "pm", "publish", "repl", "test", "unlink", "upgrade", "why",
];

pub(super) fn grammar(manager: Manager) -> Grammar {
    Grammar::new(match manager {
        Manager::Npm => NPM_VALUED,
        Manager::Pnpm => PNPM_VALUED,
        Manager::Yarn => YARN_VALUED,
        Manager::Bun => BUN_VALUED,
    })
}

/// The full name of the subcommand `word`. Nothing if the manager would look for a script.
pub(super) fn builtin(manager: Manager, word: &str) -> Option<&str> {
    let subcommands = match manager {
        Manager::Npm => NPM,
        Manager::Pnpm => PNPM,
        Manager::Yarn => YARN,
        Manager::Bun => BUN,
    };
    let names = subcommands.iter().find(|names| names.split('/').any(|name| name == word));
    names.and_then(|names| names.split('/').next()).or((manager == Manager::Npm).then_some(word))
}

/// With their aliases.
const ALL_OF_NPM: &[&str] = &[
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

pub(super) fn npm_rejection(invocation: &Invocation) -> Option<Rejection> {
    let word = invocation.args().first()?;
    let name = word.known().filter(|name| !name.starts_with('-'))?;
    // npm takes abbreviations and camel case.
    let folded = name.to_lowercase().replace('-', "");
    if ALL_OF_NPM.iter().copied().any(|it| it.replace('-', "").starts_with(&folded)) {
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
