//! Values with their places, and a forgiving way to take them from a table.

use std::fmt;
use std::ops::Deref;

use super::schema::Table;
use crate::document::{Entry, Node, Scalar, Value};
use crate::source::{Span, Text};

/// A string of the plan.
#[derive(Clone, Debug)]
pub(crate) struct Str {
    pub(crate) scalar: Scalar,
    /// With its quotes.
    pub(crate) span: Span,
}

/// A number or a boolean of the plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spanned<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

/// A list of the plan, without the items that could not be read.
#[derive(Debug)]
pub(crate) struct List<T> {
    items: Vec<T>,
    /// The key and the value, if the key is written.
    pub(crate) entry: Option<Entry>,
}

impl Str {
    pub(crate) fn of(node: &Node) -> Option<Self> {
        Some(Self { scalar: node.scalar()?.clone(), span: node.span })
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.trim().is_empty()
    }
}

impl Deref for Str {
    type Target = Text;

    fn deref(&self) -> &Text {
        &self.scalar.text
    }
}

impl fmt::Display for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scalar.text.fmt(formatter)
    }
}

impl<T> List<T> {
    pub(crate) fn key(&self) -> Option<Span> {
        self.entry.as_ref().map(|entry| entry.key.span)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), entry: None }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

/// A table's entries under the names that they were meant to have. A value of the wrong type reads
/// as absent; validation reports it.
pub(super) struct Fields<'a> {
    entries: Vec<(&'static str, &'a Entry)>,
}

impl<'a> Fields<'a> {
    pub(super) fn of(node: &'a Node, table: &Table) -> Self {
        let named = |entry: &'a Entry| Some((table.meant_key(entry, node)?.name, entry));
        Self { entries: node.entries().iter().filter_map(named).collect() }
    }

    pub(super) fn entry(&self, key: &str) -> Option<&'a Entry> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, entry)| *entry)
    }

    pub(super) fn table(&self, key: &str) -> Option<&'a Entry> {
        self.entry(key).filter(|entry| entry.value.is_table())
    }

    pub(super) fn string(&self, key: &str) -> Option<Str> {
        Str::of(&self.entry(key)?.value)
    }

    pub(super) fn spanned<T>(&self, key: &str, read: fn(&Node) -> Option<T>) -> Option<Spanned<T>> {
        let node = &self.entry(key)?.value;
        Some(Spanned { value: read(node)?, span: node.span })
    }

    pub(super) fn boolean(&self, key: &str) -> Option<Spanned<bool>> {
        self.spanned(key, Node::as_bool)
    }

    pub(super) fn integer(&self, key: &str) -> Option<Spanned<i64>> {
        self.spanned(key, Node::as_integer)
    }

    pub(super) fn strings(&self, key: &str) -> List<Str> {
        self.list(key, Str::of)
    }

    /// A lone value counts as a list of one, and a repeated key adds to the list.
    pub(super) fn list<T>(&self, key: &str, read: impl FnMut(&Node) -> Option<T>) -> List<T> {
        let values =
            self.entries.iter().filter(|(name, _)| *name == key).map(|(_, entry)| &entry.value);
        let items = values.flat_map(|value| match &*value.value {
            Value::List(items, _) => items,
            _ => std::slice::from_ref(value),
        });
        List { items: items.filter_map(read).collect(), entry: self.entry(key).cloned() }
    }

    /// The tables of a list.
    pub(super) fn tables<T>(&self, key: &str, mut read: impl FnMut(&Node) -> T) -> List<T> {
        self.list(key, |node| node.is_table().then(|| read(node)))
    }
}
