//! Code actions: each fix, all safe fixes, and ignore comments.

use loom_verify::{Finding, Fix, Safety, Span};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionResponse, CodeActionTriggerKind,
    Diagnostic, Range,
};

use super::diagnostics::Converter;
use super::edits;
use crate::lines::Lines;
use crate::workspace::Snapshot;

pub(crate) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.loom-plan");

pub(crate) fn at(plan: &Snapshot, range: Range, context: &CodeActionContext) -> CodeActionResponse {
    let lines = plan.lines();
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX, context) {
        actions.extend(quick_fixes(plan, &lines, lines.span(range)));
    }
    // Editors ask at each move of the cursor, and then show no source action.
    let is_unasked =
        context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if is_wanted(&FIX_ALL, context) && !is_unasked {
        actions.extend(fix_all(plan, &lines));
    }
    actions.into_iter().map(Into::into).collect()
}

/// Kinds form a tree: `source.fixAll` asks for ours too.
fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let covers = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

fn quick_fixes(plan: &Snapshot, lines: &Lines<'_>, span: Span) -> Vec<CodeAction> {
    let report = plan.verify();
    let meets = |it: &&Finding| it.span.start <= span.end && span.start <= it.span.end;
    let findings: Vec<&Finding> = report.findings.iter().filter(meets).collect();
    let mut converter = Converter::new(plan);
    let mut actions: Vec<CodeAction> = Vec::new();
    for finding in findings {
        let Some(fix) = &finding.fix else { continue };
        actions.push(quick_fix(plan, lines, fix, converter.diagnostic(finding)));
    }
    actions
}

fn quick_fix(plan: &Snapshot, lines: &Lines<'_>, fix: &Fix, diagnostic: Diagnostic) -> CodeAction {
    let is_safe = fix.safety == Safety::Safe;
    CodeAction {
        title: format!("{}{}", fix.title, if is_safe { "" } else { " (changes the check)" }),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic]),
        edit: Some(edits::of(plan, lines, &fix.edits)),
        is_preferred: Some(is_safe),
        ..Default::default()
    }
}

fn fix_all(plan: &Snapshot, lines: &Lines<'_>) -> Option<CodeAction> {
    let fixed =
        loom_verify::fix(&plan.document.file, &plan.project.repo, &plan.config, Safety::Safe);
    (!fixed.applied.is_empty()).then(|| CodeAction {
        title: "Make all safe fixes".to_owned(),
        kind: Some(FIX_ALL),
        edit: Some(edits::towards(plan, lines, fixed.report.file.text())),
        ..Default::default()
    })
}
