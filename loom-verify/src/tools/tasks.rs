//! What task runners share: the record of one run, a limit on its work, and shell text built from
//! parts of a file.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CommandLine, ManifestLookup, boxed};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Callee, Invocation};
use crate::source::{Place, Span, Text};
use crate::wording::closest;

pub(crate) const TASK_RUNNERS: &[&str] =
    &["make", "gmake", "just", "task", "mise", "poe", "rake", "mage"];

/// Counted in bytes produced. Each step also costs [`STEP`].
const WORK_LIMIT: usize = 64 << 20;
const STEP: usize = 64;
const DEPTH_LIMIT: usize = 64;
/// What a callee takes, beside its script.
const CALLEE_SIZE: usize = 1024;
/// The shell takes about as long for a unit of its work as a reader does for this many bytes.
const BYTES_PER_SHELL_WORK: usize = 4;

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
    pub(crate) lack: Lack,
}

/// What a tool does about a missing name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lack {
    /// It has no such task, and fails.
    Fails,
    /// The name is an option's value, and it refuses the command line.
    Refused,
    /// It runs nothing, and succeeds.
    Overlooked,
}

impl MissingName {
    pub(super) fn new<'a>(
        kind: &'static str,
        name: &Arg,
        defined: impl IntoIterator<Item = &'a str>,
        files: Vec<PathBuf>,
    ) -> Self {
        let meant = closest(&name.text, defined).map(str::to_owned);
        Self { kind, name: name.clone(), files, meant, lack: Lack::Fails }
    }

    pub(super) fn refused(self) -> Self {
        Self { lack: Lack::Refused, ..self }
    }

    pub(super) fn overlooked_if(self, is_overlooked: bool) -> Self {
        if is_overlooked { Self { lack: Lack::Overlooked, ..self } } else { self }
    }
}

/// The command line of a task runner, whose files are read once the shell asks what it runs.
pub(crate) struct Tasks {
    follow: Follow,
    faults: OnceCell<TaskFaults>,
}

/// Gives nothing if the command line runs no task.
type Follow = fn(TaskRun<'_>) -> Option<TaskRun<'_>>;

/// What may be wrong with a run, as far as the runner can tell.
#[derive(Default)]
pub(super) struct TaskFaults {
    missing: Option<MissingName>,
    /// Where it looks for its file, if it may find none.
    pub(super) lookup: Option<ManifestLookup>,
    /// The files that it includes, and that a new worktree may lack.
    pub(super) inputs: Vec<Arg>,
    /// The targets that it builds, be that by a rule of its own.
    pub(super) outputs: Vec<PathBuf>,
    pub(super) shadowed: Option<ShadowedTarget>,
}

/// A target whose recipe never runs, since a folder has its name.
pub(crate) struct ShadowedTarget {
    pub(crate) name: String,
    pub(crate) recipe: Place,
}

impl Tasks {
    pub(super) fn followed_by(follow: Follow) -> Option<Box<dyn CommandLine>> {
        boxed(Self { follow, faults: OnceCell::new() })
    }

    pub(crate) fn shadowed(&self) -> Option<&ShadowedTarget> {
        self.faults.get()?.shadowed.as_ref()
    }
}

impl CommandLine for Tasks {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let run = (self.follow)(TaskRun::new(invocation, repo));
        let (behaviour, faults) = run.map(TaskRun::finish).unwrap_or_default();
        self.faults.get_or_init(|| faults);
        behaviour
    }

    fn missing(&self, _: &Invocation, _: &Reader<'_>) -> Option<MissingName> {
        self.faults.get()?.missing.clone()
    }

    fn manifest(&self, _: &Invocation) -> Option<ManifestLookup> {
        self.faults.get()?.lookup.clone()
    }

    fn inputs(&self, _: &Invocation, _: &Reader<'_>) -> Vec<Arg> {
        self.faults.get().map(|it| it.inputs.clone()).unwrap_or_default()
    }

    fn outputs(&self) -> &[PathBuf] {
        self.faults.get().map_or(&[], |it| &it.outputs)
    }
}

/// One run of a task runner, and what it comes to.
pub(super) struct TaskRun<'a> {
    pub(super) invocation: &'a Invocation,
    pub(super) repo: &'a Reader<'a>,
    pub(super) callees: Vec<Callee>,
    pub(super) budget: Budget,
    /// The files and folders that define tasks, or would if they were there.
    pub(super) files: Vec<PathBuf>,
    /// Whether something that was not read may define more tasks.
    pub(super) is_open: bool,
    pub(super) faults: TaskFaults,
    unread: Vec<String>,
    /// The hash of each task that has begun, with its arguments.
    started: HashSet<u64>,
    outputs: HashMap<(String, Option<PathBuf>), String>,
}

impl<'a> TaskRun<'a> {
    pub(super) fn new(invocation: &'a Invocation, repo: &'a Reader<'a>) -> Self {
        let (callees, budget, files, is_open, faults, unread, started, outputs) =
            Default::default();
        Self { invocation, repo, callees, budget, files, is_open, faults, unread, started, outputs }
    }

    pub(super) fn open(&mut self, path: &Path) -> Option<Arc<Data>> {
        self.files.push(path.to_path_buf());
        let data = self.repo.parsed(path);
        self.is_open |= data.is_none() && self.repo.kind_of(path).is_file();
        data
    }

    /// Whether `task` is yet to run, and affordable. If it is, [`Budget::leave`] must follow.
    pub(super) fn start(&mut self, task: impl Hash) -> bool {
        let hash = self.started.hasher().hash_one(task);
        self.started.insert(hash) && self.budget.enter()
    }

    /// Likewise, for a task that runs once for each list of arguments.
    pub(super) fn start_with(&mut self, task: impl Hash, args: &[Arg]) -> bool {
        self.start((task, Vec::from_iter(args.iter().map(|arg| arg.text.as_str()))))
    }

    pub(super) fn add(&mut self, callee: Callee) {
        if self.budget.spend(CALLEE_SIZE + callee.call.script.len()) {
            self.callees.push(callee);
        }
    }

    /// Runs `callee` once, and gives what it prints.
    pub(super) fn output(&mut self, callee: Callee) -> String {
        let key = (callee.call.script.to_string(), callee.call.folder.clone());
        if !self.outputs.contains_key(&key) && self.budget.spend(0) {
            let (output, work) = super::output(&callee.call, self.repo);
            self.budget.spend(work * BYTES_PER_SHELL_WORK);
            self.add(callee);
            self.outputs.insert(key.clone(), output);
        }
        self.outputs.get(&key).map_or(Arg::UNKNOWN.into(), String::clone)
    }

    /// Notes the first line that cannot be followed. `fault` completes a sentence about it.
    pub(super) fn give_up(&mut self, line: &Place, fault: &str) {
        self.is_open = true;
        if self.unread.is_empty() {
            let (number, file) = (line.file.position(line.span.start).line, line.file.path());
            self.unread.push(format!("line {number} of `{}` {fault}", self.repo.display(file)));
        }
    }

    /// Notes that the command line asks for a `kind` of task that is none of those `defined`.
    pub(super) fn lacks<'n>(
        &mut self,
        kind: &'static str,
        name: &Arg,
        defined: impl IntoIterator<Item = &'n str>,
    ) {
        if name.exact().is_some() && self.faults.missing.is_none() {
            self.faults.missing = Some(MissingName::new(kind, name, defined, self.files.clone()));
        }
    }

    /// The run that finds none of the files `names` at or above `folder`.
    pub(super) fn without_file(mut self, folder: PathBuf, names: &'static [&'static str]) -> Self {
        self.faults.lookup = Some(ManifestLookup::upwards(folder, names));
        self
    }

    pub(super) fn finish(mut self) -> (Behaviour, TaskFaults) {
        if self.budget.exceeded {
            let size = WORK_LIMIT >> 20;
            self.unread.push(format!("its build file nests more than {DEPTH_LIMIT} levels deep, or expands to more than {size} MiB"));
        }
        self.faults.missing.take_if(|_| self.is_open || self.budget.exceeded);
        // Most of a manifest is no task.
        let is_build_file =
            |it: &&PathBuf| self.repo.kind_of(it).is_file() && !it.ends_with("pyproject.toml");
        let files =
            self.files.iter().filter(is_build_file).filter_map(|it| self.repo.read(it)).collect();
        let (callees, unread, work) = (self.callees, self.unread, self.budget.spent);
        (Behaviour { callees, files, unread, work, ..Behaviour::default() }, self.faults)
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
        // What names itself twice would reach the limit over and over, until all is spent.
        let is_too_deep = self.depth == DEPTH_LIMIT;
        self.exceeded |= is_too_deep;
        let affordable = self.spend(if is_too_deep { WORK_LIMIT / 16 } else { 0 }) && !is_too_deep;
        self.depth += usize::from(affordable);
        affordable
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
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
    with_each_replaced(text, &Arg::UNKNOWN.to_string(), UNKNOWN_WORD)
}

pub(super) fn with_each_replaced(text: &Text, pattern: &str, value: &str) -> Text {
    replaced(text, text.matches(pattern).map(|found| (range_of(text, found), value)))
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

/// Where each `{{ ... }}` or its like stands in `text`, and what is inside it.
pub(super) fn placeholders<'a>(
    text: &'a str,
    open: &'a str,
    close: &'a str,
) -> impl Iterator<Item = (Span, &'a str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find(open)?;
        let (inside, _) = text[start + open.len()..].split_once(close)?;
        next = start + open.len() + inside.len() + close.len();
        Some((Span::new(start, next), inside))
    })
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

/// Each of `starts` and all that it leads to, once, and after what it leads to.
pub(super) fn post_order<T: Clone + Eq + Hash>(
    starts: Vec<T>,
    next: impl Fn(&T) -> Vec<T>,
) -> Vec<T> {
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    let mut pending: Vec<(T, bool)> = starts.into_iter().rev().map(|it| (it, false)).collect();
    while let Some((node, is_expanded)) = pending.pop() {
        if is_expanded {
            order.push(node);
        } else if seen.insert(node.clone()) {
            let following = next(&node);
            pending.push((node, true));
            pending.extend(following.into_iter().rev().map(|it| (it, false)));
        }
    }
    order
}
