//! `if` and `case`.

use super::expand::Expander;
use super::lists::shrugs_alone;
use super::{Flow, State, Walker, pattern};
use crate::shell::syntax::{Arm, Branch, Statement, Word};
use crate::shell::{Failure, LossKind};
use crate::source::Place;

impl Walker<'_> {
    pub(super) fn conditional(
        &mut self,
        branches: &[Branch],
        otherwise: &[Statement],
        place: &Place,
        state: State,
    ) -> Flow {
        let mut flow = Flow::default();
        let (mut remaining, first) = (Some(state), self.trace.invocations.len());
        for branch in branches {
            let answer = Flow::on(remaining, |state| self.condition(branch, place, state));
            flow.add(Flow::on(answer.succeeded, |state| self.script(&branch.body, state)));
            remaining = answer.failed;
        }
        if branches.iter().flat_map(|it| &it.body).chain(otherwise).all(shrugs_alone)
            && !self.scope.captured
        {
            self.mask_from(first, Failure::Excused);
        }
        flow.or(Flow::on(remaining, |state| self.script(otherwise, state)))
    }

    pub(super) fn condition(&mut self, branch: &Branch, place: &Place, state: State) -> Flow {
        let answer =
            self.within(|scope| scope.tested = true, |this| this.script(&branch.condition, state));
        self.drop_failure(&answer, LossKind::Condition, place);
        answer
    }

    pub(super) fn case(&mut self, subject: &Word, arms: &[Arm], state: State) -> Flow {
        let (matches, state) = self.matching_arms(subject, arms, state);
        let mut flow = Flow::default();
        let mut unmatched = Some(state);
        let mut falling = None;
        for (arm, matches) in arms.iter().zip(matches) {
            let entering = match matches {
                Some(true) if !arm.falls_through => unmatched.take(),
                Some(false) => None,
                _ => unmatched.clone(),
            };
            let ended =
                Flow::on(State::join(entering, falling), |state| self.script(&arm.body, state));
            falling = arm.falls_through.then(|| ended.clone().merged()).flatten();
            flow.add(ended);
        }
        flow.or(Flow::on(unmatched, Flow::success))
    }

    /// For each arm, whether one of its patterns matches, if that can be known.
    fn matching_arms(
        &mut self,
        subject: &Word,
        arms: &[Arm],
        state: State,
    ) -> (Vec<Option<bool>>, State) {
        let mut expander = Expander::new(self, state);
        let subject = expander.single(subject);
        let mut matches = |word: &Word| {
            let pattern = expander.pattern(&word.parts, &word.place);
            let is_sure = !expander.facts.guessed || pattern == "*";
            pattern::matches(&pattern, &subject.text).filter(|_| is_sure)
        };
        let any = |arm: &Arm| {
            let answers: Vec<_> = arm.patterns.iter().map(&mut matches).collect();
            let is_hit = answers.contains(&Some(true));
            (is_hit || !answers.contains(&None)).then_some(is_hit)
        };
        (arms.iter().map(any).collect(), expander.state)
    }
}
