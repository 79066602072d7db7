//! Makes half-typed YAML whole, so that the real parser can say where the cursor is.
//!
//! A mark takes the place of the word at the cursor, with whatever the author has yet to type
//! around it: a colon, a dash, a quote or brackets. The guess that leaves the fewest faults wins.

use std::sync::Arc;

use crate::document::closers;
use crate::ide::spot::{self, Spot};
use crate::plan::Plan;
use crate::{SourceFile, Span};

const MARK: &str = "theCursorIsHere";
const DASH: &str = "- ";

/// The plan with the mark in it. Offsets before the mark are those of the typed text.
pub(super) struct Probe {
    pub(super) plan: Plan,
    pub(super) added_dash: bool,
    start: usize,
}

impl Probe {
    pub(super) fn at(file: &Arc<SourceFile>, word: Span) -> Option<Self> {
        let line = file.slice(Span::new(file.line_at(word.start).start, word.start));
        let closers = closers(line);
        let guesses = [("", ""), ("", ": "), ("", &closers), (DASH, ""), ("", "]"), ("", "}")];
        let mut best: Option<Self> = None;
        for (before, after) in guesses {
            let probe = Self::guess(file, word, before, after);
            if probe.faults() == 0 {
                return Some(probe);
            }
            if probe.spot().is_some()
                && best.as_ref().is_none_or(|best| probe.faults() < best.faults())
            {
                best = Some(probe);
            }
        }
        best
    }

    pub(super) fn mark(&self) -> Span {
        Span::new(self.start, self.start + MARK.len())
    }

    /// Nothing if the mark is only part of a key or a value.
    pub(super) fn spot(&self) -> Option<Spot<'_>> {
        spot::at(&self.plan, self.start).filter(|spot| match spot {
            Spot::Key { entry, .. } => entry.name() == MARK,
            Spot::Value(slot) => slot.node.as_str() == Some(MARK),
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
