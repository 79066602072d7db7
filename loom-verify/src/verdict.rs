//! A report in the shape of loom's JSON. The order of the fields is loom's too.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::loom::{Bucket, Pass, is_plan_wide};
use crate::wording::all_of;
use crate::{Finding, Report, StageGraph, StageNode, mask_credentials};

#[derive(Default, Serialize)]
pub struct Verdict {
    pub plan: Heading,
    pub valid: bool,
    pub errors: Vec<VerdictError>,
    pub warnings: Warnings,
    pub notes: Vec<String>,
    #[serde(rename = "levels", serialize_with = "levels")]
    pub graph: StageGraph,
}

#[derive(Default, Serialize)]
pub struct Heading {
    /// None if the plan could not be loaded.
    pub id: Option<String>,
    pub name: Option<String>,
    pub source: String,
}

#[derive(Serialize)]
pub struct VerdictError {
    pub stage_id: Option<String>,
    pub message: String,
}

#[derive(Default, Serialize)]
pub struct Warnings {
    pub structural: Vec<String>,
    pub knowledge: Vec<String>,
    pub sandbox: Vec<String>,
    pub baseline: Vec<String>,
}

impl Verdict {
    pub fn of(report: &Report) -> Self {
        let mut verdict = Self::default();
        verdict.plan.source = report.file.path().to_string_lossy().into_owned();
        match load_failure(report) {
            Some(message) => verdict.errors.push(VerdictError { stage_id: None, message }),
            None => verdict.fill(report),
        }
        verdict
    }

    fn fill(&mut self, report: &Report) {
        let graph = StageGraph::of(&report.file);
        self.plan.id = report.file.path().file_stem().map(|stem| stem.to_string_lossy().into());
        self.plan.name = graph.name.as_deref().map(|name| mask_credentials(name).into());
        report.findings.iter().for_each(|finding| self.add(report, finding));
        self.notes.extend(report.notes.iter().cloned());
        self.valid = self.errors.is_empty();
        if !report
            .findings
            .iter()
            .any(|finding| Pass::Schema.fails_on(finding.rule.id(), finding.severity))
        {
            self.graph = graph;
        }
    }

    /// loom has one entry for a fault of the whole plan, or else one for each stage affected.
    fn add(&mut self, report: &Report, finding: &Finding) {
        let message = described(report, finding);
        let stages = if is_about_the_plan(finding) {
            vec![None]
        } else {
            finding.stages.iter().cloned().map(Some).collect()
        };
        let stages = stages.into_iter();
        let list = match Bucket::of(finding.rule.id(), finding.severity) {
            Bucket::Structural => &mut self.warnings.structural,
            Bucket::Knowledge => &mut self.warnings.knowledge,
            Bucket::Sandbox => &mut self.warnings.sandbox,
            Bucket::Baseline => &mut self.warnings.baseline,
            Bucket::Notes => &mut self.notes,
            Bucket::Errors => {
                let failure = |stage_id| VerdictError { stage_id, message: message.clone() };
                return self.errors.extend(stages.map(failure));
            }
        };
        list.extend(stages.map(|stage| match stage {
            Some(id) => format!("Stage '{id}': {message}"),
            None => message.clone(),
        }));
    }
}

impl Warnings {
    pub fn titled(&self) -> [(&'static str, &[String]); 4] {
        [
            ("Structural warnings", &self.structural),
            ("Knowledge warnings", &self.knowledge),
            ("Sandbox warnings", &self.sandbox),
            ("Baseline warnings", &self.baseline),
        ]
    }

    pub fn count(&self) -> usize {
        self.titled().iter().map(|(_, list)| list.len()).sum()
    }
}

/// loom gives one reason, however many there are.
fn load_failure(report: &Report) -> Option<String> {
    let mut faults = report
        .findings
        .iter()
        .filter(|finding| Pass::Load.fails_on(finding.rule.id(), finding.severity));
    let first = described(report, faults.next()?);
    Some(match faults.count() {
        0 => first,
        others => format!("{first}; `loom-plan verify` shows {others} more"),
    })
}

fn described(report: &Report, finding: &Finding) -> String {
    let help = finding.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    let line = report.file.position(finding.span.start).line;
    let affected = if is_about_the_plan(finding) && !finding.stages.is_empty() {
        format!("; it affects {}", all_of(&finding.stages))
    } else {
        String::new()
    };
    format!("{}{affected}{help} ({}, line {line})", finding.message, finding.rule.id())
}

fn levels<S: Serializer>(graph: &StageGraph, serializer: S) -> Result<S::Ok, S::Error> {
    let stage = |stage: &StageNode| {
        json!({
            "id": stage.id,
            "name": mask_credentials(&stage.name),
            "stage_type": stage.stage_type,
            "dependencies": stage.dependencies,
        })
    };
    let level = |level: &Vec<StageNode>| Value::from_iter(level.iter().map(stage));
    serializer.collect_seq(graph.levels.iter().map(level))
}

fn is_about_the_plan(finding: &Finding) -> bool {
    finding.enclosing_stage.is_none() || is_plan_wide(finding.rule.id())
}
