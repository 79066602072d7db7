//! Makes half-typed YAML whole, so that the real parser can say where the cursor is.
//!
//! A mark takes the place of the word at the cursor, with whatever the author has yet to type
//! around it: a colon, a dash, a quote or brackets. The guess that leaves the fewest faults wins.

use std::sync::Arc;

use crate::document::closers;
use crate::ide::cursor::{self, Element};
use crate::plan::Plan;
use crate::{SourceFile, Span};

const MARK: &str = "theCursorIsHere";
const DASH: &str = "- ";

/// The plan with the mark in it. Offsets before the mark are those of the typed text.
pub(super) struct Speculation {
    pub(super) plan: Plan,
    pub(super) added_dash: bool,
    start: usize,
}

impl Speculation {
    pub(super) fn at(file: &Arc<SourceFile>, word: Span) -> Option<Self> {
        let line = file.slice(Span::new(file.line_at(word.start).start, word.start));
        let closers = closers(line);
        let guesses = [("", ""), ("", ": "), ("", &closers), (DASH, ""), ("", "]"), ("", "}")];
        let mut best: Option<Self> = None;
        for (before, after) in guesses {
            let speculation = Self::guess(file, word, before, after);
            if speculation.faults() == 0 {
                return Some(speculation);
            }
            if speculation.element().is_some()
                && best.as_ref().is_none_or(|best| speculation.faults() < best.faults())
            {
                best = Some(speculation);
            }
        }
        best
    }

    pub(super) fn mark(&self) -> Span {
        Span::new(self.start, self.start + MARK.len())
    }

    /// Nothing if the mark is only part of a key or a value.
    pub(super) fn element(&self) -> Option<Element<'_>> {
        cursor::at(&self.plan, self.start).filter(|element| match element {
            Element::Key { entry, .. } => entry.name() == MARK,
            Element::Value(value) => value.node.as_str() == Some(MARK),
        })
    }

    fn guess(file: &SourceFile, word: Span, before: &str, after: &str) -> Self {
        let mut text = file.text().to_owned();
        text.replace_range(word.range(), &[before, MARK, after].concat());
        let plan = Plan::read(&SourceFile::new(file.path(), text));
        Self { plan, added_dash: before == DASH, start: word.start + before.len() }
    }

    fn faults(&self) -> usize {
        let yaml = &self.plan.document.yaml;
        yaml.faults.len() + yaml.skipped.len()
    }
}
