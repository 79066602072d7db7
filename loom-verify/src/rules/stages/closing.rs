//! A plan ends by verifying the whole, and then by recording what was learnt.

use crate::analysis::Analysis;
use crate::edit::{self, Edit, Fix, NewValue};
use crate::plan::{Plan, Stage, StageType};
use crate::rules::{Example, Findings, Rule};
use crate::tools::Packages;
use crate::wording::all_of;

const VERIFY: StageType = StageType::IntegrationVerify;
const DISTILL: StageType = StageType::KnowledgeDistill;

const GO_MODULE: &[(&str, &str)] = &[("go.mod", "module example.com/shop\n")];
const CLOSED: Example = Example::plan(
    "stages:
  - {id: api, name: API, working_dir: .}
  - {id: integration-verify, name: Verify, working_dir: ., dependencies: [api]}
  - {id: knowledge-distill, name: Distill, working_dir: ., dependencies: [integration-verify]}",
);

pub(super) const DISTILL_COUNT: Rule = Rule {
    id: "distill-count",
    lenient_in_version_1: true,
    fixable: true,
    summary: "The plan lacks its closing stages, or has several knowledge-distill stages",
    explanation: "A plan ends with an integration-verify stage and then exactly one \
        knowledge-distill stage. The fix adds what is missing. The integration-verify stage \
        gets each package's full test suite as a criterion, so a repository without a known runner, \
        a `test` script or a `make test` gets no fix.",
    bad: Example::plan("stages:\n  - {id: api, name: API, working_dir: .}").with_files(GO_MODULE),
    good: CLOSED,
    check: distill_count,
    ..Rule::ERROR
};

fn distill_count(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let distills: Vec<&Stage> = plan.stages_of(DISTILL).collect();
    match distills[..] {
        [] if is_whole(plan) => report_missing(analysis, findings),
        [first, second, ..] => {
            findings
                .add(second.span(), "loom takes exactly one knowledge-distill stage")
                .stages(distills)
                .help("merge them, or give the others another `stage_type`")
                .related(plan.file.place(first.span()), "the first one");
        }
        _ => {}
    }
}

fn report_missing(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let needs_verify = plan.stages_of(VERIFY).next().is_none() && !unverified(plan).is_empty();
    let (missing, help) = if needs_verify {
        (
            "two closing stages",
            "add an `integration-verify` stage that runs the full test suite after the others, \
             and then a `knowledge-distill` stage",
        )
    } else {
        ("closing knowledge-distill stage", "add a `knowledge-distill` stage after all the others")
    };
    findings
        .add(plan.stages.key().unwrap_or(plan.span()), format!("the plan lacks its {missing}"))
        .help(help)
        .fix(add_closing_stages(analysis, needs_verify));
}

pub(super) const STAGE_NOT_VERIFIED: Rule = Rule {
    id: "stage-not-verified",
    lenient_in_version_1: true,
    fixable: true,
    summary: "No integration-verify stage follows a standard stage",
    explanation: "Its work would be merged without the full suite having run on it. A plan that \
        lacks both closing stages gets only `distill-count`.",
    bad: Example::plan(
        "stages:
  - {id: api, name: API, working_dir: .}
  - {id: integration-verify, name: Verify, working_dir: .}",
    ),
    good: CLOSED,
    check: stage_not_verified,
    ..Rule::ERROR
};

fn stage_not_verified(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let stages = unverified(plan);
    let Some(first) = stages.first().filter(|_| is_settled(plan)) else { return };
    let verify = plan.stages_of(VERIFY).last();
    let (help, fix) = match (verify, plan.stages_of(DISTILL).next()) {
        (Some(verify), _) => (depend_on_them(verify), put_after(plan, verify, &stages)),
        (None, Some(distill)) => (
            format!("add one that runs the full test suite, in front of `{}`", distill.label),
            add_verify_stage(analysis, distill),
        ),
        (None, None) => return,
    };
    let message = format!("no integration-verify stage follows {}", labels(&stages));
    findings.add(first.span(), message).stages(stages).help(help).fix(fix);
}

fn unverified(plan: &Plan) -> Vec<&Stage> {
    let verifiers = plan.stages_of(VERIFY).map(|stage| stage.index);
    let is_verified = plan.graph.ancestors_of(verifiers);
    plan.stages_of(StageType::Standard).filter(|stage| !is_verified[stage.index]).collect()
}

pub(super) const STAGE_NOT_DISTILLED: Rule = Rule {
    id: "stage-not-distilled",
    lenient_in_version_1: true,
    fixable: true,
    summary: "The knowledge-distill stage does not wait for a stage",
    explanation: "What that stage learns would go unrecorded. The knowledge-distill stage must \
        follow every other stage, directly or not.",
    bad: Example::plan(
        "stages:
  - {id: integration-verify, name: Verify, working_dir: .}
  - {id: knowledge-distill, name: Distill, working_dir: .}",
    ),
    good: CLOSED,
    check: stage_not_distilled,
    ..Rule::ERROR
};

fn stage_not_distilled(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let distill = only_distill_stage(plan).filter(|_| is_settled(plan));
    let Some(distill) = distill else { return };
    let is_before = plan.graph.ancestors_of([distill.index]);
    // Those that follow it are `distill-has-dependents`.
    let is_after = plan.graph.descendants_of([distill.index]);
    let is_apart = |index: usize| !(is_before[index] || is_after[index] || index == distill.index);
    let stages: Vec<&Stage> = plan.stages.iter().filter(|stage| is_apart(stage.index)).collect();
    if let Some(first) = stages.first() {
        findings
            .add(first.span(), format!("`{}` does not wait for {}", distill.label, labels(&stages)))
            .help(depend_on_them(distill))
            .fix(put_after(plan, distill, &stages))
            .stages(stages);
    }
}

pub(super) const DISTILL_HAS_DEPENDENTS: Rule = Rule {
    id: "distill-has-dependents",
    lenient_in_version_1: true,
    summary: "A stage follows the knowledge-distill stage",
    explanation: "What that stage learns would go unrecorded. The knowledge-distill stage must \
        be the last.",
    bad: Example::plan(
        "stages:
  - {id: knowledge-distill, name: Distill, working_dir: .}
  - {id: docs, name: Docs, working_dir: ., dependencies: [knowledge-distill]}",
    ),
    good: CLOSED,
    check: distill_has_dependents,
    ..Rule::ERROR
};

fn distill_has_dependents(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let Some(distill) = only_distill_stage(plan) else { return };
    for stage in plan.graph.dependents(distill.index).iter().map(|&index| &plan.stages[index]) {
        for id in stage.dependencies.iter().filter(|id| id.as_str() == distill.label) {
            findings
                .add(id.span, format!("`{}` follows `{id}`, which must be last", stage.label))
                .help("turn the dependency round");
        }
    }
}

fn depend_on_them(closing: &Stage) -> String {
    format!("add to the `dependencies` of `{}`, or of a stage before it", closing.label)
}

fn labels(stages: &[&Stage]) -> String {
    all_of(stages.iter().map(|stage| &stage.label))
}

/// Whether every stage could be read, and there is one.
pub(super) fn is_whole(plan: &Plan) -> bool {
    !plan.stages.is_empty() && !plan.stages.entry.iter().any(|it| plan.is_damaged(it.span()))
}

/// Whether the order is the one that the author meant: no dependency is mistyped or circular.
fn is_settled(plan: &Plan) -> bool {
    let is_placed = |stage: &Stage| {
        plan.graph.level(stage.index).is_some()
            && plan.graph.index_of(&stage.label) == Some(stage.index)
            && stage.dependencies.iter().all(|id| plan.stage(id).is_some())
    };
    is_whole(plan) && plan.stages.iter().all(is_placed)
}

fn only_distill_stage(plan: &Plan) -> Option<&Stage> {
    let mut stages = plan.stages_of(DISTILL);
    stages.next().filter(|_| stages.next().is_none())
}

/// Adds a knowledge-distill stage, after an integration-verify stage if that is lacking too.
fn add_closing_stages(analysis: &Analysis<'_>, needs_verify: bool) -> Option<Fix> {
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
fn add_verify_stage(analysis: &Analysis<'_>, distill: &Stage) -> Option<Fix> {
    let plan = analysis.plan;
    if !plan.graph.dependents(distill.index).is_empty() {
        return None;
    }
    let others: Vec<&Stage> = plan.stages.iter().filter(|it| it.index != distill.index).collect();
    let stage = verify_stage(analysis, &last_of(plan, &others))?;
    let edits = edit::add_to_stage(plan, distill, "dependencies", &[VERIFY.as_str()])?;
    add_stages(plan, &[VERIFY], vec![stage], edits)
}

/// Makes `closing` wait for `stages`, unless that would close a cycle.
fn put_after(plan: &Plan, closing: &Stage, stages: &[&Stage]) -> Option<Fix> {
    if plan.graph.ancestors_of(stages.iter().map(|stage| stage.index))[closing.index] {
        return None;
    }
    let last = last_of(plan, stages);
    let title = format!("Make `{}` depend on {}", closing.label, all_of(&last));
    Some(Fix::safe(title, edit::add_to_stage(plan, closing, "dependencies", &last)?))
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
