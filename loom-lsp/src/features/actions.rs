//! Code actions: each fix, all safe fixes, ignore comments, and a first text for an empty plan.

use loom_verify::{Finding, Fix, Safety, Span, ide};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionResponse,
    CodeActionTriggerKind, Command, Diagnostic, Range,
};

use super::diagnostics::{self, Converter};
use super::edits;
use crate::capabilities::{APPLY_EDIT, FIX_ALL};
use crate::line_index::LineIndex;
use crate::workspace::Snapshot;

/// A selection of the whole plan would otherwise give a menu that nobody can read.
const MOST_FINDINGS: usize = 50;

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
        let is_named = context.only.iter().flatten().any(|kind| *kind == FIX_ALL);
        actions.extend(fix_all(plan, &lines, is_named));
    }
    let convert = if plan.support.takes_action_literals { Into::into } else { as_command };
    actions.into_iter().map(convert).collect()
}

fn as_command(action: CodeAction) -> CodeActionOrCommand {
    Command::new(action.title, APPLY_EDIT.to_owned(), Some(vec![serde_json::json!(action.edit)]))
        .into()
}

/// Kinds form a tree: `source.fixAll` asks for ours too.
fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let covers = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

/// The fixes of the findings at `span`, and then their ignore comments.
fn quick_fixes(plan: &Snapshot, lines: &LineIndex<'_>, span: Span) -> Vec<CodeAction> {
    if let Some(fix) = ide::scaffold(plan.file(), plan.repo(), &plan.config) {
        return vec![quick_fix(plan, lines, &fix, diagnostics::empty_plan())];
    }
    let report = plan.verify();
    let meets = |it: &&Finding| it.span.start <= span.end && span.start <= it.span.end;
    let mut converter = Converter::new(plan);
    let (mut actions, mut ignores) = (Vec::new(), Vec::new());
    for finding in report.findings.iter().filter(meets).take(MOST_FINDINGS) {
        let diagnostic = converter.diagnostic(finding);
        let action = |fix: &Fix| quick_fix(plan, lines, fix, diagnostic.clone());
        actions.extend(finding.fix.as_ref().map(action));
        let comment = ide::ignore_comment(plan.file(), finding);
        ignores.extend(comment.map(|fix| CodeAction { is_preferred: None, ..action(&fix) }));
    }
    distinct(actions.into_iter().chain(ignores))
}

/// Several findings may have one cure.
fn distinct(actions: impl Iterator<Item = CodeAction>) -> Vec<CodeAction> {
    let mut kept: Vec<CodeAction> = Vec::new();
    for action in actions {
        match kept.iter_mut().find(|it| it.edit == action.edit) {
            Some(same) => same
                .diagnostics
                .get_or_insert_default()
                .extend(action.diagnostics.unwrap_or_default()),
            None => kept.push(action),
        }
    }
    kept
}

fn quick_fix(
    plan: &Snapshot,
    lines: &LineIndex<'_>,
    fix: &Fix,
    diagnostic: Diagnostic,
) -> CodeAction {
    let is_safe = fix.safety == Safety::Safe;
    CodeAction {
        title: format!("{}{}", fix.title, if is_safe { "" } else { " (unsafe fix)" }),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic]),
        edit: Some(edits::of(plan, lines, &fix.edits)),
        is_preferred: Some(is_safe),
        ..Default::default()
    }
}

/// People turn on `source.fixAll` for other linters, so a grant needs our kind to be named.
fn fix_all(plan: &Snapshot, lines: &LineIndex<'_>, may_grant: bool) -> Option<CodeAction> {
    let (file, repo, config) = (plan.file(), plan.repo(), &plan.config);
    let (title, fixed) = if may_grant {
        ("Make all safe fixes", loom_verify::fix(file, repo, config, Safety::Safe))
    } else {
        ("Make the safe fixes that grant nothing", ide::fix_without_grants(file, repo, config))
    };
    (!fixed.applied.is_empty()).then(|| CodeAction {
        title: title.to_owned(),
        kind: Some(FIX_ALL),
        edit: Some(edits::towards(plan, lines, fixed.report.file.text())),
        ..Default::default()
    })
}
