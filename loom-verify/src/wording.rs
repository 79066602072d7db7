//! Small pieces of English that many messages share.

use std::fmt::Display;

/// How many items a list in a message spells out.
const MOST_LISTED: usize = 8;
/// In characters.
const LONGEST_EXCERPT: usize = 48;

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

/// The candidate that `word` is most likely a slip for.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
    let word = fold(word);
    let tolerance = (word.chars().count() / 3).min(3);
    candidates
        .into_iter()
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.len().abs_diff(word.len()) <= tolerance)
        .map(|(folded, candidate)| (strsim::osa_distance(&word, &folded), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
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
    }
}
