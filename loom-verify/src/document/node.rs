//! Decoded YAML.

use std::sync::Arc;

use crate::source::{Span, Text};

/// A value and where it is written. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// With its quotes or brackets. For an alias, the span of the anchored value.
    pub(crate) span: Span,
    pub(crate) tag: Option<Span>,
    /// The `*name` that stands for the value here.
    pub(crate) alias: Option<Span>,
    pub(crate) value: Arc<Value>,
}

#[derive(Debug)]
pub(crate) enum Value {
    Null,
    Scalar(Scalar),
    List(Vec<Node>, Layout),
    /// With merge keys resolved. Repeated keys are kept, so that each value is still checked.
    Table(Vec<Entry>, Layout),
    /// It could not be decoded, which is already reported.
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Block,
    Flow,
}

#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    pub(crate) text: Text,
    pub(crate) style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: Node,
    pub(crate) value: Node,
}

impl Entry {
    /// The key's text; empty if the key is no scalar.
    pub(crate) fn name(&self) -> &str {
        self.key.as_str().unwrap_or_default()
    }

    /// From the key to the end of the value.
    pub(crate) fn span(&self) -> Span {
        self.key.written().cover(self.value.written())
    }
}

impl Node {
    pub(crate) fn new(span: Span, value: Value) -> Self {
        Self { span, tag: None, alias: None, value: Arc::new(value) }
    }

    /// What stands at this spot in the file: the alias, or the value with its tag.
    pub(crate) fn written(&self) -> Span {
        self.alias.unwrap_or_else(|| self.tag.map_or(self.span, |tag| tag.cover(self.span)))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(*self.value, Value::Null)
    }

    pub(crate) fn scalar(&self) -> Option<&Scalar> {
        match &*self.value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&Text> {
        self.scalar().map(|scalar| &scalar.text)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.text().map(Text::as_str)
    }

    /// loom takes `true` and `false` in any case, quoted or not, and never `yes` or `on`.
    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.as_str()?.to_ascii_lowercase().parse().ok()
    }

    pub(crate) fn as_integer(&self) -> Option<i64> {
        let text = self.as_str()?.replace('_', "");
        let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)];
        let prefixed = |(prefix, radix)| Some((text.strip_prefix(prefix)?, radix));
        let (digits, radix) = prefixes.into_iter().find_map(prefixed).unwrap_or((&text, 10));
        i64::from_str_radix(digits, radix).ok()
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        self.as_str()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The items of a list; none for any other value.
    pub(crate) fn items(&self) -> &[Self] {
        match &*self.value {
            Value::List(items, _) => items,
            _ => &[],
        }
    }

    /// The entries of a table; none for any other value.
    pub(crate) fn entries(&self) -> &[Entry] {
        match &*self.value {
            Value::Table(entries, _) => entries,
            _ => &[],
        }
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(*self.value, Value::Table(..))
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.name() == key)
    }

    /// The value of `key`, unless it is absent or null.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }
}
