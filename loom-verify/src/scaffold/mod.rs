//! A first plan for a repository, for its author to fill in.

mod stages;
mod title;

use std::path::PathBuf;
use std::sync::Arc;

use crate::edit::{self, NewValue};
use crate::inventory::Blocks;
use crate::plan::placeholders::{GOAL, GROUNDING};
use crate::repo::Reader;
use crate::verify::{analyse, verify};
use crate::{Config, Finding, Repo, Severity, SourceFile};
use title::Title;

pub use title::TitleError;

const ENVIRONMENT: &str =
    "After you fill in the stages, run `loom-plan inventory` on this file and settle each need.";
const NO_RUNNER: &str = "no test runner of loom's was found, so the contract assumes Python's \
    `unittest`; make it and the integration-verify stage suit the project";

/// A version 2 plan with one stage of work, its closing stages, and the provision entries and
/// domains that the repository's packages and hooks call for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scaffold {
    /// Where loom's conventions put it, from the repository's top folder.
    pub path: PathBuf,
    /// The Markdown.
    pub text: String,
    /// What its author must still decide.
    pub notes: Vec<String>,
}

impl Scaffold {
    /// Writes nothing to the disk.
    pub fn new(title: &str, repo: &Repo, config: &Config) -> Result<Self, TitleError> {
        let title = Title::new(title)?;
        let path = PathBuf::from(format!("doc/plans/PLAN-{}.md", title.slug()));
        let (stages, has_runner) = stages::for_repo(&Reader::new(repo), &title);

        // What the inventory finds lacking in the bare plan is what the real one gets.
        let bare = SourceFile::new(repo.top().join(&path), render(&title, [], &stages));
        let Blocks { sandbox, provision, mut questions, .. } =
            analyse(&bare, repo, config, Blocks::of);
        let provision = (!provision.is_empty()).then_some(("provision", NewValue::List(provision)));
        let text = render(&title, [("sandbox", sandbox)].into_iter().chain(provision), &stages);
        let faults = faults(&SourceFile::new(bare.path(), text.as_str()), repo, config);
        let helps = faults.iter().filter_map(|it| it.help.as_deref());
        questions.retain(|question| !helps.clone().any(|help| question.contains(help)));
        let faults = faults.iter().map(|it| match &it.help {
            Some(help) => format!("{}; {help}", it.message),
            None => it.message.clone(),
        });
        let runner = (!has_runner).then(|| NO_RUNNER.to_owned());
        Ok(Self { path, text, notes: faults.chain(runner).chain(questions).collect() })
    }
}

/// What `verify` still finds, which only a change to the repository can mend.
fn faults(plan: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Vec<Finding> {
    let findings = verify(plan, repo, config).findings.into_iter();
    findings
        .filter(|it| it.severity != Severity::Hint || it.rule.id() == "refused-by-loom")
        .filter(|it| it.rule.id() != "scaffold-unfinished")
        .collect()
}

fn render(
    title: &Title,
    environment: impl IntoIterator<Item = (&'static str, NewValue)>,
    stages: &NewValue,
) -> String {
    let version = [("version", NewValue::Token("2".to_owned()))];
    let keys = version.into_iter().chain(environment).chain([("stages", stages.clone())]);
    let yaml = edit::document("loom", &NewValue::Table(keys.collect()));
    format!(
        "# Plan: {}\n\n## Goal\n\n{GOAL}\n\n## Grounding\n\n{GROUNDING}\n\n## Environment\n\n{ENVIRONMENT}\n\n\
         <!-- loom METADATA -->\n\n```yaml\n{yaml}```\n\n<!-- END loom METADATA -->\n",
        title.as_str()
    )
}
