//! Variables, and the forms that set them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Make;
use super::words::{first_word, split_at, top_level};
use crate::shell::{Arg, Environment};

const BUILT_IN: [(&str, &str); 5] =
    [("MAKE", "make"), ("SHELL", "/bin/sh"), ("CC", "cc"), ("CXX", "g++"), ("RM", "rm -f")];
/// What every environment has, and what depends on make's release. Any other variable that nothing sets is empty.
const AMBIENT: &[&str] =
    &["HOME", "PATH", "TMPDIR", "USER", "MAKE_VERSION", "MAKE_HOST", ".FEATURES"];

/// A variable yields only to an assignment from the same origin or a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum VariableOrigin {
    Default,
    Environment,
    File,
    CommandLine,
    Override,
}

#[derive(Clone)]
pub(super) struct MakeVariable {
    pub(super) value: String,
    /// Whether the value is expanded on each use.
    pub(super) recursive: bool,
    pub(super) origin: VariableOrigin,
}

#[derive(Default)]
pub(super) struct MakeVariables {
    values: BTreeMap<String, MakeVariable>,
    /// What recursive variables expanded to since the last change to any variable.
    expansions: BTreeMap<String, String>,
    changes: usize,
    pub(super) exported: BTreeSet<String>,
    pub(super) exports_all: bool,
}

/// `export NAME += value` and its like.
pub(super) struct VariableDefinition<'a> {
    pub(super) name: &'a str,
    /// What stands before the `=`.
    pub(super) operator: &'a str,
    pub(super) value: &'a str,
    pub(super) exports: bool,
    pub(super) overrides: bool,
}

impl<'a> VariableDefinition<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (left, value) = split_at(line, '=')?;
        let (mut name, operator) = left.split_at(left.trim_end_matches([':', '?', '+', '!']).len());
        let (mut exports, mut overrides) = (false, false);
        while let (word @ ("export" | "override" | "private" | "define"), rest) = first_word(name)
            && !rest.is_empty()
        {
            exports |= word == "export";
            overrides |= word == "override";
            name = rest;
        }
        let name = name.trim();
        let is_name = !top_level(name).any(|(_, it)| it == ':' || it.is_whitespace());
        is_name.then_some(Self { name, operator, value: value.trim_start(), exports, overrides })
    }
}

impl MakeVariables {
    pub(super) fn initial(environment: &Environment, folder: &Path) -> Self {
        let mut variables = Self::default();
        let (unknown, folder) = (Arg::UNKNOWN.to_string(), folder.to_string_lossy());
        let defaults =
            BUILT_IN.into_iter().chain(AMBIENT.iter().map(|name| (*name, unknown.as_str())));
        for (name, value) in defaults.chain([("CURDIR", &*folder), ("PWD", &*folder)]) {
            variables
                .replace(name, Some(MakeVariable::simple(value.into(), VariableOrigin::Default)));
        }
        for (name, value) in environment.iter() {
            variables.replace(
                name,
                Some(MakeVariable::simple(value.into(), VariableOrigin::Environment)),
            );
            variables.exported.insert(name.to_owned());
        }
        variables
    }

    pub(super) fn get(&self, name: &str) -> Option<&MakeVariable> {
        self.values.get(name)
    }

    /// Sets one of make's own variables, and gives what it was.
    pub(super) fn set(&mut self, name: &str, value: String) -> Option<MakeVariable> {
        self.replace(name, Some(MakeVariable::simple(value, VariableOrigin::Default)))
    }

    pub(super) fn replace(
        &mut self,
        name: &str,
        variable: Option<MakeVariable>,
    ) -> Option<MakeVariable> {
        self.note_change();
        match variable {
            Some(variable) => self.values.insert(name.to_owned(), variable),
            None => self.values.remove(name),
        }
    }

    /// Adds a word in place, so that many `+=` lines take linear time.
    pub(super) fn append(&mut self, name: &str, added: &str) {
        self.note_change();
        let empty = || MakeVariable::simple(String::new(), VariableOrigin::Default);
        let value = &mut self.values.entry(name.to_owned()).or_insert_with(empty).value;
        if !value.is_empty() && !added.is_empty() {
            value.push(' ');
        }
        value.push_str(added);
    }

    fn note_change(&mut self) {
        self.changes += 1;
        self.expansions.clear();
    }

    /// Makes the command line's assignments hold in any make that a recipe starts.
    pub(super) fn hand_down(&mut self, mut overrides: Vec<String>) {
        overrides.retain(|word| !word.contains(Arg::UNKNOWN));
        overrides.dedup();
        if let Ok(words) = shlex::try_join(overrides.iter().map(String::as_str))
            && !words.is_empty()
        {
            self.set("MAKEOVERRIDES", words);
            self.exported.insert("MAKEOVERRIDES".to_owned());
        }
    }

    pub(super) fn exported_names(&self) -> Vec<String> {
        let all = self.values.iter().take_while(|_| self.exports_all);
        let all = all.filter(|(_, it)| it.origin > VariableOrigin::Default).map(|(name, _)| name);
        self.exported
            .iter()
            .filter(|it| self.values.contains_key(*it))
            .chain(all)
            .cloned()
            .collect()
    }
}

impl MakeVariable {
    fn simple(value: String, origin: VariableOrigin) -> Self {
        Self { value, recursive: false, origin }
    }
}

impl Make<'_> {
    pub(super) fn value_of(&mut self, name: &str) -> String {
        // Hundreds of rules may name the same long list of headers.
        if let Some(value) = self.variables.expansions.get(name) {
            return value.clone();
        }
        match self.variables.get(name).cloned() {
            Some(variable) if !self.run.budget.spend(variable.value.len()) => Arg::UNKNOWN.into(),
            Some(variable) if variable.recursive => {
                let changes = self.variables.changes;
                let value = self.expand(&variable.value);
                if self.variables.changes == changes && self.run.budget.spend(value.len()) {
                    self.variables.expansions.insert(name.to_owned(), value.clone());
                }
                value
            }
            Some(variable) => variable.value,
            None if name.contains(Arg::UNKNOWN) => Arg::UNKNOWN.into(),
            None => String::new(),
        }
    }

    pub(super) fn assign(&mut self, assignment: &VariableDefinition<'_>, origin: VariableOrigin) {
        let name = self.expand(assignment.name);
        let origin = if assignment.overrides { VariableOrigin::Override } else { origin };
        if assignment.exports || origin == VariableOrigin::CommandLine {
            self.variables.exported.insert(name.clone());
        }
        let old = self.variables.get(&name).map(|old| (old.origin, old.recursive));
        let yields = old.is_none_or(|(old, _)| old <= origin);
        let (value, recursive) = match (assignment.operator, old) {
            ("?", Some(_)) => return,
            ("+", Some((_, recursive))) => {
                let value = assignment.value;
                let added = if recursive { value.to_owned() } else { self.expand(value) };
                if yields {
                    self.variables.append(&name, &added);
                    self.variables.values.entry(name).and_modify(|it| it.origin = origin);
                }
                return;
            }
            ("" | "?" | "+", _) => (assignment.value.to_owned(), true),
            ("!", _) => (self.shell(assignment.value), false),
            _ => (self.expand(assignment.value), false),
        };
        if yields {
            self.variables.replace(&name, Some(MakeVariable { value, recursive, origin }));
        }
    }

    /// Runs `body` under the assignments that hold for one target and its prerequisites.
    pub(super) fn with_assignments(
        &mut self,
        assignments: &[String],
        body: impl FnOnce(&mut Self),
    ) {
        let mut shadowed = Vec::new();
        for assignment in assignments.iter().filter_map(|text| VariableDefinition::parse(text)) {
            let name = self.expand(assignment.name);
            let old = self.variables.get(&name).cloned();
            self.run.budget.spend(old.as_ref().map_or(0, |old| old.value.len() / 8));
            shadowed.push((self.variables.exported.contains(&name), old, name));
            self.assign(&assignment, VariableOrigin::File);
        }
        body(self);
        for (was_exported, old, name) in shadowed.into_iter().rev() {
            self.variables.replace(&name, old);
            if !was_exported {
                self.variables.exported.remove(&name);
            }
        }
    }

    /// Runs `body` with some variables set.
    pub(super) fn with_variables<T>(
        &mut self,
        values: Vec<(String, String)>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let set = |(name, value): (String, String)| (self.variables.set(&name, value), name);
        let shadowed: Vec<_> = values.into_iter().map(set).collect();
        let result = body(self);
        for (variable, name) in shadowed {
            self.variables.replace(&name, variable);
        }
        result
    }
}
