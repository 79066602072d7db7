//! Builds targets: their prerequisites first, then their commands.

use super::Make;
use super::rules::{ResolvedTarget, names_in};
use super::words::logical_lines;
use crate::repo::{FileKind, paths};
use crate::shell::{Callee, Environment, Probe, ProbeKind, is_shell_script};
use crate::source::Text;
use crate::tools::is_install_folder;
use crate::tools::tasks::{ShadowedTarget, for_shell, join_lines, part_of};

const DRY_RUN: [&str; 8] =
    ["-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch"];
/// The usual names of targets that check something, and that a folder may have too.
const CHECK_NAMES: &[&str] = &[
    "bench", "benchmark", "benchmarks", "build", "check", "checks", "ci", "coverage", "doc",
    "docs", "e2e", "examples", "fuzz", "integration", "lint", "smoke", "spec", "test", "tests",
    "unit", "verify",
];
const PREFIXES: [char; 5] = ['@', '-', '+', ' ', '\t'];

impl Make<'_> {
    pub(super) fn build_goals(&mut self, goals: Vec<String>) {
        let goals = if goals.is_empty() { self.value_of(".DEFAULT_GOAL") } else { goals.join(" ") };
        self.variables.exports_all |= self.rules.has(".EXPORT_ALL_VARIABLES");
        self.run.is_open |= self.rules.has(".DEFAULT") || self.options.has(&["-E", "--eval"]);
        if self.is_dry_run() {
            // Scripts ask whether a target is there in this way.
            self.run.is_open = true;
            self.variables.set("MAKEFLAGS", "n".to_owned());
            self.variables.exported.insert("MAKEFLAGS".to_owned());
        }
        for goal in names_in(&goals) {
            self.build(&goal);
            let named = self.options.operands.iter().find(|it| it.is_any(&[&goal]));
            if let Some(named) =
                named.filter(|_| !self.rules.may_make(&goal) && !self.may_be_file(&goal))
            {
                self.run.lacks("target", named, self.rules.targets());
            }
        }
    }

    fn build(&mut self, target: &str) {
        if !self.run.start(target) {
            return;
        }
        if !self.rules.is_phony(target) {
            self.run.faults.outputs.push(paths::join(&self.folder, target));
        }
        self.run.budget.spend(self.rules.search_length());
        self.with_assignments(&self.rules.assignments_for(target), |make| {
            let recipe = make.rules.recipe(target, |name| make.exists(name));
            make.run.budget.spend(recipe.prerequisites.len());
            recipe.prerequisites.iter().for_each(|prerequisite| make.build(prerequisite));
            if make.is_up_to_date(target, &recipe) {
                make.note_if_shadowed(target, &recipe);
            } else if !recipe.commands.is_empty() {
                make.with_variables(automatic(target, &recipe), |make| {
                    make.run_recipe(target, &recipe.commands)
                });
            }
        });
        self.run.budget.leave();
    }

    /// A file needs no rule, and make's own rules build `tool` from `tool.c` or `tool.sh`.
    pub(super) fn may_be_file(&self, goal: &str) -> bool {
        let is_source = |name: &String| name.split('.').next() == Some(goal);
        goal.contains(['/', '.']) || self.run.repo.names_in(&self.folder).iter().any(is_source)
    }

    /// A rule for a folder such as `vendor` may well be meant to run only while that is absent.
    fn note_if_shadowed(&mut self, target: &str, recipe: &ResolvedTarget) {
        let makes_folder = |it: &Text| it.contains("mkdir") || it.contains("$@");
        let is_meant_as_task =
            CHECK_NAMES.contains(&target) && !recipe.commands.iter().any(makes_folder);
        if let Some(first) = recipe.commands.first().filter(|_| is_meant_as_task)
            && self.run.repo.kind_of(&self.folder.join(target)) == FileKind::Folder
        {
            self.run.faults.shadowed =
                Some(ShadowedTarget { name: target.to_owned(), recipe: first.place() });
        }
    }

    /// By its own options, or by the letters that a calling make has handed down.
    fn is_dry_run(&self) -> bool {
        let flags = self.variables.get("MAKEFLAGS").map_or("", |it| &it.value);
        let letters = flags.split_whitespace().next().unwrap_or_default();
        self.options.has(&DRY_RUN)
            || flags.split_whitespace().any(|flag| DRY_RUN.contains(&flag))
            || (letters.chars().all(char::is_alphabetic) && letters.contains(['n', 'q', 't']))
    }

    /// A stage may touch any prerequisite, so only a file without one is sure to be current.
    fn is_up_to_date(&self, target: &str, recipe: &ResolvedTarget) -> bool {
        let is_forced = self.rules.is_phony(target)
            || recipe.is_double_colon
            || self.options.has(&["-B", "--always-make"]);
        !is_forced && recipe.prerequisites.is_empty() && self.exists(target)
    }

    fn exists(&self, name: &str) -> bool {
        self.run.repo.is_committed(&paths::join(&self.folder, name)) == Some(true)
    }

    fn run_recipe(&mut self, target: &str, commands: &[Text]) {
        let mut scripts: Vec<(String, Text)> =
            commands.iter().flat_map(|it| self.scripts(it)).collect();
        if self.rules.has(".ONESHELL") {
            let join = |(prefix, all), (_, script)| (prefix, join_lines(all, script));
            scripts = Vec::from_iter(scripts.into_iter().reduce(join));
        }
        let environment = self.environment();
        let ignores_errors = self.options.has(&["-i", "--ignore-errors"]);
        // Many a task is not declared phony, and leaves no file.
        let is_file = (target.contains(['/', '.'])
            || Probe::is_of_output(target, is_install_folder))
            && !self.rules.is_phony(target);
        let unless = is_file.then(|| {
            Probe::new(ProbeKind::Output, target, false, Some(&self.folder), is_install_folder)
        });
        for (prefix, script) in scripts {
            if prefix.contains('+') || !self.is_dry_run() {
                let callee = self.callee(format!("the target `{target}`"), for_shell(&script));
                let callee = callee.with_environment(environment.clone());
                let ignores_failure = ignores_errors || prefix.contains('-');
                self.run.add(Callee { ignores_failure, unless: unless.clone(), ..callee });
            }
        }
    }

    /// `script` as make starts it. What stands in for a shell is taken to act as `sh` does.
    pub(super) fn callee(&self, description: String, script: Text) -> Callee {
        let value = |name| self.variables.get(name).map_or("", |it| &it.value);
        let shell = format!("#!{} {}", value("SHELL"), value(".SHELLFLAGS"));
        let callee = Callee::new(description, script, self.run.invocation).in_folder(&self.folder);
        match is_shell_script(&shell) {
            true => callee.in_shell(&shell),
            false if shell.contains("bash") => callee.in_shell("bash"),
            false => callee,
        }
    }

    /// The lines that a command expands to, each after its prefixes such as `@` and `-`.
    fn scripts(&mut self, command: &Text) -> Vec<(String, Text)> {
        if !self.run.budget.spend(command.len()) {
            return Vec::new();
        }
        // A line that starts make again runs even in a dry run, as if it had a `+`.
        let recurses =
            if command.contains("$(MAKE)") || command.contains("${MAKE}") { "+" } else { "" };
        let expanded = self.expand_text(command);
        let lines = logical_lines(&expanded).filter_map(|line| {
            let script = line.trim_start_matches(PREFIXES);
            let prefix = [recurses, prefix_of(command), prefix_of(&line)].concat();
            (!script.is_empty()).then(|| (prefix, part_of(&line, script)))
        });
        lines.collect()
    }

    fn environment(&mut self) -> Environment {
        let mut environment = Environment::default();
        for name in self.variables.exported_names() {
            environment.set(&name, &self.value_of(&name));
        }
        environment
    }
}

fn prefix_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(PREFIXES).len()]
}

/// `$@`, `$<` and the others, each also with `D` for its folder and `F` for its file name.
fn automatic(target: &str, recipe: &ResolvedTarget) -> Vec<(String, String)> {
    let first = recipe.prerequisites.first().map_or("", String::as_str);
    let all = recipe.prerequisites.join(" ");
    let paths =
        [("@", target), ("<", first), ("*", &recipe.stem)].into_iter().flat_map(|(name, path)| {
            let (folder, file) = path.rsplit_once('/').unwrap_or((".", path));
            [("", path), ("D", folder), ("F", file)]
                .map(|(part, it)| (format!("{name}{part}"), it.into()))
        });
    paths.chain(["^", "+", "?"].map(|name| (name.to_owned(), all.clone()))).collect()
}
