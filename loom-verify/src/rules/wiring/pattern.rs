//! Judges a regular expression. Compiling one can take milliseconds, so most are only parsed.

use regex::RegexBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// What loom compiles a pattern under when the stage completes.
const RUN_TIME_SIZE_LIMIT: usize = 1 << 20;
/// No part that [`weight`] counts compiles to more than 256 bytes.
const SURELY_SMALL: usize = RUN_TIME_SIZE_LIMIT / 256;
/// Even a single range of non-ASCII characters takes many states to spell in UTF-8.
const NON_ASCII_SURCHARGE: usize = 32;

/// Why the `regex` crate rejects `pattern` under its default limits.
pub(super) fn rejection(pattern: &str) -> Option<String> {
    match regex_syntax::parse(pattern) {
        Ok(hir) if weight(&hir) <= SURELY_SMALL => None,
        Ok(_) => regex::Regex::new(pattern).is_err().then(|| "it is too big to compile".to_owned()),
        Err(regex_syntax::Error::Parse(error)) => Some(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => Some(error.kind().to_string()),
        Err(error) => Some(error.to_string()),
    }
}

pub(super) fn is_too_big_to_run(pattern: &str) -> bool {
    regex_syntax::parse(pattern).is_ok_and(|hir| weight(&hir) > SURELY_SMALL)
        && fails_to_compile(pattern)
}

fn fails_to_compile(pattern: &str) -> bool {
    RegexBuilder::new(pattern).size_limit(RUN_TIME_SIZE_LIMIT).build().is_err()
}

/// How many bytes and ranges the pattern has once its repetitions are written out.
fn weight(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        HirKind::Class(Class::Unicode(class)) => {
            class.ranges().len() + if class.is_ascii() { 0 } else { NON_ASCII_SURCHARGE }
        }
        HirKind::Capture(capture) => weight(&capture.sub).saturating_add(1),
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            weight(&repetition.sub).saturating_add(1).saturating_mul(copies as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(weight).fold(1, usize::saturating_add)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_patterns_that_are_not_compiled_would_compile() {
        for part in ["a", ".", r"\w", r"\W", r"\d", r"\S", r"\pL", "(a|bc)?", "[^é]", "(?i:k)*"] {
            let one = weight(&regex_syntax::parse(part).unwrap()) + 1;
            assert!(!fails_to_compile(&format!("(?:{part}){{{}}}", SURELY_SMALL / one)), "{part}");
        }
    }
}
