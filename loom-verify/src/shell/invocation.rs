//! What the later steps learn about a command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::syntax::{Redirection, UNKNOWN_CHAR};
use crate::repo::paths;
use crate::source::{Place, Span, Text};

/// Shell text to run, and how it starts.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) script: Text,
    /// The starting folder, if it is known.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// `$0`, for a script that is a file.
    pub(crate) name: Option<PathBuf>,
    /// The `#!` line of what runs it, unless that is `sh` or the script is a file with its own.
    pub(crate) shebang: Option<String>,
    /// `$1` and so on.
    pub(crate) args: Vec<Arg>,
    /// Commands of an earlier trace of it, and whether each is known to succeed.
    pub(crate) answers: Vec<(Invocation, bool)>,
}

impl Call {
    /// `script` in `folder`, with no variables and no arguments.
    pub(crate) fn new(script: Text, folder: Option<PathBuf>) -> Self {
        let (environment, args, answers) = Default::default();
        Self { script, folder, environment, name: None, shebang: None, args, answers }
    }
}

/// One run of a program or a builtin.
///
/// A wrapper and what it wraps are both invocations: `timeout 9 nice make` gives three.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    /// The command word and its arguments, after expansion. Never empty.
    pub(crate) argv: Vec<Arg>,
    /// The current folder, if it is known.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// From the command word to the end of the simple command.
    pub(crate) place: Place,
    /// The commands that led from the first script to this one, outermost first. It is empty for
    /// what the first script spells out itself, be it in a function, `eval` or `sh -c`.
    pub(crate) trail: Vec<Caller>,
    /// The invocation that runs this one as its operand, as an index into the trace.
    pub(crate) wrapper: Option<usize>,
    /// What becomes of its failure, here or anywhere on the trail.
    pub(crate) failure: Failure,
    /// Whether its failure is the success, as under `!` or before `then exit 1`.
    pub(crate) negated: bool,
    /// Whether a branch or a fallback takes over when it fails.
    pub(crate) is_handled: bool,
    /// Whether it lies in a branch that a real run may not take.
    pub(crate) is_conditional: bool,
    pub(crate) in_background: bool,
    /// Whether a later command of a pipeline reads what it prints.
    pub(crate) is_piped: bool,
    /// Whether an argument rests on a guess, such as `${X:-default}`.
    pub(crate) guessed: bool,
    /// The assignments before the command word. A wrapper keeps them; what it wraps has none.
    pub(crate) assignments: Vec<Assignment>,
    /// The redirects of the simple command, which a wrapper keeps too.
    pub(crate) redirects: Vec<Redirect>,
    /// The variables that the simple command reads and that no traced script has set.
    pub(crate) inherited: Vec<InheritedVariable>,
    /// What must have been found, or found missing, for this to run.
    pub(crate) probes: Vec<Probe>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Failure {
    #[default]
    Noticed,
    /// Lost in passing, as in `cmd | tee log`.
    Dropped,
    /// Expected by the author, as in `cmd || true`.
    Excused,
}

impl Invocation {
    /// `argv` on its own: in no known folder, with no variables, called by nothing.
    pub(crate) fn new(argv: Vec<Arg>, place: Place) -> Self {
        Self {
            argv,
            folder: None,
            environment: Environment::default(),
            place,
            trail: Vec::new(),
            wrapper: None,
            failure: Failure::Noticed,
            negated: false,
            is_handled: false,
            is_conditional: false,
            in_background: false,
            is_piped: false,
            guessed: false,
            assignments: Vec::new(),
            redirects: Vec::new(),
            inherited: Vec::new(),
            probes: Vec::new(),
        }
    }

    /// The command word without its folder, unless that part cannot be known.
    pub(crate) fn program(&self) -> Option<&str> {
        let word = self.argv.first()?.text.as_str();
        match word.bytes().rposition(|byte| byte == b'/' || char::from(byte) == Arg::UNKNOWN) {
            Some(at) => word[at..].strip_prefix('/'),
            None => Some(word),
        }
    }

    pub(crate) fn args(&self) -> &[Arg] {
        self.argv.get(1..).unwrap_or_default()
    }

    /// The arguments that look like no option.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Arg> {
        self.args().iter().filter(|arg| !arg.text.starts_with('-'))
    }

    pub(crate) fn is_any(&self, programs: &[&str]) -> bool {
        self.program().is_some_and(|program| programs.contains(&program))
    }

    /// The program and the plain words that follow it, as written, for a message. It stops at the first
    /// option, path or URL, any of which may hold a secret.
    pub(crate) fn shown(&self) -> String {
        let is_plain = |word: &&str| {
            word.starts_with(|c: char| c.is_alphanumeric() || c == '@')
                && !word.contains([':', '=', ' '])
        };
        let is_confirmation = |arg: &&Arg| matches!(arg.text.as_str(), "-y" | "--yes");
        let args = self.args().iter().skip_while(is_confirmation);
        let words = args.map_while(|arg| Some(arg.as_written(arg.known().filter(is_plain)?)));
        let first = &self.argv[0];
        let program = self.program().map_or(first.place.text(), |name| first.as_written(name));
        let mut shown: Vec<&str> = [program].into_iter().chain(words.take(2)).collect();
        // One variable may expand to several words.
        shown.dedup_by(|next, previous| std::ptr::eq(*next, *previous));
        shown.join(" ")
    }

    /// Whether a variable may supply any arguments, or it only asks for help or a version.
    pub(crate) fn is_opaque(&self) -> bool {
        self.args().iter().any(|arg| arg.splits || arg.is_any(&["--help", "--version"]))
    }

    /// Whether it stands in for a program that the host may have, or waits for a variable.
    pub(crate) fn may_never_run(&self) -> bool {
        self.probes.iter().any(|probe| match probe.kind {
            ProbeKind::Program => !probe.found && probe.install.is_none(),
            ProbeKind::Output => false,
            ProbeKind::Variable => true,
        })
    }

    /// The place in the first script that answers for this invocation.
    pub(crate) fn origin(&self) -> &Place {
        self.trail.first().map_or(&self.place, |caller| &caller.place)
    }

    /// Whether it is the same command as `other`, with the same words, in the same folder.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        let same_words = || self.argv.iter().map(Arg::known).eq(other.argv.iter().map(Arg::known));
        self.place == other.place && self.folder == other.folder && same_words()
    }

    /// The file or folder that `arg` names, if that is known.
    pub(crate) fn file(&self, arg: &Arg) -> Option<PathBuf> {
        self.resolve(arg.known()?)
    }

    /// Whether it, or a call on the way to it, is written within `outer`.
    pub(crate) fn is_within(&self, outer: &Place) -> bool {
        let mut way = self.trail.iter().map(|caller| &caller.place).chain([&self.place]);
        way.any(|it| outer.span.contains(it.span) && it.file.path() == outer.file.path())
    }

    /// The file or folder that `path` names for this invocation, unless that is absurdly deep.
    pub(crate) fn resolve(&self, path: &str) -> Option<PathBuf> {
        let base = self.folder.as_deref().or(path.starts_with('/').then_some(Path::new("/")))?;
        Some(paths::join(base, path)).filter(|path| paths::depth(path) <= paths::DEPTH_LIMIT)
    }
}

/// A word after expansion and quote removal.
#[derive(Clone, Debug)]
pub(crate) struct Arg {
    /// The value, with [`Arg::UNKNOWN`] for each part that only a real run could tell.
    pub(crate) text: Text,
    /// The word as written, with its quotes.
    pub(crate) place: Place,
    /// Whether it has an unquoted `*`, `?`, `[...]` or `{a,b}`, which `text` keeps as written.
    pub(crate) glob: bool,
    /// Whether an unknown part is unquoted, so that it may stand for any number of arguments.
    pub(crate) splits: bool,
    /// Where in `text` its first variable or substitution starts.
    pub(crate) expands_at: Option<usize>,
}

impl Arg {
    pub(crate) const UNKNOWN: char = UNKNOWN_CHAR;

    /// Exactly one argument.
    pub(crate) fn new(text: Text, place: Place) -> Self {
        Self { text, place, glob: false, splits: false, expands_at: None }
    }

    /// A `value` that stands for whatever is written at `place`.
    pub(crate) fn decoded(value: &str, place: &Place) -> Self {
        Self::new(Text::decoded(value, place.clone()), place.clone())
    }

    /// The start of the value that is spelt out, before any variable or substitution.
    pub(crate) fn literal_start(&self) -> &str {
        self.expands_at.and_then(|at| self.text.get(..at)).unwrap_or(&self.text)
    }

    /// The value, if it is known and no pattern for the shell to expand.
    pub(crate) fn exact(&self) -> Option<&str> {
        self.known().filter(|_| !self.glob)
    }

    /// `part` of the value, unless an expansion gave it: then the word that stands for it.
    fn as_written<'a>(&'a self, part: &'a str) -> &'a str {
        let written = self.place.text();
        let expands = written.contains(['$', '`']) || written.contains("{{");
        if expands && !written.contains(part) { written } else { part }
    }

    /// The value, if all of it is known.
    pub(crate) fn known(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|value| !value.contains(Self::UNKNOWN))
    }

    pub(crate) fn is_any(&self, words: &[&str]) -> bool {
        words.contains(&self.text.as_str())
    }

    /// Part of the value, placed at that part.
    pub(crate) fn part(&self, range: Span) -> Self {
        let text = self.text.slice(range);
        let expands_at = self.expands_at.map(|at| at.saturating_sub(range.start));
        Self { place: text.place(), text, expands_at, ..self.clone() }
    }

    pub(crate) fn skip(&self, bytes: usize) -> Self {
        self.part(Span::new(bytes, self.text.len()))
    }
}

/// `NAME=value`, after expansion.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub(crate) name: String,
    pub(crate) value: Arg,
    /// From the name to the end of the value.
    pub(crate) place: Place,
}

/// A redirect, after expansion.
pub(crate) type Redirect = Redirection<Arg>;

/// A variable whose value can only come from outside, as `$GITHUB_TOKEN` does.
#[derive(Clone, Debug)]
pub(crate) struct InheritedVariable {
    pub(crate) name: String,
    /// The expansion that reads it.
    pub(crate) place: Place,
    /// Whether the expansion copes without it, as `${NAME:-default}` and `${NAME:+x}` do.
    pub(crate) optional: bool,
}

/// A command that called into another file, or another script of the same file.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    /// From the command word to the end of the simple command.
    pub(crate) place: Place,
    /// What it called, to follow the word "runs": "the script `lint`", "`tools/check.sh`".
    pub(crate) callee: String,
}

/// The exported variables that the traced scripts set. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Environment(Arc<BTreeMap<String, String>>);

impl Environment {
    /// The value, with [`Arg::UNKNOWN`] for each part that only a real run could tell.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), value.to_owned());
    }

    pub(crate) fn prepend_to_path(&mut self, folder: &Path) {
        let first = format!("{}:", folder.display());
        let path = self.get("PATH").map_or(Arg::UNKNOWN.to_string(), str::to_owned);
        // Scripts that call each other must come back to the same state, or no cycle shows.
        if !path.contains(&first) {
            self.set("PATH", &(first + &path));
        }
    }

    pub(crate) fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).remove(name);
    }
}

/// A question that a script has asked about its surroundings, and the answer that leads here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Probe {
    pub(crate) kind: ProbeKind,
    /// As it was asked for.
    pub(crate) name: String,
    pub(crate) found: bool,
    /// The file or folder, if the name is a path.
    pub(crate) path: Option<PathBuf>,
    /// The install folder that the path is or lies in.
    pub(crate) install: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeKind {
    /// `command -v X`, `which X`, `type X`, `hash X` or `[ -x X ]`.
    Program,
    /// `[ -d FOLDER ]` of an install, `[ -f bin/tool ]`, or the file of a build target.
    Output,
    /// A variable that loom does not pass on, as in `[ -n "$CI" ]`.
    Variable,
}

impl Probe {
    /// `is_install` knows the names of the folders that a new worktree lacks until an install.
    pub(crate) fn new(
        kind: ProbeKind,
        name: &str,
        found: bool,
        folder: Option<&Path>,
        is_install: impl Fn(&str) -> bool,
    ) -> Self {
        let is_path = kind == ProbeKind::Output || name.contains('/');
        let path = folder.filter(|_| is_path).map(|folder| paths::join(folder, name));
        let mut named = path.iter().flat_map(|it| it.ancestors()).take(name.split('/').count());
        let install =
            named.find(|it| it.file_name().is_some_and(|it| is_install(&it.to_string_lossy())));
        Self { kind, name: name.to_owned(), found, install: install.map(Path::to_path_buf), path }
    }

    /// Whether `path` looks like something that an install or a build of tools leaves behind.
    pub(crate) fn is_of_output(path: &str, is_install: impl Fn(&str) -> bool) -> bool {
        path.split('/').any(|name| is_install(name) || name.ends_with("bin"))
    }
}
