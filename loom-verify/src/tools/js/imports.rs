//! What bun and deno fetch because a file imports it.

use std::path::Path;

use super::JS;
use super::client::Client;
use crate::repo::paths;
use crate::shell::Arg;
use crate::tools::{Resource, ToolNeed};

const NODE_MODULES: &[&str] = &[
    "assert", "async_hooks", "buffer", "bun", "child_process", "cluster", "console", "crypto",
    "dgram", "dns", "events", "fs", "http", "http2", "https", "module", "net", "os", "path",
    "perf_hooks", "process", "querystring", "readline", "stream", "string_decoder", "timers",
    "tls", "tty", "url", "util", "v8", "vm", "worker_threads", "zlib",
];

/// bun installs what a file imports, unless there is a `node_modules` to look in.
pub(super) fn auto_install(client: &Client<'_>, file: Option<&Arg>) -> Option<ToolNeed> {
    let (cx, command) = (client.cx, client.command);
    let folder = command.folder.as_deref()?;
    let is_installed = |above: &Path| cx.available.has(&Resource::Packages(JS.at(above)));
    let is_disabled = command.options.has(&["--no-install"])
        || client
            .bunfig()
            .is_some_and(|bunfig| bunfig.at(&["install", "auto"]).as_str() == Some("disable"));
    if is_disabled || cx.repo.upwards(folder).any(is_installed) {
        return None;
    }
    let code = match command.options.value(&["-e", "--eval", "-p", "--print"]) {
        Some(code) => code.text.to_string(),
        None => cx.repo.read(&paths::join(folder, file?.known()?))?.text().to_owned(),
    };
    let packages: Vec<&str> = imported(&code).filter(|name| is_package(name)).collect();
    let names = packages.iter().map(|name| {
        if name.starts_with('@') { name } else { name.split('/').next().unwrap_or(name) }
    });
    (!packages.is_empty())
        .then(|| client.fetch_packages(names).unless_cached(client.cache()).into())
}

/// The module names after `from`, `import` and `require`, outside comment lines.
pub(super) fn imported(code: &str) -> impl Iterator<Item = &str> {
    let statements = code.lines().map(str::trim_start).filter(|line| !line.starts_with(['/', '*']));
    statements.filter(|line| !line.starts_with("import type ")).flat_map(|line| {
        let pieces = line.split(['"', '\'']);
        pieces.clone().zip(pieces.skip(1)).step_by(2).filter_map(|(before, name)| {
            let keyword = before
                .trim_end_matches([' ', '('])
                .rsplit(|c: char| !c.is_alphanumeric() && c != '.')
                .next()?;
            ["from", "import", "require"].contains(&keyword).then_some(name)
        })
    })
}

fn is_package(name: &str) -> bool {
    let first = name.split('/').next().unwrap_or_default();
    name.starts_with(|c: char| c.is_alphanumeric() || c == '@')
        && first != "@"
        && !name.contains(':')
        && !NODE_MODULES.iter().copied().any(|builtin| builtin == first)
}
