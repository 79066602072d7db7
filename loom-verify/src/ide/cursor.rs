//! What the description of the keys says of a place in a plan.

use crate::document::{Entry, Node};
use crate::plan::Plan;
use crate::plan::schema::{CHECK, Key, ROOT, Shape, Table};

pub(super) enum Element<'a> {
    /// A key, known or not, of the table `owner`.
    Key {
        table: &'static Table,
        owner: &'a Node,
        entry: &'a Entry,
    },
    Value(ValueAt<'a>),
}

/// A value of `key`, or an item of one, which should have `shape`.
#[derive(Clone, Copy)]
pub(super) struct ValueAt<'a> {
    pub(super) key: &'static Key,
    pub(super) shape: Shape,
    pub(super) node: &'a Node,
    /// The table or the list that holds it.
    pub(super) parent: &'a Node,
}

/// The key or the scalar at `offset`.
pub(super) fn at(plan: &Plan, offset: usize) -> Option<Element<'_>> {
    in_table(plan.document.yaml.root.as_ref()?, &ROOT, offset)
}

/// The keys that a value of this shape may have.
pub(super) fn table_of(shape: Shape) -> Option<&'static Table> {
    match shape {
        Shape::Table(table) => Some(table),
        Shape::Criterion => Some(&CHECK),
        _ => None,
    }
}

fn in_table<'a>(owner: &'a Node, table: &'static Table, offset: usize) -> Option<Element<'a>> {
    let entry = owner.entries().iter().find(|entry| entry.span().touches(offset))?;
    if entry.key.span.touches(offset) {
        return Some(Element::Key { table, owner, entry });
    }
    let key = table.meant_key(entry, owner)?;
    in_value(ValueAt { key, shape: key.shape, node: &entry.value, parent: owner }, offset)
}

fn in_value(value: ValueAt<'_>, offset: usize) -> Option<Element<'_>> {
    match value.shape {
        _ if !value.node.written().touches(offset) => None,
        _ if value.node.scalar().is_some() => Some(Element::Value(value)),
        Shape::List(&shape) => {
            let mut items = value.node.items().iter();
            items.find_map(|node| {
                in_value(ValueAt { shape, node, parent: value.node, ..value }, offset)
            })
        }
        shape => in_table(value.node, table_of(shape)?, offset),
    }
}
