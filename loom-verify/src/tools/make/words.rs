//! How make splits text: into lines, references and words.

use std::collections::BTreeSet;

use crate::source::{Span, Text};
use crate::tools::tasks::{range_of, replaced};

/// The function `name` of its expanded arguments. Nothing if it is not one of these.
pub(super) fn apply(name: &str, arguments: &[&str]) -> Option<String> {
    let number = |text: &str| text.trim().parse::<usize>().unwrap_or_default();
    Some(match (name, arguments) {
        ("subst", ["", to, text]) => format!("{text}{to}"),
        ("subst", [from, to, text]) => text.replace(from, to),
        ("patsubst", [from, to, text]) => substitute(from, to, text),
        ("findstring", [part, text]) => if text.contains(part) { part } else { "" }.to_owned(),
        ("filter" | "filter-out", [patterns, text]) => {
            let (patterns, words): (BTreeSet<_>, BTreeSet<_>) =
                patterns.split_whitespace().partition(|it| it.contains('%'));
            each(text, |word| {
                let matches =
                    words.contains(word) || patterns.iter().any(|it| stem(it, word).is_some());
                (matches == (name == "filter")).then_some(word)
            })
        }
        ("addprefix", [prefix, text]) => each(text, |word| Some(format!("{prefix}{word}"))),
        ("addsuffix", [suffix, text]) => each(text, |word| Some(format!("{word}{suffix}"))),
        ("word", [index, text]) => nth(text, number(index).wrapping_sub(1)),
        ("wordlist", [first, last, text]) => {
            let words = text.split_whitespace().take(number(last));
            join(words.skip(number(first).saturating_sub(1)))
        }
        (_, [text]) => return apply_to_list(name, text),
        _ => return None,
    })
}

/// How many arguments the function takes. The last one holds any further commas.
pub(super) fn arity(name: &str) -> usize {
    match name {
        "subst" | "patsubst" | "wordlist" | "if" | "foreach" => 3,
        "findstring" | "filter" | "filter-out" | "addprefix" | "addsuffix" | "word" => 2,
        "call" | "or" | "and" => usize::MAX,
        _ => 1,
    }
}

fn apply_to_list(name: &str, text: &str) -> Option<String> {
    let name_start = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
    let dot = |word: &str| word.rfind('.').filter(|dot| *dot >= name_start(word));
    Some(match name {
        "strip" => each(text, Some),
        "sort" => join(text.split_whitespace().collect::<BTreeSet<_>>()),
        "words" => text.split_whitespace().count().to_string(),
        "firstword" => nth(text, 0),
        "lastword" => join(text.split_whitespace().next_back()),
        "dir" => each(text, |word| Some(word.rfind('/').map_or("./", |slash| &word[..=slash]))),
        "notdir" => each(text, |word| Some(&word[name_start(word)..])),
        "suffix" => each(text, |word| Some(&word[dot(word)?..])),
        "basename" => each(text, |word| Some(dot(word).map_or(word, |dot| &word[..dot]))),
        _ => return None,
    })
}

/// What the `%` of `pattern` stands for in `word`.
pub(super) fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((before, after)) => word.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == word).then_some(""),
    }
}

pub(super) fn substitute(from: &str, to: &str, text: &str) -> String {
    let replace =
        |word| stem(from.trim(), word).map_or(word.into(), |stem| to.replacen('%', stem, 1));
    each(text, |word| Some(replace(word)))
}

pub(super) fn each<'a, S: AsRef<str>>(
    text: &'a str,
    map: impl FnMut(&'a str) -> Option<S>,
) -> String {
    join(text.split_whitespace().filter_map(map))
}

pub(super) fn join<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let words: Vec<S> = words.into_iter().collect();
    words.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" ")
}

fn nth(text: &str, index: usize) -> String {
    join(text.split_whitespace().nth(index))
}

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
