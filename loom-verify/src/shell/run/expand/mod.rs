//! Expands words into arguments, and walks the substitutions in them.

mod fields;
mod parameter;
mod paths;

use super::state::{Field, Switch, UNKNOWN, Value};
use super::{Flow, State, Stream, Walker};
use crate::shell::syntax::{AssignmentWord, IoRedirect, Part, PartKind, Statement, Word, is_name};
use crate::shell::{Arg, Assignment, InheritedVariable, LossKind, Redirect};
use crate::source::Place;
use fields::{Fields, Mode};

/// Expands the words of one command.
pub(super) struct Expander<'w, 'a> {
    walker: &'w mut Walker<'a>,
    pub(super) state: State,
    pub(super) facts: Facts,
}

/// What came to light on the way.
#[derive(Default)]
pub(super) struct Facts {
    /// Whether a value rests on a guess.
    pub(super) guessed: bool,
    pub(super) inherited: Vec<InheritedVariable>,
    /// How the last command substitution ends.
    pub(super) substitution: Option<Flow>,
}

impl<'w, 'a> Expander<'w, 'a> {
    pub(super) fn new(walker: &'w mut Walker<'a>, state: State) -> Self {
        Self { walker, state, facts: Facts::default() }
    }

    /// The arguments that `word` is split into.
    pub(super) fn fields(&mut self, word: &Word) -> Vec<Arg> {
        let separators = self.state.variables.string("IFS").filter(|it| !it.contains(Arg::UNKNOWN));
        let mode = Mode::Split { separators: separators.map(str::to_owned) };
        let mut args = self.expand(&word.parts, &word.place, mode).finish();
        if word.has_braces() {
            args.iter_mut().for_each(|arg| arg.glob = true);
        }
        args
    }

    /// `word` where it is not split: in an assignment, a redirect or `case`.
    pub(super) fn single(&mut self, word: &Word) -> Arg {
        self.expand(&word.parts, &word.place, Mode::Single).into_single()
    }

    /// A pattern in which what was quoted matches only itself.
    pub(super) fn pattern(&mut self, parts: &[Part], place: &Place) -> String {
        self.expand(parts, place, Mode::Pattern).into_single().text.to_string()
    }

    pub(super) fn redirects(&mut self, redirects: &[IoRedirect]) -> Vec<Redirect> {
        let expand = |redirect: &IoRedirect| Redirect {
            descriptor: redirect.descriptor,
            operator: redirect.operator,
            target: self.single(&redirect.target),
        };
        redirects.iter().map(expand).collect()
    }

    /// Expands an assignment and carries it out.
    pub(super) fn assign(&mut self, assignment: &AssignmentWord) -> Assignment {
        let AssignmentWord { name, appends, value: word, place } = assignment;
        let mut value = Arg::decoded(UNKNOWN, &word.place);
        if !self.assign_array(name, word, *appends) {
            value = self.single(word);
            let known = Value::string(&value.text, self.facts.guessed);
            self.state.assign(name, if *appends { Value::unknown() } else { known });
        }
        Assignment { name: name.clone(), value, place: place.clone() }
    }

    /// Whether `word` ends in an array, which is then assigned to `name`.
    pub(super) fn assign_array(&mut self, name: &str, word: &Word, appends: bool) -> bool {
        let Some(Part { kind: PartKind::Array(words), .. }) = word.parts.last() else {
            return false;
        };
        let mut items = match self.state.variables.get(name) {
            Value::Set { items, .. } if appends && self.walker.can_afford(&word.place) => {
                items.to_vec()
            }
            Value::Set { .. } if appends => vec![Field::any()],
            _ => Vec::new(),
        };
        self.walker.budget.spend(items.iter().map(|item| 1 + item.value.len()).sum());
        items.extend(self.paths(words).iter().map(Field::of));
        self.state.assign(name, Value::Set { items: items.into(), guessed: self.facts.guessed });
        true
    }

    fn expand<'p>(&mut self, parts: &[Part], place: &'p Place, mode: Mode) -> Fields<'p> {
        let mut fields = Fields::new(place, mode);
        self.parts(parts, &mut fields);
        self.walker.budget.spend(fields.cost());
        fields
    }

    fn parts(&mut self, parts: &[Part], fields: &mut Fields<'_>) {
        for part in parts {
            match &part.kind {
                PartKind::Literal(text) => {
                    if !part.quoted && !text.is_ascii() && self.walker.scope.trail.is_empty() {
                        self.walker.trace.review.unquoted_unicode.push(text.clone());
                    }
                    fields.push_literal(text, part.quoted);
                }
                PartKind::Parameter(parameter) => self.parameter(parameter, part, fields),
                PartKind::Substitution(script) => {
                    let output = self.substitute(script, &part.place);
                    fields.push_value(&output, part);
                }
                PartKind::Process(script) => {
                    self.substitute(script, &part.place);
                    fields.push_unknown(part);
                }
                PartKind::Arithmetic(parts) => match self.arithmetic(parts, &part.place) {
                    Some(number) => fields.push_value(&number.to_string(), part),
                    None => fields.push_unknown(part),
                },
                PartKind::Array(_) => fields.push_unknown(part),
            }
        }
    }

    /// What `script` prints if it succeeds.
    fn substitute(&mut self, script: &[Statement], place: &Place) -> String {
        let flow = self.walker.captured(&self.state, |walker, mut state| {
            // dash hands `set -e` down to a substitution, and bash does not.
            state.edit().options.errexit = state.options.errexit.merge(Switch::Off);
            walker.step(place, state, |walker, state| walker.script(script, state))
        });
        self.walker.drop_failure(&flow, LossKind::Substitution, place);
        self.facts.guessed |= flow.failed.is_some();
        let output = match flow.succeeded.as_ref().or(flow.failed.as_ref()).map(|end| &end.output) {
            Some(Stream::Text(text)) => text.trim_end_matches('\n').to_owned(),
            Some(Stream::Empty) => String::new(),
            _ => UNKNOWN.to_owned(),
        };
        self.facts.substitution = Some(flow);
        output
    }

    /// Only a difference is computed, for `shift $((OPTIND - 1))`: sums would unroll every counting
    /// loop. Whatever the expression may assign to becomes unknown.
    fn arithmetic(&mut self, parts: &[Part], place: &Place) -> Option<i64> {
        let expression = self.expand(parts, place, Mode::Single).into_single().text;
        if ["=", "++", "--"].iter().any(|operator| expression.contains(operator)) {
            let words = expression.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words
                .filter(|word| is_name(word))
                .for_each(|name| self.state.assign(name, Value::unknown()));
        }
        let number = |term: &str| match self.state.variables.get(term.trim()) {
            Value::Set { items, guessed: false } => items.first()?.value.parse::<i64>().ok(),
            _ => term.trim().parse().ok(),
        };
        let (left, right) = expression.split_once('-')?;
        number(left)?.checked_sub(number(right)?)
    }
}
