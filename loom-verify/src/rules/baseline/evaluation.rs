//! Checks whose answer follows from the committed files alone.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::analysis::{Analysis, FileTest, Run};
use crate::plan::{Check, Stage};
use crate::repo::{Mode, Reader};
use crate::shell::{Call, Failure, Invocation};
use crate::source::Place;
use crate::tools::Search;

/// They prepare a check without changing its answer.
const NEUTRAL: &[&str] = &["cd", "export", "set", "echo", "true"];
/// A search through more files than this is not evaluated, since reading them would take too long.
pub(super) const MOST_FILES: usize = 500;

/// A check, with those of its commands that HEAD can answer.
pub(super) struct StaticCheck<'a> {
    run: &'a Run<'a>,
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
    pub(super) folder: Option<PathBuf>,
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

impl<'a> StaticCheck<'a> {
    pub(super) fn of(run: &'a Run<'a>, repo: &Reader<'_>) -> Option<Self> {
        let (stage, check) = (run.stage?, run.check?);
        let is_neutral = |it: &Invocation| it.is_any(NEUTRAL) && it.redirects.is_empty();
        // What a script or a substitution runs is no link of the chain.
        let is_link = |it: &Invocation| it.trail.is_empty() && it.failure == Failure::Noticed;
        let is_plain = !run.call.script.contains("$(") && !run.call.script.contains('`')
            || run.steps.len() == 1;
        let counts = |it: &Invocation| match run.review.is_chain {
            true => is_plain && is_link(it),
            false => it.trail.is_empty(),
        };
        let predicate = |it| counts(it).then(|| Predicate::of(it, repo))?;
        let links = run.invocations().enumerate().filter(|(_, it)| !is_neutral(it));
        let predicates: Vec<_> = links.map(|(step, it)| (step, predicate(it))).collect();
        (!predicates.is_empty()).then_some(Self { run, stage, check, predicates })
    }

    /// Takes for unknown the predicates for which `is_open` holds, given their steps' indices.
    pub(super) fn forget(&mut self, is_open: impl Fn(usize, &Predicate) -> bool) {
        // In a loop, a later command may prepare what an earlier one asks for.
        let last = (!self.run.review.is_chain).then_some(self.run.steps.len());
        for (step, predicate) in &mut self.predicates {
            predicate.take_if(|it| is_open(last.unwrap_or(*step), it));
        }
    }

    /// Whether each of its predicates is known, and is about something that is committed.
    pub(super) fn is_about_head(&self, repo: &Reader<'_>) -> bool {
        let is_committed = |path: &PathBuf| repo.is_committed(path) == Some(true);
        let is_about_head = |it: &Predicate| it.paths.iter().any(is_committed);
        self.predicates.iter().all(|(_, it)| it.as_ref().is_some_and(is_about_head))
    }

    /// Only of commands that are joined by `&&`.
    pub(super) fn passes(&self, repo: &Reader<'_>) -> Option<bool> {
        Some(self.ending(repo)?.1 == self.check.expected_status())
    }

    /// The predicate that keeps it from passing, whatever the unknown commands do.
    pub(super) fn failing(&self, analysis: &Analysis<'_>) -> Option<&Predicate> {
        let (repo, expected) = (analysis.repo, self.check.expected_status());
        if !self.run.review.is_chain {
            return (expected == 0).then(|| self.failing_in_script(analysis))?;
        }
        if expected == 0 {
            return self.known().find(|it| it.status(repo).is_some_and(|status| status != 0));
        }
        // A search that is meant to find nothing has a finding of its own for a missing path.
        let (last, status) = self.ending(repo)?;
        (status != expected && status != 2).then_some(last)
    }

    /// Walks the script again with the answers at HEAD. Of the predicates that do not hold, it
    /// blames one that alone stands in the way, or else the first.
    fn failing_in_script(&self, analysis: &Analysis<'_>) -> Option<&Predicate> {
        let answered = self.predicates.iter().filter_map(|(step, predicate)| {
            let predicate = predicate.as_ref()?;
            Some((*step, predicate, predicate.status(analysis.repo)? == 0))
        });
        let answered: Vec<(usize, &Predicate, bool)> = answered.collect();
        let fails_without = |left_out: Option<usize>| {
            let kept = answered.iter().filter(|(step, ..)| Some(*step) != left_out);
            let answers = kept.map(|&(step, predicate, holds)| {
                (self.run.steps[step].invocation.clone(), holds != predicate.is_negated)
            });
            let call = Call { answers: answers.collect(), ..self.run.call.clone() };
            analysis.review(&call).cannot_succeed
        };
        let mut suspects = answered.iter().filter(|(.., holds)| !holds);
        let first = suspects.clone().next().filter(|_| fails_without(None))?;
        Some(suspects.find(|(step, ..)| !fails_without(Some(*step))).unwrap_or(first).1)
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
            repo.contains(path)
                && !path.starts_with(repo.top().join(".git"))
                && repo.real_path(path) == *path
        };
        if has_input || paths.is_empty() || !paths.iter().all(is_plain) {
            return None;
        }
        let (kind, files) = match test {
            Some(test) => of_test(&test, &paths[0], repo)?,
            None => of_search(search?, &paths, repo)?,
        };
        let (is_negated, place) = (invocation.negated, invocation.place.clone());
        Some(Self { kind, is_negated, place, folder: invocation.folder.clone(), paths, files })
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
