//! Completion.

use loom_verify::Span;
use loom_verify::ide::{self, Completion, CompletionKind};
use tower_lsp_server::ls_types::{
    Command, CompletionItem, CompletionItemKind, CompletionList, CompletionResponse,
    CompletionTriggerKind, Documentation, InsertTextFormat, InsertTextMode, Position, TextEdit,
};

use super::markup;
use crate::capabilities::SUGGEST;
use crate::line_index::LineIndex;
use crate::workspace::Snapshot;

pub(crate) fn at(
    plan: &Snapshot,
    position: Position,
    trigger: CompletionTriggerKind,
) -> Option<CompletionResponse> {
    let lines = plan.lines();
    let found = ide::complete(plan.file(), plan.repo(), &plan.config, lines.offset(position))?;
    // An open list would take the Enter that ends the line.
    let is_typed_out =
        found.choices.iter().any(|it| it.text == plan.file().text()[found.word.range()]);
    if (is_typed_out && trigger != CompletionTriggerKind::INVOKED)
        || (found.is_on_request && trigger == CompletionTriggerKind::TRIGGER_CHARACTER)
    {
        return None;
    }
    // The client then asks again at each key, so the list can follow a path or close.
    let is_value =
        |it: &Completion| !matches!(it.kind, CompletionKind::Key | CompletionKind::Snippet);
    let is_incomplete = found.choices.iter().any(is_value);
    let items = found.choices.into_iter().enumerate().map(|(rank, choice)| CompletionItem {
        sort_text: Some(format!("{rank:05}")),
        ..item(plan, &lines, choice, found.word)
    });
    Some(CompletionList { is_incomplete, items: items.collect() }.into())
}

fn item(plan: &Snapshot, lines: &LineIndex<'_>, choice: Completion, word: Span) -> CompletionItem {
    let client = plan.support;
    let snippet = choice.snippet.filter(|_| client.takes_snippets);
    let (format, mode) = match snippet {
        Some(_) => (InsertTextFormat::SNIPPET, InsertTextMode::ADJUST_INDENTATION),
        None => (InsertTextFormat::PLAIN_TEXT, InsertTextMode::AS_IS),
    };
    let documentation = choice.documentation.map(|it| markup(it, client.has_markdown_completions));
    let other_edits =
        choice.other_edits.into_iter().map(|it| TextEdit::new(lines.range(it.span), it.text));
    CompletionItem {
        filter_text: Some(choice.label.clone()),
        label: choice.label,
        kind: Some(kind(choice.kind)),
        documentation: documentation.map(Documentation::MarkupContent),
        text_edit: Some(TextEdit::new(lines.range(word), snippet.unwrap_or(choice.text)).into()),
        additional_text_edits: Some(Vec::from_iter(other_edits)).filter(|it| !it.is_empty()),
        insert_text_format: Some(format),
        insert_text_mode: Some(mode),
        command: (choice.leads_to_choices && client.suggests_on_command)
            .then(|| Command::new("Suggest values".to_owned(), SUGGEST.to_owned(), None)),
        ..Default::default()
    }
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Choice => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Stage => CompletionItemKind::REFERENCE,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
        CompletionKind::Host => CompletionItemKind::VALUE,
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
    }
}
