//! Follows the paths of briefs as loom does, from the plan and from each brief.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use crate::analysis::Analysis;
use crate::loom::STATE_PREFIXES;
use crate::plan::path_fault;
use crate::repo::{FileKind, Repo, paths};
use crate::source::{Place, SourceFile, Span};
use crate::wording::follows_a_creating_verb;

pub(super) const LARGEST_BRIEF: u64 = 8 << 20;

#[derive(Clone)]
pub(super) struct Input {
    /// From the top folder.
    pub(super) path: String,
    pub(super) state: InputState,
    /// The place in the plan that leads to it.
    pub(super) origin: Span,
    pub(super) named_in_brief: Option<Place>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum InputState {
    File,
    Missing,
    /// The reason follows the input's name.
    Invalid(String),
}

/// Each input once, folders and globs by their files. None without a repository.
pub(super) fn inputs(analysis: &Analysis<'_>) -> Vec<Input> {
    let (plan, repo) = (analysis.plan, &**analysis.repo);
    if repo.listing().is_err() {
        return Vec::new();
    }
    let named = |path: String| Input {
        path,
        state: InputState::Missing,
        origin: plan.span(),
        named_in_brief: None,
    };
    let mut search = Discovery { repo, pending: VecDeque::new(), seen: HashSet::new() };
    search.read(&plan.file, None);
    let own = path_of_plan(repo, plan.file.path());
    let bundle = own.as_deref().and_then(bundle_of);
    search
        .add(bundle.filter(|it| repo.kind_of(&repo.top().join(it)) == FileKind::Folder).map(named));
    let own = own.map(|path| {
        let state =
            link_fault(repo, &repo.top().join(&path)).map_or(InputState::File, InputState::Invalid);
        Input { state, ..named(path) }
    });
    let mut inputs = Vec::from_iter(own);
    while let Some(input) = search.pending.pop_front() {
        let state = search.visit(&input).unwrap_or_else(|fault| Some(InputState::Invalid(fault)));
        inputs.extend(state.map(|state| Input { state, ..input }));
    }
    inputs
}

struct Discovery<'a> {
    repo: &'a Repo,
    pending: VecDeque<Input>,
    seen: HashSet<String>,
}

impl Discovery<'_> {
    /// No state for a folder or a glob, whose files take its place.
    fn visit(&mut self, input: &Input) -> Result<Option<InputState>, String> {
        let path = paths::join(self.repo.top(), &input.path);
        if let Some(fault) =
            path_fault(&input.path).map(Into::into).or(link_fault(self.repo, &path))
        {
            return Err(fault);
        }
        match self.repo.kind_of(&path) {
            FileKind::Absent if input.path.contains(['*', '?']) => {
                glob::Pattern::new(&input.path).map_err(|it| format!("is no glob ({})", it.msg))?;
                let below = format!("{}/**/*", input.path.trim_end_matches('/'));
                let count = self.expand(input, &input.path) + self.expand(input, &below);
                Ok((count == 0).then_some(InputState::Missing))
            }
            FileKind::Absent => Ok(Some(InputState::Missing)),
            FileKind::Folder => {
                self.expand(input, &format!("{}/**/*", glob::Pattern::escape(&input.path)));
                Ok(None)
            }
            _ if input.path.ends_with(".md") => {
                let brief = self.repo.load(&path, LARGEST_BRIEF).map_err(|it| it.to_string())?;
                self.read(&brief, Some(input.origin));
                Ok(Some(InputState::File))
            }
            _ => Ok(Some(InputState::File)),
        }
    }

    /// Adds the files on the disk that `glob` matches, and counts them.
    fn expand(&mut self, input: &Input, glob: &str) -> usize {
        let repo = self.repo;
        let mut files = repo.files_matching(repo.top(), glob);
        files.retain(|path| repo.kind_of(path) != FileKind::Absent);
        self.add(files.iter().map(|path| Input { path: repo.display(path), ..input.clone() }));
        files.len()
    }

    /// `origin` leads to `file`, unless that is the plan.
    fn read(&mut self, file: &Arc<SourceFile>, origin: Option<Span>) {
        for span in mentions(file.text()) {
            let path = file.slice(span).to_owned();
            let is_absent = || self.repo.kind_of(&self.repo.top().join(&path)) == FileKind::Absent;
            if follows_a_creating_verb(&file.text()[..span.start]) && is_absent() {
                self.seen.insert(path.clone());
            }
            let named_in_brief = origin.map(|_| file.place(span));
            let (origin, state) = (origin.unwrap_or(span), InputState::Missing);
            self.add([Input { path, state, origin, named_in_brief }]);
        }
    }

    fn add(&mut self, inputs: impl IntoIterator<Item = Input>) {
        self.pending.extend(inputs.into_iter().filter(|it| self.seen.insert(it.path.clone())));
    }
}

fn link_fault(repo: &Repo, path: &Path) -> Option<String> {
    (repo.real_path(path) != path).then(|| "goes through a symbolic link".to_owned())
}

/// From the top folder, if the plan is a file of the repository.
fn path_of_plan(repo: &Repo, plan: &Path) -> Option<String> {
    let plan = paths::absolute(plan);
    let path: PathBuf = repo.real_path(plan.parent()?).join(plan.file_name()?);
    (repo.contains(&path) && repo.kind_of(&path).is_file()).then(|| repo.display(&path))
}

/// The folder of briefs that goes with `doc/plans/[feature/][archive/]PLAN-slug.md`.
fn bundle_of(plan: &str) -> Option<String> {
    let (folder, name) = plan.rsplit_once('/').filter(|_| plan.starts_with("doc/plans/"))?;
    let name = STATE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let slug = name.strip_prefix("PLAN-")?.strip_suffix(".md")?;
    Some(format!("{}/briefs/{slug}", folder.trim_end_matches("/archive")))
}

const PLANS: &str = "doc/plans/";
const BRIEFS: &str = "briefs/";

/// The paths of briefs in `text`.
fn mentions(text: &str) -> impl Iterator<Item = Span> {
    let mut read_to = 0;
    memmem::find_iter(text.as_bytes(), PLANS).filter_map(move |start| {
        if start < read_to {
            return None;
        }
        let word = text[start..].split(ends_a_path).next()?;
        read_to = start + word.len();
        let path = word.trim_end_matches(['.', ':']);
        names_a_brief(path).then(|| Span::new(start, start + path.len()))
    })
}

fn ends_a_path(character: char) -> bool {
    character.is_whitespace() || "()[]\"',;|#`\\".contains(character)
}

fn names_a_brief(path: &str) -> bool {
    let rest = path.strip_prefix(PLANS).unwrap_or_default();
    let in_feature = || rest.split_once('/')?.1.strip_prefix(BRIEFS);
    let brief = rest.strip_prefix(BRIEFS).or_else(in_feature);
    brief.is_some_and(|brief| !brief.is_empty()) && !path.contains(['<', '>', '$', '{'])
}
