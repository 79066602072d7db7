//! The shell text of a recipe, and how it starts.

use super::expression::Scope;
use super::recipe::Recipe;
use super::run::Just;
use super::tokens::{self, Cursor};
use crate::repo::paths;
use crate::shell::{Arg, Callee, Environment, is_shell_script};
use crate::source::{Span, Text};
use crate::tools::tasks::{for_shell, join_lines, part_of, replaced};

impl Just<'_> {
    pub(super) fn commands(
        &mut self,
        recipe: &Recipe,
        scope: &Scope,
        arguments: &[String],
    ) -> Vec<Callee> {
        let lines: Vec<Text> =
            recipe.lines.iter().filter_map(|it| self.interpolate(it, scope)).collect();
        let environment = self.environment(recipe, scope);
        let is_positional = self.justfile.is_set("positional-arguments")
            || recipe.has_attribute("positional-arguments");
        let start = |(script, ignores_failure): (Text, bool)| {
            let as_arg = |it: &String| Arg::decoded(it, &script.place());
            let mut callee = Callee::new(
                format!("the recipe `{}`", recipe.name),
                for_shell(&script),
                self.invocation,
            );
            if !recipe.has_attribute("no-cd") {
                let folder = recipe.attribute("working-directory").unwrap_or(".");
                callee = callee.in_folder(&paths::join(&self.folder, folder));
            }
            callee.call.environment = environment.clone();
            callee.call.args = arguments.iter().filter(|_| is_positional).map(as_arg).collect();
            Callee { ignores_failure, ..callee }
        };
        scripts(recipe, lines).into_iter().map(start).collect()
    }

    fn interpolate(&mut self, line: &Text, scope: &Scope) -> Option<Text> {
        self.budget.spend(line.len()).then_some(())?;
        let mut next = 0;
        let values = std::iter::from_fn(|| {
            let start = next + line[next..].find("{{")?;
            let (value, end) = if line[start..].starts_with("{{{{") {
                ("{{".to_owned(), start + 4)
            } else {
                let (tokens, end) = tokens::read(line, start + 2, "}}");
                (self.expression(&mut Cursor(&tokens), scope), end)
            };
            next = end;
            Some((Span::new(start, end), value))
        });
        Some(replaced(line, values))
    }

    fn environment(&mut self, recipe: &Recipe, scope: &Scope) -> Environment {
        let (justfile, mut environment) =
            (self.justfile.clone(), self.invocation.environment.clone());
        let exports_all = justfile.is_set("export");
        for name in justfile.variables.keys().filter(|_| exports_all).chain(&justfile.exported) {
            let value = self.variable(name);
            if self.budget.spend(value.len()) {
                environment.set(name, &value);
            }
        }
        for parameter in recipe.parameters.iter().filter(|it| exports_all || it.is_exported) {
            environment.set(&parameter.name, &scope[&parameter.name]);
        }
        environment
    }
}

/// What each shell that the recipe starts is given, and whether its failure is ignored.
fn scripts(recipe: &Recipe, lines: Vec<Text>) -> Vec<(Text, bool)> {
    let shebang = lines.first().filter(|line| line.starts_with("#!")).map(Text::to_string);
    let interpreter = || format!("#!{}", recipe.attribute("script").unwrap_or("sh"));
    match shebang.or_else(|| recipe.has_attribute("script").then(interpreter)) {
        Some(shebang) if !is_shell_script(&shebang) => Vec::new(),
        Some(_) => {
            Vec::from_iter(lines.into_iter().reduce(join_lines).map(|script| (script, false)))
        }
        None => continued(lines).iter().filter_map(without_prefixes).collect(),
    }
}

fn continued(lines: Vec<Text>) -> Vec<Text> {
    let mut commands: Vec<Text> = Vec::new();
    for line in lines {
        let command = match commands.pop_if(|last| last.ends_with('\\')) {
            Some(start) => join_lines(start, line),
            None => line,
        };
        commands.push(command);
    }
    commands
}

fn without_prefixes(command: &Text) -> Option<(Text, bool)> {
    let script = command.trim_start_matches(['@', '-']);
    let is_masked = command[..command.len() - script.len()].contains('-');
    (!script.trim().is_empty()).then(|| (part_of(command, script), is_masked))
}
