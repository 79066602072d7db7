//! Why a document was refused, and where.

use std::fmt;

use serde_json::Value;

pub(crate) type Result<T> = std::result::Result<T, Rejection>;

/// A broken rule. It never quotes a value from the input, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {rule}")]
pub(crate) struct Rejection {
    path: JsonPath,
    rule: String,
}

/// A place in a document, such as `$.checks[2].outcome`.
#[derive(Clone, Debug)]
pub(super) struct JsonPath(String);

impl JsonPath {
    pub(super) fn root() -> Self {
        Self("$".to_owned())
    }

    pub(super) fn key(&self, key: &str) -> Self {
        if !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            Self(format!("{self}.{key}"))
        } else {
            Self(format!("{self}[{}]", Value::from(key)))
        }
    }

    pub(super) fn index(&self, index: usize) -> Self {
        Self(format!("{self}[{index}]"))
    }

    pub(super) fn reject(&self, rule: impl fmt::Display) -> Rejection {
        Rejection { path: self.clone(), rule: rule.to_string() }
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
