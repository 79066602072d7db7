//! What the shell must be told about the programs that it starts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::invocation::Environment;
use super::{Arg, Call, Invocation, Probe};
use crate::source::{SourceFile, Span, Text};

pub(crate) trait Programs {
    /// What `invocation`, which is at `index` in the trace, does with its `input`.
    fn behaviour(
        &mut self,
        index: usize,
        invocation: &Invocation,
        input: Option<&str>,
    ) -> Behaviour;

    /// What `invocation` prints, if that follows from its arguments alone.
    fn printed(&self, invocation: &Invocation) -> Option<Text>;

    /// The invocations from `index` on have been taken out of the trace, as a loop goes round again.
    fn forget_from(&mut self, index: usize);

    /// Whether a folder of this name holds what a package manager has installed.
    fn is_install_folder(&self, name: &str) -> bool;

    /// Whether a script of this name is a tool's own, and not to be read.
    fn is_tool(&self, name: &str) -> bool;

    /// What `variables` become when a tool's own `script` is sourced, if that is known.
    fn sourced(&self, script: &Path, variables: Environment) -> Option<Environment>;

    /// Whether a command may find this variable set, though no script sets it.
    fn is_given(&self, variable: &str) -> bool;
}

/// By default a program runs nothing that can be seen, and may succeed or fail.
#[derive(Default)]
pub(crate) struct Behaviour {
    pub(crate) callees: Vec<Callee>,
    /// The files whose text decides what it runs.
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// Why some of what it runs is not among the callees, in clauses.
    pub(crate) unread: Vec<String>,
    /// The bytes that were handled to find the callees.
    pub(crate) work: usize,
    pub(crate) wrapped: Vec<Wrapped>,
    /// With it, the status of what it wraps does not count.
    pub(crate) status: Option<ExitStatus>,
    /// The path that it prints.
    pub(crate) output: Option<PathBuf>,
}

/// The command that a program takes as its operands.
#[derive(Default)]
pub(crate) struct Wrapped {
    pub(crate) argv: Vec<Arg>,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// Whether the words are joined and given to a shell.
    pub(crate) is_code: bool,
    /// Whether the wrapper fails only if the command does.
    pub(crate) is_transparent: bool,
    /// Whether it runs once for each input, so maybe never.
    pub(crate) is_repeated: bool,
    /// Whether the wrapper is part of the command's name, as an interpreter is of a module's.
    pub(crate) is_module: bool,
}

/// An exit status that is known beforehand.
pub(crate) enum ExitStatus {
    Success,
    Failure,
    /// It checks nothing, and fails only by accident.
    Likely,
    /// It only checks that these files are there, which says nothing of one that was just written.
    Reads(Vec<String>),
    /// It prints its answer and exits 0 either way. The text says how to make it fail.
    Printed(&'static str),
}

impl ExitStatus {
    /// For a program that has no option to make it fail.
    pub(crate) const PRINTED: Self =
        Self::Printed("test what it prints, as in `test -z \"$(...)\"` or `... | grep -q .`");
}

impl Wrapped {
    /// `argv`, started in the folder and with the variables of `wrapper`.
    pub(crate) fn new(argv: Vec<Arg>, wrapper: &Invocation) -> Self {
        let (folder, environment) = (wrapper.folder.clone(), wrapper.environment.clone());
        Self { argv, folder, environment, ..Self::default() }
    }

    /// Moved to the folder that an option of `wrapper` names, if it is given.
    pub(crate) fn in_folder(self, folder: Option<&Arg>, wrapper: &Invocation) -> Self {
        let Some(folder) = folder else { return self };
        Self { folder: wrapper.file(folder), ..self }
    }
}

impl From<Option<Wrapped>> for Behaviour {
    fn from(wrapped: Option<Wrapped>) -> Self {
        Self { wrapped: wrapped.into_iter().collect(), ..Self::default() }
    }
}

impl From<Option<Vec<Callee>>> for Behaviour {
    fn from(callees: Option<Vec<Callee>>) -> Self {
        Self { callees: callees.unwrap_or_default(), ..Self::default() }
    }
}

impl From<Option<ExitStatus>> for Behaviour {
    fn from(status: Option<ExitStatus>) -> Self {
        Self { status, ..Self::default() }
    }
}

/// Shell text that an invocation runs.
pub(crate) struct Callee {
    /// To follow the word "runs": "the script `lint`", "the target `check`".
    pub(crate) description: String,
    pub(crate) call: Call,
    /// Whether the runner carries on when it fails, as make does after a `-`.
    pub(crate) ignores_failure: bool,
    /// What must be missing for it to run, as the file of a make target must.
    pub(crate) unless: Option<Probe>,
}

impl Callee {
    /// `script`, started in the folder and with the variables of `runner`.
    pub(crate) fn new(description: impl Into<String>, script: Text, runner: &Invocation) -> Self {
        let call = Call {
            environment: runner.environment.clone(),
            ..Call::new(script, runner.folder.clone())
        };
        Self { description: description.into(), call, ignores_failure: false, unless: None }
    }

    pub(crate) fn in_folder(mut self, folder: &Path) -> Self {
        self.call.folder = Some(folder.to_path_buf());
        self
    }

    pub(crate) fn with_environment(mut self, environment: Environment) -> Self {
        self.call.environment = environment;
        self
    }

    /// Hands the script to `shell`, a command line such as `bash -e`. One in another language is
    /// not read.
    pub(crate) fn in_shell(mut self, shell: &str) -> Self {
        self.call.shebang = Some(format!("#!{}", shell.trim_start_matches("#!")));
        self
    }

    /// Adds words to the end of the script.
    pub(crate) fn with_args(mut self, args: &[Arg]) -> Self {
        if !args.is_empty() {
            let end = Span::empty(self.call.script.place().span.end);
            self.call.script.push_decoded(r#" "$@""#, end);
            self.call.args = args.to_vec();
        }
        self
    }
}
