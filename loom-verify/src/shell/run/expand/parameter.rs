//! `$name` and `${name...}`.

use std::path::Path;
use std::rc::Rc;

use super::Expander;
use super::fields::{Fields, Mode};
use crate::shell::run::state::{Field, Switch, UNKNOWN, Value};
use crate::shell::run::{Flow, pattern};
use crate::shell::syntax::{Fallback, Operator, Parameter, Part, PartKind};
use crate::shell::{Arg, InheritedVariable};

/// Set in every run, so a default for one of them is not taken.
const ALWAYS_SET: [&str; 5] = ["HOME", "PATH", "USER", "LOGNAME", "SHELL"];

impl Expander<'_, '_> {
    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        part: &Part,
        fields: &mut Fields<'_>,
    ) {
        let items = self.read(parameter, part);
        if let Operator::IfUnset { action, colon } = parameter.operator {
            let is_set = self.is_set(items.as_deref(), colon, &parameter.name);
            if self.fall_back(parameter, action, is_set, part, fields) {
                return;
            }
        }
        let items = items.unwrap_or_else(|| Rc::new([Field::any()]));
        match parameter.operator {
            Operator::Value | Operator::IfUnset { .. } if is_list(parameter) => {
                fields.push_items(&items, part)
            }
            Operator::Value | Operator::IfUnset { .. } => fields.push_value(&joined(&items), part),
            _ => {
                let operand = self.pattern(&parameter.operand, &part.place);
                self.walker
                    .budget
                    .spend(items.iter().map(|item| item.value.len() * operand.len()).sum());
                match transform(parameter, &items, &operand) {
                    Some(items) if is_list(parameter) => fields.push_items(&items, part),
                    Some(items) => fields.push_value(&joined(&items), part),
                    None => fields
                        .push_items(&[Field { many: is_list(parameter), ..Field::any() }], part),
                }
            }
        }
    }

    /// The parameter's items, or nothing if it comes from outside.
    fn read(&mut self, parameter: &Parameter, part: &Part) -> Option<Rc<[Field]>> {
        let optional = matches!(parameter.operator, Operator::IfUnset { action, .. } if action != Fallback::Fail);
        let items = match self
            .special(&parameter.name)
            .unwrap_or_else(|| self.state.variables.get(&parameter.name))
        {
            Value::Set { items, guessed } if self.walker.can_afford(&part.place) => {
                self.facts.guessed |= guessed;
                Some(subscripted(items, parameter))
            }
            Value::Set { .. } => Some([Field::any()].into()),
            Value::Inherited => {
                let (name, place) = (parameter.name.clone(), part.place.clone());
                self.facts.inherited.push(InheritedVariable { name, place, optional });
                None
            }
        };
        let may_be_unset =
            items.as_ref().is_none_or(|items| items.first().is_none_or(|it| it.many));
        if may_be_unset && !optional && self.state.options.nounset != Switch::Off {
            self.may_exit();
        }
        items
    }

    fn special(&self, name: &str) -> Option<Value> {
        let (scope, positional) = (&self.walker.scope, &self.state.positional);
        let path = |path: Option<&Path>| {
            Value::string(path.and_then(Path::to_str).unwrap_or(UNKNOWN), false)
        };
        Some(match name {
            "@" | "*" => Value::Set { items: positional.clone(), guessed: false },
            "#" => Value::string(&count(positional).unwrap_or_else(|| UNKNOWN.to_owned()), false),
            "?" if self.state.status == Some(true) => Value::string("0", false),
            "?" | "$" | "!" | "-" | "" => Value::string(UNKNOWN, false),
            "0" => path(scope.name.as_deref()),
            "BASH_SOURCE" => path(scope.file.as_deref()),
            "PWD" => path(self.state.folder.as_deref()),
            "OLDPWD" => path(self.state.previous_folder.as_deref()),
            _ => Value::Set {
                items: nth(positional, name.parse::<usize>().ok()?.checked_sub(1)?),
                guessed: false,
            },
        })
    }

    fn is_set(&mut self, items: Option<&[Field]>, colon: bool, name: &str) -> Option<bool> {
        let Some(items) = items else {
            self.facts.guessed = true;
            return Some(ALWAYS_SET.contains(&name));
        };
        match joined(items).as_str() {
            "" => Some(!colon && !items.is_empty()),
            value => value.contains(|letter| letter != Arg::UNKNOWN).then_some(true),
        }
    }

    /// Handles `${name:-operand}` and its kin. False if the parameter's own value stands.
    fn fall_back(
        &mut self,
        parameter: &Parameter,
        action: Fallback,
        is_set: Option<bool>,
        part: &Part,
        fields: &mut Fields<'_>,
    ) -> bool {
        match (action, is_set) {
            (Fallback::Use, Some(false)) | (Fallback::Omit, Some(true)) => {
                self.operand(parameter, part, fields)
            }
            (Fallback::Omit, Some(false)) => fields.push_value("", part),
            (_, Some(true)) => return false,
            (_, _) => {
                let operand =
                    self.expand(&parameter.operand, &part.place, Mode::Single).into_single();
                let value = if (action, is_set) == (Fallback::Assign, Some(false)) {
                    &operand.text
                } else {
                    UNKNOWN
                };
                match action {
                    Fallback::Assign => {
                        self.state.assign(&parameter.name, Value::string(value, self.facts.guessed))
                    }
                    Fallback::Fail => self.may_exit(),
                    Fallback::Use | Fallback::Omit => {}
                }
                fields.push_value(value, part);
            }
        }
        true
    }

    /// The literal text of an operand is split like any other value.
    fn operand(&mut self, parameter: &Parameter, whole: &Part, fields: &mut Fields<'_>) {
        if parameter.operand.is_empty() {
            fields.push_value("", whole);
        }
        for part in &parameter.operand {
            match &part.kind {
                PartKind::Literal(text) => fields.push_value(text, part),
                _ => self.parts(std::slice::from_ref(part), fields),
            }
        }
    }

    fn may_exit(&mut self) {
        self.walker.jumps.exit(Flow::failure(self.state.clone()));
    }
}

/// Whether the items stay apart in quotes.
fn is_list(parameter: &Parameter) -> bool {
    parameter.name == "@" || parameter.subscript.as_deref() == Some("@")
}

fn is_all(parameter: &Parameter) -> bool {
    matches!(parameter.subscript.as_ref().unwrap_or(&parameter.name).as_str(), "@" | "*")
}

fn subscripted(items: Rc<[Field]>, parameter: &Parameter) -> Rc<[Field]> {
    match parameter.subscript.as_deref().map(str::parse) {
        _ if is_all(parameter) => items,
        None if items.len() <= 1 => items,
        None => nth(&items, 0),
        Some(Ok(index)) => nth(&items, index),
        Some(Err(_)) => Rc::new([Field::any()]),
    }
}

/// The item at `index`, or none if there are fewer.
fn nth(items: &[Field], index: usize) -> Rc<[Field]> {
    let is_blurred = items.iter().take(index).any(|item| item.many);
    is_blurred.then(Field::any).or_else(|| items.get(index).cloned()).into_iter().collect()
}

fn count(items: &[Field]) -> Option<String> {
    items.iter().all(|item| !item.many).then(|| items.len().to_string())
}

fn joined(items: &[Field]) -> String {
    items.iter().map(|item| item.value.as_str()).collect::<Vec<_>>().join(" ")
}

/// What a length, a trim or a slice makes of `items`, if that can be known.
fn transform(parameter: &Parameter, items: &[Field], operand: &str) -> Option<Vec<Field>> {
    let one = |value: String| vec![Field { value, many: false }];
    let each = |trim: &dyn Fn(&str) -> Option<String>| {
        items
            .iter()
            .map(|item| Some(Field { value: trim(&item.value)?, many: item.many }))
            .collect()
    };
    match parameter.operator {
        Operator::Length if is_all(parameter) => count(items).map(one),
        Operator::TrimStart { longest } => {
            each(&|value| pattern::trim_start(value, operand, longest).map(str::to_owned))
        }
        Operator::TrimEnd { longest } => {
            each(&|value| pattern::trim_end(value, operand, longest).map(str::to_owned))
        }
        Operator::Slice if parameter.name == "@" => {
            let (skipped, rest) =
                items.split_at_checked(operand.parse::<usize>().ok()?.checked_sub(1)?)?;
            count(skipped).map(|_| rest.to_vec())
        }
        _ => None,
    }
}
