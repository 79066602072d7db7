//! The lines of files without their credentials.

use std::collections::HashMap;
use std::path::PathBuf;

use loom_verify::{SourceFile, Span, mask_credentials};

/// A line is masked whole, since a cut could split a credential from what marks it, and once,
/// since one long line may hold every finding.
#[derive(Default)]
pub(super) struct MaskedLines(HashMap<(PathBuf, Span), String>);

impl MaskedLines {
    /// As long as the line itself, so offsets into it still hold.
    pub(super) fn get(&mut self, file: &SourceFile, line: Span) -> &str {
        let mask = || mask_credentials(&file.text()[line.range()]).into_owned();
        self.0.entry((file.path().to_path_buf(), line)).or_insert_with(mask)
    }
}
