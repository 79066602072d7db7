//! One version of a document that the client has open, or of a plan on the disk.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use loom_verify::{SourceFile, Span, ide};
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, Uri};

use crate::line_index::{Encoding, LineIndex};

/// Other schemes, such as `git`, hold old versions, which nobody can mend.
const EDITABLE_SCHEMES: [&str; 2] = ["file", "untitled"];

pub(crate) struct Document {
    pub(crate) uri: Uri,
    /// None for a plan on the disk.
    pub(crate) version: Option<i32>,
    pub(crate) file: Arc<SourceFile>,
    is_plan: OnceLock<bool>,
}

impl Document {
    pub(crate) fn new(uri: Uri, version: i32, text: String) -> Self {
        let file = SourceFile::new(uri.to_file_path().unwrap_or_default(), text);
        Self { uri, version: Some(version), file, is_plan: OnceLock::new() }
    }

    pub(crate) fn on_disk(uri: Uri, file: Arc<SourceFile>) -> Self {
        Self { uri, version: None, file, is_plan: OnceLock::from(true) }
    }

    pub(crate) fn edited(
        &self,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) -> Self {
        let mut text = self.file.text().to_owned();
        for change in changes {
            let Some(range) = change.range else {
                text = change.text;
                continue;
            };
            let lines = LineIndex::new(&text, encoding);
            let mut span = lines.span(range);
            // The client is about to keep half of a surrogate pair, which is one column wide.
            let [first, last] = [range.start.min(range.end), range.start.max(range.end)]
                .map(|it| lines.pair_split_by(it));
            let half = |pair: Option<Span>| pair.map_or("", |_| "\u{fffd}");
            span.end = last.map_or(span.end, |pair| pair.end);
            text.replace_range(span.range(), &[half(first), &change.text, half(last)].concat());
        }
        Self::new(self.uri.clone(), version, text)
    }

    pub(crate) fn is_plan(&self) -> bool {
        let is_editable = || EDITABLE_SCHEMES.contains(&self.uri.scheme().as_str());
        let is_empty_plan = || ide::title_of_empty_plan(&self.file).is_some();
        *self
            .is_plan
            .get_or_init(|| is_editable() && (loom_verify::is_plan(&self.file) || is_empty_plan()))
    }
}

/// Nothing for a buffer that has no name yet.
pub(crate) fn path_of(uri: &Uri) -> Option<PathBuf> {
    Some(uri.to_file_path()?.into_owned()).filter(|path| path.is_absolute())
}
