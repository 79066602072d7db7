//! The paths of briefs in a text, found as loom finds them.

use crate::source::Span;
use crate::wording::follows_a_creating_verb;

const PLANS: &str = "doc/plans/";
const BRIEFS: &str = "briefs/";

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
