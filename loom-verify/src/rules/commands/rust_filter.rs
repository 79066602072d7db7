use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, Worktree};
use crate::plan::Stage;
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::shell::tools::TestRun;
use crate::wording::closest;
use crate::{Fix, Span};

/// A larger tree is not read for its inline modules, and then nothing is reported.
const MOST_FILES: usize = 3000;

pub(super) const RUST_FILTER_NO_MODULE: Rule = Rule {
    id: "rust-filter-no-module",
    fixable: true,
    summary: "A `cargo test` filter names a module that does not exist",
    explanation: "A filter that matches nothing runs no test. Each module in it must be a file, a \
        folder or an inline module at HEAD, or something that the stage or one before it may create.",
    bad: Example::stage("acceptance: ['cargo test biling::']")
        .with_files(&[("src/billing.rs", "")]),
    good: Example::stage("acceptance: ['cargo test billing::']")
        .with_files(&[("src/billing.rs", "")]),
    check: rust_filter_no_module,
    ..Rule::WARNING
};

fn rust_filter_no_module(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (worktree, modules) = (Worktree::of(analysis), OnceCell::new());
    for command in
        analysis.commands().filter(|it| it.program() == "cargo" && !analysis.plan.has_started())
    {
        let (Some(stage), Some(tests)) = (command.run.stage, TestRun::read(command.invocation))
        else {
            continue;
        };
        for filter in tests.options.operands.iter().filter(|it| it.text.contains("::")) {
            let modules = modules.get_or_init(|| Modules::of(analysis.repo));
            let Some((parent, name)) = first_unknown(filter, modules, |parent, name| {
                may_create(stage, parent, name, &worktree)
            }) else {
                continue;
            };
            let draft = findings.add(
                filter.place.span,
                format!("no module is called `{name}`, so this filter selects no test"),
            );
            draft.stages([stage]).help("mend the name, or list the new module's file in `files`");
            if let Some(meant) = modules.closest(name) {
                let start = parent.len() + if parent.is_empty() { 0 } else { "::".len() };
                let edit = command
                    .run
                    .edit(filter.text.span_of(Span::new(start, start + name.len())), meant);
                let edit = edit.filter(|_| filter.expands_at.is_none());
                draft
                    .help(format!("did you mean `{meant}`?"))
                    .fix(edit.map(|it| Fix::changing_a_check(format!("Write `{meant}`"), [it])));
            }
        }
    }
}

/// The path before the first module of `filter` that is nowhere, and that module's name.
fn first_unknown<'f>(
    filter: &'f Arg,
    modules: &Modules<'_>,
    may_create: impl Fn(&str, &str) -> bool,
) -> Option<(&'f str, &'f str)> {
    let text = filter.known()?;
    let mut paths = text.match_indices("::").map(|(end, _)| &text[..end]);
    let (parent, name) = paths.find_map(|path| {
        let (parent, name) = path.rsplit_once("::").unwrap_or(("", path));
        (!modules.has_file(name)).then_some((parent, name))
    })?;
    (!may_create(parent, name) && !modules.may_be_inline(name)).then_some((parent, name))
}

/// Whether a declared path could hold the module: as its file, by a wildcard, or inline.
fn may_create(stage: &Stage, parent: &str, name: &str, worktree: &Worktree<'_>) -> bool {
    let owners = match parent.rsplit("::").next() {
        Some("") | None => ["lib", "main"],
        Some(parent) => [parent, "mod"],
    };
    let could_hold = |entry: &Path| {
        let (text, stem) = (entry.to_string_lossy(), entry.file_stem().unwrap_or_default());
        let is_open = text.contains(['*', '?', '{']) || entry.extension().is_none();
        let may_be_rust = entry.extension().is_none_or(|it| it == "rs" || it == "*");
        may_be_rust && (is_open || text.contains(name) || owners.iter().any(|it| stem == *it))
    };
    stage.contracts.iter().filter_map(|it| it.test.as_ref()).any(|test| test.contains(name))
        || worktree.declared_by(stage).into_iter().any(could_hold)
}

/// The names that the repository's Rust modules have at HEAD.
struct Modules<'a> {
    repo: &'a Reader<'a>,
    files: Vec<&'a str>,
    /// Of files and folders.
    names: HashSet<&'a str>,
    /// What follows `mod` or `fn`, since some test macros make a module of a function.
    inline: OnceCell<HashSet<String>>,
}

impl<'a> Modules<'a> {
    fn of(repo: &'a Reader<'a>) -> Self {
        let files: Vec<&str> =
            repo.committed_files(repo.top()).filter(|it| it.ends_with(".rs")).collect();
        let names = files.iter().flat_map(|it| it.trim_end_matches(".rs").split('/')).collect();
        Self { repo, files, names, inline: OnceCell::new() }
    }

    fn has_file(&self, name: &str) -> bool {
        matches!(name, "" | "test" | "tests") || self.names.contains(name)
    }

    /// A filter matches anywhere in a test's path, so the end of a name will do.
    fn may_be_inline(&self, name: &str) -> bool {
        let is_unknown =
            !self.repo.listing().is_ok_and(|it| it.has_commit()) || self.files.len() > MOST_FILES;
        is_unknown
            || self.names.iter().any(|it| it.ends_with(name))
            || self.inline.get_or_init(|| self.read_inline()).iter().any(|it| it.ends_with(name))
    }

    fn read_inline(&self) -> HashSet<String> {
        let paths: Vec<PathBuf> = self.files.iter().map(|it| self.repo.top().join(it)).collect();
        self.repo.preload_head(&paths);
        let mut names = HashSet::new();
        for bytes in paths.iter().filter_map(|path| self.repo.at_head(path)) {
            let text = String::from_utf8_lossy(&bytes);
            let starts = text.match_indices("mod ").chain(text.match_indices("fn "));
            let name_at = |(at, keyword): (usize, &str)| {
                text[at + keyword.len()..]
                    .split(|it: char| !it.is_alphanumeric() && it != '_')
                    .next()
            };
            names.extend(starts.filter_map(name_at).map(str::to_owned));
        }
        names
    }

    fn closest(&self, name: &str) -> Option<&'a str> {
        closest(name, self.files.iter().flat_map(|it| it.trim_end_matches(".rs").split('/')))
    }
}
