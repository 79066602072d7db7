//! A whole item of a list: a stage, a contract, a provision entry.

use super::{Completion, CompletionKind, Context, Wrapping};
use crate::plan::schema::{Key, STAGE, Shape, Table};

/// Keys that loom does not require of a stage, but that no useful one lacks.
const USUAL_IN_A_STAGE: [&str; 3] = ["summary", "description", "acceptance"];

impl Context<'_> {
    pub(super) fn block_snippet(&self, table: &Table, wrapping: Wrapping) -> Completion {
        let before = self.before_word();
        let column = before.len() + wrapping.ends().0.len();
        let line_indent = before.len() - before.trim_start().len();
        let newline = crate::ide::newline(self.file);
        build(table, |values, is_snippet| {
            let indent = if is_snippet { column - line_indent } else { column };
            let next_line = format!("{newline}{}", " ".repeat(indent));
            let entries = values.iter().map(|(key, value)| match key.shape {
                Shape::List(_) => format!("{}:{next_line}  - {value}", key.name),
                _ => format!("{}: {value}", key.name),
            });
            entries.collect::<Vec<String>>().join(&next_line)
        })
    }
}

pub(super) fn in_flow(table: &Table) -> Completion {
    build(table, |values, _| {
        let entries = values.iter().map(|(key, value)| match key.shape {
            Shape::List(_) => format!("{}: [{value}]", key.name),
            _ => format!("{}: {value}", key.name),
        });
        format!("{{{}}}", entries.collect::<Vec<String>>().join(", "))
    })
}

/// `write` lays out the keys with their values, once as plain text and once as a snippet.
fn build(table: &Table, write: impl Fn(&[(&Key, String)], bool) -> String) -> Completion {
    let is_usual = |key: &Key| std::ptr::eq(table, &STAGE) && USUAL_IN_A_STAGE.contains(&key.name);
    let keys = || table.keys.iter().filter(|key| key.is_required || is_usual(key));
    let samples: Vec<(&Key, String)> = keys().map(|key| (key, sample(key).to_owned())).collect();
    let placeholders: Vec<(&Key, String)> =
        keys().zip(1..).map(|(key, stop)| (key, format!("${{{stop}:{}}}", sample(key)))).collect();
    Completion {
        text: write(&samples, false),
        snippet: Some(write(&placeholders, true)),
        ..Completion::new(CompletionKind::Snippet, &table.noun(), None)
    }
}

fn sample(key: &Key) -> &'static str {
    match key.shape {
        Shape::Folder => ".",
        Shape::List(Shape::Criterion) => "command",
        _ => key.name,
    }
}
