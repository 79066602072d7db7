//! The one description of a plan's keys. Validation, the JSON Schema, completion and hover read it.

mod checks;
mod json;
mod keys;
mod sandbox;
mod validate;

pub(crate) use checks::*;
pub use json::json_schema;
pub(crate) use keys::*;
pub(crate) use sandbox::*;
pub(crate) use validate::{Validation, Violation, is_split_command, misplaced, validate};

use crate::document::{Entry, Node};
use crate::wording::closest;

#[derive(Debug)]
pub(crate) struct Table {
    /// To follow "in" or "of": "a stage".
    pub(crate) name: &'static str,
    pub(crate) keys: &'static [Key],
    /// Keys that loom no longer takes, or never took, each with what to do about it.
    pub(crate) retired: &'static [(&'static str, &'static str)],
}

#[derive(Debug)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) meaning: &'static str,
    pub(crate) default: Option<&'static str>,
    pub(crate) is_required: bool,
    /// Whether loom refuses it under `version: 1`, once it is non-empty or true.
    pub(crate) needs_version_2: bool,
    /// Whether only a loom that confines its checks takes it.
    pub(crate) is_late: bool,
    /// Whether it can let a stage or the host do more, so that no fix may bring it in unasked.
    pub(crate) grants: bool,
    /// Names that people reach for instead. loom takes none of them.
    pub(crate) mistaken_for: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Text,
    Command,
    /// The id of another stage.
    StageId,
    Folder,
    Domain,
    /// Text that completion can suggest values for. A rule of its own judges it.
    Suggested(&'static [&'static str]),
    Choice(&'static [&'static str]),
    Bool,
    /// An integer that is not negative.
    Count,
    Integer,
    Number,
    List(&'static Shape),
    Table(&'static Table),
    /// A command, or a check.
    Criterion,
    /// A list of paths, or `false`.
    Sockets,
}

const SHORTEST_PREFIX: usize = 3;
const TEXTS: Shape = Shape::List(&Shape::Text);

impl Table {
    /// Its name on its own: "stage".
    pub(crate) fn noun(&self) -> String {
        self.name.trim_start_matches("a ").trim_start_matches("the ").replace('`', "")
    }

    pub(crate) fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    pub(crate) fn advice_on_retired(&self, name: &str) -> Option<&'static str> {
        self.retired.iter().find(|(retired, _)| *retired == name).map(|(_, advice)| *advice)
    }

    /// The key that an unknown `name` most likely stands for.
    pub(crate) fn closest_key(&self, name: &str) -> Option<&'static Key> {
        if self.advice_on_retired(name).is_some() {
            return None;
        }
        let by_habit = self.keys.iter().find(|key| key.mistaken_for.contains(&name));
        by_habit.or_else(|| self.key(closest(name, self.keys.iter().map(|key| key.name))?))
    }

    /// The keys that `name` is the start of, as `timeout` is of `timeout_secs`.
    pub(crate) fn completions(&self, name: &str) -> impl Iterator<Item = &'static Key> {
        let start = name.to_lowercase().replace('-', "_");
        let is_telling = start.len() >= SHORTEST_PREFIX && self.advice_on_retired(name).is_none();
        self.keys.iter().filter(move |key| is_telling && key.name.starts_with(&start))
    }

    /// The key that `entry` is read as in `table`. A mistyped one counts as the key it was meant to
    /// be, unless that is there too, so that its value is still checked.
    pub(crate) fn meant_key(&self, entry: &Entry, table: &Node) -> Option<&'static Key> {
        let name = entry.name();
        let completed = || match Vec::from_iter(self.completions(name))[..] {
            [only] if validate::suits(&entry.value, only) => Some(only),
            _ => None,
        };
        self.key(name).or_else(|| {
            self.closest_key(name).or_else(completed).filter(|key| table.entry(key.name).is_none())
        })
    }
}

impl Key {
    /// Its meaning, and which plans may have it.
    pub(crate) fn description(&self) -> String {
        let version = if self.needs_version_2 { " It needs `version: 2`." } else { "" };
        let late = if self.is_late { " Only loom 1.3 and later take it." } else { "" };
        format!("{}{version}{late}", self.meaning)
    }

    const fn new(name: &'static str, shape: Shape, meaning: &'static str) -> Self {
        Self {
            name,
            shape,
            meaning,
            default: None,
            is_required: false,
            needs_version_2: false,
            is_late: false,
            grants: false,
            mistaken_for: &[],
        }
    }

    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn version_2(self) -> Self {
        Self { needs_version_2: true, ..self }
    }

    const fn late(self) -> Self {
        Self { is_late: true, ..self }
    }

    const fn granting(self) -> Self {
        Self { grants: true, ..self }
    }

    const fn mistaken_for(self, names: &'static [&'static str]) -> Self {
        Self { mistaken_for: names, ..self }
    }
}

impl Shape {
    /// What a value must be, to follow "must be".
    pub(crate) fn describe(self) -> String {
        match self {
            Self::Text | Self::StageId | Self::Folder | Self::Domain | Self::Suggested(_) => {
                "text".into()
            }
            Self::Command => "a command".into(),
            Self::Choice(choices) => crate::wording::either(choices),
            Self::Bool => "`true` or `false`".into(),
            Self::Count => "a whole number, 0 or more".into(),
            Self::Integer => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::List(_) => "a list".into(),
            Self::Table(_) => "a table of keys".into(),
            Self::Criterion => "a command, or a table with `command`".into(),
            Self::Sockets => "a list of paths, or `false`".into(),
        }
    }
}
