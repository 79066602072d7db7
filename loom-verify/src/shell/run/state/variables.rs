//! Shell variables, each with the few values that it may have.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Field, UNKNOWN};
use crate::shell::Environment;

/// A variable that may have more values than this is unknown.
const CHOICE_LIMIT: usize = 4;
/// Every process has these, so assigning to one changes the environment.
const ALWAYS_EXPORTED: [&str; 2] = ["PATH", "HOME"];

#[derive(Clone, PartialEq)]
pub(in crate::shell::run) enum Value {
    /// No traced script has set it.
    Inherited,
    Set {
        /// One for a string, none after `unset`, and any number for an array.
        items: Rc<[Field]>,
        /// Whether it rests on a guess, such as `${X:-default}`. No branch is ruled out by one.
        guessed: bool,
    },
}

impl Value {
    pub(in crate::shell::run) fn string(value: &str, guessed: bool) -> Self {
        Self::Set { items: Rc::new([Field { value: value.to_owned(), many: false }]), guessed }
    }

    pub(in crate::shell::run) fn unset() -> Self {
        Self::Set { items: Rc::new([]), guessed: false }
    }

    /// It may even be unset, or an array.
    pub(in crate::shell::run) fn unknown() -> Self {
        Self::Set { items: Rc::new([Field::any()]), guessed: false }
    }
}

#[derive(Clone, PartialEq)]
struct Variable {
    choices: Rc<[Value]>,
    exported: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(in crate::shell::run) struct Variables(Rc<BTreeMap<Rc<str>, Variable>>);

impl Variables {
    pub(super) fn from_environment(environment: &Environment) -> Self {
        let mut variables = Self::default();
        for (name, value) in environment.iter() {
            variables.set(name, Value::string(value, false), true);
        }
        variables
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(in crate::shell::run) fn choices(&self, name: &str) -> &[Value] {
        self.0.get(name).map_or(&[Value::Inherited], |variable| &variable.choices)
    }

    pub(in crate::shell::run) fn get(&self, name: &str) -> Value {
        match self.choices(name) {
            [only] => only.clone(),
            _ => Value::unknown(),
        }
    }

    /// The value as a string, if a traced script has set it.
    pub(in crate::shell::run) fn string(&self, name: &str) -> Option<&str> {
        match self.choices(name) {
            [Value::Inherited] => None,
            [Value::Set { items, .. }] => items.first().map(|item| item.value.as_str()),
            _ => Some(UNKNOWN),
        }
    }

    pub(in crate::shell::run) fn set(&mut self, name: &str, value: Value, export: bool) {
        let exported = export || self.is_exported(name);
        self.insert(name, Variable { choices: Rc::new([value]), exported });
    }

    pub(in crate::shell::run) fn export(&mut self, name: &str, exported: bool) {
        self.insert(name, Variable { choices: self.choices(name).into(), exported });
    }

    /// Gives `name` back what it has in `earlier`.
    pub(in crate::shell::run) fn restore(&mut self, name: &str, earlier: &Self) {
        match earlier.0.get(name) {
            Some(variable) => self.insert(name, variable.clone()),
            None => drop(Rc::make_mut(&mut self.0).remove(name)),
        }
    }

    pub(in crate::shell::run) fn environment(&self) -> Environment {
        let mut environment = Environment::default();
        for (name, _) in self.0.iter().filter(|(_, variable)| variable.exported) {
            if let Some(value) = self.string(name) {
                environment.set(name, value);
            }
        }
        environment
    }

    pub(super) fn merge(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        let own = self.clone();
        let only_other = other.0.keys().filter(|name| !own.0.contains_key(*name));
        for name in own.0.keys().chain(only_other) {
            if own.0.get(name) != other.0.get(name) {
                let exported = own.is_exported(name) || other.is_exported(name);
                let choices = union(own.choices(name), other.choices(name));
                self.insert(name, Variable { choices, exported });
            }
        }
    }

    fn is_exported(&self, name: &str) -> bool {
        self.0.get(name).map_or(ALWAYS_EXPORTED.contains(&name), |variable| variable.exported)
    }

    fn insert(&mut self, name: &str, variable: Variable) {
        Rc::make_mut(&mut self.0).insert(name.into(), variable);
    }
}

/// Once it is full it no longer changes, so that a loop's state settles.
fn union(one: &[Value], other: &[Value]) -> Rc<[Value]> {
    let mut choices = one.to_vec();
    choices.extend(other.iter().filter(|value| !one.contains(value)).cloned());
    if choices.len() > CHOICE_LIMIT {
        choices.truncate(CHOICE_LIMIT);
        choices.push(Value::unknown());
    }
    choices.into()
}
