//! What each stage of a plan needs from outside its worktree, over its whole life.
//!
//! ```
//! use loom_verify::inventory::{Inventory, Status};
//! use loom_verify::{Config, Repo, SourceFile};
//!
//! let plan = SourceFile::new(
//!     "PLAN-shop.yaml",
//!     "loom:
//!        version: 2
//!        stages:
//!          - {id: api, name: API, working_dir: ., description: Run `go get example.com/tax`.}",
//! );
//! let inventory = Inventory::of(&plan, &Repo::none(), &Config::default());
//!
//! let gap = inventory.stages[0].needs.iter().find(|it| it.status == Status::Missing).unwrap();
//! assert_eq!(gap.name, "proxy.golang.org");
//! assert!(inventory.blocks.contains("- proxy.golang.org"));
//! ```

mod blocks;
mod commands;
mod description;
mod hosts;
mod implied;
mod machine;
mod need;

mod stage;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

pub(crate) use blocks::Blocks;
pub use need::{Kind, Need, Phase, Status};
pub use stage::StageNeeds;

use crate::analysis::Analysis;
use crate::plan::domain_matches;
use crate::verify::analyse;
use crate::{Config, Repo, SourceFile, mask_credentials};

/// The needs of a plan's stages, and what would settle them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inventory {
    /// In the plan's order.
    pub stages: Vec<StageNeeds>,
    /// The allowed patterns that no visible need calls for.
    pub unused_domains: Vec<String>,
    /// The smallest `sandbox.network` and `provision` blocks that would do, as YAML.
    pub blocks: String,
    /// What only a person can answer.
    pub questions: Vec<String>,
}

impl Inventory {
    /// Takes stock from the analysis that [`verify`](crate::verify()) reads too.
    pub fn of(plan: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Self {
        analyse(plan, repo, config, |analysis| {
            let stages = stage::survey(analysis);

            let blocks = Blocks::for_needs(analysis, &stages);
            Self {
                unused_domains: unused_domains(analysis, &stages),
                blocks: blocks.to_yaml(),
                questions: [blocks.questions, unread_files(analysis)].concat(),
                stages,
            }
        })
    }

    /// How many needs have this status, over all stages.
    pub fn count(&self, status: Status) -> usize {
        needs_of(&self.stages).filter(|need| need.status == status).count()
    }
}

fn needs_of(stages: &[StageNeeds]) -> impl Iterator<Item = &Need> {
    stages.iter().flat_map(|stage| &stage.needs)
}

/// A question for each file that may hide a need.
fn unread_files(analysis: &Analysis<'_>) -> Vec<String> {
    let questions = analysis.repo.problems().into_iter().map(|(path, problem)| {
        format!("`{}` {problem}. Does it hide a need?", analysis.repo.display(&path))
    });
    questions.map(|it| mask_credentials(&it).into_owned()).collect()
}

fn unused_domains(analysis: &Analysis<'_>, stages: &[StageNeeds]) -> Vec<String> {
    let (mut patterns, mut used) = (Vec::new(), HashSet::new());
    for (stage, found) in analysis.plan.stages.iter().zip(stages) {
        let is_sandboxed = |need: &&Need| need.kind == Kind::Network && need.phase.is_sandboxed();
        let hosts: Vec<&Need> = found.needs.iter().filter(is_sandboxed).collect();
        let network = analysis.plan.policy(stage).network();
        for pattern in network.into_iter().flat_map(|it| it.domains()).map(|it| it.as_str()) {
            patterns.push(pattern);
            if hosts.iter().any(|host| domain_matches(pattern, &host.name)) {
                used.insert(pattern);
            }
        }
    }
    let unused = patterns.into_iter().filter(|it| !used.contains(it));
    distinct(unused.map(|pattern| mask_credentials(pattern).into_owned()))
}

/// The first of each set of equal items, in order.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
