//! Checks a search's patterns, and compiles them to match as the tool would.

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use super::posix::{self, Untranslatable};
use super::{Dialect, Search};

impl Search {
    /// Why the tool refuses `pattern`, if it does.
    pub(crate) fn fault_in(&self, pattern: &str) -> Option<String> {
        match (self.dialect, self.translated(pattern)) {
            (Dialect::Rust, _) => rust_fault(pattern, self.options.has(&["-U", "--multiline"])),
            (_, Err(Untranslatable::Invalid(reason))) => Some(reason.to_owned()),
            _ => None,
        }
    }

    /// Matches the lines that it selects. Nothing where that cannot be known.
    pub(crate) fn line_matcher(&self) -> Option<Regex> {
        let translate = |pattern: &str| {
            let is_usable = !pattern.contains('\n') && self.fault_in(pattern).is_none();
            Some(format!("(?:{})", self.translated(pattern).ok().filter(|_| is_usable)?))
        };
        let patterns = self.patterns.iter().map(|pattern| translate(pattern.exact()?));
        let any = patterns.collect::<Option<Vec<String>>>()?.join("|");
        let whole = if self.options.has(&["-x", "--line-regexp"]) {
            format!("^(?:{any})$")
        } else if self.options.has(&["-w", "--word-regexp"]) {
            format!(r"\b{{start-half}}(?:{any})\b{{end-half}}")
        } else {
            any
        };
        let ignores_case = self.options.has(&["-i", "--ignore-case"]);
        RegexBuilder::new(&whole).case_insensitive(ignores_case).build().ok()
    }

    /// `pattern` in the syntax of the `regex` crate.
    fn translated(&self, pattern: &str) -> Result<String, Untranslatable> {
        match self.dialect {
            Dialect::Fixed => Ok(regex::escape(pattern)),
            Dialect::Rust => Ok(pattern.to_owned()),
            Dialect::Basic => posix::translate(pattern, false),
            Dialect::Extended => posix::translate(pattern, true),
            Dialect::Perl => Err(Untranslatable::Unsupported),
        }
    }
}

fn rust_fault(pattern: &str, is_multiline: bool) -> Option<String> {
    match regex_syntax::ParserBuilder::new().utf8(false).build().parse(pattern) {
        Ok(hir) => (!is_multiline && has_line_break(&hir))
            .then(|| "a line break is allowed only with `-U`".to_owned()),
        Err(regex_syntax::Error::Parse(error)) => Some(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => Some(error.kind().to_string()),
        Err(_) => None,
    }
}

fn has_line_break(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        other => other.subs().iter().any(has_line_break),
    }
}
