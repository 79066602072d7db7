//! Reads a Makefile from top to bottom.

use super::Make;
use super::lines::{self, first_word, split_at};
use super::rules::MakeRule;
use super::variables::{VariableDefinition, VariableOrigin};
use crate::repo::paths;
use crate::shell::Arg;
use crate::source::Text;
use crate::tools::tasks::part_of;

impl Make<'_> {
    pub(super) fn include(&mut self, name: &str) {
        let Some(file) = self.repo.read(&paths::join(&self.folder, name)) else { return };
        let list = format!("{} {name}", self.value_of("MAKEFILE_LIST"));
        self.variables.set("MAKEFILE_LIST", list.trim_start().to_owned());
        self.read(&Text::verbatim(file.place(file.content())));
    }

    pub(super) fn read(&mut self, text: &Text) {
        if !(self.budget.spend(text.len()) && self.budget.enter()) {
            return;
        }
        let (mut conditionals, mut open_rule) = (Conditionals::default(), None);
        let mut lines = lines::logical_lines(text);
        while let Some(written) = lines.next() {
            if let Some((rule, command)) = open_rule.zip(written.strip_prefix(self.recipe_prefix()))
            {
                if conditionals.are_met() {
                    self.rules.add_command(rule, lines::for_recipe(&part_of(&written, command)));
                }
                continue;
            }
            let line = lines::joined(&written);
            let code = lines::without_comment(&line);
            self.place = line.place();
            if is_define(code) {
                let body = define_body(&mut lines);
                self.define(code, &body, conditionals.are_met());
            } else if !code.trim().is_empty()
                && !conditionals.take(code, self)
                && conditionals.are_met()
            {
                open_rule = self.statement(&line, code);
            }
        }
        self.budget.leave();
    }

    fn recipe_prefix(&self) -> char {
        self.variables.get(".RECIPEPREFIX").and_then(|it| it.value.chars().next()).unwrap_or('\t')
    }

    fn define(&mut self, header: &str, body: &str, applies: bool) {
        let header = if header.contains('=') { header.to_owned() } else { format!("{header} =") };
        if let Some(assignment) = VariableDefinition::parse(&header).filter(|_| applies) {
            self.assign(&VariableDefinition { value: body, ..assignment }, VariableOrigin::File);
        }
    }

    /// Gives the rule that `line` opens. `code` is the line without its comment.
    fn statement(&mut self, line: &Text, code: &str) -> Option<usize> {
        if let Some(assignment) = VariableDefinition::parse(&code.replace(r"\#", "#")) {
            self.assign(&assignment, VariableOrigin::File);
            return None;
        }
        match first_word(code) {
            ("include" | "-include" | "sinclude", names) => self.include_all(names),
            ("export", "") => self.variables.exports_all = true,
            ("export", names) => {
                let names = self.expand(names);
                self.variables.exported.extend(names.split_whitespace().map(str::to_owned));
            }
            ("unexport", names) => {
                let names = self.expand(names);
                self.variables
                    .exported
                    .retain(|name| !names.split_whitespace().any(|it| it == name));
            }
            ("undefine", name) => drop(self.variables.replace(name.trim(), None)),
            _ => return self.rule(line, code),
        }
        None
    }

    fn include_all(&mut self, names: &str) {
        for name in self.expand(names).split_whitespace() {
            let names =
                if name.contains('*') { self.wildcard(name) } else { vec![name.to_owned()] };
            for name in &names {
                if !self.repo.is_private(&paths::join(&self.folder, name)) {
                    self.include(name);
                }
            }
        }
    }

    fn rule(&mut self, line: &Text, code: &str) -> Option<usize> {
        let Some((targets, rest)) = split_at(code, ':') else {
            // A line such as `$(eval ...)`, which is there for what expanding it does.
            self.expand(code);
            return None;
        };
        let targets = self.expand(targets.trim_end_matches('&'));
        if VariableDefinition::parse(rest).is_some_and(|assignment| !assignment.name.contains(';'))
        {
            self.rules.add_variable(&targets, rest);
            return None;
        }
        let (prerequisites, command) =
            split_at(rest, ';').map_or((rest, None), |it| (it.0, Some(it.1)));
        let rule = MakeRule::new(&self.expand(prerequisites));
        let index = self.rules.add(&targets, rule);
        self.note_default_goal(&targets);
        if let Some(command) = command {
            self.rules.add_command(index, part_of(line, command));
        }
        Some(index)
    }

    fn note_default_goal(&mut self, targets: &str) {
        let is_ordinary =
            |it: &&str| !it.contains('%') && (!it.starts_with('.') || it.contains('/'));
        if self.variables.get(".DEFAULT_GOAL").is_none_or(|goal| goal.value.is_empty())
            && let Some(target) = targets.split_whitespace().find(is_ordinary)
        {
            self.variables.set(".DEFAULT_GOAL", target.to_owned());
        }
    }

    /// Nothing if only a real run could tell. A plain `else` has no test, and holds.
    fn test(&mut self, test: &str) -> Option<bool> {
        match first_word(test) {
            (word @ ("ifdef" | "ifndef"), name) => {
                let name = self.expand(name.trim());
                let value = self.variables.get(&name).map_or("", |variable| &variable.value);
                (!value.contains(Arg::UNKNOWN)).then_some(value.is_empty() == (word == "ifndef"))
            }
            (word @ ("ifeq" | "ifneq"), operands) => {
                let (left, right) = operands_of(operands.trim())?;
                let (left, right) = (self.expand(left), self.expand(right));
                let is_known = !left.contains(Arg::UNKNOWN) && !right.contains(Arg::UNKNOWN);
                is_known.then_some((left == right) == (word == "ifeq"))
            }
            _ => Some(true),
        }
    }
}

fn is_define(code: &str) -> bool {
    let mut words =
        code.split_whitespace().skip_while(|word| matches!(*word, "export" | "override"));
    words.next() == Some("define")
}

fn define_body(lines: &mut impl Iterator<Item = Text>) -> String {
    let mut depth = 1;
    let inside = lines.take_while(|line| {
        depth += i32::from(is_define(line)) - i32::from(first_word(line).0 == "endef");
        depth > 0
    });
    inside.map(|line| lines::joined(&line).to_string()).collect::<Vec<_>>().join("\n")
}

/// The open conditionals, outermost first.
#[derive(Default)]
struct Conditionals(Vec<Conditional>);

#[derive(Clone, Copy)]
struct Conditional {
    is_read: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

impl Conditionals {
    fn are_met(&self) -> bool {
        self.0.last().is_none_or(|branch| branch.is_read)
    }

    /// Whether `line` is a conditional directive.
    fn take(&mut self, line: &str, make: &mut Make<'_>) -> bool {
        let (settled, test) = match first_word(line) {
            ("endif", _) => return self.0.pop().is_some(),
            ("else", test) => (self.0.pop().is_some_and(|branch| branch.is_settled), test),
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => (!self.are_met(), line),
            _ => return false,
        };
        let holds = if settled { Some(false) } else { make.test(test) };
        self.0.push(Conditional {
            is_read: holds != Some(false),
            is_settled: settled || holds == Some(true),
        });
        true
    }
}

/// `(a, b)` or `"a" 'b'`.
fn operands_of(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.strip_prefix('(') {
        let (left, right) = split_at(inside.strip_suffix(')')?, ',')?;
        return Some((left.trim_end(), right.trim_start()));
    }
    let (left, rest) = quoted(text)?;
    Some((left, quoted(rest.trim_start())?.0))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let (quote, rest) = text.split_at_checked(1)?;
    rest.split_once(quote)
}
