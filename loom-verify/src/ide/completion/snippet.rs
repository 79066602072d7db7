//! A whole item of a list: a stage, a contract, a provision entry.

use std::collections::HashMap;

use super::{Completion, CompletionContext, CompletionKind, ItemSyntax};
use crate::edit::{self, Formatting, NewValue};
use crate::plan::schema::{STAGE, Shape, Table};
use crate::plan::{Plan, StageType, id_fault};
use crate::{Edit, Fix, Span};

const TEST_FILE: &str = "path/to/test";

type Entries = Vec<(&'static str, NewValue)>;

/// Writes a text that the author is to replace: as it is, or as a tab stop.
type Placeholder<'a> = &'a mut dyn FnMut(&str) -> String;

pub(super) fn of(
    context: &CompletionContext<'_>,
    table: &Table,
    syntax: ItemSyntax,
    in_flow: bool,
) -> Completion {
    let plan = &context.speculation.plan;
    let id = std::ptr::eq(table, &STAGE).then(|| free_id(plan));
    let other_edits =
        id.as_ref().and_then(|id| await_in_closing_stage(plan, id)).unwrap_or_default();
    let formatting = Formatting::usual(crate::ide::newline(context.file));
    let write = |placeholder: Placeholder<'_>, column: usize| {
        let entries = match &id {
            // A tab stop cannot reach into the other edits, so it would part the id from its mention.
            Some(id) if !other_edits.is_empty() => stage(plan, id.clone(), placeholder),
            Some(id) => stage(plan, placeholder(id), placeholder),
            None => required_keys(table, placeholder),
        };
        if in_flow {
            formatting.flow(&NewValue::Table(entries))
        } else {
            formatting.entries(&entries, column)
        }
    };
    let before = context.before_word();
    let column = before.len() + syntax.ends().0.len();
    // Editors add the line's own indentation to each further line of a snippet.
    let line_indent = before.len() - before.trim_start().len();
    let note = "The closing stages will wait for it. Rename its id with the editor's Rename.";
    let documentation = (!other_edits.is_empty()).then(|| note.to_owned());
    Completion {
        text: write(&mut str::to_owned, column),
        snippet: Some(write(&mut tab_stops(), column - line_indent)),
        other_edits: other_edits.into_iter().map(|edit| in_typed_text(context, edit)).collect(),
        ..Completion::new(CompletionKind::Snippet, &table.noun(), documentation)
    }
}

/// Moves an edit of the speculation's text to the text as it is typed.
fn in_typed_text(context: &CompletionContext<'_>, edit: Edit) -> Edit {
    let (guessed, typed) = (context.speculation.plan.file.text().len(), context.file.text().len());
    let moved = |at: usize| if at <= context.word.start { at } else { at + typed - guessed };
    Edit::replace(Span::new(moved(edit.span.start), moved(edit.span.end)), edit.text)
}

/// Numbers each text. Equal ones are typed together.
fn tab_stops() -> impl FnMut(&str) -> String {
    let mut numbers: HashMap<String, usize> = HashMap::new();
    move |text| {
        let next = numbers.len() + 1;
        format!("${{{}:{text}}}", numbers.entry(text.to_owned()).or_insert(next))
    }
}

fn required_keys(table: &Table, placeholder: Placeholder<'_>) -> Entries {
    let entries = table.keys.iter().filter(|key| key.is_required).map(|key| {
        let text = if matches!(key.shape, Shape::Folder) { "." } else { key.name };
        (key.name, NewValue::Token(placeholder(text)))
    });
    entries.collect()
}

fn free_id(plan: &Plan) -> String {
    let numbered = (2..=plan.stages.len() + 1).map(|number| format!("new-stage-{number}"));
    let mut ids = ["new-stage".to_owned()].into_iter().chain(numbered);
    ids.find(|id| plan.stage(id).is_none()).unwrap_or_default()
}

/// A stage that loom takes as it stands.
fn stage(plan: &Plan, id: String, placeholder: Placeholder<'_>) -> Entries {
    let knowledge = plan.stages_of(StageType::Knowledge).filter_map(|stage| stage.id.as_ref());
    let knowledge: Vec<&str> =
        knowledge.map(|id| id.as_str()).filter(|id| id_fault(id).is_none()).collect();
    let mut open = |text: &str| NewValue::Token(placeholder(text));
    let mut entries = vec![
        ("id", NewValue::Token(id)),
        ("name", open("New stage")),
        ("summary", open("What the stage delivers.")),
        ("description", open("The brief for its agent.")),
        ("working_dir", open(".")),
        ("dependencies", NewValue::Token(format!("[{}]", knowledge.join(", ")))),
    ];
    if !plan.is_version_1() {
        let contract = NewValue::Table(vec![
            ("id", open("main-behaviour")),
            ("file", open(TEST_FILE)),
            ("scenario", open("What the test sets up.")),
            ("rejects", open("The wrong implementation that it catches.")),
        ]);
        entries.push(("contracts", NewValue::List(vec![contract])));
    }
    let criterion = NewValue::Token(format!("test -s {}", placeholder(TEST_FILE)));
    entries.push(("acceptance", NewValue::List(vec![criterion])));
    entries
}

fn await_in_closing_stage(plan: &Plan, id: &str) -> Option<Vec<Edit>> {
    let kinds = [StageType::IntegrationVerify, StageType::KnowledgeDistill];
    let closing = kinds.into_iter().find_map(|kind| plan.stages_of(kind).last())?;
    let edits = edit::add_to_stage(plan, closing, "dependencies", &[id])?;
    Some(Fix::safe("", edits).vetted(plan)?.edits)
}
