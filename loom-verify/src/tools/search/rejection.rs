//! The searches that rg and grep refuse.

use crate::repo::{FileKind, Reader};
use crate::shell::{Arg, Invocation};

use crate::tools::{Flag, Rejection, Search, Searcher};

const RG_LETTERS: &str = ".0ABCEFHILMNPSTUVabcdefghijlmnopqrstuvwxz";
/// The options without a value. Any that starts with `--no-` is taken on trust.
const RG_SWITCHES: &[&str] = &[
    "--auto-hybrid-regex", "--binary", "--block-buffered", "--byte-offset", "--case-sensitive",
    "--column", "--count", "--count-matches", "--crlf", "--debug", "--files",
    "--files-with-matches", "--files-without-match", "--fixed-strings", "--follow",
    "--glob-case-insensitive", "--heading", "--hidden", "--ignore", "--ignore-case",
    "--ignore-dot", "--ignore-exclude", "--ignore-file-case-insensitive", "--ignore-files",
    "--ignore-global", "--ignore-messages", "--ignore-parent", "--ignore-vcs", "--include-zero",
    "--invert-match", "--json", "--line-buffered", "--line-number", "--line-regexp",
    "--max-columns-preview", "--messages", "--mmap", "--multiline", "--multiline-dotall", "--null",
    "--null-data", "--one-file-system", "--only-matching", "--passthrough", "--passthru",
    "--pcre2", "--pcre2-unicode", "--pcre2-version", "--pretty", "--quiet", "--require-git",
    "--search-zip", "--smart-case", "--sort-files", "--stats", "--stop-on-nonmatch", "--text",
    "--trace", "--trim", "--type-list", "--unicode", "--unrestricted", "--vimgrep",
    "--with-filename", "--word-regexp",
];
/// GNU's and BSD's.
const GREP_LETTERS: &str = "0123456789ABCDEFGHIJLMOPRSTUVXZabcdefhilmnopqrsuvwxyz";
/// grep takes abbreviations, so its options with a value stand here too.
const GREP_OPTIONS: &[&str] = &[
    "--after-context", "--basic-regexp", "--before-context", "--binary-files", "--byte-offset",
    "--color", "--colour", "--context", "--count", "--decompress", "--dereference-recursive",
    "--devices", "--directories", "--exclude-dir", "--exclude-from", "--extended-regexp",
    "--files-with-matches", "--files-without-match", "--fixed-regexp", "--fixed-strings",
    "--group-separator", "--ignore-case", "--include-dir", "--initial-tab", "--invert-match",
    "--label", "--line-buffered", "--line-number", "--line-regexp", "--max-count", "--mmap",
    "--null-data", "--only-matching", "--perl-regexp", "--quiet", "--recursive", "--regexp",
    "--silent", "--text", "--with-filename", "--word-regexp",
];
/// The names of encodings that hold neither a digit nor a dash.
const ENCODINGS: &[&str] = &[
    "auto", "none", "ascii", "unicode", "gbk", "sjis", "shift_jis", "koi", "mac", "macintosh",
    "arabic", "chinese", "cyrillic", "greek", "hebrew", "korean",
];

pub(super) fn of(search: &Search, invocation: &Invocation, repo: &Reader<'_>) -> Option<Rejection> {
    let is_query = search.options.has(&["-V", "--pcre2-version"])
        || (search.tool == Searcher::Rg && search.options.has(&["-h"]));
    if is_query {
        return None;
    }
    let no_pattern = || Rejection::at(&invocation.place, "this search has no pattern");
    unknown_option(search)
        .or_else(|| Rejection::missing_value(&search.options, search.tool.grammar()))
        .or_else(|| match search.tool {
            Searcher::Rg => pattern_as_encoding(search),
            Searcher::Grep => {
                two_dialects(search).or_else(|| unsearched_folder(search, invocation, repo))
            }
        })
        .or_else(|| search.lacks_pattern().then(no_pattern))
}

fn unknown_option(search: &Search) -> Option<Rejection> {
    let flag = search.options.flags.iter().find(|flag| !is_known(flag, search.tool))?;
    let rejection = match search.tool {
        Searcher::Rg => Rejection::no_option("rg", flag, RG_SWITCHES),
        Searcher::Grep => Rejection::no_option("grep", flag, GREP_OPTIONS),
    };
    let advice = match (search.tool, flag.name.as_str()) {
        (Searcher::Rg, "--include" | "--exclude" | "--exclude-dir") => "choose files with `--glob`",
        (Searcher::Rg, "-R" | "--recursive" | "--extended-regexp") => "drop it: rg needs none",
        (Searcher::Grep, "-g" | "--glob" | "-t" | "--type") => "choose files with `--include`",
        _ if rejection.advice.is_some() => return Some(rejection),
        _ => "if it is the pattern, put `-e` before it",
    };
    Some(Rejection { replacement: None, ..rejection.advising(advice) })
}

fn is_known(flag: &Flag, tool: Searcher) -> bool {
    let name = flag.name.as_str();
    match (tool, name.strip_prefix("--")) {
        _ if name.starts_with("--no-") || name.contains(Arg::UNKNOWN) => true,
        (Searcher::Rg, None) => RG_LETTERS.contains(&name[1..]),
        (Searcher::Rg, Some(_)) => flag.is_any(RG_SWITCHES) || tool.grammar().takes_value(name),
        (Searcher::Grep, None) => GREP_LETTERS.contains(&name[1..]),
        (Searcher::Grep, Some(_)) => GREP_OPTIONS.iter().copied().any(|it| it.starts_with(name)),
    }
}

fn pattern_as_encoding(search: &Search) -> Option<Rejection> {
    let flag = search.options.flag(&["-E"])?;
    let value = flag.value.as_ref()?.known()?.to_lowercase();
    let is_label = value.chars().all(|it| it.is_ascii_alphanumeric() || "-_:.".contains(it))
        && value.starts_with(|first: char| first != '-')
        && value.contains(|it: char| it.is_ascii_digit() || it == '-');
    if is_label || ENCODINGS.contains(&value.as_str()) {
        return None;
    }
    let rest = flag.place.text().replacen('E', "", 1);
    let rejection = Rejection::at(&flag.place, "rg's `-E` takes an encoding, not a pattern");
    Some(
        rejection
            .advising("drop it: rg's patterns are always extended")
            .replaced_by(if rest == "-" { "" } else { &rest }),
    )
}

fn two_dialects(search: &Search) -> Option<Rejection> {
    let mut chosen =
        search.options.flags.iter().filter(|flag| flag.is_any(&["-E", "-F", "-G", "-P"]));
    let first = chosen.next()?;
    let other = chosen.find(|flag| flag.name != first.name)?;
    Some(Rejection::at(
        &other.place,
        format!("grep cannot combine `{}` with `{}`", first.name, other.name),
    ))
}

fn unsearched_folder(
    search: &Search,
    invocation: &Invocation,
    repo: &Reader<'_>,
) -> Option<Rejection> {
    let is_folder = |arg: &Arg| {
        arg.exact()
            .and_then(|it| invocation.resolve(it))
            .is_some_and(|it| repo.kind_of(&it) == FileKind::Folder)
    };
    let copes = search.is_recursive() || search.options.has(&["-d", "--directories"]);
    let folder = search.paths.first().filter(|_| !copes && search.paths.iter().all(is_folder))?;
    let word = &invocation.argv[0];
    let reason = format!("grep does not look into the folder `{}` without `-r`", folder.text);
    Some(
        Rejection::at(&word.place, reason)
            .advising("pass `-r`")
            .replaced_by(format!("{} -r", word.text)),
    )
}
