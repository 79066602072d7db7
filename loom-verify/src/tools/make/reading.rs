//! Reads a Makefile from top to bottom.

use super::Make;
use super::rules::MakeRule;
use super::variables::{VariableDefinition, VariableOrigin};
use super::words::{self, first_word, split_at};
use crate::repo::paths;
use crate::shell::Arg;
use crate::source::{Place, Text};
use crate::tools::tasks::part_of;

const INDENTED_WITH_SPACES: &str = "is indented with spaces, so make does not take it for a recipe";

pub(super) struct AbsentInclude {
    name: String,
    line: Place,
    is_optional: bool,
}

impl Make<'_> {
    /// Nothing if there is no such file to read.
    pub(super) fn include(&mut self, name: &str) -> Option<()> {
        let path = paths::join(&self.folder, name);
        self.run.files.push(path.clone());
        let file = self.run.repo.read(&path)?;
        self.variables.append("MAKEFILE_LIST", name);
        self.read(&Text::verbatim(file.place(file.content())));
        Some(())
    }

    pub(super) fn read(&mut self, text: &Text) {
        if !(self.run.budget.spend(text.len()) && self.run.budget.enter()) {
            return;
        }
        let (mut conditionals, mut open_rule) = (Conditionals::default(), None);
        let mut lines = words::logical_lines(text);
        while let Some(written) = lines.next() {
            if let Some((rule, command)) = open_rule.zip(written.strip_prefix(self.recipe_prefix()))
            {
                if conditionals.are_met() {
                    self.rules.add_command(rule, words::for_recipe(&part_of(&written, command)));
                }
                continue;
            }
            let line = words::joined(&written);
            let code = words::without_comment(&line);
            self.place = line.place();
            if is_define(code) {
                match define_body(&mut lines) {
                    Some(body) => self.define(code, &body, conditionals.are_met()),
                    None => self.run.give_up(&line.place(), "opens a `define` that has no `endef`"),
                }
            } else if !code.trim().is_empty()
                && !conditionals.take(code, self)
                && conditionals.are_met()
            {
                let above =
                    open_rule.filter(|_| code.starts_with("  ") && conditionals.0.is_empty());
                if above.is_some_and(|it| self.rules.is_bare(it) || code.contains("://")) {
                    self.run.give_up(&line.place(), INDENTED_WITH_SPACES);
                }
                match self.statement(&line, code) {
                    Ok(rule) => open_rule = rule,
                    Err(fault) if conditionals.are_certain() => {
                        self.run.give_up(&line.place(), fault)
                    }
                    Err(_) => self.run.is_open = true,
                }
            }
        }
        if let Some(last) = text.lines().next_back().filter(|_| !conditionals.0.is_empty()) {
            self.run.give_up(
                &part_of(text, last).place(),
                "ends it inside a conditional, so make stops there",
            );
        }
        self.run.budget.leave();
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

    /// Gives the rule that `line` opens, or why make rejects it. `code` is the line without its comment.
    fn statement(&mut self, line: &Text, code: &str) -> Result<Option<usize>, &'static str> {
        if let Some(assignment) = VariableDefinition::parse(&code.replace(r"\#", "#")) {
            self.assign(&assignment, VariableOrigin::File);
            return Ok(None);
        }
        match first_word(code) {
            (word @ ("include" | "-include" | "sinclude"), names) => {
                self.include_all(names, word != "include")
            }
            ("vpath" | "load" | "-load" | "override", _) => {}
            ("else" | "endif" | "endef", _) => return Err("closes nothing, so make stops there"),
            ("export", "") => self.variables.exports_all = true,
            ("export", names) => {
                let names = self.expand(names);
                self.variables.exported.extend(names.split_whitespace().map(str::to_owned));
            }
            ("unexport", names) => {
                let names = self.expand(names);
                for name in names.split_whitespace() {
                    self.variables.exported.remove(name);
                }
            }
            ("undefine", name) => drop(self.variables.replace(name.trim(), None)),
            _ => return self.rule(line, code),
        }
        Ok(None)
    }

    fn include_all(&mut self, written: &str, is_optional: bool) {
        let line = self.place.clone();
        for name in self.expand(written).split_whitespace() {
            let is_pattern = name.contains('*') && !name.contains(Arg::UNKNOWN);
            for name in if is_pattern { self.wildcard(name) } else { vec![name.to_owned()] } {
                let name = self.search(name);
                let path = paths::join(&self.folder, &name);
                let is_private = self.run.repo.is_private(&path);
                if is_private
                    || self.include(&name).is_none()
                    || self.run.repo.is_committed(&path) == Some(false)
                {
                    self.absent.push(AbsentInclude { name, line: line.clone(), is_optional });
                }
            }
        }
    }

    /// `name`, or where one of the folders given with `-I` has it.
    fn search(&self, name: String) -> String {
        let elsewhere =
            self.options.values(&["-I", "--include-dir"]).map(|it| format!("{}/{name}", it.text));
        let mut names = [name.clone()].into_iter().chain(elsewhere);
        names
            .find(|it| self.run.repo.kind_of(&paths::join(&self.folder, it)).is_file())
            .unwrap_or(name.clone())
    }

    /// Only now is it known whether some rule makes a file that `include` did not find.
    pub(super) fn judge_absent_includes(&mut self) {
        for AbsentInclude { name, line, is_optional } in std::mem::take(&mut self.absent) {
            let path = paths::join(&self.folder, &name);
            let is_known = !name.contains(Arg::UNKNOWN) && self.run.repo.contains(&path);
            let is_made =
                self.run.budget.spend(self.rules.search_length()) && self.rules.may_make(&name);
            // A compiler's `.d` files only add prerequisites, and settings add nothing.
            let may_hold_rules = !name.ends_with(".d") && (!is_optional || name.ends_with(".mk"));
            self.run.is_open |= !is_optional || (may_hold_rules && is_made) || !is_known;
            if is_known && !is_made && !is_optional {
                let from_start =
                    self.run.invocation.folder.as_ref().and_then(|it| path.strip_prefix(it).ok());
                let input = from_start.unwrap_or(&path).to_string_lossy();
                self.run.faults.inputs.push(Arg::decoded(&input, &line));
            } else if may_hold_rules && name.contains(Arg::UNKNOWN) {
                self.run.give_up(&line, "includes a file that only a real run could name");
            } else if may_hold_rules && !is_optional && self.run.repo.read(&path).is_none() {
                self.run.give_up(&line, "includes a file that is not in the repository");
            }
        }
    }

    fn rule(&mut self, line: &Text, code: &str) -> Result<Option<usize>, &'static str> {
        let Some((written, rest)) = split_at(code, ':').filter(|_| !code.starts_with('\t')) else {
            // A line such as `$(eval ...)` is there for what expanding it does.
            let expanded = self.expand(code);
            self.run.is_open |= expanded.contains([':', Arg::UNKNOWN]);
            return match code.chars().next() {
                _ if expanded.trim_matches([' ', '\t', '\n', ';', Arg::UNKNOWN]).is_empty() => {
                    Ok(None)
                }
                Some('\t') => Err("is a recipe without a target, so make stops there"),
                _ if expanded.contains(':') && !code.contains(':') => Ok(None),
                Some(' ') => Err(INDENTED_WITH_SPACES),
                _ => Err("is neither a rule nor an assignment, so make stops there"),
            };
        };
        let targets = self.expand(written.trim_end_matches('&'));
        self.run.is_open |=
            targets.contains(Arg::UNKNOWN) || (self.has_listed_files && written.contains('$'));
        if VariableDefinition::parse(rest).is_some_and(|assignment| !assignment.name.contains(';'))
        {
            self.rules.add_variable(&targets, rest);
            return Ok(None);
        }
        let (prerequisites, command) =
            split_at(rest, ';').map_or((rest, None), |it| (it.0, Some(it.1)));
        let rule = MakeRule::new(&self.expand(prerequisites));
        let index = self.rules.add(&targets, rule);
        self.note_default_goal(&targets);
        if let Some(command) = command {
            self.rules.add_command(index, part_of(line, command));
        }
        Ok(Some(index))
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
    words.next() == Some("define") && words.next().is_some_and(|name| !name.starts_with([':', '=']))
}

/// Nothing if it is never closed.
fn define_body(lines: &mut impl Iterator<Item = Text>) -> Option<String> {
    let mut depth = 1;
    let inside = lines.take_while(|line| {
        depth += i32::from(is_define(line))
            - i32::from(first_word(words::without_comment(line)).0 == "endef");
        depth > 0
    });
    let body = inside.map(|line| words::joined(&line).to_string()).collect::<Vec<_>>().join("\n");
    (depth == 0).then_some(body)
}

/// The open conditionals, outermost first.
#[derive(Default)]
struct Conditionals(Vec<Conditional>);

#[derive(Clone, Copy)]
struct Conditional {
    is_read: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    /// Whether it was known, for this branch and for all around and before it, which one is taken.
    is_certain: bool,
}

impl Conditionals {
    fn are_met(&self) -> bool {
        self.0.last().is_none_or(|branch| branch.is_read)
    }

    fn are_certain(&self) -> bool {
        self.0.last().is_none_or(|branch| branch.is_certain)
    }

    /// Whether `line` is a conditional directive.
    fn take(&mut self, line: &str, make: &mut Make<'_>) -> bool {
        let was_certain = self.are_certain();
        let (settled, test) = match first_word(line) {
            ("endif", _) => return self.0.pop().is_some(),
            ("else", test) if !self.0.is_empty() => {
                (self.0.pop().is_some_and(|branch| branch.is_settled), test)
            }
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => (!self.are_met(), line),
            _ => return false,
        };
        let holds = if settled { Some(false) } else { make.test(test) };
        self.0.push(Conditional {
            is_read: holds != Some(false),
            is_settled: settled || holds == Some(true),
            is_certain: was_certain && holds.is_some(),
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
