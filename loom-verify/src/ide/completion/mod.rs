//! What may be written at the cursor.

mod keys;
mod probe;
mod snippet;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use super::spot::{self, Slot, Spot};
use crate::document::{Document, Layout, Node, Value};
use crate::plan::schema::{Shape, Table};
use crate::{Config, Edit, Repo, SourceFile, Span};
use probe::Probe;

/// The choices for one word.
#[derive(Debug)]
pub struct Completions {
    /// The word at the cursor, which a choice replaces.
    pub word: Span,
    /// The likeliest first. They are not narrowed to what is typed, as editors do that.
    pub choices: Vec<Completion>,
    /// Whether they should wait to be asked for, since the next key may well be Enter or Tab,
    /// which would accept one.
    pub is_on_request: bool,
}

/// One choice.
#[derive(Debug)]
pub struct Completion {
    /// What the list shows, and what the typed word is matched with.
    pub label: String,
    /// What sort of thing it is.
    pub kind: CompletionKind,
    /// Markdown.
    pub documentation: Option<String>,
    /// What replaces the word.
    pub text: String,
    /// The same with `${1:placeholders}`, and indented from the indentation of the cursor's line.
    pub snippet: Option<String>,
    /// What changes elsewhere in the plan with it.
    pub other_edits: Vec<Edit>,
    /// Whether it leaves the cursor where there are further choices.
    pub leads_to_choices: bool,
}

/// What sort of thing a [`Completion`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A key of a table.
    Key,
    /// One of a fixed set of values.
    Choice,
    /// A stage's id.
    Stage,
    /// A folder of the repository.
    Folder,
    /// A host that a stage needs.
    Host,
    /// A whole item of a list.
    Snippet,
}

/// What a choice for a list's item must bring along.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wrapping {
    Bare,
    Dash,
    Brackets,
}

struct Context<'a> {
    /// The text as it is typed.
    file: &'a SourceFile,
    word: Span,
    offset: usize,
    probe: &'a Probe,
    repo: &'a Repo,
    config: &'a Config,
}

/// Nothing where only free text can stand.
pub fn complete(
    file: &Arc<SourceFile>,
    repo: &Repo,
    config: &Config,
    offset: usize,
) -> Option<Completions> {
    Document::read(file).body.filter(|body| body.touches(offset))?;
    let word = word_at(file.text(), offset)?;
    let probe = Probe::at(file, word)?;
    let context = Context { file, word, offset, probe: &probe, repo, config };
    let spot = probe.spot()?;
    let choices = match spot {
        Spot::Key { table, owner, .. } => context.keys(table, Some(owner)),
        Spot::Value(slot) => {
            context.fill(slot, if probe.added_dash { Wrapping::Dash } else { Wrapping::Bare })
        }
    };
    let is_on_request = match spot {
        // What is typed there is nearly always a command.
        Spot::Value(Slot { shape: Shape::Criterion | Shape::List(Shape::Criterion), .. }) => true,
        Spot::Value(Slot { shape: Shape::List(_), .. }) => word.len() == 0,
        _ => word.len() == 0 && context.before_word().trim().is_empty(),
    };
    (!choices.is_empty()).then_some(Completions { word, choices, is_on_request })
}

fn word_at(text: &str, offset: usize) -> Option<Span> {
    let is_inside = |c: char| c.is_alphanumeric() || "_-./*@".contains(c);
    let (before, after) = text.split_at_checked(offset)?;
    let end = text.len() - after.trim_start_matches(is_inside).len();
    Some(Span::new(before.trim_end_matches(is_inside).len(), end))
}

fn is_flow(node: &Node) -> bool {
    matches!(*node.value, Value::List(_, Layout::Flow) | Value::Table(_, Layout::Flow))
}

impl Context<'_> {
    fn fill(&self, slot: Slot<'_>, wrapping: Wrapping) -> Vec<Completion> {
        let may_open_block = self.before_word().trim().is_empty() && !is_flow(slot.parent);
        let is_item = !slot.parent.is_table() || wrapping != Wrapping::Bare;
        match (slot.shape, spot::table_of(slot.shape)) {
            (Shape::List(&shape), _) => {
                let wrapping = if may_open_block { Wrapping::Dash } else { Wrapping::Brackets };
                self.fill(Slot { shape, ..slot }, wrapping)
            }
            (_, None) => self.values(slot).into_iter().map(|it| wrapping.around(it)).collect(),
            (_, Some(_)) if slot.node.span != self.probe.mark() => Vec::new(),
            (_, Some(table)) if is_item => self.item(table, slot, wrapping),
            (_, Some(table)) if may_open_block => self.keys(table, None),
            _ => Vec::new(),
        }
    }

    /// A whole item, or in block style its first key.
    fn item(&self, table: &Table, slot: Slot<'_>, wrapping: Wrapping) -> Vec<Completion> {
        let in_flow = is_flow(slot.parent) || wrapping == Wrapping::Brackets;
        let whole = self.snippet(table, wrapping, in_flow);
        let keys = if in_flow { Vec::new() } else { self.keys(table, None) };
        [whole].into_iter().chain(keys).map(|it| wrapping.around(it)).collect()
    }

    /// From the start of the line.
    fn before_word(&self) -> &str {
        self.file.slice(Span::new(self.file.line_at(self.word.start).start, self.word.start))
    }
}

impl Completion {
    fn new(kind: CompletionKind, label: &str, documentation: Option<String>) -> Self {
        Self {
            label: label.to_owned(),
            kind,
            documentation,
            text: label.to_owned(),
            snippet: None,
            other_edits: Vec::new(),
            leads_to_choices: false,
        }
    }
}

impl Wrapping {
    fn ends(self) -> (&'static str, &'static str) {
        match self {
            Self::Bare => ("", ""),
            Self::Dash => ("- ", ""),
            Self::Brackets => ("[", "]"),
        }
    }

    fn around(self, choice: Completion) -> Completion {
        let (before, after) = self.ends();
        let wrap = |text: &str| format!("{before}{text}{after}");
        Completion {
            text: wrap(&choice.text),
            snippet: choice.snippet.as_deref().map(wrap),
            ..choice
        }
    }
}
