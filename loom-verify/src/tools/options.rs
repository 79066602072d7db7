//! Splits any tool's arguments into options and operands.

use std::path::PathBuf;

use crate::shell::{Arg, Invocation};
use crate::source::Place;

/// How a tool reads its arguments: `--x=v`, `--x v`, `-xv`, `-abc` and `--`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grammar {
    valued: [&'static [&'static str]; 3],
    groups_letters: bool,
    stops_at_operand: bool,
}

/// An option as it was given.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// With its dashes.
    pub(crate) name: String,
    pub(crate) value: Option<Arg>,
    /// The word that names it.
    pub(crate) place: Place,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) flags: Vec<Flag>,
    /// Without the `--` that ended the options.
    pub(crate) operands: Vec<Arg>,
    /// How many operands came before that `--`.
    pub(crate) before_dashes: Option<usize>,
}

impl Grammar {
    /// `valued` lists the options that take a value.
    pub(crate) const fn new(valued: &'static [&'static str]) -> Self {
        Self { valued: [valued, &[], &[]], groups_letters: true, stops_at_operand: false }
    }

    /// Two further lists of options that take a value.
    pub(crate) const fn also_valued(self, [second, third]: [&'static [&'static str]; 2]) -> Self {
        Self { valued: [self.valued[0], second, third], ..self }
    }

    /// `-race` is one option, as it is for go.
    pub(crate) const fn without_groups(self) -> Self {
        Self { groups_letters: false, ..self }
    }

    /// The first operand and all that follows it are operands, as they are for a wrapper.
    pub(crate) const fn stopping_at_operand(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    pub(crate) fn read(self, args: &[Arg]) -> Options {
        let mut options = Options::default();
        let mut rest = args.iter();
        while let Some(arg) = rest.next() {
            if arg.text.as_str() == "--" {
                options.before_dashes = Some(options.operands.len());
                break;
            } else if arg.text.len() > 1 && arg.text.starts_with('-') {
                self.read_flags(arg, &mut rest, &mut options.flags);
            } else {
                options.operands.push(arg.clone());
                if self.stops_at_operand {
                    break;
                }
            }
        }
        options.operands.extend(rest.cloned());
        options
    }

    fn read_flags(self, arg: &Arg, rest: &mut std::slice::Iter<'_, Arg>, flags: &mut Vec<Flag>) {
        let word = arg.text.as_str();
        let head = word.split_once('=').map_or(word, |(head, _)| head);
        let is_whole = !self.groups_letters || word.starts_with("--") || self.takes_value(head);
        // Each name comes with where it ends in the word.
        let names: Vec<(String, usize)> = if is_whole {
            vec![(head.to_owned(), head.len())]
        } else {
            let letters = head.char_indices().skip(1);
            letters.map(|(at, letter)| (format!("-{letter}"), at + letter.len_utf8())).collect()
        };
        for (name, end) in names {
            let value = match &word[end..] {
                attached if attached.starts_with('=') => Some(arg.skip(end + 1)),
                _ if !self.takes_value(&name) => None,
                "" => rest.next().cloned(),
                _ => Some(arg.skip(end)),
            };
            let is_last = value.is_some();
            flags.push(Flag { name, value, place: arg.place.clone() });
            if is_last {
                break;
            }
        }
    }

    pub(crate) fn takes_value(self, name: &str) -> bool {
        self.valued.iter().any(|names| names.contains(&name))
    }
}

impl Flag {
    /// Whether its value is the next word.
    pub(crate) fn has_separate_value(&self) -> bool {
        self.value.as_ref().is_some_and(|it| !self.place.span.contains(it.place.span))
    }

    pub(crate) fn is_any(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }
}

impl Options {
    /// The first use of any of `names`.
    pub(crate) fn first(&self, names: &[&str]) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.is_any(names))
    }

    /// Whether any of `names` is given, in any form.
    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.flag(names).is_some()
    }

    /// Whether a switch is given, and not as `--x=false`.
    pub(crate) fn is_on(&self, names: &[&str]) -> bool {
        let is_false = |value: &Arg| value.text.as_str() == "false";
        self.flag(names).is_some_and(|flag| !flag.value.as_ref().is_some_and(is_false))
    }

    /// The last use of any of `names`.
    pub(crate) fn flag(&self, names: &[&str]) -> Option<&Flag> {
        self.flags.iter().rfind(|flag| flag.is_any(names))
    }

    /// The last value of any of `names`.
    pub(crate) fn value(&self, names: &[&str]) -> Option<&Arg> {
        self.flag(names)?.value.as_ref()
    }

    pub(crate) fn values(&self, names: &[&str]) -> impl Iterator<Item = &Arg> {
        self.flags.iter().filter(|flag| flag.is_any(names)).filter_map(|flag| flag.value.as_ref())
    }

    /// The text of the last value of any of `names`.
    pub(crate) fn text(&self, names: &[&str]) -> Option<&str> {
        Some(self.value(names)?.text.as_str())
    }

    pub(crate) fn texts(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        self.values(names).map(|value| value.text.as_str())
    }

    /// The folder that one of `names` moves to, or else the current one, if that is known.
    pub(crate) fn folder(&self, names: &[&str], invocation: &Invocation) -> Option<PathBuf> {
        invocation.resolve(self.value(names).map_or(Some("."), Arg::known)?)
    }

    /// Itself, unless any of `names` is given.
    pub(crate) fn unless(self, names: &[&str]) -> Option<Self> {
        (!self.has(names)).then_some(self)
    }

    /// The operands before `--`, and those after it.
    pub(crate) fn around_dashes(&self) -> (&[Arg], &[Arg]) {
        self.operands.split_at(self.before_dashes.unwrap_or(self.operands.len()))
    }

    /// Takes the first operand as a subcommand, and reads what follows it by `grammar`.
    pub(crate) fn take_subcommand(&mut self, grammar: Grammar) -> Option<Arg> {
        let (subcommand, rest) = self.operands.split_first()?;
        let (subcommand, later) = (subcommand.clone(), grammar.read(rest));
        self.flags.extend(later.flags);
        (self.operands, self.before_dashes) = (later.operands, later.before_dashes);
        Some(subcommand)
    }

    /// The operands' text, with [`Arg::UNKNOWN`] for each part that only a real run could tell.
    pub(crate) fn words(&self) -> Vec<&str> {
        self.operands.iter().map(|operand| operand.text.as_str()).collect()
    }

    /// The operand at `index`, if there is one and all of it is known.
    pub(crate) fn operand(&self, index: usize) -> Option<&str> {
        self.operands.get(index)?.known()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::{words, written};

    const GRAMMAR: Grammar = Grammar::new(&["-C", "--dir", "-name"]);

    #[test]
    fn values_come_in_every_form_and_keep_their_places() {
        let options = GRAMMAR.read(&words("--dir=a --dir b -Cc -sC d -C=e -name f -sCg=h"));
        let values = options.values(&["-C", "--dir", "-name"]).map(|value| value.place.text());
        assert_eq!(values.collect::<Vec<_>>(), ["a", "b", "c", "d", "e", "f", "g=h"]);
        assert!(options.has(&["-s"]) && options.operands.is_empty());
    }

    #[test]
    fn options_end_at_two_dashes_or_where_the_grammar_stops() {
        let args = words("a -é - -- -y");
        let options = GRAMMAR.read(&args);
        assert_eq!((written(&options.operands), options.before_dashes), ("a - -y".into(), Some(2)));
        assert_eq!(written(&GRAMMAR.stopping_at_operand().read(&args).operands), "a -é - -- -y");
    }

    #[test]
    fn a_switch_can_be_turned_off() {
        let options = GRAMMAR.read(&words("--a --b --b=false --dir"));
        assert!(options.is_on(&["--a"]) && !options.is_on(&["--b"]));
        assert!(options.value(&["--dir"]).is_none());
    }
}
