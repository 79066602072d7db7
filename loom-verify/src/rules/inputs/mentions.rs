//! The paths of briefs in a text, found as loom finds them.

use crate::source::Span;

const PLANS: &str = "doc/plans/";
const BRIEFS: &str = "briefs/";
/// A brief that follows one of these within a few words is yet to be written.
const CREATING_VERBS: [&str; 8] =
    ["write", "writes", "create", "creates", "produce", "produces", "generate", "generates"];
const WORDS_TO_A_VERB: usize = 4;

pub(super) struct Mention<'a> {
    pub(super) path: &'a str,
    pub(super) span: Span,
    pub(super) is_to_be_written: bool,
}

pub(super) fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let mut read_to = 0;
    text.match_indices(PLANS).filter_map(move |(start, _)| {
        if start < read_to {
            return None;
        }
        let word = text[start..].split(ends_a_path).next()?;
        read_to = start + word.len();
        let path = word.trim_end_matches(['.', ':']);
        names_a_brief(path).then(|| Mention {
            path,
            span: Span::new(start, start + path.len()),
            is_to_be_written: follows_a_creating_verb(&text[..start]),
        })
    })
}

fn ends_a_path(character: char) -> bool {
    character.is_whitespace() || "()[]\"',;|#`\\".contains(character)
}

fn names_a_brief(path: &str) -> bool {
    let rest = path.strip_prefix(PLANS).unwrap_or_default();
    let in_feature = || rest.split_once('/')?.1.strip_prefix(BRIEFS);
    let brief = rest.strip_prefix(BRIEFS).or_else(in_feature);
    brief.is_some_and(|brief| !brief.is_empty()) && !path.contains(['<', '>', '$', '{'])
}

/// "Write it to" counts, and "write the code per" does not.
fn follows_a_creating_verb(before: &str) -> bool {
    let words = before.split_whitespace().rev().filter(|word| *word != "`");
    let words: Vec<String> = words.take(WORDS_TO_A_VERB).map(str::to_lowercase).collect();
    let reach = if words.first().is_some_and(|word| word == "to") { words.len() } else { 1 };
    let is_verb = |word: &String| CREATING_VERBS.contains(&word.as_str());
    words.iter().take(reach).take_while(|word| *word != "according").any(is_verb)
}
