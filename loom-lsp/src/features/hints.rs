//! Hovers and inlay hints.

use loom_verify::ide;
use tower_lsp_server::ls_types::{Hover, HoverContents, InlayHint, Position, Range};

use super::markup;
use crate::workspace::Snapshot;

pub(crate) fn hover(plan: &Snapshot, position: Position) -> Option<Hover> {
    let lines = plan.lines();
    let hover = ide::hover(plan.file(), plan.repo(), &plan.config, lines.offset(position))?;
    let contents = HoverContents::Markup(markup(hover.markdown, plan.support.has_markdown_hovers));
    Some(Hover { contents, range: Some(lines.range(hover.span)) })
}

pub(crate) fn inlay_hints(plan: &Snapshot, range: Range) -> Vec<InlayHint> {
    let lines = plan.lines();
    let span = lines.span(range);
    let hints = ide::inlay_hints(plan.file(), plan.repo(), &plan.config).into_iter();
    let visible = hints.filter(|hint| (span.start..=span.end).contains(&hint.offset));
    let convert = |hint: ide::InlayHint| InlayHint {
        position: lines.position(hint.offset),
        label: hint.label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    visible.map(convert).collect()
}
