//! Holds decoded YAML to the description of the keys, and carries on after each fault.

use super::{CHECK, Key, ROOT, Shape, Table};
use crate::document::{Entry, Node, Style, Value};
use crate::source::Span;

pub(crate) enum Violation {
    UnknownKey {
        table: &'static Table,
        entry: Entry,
        meant: Option<&'static Key>,
    },
    /// `owner` is the table's own key, or else its first entry.
    MissingKey {
        table: &'static Table,
        key: &'static Key,
        node: Node,
        owner: Span,
    },
    /// `node` is the key's value or an item of it, and should have `shape`.
    InvalidValue {
        key: &'static Key,
        shape: Shape,
        node: Node,
    },
    /// A command that starts with a YAML tag, which never reaches the shell.
    TaggedCommand {
        node: Node,
        tag: Span,
    },
}

#[derive(Default)]
pub(crate) struct Validation {
    pub(crate) violations: Vec<Violation>,
    /// The keys in use that only some plans or some versions of loom may have.
    pub(crate) restricted: Vec<(&'static Key, Entry)>,
}

pub(crate) fn validate(root: &Node) -> Validation {
    let mut validation = Validation::default();
    validation.table(root, &ROOT, None, Typing::Lenient);
    validation
}

/// Whether `key` could have `value`.
pub(super) fn suits(value: &Node, key: &'static Key) -> bool {
    let mut validation = Validation::default();
    validation.value(value, key, key.shape, None, Typing::Lenient);
    validation.violations.is_empty()
}

/// The unknown keys, and the values that are not even the right kind of node.
pub(crate) fn misplaced(root: &Node) -> Vec<Span> {
    let place = |violation: Violation| match violation {
        Violation::UnknownKey { entry, .. } => Some(entry.key.span),
        Violation::InvalidValue { shape: Shape::List(_) | Shape::Table(_), node, .. } => {
            Some(node.span)
        }
        Violation::InvalidValue { node, .. } => node.scalar().is_none().then_some(node.span),
        _ => None,
    };
    validate(root).violations.into_iter().filter_map(place).collect()
}

/// loom reads an acceptance entry without knowing its type, and is stricter there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Typing {
    Lenient,
    Strict,
}

impl Validation {
    fn table(&mut self, node: &Node, table: &'static Table, owner: Option<Span>, typing: Typing) {
        let mut present: Vec<&str> = Vec::new();
        for entry in node.entries() {
            let meant = table.meant_key(entry, node);
            if meant.is_none_or(|key| key.name != entry.name()) {
                self.violations.push(Violation::UnknownKey { table, entry: entry.clone(), meant });
            }
            let Some(key) = meant else { continue };
            present.push(key.name);
            if key.needs_version_2 || key.is_late {
                self.restricted.push((key, entry.clone()));
            }
            if !entry.value.is_null() {
                self.value(&entry.value, key, key.shape, Some(entry.key.span), typing);
            } else if !takes_null(key, typing) {
                let node = Node { span: entry.span(), ..entry.value.clone() };
                self.violations.push(Violation::InvalidValue { key, shape: key.shape, node });
            } else if let Shape::Table(inner) = key.shape
                && key.is_required
            {
                self.table(&entry.value, inner, Some(entry.key.span), typing);
            }
        }
        let first_key = node.entries().first().map(|entry| entry.key.span);
        let owner = owner.or(first_key).unwrap_or(node.span);
        for key in table.keys.iter().filter(|key| key.is_required && !present.contains(&key.name)) {
            self.violations.push(Violation::MissingKey { table, key, node: node.clone(), owner });
        }
    }

    fn value(
        &mut self,
        node: &Node,
        key: &'static Key,
        shape: Shape,
        owner: Option<Span>,
        typing: Typing,
    ) {
        if let (Shape::Command | Shape::Criterion, Some(tag)) = (shape, swallowed_tag(node)) {
            self.violations.push(Violation::TaggedCommand { node: node.clone(), tag });
            return;
        }
        match (shape, &*node.value) {
            (_, Value::Unreadable) => {}
            (Shape::Table(table), Value::Table(..)) => self.table(node, table, owner, typing),
            (Shape::Criterion, Value::Table(..)) if !is_split_command(node) => {
                self.table(node, &CHECK, owner, Typing::Strict);
            }
            (Shape::List(item), Value::List(items, _)) => {
                items.iter().for_each(|node| self.value(node, key, *item, None, typing));
            }
            (Shape::Sockets, Value::List(..)) => self.value(node, key, super::TEXTS, owner, typing),
            (_, Value::Scalar(_)) if scalar_fits(node, shape, typing) => {}
            _ => self.violations.push(Violation::InvalidValue { key, shape, node: node.clone() }),
        }
    }
}

pub(super) fn takes_null(key: &Key, typing: Typing) -> bool {
    match key.shape {
        Shape::List(_) => typing == Typing::Lenient,
        Shape::Table(_) => true,
        // Under `sandbox` itself a stage's booleans are optional, so null may be sound there.
        Shape::Bool => key.default.is_none() || super::SANDBOX.key(key.name).is_some(),
        _ => !key.is_required,
    }
}

fn scalar_fits(node: &Node, shape: Shape, typing: Typing) -> bool {
    let is_plain = node.scalar().is_some_and(|scalar| scalar.style == Style::Plain);
    let is_typed = || is_plain && (node.as_bool().is_some() || node.as_float().is_some());
    match shape {
        Shape::Criterion => !is_typed(),
        Shape::Text | Shape::Command => typing == Typing::Lenient || !is_typed(),
        Shape::StageId | Shape::Folder | Shape::Domain | Shape::Suggested(_) => true,
        Shape::Choice(choices) => node.as_str().is_some_and(|text| choices.contains(&text)),
        Shape::Bool => node.as_bool().is_some(),
        Shape::Sockets => node.as_bool() == Some(false),
        Shape::Count => node.as_integer().is_some_and(|number| number >= 0),
        Shape::Integer => node.as_integer().is_some_and(|number| i32::try_from(number).is_ok()),
        Shape::Number => node.as_float().is_some(),
        Shape::List(_) | Shape::Table(_) => false,
    }
}

/// `!!str` and its like are meant as tags. A single `!` in front of a command never is.
fn swallowed_tag(node: &Node) -> Option<Span> {
    let is_core =
        |tag: &Span| node.text().is_some_and(|text| text.file().slice(*tag).starts_with("!!"));
    let first_key = || node.entries().first().filter(|_| is_split_command(node))?.key.tag;
    node.tag.or_else(first_key).filter(|tag| !is_core(tag))
}

/// An unquoted `echo a: b`, which YAML reads as a table.
pub(crate) fn is_split_command(node: &Node) -> bool {
    matches!(node.entries(), [only] if only.name().contains(' '))
}
