//! `ifeq`, `ifdef`, `else` and `endif`.

use super::Make;
use super::lines::{first_word, split_at};
use crate::shell::Arg;

/// The open conditionals, outermost first.
#[derive(Default)]
pub(super) struct Conditionals(Vec<Branch>);

#[derive(Clone, Copy)]
struct Branch {
    is_read: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

impl Conditionals {
    pub(super) fn are_met(&self) -> bool {
        self.0.last().is_none_or(|branch| branch.is_read)
    }

    /// Whether `line` is a conditional directive.
    pub(super) fn take(&mut self, line: &str, make: &mut Make<'_>) -> bool {
        let (settled, test) = match first_word(line) {
            ("endif", _) => return self.0.pop().is_some(),
            ("else", test) => (self.0.pop().is_some_and(|branch| branch.is_settled), test),
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => (!self.are_met(), line),
            _ => return false,
        };
        let holds = if settled { Some(false) } else { make.test(test) };
        self.0.push(Branch {
            is_read: holds != Some(false),
            is_settled: settled || holds == Some(true),
        });
        true
    }
}

impl Make<'_> {
    /// Nothing if only a real run could tell. A plain `else` has no test, and holds.
    fn test(&mut self, test: &str) -> Option<bool> {
        match first_word(test) {
            (word @ ("ifdef" | "ifndef"), name) => {
                let name = self.expand(name.trim());
                let value = self.variables.get(&name).map_or("", |variable| &variable.value);
                (!value.contains(Arg::UNKNOWN)).then_some(value.is_empty() == (word == "ifndef"))
            }
            (word @ ("ifeq" | "ifneq"), operands) => {
                let (left, right) = operands_of(operands.trim())?;
                let (left, right) = (self.expand(left), self.expand(right));
                let is_known = !left.contains(Arg::UNKNOWN) && !right.contains(Arg::UNKNOWN);
                is_known.then_some((left == right) == (word == "ifeq"))
            }
            _ => Some(true),
        }
    }
}

/// `(a, b)` or `"a" 'b'`.
fn operands_of(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.strip_prefix('(') {
        let (left, right) = split_at(inside.strip_suffix(')')?, ',')?;
        return Some((left.trim_end(), right.trim_start()));
    }
    let (left, rest) = quoted(text)?;
    Some((left, quoted(rest.trim_start())?.0))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let (quote, rest) = text.split_at_checked(1)?;
    rest.split_once(quote)
}
