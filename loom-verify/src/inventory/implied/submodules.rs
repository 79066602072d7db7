//! Submodules, which a new worktree has only as empty folders.

use super::{preparation, words};
use crate::Place;
use crate::analysis::Analysis;
use crate::inventory::need::{Kind, Need, Phase, Remedy, Status};
use crate::inventory::recipe::Recipe;
use crate::inventory::visit::Visit;
use crate::plan::Stage;
use crate::shell::Invocation;

pub(super) struct Submodule {
    path: String,
    /// Its line in `.gitmodules`.
    place: Place,
    is_checked_out: bool,
}

pub(super) fn find(analysis: &Analysis<'_>) -> Vec<Submodule> {
    let repo = analysis.repo;
    let Some(file) = repo.read(&repo.top().join(".gitmodules")) else { return Vec::new() };
    let submodule = |(line, span): (&str, _)| {
        let (_, path) = line.split_once('=').filter(|(key, _)| key.trim() == "path")?;
        let path = path.trim().trim_matches('"');
        let is_checked_out = preparation(analysis).any(|step| checks_out(&step.invocation, path));
        Some(Submodule { path: path.to_owned(), place: file.place(span), is_checked_out })
    };
    file.lines().filter_map(submodule).collect()
}

fn checks_out(invocation: &Invocation, path: &str) -> bool {
    let words = words(invocation);
    let Some(at) = words.windows(2).position(|pair| pair == ["submodule", "update"]) else {
        return false;
    };
    let is_path = |word: &&&str| !word.starts_with('-') && word.parse::<u32>().is_err();
    let mut named = words[at + 2..].iter().filter(is_path).peekable();
    invocation.program() == Some("git")
        && (named.peek().is_none() || named.any(|it| std::path::Path::new(path).starts_with(it)))
}

impl Submodule {
    pub(super) fn need<'a>(&self, analysis: &'a Analysis<'a>, stage: &'a Stage) -> Need {
        let visit = Visit::implied(analysis, stage, self.place.clone(), "the submodule");
        let visit = Visit { phase: Phase::Checkout, ..visit };
        let need =
            |status| visit.need(Kind::Path, &self.path, status, "is empty in a new worktree");
        if self.is_checked_out {
            return need(Status::Provisioned);
        }
        let question = "Only a version 2 plan can provision submodules. Does any stage need them?";
        let remedy = visit.provision(Recipe::submodules());
        need(Status::Missing).with(remedy.unwrap_or_else(|| Remedy::Ask(question.to_owned())))
    }
}
