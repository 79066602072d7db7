//! English: the pieces that many messages share, the guess at what a mistyped word meant, and the
//! paths in a description.

use std::fmt::Display;

use memchr::memmem;
use strsim::osa_distance;

/// How many items a list in a message spells out.
const MOST_LISTED: usize = 8;
/// In characters.
const LONGEST_EXCERPT: usize = 48;
/// In characters. Anything shorter is a label, in which each letter counts.
const SHORTEST_WORD: usize = 3;
const NEGATIONS: [&str; 6] = ["no", "not", "non", "dis", "un", "dont"];
/// A file that follows one of these within a few words is yet to be written.
const CREATING_VERBS: [&str; 8] =
    ["write", "writes", "create", "creates", "produce", "produces", "generate", "generates"];
const WORDS_TO_A_VERB: usize = 4;

/// "`a`, `b` and `c`".
pub(crate) fn all_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    listed(items, "and")
}

/// "`a`, `b` or `c`".
pub(crate) fn either<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    listed(items, "or")
}

/// The start of a command's first line, short enough for a message.
pub(crate) fn excerpt(command: &str) -> String {
    // Once cut short, a credential could no longer be told from other text.
    let command = crate::mask_credentials(command);
    let line = command.trim().lines().next().unwrap_or_default();
    let end = line.char_indices().nth(LONGEST_EXCERPT).map_or(line.len(), |(offset, _)| offset);
    if end < command.trim().len() {
        format!("{}...", line[..end].trim_end())
    } else {
        line.to_owned()
    }
}

/// "1 error", "2 errors".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that is most like `word`, and is not its opposite.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = |text: &str| {
        let mut folded = text.to_lowercase();
        folded.retain(|it| !matches!(it, '-' | '_' | ' '));
        folded
    };
    let word = fold(word);
    let tolerance = (word.chars().count() / 3).min(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() + tolerance >= word.len())
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.len().abs_diff(word.len()) <= tolerance)
        .map(|(folded, candidate)| (osa_distance(&word, &folded), folded, candidate))
        .filter(|(distance, ..)| *distance <= tolerance)
        .filter(|(_, folded, _)| !negates(&word, folded) && !negates(folded, &word))
        .min_by_key(|(distance, ..)| *distance)
        .map(|(.., candidate)| candidate)
}

/// Whether `word` is more like `other` without a prefix such as `no`.
fn negates(word: &str, other: &str) -> bool {
    let mut stems = NEGATIONS.iter().filter_map(|prefix| word.strip_prefix(prefix));
    stems.any(|stem| osa_distance(stem, other) < osa_distance(word, other))
}

/// Whether `written` differs from `meant` only by letter case, by `-` for `_`, or by one stroke.
///
/// A stroke in a number or a short label makes another name: `stage-2`, `part-b`.
pub(crate) fn is_slip(written: &str, meant: &str) -> bool {
    let [written, meant] = [written, meant].map(|text| text.to_lowercase().replace('-', "_"));
    if written.len().abs_diff(meant.len()) > char::MAX_LEN_UTF8 {
        return false;
    }
    let numbers = |text| runs(text, char::is_numeric);
    let [ours, theirs] = [&written, &meant].map(|text| runs(text, char::is_alphabetic));
    let is_stroke = |(one, other): (&&str, &&str)| {
        one == other || one.chars().count().min(other.chars().count()) >= SHORTEST_WORD
    };
    osa_distance(&written, &meant) <= 1
        && numbers(&written) == numbers(&meant)
        && (ours.concat() == theirs.concat()
            || (ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_stroke)))
}

/// Whether `written` is a slip for `meant`, and for no other of the `candidates`.
pub(crate) fn is_sure_slip<'a>(
    written: &str,
    meant: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> bool {
    is_slip(written, meant) && !candidates.into_iter().any(|it| it != meant && is_slip(written, it))
}

fn runs(text: &str, belongs: fn(char) -> bool) -> Vec<&str> {
    text.split(|letter| !belongs(letter)).filter(|run| !run.is_empty()).collect()
}

/// The word around the offset `at` that could be a path, with its own offset.
pub(crate) fn path_word_at(text: &str, at: usize) -> (usize, &str) {
    let start = text[..at].trim_end_matches(is_in_path).len();
    let end = text.len() - text[at..].trim_start_matches(is_in_path).len();
    (start, text[start..end].trim_end_matches('.'))
}

/// Where `name` stands in `text` as the whole name of a file or folder, alone or in a path.
pub(crate) fn mentions_in<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> {
    let is_in_name = |it: char| it != '/' && is_in_path(it);
    let starts = (!name.is_empty()).then(|| memmem::find_iter(text.as_bytes(), name));
    starts.into_iter().flatten().filter(move |&at| {
        let after = text[at + name.len()..].trim_start_matches('.');
        !text[..at].ends_with(is_in_name) && !after.starts_with(is_in_name)
    })
}

fn is_in_path(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '.' | '_' | '-' | '+' | '@' | '/' | '~')
}

/// "Write it to" counts, and "write the code per" does not.
pub(crate) fn follows_a_creating_verb(before: &str) -> bool {
    let words = before.split_whitespace().rev().filter(|word| *word != "`");
    let words: Vec<String> = words.take(WORDS_TO_A_VERB).map(str::to_lowercase).collect();
    let reach = if words.first().is_some_and(|word| word == "to") { words.len() } else { 1 };
    let is_verb = |word: &String| CREATING_VERBS.contains(&word.as_str());
    words.iter().take(reach).take_while(|word| *word != "according").any(is_verb)
}

/// `add_vat` as `AddVat`.
pub(crate) fn camel_case(words: &str) -> String {
    let capitalised = |word: &str| {
        word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default()
    };
    words.split('_').map(capitalised).collect()
}

fn listed<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut parts: Vec<String> =
        items.by_ref().take(MOST_LISTED).map(|item| format!("`{item}`")).collect();
    let left_out = items.count();
    if left_out > 0 {
        parts.push(format!("{left_out} more"));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => parts.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        assert_eq!(all_of(["a"]), "`a`");
        assert_eq!(either(["a", "b", "c"]), "`a`, `b` or `c`");
        assert!(all_of(0..20).ends_with("`7` and 12 more"));
    }

    #[test]
    fn only_near_words_are_suggested() {
        assert_eq!(closest("workingDir", ["wiring", "working_dir"]), Some("working_dir"));
        assert_eq!(closest("wbe", ["api", "web"]), Some("web"));
        assert_eq!(closest("db", ["ui"]), None);
        assert_eq!(closest("disallowed_domains", ["allowed_domains"]), None);
        assert_eq!(closest("install-tools", ["uninstall-tools"]), None);
        assert_eq!(closest("notse", ["notes"]), Some("notes"));
    }

    #[test]
    fn a_slip_is_one_stroke_outside_numbers_and_labels() {
        for (written, meant, expected) in [
            ("Working-Dir", "working_dir", true),
            ("workingDir", "working_dir", true),
            ("wbe", "web", true),
            ("shema-2", "schema-2", true),
            ("stage2", "stage-2", true),
            ("stage-2", "stage-1", false),
            ("apps/web2", "apps/web", false),
            ("v1-2", "v12", false),
            ("part-b", "part-a", false),
            ("api-b", "api-", false),
            ("phase-ii", "phase-iii", false),
            ("acceptense", "acceptance", false),
        ] {
            assert_eq!(is_slip(written, meant), expected, "{written}");
        }
        assert!(!is_sure_slip("best", "test", ["test", "rest"]));
    }
}
