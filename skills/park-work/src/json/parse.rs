//! Bytes to a [`Value`], refusing repeated keys.
//!
//! `serde_json` alone lets the last of two keys win, so one receipt could mean different things to
//! different readers.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::Result;
use super::rejection::JsonPath;

/// Parses exactly one JSON value.
pub(crate) fn parse(bytes: &[u8]) -> Result<Value> {
    let mut trail = Vec::new();
    let mut input = serde_json::Deserializer::from_slice(bytes);
    let parsed = Strict { trail: &mut trail }.deserialize(&mut input);
    parsed.and_then(|value| input.end().map(|()| value)).map_err(|error| {
        let path = trail.iter().rev().fold(JsonPath::root(), |path, step| match step {
            Step::Key(key) => path.key(key),
            Step::Index(index) => path.index(*index),
        });
        path.reject(format_args!("invalid JSON: {error}"))
    })
}

enum Step {
    Key(String),
    Index(usize),
}

struct Strict<'a> {
    /// Filled as an error unwinds, innermost step first, so that valid input pays nothing for it.
    trail: &'a mut Vec<Step>,
}

type Parsed<E> = std::result::Result<Value, E>;

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Parsed<D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Parsed<E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Parsed<E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Parsed<E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Parsed<E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Parsed<E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Parsed<E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Parsed<A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input
            .next_element_seed(Strict { trail: self.trail })
            .inspect_err(|_| self.trail.push(Step::Index(items.len())))?
        {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Parsed<A::Error> {
        let mut entries = Map::new();
        while let Some(key) = input.next_key::<String>()? {
            let value = if entries.contains_key(&key) {
                Err(A::Error::custom("this key is repeated"))
            } else {
                input.next_value_seed(Strict { trail: self.trail })
            };
            let value = value.inspect_err(|_| self.trail.push(Step::Key(key.clone())))?;
            entries.insert(key, value);
        }
        Ok(entries.into())
    }
}
