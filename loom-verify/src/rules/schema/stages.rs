//! A stage's settings.

use std::collections::HashSet;

use crate::analysis::Analysis;
use crate::document::Value;
use crate::edit::{self, Edit};
use crate::plan::{List, Plan, Str};
use crate::rules::{Example, Findings, Rule};

const LOWEST_CEILING: i64 = 60_000;
const LONGEST_DEFERRAL: usize = 300;

pub(super) const NO_STAGES: Rule = Rule {
    id: "no-stages",
    summary: "A plan without stages",
    explanation: "There is nothing to run, so loom refuses the plan.",
    bad: Example::plan("stages: []"),
    good: Example::plan("stages:\n  - {id: api, name: API, working_dir: .}"),
    check: no_stages,
    ..Rule::ERROR
};

fn no_stages(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let Some(entry) = &plan.stages.entry else { return };
    let is_empty = entry.value.is_null() || is_written_empty(&plan.stages);
    if is_empty && !plan.is_damaged(entry.span()) {
        findings
            .refuse(entry.key.span, "there is no stage")
            .help("add one with `id`, `name` and `working_dir`");
    }
}

pub(super) const EMPTY_STAGE_NAME: Rule = Rule {
    id: "empty-stage-name",
    fixable: true,
    summary: "A stage's `name` is empty",
    explanation: "loom refuses the plan. The fix uses the stage's id.",
    bad: Example::stage("name: \"\""),
    good: Example::stage("name: Checkout API"),
    check: empty_stage_name,
    ..Rule::ERROR
};

fn empty_stage_name(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in &analysis.plan.stages {
        if let Some(name) = stage.name.as_ref().filter(|name| name.is_empty()) {
            let edit = stage.id.as_ref().and_then(|id| edit::rewrite(name, id));
            findings
                .refuse(name.span, "the stage's name is empty")
                .help("give it a title")
                .safe_fix(format!("Name the stage `{}`", stage.label), edit);
        }
    }
}

pub(super) const INVALID_IMPLEMENTERS: Rule = Rule {
    id: "invalid-implementers",
    fixable: true,
    summary: "`implementers` is empty or repeats itself",
    explanation: "loom refuses the plan. Without the key, a stage gets `[claude]`.",
    bad: Example::stage("implementers: [codex, codex]"),
    good: Example::stage("implementers: [claude, codex]"),
    check: invalid_implementers,
    ..Rule::ERROR
};

fn invalid_implementers(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in &plan.stages {
        refuse_blanks_and_repeats(plan, &stage.implementers, findings);
        let emptied = stage.implementers.key().filter(|_| is_written_empty(&stage.implementers));
        if let Some(key) = emptied {
            let removal = edit::remove_entry(plan, &stage.node, "implementers");
            findings
                .refuse(key, "`implementers` is empty")
                .help("leave the key out to get `[claude]`")
                .safe_fix("Remove `implementers`", removal);
        }
    }
}

pub(super) const INVALID_SKILL_LIST: Rule = Rule {
    id: "invalid-skill-list",
    fixable: true,
    summary: "A blank or repeated name in `skills`",
    explanation: "loom refuses the plan.",
    bad: Example::stage("skills: [loom-auth, loom-auth]"),
    good: Example::stage("skills: [loom-auth]"),
    check: invalid_skill_list,
    ..Rule::ERROR
};

fn invalid_skill_list(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in &analysis.plan.stages {
        refuse_blanks_and_repeats(analysis.plan, &stage.skills, findings);
    }
}

pub(super) const INVALID_CONSUMER_DEFERRED: Rule = Rule {
    id: "invalid-consumer-deferred",
    summary: "`consumer_deferred` is not one short line",
    explanation: "Once it is trimmed, the reason must have 1 to 300 bytes and no line break or \
        other control character.",
    bad: Example::stage("consumer_deferred: |\n  The billing plan\n  calls it."),
    good: Example::stage("consumer_deferred: The billing plan calls it."),
    check: invalid_consumer_deferred,
    ..Rule::ERROR
};

fn invalid_consumer_deferred(analysis: &Analysis<'_>, findings: &mut Findings) {
    for reason in analysis.plan.stages.iter().flat_map(|stage| &stage.consumer_deferred) {
        let fault = match reason.trim() {
            "" => "is blank",
            text if text.len() > LONGEST_DEFERRAL => "is too long",
            text if text.contains(char::is_control) => "has a line break or a control character",
            _ => continue,
        };
        findings.refuse(reason.span, format!("`consumer_deferred` {fault}")).help(format!(
            "say what will use the code, in one line of at most {LONGEST_DEFERRAL} bytes"
        ));
    }
}

pub(super) const CEILING_TOO_LOW: Rule = Rule {
    id: "ceiling-too-low",
    fixable: true,
    summary: "A context ceiling below 60,000 tokens",
    explanation: "loom refuses a lower `context_ceiling_tokens` or `subagent_ceiling_tokens`.",
    bad: Example::plan("context_ceiling_tokens: 8000"),
    good: Example::plan("context_ceiling_tokens: 200000"),
    check: ceiling_too_low,
    ..Rule::ERROR
};

fn ceiling_too_low(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let of_plan = [plan.context_ceiling_tokens, plan.subagent_ceiling_tokens];
    let of_stages = plan.stages.iter().map(|stage| stage.context_ceiling_tokens);
    let ceilings = of_plan.into_iter().chain(of_stages).flatten();
    for ceiling in ceilings.filter(|ceiling| (0..LOWEST_CEILING).contains(&ceiling.value)) {
        let edit = Edit::replace(ceiling.span, LOWEST_CEILING.to_string());
        findings
            .refuse(ceiling.span, format!("this ceiling is below {LOWEST_CEILING} tokens"))
            .help("raise it, or remove the key")
            .unsafe_fix(format!("Raise it to {LOWEST_CEILING}"), Some(edit));
    }
}

fn refuse_blanks_and_repeats(plan: &Plan, list: &List<Str>, findings: &mut Findings) {
    let mut seen: HashSet<&str> = HashSet::new();
    for name in list.iter().filter(|name| name.is_blank() || !seen.insert(name)) {
        let fault = if name.is_blank() { "blank" } else { "listed twice" };
        findings
            .refuse(name.span, format!("this name is {fault}"))
            .help("remove it")
            .safe_fix("Remove the name", edit::remove_item(plan, list, name));
    }
}

/// Whether it is `[]`, as opposed to absent or full of items that could not be read.
fn is_written_empty<T>(list: &List<T>) -> bool {
    let value = list.entry.as_ref().map(|entry| &*entry.value.value);
    matches!(value, Some(Value::List(items, _)) if items.is_empty())
}
