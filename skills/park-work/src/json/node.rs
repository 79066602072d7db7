//! A cursor that reads typed values out of a document and remembers where it stands.

use std::fmt::Display;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::rejection::JsonPath;
use super::{Rejection, Result};

/// A type that can only be made from JSON that obeys its rules.
pub(crate) trait FromJson: Sized {
    fn from_json(node: &Node<'_>) -> Result<Self>;
}

/// A value and its place in the document.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    value: &'a Value,
    path: JsonPath,
}

impl<'a> Node<'a> {
    pub(crate) fn root(value: &'a Value) -> Self {
        Self { value, path: JsonPath::root() }
    }

    pub(crate) fn value(&self) -> &'a Value {
        self.value
    }

    pub(crate) fn reject(&self, rule: impl Display) -> Rejection {
        self.path.reject(rule)
    }

    pub(crate) fn require(&self, holds: bool, rule: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.reject(rule)) }
    }

    pub(crate) fn read<T: FromJson>(&self) -> Result<T> {
        T::from_json(self)
    }

    pub(crate) fn str(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.reject("must be a string"))
    }

    /// Reads a string through its [`FromStr`], whose error is the rule.
    pub(crate) fn parse<T: FromStr<Err: Display>>(&self) -> Result<T> {
        self.str()?.parse().map_err(|rule| self.reject(rule))
    }

    /// Requires the one value that the protocol allows here.
    pub(crate) fn fixed(&self, expected: impl Into<Value>) -> Result<()> {
        let expected = expected.into();
        self.require(*self.value == expected, format_args!("must be {expected}"))
    }

    pub(crate) fn items(&self) -> Result<impl Iterator<Item = Node<'a>>> {
        let items = self.value.as_array().ok_or_else(|| self.reject("must be an array"))?;
        Ok(items.iter().enumerate().map(|(i, value)| Node { value, path: self.path.index(i) }))
    }

    pub(crate) fn entries(&self) -> Result<&'a Map<String, Value>> {
        self.value.as_object().ok_or_else(|| self.reject("must be an object"))
    }

    /// One key of an object, whatever other keys it has.
    pub(crate) fn child(&self, key: &str) -> Result<Node<'a>> {
        let path = self.path.key(key);
        match self.entries()?.get(key) {
            Some(value) => Ok(Node { value, path }),
            None => Err(path.reject("this key is required")),
        }
    }

    /// Reads an object, then rejects any key that `read` did not ask for.
    pub(crate) fn object<T>(&self, read: impl FnOnce(&mut Fields<'a>) -> Result<T>) -> Result<T> {
        let entries = self.entries()?;
        let mut fields = Fields { object: self.clone(), asked: Vec::new() };
        let result = read(&mut fields)?;
        match entries.keys().find(|key| !fields.asked.contains(&key.as_str())) {
            None => Ok(result),
            Some(extra) => Err(self.path.key(extra).reject(format_args!(
                "this key is not allowed; the keys here are {}",
                fields.asked.join(", ")
            ))),
        }
    }
}

/// The keys of an object that [`Node::object`] is reading.
pub(crate) struct Fields<'a> {
    object: Node<'a>,
    asked: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub(crate) fn reject(&self, rule: impl Display) -> Rejection {
        self.object.reject(rule)
    }

    pub(crate) fn node(&mut self, key: &'static str) -> Result<Node<'a>> {
        self.asked.push(key);
        self.object.child(key)
    }

    pub(crate) fn read<T: FromJson>(&mut self, key: &'static str) -> Result<T> {
        self.node(key)?.read()
    }

    pub(crate) fn fixed(&mut self, key: &'static str, expected: impl Into<Value>) -> Result<()> {
        self.node(key)?.fixed(expected)
    }

    /// Reads a key that repeats a fact stated elsewhere; `origin` says where.
    pub(crate) fn same_as<T>(&mut self, key: &'static str, fact: &T, origin: &str) -> Result<()>
    where
        T: FromJson + PartialEq,
    {
        let node = self.node(key)?;
        node.require(node.read::<T>()? == *fact, format_args!("must equal {origin}"))
    }
}

impl FromJson for bool {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.value.as_bool().ok_or_else(|| node.reject("must be true or false"))
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        if node.value.is_null() { Ok(None) } else { node.read().map(Some) }
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.items()?.map(|item| item.read()).collect()
    }
}
