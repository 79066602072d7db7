//! Stage ids, and the dependencies that name them.

use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{Plan, Stage, Str, id_fault};
use crate::rules::{Example, Findings, Rule};
use crate::wording::{closest, is_sure_slip};

/// Beyond this many unknown ids, comparing each with every stage would take too long.
const MOST_SUGGESTIONS: usize = 50;
const MOST_STAGES_NAMED: usize = 10;

const TWO_STAGES: Example = Example::plan(
    "stages:
  - {id: schema, name: Schema, working_dir: .}
  - {id: api, name: API, working_dir: ., dependencies: [schema]}",
);

pub(super) const INVALID_STAGE_ID: Rule = Rule {
    id: "invalid-stage-id",
    summary: "A stage id that loom refuses",
    explanation: "An id names a folder and a branch. It has 1 to 128 ASCII letters, digits, `-` \
        and `_`, does not start with two digits and a dash, and is no device name of Windows.",
    bad: Example::stage("id: 03-api"),
    good: Example::stage("id: api"),
    check: invalid_stage_id,
    ..Rule::ERROR
};

fn invalid_stage_id(analysis: &Analysis<'_>, findings: &mut Findings) {
    for id in analysis.plan.stages.iter().filter_map(|stage| stage.id.as_ref()) {
        if let Some(fault) = id_fault(id) {
            findings.add(id.span, format!("loom refuses this stage id: {fault}"));
        }
    }
}

pub(super) const DUPLICATE_STAGE_ID: Rule = Rule {
    id: "duplicate-stage-id",
    summary: "Two stages have the same id",
    explanation: "loom refuses the plan, without saying which id is repeated.",
    bad: Example::plan(
        "stages:\n  - {id: api, name: Schema, working_dir: .}\n  - {id: api, name: API, working_dir: .}",
    ),
    good: TWO_STAGES,
    check: duplicate_stage_id,
    ..Rule::ERROR
};

fn duplicate_stage_id(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in &plan.stages {
        let first = stage.id.as_ref().and_then(|id| plan.stage(id));
        if let Some(first) = first.filter(|first| first.index != stage.index) {
            findings
                .refuse(stage.span(), format!("an earlier stage has the id `{}`", stage.label))
                .help("give each stage an id of its own")
                .related(plan.file.place(first.span()), "first used here");
        }
    }
}

pub(super) const INVALID_DEPENDENCY_ID: Rule = Rule {
    id: "invalid-dependency-id",
    summary: "A dependency that cannot be a stage id",
    explanation: "Dependencies name stages by `id`, never by `name`.",
    bad: Example::stage("dependencies: [Database setup]"),
    good: TWO_STAGES,
    check: invalid_dependency_id,
    ..Rule::ERROR
};

fn invalid_dependency_id(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, id) in dependencies(analysis.plan) {
        if let Some(fault) = id_fault(id) {
            let draft = findings.add(id.span, format!("loom refuses this dependency: {fault}"));
            draft.help("name the stage by its `id`");
            if let Some(stage) = analysis.plan.stage(id) {
                draft.unless(INVALID_STAGE_ID.id, stage.span());
            }
        }
    }
}

pub(super) const UNKNOWN_DEPENDENCY: Rule = Rule {
    id: "unknown-dependency",
    fixable: true,
    summary: "A dependency that names no stage",
    explanation: "loom refuses the plan. The fix is safe only for a slip: `stage-2` is no slip for \
        `stage-1`.",
    bad: Example::plan(
        "stages:
  - {id: schema, name: Schema, working_dir: .}
  - {id: api, name: API, working_dir: ., dependencies: [shema]}",
    ),
    good: TWO_STAGES,
    check: unknown_dependency,
    ..Rule::ERROR
};

fn unknown_dependency(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    if plan.stages.iter().any(|stage| stage.id.is_none() && plan.is_damaged(stage.node.span)) {
        return;
    }
    let unknown =
        dependencies(plan).filter(|(_, id)| id_fault(id).is_none() && plan.stage(id).is_none());
    for (count, (stage, id)) in unknown.enumerate() {
        let draft = findings.refuse(id.span, format!("no stage has the id `{id}`"));
        let others = plan.stages.iter().filter(|other| other.index != stage.index);
        let ids = others.filter_map(|other| other.id.as_ref()).map(|id| id.as_str());
        let meant = (count < MOST_SUGGESTIONS).then(|| closest(id, ids.clone())).flatten();
        // A stage that is listed as well, or that waits for this one, is not the one meant.
        let is_possible = |other: &Stage| {
            !plan.graph.dependencies(stage.index).contains(&other.index)
                && !plan.graph.ancestors_of([other.index])[stage.index]
        };
        match meant.filter(|meant| plan.stage(meant).is_some_and(is_possible)) {
            Some(meant) => draft
                .help(format!("did you mean `{meant}`?"))
                .safe_fix(format!("Rename `{id}` to `{meant}`"), edit::rewrite(id, meant))
                .safe_only_if(is_sure_slip(id, meant, ids)),
            None => draft.help("add that stage, or remove the dependency"),
        };
    }
}

pub(super) const SELF_DEPENDENCY: Rule = Rule {
    id: "self-dependency",
    summary: "A stage depends on itself",
    explanation: "It could never start, so loom refuses the plan.",
    bad: Example::stage("id: api\ndependencies: [api]"),
    good: TWO_STAGES,
    check: self_dependency,
    ..Rule::ERROR
};

fn self_dependency(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, id) in dependencies(analysis.plan).filter(|(stage, id)| stage.label == id.as_str()) {
        findings.refuse(id.span, format!("`{id}` depends on itself")).help("remove the dependency");
    }
}

pub(super) const DEPENDENCY_CYCLE: Rule = Rule {
    id: "dependency-cycle",
    summary: "Stages wait for each other",
    explanation: "None of them could start, so loom refuses the plan.",
    bad: Example::plan(
        "stages:
  - {id: schema, name: Schema, working_dir: ., dependencies: [api]}
  - {id: api, name: API, working_dir: ., dependencies: [schema]}",
    ),
    good: TWO_STAGES,
    check: dependency_cycle,
    ..Rule::ERROR
};

fn dependency_cycle(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for cycle in plan.graph.cycles() {
        let stages: Vec<&Stage> = cycle.iter().map(|&index| &plan.stages[index]).collect();
        let mut links =
            stages.iter().zip(stages.iter().cycle().skip(1)).filter_map(|(stage, next)| {
                Some((stage, stage.dependencies.iter().find(|id| id.as_str() == next.label)?))
            });
        let Some((first, start)) = links.next() else { continue };
        let mut route: Vec<&str> =
            stages.iter().take(MOST_STAGES_NAMED).map(|stage| stage.label.as_str()).collect();
        route.extend((stages.len() > MOST_STAGES_NAMED).then_some("..."));
        let message =
            format!("these stages wait for each other: {} -> {}", route.join(" -> "), first.label);
        let draft = findings.add(start.span, message).help("remove one of these dependencies");
        draft.stages(stages.iter().copied());
        for (stage, id) in links.take(MOST_STAGES_NAMED) {
            draft.related(plan.file.place(id.span), format!("`{}` waits for `{id}`", stage.label));
        }
    }
}

fn dependencies(plan: &Plan) -> impl Iterator<Item = (&Stage, &Str)> {
    plan.stages.iter().flat_map(|stage| stage.dependencies.iter().map(move |id| (stage, id)))
}
