//! Each manager's subcommands and valued options.

use super::manager::Manager;
use crate::shell::Invocation;
use crate::tools::{Grammar, Rejection};

pub(super) const NPX: Grammar = Grammar::new(&[
    "-p", "--package", "-c", "--call", "-C", "--prefix", "-w", "--workspace", "--registry",
    "--cache", "--userconfig", "--loglevel", "--shell", "--script-shell", "--node-options",
]);
pub(super) const YARN_FOREACH: Grammar =
    Grammar::new(&["--include", "--exclude", "--from", "-j", "--jobs"]);

struct Vocabulary {
    /// The options that take a value.
    valued: &'static [&'static str],
    /// Subcommands, each before its aliases.
    aliased: &'static [&'static [&'static str]],
    /// Those without an alias. npm takes every word for one.
    others: &'static [&'static str],
}

const NPM: Vocabulary = Vocabulary {
    valued: &[
        "-C", "--prefix", "-w", "--workspace", "--registry", "--cache", "--userconfig",
        "--globalconfig", "--loglevel", "--omit", "--include", "--only", "--tag", "--package",
        "-c", "--call", "--script-shell", "--audit-level", "--before", "--install-strategy",
        "--location", "--access", "--otp", "--scope", "--depth", "--pack-destination",
        "--node-options", "--cpu", "--os", "--libc", "--fetch-retries", "--fetch-timeout",
        "--proxy", "--https-proxy", "--maxsockets", "--lockfile-version",
    ],
    aliased: &[
        &[
            "install", "i", "in", "ins", "inst", "insta", "instal", "isnt", "isnta", "isntal",
            "isntall", "add",
        ],
        &["ci", "clean-install", "ic", "install-clean", "isntall-clean"],
        &["install-test", "it"],
        &["install-ci-test", "cit", "clean-install-test", "sit"],
        &["run", "run-script", "rum", "urn"],
        &["test", "t", "tst"],
        &["exec", "x"],
        &["init", "innit"],
        &["update", "up", "upgrade", "udpate"],
        &["uninstall", "unlink", "remove", "rm", "r", "un"],
        &["view", "info", "show", "v"],
        &["ls", "list"],
        &["rebuild", "rb"],
        &["dedupe", "ddp"],
        &["search", "find", "s", "se"],
        &["link", "ln"],
        &["explain", "why"],
        &["config", "c"],
    ],
    others: &[],
};
const PNPM: Vocabulary = Vocabulary {
    valued: &[
        "-C", "--dir", "--prefix", "-F", "--filter", "--filter-prod", "--registry", "--package",
        "--reporter", "--loglevel", "--store-dir", "--virtual-store-dir", "--modules-dir",
        "--lockfile-dir", "--workspace-concurrency", "--network-concurrency",
        "--child-concurrency", "--resume-from", "--allow-build", "--audit-level", "--depth",
        "--test-pattern", "--package-import-method", "--node-linker", "--pack-destination",
    ],
    aliased: &[
        &["install", "i"],
        &["ci", "clean-install", "ic", "install-clean"],
        &["install-test", "it"],
        &["run", "run-script"],
        &["test", "t", "tst"],
        &["update", "up", "upgrade"],
        &["uninstall", "remove", "rm", "un", "uni"],
        &["view", "info", "show", "v"],
        &["ls", "list", "ll", "la"],
        &["rebuild", "rb"],
        &["link", "ln"],
        &["config", "c"],
    ],
    others: &[
        "add", "exec", "dlx", "create", "init", "unlink", "search", "approve-builds", "audit",
        "bin", "cache", "dedupe", "deploy", "doctor", "env", "fetch", "get", "help",
        "ignored-builds", "import", "licenses", "login", "logout", "outdated", "pack", "patch",
        "patch-commit", "patch-remove", "ping", "pkg", "prune", "publish", "root", "self-update",
        "set", "setup", "store", "version", "whoami", "why",
    ],
};
const YARN: Vocabulary = Vocabulary {
    valued: &[
        "--cwd", "--registry", "-p", "--package", "--cache-folder", "--modules-folder",
        "--global-folder", "--network-timeout", "--network-concurrency", "--mutex", "--mode",
        "--use-yarnrc", "--proxy", "--https-proxy", "--level", "--groups",
    ],
    aliased: &[
        &["update", "up", "upgrade", "upgrade-interactive"],
        &["uninstall", "remove"],
        &["view", "info"],
        &["ls", "list"],
    ],
    others: &[
        "install", "add", "run", "exec", "dlx", "create", "init", "audit", "autoclean", "bin",
        "cache", "check", "config", "constraints", "dedupe", "explain", "help", "import",
        "licenses", "link", "login", "logout", "node", "npm", "outdated", "owner", "pack", "patch",
        "patch-commit", "plugin", "policies", "publish", "rebuild", "search", "set", "tag", "team",
        "unlink", "unplug", "version", "versions", "why", "workspaces",
    ],
};
const BUN: Vocabulary = Vocabulary {
    valued: &[
        "--cwd", "-F", "--filter", "--registry", "-p", "--package", "--print", "-e", "--eval",
        "-r", "--preload", "--env-file", "--backend", "--cache-dir", "--linker", "--omit",
        "--shell", "-d", "--define", "-l", "--loader", "--port", "--conditions",
        "--tsconfig-override", "--elide-lines", "--network-concurrency", "--concurrent-scripts",
    ],
    aliased: &[
        &["install", "i"],
        &["add", "a"],
        &["create", "c"],
        &["uninstall", "remove", "rm"],
        &["view", "info"],
    ],
    others: &[
        "ci", "run", "x", "exec", "init", "update", "audit", "build", "completions", "help",
        "link", "outdated", "patch", "pm", "publish", "repl", "test", "unlink", "upgrade", "why",
    ],
};

fn vocabulary(manager: Manager) -> &'static Vocabulary {
    match manager {
        Manager::Npm => &NPM,
        Manager::Pnpm => &PNPM,
        Manager::Yarn => &YARN,
        Manager::Bun => &BUN,
    }
}

pub(super) fn grammar(manager: Manager) -> Grammar {
    Grammar::new(vocabulary(manager).valued)
}

/// The full name of the subcommand `word`. Nothing if the manager would look for a script.
pub(super) fn builtin(manager: Manager, word: &str) -> Option<&str> {
    let Vocabulary { aliased, others, .. } = vocabulary(manager);
    let full_name = aliased.iter().find(|names| names.contains(&word)).map(|names| names[0]);
    full_name.or((manager == Manager::Npm || others.contains(&word)).then_some(word))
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
