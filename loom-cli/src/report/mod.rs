//! The forms of a report.

mod github;
pub(crate) mod graph;
mod human;
pub(crate) mod inventory;
mod json;
mod sarif;
pub(crate) mod short;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loom_verify::{Finding, Fix, Report, Safety, SourceFile, mask_credentials};

use crate::exit::{self, Error};
use crate::project::from_here;
use crate::terminal::Terminal;
use crate::text::{listed, visible};

const MOST_STAGES: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Show hints in full in the human report
    #[arg(long)]
    hints: bool,
    /// Print no colour, even to a terminal
    #[arg(long)]
    no_color: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    Short,
    Json,
    Sarif,
    Github,
}

impl Options {
    pub(crate) fn terminal(&self) -> Terminal {
        Terminal::detect(self.no_color)
    }

    pub(crate) fn print(&self, plans: &[PlanReport]) -> Result<(), Error> {
        exit::print(|out| match self.format {
            Format::Human if plans.is_empty() => Ok(()),
            Format::Human => human::write(out, plans, self.terminal(), self.hints),
            Format::Short => short::write(out, plans),
            Format::Json => json::write(out, plans),
            Format::Sarif => sarif::write(out, plans),
            Format::Github => github::write(out, plans),
        })
    }

    /// Prints lines for a person, out of the way of a program that reads the report.
    pub(crate) fn announce(&self, lines: &[String]) -> Result<(), Error> {
        if self.format != Format::Human {
            lines.iter().for_each(|line| exit::eprint(line));
            return Ok(());
        }
        let terminal = self.terminal();
        exit::print(|out| {
            lines.iter().try_for_each(|line| writeln!(out, "{}", terminal.wrap(&visible(line))))?;
            writeln!(out)
        })
    }
}

/// A report with what every format needs to know besides.
pub(crate) struct PlanReport {
    pub(crate) report: Report,
    pub(crate) passes: bool,
    root: Option<PathBuf>,
    /// The plan's path from the root.
    path_in_repo: Option<PathBuf>,
}

impl PlanReport {
    pub(crate) fn new(report: Report, root: Option<&Path>, strict: bool) -> Self {
        let path_in_repo = root.and_then(|root| {
            Some(report.file.path().canonicalize().ok()?.strip_prefix(root).ok()?.to_path_buf())
        });
        Self { passes: report.passes(strict), root: root.map(PathBuf::from), path_in_repo, report }
    }

    /// The plan's path as it was typed.
    pub(crate) fn path(&self) -> String {
        self.report.file.path().to_string_lossy().into_owned()
    }

    fn is_plan(&self, file: &SourceFile) -> bool {
        file.path() == self.report.file.path()
    }

    /// A path that opens the file from the current folder.
    pub(crate) fn path_from_here(&self, file: &SourceFile) -> String {
        if self.is_plan(file) { self.path() } else { from_here(file.path()).display().to_string() }
    }

    /// The path by which a forge knows the file, if it is in the repository.
    fn path_from_root<'a>(&'a self, file: &'a SourceFile) -> &'a Path {
        let inside = if self.is_plan(file) {
            self.path_in_repo.as_deref()
        } else {
            self.root.as_ref().and_then(|root| file.path().strip_prefix(root).ok())
        };
        inside.unwrap_or(file.path())
    }
}

/// "stage a", or "stages a, b and 4 more".
pub(crate) fn scope(stages: &[impl AsRef<str>]) -> Option<String> {
    let noun = if stages.len() == 1 { "stage" } else { "stages" };
    (!stages.is_empty()).then(|| format!("{noun} {}", listed(stages, MOST_STAGES)))
}

/// The notes of all plans, each once.
fn notes(plans: &[PlanReport]) -> impl Iterator<Item = &str> {
    let mut seen = HashSet::new();
    let all = plans.iter().flat_map(|plan| &plan.report.notes).map(String::as_str);
    all.filter(move |note| seen.insert(*note))
}

/// A finding's fix, unless its edits hold a credential: masking would spoil them.
fn printable_fix(finding: &Finding) -> Option<&Fix> {
    let is_clean = |text: &str| mask_credentials(text) == text;
    finding.fix.as_ref().filter(|fix| fix.edits.iter().all(|edit| is_clean(&edit.text)))
}

fn safety_name(fix: &Fix) -> &'static str {
    match fix.safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
    }
}

/// The message, the help and the stages, for a format that has one field for them.
fn full_message(finding: &Finding) -> Vec<String> {
    let help = finding.help.iter().flat_map(|help| {
        let text = format!("help: {help}");
        text.lines().map(str::to_owned).collect::<Vec<_>>()
    });
    let stages =
        (!finding.stages.is_empty()).then(|| format!("stages: {}", finding.stages.join(", ")));
    [finding.message.clone()].into_iter().chain(help).chain(stages).collect()
}
