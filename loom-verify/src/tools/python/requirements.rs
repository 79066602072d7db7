//! Requirements, and the files that list them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::address::Address;
use crate::repo::{FileFormat, Reader, paths};
use crate::source::{SourceFile, Span};
use crate::tools::Options;
use crate::tools::fetch::Endpoint;

const MOST_FILES: usize = 64;

/// One file, without those that it includes.
#[derive(Default)]
pub(super) struct RequirementsFile {
    pub(super) path: PathBuf,
    /// Each package, path and URL, as written.
    pub(super) requirements: Vec<String>,
    pub(super) index: Option<Endpoint>,
    pub(super) extra_indexes: Vec<Endpoint>,
    /// Git and archive URLs.
    pub(super) direct: Vec<Endpoint>,
    pub(super) has_no_index: bool,
    includes: Vec<PathBuf>,
}

impl FileFormat for RequirementsFile {
    /// `pip freeze >` writes it in Windows PowerShell, and pip and uv read it.
    const MAY_BE_UTF16: bool = true;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        if file.text().contains('\0') {
            return Err("it is neither UTF-8 nor UTF-16 with a byte order mark".to_owned());
        }
        let mut read = Self { path: file.path().to_path_buf(), ..Self::default() };
        for (line, span) in file.lines() {
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            let end = span.start + line.len();
            let endpoint = |url: &str| Endpoint::at(file.place(Span::new(end - url.len(), end)));
            let line = line.trim_start();
            match split_option(line) {
                ("-i" | "--index-url", url) => read.index = Some(endpoint(url)),
                ("--extra-index-url", url) => read.extra_indexes.push(endpoint(url)),
                ("--no-index", _) => read.has_no_index = true,
                ("-r" | "--requirement", other) => {
                    read.includes.push(paths::join(&read.path, Path::new("..").join(other)));
                }
                ("" | "-e" | "--editable" | "-f" | "--find-links", value)
                    if !value.is_empty() && !value.starts_with('#') =>
                {
                    let located =
                        |url| Endpoint { address: Address::of_url(url), ..endpoint(line) };
                    read.direct.extend(direct_url(value).map(located));
                    read.requirements.push(value.to_owned());
                }
                _ => {}
            }
        }
        Ok(read)
    }
}

impl RequirementsFile {
    /// The files at `paths` and all that they include, and whether each could be read.
    pub(super) fn with_included(
        repo: &Reader<'_>,
        mut paths: Vec<PathBuf>,
    ) -> (Vec<Arc<Self>>, bool) {
        let mut files: Vec<Arc<Self>> = Vec::new();
        let mut next = 0;
        while next < paths.len().min(MOST_FILES) {
            if let Some(file) = repo.parsed::<Self>(&paths[next]) {
                let new = file.includes.iter().filter(|it| !paths.contains(it)).take(MOST_FILES);
                paths.extend(new.cloned().collect::<Vec<PathBuf>>());
                files.push(file);
            }
            next += 1;
        }
        let is_whole = files.len() == paths.len();
        (files, is_whole)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        self.requirements.iter().filter_map(|it| name_of(it))
    }
}

/// A line's option, which may be empty, and its value.
fn split_option(line: &str) -> (&str, &str) {
    let length = match line {
        _ if line.starts_with("--") => line.find([' ', '\t', '=']).unwrap_or(line.len()),
        _ if line.starts_with('-') => 2,
        _ => 0,
    };
    let (option, value) = line.split_at_checked(length).unwrap_or((line, ""));
    (option, value.trim_start_matches([' ', '\t', '=']))
}

/// The requirements files of the project in `folder`, under their usual names.
pub(super) fn files_in(repo: &Reader<'_>, folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for inner in ["", "requirements", "tests", "test"] {
        let base = paths::join(folder, inner);
        let is_listed = |name: &&String| {
            is_requirements(name) || (inner == "requirements" && name.ends_with(".txt"))
        };
        files.extend(repo.names_in(&base).iter().filter(is_listed).map(|it| base.join(it)));
    }
    files.retain(|path| repo.tracking(path).is_some());
    files
}

pub(super) fn is_requirements(name: &str) -> bool {
    name.contains("requirements") && name.ends_with(".txt")
}

/// The form in which the names of distributions, extras and groups are compared.
pub(super) fn normalized(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['_', '.'], "-")
}

/// The groups, extras or packages that any of the options `naming` lists.
pub(super) fn names(options: &Options, naming: &[&str]) -> Vec<String> {
    options.texts(naming).flat_map(|it| it.split([',', ' '])).map(normalized).collect()
}

/// The distribution that a requirement names. A path and a bare URL name none.
pub(super) fn name_of(requirement: &str) -> Option<String> {
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    let rest = requirement.trim_start().trim_start_matches(is_in_name);
    let name = requirement.trim_start().strip_suffix(rest)?;
    let is_name = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && !rest.starts_with(['/', ':', '+'])
        && !name.ends_with(".whl");
    is_name.then(|| normalized(name))
}

/// The `a` and `b` of `name[a,b]`.
pub(super) fn extras_of(requirement: &str) -> impl Iterator<Item = &str> {
    let inside = requirement.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
    inside.into_iter().flat_map(|(extras, _)| extras.split(','))
}

/// The URL in `git+https://...`, `name @ https://...` and their like.
pub(super) fn direct_url(requirement: &str) -> Option<&str> {
    let word = requirement.split_whitespace().find(|word| word.contains("://"))?;
    let scheme = word[..word.find("://")?].rfind(['@', '=']).map_or(0, |at| at + 1);
    Some(&word[scheme..])
}
