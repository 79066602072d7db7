//! What task runners share: a limit on their work, and shell text built from parts of a file.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::shell::{Arg, Callee, Invocation};
use crate::source::{Span, Text};
use crate::wording::closest;

pub(crate) const TASK_RUNNERS: &[&str] = &["make", "gmake", "just", "task", "rake", "mage"];

/// Counted in bytes produced. Each step also costs [`STEP`].
const WORK_LIMIT: usize = 16 << 20;
const STEP: usize = 64;
const DEPTH_LIMIT: usize = 64;

/// A name that a command asks for, and that nothing defines.
#[derive(Clone)]
pub(crate) struct MissingName {
    /// "script", "target".
    pub(crate) kind: &'static str,
    pub(crate) name: Arg,
    /// The files and folders that could define it. A message names the first.
    pub(crate) files: Vec<PathBuf>,
    /// The defined name that it is most likely a slip for.
    pub(crate) meant: Option<String>,
}

impl MissingName {
    pub(super) fn new<'a>(
        kind: &'static str,
        name: &Arg,
        defined: impl IntoIterator<Item = &'a str>,
        files: Vec<PathBuf>,
    ) -> Self {
        let meant = closest(&name.text, defined).map(str::to_owned);
        Self { kind, name: name.clone(), files, meant }
    }
}

#[derive(Default)]
pub(super) struct Budget {
    spent: usize,
    depth: usize,
    exceeded: bool,
}

impl Budget {
    /// Whether a step that handles this many bytes is affordable.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes).saturating_add(STEP);
        self.exceeded |= self.spent > WORK_LIMIT;
        self.spent <= WORK_LIMIT
    }

    /// Whether one more level is affordable. If it is, [`Self::leave`] must follow.
    pub(super) fn enter(&mut self) -> bool {
        self.exceeded |= self.depth == DEPTH_LIMIT;
        let affordable = self.depth < DEPTH_LIMIT && self.spend(0);
        self.depth += usize::from(affordable);
        affordable
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// An unknown command that stands for whatever was cut off.
    pub(super) fn remainder(&self, runner: &Invocation) -> Option<Callee> {
        self.exceeded.then(|| {
        let reason = format!("its build file nests more than {DEPTH_LIMIT} levels deep, or expands to more than {} MiB", WORK_LIMIT >> 20);
        let script = Text::decoded(UNKNOWN_WORD, runner.place.clone());
        Callee { is_remainder: true, ..Callee::new(reason, script, runner) }
        })
    }
}

/// Shell text whose value only a real run could tell.
pub(super) const UNKNOWN_WORD: &str = "${UNKNOWN}";

/// Adds text that is written nowhere, placing it at the end of `script`.
pub(super) fn append(script: &mut Text, text: &str) {
    script.push_decoded(text, Span::empty(script.place().span.end));
}

/// Both are of the same file.
pub(super) fn join_lines(mut all: Text, line: Text) -> Text {
    append(&mut all, "\n");
    all.push_text(&line);
    all
}

/// `text` with each [`Arg::UNKNOWN`] in a form that a shell reads as unknown.
pub(super) fn for_shell(text: &Text) -> Text {
    let unknown = text.match_indices(Arg::UNKNOWN).map(|(at, _)| Span::new(at, at + 1));
    replaced(text, unknown.map(|range| (range, UNKNOWN_WORD)))
}

/// `text` with some ranges replaced. They come in order and do not overlap.
pub(super) fn replaced<S: AsRef<str>>(
    text: &Text,
    replacements: impl IntoIterator<Item = (Span, S)>,
) -> Text {
    let (mut result, mut copied) = (Text::empty(text.place()), 0);
    for (range, value) in replacements {
        result.push_slice(text, Span::new(copied, range.start));
        result.push_decoded(value.as_ref(), text.span_of(range));
        copied = range.end;
    }
    result.push_slice(text, Span::new(copied, text.len()));
    result
}

/// The range that `part` takes up in `whole`, of which it is a slice.
pub(super) fn range_of(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr());
    Span::new(start, start + part.len())
}

/// `part`, a slice of `text`, with its place.
pub(super) fn part_of(text: &Text, part: &str) -> Text {
    text.slice(range_of(text, part))
}

/// `tasks` and all that they depend on, each once, with those that were found last in front.
pub(super) fn dependencies_first<'a, I: Iterator<Item = &'a str>>(
    tasks: impl IntoIterator<Item = &'a str>,
    dependencies: impl Fn(&'a str) -> I,
) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let mut found: Vec<&str> = tasks.into_iter().filter(|task| seen.insert(*task)).collect();
    found.reverse();
    let mut next = 0;
    while let Some(&task) = found.get(next) {
        found.extend(dependencies(task).filter(|needed| seen.insert(*needed)));
        next += 1;
    }
    found.reverse();
    found
}
