//! What is known about the shell at one point of a script, and at the two ends of a command.

use std::cell::Cell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::variables::{Field, ShardedMap, ShellValue, Variables};
use crate::shell::syntax::{Command, is_name};
use crate::shell::{Arg, Environment, Invocation, Probe};
use crate::source::Text;

/// Longer output is not worth knowing, and would make each `echo` slower than the last.
const JOINED_LIMIT: usize = 4096;

/// Cheap to clone, since every branch takes a copy.
#[derive(Clone, Default, PartialEq)]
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
    pub(super) options: ShellOptions,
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

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ShellOptions {
    /// Whether the shell is more than a POSIX `sh`.
    pub(super) bash: bool,
    pub(super) errexit: Toggle,
    pub(super) nounset: Toggle,
    pub(super) pipefail: Toggle,
    pub(super) allexport: Toggle,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Toggle {
    #[default]
    Off,
    Maybe,
    On,
}

impl Toggle {
    pub(super) fn merge(self, other: Self) -> Self {
        if self == other { self } else { Self::Maybe }
    }
}

impl State {
    /// The shell that `invocation` starts.
    pub(super) fn child(
        &self,
        invocation: &Invocation,
        options: ShellOptions,
        args: &[Arg],
    ) -> Self {
        self.start(invocation.folder.as_deref(), &invocation.environment, options, args)
    }

    /// A new shell, which this one starts.
    pub(super) fn start(
        &self,
        folder: Option<&Path>,
        environment: &Environment,
        options: ShellOptions,
        args: &[Arg],
    ) -> Self {
        let (variables, positional) = (Variables::from_environment(environment), Field::all(args));
        let folder = folder.map(Rc::from);
        Self(Rc::new(Shell { variables, positional, folder, options, ..Shell::default() }))
            .continuing(self)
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

    pub(super) fn assign(&mut self, name: &str, value: ShellValue) {
        let exports = self.options.allexport != Toggle::Off;
        self.edit().variables.set(name, value, exports);
    }

    /// Those of `words` that name a variable get an unknown value.
    pub(super) fn forget<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        words.filter(|it| is_name(it)).for_each(|name| self.assign(name, ShellValue::unknown()));
    }

    pub(super) fn define(&mut self, name: &str, body: &Arc<Command>) {
        let function = Function { body: Arc::clone(body), certain: true };
        self.edit().functions.set(name, Some(function));
    }

    pub(super) fn print(&mut self, printed: Stream) {
        match (&mut self.edit().output, printed) {
            (_, Stream::Empty) => {}
            (output @ Stream::Empty, printed) => *output = printed,
            (Stream::Text(text), Stream::Text(more))
                if Arc::ptr_eq(text.file(), more.file()) && text.len() < JOINED_LIMIT =>
            {
                Rc::make_mut(text).push_text(&more);
            }
            (output, _) => *output = Stream::Unknown,
        }
    }

    /// Only what outlasts the process, which is far cheaper to merge.
    pub(super) fn ended(&self) -> Self {
        Self::default().continuing(self)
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
        self.options = ShellOptions {
            bash: self.options.bash,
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

/// What flows through a pipe, a redirect or a substitution.
#[derive(Clone, Default)]
pub(super) enum Stream {
    #[default]
    Empty,
    Text(Rc<Text>),
    File(PathBuf),
    Unknown,
}

impl Stream {
    pub(super) fn text(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.as_str() == other.as_str(),
            (Self::File(one), Self::File(other)) => one == other,
            (Self::Empty, Self::Empty) | (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }
}

/// The two ways in which a command can end. Both are absent after `exit`, `return` or `break`.
#[derive(Clone, Default)]
pub(super) struct Flow {
    pub(super) succeeded: Option<State>,
    pub(super) failed: Option<State>,
}

impl Flow {
    pub(super) fn success(state: State) -> Self {
        Self { succeeded: Some(state.with_status(true)), failed: None }
    }

    pub(super) fn failure(state: State) -> Self {
        Self { succeeded: None, failed: Some(state.with_status(false)) }
    }

    pub(super) fn either(state: State) -> Self {
        Self::success(state.clone()).or(Self::failure(state))
    }

    /// Fails only by accident, as `cd` and `tee` do.
    pub(super) fn likely(state: State) -> Self {
        Self::accident(state.clone()).or(Self::success(state))
    }

    pub(super) fn accident(mut state: State) -> Self {
        state.edit().accidental = true;
        Self::failure(state)
    }

    pub(super) fn of(state: State, succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self::success(state),
            Some(false) => Self::failure(state),
            None => Self::either(state),
        }
    }

    /// Either of two flows.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            succeeded: State::join(self.succeeded, other.succeeded),
            failed: State::join(self.failed, other.failed),
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        *self = std::mem::take(self).or(other);
    }

    pub(super) fn negated(self) -> Self {
        Self::on(self.failed, Self::success).or(Self::on(self.succeeded, Self::failure))
    }

    /// Goes on from `state`, if it can be reached.
    pub(super) fn on(state: Option<State>, next: impl FnOnce(State) -> Self) -> Self {
        state.map(next).unwrap_or_default()
    }

    /// The state afterwards, whatever the status.
    pub(super) fn merged(self) -> Option<State> {
        State::join(self.succeeded, self.failed)
    }

    pub(super) fn map(self, change: impl Fn(State) -> State) -> Self {
        Self { succeeded: self.succeeded.map(&change), failed: self.failed.map(&change) }
    }

    /// What has been printed if it succeeds, without the last line breaks.
    pub(super) fn printed(&self) -> String {
        match self.succeeded.as_ref().or(self.failed.as_ref()).map(|end| &end.output) {
            Some(Stream::Text(text)) => text.trim_end_matches('\n').to_owned(),
            Some(Stream::Empty) => String::new(),
            _ => Arg::UNKNOWN.into(),
        }
    }

    /// Whether it can fail other than by accident.
    pub(super) fn can_fail(&self) -> bool {
        self.failed.as_ref().is_some_and(|state| !state.accidental)
    }
}
