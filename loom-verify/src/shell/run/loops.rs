//! `for`, `while` and `until`.

use super::builtins::ShellArgs;
use super::expand::Expander;
use super::state::{Field, Value};
use super::{Flow, State, Walker};
use crate::shell::syntax::{Branch, PartKind, Statement, Word};
use crate::shell::{Arg, Invocation};
use crate::source::Place;

/// How many rounds of a `while` loop are walked one by one, as long as its condition is known.
const EXACT_ROUNDS: usize = 16;
pub(super) const LISTED_SCRIPTS: &str = "it runs scripts whose names only a real run could list";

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

impl Walker<'_> {
    pub(super) fn while_loop(
        &mut self,
        branch: &Branch,
        until: bool,
        place: &Place,
        state: State,
    ) -> Flow {
        let (names, first) = (names_read(branch), self.trace.invocations.len());
        if names.is_none() {
            // `until curl ...; do sleep 1; done` fails by running into loom's time limit.
            self.jumps.exit(Flow::failure(state.clone()));
        }
        let flow = self.breakable(|this| {
            this.repeat(place, Flow::success(state), |this, state| {
                let answer = this.condition(branch, place, state);
                let answer = if until { answer.negated() } else { answer };
                let ended = Flow::on(answer.succeeded, |state| this.body(&branch.body, state));
                Round { ended, stopped: answer.failed }
            })
        });
        self.note_listed_scripts(first, &names.unwrap_or_default());
        flow
    }

    pub(super) fn for_loop(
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
        let (guessed, state) = (expander.facts.guessed, expander.state);
        let round = |this: &mut Self, item: &Field, mut state: State| {
            state.assign(name, Value::string(&item.value, guessed));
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
        if parts.any(|part| matches!(part.kind, PartKind::Substitution(_))) {
            self.note_listed_scripts(first, &[name]);
        }
        flow
    }

    /// Gives up on each invocation from index `first` on that runs the script in one of these
    /// variables, which hold what some program prints.
    fn note_listed_scripts(&mut self, first: usize, names: &[&str]) {
        let is_listed = |script: &&Arg| {
            let last = script.place.text().rsplit('$').next().unwrap_or_default();
            script.text.ends_with(Arg::UNKNOWN)
                && names.contains(&last.trim_matches(['{', '}', '"']))
        };
        let scripts = self.trace.invocations.iter().skip(first).map(script_word);
        if let Some(place) = scripts.flatten().find(is_listed).map(|it| it.place.clone()) {
            self.give_up(&place, LISTED_SCRIPTS.to_owned());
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
            entry = widened;
        }
        Flow::default()
    }
}

/// The words after the `read` of `while read`.
fn names_read(branch: &Branch) -> Option<Vec<&str>> {
    let words = &branch.condition.first()?.first.commands.first()?.simple()?.words;
    (words.first()?.bare()? == "read").then(|| words[1..].iter().filter_map(Word::bare).collect())
}

/// The word that names what `invocation` runs: the script of a shell, or else the program.
fn script_word(invocation: &Invocation) -> Option<&Arg> {
    match invocation.program() {
        Some("." | "source" | "sh" | "dash" | "bash" | "zsh") => {
            let read = ShellArgs::read(invocation.args(), Default::default());
            read.operands.first().filter(|_| !read.letters.contains('n'))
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
