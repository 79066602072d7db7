//! The functions of make that only rearrange text.

use std::collections::BTreeSet;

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
