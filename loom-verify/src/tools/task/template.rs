//! The Go templates in a Taskfile's strings.

use std::collections::BTreeMap;

use crate::repo::Data;
use crate::shell::Arg;
use crate::source::{Span, Text};
use crate::tools::tasks::{placeholders, replaced};

/// What every environment has. Any other variable that nothing sets is empty.
const AMBIENT: &[&str] = &["HOME", "PATH", "PWD", "TASK_VERSION", "TMPDIR", "USER"];
/// A longer value is unknown, since `{{.A}}{{.A}}` doubles with each variable.
const VALUE_LIMIT: usize = 1 << 16;

/// Variables by name. A list is kept with spaces between its items.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct TemplateVars {
    pub(super) values: BTreeMap<String, String>,
    /// Whether a `.env` file may set any other.
    pub(super) is_open: bool,
}

/// An open `if`, `with` or `range`.
struct TemplateBlock {
    is_read: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

impl TemplateVars {
    pub(super) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.values.insert(name.to_owned(), value.into());
    }

    pub(super) fn get(&self, name: &str) -> String {
        match self.values.get(name) {
            Some(value) => value.clone(),
            None if self.is_open || name.contains('.') || AMBIENT.contains(&name) => unknown(),
            None => String::new(),
        }
    }

    /// Where only a real run could tell a condition, the text of every branch is kept.
    pub(super) fn render(&self, text: &Text) -> Text {
        let (mut blocks, mut done, mut length) = (Vec::<TemplateBlock>::new(), 0, 0);
        let actions = placeholders(text, "{{", "}}").map(|(span, inside)| {
            let was_read = blocks.last().is_none_or(|block| block.is_read);
            let value = self.act(inside.trim_matches('-').trim(), &mut blocks, was_read);
            length += value.len();
            let start = if was_read { span.start } else { done };
            done = span.end;
            (Span::new(start, span.end), if length > VALUE_LIMIT { unknown() } else { value })
        });
        replaced(text, actions)
    }

    /// A string, or each string of a list.
    pub(super) fn render_each(&self, value: &Data) -> Vec<String> {
        value.texts().map(|it| self.render(it).to_string()).collect()
    }

    /// About how many bytes a copy takes.
    pub(super) fn size(&self) -> usize {
        self.values.values().map(|value| value.len() + 32).sum()
    }

    fn act(&self, action: &str, blocks: &mut Vec<TemplateBlock>, is_read: bool) -> String {
        let (settled, test) = match action.split_once(' ').unwrap_or((action, "")) {
            ("end", _) => return blocks.pop().map_or_else(unknown, |_| String::new()),
            ("else", rest) => (blocks.pop().is_some_and(|block| block.is_settled), rest),
            ("if" | "with" | "range", _) => (!is_read, action),
            _ if !is_read || action.starts_with("/*") || action.contains(":=") => {
                return String::new();
            }
            _ => return self.pipeline(action),
        };
        let value = test.split_once(' ').map_or("true".to_owned(), |(_, it)| self.pipeline(it));
        let holds = (!value.contains(Arg::UNKNOWN)).then(|| is_true(&value));
        blocks.push(TemplateBlock {
            is_read: !settled && holds != Some(false),
            is_settled: settled || holds == Some(true),
        });
        String::new()
    }

    /// Each command of `a | f b` gets the value of the one before as its last argument.
    fn pipeline(&self, text: &str) -> String {
        let words = words(text);
        let value = words.split(|word| *word == "|").try_fold(None, |piped, command| {
            let (name, operands) = command.split_first()?;
            let args: Vec<String> = operands.iter().map(|it| self.term(it)).chain(piped).collect();
            Some(Some(if args.is_empty() { self.term(name) } else { function(name, &args)? }))
        });
        value.flatten().filter(|_| !text.contains('(')).unwrap_or_else(unknown)
    }

    fn term(&self, word: &str) -> String {
        match word.split_at_checked(1) {
            Some((".", name)) if !name.is_empty() => self.get(name),
            Some((quote @ ("\"" | "`"), rest)) => rest.trim_end_matches(quote).to_owned(),
            _ if word.parse::<u32>().is_ok() || matches!(word, "true" | "false") => word.to_owned(),
            _ if word == "OS" => os().to_owned(),
            _ if word == "exeExt" => String::new(),
            _ => unknown(),
        }
    }
}

/// Go's name for this system.
pub(super) fn os() -> &'static str {
    if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS }
}

fn function(name: &str, args: &[String]) -> Option<String> {
    if args.last()?.contains(Arg::UNKNOWN) {
        return None;
    }
    Some(match (name, args) {
        ("default", [fallback, value]) => if is_true(value) { value } else { fallback }.clone(),
        ("eq" | "ne", [left, right]) if !left.contains(Arg::UNKNOWN) => {
            ((left == right) == (name == "eq")).to_string()
        }
        ("not", [value]) => (!is_true(value)).to_string(),
        ("index", [list, at]) => list.split(' ').nth(at.parse().ok()?)?.to_owned(),
        ("shellQuote" | "q", [value]) => shlex::try_quote(value).ok()?.into_owned(),
        ("toSlash" | "fromSlash" | "trim", [value]) => value.trim().to_owned(),
        ("joinPath", parts) => parts.join("/"),
        _ => return None,
    })
}

/// Split at the spaces outside quotes.
fn words(text: &str) -> Vec<&str> {
    let mut quote = None;
    let words = text.split(|letter: char| {
        match quote {
            Some(open) if open == letter => quote = None,
            None if matches!(letter, '"' | '`') => quote = Some(letter),
            _ => {}
        }
        quote.is_none() && letter.is_whitespace()
    });
    words.filter(|word| !word.is_empty()).collect()
}

fn is_true(value: &str) -> bool {
    !matches!(value, "" | "false")
}

fn unknown() -> String {
    Arg::UNKNOWN.into()
}
