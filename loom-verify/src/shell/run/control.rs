//! Control flow: lists, pipelines, subshells, conditionals and loops.

use super::expand::Expander;
use super::options::ShellArgs;
use super::state::{Flow, State, Stream, Toggle};
use super::variables::{Field, ShellValue};
use super::{Walker, is_shell, pattern};
use crate::shell::syntax::{
    Arm, Branch, Command, CommandKind, Connector, Pipeline, Statement, Word, WordPartKind,
};
use crate::shell::{Arg, DiscardedBy, Failure, Invocation};
use crate::source::Place;

/// What defining a function costs.
const DEFINITION_COST: usize = 20;
/// How many rounds of a `while` loop are walked one by one, as long as its condition is known.
const EXACT_ROUNDS: usize = 16;

impl Walker<'_> {
    pub(super) fn script(&mut self, script: &[Statement], state: State) -> Flow {
        let Some((first, rest)) = script.split_first() else { return Flow::success(state) };
        let mut unmarked = self.trace.invocations.len();
        let checks = script.iter().rposition(|it| !only_carries_on(it)).map_or(0, |last| last + 1);
        let mut flow = self.statement(first, rest.is_empty(), state);
        for (index, statement) in (1..).zip(rest) {
            if index == checks && flow.can_fail() {
                self.mark_failures_from(unmarked, Failure::Dropped);
            }
            unmarked = self.trace.invocations.len();
            self.discard_failure(&flow, DiscardedBy::Sequence, &statement.first.place);
            flow = Flow::on(flow.merged(), |it| self.statement(statement, index == rest.len(), it));
        }
        flow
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
            // A `!` outside concerns the command that gets the output.
            |frame| (frame.captured, frame.negated) = (true, false),
            |this| this.subshell(state, |this| walk(this, child)),
        )
    }

    fn take_exits(&mut self) -> Flow {
        std::mem::take(&mut self.jumps.exits).or(std::mem::take(&mut self.jumps.returns))
    }

    fn statement(&mut self, statement: &Statement, is_last: bool, state: State) -> Flow {
        let Some(ampersand) = &statement.background else {
            return self.and_or(statement, is_last, state);
        };
        let first = self.trace.invocations.len();
        let job = self.subshell(&state, |this| this.and_or(statement, false, state.clone()));
        self.trace.invocations[first..].iter_mut().for_each(|it| it.in_background = true);
        self.discard_failure(&job, DiscardedBy::Background, ampersand);
        Flow::success(state)
    }

    fn and_or(&mut self, statement: &Statement, is_last: bool, state: State) -> Flow {
        let mut unmarked = self.trace.invocations.len();
        // A `test` before `&&` only asks, unless its failure is the script's own.
        let may_ask = !is_last || statement.rest.iter().any(|(it, _)| *it == Connector::Or);
        let (mut unhandled, mut previous) = (unmarked, unmarked);
        let forbids = may_ask
            && matches!(statement.rest.first(), Some((Connector::And, next)) if fixed_status(next) == Some(false));
        self.frame.negated ^= forbids;
        let mut flow = self.operand(&statement.first, !statement.rest.is_empty(), state);
        self.frame.negated ^= forbids;
        for (index, (connector, pipeline)) in statement.rest.iter().enumerate() {
            let reached = match connector {
                Connector::And => flow.succeeded.take(),
                Connector::Or => {
                    self.discard_failure(&flow, DiscardedBy::Fallback, &pipeline.place);
                    if fixed_status(pipeline) == Some(true) {
                        unmarked = self.mark_failures_from(unmarked, Failure::Excused);
                    }
                    flow.failed.take()
                }
            };
            let tested = index + 1 < statement.rest.len();
            let first = self.trace.invocations.len();
            let asks = |it: &Invocation| may_ask && it.is_any(&["test", "[", "[["]);
            let earlier = &self.trace.invocations[previous..];
            let may_be_skipped = match connector {
                Connector::And => flow.failed.is_some() && earlier.iter().any(asks),
                Connector::Or => flow.succeeded.is_some(),
            };
            let ended = self.branch(may_be_skipped, reached, |this, state| {
                this.operand(pipeline, tested, state)
            });
            if *connector == Connector::Or && ended.succeeded.is_some() {
                let tried = &mut self.trace.invocations[unhandled..first];
                tried.iter_mut().for_each(|it| it.is_handled = true);
                unhandled = first;
            }
            previous = first;
            flow.add(ended);
        }
        flow
    }

    /// Goes on from `state`, if it can be reached.
    fn branch(
        &mut self,
        may_be_skipped: bool,
        state: Option<State>,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let first = self.trace.invocations.len();
        let flow = Flow::on(state, |state| walk(self, state));
        if may_be_skipped {
            self.trace.invocations[first..].iter_mut().for_each(|it| it.is_conditional = true);
        }
        flow
    }

    /// Notes what becomes of the failures from index `first` on, and returns the index after them.
    fn mark_failures_from(&mut self, first: usize, failure: Failure) -> usize {
        self.trace.invocations[first..]
            .iter_mut()
            .for_each(|it| it.failure = it.failure.max(failure));
        self.trace.invocations.len()
    }

    fn operand(&mut self, pipeline: &Pipeline, tested: bool, state: State) -> Flow {
        if (tested || self.frame.tested) && tests_for_pipefail(pipeline) {
            let mut passed = state.clone();
            passed.edit().passed_bash_test = true;
            // `command set` turns it on, where the others only ask.
            passed.edit().options.pipefail = state.options.pipefail.merge(Toggle::On);
            let flow = Flow::success(passed).or(Flow::failure(state));
            return if pipeline.negated { flow.negated() } else { flow };
        }
        let outer = self.frame.tested;
        self.frame.tested |= tested || pipeline.negated;
        self.frame.negated ^= pipeline.negated;
        let flow = match pipeline.commands.as_slice() {
            [command] => self.command(command, state),
            commands => self.pipe(commands, &state),
        };
        self.frame.tested = outer;
        self.frame.negated ^= pipeline.negated;
        if pipeline.negated { flow.negated() } else { flow }
    }

    fn pipe(&mut self, commands: &[Command], state: &State) -> Flow {
        let Some((last, earlier)) = commands.split_last() else { return Flow::default() };
        let outer_input = self.frame.input.clone();
        let (mut upstream, first) = (Flow::default(), self.trace.invocations.len());
        for command in earlier {
            let flow = self.captured(state, |this, state| this.command(command, state));
            upstream.add(flow.clone());
            self.frame.input = flow.merged().map_or(Stream::Unknown, |end| end.output.clone());
        }
        self.trace.invocations[first..].iter_mut().for_each(|it| it.is_piped = true);
        let mut flow = self.subshell(state, |this| this.command(last, state.clone()));
        self.frame.input = outer_input;
        if state.options.pipefail == Toggle::Off {
            self.discard_failure(&upstream, DiscardedBy::Pipe, &last.place);
            let span = earlier.first().unwrap_or(last).place.span.cover(last.place.span);
            self.trace.review.pipes.extend(self.frame.is_reviewed().then_some(span));
            if !flow.can_fail() && !self.frame.captured {
                self.mark_failures_from(first, Failure::Dropped);
            }
        } else {
            flow.add(Flow::on(upstream.failed, Flow::failure));
        }
        self.exit_on_error(flow)
    }

    pub(super) fn command(&mut self, command: &Command, state: State) -> Flow {
        // A library may define thousands of functions, of which a command calls few.
        if matches!(command.kind, CommandKind::Function { .. }) {
            self.spend(DEFINITION_COST);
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
            _ if self.frame.tested => None,
            Some(Toggle::On) => flow.failed.take(),
            Some(Toggle::Maybe) => flow.failed.clone(),
            Some(Toggle::Off) | None => None,
        };
        self.jumps.exit(Flow::on(exiting, Flow::failure));
        flow
    }

    fn conditional(
        &mut self,
        branches: &[Branch],
        otherwise: &[Statement],
        place: &Place,
        state: State,
    ) -> Flow {
        let mut flow = Flow::default();
        let (mut remaining, first) = (Some(state), self.trace.invocations.len());
        let mut is_open = false;
        for branch in branches {
            // `if cmd; then exit 1; fi` is a long way to write `! cmd`.
            let forbids = ends_in_failure(&branch.body) && !ends_in_failure(otherwise);
            self.frame.negated ^= forbids;
            let answer =
                self.branch(is_open, remaining, |this, it| this.condition(branch, place, it));
            self.frame.negated ^= forbids;
            is_open |= answer.succeeded.is_some() && answer.failed.is_some();
            flow.add(
                self.branch(is_open, answer.succeeded, |this, it| this.script(&branch.body, it)),
            );
            remaining = answer.failed;
        }
        if branches.iter().flat_map(|it| &it.body).chain(otherwise).all(only_carries_on)
            && !self.frame.captured
        {
            self.mark_failures_from(first, Failure::Excused);
        }
        flow.or(self.branch(is_open, remaining, |this, state| this.script(otherwise, state)))
    }

    fn condition(&mut self, branch: &Branch, place: &Place, state: State) -> Flow {
        let first = self.trace.invocations.len();
        let answer =
            self.within(|frame| frame.tested = true, |this| this.script(&branch.condition, state));
        self.trace.invocations[first..].iter_mut().for_each(|it| it.is_handled = true);
        self.discard_failure(&answer, DiscardedBy::Condition, place);
        answer
    }

    fn case(&mut self, subject: &Word, arms: &[Arm], state: State) -> Flow {
        let mut expander = Expander::new(self, state);
        let matches = matching_arms(subject, arms, &mut expander);
        let (mut flow, mut unmatched) = (Flow::default(), Some(expander.state));
        let (mut falling, is_open) = (None, matches.contains(&None));
        for (arm, matches) in arms.iter().zip(matches) {
            let entering = match matches {
                Some(true) if !arm.falls_through => unmatched.take(),
                Some(false) => None,
                _ => unmatched.clone(),
            };
            let ended = self.branch(is_open, State::join(entering, falling), |this, it| {
                this.script(&arm.body, it)
            });
            falling = arm.falls_through.then(|| ended.clone().merged()).flatten();
            flow.add(ended);
        }
        flow.or(Flow::on(unmatched, Flow::success))
    }

    fn while_loop(&mut self, branch: &Branch, until: bool, place: &Place, state: State) -> Flow {
        let (names, first) = (names_read(branch), self.trace.invocations.len());
        if names.is_none() {
            // `until curl ...; do sleep 1; done` fails by running into loom's time limit.
            self.jumps.exit(Flow::failure(state.clone()));
        }
        let flow = self.breakable(|this| {
            this.repeat(place, Flow::success(state), |this, state| {
                let answer = this.condition(branch, place, state);
                let answer = if until { answer.negated() } else { answer };
                let is_open = answer.failed.is_some();
                let ended =
                    this.branch(is_open, answer.succeeded, |this, it| this.body(&branch.body, it));
                Round { ended, stopped: answer.failed }
            })
        });
        self.note_listed_scripts(first, |word| names.iter().flatten().any(|it| ends_in(word, it)));
        flow
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &[Statement],
        place: &Place,
        state: State,
    ) -> Flow {
        let mut expander = Expander::new(self, state);
        let items = match words {
            Some(words) => Field::all(&expander.paths(words)),
            None => expander.state.positional.clone(),
        };
        let Expander { guessed, state, .. } = expander;
        let round = |this: &mut Self, item: &Field, mut state: State| {
            state.assign(name, ShellValue::string(&item.value, guessed));
            // The first round sees the status of whatever came before the loop.
            state.edit().status = None;
            this.body(body, state)
        };
        let first = self.trace.invocations.len();
        let flow = self.breakable(|this| {
            let mut flow = Flow::success(state);
            for (index, item) in items.iter().chain(guessed.then(Field::any).as_ref()).enumerate() {
                if index > 0 && !this.can_afford(place) {
                    break;
                } else if item.many {
                    flow = this.repeat(place, flow, |this, state| Round {
                        ended: round(this, item, state.clone()),
                        stopped: Some(state),
                    });
                } else {
                    flow = Flow::on(flow.merged(), |state| round(this, item, state));
                }
            }
            flow
        });
        let mut parts = words.into_iter().flatten().flat_map(|word| &word.parts);
        if parts.any(|part| matches!(part.kind, WordPartKind::Substitution(_))) {
            self.note_listed_scripts(first, |word| ends_in(word, name));
        }
        flow
    }

    /// Gives up if an invocation from index `first` on runs a script whose name some program
    /// prints. `is_listed` tells such a word from how it is written.
    pub(super) fn note_listed_scripts(&mut self, first: usize, is_listed: impl Fn(&str) -> bool) {
        let is_listed = |it: &&Arg| it.text.ends_with(Arg::UNKNOWN) && is_listed(it.place.text());
        let scripts = self.trace.invocations.iter().skip(first).map(script_word);
        if let Some(place) = scripts.flatten().find(is_listed).map(|it| it.place.clone()) {
            self.give_up(&place, "it runs scripts that only a real run could list".to_owned());
        }
    }

    fn breakable(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.jumps.loops.push(LoopJumps::default());
        let flow = walk(self);
        flow.or(self.jumps.loops.pop().unwrap_or_default().breaks)
    }

    fn body(&mut self, body: &[Statement], state: State) -> Flow {
        let flow = self.script(body, state);
        let continues =
            self.jumps.loops.last_mut().map(|jumps| std::mem::take(&mut jumps.continues));
        flow.or(continues.unwrap_or_default())
    }

    /// Walks rounds until the state settles. Once their number is unknown, each round starts from
    /// all that the earlier ones may leave, and only the last one's invocations are kept.
    fn repeat(
        &mut self,
        place: &Place,
        mut last: Flow,
        mut walk: impl FnMut(&mut Self, State) -> Round,
    ) -> Flow {
        let mut entry = last.clone().merged();
        let mut rounds = 0..EXACT_ROUNDS;
        while let Some(mut state) = entry.take() {
            state.edit().status = None;
            let known_invocations = self.trace.invocations.len();
            let Round { ended, stopped } = walk(self, state.clone());
            let next = ended.clone().merged();
            let widened = State::join(Some(state.clone()), next.clone());
            let is_settled = widened.as_ref() == Some(&state) || !self.can_afford(place);
            if !is_settled && stopped.is_none() && rounds.next().is_some() {
                (entry, last) = (next, ended);
                continue;
            }
            rounds = 0..0;
            last.add(ended);
            if is_settled {
                return Flow::on(stopped, |stopped| leave(&stopped, &last));
            }
            self.trace.invocations.truncate(known_invocations);
            self.programs.forget_from(known_invocations);
            entry = widened;
        }
        Flow::default()
    }
}

/// For each arm, whether one of its patterns matches, if that can be known.
fn matching_arms(word: &Word, arms: &[Arm], expander: &mut Expander<'_, '_>) -> Vec<Option<bool>> {
    let subject = expander.single(word);
    let mut matches = |word: &Word| {
        let pattern = expander.pattern(&word.parts, &word.place);
        pattern::matches(&pattern, &subject.text).filter(|_| !expander.guessed || pattern == "*")
    };
    let any = |arm: &Arm| {
        let answers: Vec<_> = arm.patterns.iter().map(&mut matches).collect();
        let is_hit = answers.contains(&Some(true));
        (is_hit || !answers.contains(&None)).then_some(is_hit)
    };
    arms.iter().map(any).collect()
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

fn only_carries_on(statement: &Statement) -> bool {
    statement.rest.is_empty() && fixed_status(&statement.first) == Some(true)
}

fn ends_in_failure(script: &[Statement]) -> bool {
    script.last().is_some_and(|it| it.rest.is_empty() && fixed_status(&it.first) == Some(false))
}

/// Whether it succeeds, if all that it does is to carry on or to fail, at most with a message.
/// `failed=1` does more.
fn fixed_status(pipeline: &Pipeline) -> Option<bool> {
    match pipeline.sole().filter(|_| !pipeline.negated)? {
        CommandKind::Group(script) | CommandKind::Subshell(script) => {
            let (last, earlier) = script.split_last().filter(|(last, _)| last.rest.is_empty())?;
            fixed_status(&last.first).filter(|it| !it || earlier.iter().all(only_carries_on))
        }
        CommandKind::Simple(simple) => match simple.word(0)? {
            "true" | "/bin/true" | ":" | "echo" | "printf" | "continue" => Some(true),
            "false" => Some(false),
            "exit" | "return" => Some(simple.word(1)? == "0"),
            _ => None,
        },
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct LoopJumps {
    pub(super) breaks: Flow,
    pub(super) continues: Flow,
}

/// One round of a loop.
struct Round {
    /// How the body ends, if it runs.
    ended: Flow,
    /// The state in which the condition ends the loop, if it may.
    stopped: Option<State>,
}

/// The words after the `read` of `while read`.
fn names_read(branch: &Branch) -> Option<Vec<&str>> {
    let words = &branch.condition.first()?.first.commands.first()?.simple()?.words;
    (words.first()?.bare()? == "read").then(|| words[1..].iter().filter_map(Word::bare).collect())
}

fn ends_in(word: &str, variable: &str) -> bool {
    word.rsplit('$').next().is_some_and(|last| last.trim_matches(['{', '}', '"']) == variable)
}

/// The word that names what `invocation` runs: the script of a shell, or else the program.
fn script_word(invocation: &Invocation) -> Option<&Arg> {
    match invocation.program() {
        Some(program) if is_shell(program) || matches!(program, "." | "source") => {
            let read = ShellArgs::read(invocation.args(), Default::default());
            read.operands.first().filter(|_| !read.letters.contains(['n', 'c']))
        }
        _ => invocation.argv.first(),
    }
}

/// A loop's status is that of the last round's body.
fn leave(stopped: &State, last: &Flow) -> Flow {
    let failure = if last.can_fail() { Flow::failure } else { Flow::accident };
    let failed = Flow::on(last.failed.as_ref().map(|_| stopped.clone()), failure);
    failed.or(Flow::on(last.succeeded.as_ref().map(|_| stopped.clone()), Flow::success))
}
