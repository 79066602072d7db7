//! Changes to a plan's text.

use loom_verify::{Edit, Span};
use similar::{DiffTag, TextDiff};
use tower_lsp_server::ls_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use crate::line_index::LineIndex;
use crate::workspace::Snapshot;

pub(super) fn of(plan: &Snapshot, lines: &LineIndex<'_>, edits: &[Edit]) -> WorkspaceEdit {
    let edits = edits.iter().map(|edit| TextEdit::new(lines.range(edit.span), edit.text.clone()));
    in_document(plan, edits.collect())
}

/// Replaces only the lines that differ in `new`, so that the cursor and marks stay where they are.
pub(super) fn towards(plan: &Snapshot, lines: &LineIndex<'_>, new: &str) -> WorkspaceEdit {
    let diff = TextDiff::from_lines(plan.file().text(), new);
    let (mut edits, mut old) = (Vec::new(), Span::default());
    for part in diff.ops() {
        let length: usize = diff.old_slices()[part.old_range()].iter().map(|it| it.len()).sum();
        old = Span::new(old.end, old.end + length);
        if part.tag() != DiffTag::Equal {
            edits.push(TextEdit::new(
                lines.range(old),
                diff.new_slices()[part.new_range()].concat(),
            ));
        }
    }
    in_document(plan, edits)
}

/// With the version, a client can refuse an edit that typing has overtaken.
fn in_document(plan: &Snapshot, edits: Vec<TextEdit>) -> WorkspaceEdit {
    let uri = plan.document.uri.clone();
    if !plan.support.takes_versioned_edits {
        return WorkspaceEdit::new([(uri, edits)].into());
    }
    let edit = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            uri,
            version: plan.document.version,
        },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(vec![edit])),
        ..Default::default()
    }
}
