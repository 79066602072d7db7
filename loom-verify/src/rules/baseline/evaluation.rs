//! Checks whose answer follows from the committed files alone.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::analysis::{FileTest, Run};
use crate::plan::{Check, Stage};
use crate::repo::{Mode, Reader};
use crate::shell::{Failure, Invocation};
use crate::source::Place;
use crate::tools::Search;

/// They prepare a check without changing its answer.
const NEUTRAL: &[&str] = &["cd", "export", "set", "echo", "true"];
/// A search through more files than this is not evaluated, since reading them would take too long.
pub(super) const MOST_FILES: usize = 500;

/// A check that is made of commands joined by `&&`.
pub(super) struct Chain<'a> {
    pub(super) stage: &'a Stage,
    pub(super) check: &'a Check,
    /// By the index of their steps. None for a command whose answer cannot be known.
    predicates: Vec<(usize, Option<Predicate>)>,
}

/// A search or a file test.
pub(super) struct Predicate {
    kind: PredicateKind,
    is_negated: bool,
    pub(super) place: Place,
    /// Those that it names.
    pub(super) paths: Vec<PathBuf>,
    /// The committed files that answer it.
    files: Vec<PathBuf>,
}

enum PredicateKind {
    Search(Box<Search>),
    /// `test -s` and the answer that it expects, which needs the file's content.
    HasContent(bool),
    /// What the list of files settles.
    Settled(bool),
}

impl<'a> Chain<'a> {
    pub(super) fn of(run: &Run<'a>, repo: &Reader<'_>) -> Option<Self> {
        let (stage, check) = (run.stage?, run.check.filter(|_| run.review.is_chain)?);
        let is_neutral = |it: &Invocation| it.is_any(NEUTRAL) && it.redirects.is_empty();
        // What a script or a substitution runs is no link of the chain.
        let is_link = |it: &Invocation| it.trail.is_empty() && it.failure == Failure::Noticed;
        let is_plain = !run.call.script.contains("$(") && !run.call.script.contains('`')
            || run.steps.len() == 1;
        let predicate = |it| (is_plain && is_link(it)).then(|| Predicate::of(it, repo))?;
        let links = run.invocations().enumerate().filter(|(_, it)| !is_neutral(it));
        let predicates: Vec<_> = links.map(|(step, it)| (step, predicate(it))).collect();
        (!predicates.is_empty()).then_some(Self { stage, check, predicates })
    }

    /// Takes for unknown the predicates for which `is_open` holds, given their steps' indices.
    pub(super) fn forget(&mut self, is_open: impl Fn(usize, &Predicate) -> bool) {
        for (step, predicate) in &mut self.predicates {
            predicate.take_if(|it| is_open(*step, it));
        }
    }

    /// Whether each of its predicates is known, and is about something that is committed.
    pub(super) fn is_about_head(&self, repo: &Reader<'_>) -> bool {
        let is_committed = |path: &PathBuf| repo.is_committed(path) == Some(true);
        let is_about_head = |it: &Predicate| it.paths.iter().any(is_committed);
        self.predicates.iter().all(|(_, it)| it.as_ref().is_some_and(is_about_head))
    }

    pub(super) fn passes(&self, repo: &Reader<'_>) -> Option<bool> {
        Some(self.ending(repo)?.1 == self.check.expected_status())
    }

    /// The predicate that keeps it from passing, whatever the unknown commands do.
    pub(super) fn failing(&self, repo: &Reader<'_>) -> Option<&Predicate> {
        let expected = self.check.expected_status();
        if expected == 0 {
            return self.known().find(|it| it.status(repo).is_some_and(|status| status != 0));
        }
        // A search that is meant to find nothing has a finding of its own for a missing path.
        let (last, status) = self.ending(repo)?;
        (status != expected && status != 2).then_some(last)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.known().flat_map(|predicate| &predicate.files)
    }

    /// Whether it only says what must be absent.
    pub(super) fn only_forbids(&self) -> bool {
        self.known().all(|predicate| predicate.is_negated)
    }

    fn known(&self) -> impl Iterator<Item = &Predicate> {
        self.predicates.iter().filter_map(|(_, predicate)| predicate.as_ref())
    }

    /// The last predicate that runs, and its status.
    fn ending(&self, repo: &Reader<'_>) -> Option<(&Predicate, i64)> {
        let mut ending = None;
        for (_, predicate) in &self.predicates {
            let predicate = predicate.as_ref()?;
            if ending.insert((predicate, predicate.status(repo)?)).1 != 0 {
                break;
            }
        }
        ending
    }
}

impl Predicate {
    fn of(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let has_input =
            invocation.redirects.iter().any(|it| !it.operator.writes() && it.descriptor.is_none());
        let (test, search) = (FileTest::of(invocation), Search::read(invocation));
        let args = test.iter().map(|it| it.path).chain(search.iter().flat_map(|it| &it.paths));
        let paths =
            args.map(|arg| invocation.resolve(arg.exact().filter(|it| !it.starts_with('~'))?));
        let paths: Vec<PathBuf> = paths.collect::<Option<_>>()?;
        let is_plain = |path: &PathBuf| {
            path.starts_with(repo.top())
                && !path.starts_with(repo.top().join(".git"))
                && repo.real_path(path) == *path
        };
        // A `cd` that fails is the cause of all that follows it.
        let folder = invocation.folder.as_deref().filter(|it| *it != repo.top());
        let is_astray = folder.is_some_and(|it| repo.is_committed(it) != Some(true));
        if has_input || is_astray || paths.is_empty() || !paths.iter().all(is_plain) {
            return None;
        }
        let (kind, files) = match test {
            Some(test) => of_test(&test, &paths[0], repo)?,
            None => of_search(search?, &paths, repo)?,
        };
        let (is_negated, place) = (invocation.negated, invocation.place.clone());
        Some(Self { kind, is_negated, place, paths, files })
    }

    /// Equal for predicates that ask the same.
    pub(super) fn identity(&self) -> (&str, &[PathBuf], bool) {
        (self.place.text(), &self.paths, self.is_negated)
    }

    /// Its exit status at HEAD. A negated search of a missing path has a finding of its own.
    fn status(&self, repo: &Reader<'_>) -> Option<i64> {
        let succeeds = match &self.kind {
            PredicateKind::Settled(answer) => *answer,
            PredicateKind::HasContent(expected) => {
                repo.at_head(self.files.first()?)?.is_empty() != *expected
            }
            PredicateKind::Search(search) => {
                let is_found = any_line_matches(&self.files, &search.line_matcher()?, repo)?;
                let lacks_a_path = self.paths.iter().any(|it| repo.is_committed(it) != Some(true));
                if lacks_a_path && !(is_found && search.is_quiet()) {
                    return (!self.is_negated).then_some(2);
                }
                is_found
            }
        };
        Some(i64::from(succeeds == self.is_negated))
    }
}

fn of_test(
    test: &FileTest<'_>,
    path: &Path,
    repo: &Reader<'_>,
) -> Option<(PredicateKind, Vec<PathBuf>)> {
    let mode = if repo.is_committed(path)? { Some(repo.mode_at_head(path)?) } else { None };
    let answer = match (test.operator, mode) {
        (_, None) => false,
        ("-s", Some(Mode::File { .. })) => {
            return Some((PredicateKind::HasContent(test.expected), vec![path.to_path_buf()]));
        }
        ("-f", Some(mode)) => mode != Mode::Folder,
        ("-d", Some(mode)) => mode == Mode::Folder,
        ("-x", Some(Mode::File { executable })) => executable,
        _ => true,
    };
    Some((PredicateKind::Settled(answer == test.expected), Vec::new()))
}

fn of_search(
    search: Search,
    paths: &[PathBuf],
    repo: &Reader<'_>,
) -> Option<(PredicateKind, Vec<PathBuf>)> {
    search.is_understood().then_some(())?;
    let mut files = Vec::new();
    for path in paths {
        let is_folder = repo.tracking(path).is_none() && repo.is_committed(path)?;
        (!is_folder || search.is_recursive()).then_some(())?;
        let below = repo.committed_files(path).map(|file| repo.top().join(file));
        files.extend(below.filter(|file| search.reads(file, path)).take(MOST_FILES + 1));
    }
    (files.len() <= MOST_FILES).then(|| (PredicateKind::Search(Box::new(search)), files))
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
