//! The functions of make that need its state.

use super::lines::{first_word, split_at};
use super::variables::Origin;
use super::{Make, wildcard, words};
use crate::repo::paths;
use crate::shell::{Arg, Callee};
use crate::source::Text;
use crate::tools::tasks::for_shell;

/// How many of a calling function's parameters a `call` hides.
const PARAMETER_COUNT: usize = 9;

impl Make<'_> {
    /// Nothing if there is no function called `name`.
    pub(super) fn function(&mut self, name: &str, arguments: &str) -> Option<String> {
        Some(match (name, split_arguments(arguments, words::arity(name)).as_slice()) {
            ("if", [condition, branches @ ..]) => self.choose(condition, branches),
            ("or", options) => {
                let mut values = options.iter().map(|option| self.expand(option.trim()));
                values.find(|value| !value.is_empty()).unwrap_or_default()
            }
            ("and", conditions) => {
                let mut values = conditions.iter().map(|condition| self.expand(condition.trim()));
                values
                    .try_fold(String::new(), |_, it| (!it.is_empty()).then_some(it))
                    .unwrap_or_default()
            }
            ("foreach", [name, list, body]) => self.for_each(name, list, body),
            ("shell", [command]) => self.shell(command),
            (_, arguments) => {
                let values: Vec<String> = arguments.iter().map(|it| self.expand(it)).collect();
                self.function_of_values(
                    name,
                    &values.iter().map(String::as_str).collect::<Vec<_>>(),
                )?
            }
        })
    }

    /// Notes the command, and gives its output where that is plain to see.
    pub(super) fn shell(&mut self, command: &str) -> String {
        let command = self.expand(command);
        let script = for_shell(&Text::decoded(&command, self.place.clone()));
        let callee = Callee::new("a `$(shell)` command", script, self.invocation);
        self.callees.push(callee.in_folder(&self.folder));
        let words: Vec<&str> =
            command.split_whitespace().filter(|it| *it != "2>/dev/null").collect();
        match words.as_slice() {
            ["pwd"] => self.folder.display().to_string(),
            ["git", "rev-parse", "--show-toplevel"] => self.repo.top().display().to_string(),
            ["dirname", path] => path.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned(),
            ["which", program] | ["command", "-v", program] => {
                format!("{}/{program}", Arg::UNKNOWN)
            }
            _ => Arg::UNKNOWN.into(),
        }
    }

    fn function_of_values(&mut self, name: &str, values: &[&str]) -> Option<String> {
        let is_unknown = values.iter().any(|value| value.contains(Arg::UNKNOWN));
        Some(match (name, values) {
            ("call", [name, ..]) => self.call(name.trim(), values),
            ("eval", [text]) => {
                self.read(&Text::decoded(text, self.place.clone()));
                String::new()
            }
            ("info" | "warning" | "error", _) => String::new(),
            ("value", [name]) => {
                self.variables.get(name).map(|it| it.value.clone()).unwrap_or_default()
            }
            ("origin", [name]) => origin_name(self.variables.get(name).map(|it| it.origin)).into(),
            ("filter" | "filter-out" | "findstring" | "words" | "wildcard", _) if is_unknown => {
                Arg::UNKNOWN.into()
            }
            ("wildcard", [patterns]) => words::join(self.wildcard(patterns)),
            ("abspath" | "realpath", [names]) => words::each(names, |name| {
                Some(paths::join(&self.folder, name).display().to_string())
            }),
            (_, [.., other, text]) if !self.can_afford_product(other, text) => Arg::UNKNOWN.into(),
            _ => words::apply(name, values)?,
        })
    }

    pub(super) fn wildcard(&mut self, patterns: &str) -> Vec<String> {
        let found = |pattern| wildcard::matches(pattern, &self.folder, self.repo, &mut self.budget);
        patterns.split_whitespace().flat_map(found).collect()
    }

    fn choose(&mut self, condition: &str, branches: &[&str]) -> String {
        let condition = self.expand(condition.trim());
        if condition.contains(Arg::UNKNOWN) {
            return Arg::UNKNOWN.into();
        }
        let branch = branches.get(usize::from(condition.trim().is_empty()));
        branch.map(|branch| self.expand(branch)).unwrap_or_default()
    }

    fn for_each(&mut self, name: &str, list: &str, body: &str) -> String {
        let (name, list) = (self.expand(name), self.expand(list));
        words::each(&list, |word| {
            let variable = vec![(first_word(&name).0.to_owned(), word.to_owned())];
            self.budget
                .spend(body.len())
                .then(|| self.with_variables(variable, |it| it.expand(body)))
        })
    }

    fn call(&mut self, name: &str, values: &[&str]) -> String {
        let parameter =
            |index: usize| (index.to_string(), values.get(index).map_or("", |it| it).into());
        let parameters = (0..values.len().max(PARAMETER_COUNT + 1)).map(parameter).collect();
        self.with_variables(parameters, |make| make.value_of(name))
    }
}

fn split_arguments(mut text: &str, arity: usize) -> Vec<&str> {
    let mut arguments = Vec::new();
    while arguments.len() + 1 < arity
        && let Some((argument, rest)) = split_at(text, ',')
    {
        arguments.push(argument);
        text = rest;
    }
    arguments.push(text);
    arguments
}

fn origin_name(origin: Option<Origin>) -> &'static str {
    match origin {
        None => "undefined",
        Some(Origin::Default) => "default",
        Some(Origin::Environment) => "environment",
        Some(Origin::File) => "file",
        Some(Origin::CommandLine) => "command line",
        Some(Origin::Override) => "override",
    }
}
