//! Runs the rules, and turns their drafts into the findings of a report.

use std::collections::BTreeSet;

use super::draft::{Draft, Findings};
use super::{Rule, meta};
use crate::analysis::{Analysis, Worktree, grouped};
use crate::plan::{Ignores, path_fault};
use crate::{Finding, Severity, mask_credentials};

pub(crate) fn check(analysis: &Analysis<'_>) -> Vec<Finding> {
    let mut ignores = Ignores::of(analysis.plan);
    let mut found: Vec<(&'static Rule, Draft)> = Vec::new();
    for rule in Rule::all().filter(|rule| rule.runs_under(analysis.config)) {
        found.extend(drafts(rule, analysis, &mut ignores).into_iter().map(|draft| (rule, draft)));
    }
    drop_explained(&mut found);
    let mut findings: Vec<Finding> =
        found.into_iter().map(|(rule, draft)| finish(draft, rule, analysis)).collect();
    findings.sort_by_key(|finding| (finding.severity, finding.span.start));
    findings
}

/// What `rule` finds and no comment hides, each with the severity that it is reported at.
pub(super) fn drafts(rule: &Rule, analysis: &Analysis<'_>, ignores: &mut Ignores) -> Vec<Draft> {
    if analysis.plan.entry.is_none() && !judges_any_file(rule) {
        return Vec::new();
    }
    let mut findings = Findings::default();
    if rule.id == meta::UNUSED_IGNORE.id {
        meta::report_unused(ignores, analysis, &mut findings);
    }
    (rule.check)(analysis, &mut findings);
    if rule.rests_on_working_dir {
        drop_follow_ups(&mut findings.drafts, analysis);
    }
    let group = rule.group();
    merged(findings.drafts)
        .filter(|draft| !ignores.hide(rule.id, group, draft.span))
        .map(|draft| Draft { severity: Some(severity(&draft, rule, analysis)), ..draft })
        .collect()
}

fn severity(draft: &Draft, rule: &Rule, analysis: &Analysis<'_>) -> Severity {
    let is_lenient = rule.lenient_in_version_1 && analysis.plan.is_version_1();
    let gravest = if is_lenient { Severity::Warning } else { Severity::Error };
    let own = draft.severity.unwrap_or(rule.severity).max(gravest);
    analysis.config.severities.get(rule.id).copied().unwrap_or(own)
}

/// Drops each draft whose cause another one reports.
fn drop_explained(found: &mut Vec<(&'static Rule, Draft)>) {
    let starts: BTreeSet<_> =
        found.iter().map(|(rule, it)| (rule.id, it.span.start, it.severity)).collect();
    found.retain(|(_, draft)| {
        !draft.causes.iter().any(|&(id, span)| {
            let mut causes = starts.range((id, span.start, None)..(id, span.end + 1, None));
            causes.any(|(.., severity)| *severity <= draft.severity)
        })
    });
}

/// Drops what concerns only stages whose `working_dir` has a finding of its own.
fn drop_follow_ups(drafts: &mut Vec<Draft>, analysis: &Analysis<'_>) {
    let (plan, worktree) = (analysis.plan, Worktree::of(analysis));
    let has_folder = |index: usize| {
        let stage = &plan.stages[index];
        path_fault(stage.folder()).is_none() && worktree.has_folder(stage)
    };
    drafts.retain(|draft| match draft.stages.is_empty() {
        true => plan.stage_at(draft.span.start).is_none_or(|stage| has_folder(stage.index)),
        false => draft.stages.iter().copied().any(has_folder),
    });
}

/// Most rules have nothing to say of a file without a `loom` table.
fn judges_any_file(rule: &Rule) -> bool {
    rule.reads_the_file() || super::schema::KEY_RULES.contains(&rule.id)
}

fn merged(drafts: Vec<Draft>) -> impl Iterator<Item = Draft> {
    grouped(drafts, |draft| (draft.span, draft.message.clone())).into_iter().filter_map(|equal| {
        equal.into_iter().reduce(|mut first, next| {
            first.stages.extend(next.stages);
            first
        })
    })
}

fn finish(mut draft: Draft, rule: &'static Rule, analysis: &Analysis<'_>) -> Finding {
    let plan = analysis.plan;
    let enclosing_stage = plan.stage_at(draft.span.start);
    if draft.stages.is_empty() {
        draft.stages(enclosing_stage);
    }
    draft.stages.sort_unstable();
    draft.stages.dedup();

    mask(&mut draft);
    Finding {
        rule,
        severity: draft.severity.unwrap_or(rule.severity),
        message: draft.message,
        help: draft.help,
        span: draft.span,
        enclosing_stage: enclosing_stage.map(|stage| stage.label.clone()),
        stages: draft.stages.iter().map(|&index| plan.stages[index].label.clone()).collect(),
        hosts: draft.hosts,
        related: draft.related,
        fix: draft.fix.and_then(|fix| fix.vetted(plan)),
    }
}

fn mask(draft: &mut Draft) {
    let related = draft.related.iter_mut().map(|related| &mut related.message);
    let title = draft.fix.as_mut().map(|fix| &mut fix.title);
    for text in related.chain(title).chain(&mut draft.help).chain([&mut draft.message]) {
        *text = mask_credentials(text).into_owned();
    }
}
