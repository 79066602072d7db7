//! Where the closing stages stand among the others, and the edits that put them last.

use crate::analysis::Analysis;
use crate::edit::{self, Edit, Fix, NewValue};
use crate::plan::{Plan, Stage, StageType};
use crate::tools::Packages;
use crate::wording::all_of;

const VERIFY: StageType = StageType::IntegrationVerify;
const DISTILL: StageType = StageType::KnowledgeDistill;

/// Whether every stage could be read, and there is one.
pub(super) fn is_whole(plan: &Plan) -> bool {
    !plan.stages.is_empty() && !plan.stages.entry.iter().any(|it| plan.is_damaged(it.span()))
}

/// Whether the order is the one that the author meant: no dependency is mistyped or circular.
pub(super) fn is_settled(plan: &Plan) -> bool {
    let is_placed = |stage: &Stage| {
        plan.graph.level(stage.index).is_some()
            && plan.graph.index_of(&stage.label) == Some(stage.index)
            && stage.dependencies.iter().all(|id| plan.stage(id).is_some())
    };
    is_whole(plan) && plan.stages.iter().all(is_placed)
}

pub(super) fn only_distill_stage(plan: &Plan) -> Option<&Stage> {
    let mut stages = plan.stages_of(DISTILL);
    stages.next().filter(|_| stages.next().is_none())
}

/// Adds a knowledge-distill stage, after an integration-verify stage if that is lacking too.
pub(super) fn add_closing_stages(analysis: &Analysis<'_>, needs_verify: bool) -> Option<Fix> {
    let plan = analysis.plan;
    let last = last_of(plan, &plan.stages.iter().collect::<Vec<_>>());
    let (kinds, stages) = if needs_verify {
        let verify = verify_stage(analysis, &last)?;
        (&[VERIFY, DISTILL][..], vec![verify, edit::distill_stage(&[VERIFY.as_str()])])
    } else {
        (&[DISTILL][..], vec![edit::distill_stage(&last)])
    };
    add_stages(plan, kinds, stages, Vec::new())
}

/// Adds an integration-verify stage in front of `distill`.
pub(super) fn add_verify_stage(analysis: &Analysis<'_>, distill: &Stage) -> Option<Fix> {
    let plan = analysis.plan;
    if !plan.graph.dependents(distill.index).is_empty() {
        return None;
    }
    let others: Vec<&Stage> = plan.stages.iter().filter(|it| it.index != distill.index).collect();
    let stage = verify_stage(analysis, &last_of(plan, &others))?;
    add_stages(plan, &[VERIFY], vec![stage], add_dependencies(plan, distill, &[VERIFY.as_str()])?)
}

/// Makes `closing` wait for `stages`, unless that would close a cycle.
pub(super) fn put_after(plan: &Plan, closing: &Stage, stages: &[&Stage]) -> Option<Fix> {
    if plan.graph.ancestors_of(stages.iter().map(|stage| stage.index))[closing.index] {
        return None;
    }
    let last = last_of(plan, stages);
    let title = format!("Make `{}` depend on {}", closing.label, all_of(&last));
    Some(Fix::safe(title, add_dependencies(plan, closing, &last)?))
}

/// The ids of those of `stages` that none of the others waits for.
fn last_of<'a>(plan: &Plan, stages: &[&'a Stage]) -> Vec<&'a str> {
    let is_awaited = plan.graph.ancestors_of(stages.iter().map(|stage| stage.index));
    stages.iter().filter(|stage| !is_awaited[stage.index]).map(|it| it.label.as_str()).collect()
}

fn verify_stage(analysis: &Analysis<'_>, dependencies: &[&str]) -> Option<NewValue> {
    let suites = Packages::of(analysis.repo).full_suites();
    (!suites.is_empty()).then(|| edit::verify_stage(dependencies, &suites))
}

fn add_stages(
    plan: &Plan,
    kinds: &[StageType],
    stages: Vec<NewValue>,
    mut edits: Vec<Edit>,
) -> Option<Fix> {
    let ids = || kinds.iter().map(|kind| kind.as_str());
    if !is_settled(plan) || ids().any(|id| plan.stage(id).is_some()) {
        return None;
    }
    edits.extend(edit::extend_list(plan, &plan.stages.entry.as_ref()?.value, &[], stages)?);
    // The criteria of an integration-verify stage are a guess, and run the project's code.
    Some(Fix::safe(format!("Add {}", all_of(ids())), edits).safe_only_if(!kinds.contains(&VERIFY)))
}

fn add_dependencies(plan: &Plan, stage: &Stage, ids: &[&str]) -> Option<Vec<Edit>> {
    let ids = ids.iter().copied().map(NewValue::text).collect();
    edit::extend_list(plan, &stage.node, &["dependencies"], ids)
}
