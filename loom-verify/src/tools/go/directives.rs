//! `//go:generate` and `//go:embed`, in the packages that a command names.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;

use super::module::{MODULE_FILE, MainModules};
use crate::repo::{Glob, Reader, paths};
use crate::shell::{Arg, Callee, Invocation};
use crate::source::{SourceFile, Span, Text};
use crate::tools::tasks::replaced;

const GENERATE: &str = "//go:generate ";
const EMBED: &str = "//go:embed ";
/// Generated files run large.
const SIZE_LIMIT: u64 = 16 << 20;

/// The packages that a command names.
pub(super) struct PackageList<'a> {
    repo: &'a Reader<'a>,
    main: MainModules,
    /// Each folder or file, and whether `...` follows it.
    patterns: Vec<(PathBuf, bool)>,
}

impl<'a> PackageList<'a> {
    pub(super) fn new(
        main: MainModules,
        folder: &Path,
        words: &[&str],
        repo: &'a Reader<'a>,
    ) -> Self {
        let pattern = |word: &&str| {
            let path = word.trim_end_matches("/...");
            let is_path = path.starts_with(['.', '/']) || path.ends_with(".go");
            let found =
                if is_path { Some(paths::join(folder, path)) } else { main.folder_of(path) };
            Some((found?, path != *word))
        };
        let words = if words.is_empty() { &["."] } else { words };
        Self { patterns: words.iter().filter_map(pattern).collect(), main, repo }
    }

    /// The commands that `go generate` runs. `filter` is the value of its `-run`.
    pub(super) fn generators(&self, invocation: &Invocation, filter: Option<&Arg>) -> Vec<Callee> {
        let filter = filter.map(|it| it.known().and_then(|pattern| Regex::new(pattern).ok()));
        let is_chosen = |line: &str| {
            filter.as_ref().is_none_or(|it| it.as_ref().is_some_and(|it| it.is_match(line)))
        };
        let files = self.repo.files_containing("go", GENERATE);
        let files = files.iter().filter(|it| self.includes(it)).filter_map(|it| self.repo.read(it));
        files
            .filter(|it| is_always_built(it))
            .flat_map(|it| generators(&it, invocation, is_chosen))
            .collect()
    }

    /// The uncommitted paths that they embed, be it through a package that they import.
    pub(super) fn embedded(&self, with_tests: bool) -> Vec<Arg> {
        let files = self.repo.files_containing("go", EMBED);
        let files = files.iter().filter_map(|it| self.repo.load(it, SIZE_LIMIT).ok());
        let mut embedded: Vec<Arg> =
            files.filter(|it| is_always_built(it)).flat_map(|it| embedded(&it)).collect();
        embedded.retain(|it| self.repo.is_committed(Path::new(it.text.as_str())) == Some(false));
        let imported = LazyCell::new(|| self.imported());
        embedded.retain(|it| match it.place.file.path() {
            file if is_test(file) => with_tests && self.includes(file),
            file => self.includes(file) || file.parent().is_some_and(|it| imported.contains(it)),
        });
        embedded
    }

    fn includes(&self, file: &Path) -> bool {
        let Some(folder) = file.parent() else { return false };
        let is_in_main_module = || {
            let module = self.repo.nearest_with(folder, MODULE_FILE);
            self.main.modules.iter().any(|(it, _)| Some(it.as_path()) == module)
        };
        self.patterns.iter().any(|(path, is_recursive)| match file.strip_prefix(path) {
            Ok(inside) if *is_recursive => {
                !inside.iter().filter_map(|it| it.to_str()).any(is_skipped) && is_in_main_module()
            }
            _ => path == file || path == folder,
        })
    }

    /// The folders of the main modules' packages that they import, directly or not.
    fn imported(&self) -> HashSet<PathBuf> {
        let top = self.repo.top();
        let sources = self.repo.committed_files(&self.main.root).filter(|it| it.ends_with(".go"));
        let mut by_folder: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
        let mut pending = Vec::new();
        for file in sources.map(|it| top.join(it)).filter(|it| !is_test(it)) {
            match file.parent() {
                Some(folder) if !self.includes(&file) => {
                    by_folder.entry(folder.into()).or_default().push(file)
                }
                _ => pending.push(file),
            }
        }
        let mut imported = HashSet::new();
        while let Some(file) = pending.pop() {
            let file = self.repo.load(&file, SIZE_LIMIT).ok().filter(|it| is_always_built(it));
            for folder in file
                .iter()
                .flat_map(|it| imports(it.text()))
                .filter_map(|it| self.main.folder_of(it))
            {
                pending.extend(by_folder.remove(&folder).unwrap_or_default());
                imported.insert(folder);
            }
        }
        imported
    }
}

fn is_test(file: &Path) -> bool {
    file.to_string_lossy().ends_with("_test.go")
}

/// Whether `...` leaves out a file or folder of this name.
pub(super) fn is_skipped(name: &str) -> bool {
    name.starts_with(['.', '_']) || matches!(name, "testdata" | "vendor")
}

/// Which tags a run has is not followed, so a file that needs one is left out.
fn is_always_built(file: &SourceFile) -> bool {
    let mut header =
        file.lines().map(|(line, _)| line).take_while(|line| !line.starts_with("package "));
    let constraint = header.find_map(|line| line.strip_prefix("//go:build "));
    constraint.is_none_or(|tags| {
        tags.split("&&").map(str::trim).all(|it| it.starts_with('!') || it == "generate")
    })
}

/// Imports come before every other declaration.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let is_declaration =
        |line: &&str| ["func ", "type ", "var ", "const "].iter().any(|it| line.starts_with(it));
    let header = source.lines().take_while(move |line| !is_declaration(line));
    header.filter_map(|line| line.split("//").next()?.split('"').nth(1))
}

/// Of a pattern with wildcards, the folder that it looks in.
fn embedded(file: &Arc<SourceFile>) -> Vec<Arg> {
    let folder = file.path().parent().unwrap_or(file.path());
    let mut found = Vec::new();
    for (line, span) in file.lines() {
        let Some(patterns) = line.trim_start().strip_prefix(EMBED) else { continue };
        let place = file.place(Span::new(span.end - patterns.len(), span.end));
        for pattern in shlex::split(&patterns.replace('`', "'")).unwrap_or_default() {
            let (fixed, _) = Glob::split(pattern.trim_start_matches("all:"));
            found.push(Arg::decoded(&paths::join(folder, fixed).to_string_lossy(), &place));
        }
    }
    found
}

fn generators(
    file: &Arc<SourceFile>,
    go: &Invocation,
    is_chosen: impl Fn(&str) -> bool,
) -> Vec<Callee> {
    let (mut shorthands, mut callees): (HashMap<String, String>, _) = (HashMap::new(), Vec::new());
    let lines = file.lines().filter(|(line, _)| line.starts_with(GENERATE) && is_chosen(line));
    for (_, span) in lines {
        let command =
            as_shell(&Text::verbatim(file.place(Span::new(span.start + GENERATE.len(), span.end))));
        let (first, rest) = command.split_once(' ').unwrap_or((&command, ""));
        if first == "-command" {
            shorthands.extend(
                rest.split_once(' ').map(|(name, words)| (name.to_owned(), words.to_owned())),
            );
            continue;
        }
        let script =
            replaced(&command, shorthands.get(first).map(|it| (Span::new(0, first.len()), it)));
        let mut callee = Callee::new("a `go:generate` line", script, go);
        for name in ["GOARCH", "GOFILE", "GOLINE", "GOOS", "GOPACKAGE", "GOROOT", "DOLLAR"] {
            callee.call.environment.set(name, &Arg::UNKNOWN.to_string());
        }
        callees.push(callee.in_folder(file.path().parent().unwrap_or(file.path())));
    }
    callees
}

/// No shell reads a directive: only double quotes and variables are special in it.
fn as_shell(directive: &Text) -> Text {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let escapes = directive.char_indices().filter(|&(_, letter)| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = is_quoted && letter == '\\' && !is_escaped;
        letter == '`' || (!is_quoted && "&|;<>()'#*?[\\".contains(letter))
    });
    replaced(directive, escapes.map(|(at, _)| (Span::empty(at), "\\")))
}
