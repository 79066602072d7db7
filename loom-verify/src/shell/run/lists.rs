//! Statements, pipelines and subshells.

use super::state::Switch;
use super::{Flow, State, Stream, Walker};
use crate::shell::syntax::{Command, CommandKind, Connector, Pipeline, Statement, Word};
use crate::shell::{Failure, LossKind};

/// What defining a function costs.
const DEFINITION_COST: usize = 20;

impl Walker<'_> {
    pub(super) fn script(&mut self, script: &[Statement], state: State) -> Flow {
        let Some((first, rest)) = script.split_first() else { return Flow::success(state) };
        let mut unmasked = self.trace.invocations.len();
        let checks = script.iter().rposition(|it| !shrugs_alone(it)).map_or(0, |last| last + 1);
        rest.iter().enumerate().fold(self.statement(first, state), |flow, (before, statement)| {
            if before + 1 == checks && flow.can_fail() {
                self.mask_from(unmasked, Failure::Dropped);
            }
            unmasked = self.trace.invocations.len();
            self.drop_failure(&flow, LossKind::Sequence, &statement.first.place);
            Flow::on(flow.merged(), |state| self.statement(statement, state))
        })
    }

    /// Walks a process of its own, which `exit` ends and whose changes do not last.
    pub(super) fn subshell(
        &mut self,
        parent: &State,
        walk: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let outer = std::mem::take(&mut self.jumps);
        let mut flow = walk(self);
        flow.add(self.take_exits());
        for trap in std::mem::take(&mut self.jumps.traps) {
            let run =
                |state| self.step(&trap.place, state, |this, state| this.inline(&trap.text, state));
            Flow::on(flow.clone().merged(), run);
        }
        flow.add(self.take_exits());
        let early_exits = std::mem::replace(&mut self.jumps, outer).early_exits;
        flow.map(|state| state.ended()).or(early_exits).map(|child| parent.continuing(&child))
    }

    /// Walks a subshell whose output is read. The flow's states hold just that output.
    pub(super) fn captured(
        &mut self,
        state: &State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let mut child = state.clone();
        child.edit().output = Stream::Empty;
        self.within(
            |scope| scope.captured = true,
            |this| this.subshell(state, |this| walk(this, child)),
        )
    }

    fn take_exits(&mut self) -> Flow {
        std::mem::take(&mut self.jumps.exits).or(std::mem::take(&mut self.jumps.returns))
    }

    fn statement(&mut self, statement: &Statement, state: State) -> Flow {
        let Some(ampersand) = &statement.background else { return self.and_or(statement, state) };
        let job = self.subshell(&state, |this| this.and_or(statement, state.clone()));
        self.drop_failure(&job, LossKind::Background, ampersand);
        Flow::success(state)
    }

    fn and_or(&mut self, statement: &Statement, state: State) -> Flow {
        let mut unmasked = self.trace.invocations.len();
        let mut flow = self.operand(&statement.first, !statement.rest.is_empty(), state);
        for (index, (connector, pipeline)) in statement.rest.iter().enumerate() {
            let reached = match connector {
                Connector::And => flow.succeeded.take(),
                Connector::Or => {
                    self.drop_failure(&flow, LossKind::Fallback, &pipeline.place);
                    if shrugs(pipeline) {
                        unmasked = self.mask_from(unmasked, Failure::Excused);
                    }
                    flow.failed.take()
                }
            };
            let tested = index + 1 < statement.rest.len();
            flow.add(Flow::on(reached, |state| self.operand(pipeline, tested, state)));
        }
        flow
    }

    /// Masks the invocations from index `first` on, and returns the index after them.
    pub(super) fn mask_from(&mut self, first: usize, failure: Failure) -> usize {
        self.trace
            .invocations
            .iter_mut()
            .skip(first)
            .for_each(|it| it.failure = it.failure.max(failure));
        self.trace.invocations.len()
    }

    fn operand(&mut self, pipeline: &Pipeline, tested: bool, state: State) -> Flow {
        if (tested || self.scope.tested) && tests_for_pipefail(pipeline) {
            let mut passed = state.clone();
            passed.edit().passed_bash_test = true;
            // `command set` turns it on, where the others only ask.
            passed.edit().options.pipefail = state.options.pipefail.merge(Switch::On);
            let flow = Flow::success(passed).or(Flow::failure(state));
            return if pipeline.negated { flow.negated() } else { flow };
        }
        let outer = self.scope.tested;
        self.scope.tested |= tested || pipeline.negated;
        self.scope.negated ^= pipeline.negated;
        let flow = match pipeline.commands.as_slice() {
            [command] => self.command(command, state),
            commands => self.pipe(commands, &state),
        };
        self.scope.tested = outer;
        self.scope.negated ^= pipeline.negated;
        if pipeline.negated { flow.negated() } else { flow }
    }

    fn pipe(&mut self, commands: &[Command], state: &State) -> Flow {
        let Some((last, earlier)) = commands.split_last() else { return Flow::default() };
        let outer_input = self.scope.input.clone();
        let (mut upstream, first) = (Flow::default(), self.trace.invocations.len());
        for command in earlier {
            let flow = self.captured(state, |this, state| this.command(command, state));
            upstream.add(flow.clone());
            self.scope.input = flow.merged().map_or(Stream::Unknown, |end| end.output.clone());
        }
        let mut flow = self.subshell(state, |this| this.command(last, state.clone()));
        self.scope.input = outer_input;
        if state.options.pipefail == Switch::Off {
            self.drop_failure(&upstream, LossKind::Pipe, &last.place);
            if !flow.can_fail() && !self.scope.captured {
                self.mask_from(first, Failure::Dropped);
            }
        } else {
            flow.add(Flow::on(upstream.failed, Flow::failure));
        }
        self.exit_on_error(flow)
    }

    pub(super) fn command(&mut self, command: &Command, state: State) -> Flow {
        // A library may define thousands of functions, of which a command calls few.
        if matches!(command.kind, CommandKind::Function { .. }) {
            self.budget.spend(DEFINITION_COST);
            return self.compound(command, state);
        }
        self.step(&command.place, state, |this, state| match &command.kind {
            CommandKind::Simple(simple) => {
                let flow = this.simple(simple, command, state);
                this.exit_on_error(flow)
            }
            _ if command.redirects.is_empty() => this.compound(command, state),
            _ => this.redirected_compound(command, state),
        })
    }

    pub(super) fn compound(&mut self, command: &Command, mut state: State) -> Flow {
        let place = &command.place;
        match &command.kind {
            CommandKind::Simple(simple) => self.simple(simple, command, state),
            CommandKind::Group(script) => self.script(script, state),
            CommandKind::Subshell(script) => {
                let flow = self.subshell(&state, |this| this.script(script, state.clone()));
                self.exit_on_error(flow)
            }
            CommandKind::If { branches, otherwise } => {
                self.conditional(branches, otherwise, place, state)
            }
            CommandKind::Case { subject, arms } => self.case(subject, arms, state),
            CommandKind::While { branch, until } => self.while_loop(branch, *until, place, state),
            CommandKind::For { name, words, body } => {
                self.for_loop(name, words.as_deref(), body, place, state)
            }
            CommandKind::Function { name, body } => {
                state.define(name, body);
                Flow::success(state)
            }
        }
    }

    /// What `set -e` does.
    pub(super) fn exit_on_error(&mut self, mut flow: Flow) -> Flow {
        let exiting = match flow.failed.as_ref().map(|state| state.options.errexit) {
            _ if self.scope.tested => None,
            Some(Switch::On) => flow.failed.take(),
            Some(Switch::Maybe) => flow.failed.clone(),
            Some(Switch::Off) | None => None,
        };
        self.jumps.exit(Flow::on(exiting, Flow::failure));
        flow
    }
}

/// `(set -o pipefail)`, `command set -o pipefail` or `set -o | grep pipefail`. Unlike a plain
/// `set`, none of these ends a shell that lacks the option.
fn tests_for_pipefail(pipeline: &Pipeline) -> bool {
    let starts_with = |command: &Command, start: &[&str]| {
        let words = command.simple().into_iter().flat_map(|simple| &simple.words);
        words.map_while(Word::bare).take(start.len()).eq(start.iter().copied())
    };
    let is_test = match &*pipeline.commands {
        [Command { kind: CommandKind::Subshell(script), .. }] => matches!(&**script, [only]
            if only.rest.is_empty() && starts_with(&only.first.commands[0], &["set"])),
        [only] => starts_with(only, &["command", "set"]),
        commands => commands.first().is_some_and(|first| starts_with(first, &["set"])),
    };
    is_test && pipeline.place.text().contains("pipefail")
}

pub(super) fn shrugs_alone(statement: &Statement) -> bool {
    statement.rest.is_empty() && shrugs(&statement.first)
}

/// Whether a fallback only carries on, at most with a message. `|| failed=1` does more.
fn shrugs(pipeline: &Pipeline) -> bool {
    let [command] = pipeline.commands.as_slice() else { return false };
    !pipeline.negated
        && match &command.kind {
            CommandKind::Group(script) | CommandKind::Subshell(script) => {
                script.iter().all(shrugs_alone)
            }
            CommandKind::Simple(simple) => {
                let word = |index: usize| simple.words.get(index)?.bare();
                matches!(
                    (word(0), word(1)),
                    (Some("true" | "/bin/true" | ":" | "echo" | "printf" | "continue"), _)
                        | (Some("exit" | "return"), Some("0"))
                )
            }
            _ => false,
        }
}
