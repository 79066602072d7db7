//! Builds targets: their prerequisites first, then their commands.

use std::collections::HashSet;

use super::Make;
use super::lines::logical_lines;
use super::rules::{ResolvedTarget, names_in};
use super::variables::{VariableDefinition, VariableOrigin};
use crate::repo::paths;
use crate::shell::{Callee, Environment, Probe, ProbeKind};
use crate::source::Text;
use crate::tools::tasks::{for_shell, join_lines, part_of};

const DRY_RUN: [&str; 8] =
    ["-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch"];
const PREFIXES: [char; 5] = ['@', '-', '+', ' ', '\t'];

impl Make<'_> {
    pub(super) fn build_goals(&mut self, goals: Vec<String>) {
        let goals = if goals.is_empty() { self.value_of(".DEFAULT_GOAL") } else { goals.join(" ") };
        self.variables.exports_all |= self.rules.has(".EXPORT_ALL_VARIABLES");
        let mut started = HashSet::new();
        names_in(&goals).for_each(|goal| self.build(&goal, &mut started));
    }

    fn build(&mut self, target: &str, started: &mut HashSet<String>) {
        let affordable = self.budget.spend(self.rules.search_length());
        if !(affordable && started.insert(target.to_owned()) && self.budget.enter()) {
            return;
        }
        // A target's own variables hold for its prerequisites too.
        let assignments = self.rules.assignments_for(target);
        let outer = (!assignments.is_empty()).then(|| self.variables.clone());
        for assignment in assignments.iter().filter_map(|text| VariableDefinition::parse(text)) {
            self.budget.spend(self.variables.len());
            self.assign(&assignment, VariableOrigin::File);
        }
        let recipe = self.rules.recipe(target, |name| self.exists(name));
        recipe.prerequisites.iter().for_each(|prerequisite| self.build(prerequisite, started));
        if !recipe.commands.is_empty() && !self.is_up_to_date(target, &recipe) {
            self.with_variables(automatic(target, &recipe), |make| {
                make.run(target, &recipe.commands)
            });
        }
        if let Some(outer) = outer {
            self.variables = outer;
        }
        self.budget.leave();
    }

    /// A stage may touch any prerequisite, so only a file without one is sure to be current.
    fn is_up_to_date(&self, target: &str, recipe: &ResolvedTarget) -> bool {
        let is_forced = self.rules.is_phony(target) || self.options.has(&["-B", "--always-make"]);
        !is_forced && recipe.prerequisites.is_empty() && self.exists(target)
    }

    fn exists(&self, name: &str) -> bool {
        self.repo.is_committed(&paths::join(&self.folder, name)) == Some(true)
    }

    fn run(&mut self, target: &str, commands: &[Text]) {
        let mut scripts: Vec<(String, Text)> =
            commands.iter().flat_map(|it| self.scripts(it)).collect();
        if self.rules.has(".ONESHELL") {
            let join = |(prefix, all), (_, script)| (prefix, join_lines(all, script));
            scripts = Vec::from_iter(scripts.into_iter().reduce(join));
        }
        let environment = self.environment();
        let ignores_errors = self.options.has(&["-i", "--ignore-errors"]);
        // Many a task is not declared phony, and leaves no file.
        let is_file = (target.contains(['/', '.']) || Probe::is_of_output(target))
            && !self.rules.is_phony(target);
        let unless =
            is_file.then(|| Probe::new(ProbeKind::Output, target, false, Some(&self.folder)));
        for (prefix, script) in scripts {
            if prefix.contains('+') || !self.options.has(&DRY_RUN) {
                let callee = Callee::new(
                    format!("the target `{target}`"),
                    for_shell(&script),
                    self.invocation,
                );
                let mut callee = callee.in_folder(&self.folder);
                callee.call.environment = environment.clone();
                callee.ignores_failure = ignores_errors || prefix.contains('-');
                callee.unless = unless.clone();
                self.callees.push(callee);
            }
        }
    }

    /// The lines that a command expands to, each after its prefixes such as `@` and `-`.
    fn scripts(&mut self, command: &Text) -> Vec<(String, Text)> {
        if !self.budget.spend(command.len()) {
            return Vec::new();
        }
        let expanded = self.expand_text(command);
        let lines = logical_lines(&expanded).filter_map(|line| {
            let script = line.trim_start_matches(PREFIXES);
            let prefix = [prefix_of(command), prefix_of(&line)].concat();
            (!script.is_empty()).then(|| (prefix, part_of(&line, script)))
        });
        lines.collect()
    }

    fn environment(&mut self) -> Environment {
        let mut environment = Environment::default();
        self.budget.spend(self.variables.len());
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
