//! Replaces `$` references with their values: variables, and the functions that need make's state.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::Make;
use super::variables::VariableOrigin;
use super::words::{self, first_word, split_at, substitute};
use crate::repo::{Reader, paths};
use crate::shell::Arg;
use crate::source::{Span, Text};
use crate::tools::tasks::{Budget, for_shell, replaced};

/// How many of a calling function's parameters a `call` hides.
const PARAMETER_COUNT: usize = 9;

impl Make<'_> {
    /// Each value is placed at the reference that stands for it.
    pub(super) fn expand_text(&mut self, text: &Text) -> Text {
        let values = references(text).map(|(range, inside)| {
            self.place = text.place_of(range);
            (range, self.reference(inside))
        });
        replaced(text, values)
    }

    pub(super) fn expand(&mut self, text: &str) -> String {
        let (mut expanded, mut copied) = (String::new(), 0);
        for (range, inside) in references(text) {
            expanded.extend([&text[copied..range.start], &self.reference(inside)]);
            copied = range.end;
        }
        expanded + &text[copied..]
    }

    fn reference(&mut self, inside: &str) -> String {
        if inside == "$" {
            return inside.to_owned();
        }
        if !(self.run.budget.spend(inside.len()) && self.run.budget.enter()) {
            return Arg::UNKNOWN.into();
        }
        let (word, arguments) = first_word(inside);
        let called = (word != inside).then(|| self.function(word, arguments)).flatten();
        let value = called.unwrap_or_else(|| self.variable_reference(inside));
        self.run.budget.leave();
        if self.run.budget.spend(value.len()) { value } else { Arg::UNKNOWN.into() }
    }

    /// `NAME`, or `NAME:from=to`.
    fn variable_reference(&mut self, inside: &str) -> String {
        let inside = self.expand(inside);
        let parts =
            split_at(&inside, ':').and_then(|(name, rest)| Some((name, split_at(rest, '=')?)));
        let Some((name, (from, to))) = parts else { return self.value_of(&inside) };
        let words = self.value_of(name);
        let stem = if from.contains('%') { "" } else { "%" };
        match self.can_afford_product(&words, to) {
            true => substitute(&format!("{stem}{from}"), &format!("{stem}{to}"), &words),
            false => Arg::UNKNOWN.into(),
        }
    }

    /// Whether it is affordable to combine each part of one text with all of another.
    fn can_afford_product(&mut self, left: &str, right: &str) -> bool {
        self.run.budget.spend(left.len().saturating_mul(right.len()) / 8)
    }

    /// Nothing if there is no function called `name`.
    fn function(&mut self, name: &str, arguments: &str) -> Option<String> {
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
                self.function_of_values(name, &Vec::from_iter(values.iter().map(String::as_str)))?
            }
        })
    }

    /// Notes the command, and gives what it prints.
    pub(super) fn shell(&mut self, command: &str) -> String {
        let command = self.expand(command);
        let script = for_shell(&Text::decoded(&command, self.place.clone()));
        let callee = self.callee("a `$(shell)` command".to_owned(), script);
        self.run.output(callee).replace('\n', " ")
    }

    fn function_of_values(&mut self, name: &str, values: &[&str]) -> Option<String> {
        let is_unknown = values.iter().any(|value| value.contains(Arg::UNKNOWN));
        Some(match (name, values) {
            ("call", [name, ..]) => self.call(name.trim(), values),
            ("eval", [text]) => {
                self.run.is_open |= is_unknown || self.has_listed_files;
                self.read(&Text::decoded(text, self.place.clone()));
                String::new()
            }
            ("info" | "warning" | "error" | "file", _) => String::new(),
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
            ("filter" | "filter-out", [patterns, text])
                if self.run.budget.spend(patterns.matches('%').count() * text.len() / 8) =>
            {
                words::apply(name, values)?
            }
            (_, [.., other, text]) if !self.can_afford_product(other, text) => Arg::UNKNOWN.into(),
            _ => words::apply(name, values)?,
        })
    }

    pub(super) fn wildcard(&mut self, patterns: &str) -> Vec<String> {
        self.has_listed_files |= patterns.contains('*');
        let found = |pattern| matches(pattern, &self.folder, self.run.repo, &mut self.run.budget);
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
            self.run
                .budget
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

/// The outermost references: where each stands, and what is inside its brackets.
fn references(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find('$')?;
        let rest = &text[start + 1..];
        let (inside, length) = match rest.chars().next()? {
            '(' => bracketed(rest, '(', ')')?,
            '{' => bracketed(rest, '{', '}')?,
            letter => (&rest[..letter.len_utf8()], letter.len_utf8()),
        };
        next = start + 1 + length;
        Some((Span::new(start, next), inside))
    })
}

fn bracketed(text: &str, open: char, close: char) -> Option<(&str, usize)> {
    let mut depth = 0;
    let (end, _) = text.char_indices().find(|&(_, character)| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    })?;
    Some((&text[1..end], end + 1))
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

fn origin_name(origin: Option<VariableOrigin>) -> &'static str {
    match origin {
        None => "undefined",
        Some(VariableOrigin::Default) => "default",
        Some(VariableOrigin::Environment) => "environment",
        Some(VariableOrigin::File) => "file",
        Some(VariableOrigin::CommandLine) => "command line",
        Some(VariableOrigin::Override) => "override",
    }
}

/// The files and folders of git's list that `pattern` names, spelt as it spells them.
fn matches(pattern: &str, folder: &Path, repo: &Reader<'_>, budget: &mut Budget) -> Vec<String> {
    let Some(first_glob) = pattern.find(['*', '?', '[']) else {
        let exists = repo.is_committed(&paths::join(folder, pattern)) == Some(true);
        return Vec::from_iter(exists.then(|| pattern.to_owned()));
    };
    let (fixed, glob) = pattern.split_at(pattern[..first_glob].rfind('/').map_or(0, |at| at + 1));
    let names = names_below(&paths::join(folder, fixed), glob.split('/').count(), repo);
    let names = if budget.spend(names.len()) { names } else { Vec::new() };
    let glob = Pattern::new(&glob.replace("**", "*")).unwrap_or_default();
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let found = names.into_iter().filter(|name| glob.matches_with(name, options));
    found.map(|name| format!("{fixed}{name}")).collect()
}

/// The paths that lead exactly `depth` levels down from `folder`.
fn names_below<'a>(folder: &Path, depth: usize, repo: &'a Reader<'_>) -> Vec<&'a str> {
    let cut = |below: &'a str| {
        let mut ends = below.match_indices('/').map(|(at, _)| at).chain([below.len()]);
        ends.nth(depth - 1).map(|end| &below[..end])
    };
    let mut names: Vec<&str> = repo.files_under(folder).filter_map(cut).collect();
    names.dedup();
    names
}
