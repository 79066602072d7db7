//! What is known about the shell at one point of a script.

mod stream;
mod variables;

use std::cell::Cell;
use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub(super) use stream::Stream;
pub(super) use variables::{ShardedMap, Value, Variables};

use crate::shell::syntax::Command;
use crate::shell::{Arg, Environment, Probe};

/// Stands for text that only a real run could tell.
pub(super) const UNKNOWN: &str = "\0";

/// Cheap to clone, since every branch takes a copy.
#[derive(Clone, PartialEq)]
pub(super) struct State(Rc<Shell>);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Shell {
    pub(super) variables: Variables,
    pub(super) functions: ShardedMap<Function>,
    pub(super) positional: Rc<[Field]>,
    pub(super) folder: Option<Rc<Path>>,
    /// `$OLDPWD`.
    pub(super) previous_folder: Option<Rc<Path>>,
    /// What `popd` goes back to.
    pub(super) pushed_folders: Vec<Option<Rc<Path>>>,
    pub(super) options: Options,
    pub(super) probes: Vec<Probe>,
    /// What has been printed for a pipe or a substitution.
    pub(super) output: Stream,
    /// Whether `$?` is 0.
    pub(super) status: Option<bool>,
    /// Whether only an accident leads here, such as a `cd` that fails.
    pub(super) accidental: bool,
    /// Whether a test has shown that `sh` is more than a POSIX shell here.
    pub(super) passed_bash_test: bool,
    /// The work of the whole trace, to which each merge adds.
    pub(super) work: Rc<Cell<usize>>,
}

#[derive(Clone)]
pub(super) struct Function {
    pub(super) body: Arc<Command>,
    /// Whether every path here defines it.
    pub(super) certain: bool,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.body.place == other.body.place && self.certain == other.certain
    }
}

/// An argument without its place.
#[derive(Clone, PartialEq)]
pub(super) struct Field {
    pub(super) value: String,
    /// Whether it may stand for any number of arguments.
    pub(super) many: bool,
}

impl Field {
    pub(super) fn all(args: &[Arg]) -> Rc<[Self]> {
        args.iter().map(Self::of).collect()
    }

    pub(super) fn of(arg: &Arg) -> Self {
        let value = if arg.glob { UNKNOWN } else { arg.text.as_str() };
        Self { value: value.to_owned(), many: arg.glob || arg.splits }
    }

    pub(super) fn any() -> Self {
        Self { value: UNKNOWN.to_owned(), many: true }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Options {
    pub(super) errexit: Switch,
    pub(super) nounset: Switch,
    pub(super) pipefail: Switch,
    pub(super) allexport: Switch,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Switch {
    #[default]
    Off,
    Maybe,
    On,
}

impl Switch {
    pub(super) fn merge(self, other: Self) -> Self {
        if self == other { self } else { Self::Maybe }
    }
}

impl State {
    /// A new shell.
    pub(super) fn start(folder: Option<&Path>, environment: &Environment, args: &[Arg]) -> Self {
        Self(Rc::new(Shell {
            variables: Variables::from_environment(environment),
            positional: Field::all(args),
            folder: folder.map(Rc::from),
            status: Some(true),
            ..Shell::default()
        }))
    }

    pub(super) fn edit(&mut self) -> &mut Shell {
        Rc::make_mut(&mut self.0)
    }

    pub(super) fn with_status(mut self, succeeded: bool) -> Self {
        if self.status != Some(succeeded) {
            self.edit().status = Some(succeeded);
        }
        self
    }

    /// This state, with what is not undone when the process that reached `other` ends.
    pub(super) fn continuing(&self, other: &Self) -> Self {
        let mut state = self.clone();
        let shell = state.edit();
        (shell.output, shell.work) = (other.output.clone(), Rc::clone(&other.work));
        shell.probes.clone_from(&other.probes);
        (shell.status, shell.accidental) = (other.status, other.accidental);
        state
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        let exports = self.options.allexport != Switch::Off;
        self.edit().variables.set(name, value, exports);
    }

    pub(super) fn define(&mut self, name: &str, body: &Arc<Command>) {
        let function = Function { body: Arc::clone(body), certain: true };
        self.edit().functions.set(name, Some(function));
    }

    pub(super) fn print(&mut self, printed: Stream) {
        self.edit().output.append(printed);
    }

    /// What it costs to copy.
    pub(super) fn size(&self) -> usize {
        self.probes.len() + self.pushed_folders.len()
    }

    /// Only what outlasts the process, which is far cheaper to merge.
    pub(super) fn ended(&self) -> Self {
        Self(Rc::default()).continuing(self)
    }

    /// What holds on both paths.
    pub(super) fn join(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        match (one, other) {
            (Some(one), Some(other)) if one.accidental => Some(other.merge(&one)),
            (Some(one), Some(other)) => Some(one.merge(&other)),
            (one, other) => one.or(other),
        }
    }

    /// A path that only an accident takes does not blur the folder, the output or the status.
    fn merge(mut self, other: &Self) -> Self {
        let shell = self.edit();
        shell.merge_definitions(other);
        if shell.accidental == other.accidental {
            shell.merge_progress(other);
        }
        self
    }
}

impl Shell {
    fn merge_definitions(&mut self, other: &Self) {
        let work = self.variables.merge(&other.variables)
            + self.functions.merge(&other.functions, |one, other| {
                one.or(other).map(|function| Function { certain: false, ..function.clone() })
            });
        self.work.update(|spent| spent + work);
        self.passed_bash_test &= other.passed_bash_test;
        if !Rc::ptr_eq(&self.positional, &other.positional) && self.positional != other.positional {
            self.positional = Rc::new([Field::any()]);
        }
        self.options = Options {
            errexit: self.options.errexit.merge(other.options.errexit),
            nounset: self.options.nounset.merge(other.options.nounset),
            pipefail: self.options.pipefail.merge(other.options.pipefail),
            allexport: self.options.allexport.merge(other.options.allexport),
        };
    }

    fn merge_progress(&mut self, other: &Self) {
        keep_if_equal(&mut self.folder, &other.folder);
        keep_if_equal(&mut self.previous_folder, &other.previous_folder);
        keep_if_equal(&mut self.pushed_folders, &other.pushed_folders);
        keep_if_equal(&mut self.status, &other.status);
        self.probes.retain(|probe| other.probes.contains(probe));
        if self.output != other.output {
            self.output = Stream::Unknown;
        }
    }
}

fn keep_if_equal<T: Default + PartialEq>(value: &mut T, other: &T) {
    if value != other {
        *value = T::default();
    }
}

impl Deref for State {
    type Target = Shell;

    fn deref(&self) -> &Shell {
        &self.0
    }
}
