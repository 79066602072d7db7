//! Small edits to a plan that keep its style, its comments and every other byte.

mod closing;
mod collection;
mod render;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::document::Style;
use crate::plan::{Plan, Str};
use crate::source::Span;
use render::scalar;

pub(crate) use closing::{distill_stage, provision_entry, verify_stage};
pub(crate) use collection::{
    add_entry, add_to_stage, extend_list, merge_lists, remove_entry, remove_item,
};
pub(crate) use render::{Formatting, NewValue, document, single_quoted};

/// Edits that mend one finding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, as a command. It names each host and command that it grants.
    pub title: String,
    /// Whether it may be made unasked.
    pub safety: Safety,
    /// To be made together. They do not overlap; insertions at one offset keep their order.
    pub edits: Vec<Edit>,
}

/// Whether a fix may be made unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// It cannot change what the author meant, grants only what committed code is certain to need,
    /// and runs no code of the project or its packages.
    Safe,
    /// It is a guess or changes a check, so a person should look at it.
    Unsafe,
}

/// New text for some bytes of the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes to replace; empty for an insertion.
    pub span: Span,
    /// What replaces them.
    pub text: String,
    /// Whether it adds one item to a list, so that other such edits can share its offset.
    appends: bool,
    /// The value that it changes, which an insertion may stand outside of.
    target: Span,
}

impl Fix {
    pub(crate) fn safe(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        let mut edits: Vec<Edit> = edits.into_iter().collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        Self { title: title.into(), safety: Safety::Safe, edits }
    }

    pub(crate) fn unsafe_edits(
        title: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        Self { safety: Safety::Unsafe, ..Self::safe(title, edits) }
    }

    /// Makes it unsafe unless `is_sure`.
    pub(crate) fn safe_only_if(self, is_sure: bool) -> Self {
        if is_sure { self } else { Self { safety: Safety::Unsafe, ..self } }
    }

    /// The fix as far as `plan` lets it be offered, whichever rule made it.
    pub(crate) fn vetted(self, plan: &Plan) -> Option<Self> {
        // Text that was misread or skipped could be lost, or be written a second time.
        let was_read = plan.file.load_error().is_none() && plan.document.yaml.faults.is_empty();
        let is_shared =
            |edit: &Edit| plan.shared.contain(edit.target) || plan.shared.overlap(edit.span);
        let is_sure = !self.edits.iter().any(|edit| plan.guessed.contain(edit.target));
        (was_read && !self.edits.is_empty() && !self.edits.iter().any(is_shared))
            .then(|| self.safe_only_if(is_sure))
    }
}

impl Edit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), appends: false, target: span }
    }

    pub(crate) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(at), text)
    }

    fn append(at: usize, text: String) -> Self {
        Self { appends: true, ..Self::insert(at, text) }
    }

    pub(crate) fn target(&self) -> Span {
        self.target
    }

    fn changing(self, target: Span) -> Self {
        Self { target, ..self }
    }
}

/// Makes each fix that touches no earlier one, and says which those were.
pub(crate) fn apply<'a>(
    text: &str,
    fixes: impl Iterator<Item = &'a Fix>,
) -> (String, Vec<&'a Fix>) {
    let mut accepted: BTreeMap<usize, Vec<&Edit>> = BTreeMap::new();
    let mut applied = Vec::new();
    for fix in fixes {
        let collides = |edit: &Edit| {
            let before =
                accepted.range(..=edit.span.end).next_back().and_then(|(_, edits)| edits.last());
            before.is_some_and(|other| {
                other.span.end >= edit.span.start && !(other.appends && edit.appends)
            })
        };
        if fix.edits.iter().any(collides) {
            continue;
        }
        let mut adds_something = false;
        for edit in &fix.edits {
            let at_offset = accepted.entry(edit.span.start).or_default();
            if !at_offset.contains(&edit) {
                at_offset.push(edit);
                adds_something = true;
            }
        }
        applied.extend(adds_something.then_some(fix));
    }

    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in accepted.values().flatten() {
        edited.extend([text.get(copied..edit.span.start).unwrap_or_default(), &edit.text]);
        copied = edit.span.end;
    }
    edited.push_str(text.get(copied..).unwrap_or_default());
    (edited, applied)
}

/// Whether `edits`, which are in order, can be made together. One that has to add quotes rewrites
/// its whole string, and leaves no room for another.
pub(crate) fn are_apart(edits: &[Edit]) -> bool {
    edits.array_windows().all(|[one, next]| one.span.end <= next.span.start)
}

/// Gives `string` a new value, in its own style where that can hold it.
pub(crate) fn rewrite(string: &Str, value: &str) -> Option<Edit> {
    match string.scalar.style {
        Style::Literal | Style::Folded => {
            let value = value.trim_end();
            (!value.contains('\n')).then(|| Edit::replace(string.span, value))
        }
        // Whether it stands in brackets is not known here, so it is written to suit both.
        style => Some(Edit::replace(string.span, scalar(value, style, true))),
    }
}

/// Replaces the part of `string` that is written at `span` of the file by one line of `text`.
pub(crate) fn replace_within(string: &Str, span: Span, text: &str) -> Option<Edit> {
    if !string.span.contains(span) || text.contains('\n') {
        return None;
    }
    let written = match string.scalar.style {
        Style::Literal | Style::Folded => text.to_owned(),
        Style::Plain => return replace_in_plain(string, span, text),
        quoted => {
            let with_quotes = scalar(text, quoted, false);
            with_quotes.get(1..with_quotes.len() - 1)?.to_owned()
        }
    };
    Some(Edit::replace(span, written))
}

/// The new text may need quotes that the old one did not.
fn replace_in_plain(string: &Str, span: Span, text: &str) -> Option<Edit> {
    let (start, end) = (string.offset_of(span.start)?, string.offset_of(span.end)?);
    let value = [&string[..start], text, &string[end..]].concat();
    let stays_plain =
        scalar(&value, Style::Plain, false) == value && !text.contains([',', '[', ']', '{', '}']);
    if stays_plain { Some(Edit::replace(span, text)) } else { rewrite(string, &value) }
}
