//! What npm, pnpm, yarn and bun run from package.json.

use std::path::PathBuf;

use regex::Regex;

use super::script::Scripts;
use crate::repo::Reader;
use crate::repo::js::Manager;
use crate::shell::follow::Callee;
use crate::shell::follow::script_text::{append, for_shell};
use crate::shell::tools::js::{Action, JsCommand, Program, Selection};
use crate::shell::{Arg, Invocation};

/// The options that npm hands on to the commands of a script, as variables.
const INHERITED_OPTIONS: [(&str, &str); 3] = [
    ("--offline", "npm_config_offline"),
    ("--registry", "npm_config_registry"),
    ("--ignore-scripts", "npm_config_ignore_scripts"),
];

/// Options with which an install leaves the project's scripts alone.
const SCRIPTLESS_INSTALL: [&str; 3] = ["--dry-run", "--package-lock-only", "--lockfile-only"];

struct Run<'a> {
    command: JsCommand,
    invocation: &'a Invocation,
    repo: &'a Reader<'a>,
}

pub(crate) fn package_manager(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let run = Run { command: JsCommand::read(invocation, repo)?, invocation, repo };
    let mut callees = match &run.command.action {
        Action::Run { script, args } => run.script(script.known()?, args),
        Action::Install { then_test: false, .. } => run.lifecycle(),
        Action::Install { .. } => {
            run.lifecycle().into_iter().chain(run.script("test", &[])).collect()
        }
        action => match action.program()? {
            Program::Shell(words) => vec![run.shell(words)?],
            Program::Binary(_) => return None,
        },
    };
    callees.iter_mut().for_each(|callee| run.hand_on_options(callee));
    Some(callees)
}

impl Run<'_> {
    fn script(&self, name: &str, args: &[Arg]) -> Vec<Callee> {
        let has_pre_and_post = match self.command.manager {
            Manager::Npm => !self.ignores_scripts(),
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
        let options = &self.command.options;
        let skips = self.command.is_global() || options.is_on(&SCRIPTLESS_INSTALL);
        if skips || options.has(&["--mode"]) || self.ignores_scripts() {
            return Vec::new();
        }
        let last: &[&str] = match self.command.manager {
            Manager::Npm => &["prepublish", "preprepare", "prepare", "postprepare"],
            Manager::Pnpm | Manager::Bun => &["preprepare", "prepare", "postprepare"],
            Manager::Yarn if self.is_modern_yarn() => &[],
            Manager::Yarn => &["prepublish", "prepare"],
        };
        let names =
            || ["preinstall", "install", "postinstall"].into_iter().chain(last.iter().copied());
        self.in_each(&self.installed(), |scripts| {
            names().filter_map(|name| scripts.alone(name, &[])).collect()
        })
    }

    /// With no selection an install takes in the whole workspace, but npm only from its root.
    fn installed(&self) -> Vec<PathBuf> {
        let JsCommand { manager, selection, .. } = &self.command;
        let packages = self.command.packages(self.repo);
        let whole = |nearest: &PathBuf| {
            let workspace = self.repo.workspace_for(*manager, nearest)?;
            let all = Selection::All { with_root: true };
            (*manager != Manager::Npm || workspace.root == *nearest)
                .then(|| all.packages(*manager, nearest, self.repo))
        };
        packages
            .first()
            .filter(|_| *selection == Selection::Nearest)
            .and_then(whole)
            .unwrap_or(packages)
    }

    fn shell(&self, words: &[Arg]) -> Option<Callee> {
        let (first, rest) = words.split_first()?;
        let mut script = first.text.clone();
        rest.iter().for_each(|word| append(&mut script, &format!(" {}", word.text)));
        Some(
            Callee::new("a shell command", for_shell(&script), self.invocation)
                .with_node_binaries(),
        )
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

    fn ignores_scripts(&self) -> bool {
        if self.command.options.has(&["--ignore-scripts"]) {
            return self.command.options.is_on(&["--ignore-scripts"]);
        }
        let mut variables = self.invocation.environment.iter();
        let variable = variables.find(|it| it.0.eq_ignore_ascii_case("npm_config_ignore_scripts"));
        variable.map_or_else(|| self.npmrc_ignores_scripts(), |(_, value)| value == "true")
    }

    fn npmrc_ignores_scripts(&self) -> bool {
        let package = self.command.folder.as_deref().and_then(|it| self.repo.nearest_package(it));
        let npmrc = package.and_then(|package| self.repo.read(&package.join(".npmrc")));
        let is_on = |line: &str| line.replace(' ', "") == "ignore-scripts=true";
        npmrc.is_some_and(|npmrc| npmrc.lines().any(|(line, _)| is_on(line)))
    }

    fn is_modern_yarn(&self) -> bool {
        self.command.folder.as_deref().is_some_and(|folder| self.repo.uses_modern_yarn(folder))
    }
}

#[cfg(test)]
mod tests {
    use crate::shell::follow::testing::check;

    const ROOT: &str = r#"{"workspaces": ["a"], "scripts": {
        "pretest": "before", "test": "main", "posttest": "after", "prelint": "orphan",
        "prepare": "husky", "postinstall": "patch"}}"#;
    const MEMBER: &str = r#"{"name": "a", "scripts": {"test": "member", "install": "build"}}"#;
    const FILES: [(&str, &str); 3] =
        [("package.json", ROOT), ("a/package.json", MEMBER), ("a/src/x", "")];

    #[test]
    fn a_script_runs_between_its_pre_and_post() {
        check(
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
        check(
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
        check(&files, &[("yarn test", &["main"]), ("npm ci", &[])]);
    }
}
