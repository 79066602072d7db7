//! The keys that a table still lacks.

use super::{Completion, CompletionKind, Context, is_flow};
use crate::Span;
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
        keys.into_iter().map(|key| self.key(key, owner)).collect()
    }

    fn key(&self, key: &Key, owner: Option<&Node>) -> Completion {
        let bare = Completion::new(CompletionKind::Key, key.name, Some(hover::of_key(key)));
        let rest = self.file.slice(Span::new(self.word.end, self.file.line_at(self.word.end).end));
        if rest.trim_start_matches(['"', '\'', ' ']).starts_with(':') {
            return bare;
        }
        let opens_block =
            matches!(key.shape, Shape::List(_) | Shape::Table(_)) && !owner.is_some_and(is_flow);
        let is_at_end = rest.trim().is_empty() || rest.trim().starts_with(['#', ',', '}']);
        let (is_list, leads_to_choices) = match key.shape {
            Shape::List(item) => (true, is_at_end && has_choices(*item)),
            shape => (false, is_at_end && has_choices(shape)),
        };
        Completion {
            text: format!("{}{}", key.name, if opens_block { ":" } else { ": " }),
            snippet: (is_list && leads_to_choices).then(|| format!("{}: [$0]", key.name)),
            leads_to_choices,
            ..bare
        }
    }
}

fn has_choices(shape: Shape) -> bool {
    use Shape::{Bool, Choice, Domain, Folder, StageId, Suggested};
    matches!(shape, Bool | Choice(_) | Suggested(_) | StageId | Folder | Domain)
}
