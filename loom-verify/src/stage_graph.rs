//! The public view of a plan's stages and of the order in which they can run.

use std::sync::Arc;

use crate::loom::Pass;
use crate::plan::{Plan, Stage};
use crate::{Config, Repo, Report, Severity, SourceFile, document, verify};

const DEPENDENCY_RULES: &[&str] =
    &["duplicate-stage-id", "unknown-dependency", "self-dependency", "dependency-cycle"];

/// A plan's stages, as far as they can be read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StageGraph {
    /// The plan's first heading, less a leading `Plan:`.
    pub name: Option<String>,
    /// The stages without dependencies, then those that wait only for these, and so on. Each level
    /// is sorted by id.
    pub levels: Vec<Vec<StageNode>>,
    /// The stages in a cycle or behind one, which can never start.
    pub blocked: Vec<StageNode>,
}

/// One stage of a [`StageGraph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageNode {
    /// Its id, or its number if it has none.
    pub id: String,
    /// Empty if it has none.
    pub name: String,
    /// As written, or else as loom detects it.
    pub stage_type: &'static str,
    /// The ids that it waits for, as written.
    pub dependencies: Vec<String>,
}

impl StageGraph {
    /// Reads the stages of a plan.
    pub fn of(file: &Arc<SourceFile>) -> Self {
        let plan = Plan::read(file);
        let mut graph = Self { name: document::title(file).map(str::to_owned), ..Self::default() };
        let mut stages: Vec<&Stage> = plan.stages.iter().collect();
        stages.sort_by_key(|stage| &stage.label);
        for stage in stages {
            graph.row(plan.graph.level(stage.index)).push(StageNode::of(stage));
        }
        graph
    }

    /// The findings that make a plan's graph wrong or incomplete.
    pub fn faults(file: &Arc<SourceFile>) -> Report {
        let rules = Pass::Load.rules().iter().chain(DEPENDENCY_RULES).copied();
        let config = Config { selected: Some(rules.collect()), ..Config::default() };
        let mut report = verify(file, &Repo::none(), &config);
        // A graph needs no repository, and no command to be followed.
        report.findings.retain(|finding| finding.severity == Severity::Error);
        report.notes.clear();
        report
    }

    fn row(&mut self, level: Option<usize>) -> &mut Vec<StageNode> {
        let Some(level) = level else { return &mut self.blocked };
        self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
        &mut self.levels[level]
    }
}

impl StageNode {
    fn of(stage: &Stage) -> Self {
        Self {
            id: stage.label.clone(),
            name: stage.name.as_ref().map(ToString::to_string).unwrap_or_default(),
            stage_type: stage.kind.as_str(),
            dependencies: stage.dependencies.iter().map(ToString::to_string).collect(),
        }
    }
}
