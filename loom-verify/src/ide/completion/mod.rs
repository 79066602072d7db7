//! What may be written at the cursor.

mod snippet;
mod speculation;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::cursor::{self, Element, ValueAt};
use super::markdown::code;
use super::{fetches, hover};
use crate::analysis::Analysis;
use crate::document::{Document, Layout, Node, Value};
use crate::plan::schema::{Key, Shape, Table};
use crate::plan::{Stage, Str};
use crate::repo::Reader;
use crate::{Config, Edit, Repo, SourceFile, Span, edit};
use speculation::Speculation;

const MOST_FOLDERS: usize = 200;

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
enum ItemSyntax {
    Bare,
    Dash,
    Brackets,
}

struct CompletionContext<'a> {
    /// The text as it is typed.
    file: &'a SourceFile,
    word: Span,
    offset: usize,
    speculation: &'a Speculation,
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
    let speculation = Speculation::at(file, word)?;
    let context = CompletionContext { file, word, offset, speculation: &speculation, repo, config };
    let element = speculation.element()?;
    let choices = match element {
        Element::Key { table, owner, .. } => context.keys(table, Some(owner)),
        Element::Value(value) => context
            .fill(value, if speculation.added_dash { ItemSyntax::Dash } else { ItemSyntax::Bare }),
    };
    let is_on_request = match element {
        // What is typed there is nearly always a command.
        Element::Value(ValueAt {
            shape: Shape::Criterion | Shape::List(Shape::Criterion), ..
        }) => true,
        Element::Value(ValueAt { shape: Shape::List(_), .. }) => word.len() == 0,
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

impl CompletionContext<'_> {
    fn fill(&self, value: ValueAt<'_>, syntax: ItemSyntax) -> Vec<Completion> {
        let may_open_block = self.before_word().trim().is_empty() && !is_flow(value.parent);
        let is_item = !value.parent.is_table() || syntax != ItemSyntax::Bare;
        match (value.shape, cursor::table_of(value.shape)) {
            (Shape::List(&shape), _) => {
                let syntax = if may_open_block { ItemSyntax::Dash } else { ItemSyntax::Brackets };
                self.fill(ValueAt { shape, ..value }, syntax)
            }
            (_, None) => self.values(value).into_iter().map(|it| syntax.around(it)).collect(),
            (_, Some(_)) if value.node.span != self.speculation.mark() => Vec::new(),
            (_, Some(table)) if is_item => self.item(table, value, syntax),
            (_, Some(table)) if may_open_block => self.keys(table, None),
            _ => Vec::new(),
        }
    }

    /// A whole item, or in block style its first key.
    fn item(&self, table: &Table, value: ValueAt<'_>, syntax: ItemSyntax) -> Vec<Completion> {
        let in_flow = is_flow(value.parent) || syntax == ItemSyntax::Brackets;
        let whole = snippet::of(self, table, syntax, in_flow);
        let keys = if in_flow { Vec::new() } else { self.keys(table, None) };
        [whole].into_iter().chain(keys).map(|it| syntax.around(it)).collect()
    }

    /// `owner` is the table as written, unless this will be its first key.
    fn keys(&self, table: &Table, owner: Option<&Node>) -> Vec<Completion> {
        let is_open = |key: &&Key| {
            owner.is_none_or(|owner| owner.entry(key.name).is_none())
                && !(key.needs_version_2 && self.speculation.plan.is_version_1())
        };
        let mut keys: Vec<&Key> = table.keys.iter().filter(is_open).collect();
        keys.sort_by_key(|key| !key.is_required);
        keys.into_iter().map(|key| self.key(key, owner)).collect()
    }

    fn key(&self, key: &Key, owner: Option<&Node>) -> Completion {
        let bare = Completion::new(CompletionKind::Key, key.name, Some(hover::of_key(key)));
        let rest = self.file.slice(Span::new(self.word.end, self.file.line_at(self.word.end).end));
        if rest.trim_start_matches(['"', '\'', ' ']).starts_with(':') {
            return bare;
        }
        let opens_block =
            matches!(key.shape, Shape::List(_) | Shape::Table(_)) && !owner.is_some_and(is_flow);
        let is_at_end = rest.trim().is_empty() || rest.trim().starts_with(['#', ',', '}']);
        let (is_list, leads_to_choices) = match key.shape {
            Shape::List(item) => (true, is_at_end && has_choices(*item)),
            shape => (false, is_at_end && has_choices(shape)),
        };
        Completion {
            text: format!("{}{}", key.name, if opens_block { ":" } else { ": " }),
            snippet: (is_list && leads_to_choices).then(|| format!("{}: [$0]", key.name)),
            leads_to_choices,
            ..bare
        }
    }

    fn values(&self, value: ValueAt<'_>) -> Vec<Completion> {
        let texts = match value.shape {
            Shape::Bool => return fixed(&["true", "false"]),
            Shape::Count if value.key.name == "version" => return fixed(&["2", "1"]),
            Shape::Choice(choices) | Shape::Suggested(choices) => fixed(choices),
            Shape::StageId => self.dependencies(),
            Shape::Folder => self.folders(),
            Shape::Domain => self.hosts(),
            _ => Vec::new(),
        };
        let mut seen: HashSet<String> =
            value.parent.items().iter().filter_map(Node::as_str).map(str::to_owned).collect();
        let fresh = texts.into_iter().filter(|choice| seen.insert(choice.label.clone()));
        fresh.filter_map(|choice| self.as_yaml(choice, value.node)).collect()
    }

    /// Quotes or escapes the text, as the scalar that it goes into demands.
    fn as_yaml(&self, choice: Completion, node: &Node) -> Option<Completion> {
        let edit = edit::replace_within(&Str::of(node)?, self.speculation.mark(), &choice.label)?;
        Some(Completion { text: edit.text, ..choice })
    }

    /// The stages that this one can wait for without a cycle.
    fn dependencies(&self) -> Vec<Completion> {
        let plan = &self.speculation.plan;
        let own = plan.stage_at(self.word.start).map(|stage| stage.index);
        let is_later = plan.graph.descendants_of(own);
        let earlier = plan.stages.iter().filter(|it| Some(it.index) != own && !is_later[it.index]);
        let choice = |stage: &Stage| {
            let name = stage.name.as_ref().map(|name| code(name));
            Some(Completion::new(CompletionKind::Stage, stage.id.as_ref()?, name))
        };
        earlier.filter_map(choice).collect()
    }

    /// The folders that a new worktree has: those that start as typed, and then the shallowest.
    fn folders(&self) -> Vec<Completion> {
        let typed = self.file.slice(Span::new(self.word.start, self.offset));
        let (dot, typed) = typed.strip_prefix("./").map_or(("", typed), |rest| ("./", rest));
        let committed = self.repo.committed_files(self.repo.top());
        let above = committed.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
        let top = dot.is_empty().then_some(".");
        let mut folders: Vec<&str> =
            above.chain(top).collect::<BTreeSet<&str>>().into_iter().collect();
        folders.sort_by_key(|folder| (!folder.starts_with(typed), folder.matches('/').count()));
        let choice =
            |folder: &str| Completion::new(CompletionKind::Folder, &[dot, folder].concat(), None);
        folders.into_iter().take(MOST_FOLDERS).map(choice).collect()
    }

    /// The hosts that this list's stages need and cannot reach, the sure ones first.
    fn hosts(&self) -> Vec<Completion> {
        let reader = Reader::new(self.repo);
        let analysis = Analysis::new(&self.speculation.plan, &reader, self.config);
        let mut hosts: Vec<(bool, Completion)> = Vec::new();
        for (stage, download) in fetches::on_network_at(&analysis, self.word.start) {
            let phase = download.run.phase;
            let missing =
                download.hosts().filter(|(host, _)| !analysis.reaches(stage, phase, host));
            hosts.extend(missing.map(|(host, is_sure)| {
                let needed = if is_sure { "Needed" } else { "Sometimes needed" };
                let reason = format!("{needed} by {}.", hover::user(stage, download));
                (is_sure, Completion::new(CompletionKind::Host, host, Some(reason)))
            }));
        }
        hosts.sort_by_key(|(is_sure, _)| !is_sure);
        hosts.into_iter().map(|(_, choice)| choice).collect()
    }

    /// From the start of the line.
    fn before_word(&self) -> &str {
        self.file.slice(Span::new(self.file.line_at(self.word.start).start, self.word.start))
    }
}

fn has_choices(shape: Shape) -> bool {
    use Shape::{Bool, Choice, Domain, Folder, StageId, Suggested};
    matches!(shape, Bool | Choice(_) | Suggested(_) | StageId | Folder | Domain)
}

fn fixed(values: &[&str]) -> Vec<Completion> {
    values.iter().map(|value| Completion::new(CompletionKind::Choice, value, None)).collect()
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

impl ItemSyntax {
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
