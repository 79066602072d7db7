//! Completion.

use loom_verify::ide::{self, Completion, CompletionKind};
use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, Documentation,
    InsertTextFormat, InsertTextMode, Position, Range, TextEdit,
};

use super::markdown;
use crate::workspace::Snapshot;

pub(crate) const TRIGGERS: [&str; 4] = [" ", "[", "{", "/"];

pub(crate) fn at(plan: &Snapshot, position: Position) -> Option<CompletionResponse> {
    let lines = plan.lines();
    let found = ide::complete(plan.file(), plan.repo(), &plan.config, lines.offset(position))?;
    let range = lines.range(found.word);
    // Which folders are offered depends on what is typed.
    let is_incomplete = found.choices.iter().any(|it| it.kind == CompletionKind::Folder);
    let items = found.choices.into_iter().enumerate().map(|(rank, choice)| CompletionItem {
        sort_text: Some(format!("{rank:05}")),
        ..item(choice, range, plan.abilities.takes_snippets)
    });
    Some(CompletionList { is_incomplete, items: items.collect() }.into())
}

fn item(choice: Completion, range: Range, takes_snippets: bool) -> CompletionItem {
    let snippet = choice.snippet.filter(|_| takes_snippets);
    let (format, mode) = match snippet {
        Some(_) => (InsertTextFormat::SNIPPET, InsertTextMode::ADJUST_INDENTATION),
        None => (InsertTextFormat::PLAIN_TEXT, InsertTextMode::AS_IS),
    };
    CompletionItem {
        filter_text: Some(choice.label.clone()),
        label: choice.label,
        kind: Some(kind(choice.kind)),
        documentation: choice.documentation.map(markdown).map(Documentation::MarkupContent),
        text_edit: Some(TextEdit::new(range, snippet.unwrap_or(choice.text)).into()),
        insert_text_format: Some(format),
        insert_text_mode: Some(mode),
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
