//! The scripts of package.json, as each manager runs them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;

use super::client::npmrc_value;
use super::command::{Action, JsCommand, Program};
use super::manager::Manager;
use super::manifest::PackageJson;
use super::selection::Selection;
use crate::repo::{Glob, Reader, paths};
use crate::shell::{Arg, Call, Callee, Invocation, Trace};
use crate::tools::CommandLine;
use crate::tools::tasks::{append, for_shell};

/// The options that npm hands on to the commands of a script, as variables.
const INHERITED_OPTIONS: [(&str, &str); 3] = [
    ("--offline", "npm_config_offline"),
    ("--registry", "npm_config_registry"),
    ("--ignore-scripts", "npm_config_ignore_scripts"),
];

struct ScriptRun<'a> {
    command: &'a JsCommand,
    invocation: &'a Invocation,
    repo: &'a Reader<'a>,
}

pub(super) fn callees(
    command: &JsCommand,
    invocation: &Invocation,
    repo: &Reader<'_>,
) -> Option<Vec<Callee>> {
    let run = ScriptRun { command, invocation, repo };
    let mut callees = match &run.command.action {
        Action::Run { script, args } => run.script(script.known()?, args),
        Action::Install { then_test: false, .. } => run.lifecycle(),
        Action::Install { .. } => {
            run.lifecycle().into_iter().chain(run.script("test", &[])).collect()
        }
        Action::Other { name } if name == "rebuild" && command.options.operands.is_empty() => {
            run.lifecycle()
        }
        action => match action.program()? {
            Program::Shell(words) => vec![run.shell(words)?],
            Program::Binary(_) => return None,
        },
    };
    callees.iter_mut().for_each(|callee| run.hand_on_options(callee));
    Some(callees)
}

impl ScriptRun<'_> {
    fn script(&self, name: &str, args: &[Arg]) -> Vec<Callee> {
        let has_pre_and_post = match self.command.manager {
            Manager::Npm => !ignores_scripts(self.command, self.invocation, self.repo),
            Manager::Yarn => !self.is_modern_yarn(),
            Manager::Pnpm | Manager::Bun => true,
        };
        // pnpm takes `/pattern/` for every script that matches.
        let pattern =
            name.strip_prefix('/').and_then(|name| Regex::new(name.strip_suffix('/')?).ok());
        let is_named = |it: &&str| pattern.as_ref().map_or(*it == name, |named| named.is_match(it));
        self.in_each(&self.command.packages(self.repo), |scripts| {
            let run = |name| match has_pre_and_post {
                true => scripts.with_pre_and_post(name, args),
                false => Vec::from_iter(scripts.alone(name, args)),
            };
            scripts.names().filter(is_named).flat_map(run).collect()
        })
    }

    /// The project's own scripts that an install runs.
    fn lifecycle(&self) -> Vec<Callee> {
        if self.command.installs_nothing()
            || ignores_scripts(self.command, self.invocation, self.repo)
        {
            return Vec::new();
        }
        let is_rebuild = matches!(self.command.action, Action::Other { .. });
        let last: &[&str] = match self.command.manager {
            Manager::Npm if is_rebuild => &[],
            Manager::Npm => &["prepublish", "preprepare", "prepare", "postprepare"],
            Manager::Pnpm | Manager::Bun => &["preprepare", "prepare", "postprepare"],
            Manager::Yarn if self.is_modern_yarn() => &[],
            Manager::Yarn => &["prepublish", "prepare"],
        };
        let names =
            || ["preinstall", "install", "postinstall"].into_iter().chain(last.iter().copied());
        // pnpm rebuilds the members only under `-r`.
        let mut packages = match is_rebuild && self.command.manager == Manager::Pnpm {
            true if self.command.selection == Selection::Nearest => {
                self.command.packages(self.repo)
            }
            true => {
                self.command.folder.iter().flat_map(|it| self.repo.installed_together(it)).collect()
            }
            false => self.command.installed(self.repo),
        };
        // A workspace's own scripts run after those of its members.
        packages.sort_by_key(|it| self.repo.install_root(it) == *it);
        self.in_each(&packages, |scripts| {
            names().filter_map(|name| scripts.alone(name, &[])).collect()
        })
    }

    fn shell(&self, words: &[Arg]) -> Option<Callee> {
        let (first, rest) = words.split_first()?;
        let mut script = first.text.clone();
        rest.iter().for_each(|word| append(&mut script, &format!(" {}", word.text)));
        let callee = Callee::new("a shell command", for_shell(&script), self.invocation);
        Some(with_node_binaries(callee))
    }

    fn in_each(
        &self,
        packages: &[PathBuf],
        run: impl Fn(Scripts<'_>) -> Vec<Callee>,
    ) -> Vec<Callee> {
        let scripts = packages.iter().filter_map(|it| Scripts::at(it, self.invocation, self.repo));
        scripts.flat_map(run).collect()
    }

    fn hand_on_options(&self, callee: &mut Callee) {
        for (option, variable) in INHERITED_OPTIONS {
            if let (Manager::Npm, Some(flag)) =
                (self.command.manager, self.command.options.flag(&[option]))
            {
                let value = flag.value.as_ref().map_or("true", |value| value.text.as_str());
                callee.call.environment.set(variable, value);
            }
        }
    }

    fn is_modern_yarn(&self) -> bool {
        self.command.folder.as_deref().is_some_and(|folder| self.repo.uses_modern_yarn(folder))
    }
}

/// The scripts of one package, as `runner` would start them.
pub(super) struct Scripts<'a> {
    folder: &'a Path,
    manifest: Arc<PackageJson>,
    runner: &'a Invocation,
}

impl<'a> Scripts<'a> {
    pub(super) fn at(folder: &'a Path, runner: &'a Invocation, repo: &Reader<'_>) -> Option<Self> {
        Some(Self { folder, manifest: repo.package_json(folder)?, runner })
    }

    pub(super) fn nearest(runner: &'a Invocation, repo: &Reader<'_>) -> Option<Self> {
        Self::at(repo.nearest_package(runner.folder.as_deref()?)?, runner, repo)
    }

    pub(super) fn alone(&self, name: &str, args: &[Arg]) -> Option<Callee> {
        let script = self.manifest.script(name)?.clone();
        let callee = Callee::new(format!("the script `{name}`"), script, self.runner);
        Some(with_node_binaries(callee.in_folder(self.folder).with_args(args)))
    }

    /// The script between its `pre` and `post` scripts.
    pub(super) fn with_pre_and_post(&self, name: &str, args: &[Arg]) -> Vec<Callee> {
        let Some(script) = self.alone(name, args) else { return Vec::new() };
        let around = |prefix: &str| self.alone(&format!("{prefix}{name}"), &[]);
        around("pre").into_iter().chain([script]).chain(around("post")).collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.manifest.scripts().map(|(name, _)| name)
    }

    /// The scripts that `pattern` names, where `*` stays between colons and `**` does not.
    pub(super) fn matching(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let glob = Glob::new(&pattern.replace(':', "/"));
        self.names()
            .filter(move |name| glob.as_ref().is_some_and(|it| it.matches(&name.replace(':', "/"))))
    }
}

/// All that the script `name` of `package` may run, without its `pre` and `post` scripts.
pub(super) fn trace_script(
    repo: &Reader<'_>,
    package: &Path,
    name: &str,
) -> Option<(Trace, Vec<Box<dyn CommandLine>>)> {
    let mut call =
        Call::new(repo.package_json(package)?.script(name)?.clone(), Some(package.into()));
    put_node_binaries_on_path(&mut call);
    Some(crate::tools::trace(&call, repo))
}

/// The command with which `manager`, started in `folder`, runs the script `name` of `package`.
pub(super) fn run_from(
    folder: &Path,
    manager: Manager,
    package: &Path,
    name: &str,
) -> Option<String> {
    let path = paths::relative(folder, package);
    let option = match manager {
        Manager::Npm => "--prefix",
        Manager::Pnpm => "--dir",
        Manager::Yarn | Manager::Bun => "--cwd",
    };
    let place = if folder == package {
        String::new()
    } else {
        format!(" {option} {}", shlex::try_quote(path.to_str()?).ok()?)
    };
    // loom takes the bare word for an install.
    let dashes = if name == "install" { "-- " } else { "" };
    let name = shlex::try_quote(name).ok()?;
    Some(match manager {
        Manager::Bun => format!("bun run{place} {dashes}{name}"),
        _ => format!("{}{place} run {dashes}{name}", manager.name()),
    })
}

pub(super) fn ignores_scripts(
    command: &JsCommand,
    invocation: &Invocation,
    repo: &Reader<'_>,
) -> bool {
    if command.options.has(&["--ignore-scripts"]) {
        return command.options.is_on(&["--ignore-scripts"]);
    } else if command.manager == Manager::Yarn && command.options.has(&["--mode"]) {
        return true;
    }
    let mut variables = invocation.environment.iter();
    let variable = variables.find(|it| it.0.eq_ignore_ascii_case("npm_config_ignore_scripts"));
    let in_npmrc =
        || npmrc_value(repo, repo.nearest_package(command.folder.as_deref()?)?, "ignore-scripts");
    variable.map_or_else(
        || in_npmrc().is_some_and(|it| it.text() == "true"),
        |(_, value)| value == "true",
    )
}

pub(in crate::tools) fn put_node_binaries_on_path(call: &mut Call) {
    let Some(folder) = &call.folder else { return };
    call.environment.prepend_to_path(&folder.join("node_modules/.bin"));
}

/// Lets the script call the binaries of the packages installed in its folder by name.
pub(in crate::tools) fn with_node_binaries(mut callee: Callee) -> Callee {
    put_node_binaries_on_path(&mut callee.call);
    callee
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    const ROOT: &str = r#"{"workspaces": ["a"], "scripts": {
        "pretest": "before", "test": "main", "posttest": "after", "prelint": "orphan",
        "prepare": "husky", "postinstall": "patch"}}"#;
    const MEMBER: &str = r#"{"name": "a", "scripts": {"test": "member", "install": "build"}}"#;
    const FILES: [(&str, &str); 3] =
        [("package.json", ROOT), ("a/package.json", MEMBER), ("a/src/x", "")];

    #[test]
    fn a_script_runs_between_its_pre_and_post() {
        check_callees(
            &FILES,
            &[
                ("npm test -- -u", &["before", "main -u", "after"]),
                ("npm test --ignore-scripts", &["main"]),
                ("bun run test", &["before", "main", "after"]),
                ("bun test", &[]),
                ("npm run lint --if-present", &[]),
                ("pnpm -C a/src test", &["a: member"]),
                ("pnpm run /^postt/", &["after"]),
                ("npm test --workspaces", &["a: member"]),
                ("npx -c tsc", &["tsc"]),
            ],
        );
    }

    #[test]
    fn an_install_runs_the_lifecycle_scripts_of_the_workspace() {
        check_callees(
            &FILES,
            &[
                ("npm ci", &["a: build", "patch", "husky"]),
                ("npm ci --prefix a", &["a: build"]),
                ("yarn --cwd a", &["a: build", "patch", "husky"]),
                ("bun install --ignore-scripts", &[]),
                ("npm install zod", &[]),
            ],
        );
    }

    #[test]
    fn settings_turn_scripts_off() {
        let files = [FILES[0], (".yarnrc.yml", ""), (".npmrc", "ignore-scripts = true\n")];
        check_callees(&files, &[("yarn test", &["main"]), ("npm ci", &[])]);
    }
}
