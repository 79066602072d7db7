//! Simple commands: expands one, and hands it to a function, a builtin or a program.

use super::expand::{Expander, Facts};
use super::redirects::refusal;
use super::state::Value;
use super::{Flow, State, Walker};
use crate::repo::paths;
use crate::shell::syntax::{Command, PartKind, Simple, Word, is_name};
use crate::shell::{Arg, Environment, Invocation};
use crate::source::{Place, Span};

/// The builtins whose `NAME=value` arguments are not split.
const DECLARATIONS: [&str; 5] = ["export", "local", "readonly", "declare", "typeset"];
/// These run nothing, so neither their environment nor each value of a variable matters.
const INERT: [&str; 5] = ["echo", "printf", "test", "[", "[["];

/// A command that is about to run.
pub(super) struct Run {
    pub(super) invocation: Invocation,
    /// Whether an argument rests on a guess.
    pub(super) guessed: bool,
}

impl Run {
    /// The command that this one runs as its operand. `index` is where this one is in the trace.
    pub(super) fn wrapping(&self, index: usize, argv: Vec<Arg>) -> Option<Box<Self>> {
        let outer = &self.invocation;
        let place = from_word(argv.first()?, &outer.place);
        let invocation = Invocation {
            folder: outer.folder.clone(),
            environment: outer.environment.clone(),
            trail: outer.trail.clone(),
            wrapper: Some(index),
            failure: outer.failure,
            negated: outer.negated,
            probes: outer.probes.clone(),
            ..Invocation::new(argv, place)
        };
        Some(Box::new(Self { invocation, guessed: self.guessed }))
    }
}

/// What keeping one word costs.
const WORD_COST: usize = 25;

/// A simple command after expansion.
enum Expanded {
    Run(Box<Run>, State),
    /// It has no command word.
    Done(Flow),
}

impl Walker<'_> {
    /// After `RUN=npx; [ -f bun.lock ] && RUN=bunx`, `$RUN knip` is walked once for each value.
    pub(super) fn simple(&mut self, simple: &Simple, command: &Command, state: State) -> Flow {
        let Some(name) = undecided_variable(simple, &state) else {
            return self.decided(simple, command, state);
        };
        let walk = |flow: Flow, value: &Value| {
            let mut state = state.clone();
            state.edit().variables.set(name, value.clone(), false);
            flow.or(self.decided(simple, command, state))
        };
        state.variables.choices(name).iter().fold(Flow::default(), walk)
    }

    fn decided(&mut self, simple: &Simple, command: &Command, state: State) -> Flow {
        let (run, state) = match self.expand(simple, command, state) {
            Expanded::Run(run, state) => (run, state),
            Expanded::Done(flow) => return flow,
        };
        let redirects = run.invocation.redirects.clone();
        let refused = refusal(&redirects, &state);
        self.redirected(&redirects, state, |this, state| this.function_or_command(run, state))
            .or(refused)
    }

    pub(super) fn function_or_command(&mut self, run: Box<Run>, state: State) -> Flow {
        let Some(function) = state.functions.get(run.invocation.argv[0].text.as_str()) else {
            return self.builtin_or_program(run, state);
        };
        let called = self.function(&function.body, &run, state.clone());
        if function.certain { called } else { called.or(self.builtin_or_program(run, state)) }
    }

    pub(super) fn builtin_or_program(&mut self, run: Box<Run>, state: State) -> Flow {
        let index = self.record(&run);
        match self.builtin(&run, index, state.clone()) {
            Some(flow) => flow,
            None => self.program(&run, index, state),
        }
    }

    /// Adds `run` to the trace, and returns its index.
    pub(super) fn record(&mut self, run: &Run) -> usize {
        let Invocation { argv, environment, folder, trail, .. } = &run.invocation;
        let variables = environment.iter().map(|(name, value)| name.len() + value.len());
        self.budget.spend(WORD_COST * (argv.len() + trail.len()) + variables.sum::<usize>());
        self.budget.spend(folder.as_deref().map_or(0, paths::depth).pow(2) / 4);
        self.trace.invocations.push(run.invocation.clone());
        self.trace.invocations.len() - 1
    }

    fn expand(&mut self, simple: &Simple, command: &Command, state: State) -> Expanded {
        let (trail, failure) = (self.scope.trail.clone(), self.scope.failure);
        let mut expander = Expander::new(self, state);
        let argv = arguments(&simple.words, &mut expander);
        let redirects = expander.redirects(&command.redirects);
        let before = expander.state.clone();
        let assignments: Vec<_> = simple.assignments.iter().map(|it| expander.assign(it)).collect();
        let Facts { guessed, inherited, substitution } = expander.facts;
        let mut state = expander.state;
        let Some(place) = argv.first().map(|word| from_word(word, &command.place)) else {
            let flow = refusal(&redirects, &state).or(status_of(substitution, state));
            self.trace.assignments.extend(assignments.into_iter().filter(|_| trail.is_empty()));
            self.note_loose(&redirects);
            return Expanded::Done(flow);
        };
        assignments.iter().for_each(|it| state.edit().variables.export(&it.name, true));
        let word = argv[0].text.as_str();
        let is_inert = INERT.contains(&word) || DECLARATIONS.contains(&word);
        let invocation = Invocation {
            folder: state.folder.as_deref().map(Into::into),
            environment: if is_inert {
                Environment::default()
            } else {
                state.variables.environment()
            },
            probes: state.probes.clone(),
            trail,
            failure,
            negated: self.scope.negated,
            assignments,
            redirects,
            inherited,
            ..Invocation::new(argv, place)
        };
        Expanded::Run(Box::new(Run { invocation, guessed }), before)
    }
}

fn arguments(words: &[Word], expander: &mut Expander<'_, '_>) -> Vec<Arg> {
    let command = words.first().and_then(Word::bare).unwrap_or_default();
    let mut argv = Vec::with_capacity(words.len());
    for word in words {
        match assigned_name(word).filter(|_| DECLARATIONS.contains(&command)) {
            Some(name) if expander.assign_array(name, word, false) => {}
            None if command != "[[" => argv.extend(expander.fields(word)),
            _ => argv.push(expander.single(word)),
        }
    }
    argv
}

fn assigned_name(word: &Word) -> Option<&str> {
    let PartKind::Literal(text) = &word.parts.first()?.kind else { return None };
    text.split_once('=').map(|(name, _)| name).filter(|name| is_name(name))
}

/// The first variable in the command's words that may have several values.
fn undecided_variable<'a>(simple: &'a Simple, state: &State) -> Option<&'a str> {
    if simple.words.first()?.bare().is_some_and(|command| INERT.contains(&command)) {
        return None;
    }
    let names =
        simple.words.iter().flat_map(|word| &word.parts).filter_map(|part| match &part.kind {
            PartKind::Parameter(parameter) => Some(parameter.name.as_str()),
            _ => None,
        });
    names.into_iter().find(|name| state.variables.choices(name).len() > 1)
}

/// Assignments alone have the status of their last substitution.
fn status_of(substitution: Option<Flow>, state: State) -> Flow {
    let Some(flow) = substitution else { return Flow::success(state) };
    flow.map(|mut end| {
        end.edit().output = state.output.clone();
        state.continuing(&end)
    })
}

/// From `word` to the end of `command`.
fn from_word(word: &Arg, command: &Place) -> Place {
    command.file.place(word.place.span.cover(Span::empty(command.span.end)))
}
