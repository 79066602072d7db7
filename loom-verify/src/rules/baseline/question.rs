//! Commands whose answer follows from the committed files alone.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::repo::{Mode, Reader};
use crate::shell::{Arg, Invocation};
use crate::tools::{Search, Searcher};

/// A search through more files than this is not evaluated, since reading them would take too long.
pub(super) const MOST_FILES: usize = 500;
/// The options whose effect on the status is known.
const UNDERSTOOD: &[&str] = &[
    "-q", "-F", "-i", "-n", "-w", "-x", "-e", "-l", "-c", "-H", "-o", "--quiet", "--silent",
    "--fixed-strings", "--ignore-case", "--line-number", "--word-regexp", "--line-regexp",
    "--regexp", "--files-with-matches", "--count",
];
const UNDERSTOOD_IN_GREP: &[&str] =
    &["-E", "-G", "-r", "-R", "-s", "-h", "--extended-regexp", "--recursive"];

pub(super) struct Question {
    kind: Kind,
    /// The committed files that answer it.
    pub(super) files: Vec<PathBuf>,
}

enum Kind {
    Search {
        search: Box<Search>,
        lacks_a_path: bool,
    },
    /// `test -s`, which needs the file's content.
    HasContent {
        expected: bool,
    },
    /// What the list of files settles.
    Settled(bool),
}

impl Question {
    /// Nothing if the answer cannot be known, or if none of its paths is committed.
    pub(super) fn of(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let has_input =
            invocation.redirects.iter().any(|it| !it.operator.writes() && it.descriptor.is_none());
        match invocation.program()? {
            _ if has_input => None,
            "test" | "[" => Self::of_test(invocation, repo),
            _ => Self::of_search(Search::read(invocation)?, invocation, repo),
        }
    }

    fn of_test(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let (expected, operator, arg) = file_test(invocation)?;
        let path =
            invocation.resolve(arg.exact()?).filter(|it| repo.is_committed(it) == Some(true))?;
        let mode = repo.mode_at_head(&path)?;
        let is_link = repo.real_path(&path) != path;
        let answer = match (operator, mode) {
            _ if is_link => return None,
            ("-s", Mode::File { .. }) => {
                return Some(Self { kind: Kind::HasContent { expected }, files: vec![path] });
            }
            ("-f", _) => mode != Mode::Folder,
            ("-d", _) => mode == Mode::Folder,
            ("-x", Mode::File { executable }) => executable,
            _ => true,
        };
        Some(Self { kind: Kind::Settled(answer == expected), files: Vec::new() })
    }

    fn of_search(search: Search, invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let is_grep = search.tool == Searcher::Grep;
        search
            .options
            .flags
            .iter()
            .all(|it| it.is_any(UNDERSTOOD) || (is_grep && it.is_any(UNDERSTOOD_IN_GREP)))
            .then_some(())?;
        let paths: Vec<PathBuf> =
            search.paths.iter().map(|it| invocation.resolve(it.exact()?)).collect::<Option<_>>()?;
        let mut files = Vec::new();
        for path in &paths {
            let is_folder = repo.tracking(path).is_none() && repo.is_committed(path)?;
            (path.starts_with(repo.top()) && (!is_folder || search.is_recursive())).then_some(())?;
            let below = repo.committed_files(path).map(|file| repo.top().join(file));
            files.extend(
                below.filter(|file| is_grep || !is_hidden(file, path)).take(MOST_FILES + 1),
            );
        }
        let lacks_a_path = paths.iter().any(|path| repo.is_committed(path) != Some(true));
        let kind = Kind::Search { search: Box::new(search), lacks_a_path };
        (1..=MOST_FILES).contains(&files.len()).then_some(Self { kind, files })
    }

    /// The command's exit status at HEAD.
    pub(super) fn status(&self, repo: &Reader<'_>) -> Option<i64> {
        let succeeds = match &self.kind {
            Kind::Settled(answer) => *answer,
            Kind::HasContent { expected } => {
                repo.at_head(self.files.first()?)?.is_empty() != *expected
            }
            Kind::Search { search, lacks_a_path } => {
                let is_found = any_line_matches(&self.files, &search.line_matcher()?, repo)?;
                let is_quiet = search.options.has(&["-q", "--quiet", "--silent"]);
                if *lacks_a_path && !(is_found && is_quiet) {
                    return Some(2);
                }
                is_found
            }
        };
        Some(i64::from(!succeeds))
    }
}

/// Of `test [!] -f PATH` and its like: whether it lacks the `!`, its operator and its path.
pub(super) fn file_test(invocation: &Invocation) -> Option<(bool, &str, &Arg)> {
    let args = match invocation.program()? {
        "test" => invocation.args(),
        "[" => invocation.args().split_last()?.1,
        _ => return None,
    };
    let (expected, operator, path) = match args {
        [not, operator, path] if not.text.as_str() == "!" => (false, operator, path),
        [operator, path] => (true, operator, path),
        _ => return None,
    };
    operator.is_any(&["-e", "-f", "-d", "-s", "-r", "-x"]).then_some((
        expected,
        operator.text.as_str(),
        path,
    ))
}

/// rg leaves out hidden entries below the folders that it is given.
fn is_hidden(file: &Path, folder: &Path) -> bool {
    let below = file.strip_prefix(folder).into_iter().flatten();
    below.into_iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Unknown if there is no match and some file could not be read.
fn any_line_matches(files: &[PathBuf], matcher: &Regex, repo: &Reader<'_>) -> Option<bool> {
    let mut is_complete = true;
    for file in files {
        let Some(bytes) = repo.at_head(file).filter(|it| !it.contains(&0)) else {
            is_complete = false;
            continue;
        };
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        if lines.any(|line| matcher.is_match(line.strip_suffix(b"\n").unwrap_or(line))) {
            return Some(true);
        }
    }
    is_complete.then_some(false)
}
