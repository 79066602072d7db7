//! The marks that an unfinished merge leaves in a file.

use super::{SourceFile, Span};

const OPENING: &str = "<<<<<<< ";
const CLOSING: &str = "\n>>>>>>> ";
const MARKERS: [&str; 4] = [OPENING, "||||||| ", "=======", ">>>>>>> "];

impl SourceFile {
    /// The line that opens the first merge conflict within `span`.
    pub(crate) fn conflict_in(&self, span: Span) -> Option<Span> {
        let text = self.slice(span);
        // Most files end here, after the fastest kind of search.
        if !text.contains(CLOSING) {
            return None;
        }
        let starts_a_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
        let start = text.match_indices(OPENING).map(|(at, _)| at).find(starts_a_line)?;
        let length = text[start..].lines().next()?.len();
        Some(Span::new(span.start + start, span.start + start + length))
    }

    /// Whether the line that holds `offset` opens, divides or closes a conflict.
    pub(crate) fn is_conflict_marker(&self, offset: usize) -> bool {
        let line = self.slice(self.line_at(offset));
        MARKERS.iter().any(|marker| line.starts_with(marker))
    }
}
