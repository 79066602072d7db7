//! A Makefile's lines, and the characters in them that are not inside a reference.

use crate::source::{Span, Text};
use crate::tools::tasks::{range_of, replaced};

/// Each line with those that it continues into, without the last line break.
pub(super) fn logical_lines(text: &Text) -> impl Iterator<Item = Text> {
    let mut lines = text.lines().map(|line| (line, range_of(text, line)));
    std::iter::from_fn(move || {
        let (mut last, mut range) = lines.next()?;
        while ends_in_escape(last)
            && let Some((line, next)) = lines.next()
        {
            (last, range) = (line, range.cover(next));
        }
        Some(text.slice(range))
    })
}

/// Outside a recipe, a continuation and the white space around it become one space.
pub(super) fn joined(line: &Text) -> Text {
    let mut done = 0;
    let gap = |(at, _): (usize, &str)| {
        let before = line[..at].trim_end_matches('\r').strip_suffix('\\').unwrap_or(&line[..at]);
        let after = line[at + 1..].trim_start_matches([' ', '\t']);
        let range = Span::new(before.trim_end().len().max(done), line.len() - after.len());
        let space = if range.start == done && done > 0 { "" } else { " " };
        done = range.end;
        (range, space)
    };
    replaced(line, line.match_indices('\n').map(gap))
}

/// In a recipe the shell gets the continuation, but not the tab after it.
pub(super) fn for_recipe(line: &Text) -> Text {
    let is_dropped = |&(at, found): &(usize, &str)| found == "\r" || line[..at].ends_with('\n');
    let dropped = line.match_indices(['\t', '\r']).filter(is_dropped);
    replaced(line, dropped.map(|(at, _)| (Span::new(at, at + 1), "")))
}

pub(super) fn without_comment(line: &str) -> &str {
    let is_comment = |&(at, it): &(usize, char)| it == '#' && !ends_in_escape(&line[..at]);
    top_level(line).find(is_comment).map_or(line, |(at, _)| &line[..at])
}

/// The characters outside any parentheses and braces, with their offsets.
pub(super) fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |(_, character)| {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ => return depth == 0,
        }
        false
    })
}

/// `text` around its first `separator` outside any reference.
pub(super) fn split_at(text: &str, separator: char) -> Option<(&str, &str)> {
    let (at, _) = top_level(text).find(|(_, character)| *character == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}
