//! The keys that a table still lacks.

use super::{Completion, CompletionKind, Context, is_flow};
use crate::document::Node;
use crate::ide::hover;
use crate::plan::schema::{Key, Shape, Table};

impl Context<'_> {
    /// `owner` is the table as written, unless this will be its first key.
    pub(super) fn keys(&self, table: &Table, owner: Option<&Node>) -> Vec<Completion> {
        let is_open = |key: &&Key| {
            owner.is_none_or(|owner| owner.entry(key.name).is_none())
                && !(key.needs_version_2 && self.probe.plan.is_version_1())
        };
        let mut keys: Vec<&Key> = table.keys.iter().filter(is_open).collect();
        keys.sort_by_key(|key| !key.is_required);
        let choice = |key: &Key| Completion {
            text: [key.name, self.colon(key, owner)].concat(),
            ..Completion::new(CompletionKind::Key, key.name, Some(hover::of_key(key)))
        };
        keys.into_iter().map(choice).collect()
    }

    fn colon(&self, key: &Key, owner: Option<&Node>) -> &'static str {
        let rest = &self.file.text()[self.word.end..];
        match key.shape {
            _ if rest.trim_start_matches(['"', '\'', ' ']).starts_with(':') => "",
            Shape::List(_) | Shape::Table(_) if !owner.is_some_and(is_flow) => ":",
            _ => ": ",
        }
    }
}
