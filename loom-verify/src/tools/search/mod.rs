//! The command lines of `rg` and `grep`.

mod posix;
mod rejection;

use std::path::Path;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use super::{CommandLine, Flag, Grammar, Options, Rejection, boxed};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation};
use posix::Untranslatable;

const RG: Grammar = Grammar::new(&[
    "-A", "-B", "-C", "-E", "-M", "-T", "-d", "-e", "-f", "-g", "-j", "-m", "-r", "-t",
    "--after-context", "--before-context", "--color", "--colors", "--context",
    "--context-separator", "--dfa-size-limit", "--encoding", "--engine",
    "--field-context-separator", "--field-match-separator", "--file", "--generate", "--glob",
    "--hostname-bin", "--hyperlink-format", "--iglob", "--ignore-file", "--max-columns",
    "--max-count", "--max-depth", "--maxdepth", "--max-filesize", "--path-separator", "--pre",
    "--pre-glob", "--regex-size-limit", "--regexp", "--replace", "--sort", "--sortr", "--threads",
    "--type", "--type-add", "--type-clear", "--type-not",
]);
const GREP: Grammar = Grammar::new(&[
    "-A", "-B", "-C", "-D", "-d", "-e", "-f", "-m", "--after-context", "--before-context",
    "--binary-files", "--context", "--devices", "--directories", "--exclude", "--exclude-dir",
    "--exclude-from", "--file", "--group-separator", "--include", "--label", "--max-count",
    "--regexp",
]);
/// With one of these, no operand is a pattern.
const NO_POSITIONAL_PATTERN: &[&str] =
    &["-e", "--regexp", "-f", "--file", "--files", "--type-list", "--generate"];

/// The options whose effect on the status is known.
const UNDERSTOOD: &[&str] = &[
    "-q", "-F", "-i", "-n", "-w", "-x", "-e", "-l", "-c", "-H", "-o", "--quiet", "--silent",
    "--fixed-strings", "--ignore-case", "--line-number", "--word-regexp", "--line-regexp",
    "--regexp", "--files-with-matches", "--count",
];
const UNDERSTOOD_IN_GREP: &[&str] =
    &["-E", "-G", "-r", "-R", "-s", "-h", "--extended-regexp", "--recursive"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Searcher {
    Rg,
    Grep,
}

/// The language of a search's patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Fixed,
    Basic,
    Extended,
    Rust,
    Perl,
}

pub(crate) struct Search {
    pub(crate) tool: Searcher,
    pub(crate) dialect: Dialect,
    pub(crate) options: Options,
    pub(crate) patterns: Vec<Arg>,
    pub(crate) paths: Vec<Arg>,
}

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    boxed(Search::read(invocation)?)
}

impl CommandLine for Search {
    fn rejection(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<Rejection> {
        rejection::of(self, invocation, repo)
    }
}

impl Searcher {
    pub(crate) fn grammar(self) -> Grammar {
        match self {
            Self::Rg => RG,
            Self::Grep => GREP,
        }
    }
}

impl Search {
    pub(crate) fn read(invocation: &Invocation) -> Option<Self> {
        let (tool, usual) = match invocation.program()? {
            "rg" => (Searcher::Rg, Dialect::Rust),
            "grep" => (Searcher::Grep, Dialect::Basic),
            "egrep" => (Searcher::Grep, Dialect::Extended),
            "fgrep" => (Searcher::Grep, Dialect::Fixed),
            _ => return None,
        };
        let options = tool.grammar().read(invocation.args());
        let mut patterns: Vec<Arg> = options.values(&["-e", "--regexp"]).cloned().collect();
        let mut paths = options.operands.clone();
        if options.first(NO_POSITIONAL_PATTERN).is_none() && !paths.is_empty() {
            patterns.push(paths.remove(0));
        }
        let dialect = chosen_dialect(tool, &options).unwrap_or(usual);
        Some(Self { tool, dialect, options, patterns, paths })
    }

    /// Whether it is given no pattern, although it needs one.
    pub(crate) fn lacks_pattern(&self) -> bool {
        self.patterns.is_empty() && self.options.first(NO_POSITIONAL_PATTERN).is_none()
    }

    /// Whether it looks into the folders among its paths.
    pub(crate) fn is_recursive(&self) -> bool {
        self.tool == Searcher::Rg
            || self.options.has(&["-r", "-R", "--recursive", "--dereference-recursive"])
    }

    /// Whether its status follows from [`Self::line_matcher`] and its files alone.
    pub(crate) fn is_understood(&self) -> bool {
        let own = if self.tool == Searcher::Grep { UNDERSTOOD_IN_GREP } else { &[] };
        self.options.flags.iter().all(|it| it.is_any(UNDERSTOOD) || it.is_any(own))
    }

    /// Whether a match makes it succeed even if one of its paths is missing.
    pub(crate) fn is_quiet(&self) -> bool {
        self.options.has(&["-q", "--quiet", "--silent"])
    }

    /// Whether it reads `file` when it is given `folder`. rg leaves out what is hidden.
    pub(crate) fn reads(&self, file: &Path, folder: &Path) -> bool {
        let mut below = file.strip_prefix(folder).into_iter().flatten();
        self.tool == Searcher::Grep || !below.any(|it| it.as_encoded_bytes().starts_with(b"."))
    }

    /// Whether it finds a match whatever stands around that.
    pub(crate) fn is_unanchored(&self) -> bool {
        let is_plain = |it: &Flag| it.is_any(&["-q", "-F", "-r", "-n", "-E", "-e", "-i"]);
        let is_anchored = |it: &Arg| it.text.contains(['^', '$']) || it.text.contains(r"\b");
        self.options.flags.iter().all(is_plain) && !self.patterns.iter().any(is_anchored)
    }

    /// An `-r` of rg's that does not look meant as a replacement.
    pub(crate) fn stray_replace_flag(&self) -> Option<&Flag> {
        let flag = self.options.flag(&["-r", "--replace"]).filter(|_| self.tool == Searcher::Rg)?;
        let uses_group = flag.value.iter().any(|it| it.text.contains('$') || it.text.is_empty());
        (!uses_group && !self.options.has(&["-o", "--only-matching"])).then_some(flag)
    }

    /// The option that makes it take a `pattern` with this `fault` as that was probably meant, and
    /// what the option does.
    pub(crate) fn option_for(&self, pattern: &str, fault: &str) -> (&'static str, &'static str) {
        match self.tool {
            Searcher::Rg if fault.contains("`-U`") => ("-U", "match across lines"),
            Searcher::Rg if pattern.contains("(?") || fault.contains("backreference") => {
                ("-P", "use Perl's syntax")
            }
            _ => ("-F", "search for the plain text"),
        }
    }

    /// The word that is quoted like a pattern, stands where one belongs, and is read as an option.
    pub(crate) fn pattern_read_as_flag<'a>(&self, invocation: &'a Invocation) -> Option<&'a Arg> {
        if self.options.has(NO_POSITIONAL_PATTERN) {
            return None;
        }
        let end = self.patterns.first().map_or(usize::MAX, |pattern| pattern.place.span.start);
        let leading = self.options.flags.iter().take_while(|flag| flag.place.span.start < end);
        let mut quoted = leading.filter(|flag| flag.place.text().starts_with(['\'', '"', '\\']));
        // `'--glob=*.rs'` is quoted for the sake of its value.
        let flag = quoted.find(|flag| {
            let has_value =
                flag.value.as_ref().is_some_and(|it| flag.place.span.contains(it.place.span));
            let is_meant = has_value && (flag.name.starts_with("--") || flag.name == "-g");
            !(is_meant && self.tool.grammar().takes_value(&flag.name) && !self.patterns.is_empty())
        })?;
        invocation
            .args()
            .iter()
            .find(|arg| arg.place == flag.place && !arg.literal_start().is_empty())
    }
}

fn chosen_dialect(tool: Searcher, options: &Options) -> Option<Dialect> {
    options.flags.iter().rev().find_map(|flag| match (tool, flag.name.as_str()) {
        (_, "-F" | "--fixed-strings") => Some(Dialect::Fixed),
        (_, "-P" | "--pcre2" | "--perl-regexp" | "--engine" | "--auto-hybrid-regex") => {
            Some(Dialect::Perl)
        }
        (Searcher::Grep, "-E" | "--extended-regexp") => Some(Dialect::Extended),
        (Searcher::Grep, "-G" | "--basic-regexp") => Some(Dialect::Basic),
        _ => None,
    })
}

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
    // Most patterns are plain words, and parsing one takes as long as tracing its command.
    if !pattern
        .contains(|it| it == '\n' || (regex_syntax::is_meta_character(it) && !".-|".contains(it)))
    {
        return None;
    }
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
