//! Changes to a plan's text.

use loom_verify::{Edit, Span};
use tower_lsp_server::ls_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use crate::lines::Lines;
use crate::workspace::Snapshot;

pub(super) fn of(plan: &Snapshot, lines: &Lines<'_>, edits: &[Edit]) -> WorkspaceEdit {
    let edits = edits.iter().map(|edit| TextEdit::new(lines.range(edit.span), edit.text.clone()));
    in_document(plan, edits.collect())
}

/// Replaces the lines from the first one that differs in `new` to the last.
pub(super) fn towards(plan: &Snapshot, lines: &Lines<'_>, new: &str) -> WorkspaceEdit {
    let old = plan.file().text();
    let start = shared_length(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let (old_rest, new_rest) =
        (old[start..].split_inclusive('\n'), new[start..].split_inclusive('\n'));
    let tail = shared_length(old_rest.rev(), new_rest.rev());
    let range = lines.range(Span::new(start, old.len() - tail));
    in_document(plan, vec![TextEdit::new(range, new[start..new.len() - tail].to_owned())])
}

fn shared_length<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
}

/// With the version, a client can refuse an edit that typing has overtaken.
fn in_document(plan: &Snapshot, edits: Vec<TextEdit>) -> WorkspaceEdit {
    let uri = plan.document.uri.clone();
    if !plan.abilities.takes_versioned_edits {
        return WorkspaceEdit::new([(uri, edits)].into());
    }
    let edit = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier::new(uri, plan.document.version),
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(vec![edit])),
        ..Default::default()
    }
}
