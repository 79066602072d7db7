//! Writes new YAML the way the plan's author writes it.

use crate::document::Style;
use crate::plan::Plan;
use crate::source::SourceFile;

const USUAL_INDENT: usize = 2;

/// A value to add to a plan.
#[derive(Clone, Debug)]
pub(crate) enum NewValue {
    Text(String),
    /// YAML that is written as it is, such as a boolean or a number.
    Token(String),
    List(Vec<NewValue>),
    Table(Vec<(&'static str, NewValue)>),
}

impl NewValue {
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::List(texts.into_iter().map(|text| Self::text(text.as_ref())).collect())
    }
}

/// The layout that new text copies.
#[derive(Clone, Copy)]
pub(crate) struct Formatting {
    newline: &'static str,
    /// From a key to the keys of its table.
    table_indent: usize,
    /// From a key to the dashes of its list.
    list_indent: usize,
    pub(super) quotes: Style,
}

impl Formatting {
    pub(crate) fn usual(newline: &'static str) -> Self {
        Self {
            newline,
            table_indent: USUAL_INDENT,
            list_indent: USUAL_INDENT,
            quotes: Style::Plain,
        }
    }

    pub(super) fn of(plan: &Plan) -> Self {
        let (file, loom) = (&*plan.file, plan.span().start);
        let is_crlf = file.slice(file.line_at(loom)).ends_with("\r\n");
        let usual = Self::usual(if is_crlf { "\r\n" } else { "\n" });
        let Some(stages) = &plan.stages.entry else { return usual };
        let key = column(file, stages.key.span.start);
        let table_indent = key.checked_sub(column(file, loom)).filter(|it| (1..=8).contains(it));
        let dash = dash_column(file, stages.value.span.start);
        Self {
            table_indent: table_indent.unwrap_or(USUAL_INDENT),
            list_indent: dash.and_then(|dash| dash.checked_sub(key)).unwrap_or(USUAL_INDENT),
            ..usual
        }
    }

    /// A line break and the indentation of `column`.
    pub(super) fn line(self, column: usize) -> String {
        format!("{}{}", self.newline, " ".repeat(column))
    }

    /// What follows the colon of a key that stands at `column`.
    pub(super) fn after_colon(self, value: &NewValue, column: usize) -> String {
        match value {
            NewValue::Table(entries) if !entries.is_empty() => {
                let column = column + self.table_indent;
                self.line(column) + &self.entries(entries, column)
            }
            NewValue::List(items) if !items.is_empty() => {
                let column = column + self.list_indent;
                items.iter().map(|item| self.line(column) + &self.item(item, column)).collect()
            }
            NewValue::Text(text) => format!(" {}", scalar(text, self.quotes, false)),
            _ => format!(" {}", self.flow(value)),
        }
    }

    /// An item of a block list, from its dash at `column`.
    pub(super) fn item(self, value: &NewValue, column: usize) -> String {
        match value {
            NewValue::Table(entries) => format!("- {}", self.entries(entries, column + "- ".len())),
            NewValue::Text(text) => format!("- {}", scalar(text, self.quotes, false)),
            _ => format!("- {}", self.flow(value)),
        }
    }

    pub(crate) fn flow(self, value: &NewValue) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match value {
            NewValue::Text(text) => scalar(text, self.quotes, true),
            NewValue::Token(token) => token.clone(),
            NewValue::List(items) => {
                format!("[{}]", joined(items.iter().map(|item| self.flow(item)).collect()))
            }
            NewValue::Table(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| format!("{key}: {}", self.flow(value)));
                format!("{{{}}}", joined(entries.collect()))
            }
        }
    }

    /// The lines of a block table, the first of which starts at `column`.
    pub(crate) fn entries(self, entries: &[(&str, NewValue)], column: usize) -> String {
        let lines =
            entries.iter().map(|(key, value)| format!("{key}:{}", self.after_colon(value, column)));
        lines.collect::<Vec<String>>().join(&self.line(column))
    }
}

/// A YAML document of one key, in the usual layout.
pub(crate) fn document(key: &str, value: &NewValue) -> String {
    format!("{key}:{}\n", Formatting::usual("\n").after_colon(value, 0))
}

/// `text` on one line, in the preferred style if that can hold it.
pub(super) fn scalar(text: &str, preferred: Style, in_flow: bool) -> String {
    let needs_escapes =
        text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
    let may_be_plain = serde_yaml::to_string(text).is_ok_and(|written| written.trim_end() == text)
        && !(in_flow && text.contains([',', '[', ']', '{', '}']));
    match preferred {
        Style::SingleQuoted if !needs_escapes => single_quoted(text),
        Style::Plain if may_be_plain && !needs_escapes => text.to_owned(),
        Style::Plain if text.contains(['"', '\\']) && !needs_escapes => single_quoted(text),
        _ => serde_json::Value::from(text).to_string(),
    }
}

pub(crate) fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// The bytes before `offset` on its line.
pub(super) fn column(file: &SourceFile, offset: usize) -> usize {
    offset.saturating_sub(file.line_at(offset).start.max(file.content().start))
}

/// The column of the dash that starts the line at `offset`.
pub(super) fn dash_column(file: &SourceFile, offset: usize) -> Option<usize> {
    let line = file.slice(file.line_at(offset));
    let content = line.trim_start_matches(' ');
    content.starts_with('-').then_some(line.len() - content.len())
}
