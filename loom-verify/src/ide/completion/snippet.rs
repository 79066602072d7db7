//! A whole item of a list: a stage, a contract, a provision entry.

use super::{Completion, CompletionContext, CompletionKind, ItemSyntax};
use crate::edit::{self, NewValue};
use crate::plan::schema::{STAGE, Shape, Table};
use crate::plan::{Plan, StageType};
use crate::{Edit, Fix, Span};

const TEST_FILE: &str = "path/to/test";

/// What a snippet writes, before it is laid out.
enum Template {
    /// A tab stop, with its first text. Those with the same text are typed together.
    Placeholder(String),
    Literal(String),
    /// Text, and then a placeholder.
    Prefixed(&'static str, &'static str),
    /// A short list, which is in flow style everywhere.
    Inline(Vec<String>),
    /// A list of one item.
    List(Box<Self>),
    Table(Vec<(&'static str, Self)>),
}

/// Lays out a template, as plain text or with tab stops.
struct Writer {
    /// None for flow style.
    newline: Option<&'static str>,
    /// The text of each tab stop so far; none for plain text.
    stops: Option<Vec<String>>,
}

pub(super) fn of(
    context: &CompletionContext<'_>,
    table: &Table,
    syntax: ItemSyntax,
    in_flow: bool,
) -> Completion {
    let plan = &context.speculation.plan;
    let (template, other_edits) =
        if std::ptr::eq(table, &STAGE) { stage(plan) } else { (required_keys(table), Vec::new()) };
    let before = context.before_word();
    let column = before.len() + syntax.ends().0.len();
    let newline = (!in_flow).then(|| crate::ide::newline(context.file));
    // Editors add the line's own indentation to each further line of a snippet.
    let line_indent = before.len() - before.trim_start().len();
    let snippet =
        Writer { newline, stops: Some(Vec::new()) }.write(&template, column - line_indent);
    let note = "The closing stages will wait for it. Rename its id with the editor's Rename.";
    let documentation = (!other_edits.is_empty()).then(|| note.to_owned());
    Completion {
        text: Writer { newline, stops: None }.write(&template, column),
        snippet: Some(snippet),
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

fn required_keys(table: &Table) -> Template {
    let required = table.keys.iter().filter(|key| key.is_required);
    let entries = required.map(|key| {
        let text = if matches!(key.shape, Shape::Folder) { "." } else { key.name };
        (key.name, Template::placeholder(text))
    });
    Template::Table(entries.collect())
}

/// A stage that loom takes as it stands, and the edits that put it before the closing stages.
fn stage(plan: &Plan) -> (Template, Vec<Edit>) {
    let numbered = (2..=plan.stages.len() + 1).map(|number| format!("new-stage-{number}"));
    let mut ids = ["new-stage".to_owned()].into_iter().chain(numbered);
    let id = ids.find(|id| plan.stage(id).is_none()).unwrap_or_default();
    let edits = await_in_closing_stage(plan, &id).unwrap_or_default();
    let knowledge = plan.stages_of(StageType::Knowledge).filter_map(|stage| stage.id.as_ref());
    let knowledge = knowledge.filter(|id| crate::plan::id_fault(id).is_none());

    // A tab stop cannot reach into the other edits, so it would part the id from its mention.
    let id = if edits.is_empty() { Template::Placeholder(id) } else { Template::Literal(id) };
    let mut entries = vec![
        ("id", id),
        ("name", Template::placeholder("New stage")),
        ("summary", Template::placeholder("What the stage delivers.")),
        ("description", Template::placeholder("The brief for its agent.")),
        ("working_dir", Template::placeholder(".")),
        ("dependencies", Template::Inline(knowledge.map(ToString::to_string).collect())),
    ];
    if !plan.is_version_1() {
        let contract = Template::Table(vec![
            ("id", Template::placeholder("main-behaviour")),
            ("file", Template::placeholder(TEST_FILE)),
            ("scenario", Template::placeholder("What the test sets up.")),
            ("rejects", Template::placeholder("The wrong implementation that it catches.")),
        ]);
        entries.push(("contracts", Template::List(contract.into())));
    }
    entries.push(("acceptance", Template::List(Template::Prefixed("test -s ", TEST_FILE).into())));
    (Template::Table(entries), edits)
}

fn await_in_closing_stage(plan: &Plan, id: &str) -> Option<Vec<Edit>> {
    let kinds = [StageType::IntegrationVerify, StageType::KnowledgeDistill];
    let closing = kinds.into_iter().find_map(|kind| plan.stages_of(kind).last())?;
    let edits =
        edit::extend_list(plan, &closing.node, &["dependencies"], vec![NewValue::text(id)])?;
    Some(Fix::safe("", edits).vetted(plan)?.edits)
}

impl Template {
    fn placeholder(text: &str) -> Self {
        Self::Placeholder(text.to_owned())
    }
}

impl Writer {
    /// The first line starts at `column`.
    fn write(&mut self, template: &Template, column: usize) -> String {
        match (template, self.newline) {
            (Template::Placeholder(text), _) => self.stop(text),
            (Template::Literal(text), _) => text.clone(),
            (Template::Prefixed(prefix, text), _) => format!("{prefix}{}", self.stop(text)),
            (Template::Inline(items), _) => format!("[{}]", items.join(", ")),
            (Template::List(item), None) => format!("[{}]", self.write(item, column)),
            (Template::List(item), Some(_)) => format!("- {}", self.write(item, column + 2)),
            (Template::Table(entries), newline) => {
                let entry = |(key, value): &(&str, Template)| match (value, newline) {
                    (Template::List(_), Some(newline)) => {
                        let indent = " ".repeat(column + 2);
                        format!("{key}:{newline}{indent}{}", self.write(value, column + 2))
                    }
                    _ => format!("{key}: {}", self.write(value, column)),
                };
                let entries: Vec<String> = entries.iter().map(entry).collect();
                match newline {
                    Some(newline) => entries.join(&format!("{newline}{}", " ".repeat(column))),
                    None => format!("{{{}}}", entries.join(", ")),
                }
            }
        }
    }

    fn stop(&mut self, text: &str) -> String {
        let Some(stops) = &mut self.stops else { return text.to_owned() };
        let index = stops.iter().position(|it| it == text).unwrap_or_else(|| {
            stops.push(text.to_owned());
            stops.len() - 1
        });
        format!("${{{}:{text}}}", index + 1)
    }
}
