//! Judges a regular expression. Compiling one can take milliseconds, so its size is estimated,
//! and it is compiled only where the estimate is close to a limit.

use std::path::PathBuf;

use regex::RegexBuilder;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};
use regex_syntax::utf8::{Utf8Sequence, Utf8Sequences};

use crate::recent::Recent;
use crate::repo::Repo;

const MOST_FILES_READ: usize = 500;
/// What loom compiles a pattern under when the stage completes.
const RUN_TIME_SIZE_LIMIT: usize = 1 << 20;
/// The `regex` crate's own, under which loom compiles it when it loads the plan.
const DEFAULT_SIZE_LIMIT: usize = 10 << 20;
/// A state of the automaton takes about this many bytes.
const STATE_SIZE: f64 = 32.0;

thread_local! {
    static FAULTS: Recent<Option<PatternFault>> = Recent::default();
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum PatternFault {
    /// Why the `regex` crate rejects it under its default limits.
    Rejected(String),
    TooBigToRun,
}

pub(super) fn fault(pattern: &str) -> Option<PatternFault> {
    let judge = || {
        let reason = match regex_syntax::parse(pattern) {
            Ok(hir) if !exceeds(pattern, &hir, RUN_TIME_SIZE_LIMIT) => return None,
            Ok(hir) if !exceeds(pattern, &hir, DEFAULT_SIZE_LIMIT) => {
                return Some(PatternFault::TooBigToRun);
            }
            Ok(_) => "it is too big to compile".to_owned(),
            Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
            Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
            Err(error) => error.to_string(),
        };
        Some(PatternFault::Rejected(reason))
    };
    FAULTS.with(|recent| recent.get(pattern.as_bytes(), judge))
}

/// Whether loom would find `pattern` in one of `files` as they are at HEAD.
pub(in crate::rules) fn matches_any(pattern: &str, files: &[PathBuf], repo: &Repo) -> bool {
    let mut texts =
        files.iter().take(MOST_FILES_READ).filter_map(|file| repo.at_head(file)).peekable();
    texts.peek().is_some()
        && fault(pattern).is_none()
        && regex::bytes::Regex::new(pattern).is_ok_and(|it| texts.any(|text| it.is_match(&text)))
}

fn exceeds(pattern: &str, hir: &Hir, limit: usize) -> bool {
    let [least, most] = states(hir).map(|count| count * STATE_SIZE);
    least > limit as f64 || (most > limit as f64 && fails_to_compile(pattern, limit))
}

fn fails_to_compile(pattern: &str, limit: usize) -> bool {
    RegexBuilder::new(pattern).size_limit(limit).build().is_err()
}

/// The fewest and the most states that the pattern takes once its repetitions are written out.
fn states(hir: &Hir) -> [f64; 2] {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => [0.0, 4.0],
        HirKind::Literal(literal) => [0.0, 4.0 * literal.0.len() as f64],
        HirKind::Class(Class::Unicode(class)) if !class.is_ascii() => {
            let nodes = trie_nodes(class) as f64;
            [nodes, 1.25 * nodes + 8.0]
        }
        HirKind::Class(Class::Unicode(class)) => [0.0, 4.0 + class.ranges().len() as f64],
        HirKind::Class(Class::Bytes(class)) => [0.0, 4.0 + class.ranges().len() as f64],
        HirKind::Capture(capture) => {
            let [least, most] = states(&capture.sub);
            [least, most + 4.0]
        }
        HirKind::Repetition(repetition) => {
            let copies = f64::from(repetition.max.unwrap_or(repetition.min.max(1)));
            let [least, most] = states(&repetition.sub);
            [least * copies, (most + 4.0) * copies]
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(states).fold([0.0, 4.0], |[a, b], [c, d]| [a + c, b + d])
        }
    }
}

/// The automaton that searches backwards has a state for each node in the trie of the class's
/// UTF-8 spellings.
fn trie_nodes(class: &ClassUnicode) -> usize {
    let spellings = class.iter().flat_map(|range| Utf8Sequences::new(range.start(), range.end()));
    let mut previous: Option<Utf8Sequence> = None;
    let added = spellings.map(|spelling| {
        let earlier = previous.replace(spelling);
        let shared = earlier.iter().flatten().zip(&spelling).take_while(|(a, b)| a == b).count();
        spelling.len() - shared
    });
    added.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_decides_only_where_the_compiler_agrees() {
        let limit = 1 << 18;
        for part in ["a", ".", r"\w", r"\W", r"\d", r"\S", r"\pL", "(a|bc)?", "[^é]", "(?i:k)*"] {
            let [least, most] = states(&regex_syntax::parse(&format!("(?:{part}){{2}}")).unwrap());
            let copies = |states: f64| (2.0 * limit as f64 / STATE_SIZE / states) as usize;
            let fails = |copies: usize| fails_to_compile(&format!("(?:{part}){{{copies}}}"), limit);
            assert!(!fails(copies(most)), "{part}");
            assert!(least == 0.0 || fails(copies(least) + 1), "{part}");
        }
    }
}
