//! The subcommands that start a script or a binary, and own only the options before it.

use std::path::Path;

use super::reading::Reading;
use super::{Action, PackageSpec, Program, subcommands};
use crate::repo::js::Manager::{Bun, Npm, Pnpm, Yarn};
use crate::shell::{Arg, Grammar};
use crate::source::Span;

const SOURCE_EXTENSIONS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

impl Reading<'_> {
    /// A script, or with `falls_back` whatever else goes by a name that no script has.
    pub(super) fn run(&mut self, falls_back: bool) -> Action {
        // Only npm looks for its own options after the script's name.
        let is_npm = self.manager == Npm;
        self.take_options(if is_npm { subcommands::grammar(Npm) } else { self.leading() });
        let Some((script, args)) = self.options.operands.split_first() else {
            return self.bare_run();
        };
        match script.known().filter(|name| falls_back && !self.has_script(name)) {
            Some(name) if self.manager == Bun && is_file(name) => {
                Action::RunFile { file: Some(script.clone()) }
            }
            // No binary has a colon in its name, so this is a script that is yet to be written.
            Some(name) if !name.contains(':') => {
                Action::Exec(Program::Binary(self.options.operands.clone()))
            }
            _ => {
                let drops_dashes = matches!(self.manager, Yarn | Bun)
                    && args.first().and_then(Arg::known) == Some("--");
                Action::Run { script: script.clone(), args: args[drops_dashes.into()..].to_vec() }
            }
        }
    }

    fn bare_run(&self) -> Action {
        if self.manager == Bun { self.bare() } else { Action::Query }
    }

    pub(super) fn exec(&mut self) -> Action {
        self.take_options(self.leading());
        match self.options.operands.clone() {
            words if words.is_empty() => Action::Query,
            words if self.uses_shell(&words[0]) => Action::Exec(Program::Shell(words)),
            words => Action::Exec(Program::Binary(words)),
        }
    }

    pub(super) fn fetch_exec(&mut self, grammar: Grammar) -> Action {
        self.take_options(grammar);
        let mut specs: Vec<Arg> = self.options.values(&["-p", "--package"]).cloned().collect();
        let call = self.options.value(&["-c", "--call"]).cloned();
        let program = match (call, self.options.operands.clone()) {
            (Some(call), _) => Program::Shell(vec![call]),
            (None, words) if words.is_empty() => return Action::Query,
            (None, words) if !specs.is_empty() && self.uses_shell(&words[0]) => {
                Program::Shell(words)
            }
            (None, mut words) => {
                if specs.is_empty() {
                    specs.push(words[0].clone());
                    words[0] = binary_of(&words[0]);
                }
                Program::Binary(words)
            }
        };
        Action::FetchExec { specs, program, prefers_local: matches!(self.manager, Npm | Bun) }
    }

    fn uses_shell(&self, first_word: &Arg) -> bool {
        self.options.has(&["-c", "--shell-mode"])
            || (self.manager != Pnpm && first_word.text.contains(' '))
    }

    fn has_script(&self, name: &str) -> bool {
        let Some(folder) = self.folder() else { return false };
        let packages = self.selection().packages(self.manager, &folder, self.repo);
        let mut manifests = packages.iter().filter_map(|package| self.repo.package_json(package));
        manifests.any(|manifest| manifest.script(name).is_some())
    }
}

fn is_file(name: &str) -> bool {
    let extension = Path::new(name).extension().and_then(|extension| extension.to_str());
    name.starts_with('.') && !name.contains("node_modules/") && extension.is_none()
        || extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
}

/// The binary that a package most likely offers: its name, without scope and version.
fn binary_of(spec: &Arg) -> Arg {
    let package = PackageSpec::parse(&spec.text);
    let start = package.scope().map_or(0, |scope| scope.len() + 1);
    Arg::new(spec.text.slice(Span::new(start, package.name.len())), spec.place.clone())
}
