//! Simple commands: expands one, opens its redirects, and hands it to a function, a builtin or a
//! program.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::expand::Expander;
use super::state::{Flow, State, Stream};
use super::variables::{Field, ShellValue};
use super::{Frame, Walker};
use crate::repo::paths;
use crate::shell::syntax::{Command, Parameter, Simple, Word, WordPartKind, is_name};
use crate::shell::{Arg, Caller, Invocation, Redirect, RedirectOperator};
use crate::source::{Place, Span};

/// The builtins whose `NAME=value` arguments are not split.
const DECLARATIONS: [&str; 5] = ["export", "local", "readonly", "declare", "typeset"];
/// These run nothing, so neither their environment nor each value of a variable matters.
const INERT: [&str; 5] = ["echo", "printf", "test", "[", "[["];
/// What keeping one word costs.
const WORD_COST: usize = 25;

impl Walker<'_> {
    /// After `CC=cc; [ -f use-clang ] && CC=clang`, `$CC a.c` is walked once for each value.
    pub(super) fn simple(&mut self, simple: &Simple, command: &Command, state: State) -> Flow {
        let Some(name) = undecided_variable(simple, &state) else {
            return self.decided(simple, command, state);
        };
        let walk = |flow: Flow, value: &ShellValue| {
            let mut state = state.clone();
            state.edit().variables.set(name, value.clone(), false);
            flow.or(self.decided(simple, command, state))
        };
        state.variables.choices(name).iter().fold(Flow::default(), walk)
    }

    fn decided(&mut self, simple: &Simple, command: &Command, state: State) -> Flow {
        let (invocation, state) = match self.expand(simple, command, state) {
            ControlFlow::Continue(expanded) => expanded,
            ControlFlow::Break(flow) => return flow,
        };
        let (redirects, refused) = (&invocation.redirects, refusal(&invocation.redirects, &state));
        self.redirected(redirects, state, |this, it| this.function_or_command(&invocation, it))
            .or(refused)
    }

    pub(super) fn function_or_command(&mut self, invocation: &Invocation, state: State) -> Flow {
        let Some(function) = state.functions.get(invocation.argv[0].text.as_str()) else {
            return self.builtin_or_program(invocation, state);
        };
        let flow = self.function(&function.body, invocation, state.clone());
        if function.certain { flow } else { flow.or(self.builtin_or_program(invocation, state)) }
    }

    fn function(&mut self, body: &Command, invocation: &Invocation, outer: State) -> Flow {
        let Invocation { argv, place, assignments, .. } = invocation;
        let mut state = outer.clone();
        state.edit().positional = Field::all(invocation.args());
        for assignment in assignments {
            let value = ShellValue::string(&assignment.value.text, invocation.guessed);
            state.edit().variables.set(&assignment.name, value, true);
        }
        let prefixed = assignments.iter().map(|assignment| assignment.name.clone()).collect();
        let outer_locals = std::mem::replace(&mut self.jumps.locals, prefixed);
        let enter = |frame: &mut Frame| {
            if !Arc::ptr_eq(&body.place.file, &place.file) {
                let callee = format!("the function `{}`", argv[0].text);
                frame.trail.push(Caller { place: place.clone(), callee });
                frame.file = Some(body.place.file.path().to_path_buf());
            }
        };
        let flow = self.within(enter, |this| {
            this.once(body.place.clone(), "", state, |this, state| {
                this.returning(|this| this.command(body, state))
            })
        });
        let locals = std::mem::replace(&mut self.jumps.locals, outer_locals);
        flow.map(|mut state| {
            let shell = state.edit();
            shell.positional = outer.positional.clone();
            locals.iter().for_each(|name| shell.variables.restore(name, &outer.variables));
            state
        })
    }

    pub(super) fn builtin_or_program(&mut self, invocation: &Invocation, state: State) -> Flow {
        let index = self.record(invocation);
        let builtin = self.builtin(invocation, index, state.clone());
        let flow = builtin.unwrap_or_else(|| self.program(invocation, index, state));
        match self.answers.iter().find(|(known, _)| known.repeats(invocation)) {
            Some((_, true)) => Flow { failed: None, ..flow },
            Some((_, false)) => Flow { succeeded: None, ..flow },
            None => flow,
        }
    }

    /// Adds `invocation` to the trace, and returns its index.
    pub(super) fn record(&mut self, invocation: &Invocation) -> usize {
        let Invocation { argv, environment, folder, trail, .. } = invocation;
        let variables = environment.iter().map(|(name, value)| name.len() + value.len());
        self.spend(WORD_COST * (argv.len() + trail.len()) + variables.sum::<usize>());
        self.spend(folder.as_deref().map_or(0, paths::depth).pow(2) / 4);
        self.trace.invocations.push(invocation.clone());
        self.trace.invocations.len() - 1
    }

    /// It ends here if it has no command word. The box keeps the frames of nested calls small.
    fn expand(
        &mut self,
        simple: &Simple,
        command: &Command,
        state: State,
    ) -> ControlFlow<Flow, (Box<Invocation>, State)> {
        let mut expander = Expander::new(self, state);
        let argv = arguments(&simple.words, &mut expander);
        let redirects = expander.redirects(&command.redirects);
        let before = expander.state.clone();
        let assignments: Vec<_> = simple.assignments.iter().map(|it| expander.assign(it)).collect();
        let Expander { mut state, guessed, inherited, substitution, .. } = expander;
        let Frame { trail, failure, negated, .. } = &self.frame;
        let Some(place) = argv.first().map(|word| from_word(word, &command.place)) else {
            let flow = refusal(&redirects, &state).or(status_of(substitution, state));
            self.trace.assignments.extend(assignments.into_iter().filter(|_| trail.is_empty()));
            self.note_loose(&redirects);
            return ControlFlow::Break(flow);
        };
        assignments.iter().for_each(|it| state.edit().variables.export(&it.name, true));
        let word = argv[0].text.as_str();
        let is_inert = INERT.contains(&word) || DECLARATIONS.contains(&word);
        let environment = (!is_inert).then(|| state.variables.environment());
        let invocation = Invocation {
            folder: state.folder.as_deref().map(Into::into),
            environment: environment.unwrap_or_default(),
            probes: state.probes.clone(),
            trail: trail.clone(),
            failure: *failure,
            negated: *negated,
            guessed,
            assignments,
            redirects,
            inherited,
            ..Invocation::new(argv, place)
        };
        ControlFlow::Continue((Box::new(invocation), before))
    }

    pub(super) fn redirected_compound(&mut self, command: &Command, state: State) -> Flow {
        let mut expander = Expander::new(self, state);
        let redirects = expander.redirects(&command.redirects);
        let state = expander.state;
        self.note_loose(&redirects);
        let refused = self.exit_on_error(refusal(&redirects, &state));
        let first = self.trace.invocations.len();
        let flow = self.redirected(&redirects, state, |this, state| this.compound(command, state));
        // In a script, the first command answers for the files that are opened for the group.
        if let (Some(opener), [_, ..]) = (self.trace.invocations.get_mut(first), &*self.frame.trail)
        {
            opener.redirects.extend(redirects.into_iter().filter(|it| it.operator.writes()));
        }
        flow.or(refused)
    }

    /// Keeps redirects that no invocation carries.
    pub(super) fn note_loose(&mut self, redirects: &[Redirect]) {
        if self.frame.trail.is_empty() {
            self.trace.redirects.extend_from_slice(redirects);
        }
    }

    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        if redirects.is_empty() {
            return walk(self, state);
        }
        let written = redirects.iter().filter(|redirect| redirect.operator.writes());
        self.written.extend(written.map(|redirect| redirect.target.text.to_string()));
        let input = redirects.iter().rev().find_map(|redirect| input(redirect, &state));
        let change = |frame: &mut Frame| {
            frame.captured &= !redirects.iter().any(diverts_output);
            frame.input = input.unwrap_or_else(|| frame.input.clone());
        };
        self.within(change, |this| walk(this, state))
    }
}

/// The command `argv`, which `outer` runs as its operand. `index` is where that is in the trace.
pub(super) fn wrapped_by(
    outer: &Invocation,
    index: usize,
    argv: Vec<Arg>,
) -> Option<Box<Invocation>> {
    let place = from_word(argv.first()?, &outer.place);
    Some(Box::new(Invocation {
        folder: outer.folder.clone(),
        environment: outer.environment.clone(),
        trail: outer.trail.clone(),
        wrapper: Some(index),
        failure: outer.failure,
        negated: outer.negated,
        guessed: outer.guessed,
        probes: outer.probes.clone(),
        ..Invocation::new(argv, place)
    }))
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
    let WordPartKind::Literal(text) = &word.parts.first()?.kind else { return None };
    text.split_once('=').map(|(name, _)| name).filter(|name| is_name(name))
}

/// The first variable in the command's words that may have several values.
fn undecided_variable<'a>(simple: &'a Simple, state: &State) -> Option<&'a str> {
    if simple.word(0).is_some_and(|command| INERT.contains(&command)) {
        return None;
    }
    simple.words.iter().flat_map(|word| &word.parts).find_map(|part| {
        let WordPartKind::Parameter(Parameter { name, .. }) = &part.kind else { return None };
        (state.variables.choices(name).len() > 1).then_some(name.as_str())
    })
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

/// How a command ends when one of its files cannot be opened.
pub(super) fn refusal(redirects: &[Redirect], state: &State) -> Flow {
    let files = redirects.iter().filter(|redirect| !redirect.target.text.starts_with("/dev/"));
    files.fold(Flow::default(), |flow, redirect| match redirect.operator {
        RedirectOperator::Read => flow.or(Flow::failure(state.clone())),
        operator if operator.writes() => flow.or(Flow::accident(state.clone())),
        _ => flow,
    })
}

fn input(redirect: &Redirect, state: &State) -> Option<Stream> {
    let path = || Some(paths::join(state.folder.as_deref()?, redirect.target.known()?));
    match redirect.operator {
        _ if redirect.descriptor.unwrap_or(0) != 0 => None,
        RedirectOperator::Here => Some(Stream::text(redirect.target.text.clone())),
        RedirectOperator::Read => Some(path().map_or(Stream::Unknown, Stream::File)),
        RedirectOperator::CopyInput | RedirectOperator::ReadWrite => Some(Stream::Unknown),
        _ => None,
    }
}

fn diverts_output(redirect: &Redirect) -> bool {
    let is_output = redirect.operator.writes() || redirect.operator == RedirectOperator::CopyOutput;
    is_output && redirect.descriptor.unwrap_or(1) == 1
}
