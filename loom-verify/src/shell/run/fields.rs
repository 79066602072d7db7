//! Collects the parts of a word, and splits them into arguments.

use std::rc::Rc;

use super::variables::{Field, UNKNOWN};
use crate::shell::Arg;
use crate::shell::syntax::WordPart;
use crate::source::{Place, Text};

/// What one argument costs, beside its bytes.
const FIELD_COST: usize = 10;
/// A word that expands to more is cut short, since `a=$a$a` doubles with each line.
const COST_LIMIT: usize = 1 << 16;

pub(super) enum Splitting {
    /// At the characters of `$IFS`, if a script has set that.
    Split(Option<Rc<str>>),
    Single,
    Pattern,
}

pub(super) struct FieldSplitter<'a> {
    place: &'a Place,
    mode: Splitting,
    done: Vec<Arg>,
    current: Option<Arg>,
    pub(super) cost: usize,
}

impl<'a> FieldSplitter<'a> {
    pub(super) fn new(place: &'a Place, mode: Splitting) -> Self {
        Self { place, mode, done: Vec::new(), current: None, cost: 0 }
    }

    pub(super) fn push_literal(&mut self, text: &Text, quoted: bool) {
        self.cost += text.len();
        if quoted && matches!(self.mode, Splitting::Pattern) {
            let escaped = glob::Pattern::escape(text);
            return self.current().text.push_decoded(&escaped, text.place().span);
        }
        self.current().text.push_text(text);
        self.note_glob(text, quoted);
    }

    /// Adds what `part` expands to.
    pub(super) fn push_value(&mut self, value: &str, part: &WordPart) {
        let value = if self.cost + value.len() > COST_LIMIT { UNKNOWN } else { value };
        self.cost += value.len();
        match &self.mode {
            Splitting::Split(separators) if !part.quoted => {
                self.push_split(value, separators.clone().as_deref().unwrap_or(" \t\n"), part)
            }
            Splitting::Pattern if part.quoted => {
                self.push_whole(&glob::Pattern::escape(value), part)
            }
            _ => self.push_whole(value, part),
        }
    }

    /// Adds something unknown that is never split, such as a number.
    pub(super) fn push_unknown(&mut self, part: &WordPart) {
        self.push_whole(UNKNOWN, part);
    }

    /// Adds `$@`, whose items stay apart even in quotes.
    pub(super) fn push_items(&mut self, items: &[Field], part: &WordPart) {
        let any = [Field::any()];
        let items = if self.cost + items.len() * FIELD_COST > COST_LIMIT { &any } else { items };
        for (index, item) in items.iter().enumerate() {
            match self.mode {
                _ if index == 0 => {}
                Splitting::Split(_) => self.end_field(),
                _ => self.push_whole(" ", part),
            }
            self.push_value(&item.value, part);
            if item.many {
                self.current().splits = matches!(self.mode, Splitting::Split(_));
            }
        }
    }

    pub(super) fn finish(mut self) -> Vec<Arg> {
        self.end_field();
        self.done
    }

    pub(super) fn into_single(self) -> Arg {
        self.current.unwrap_or_else(|| Arg::decoded("", self.place))
    }

    fn push_split(&mut self, value: &str, separators: &str, part: &WordPart) {
        for (index, piece) in value.split(|letter| separators.contains(letter)).enumerate() {
            if index > 0 {
                self.end_field();
            }
            if !piece.is_empty() {
                self.push_whole(piece, part);
                self.current().splits |= piece.contains(Arg::UNKNOWN);
                self.note_glob(piece, false);
            }
        }
    }

    fn push_whole(&mut self, value: &str, part: &WordPart) {
        let arg = self.current();
        arg.expands_at.get_or_insert(arg.text.len());
        arg.text.push_decoded(value, part.place.span);
    }

    fn note_glob(&mut self, added: &str, quoted: bool) {
        if !quoted && matches!(self.mode, Splitting::Split(_)) {
            let has_class = added.split_once('[').is_some_and(|(_, rest)| rest.contains(']'));
            self.current().glob |= has_class || added.contains(['*', '?']);
        }
    }

    fn current(&mut self) -> &mut Arg {
        self.current.get_or_insert_with(|| Arg::decoded("", self.place))
    }

    fn end_field(&mut self) {
        self.cost += FIELD_COST;
        self.done.extend(self.current.take());
    }
}
