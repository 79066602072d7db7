//! Stage ids: definition, references, rename, the outline and the graph.

use loom_verify::{Span, StageGraph, StageNode, ide};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::{
    DocumentSymbol, DocumentSymbolResponse, GotoDefinitionResponse, Location, Position,
    PrepareRenameResponse, SymbolInformation, SymbolKind, WorkspaceEdit,
};

use super::edits;
use crate::line_index::LineIndex;
use crate::workspace::Snapshot;

const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
const STAGE: SymbolKind = SymbolKind::MODULE;

pub(crate) fn definition(plan: &Snapshot, position: Position) -> Option<GotoDefinitionResponse> {
    let lines = plan.lines();
    let mentions = ide::mentions(plan.file(), lines.offset(position))?;
    Some(location(plan, &lines, mentions.definition).into())
}

pub(crate) fn references(
    plan: &Snapshot,
    position: Position,
    with_definition: bool,
) -> Option<Vec<Location>> {
    let lines = plan.lines();
    let mentions = ide::mentions(plan.file(), lines.offset(position))?;
    let spans =
        with_definition.then_some(mentions.definition).into_iter().chain(mentions.references);
    Some(spans.map(|span| location(plan, &lines, span)).collect())
}

pub(crate) fn prepare_rename(plan: &Snapshot, position: Position) -> Option<PrepareRenameResponse> {
    let lines = plan.lines();
    let mentions = ide::mentions(plan.file(), lines.offset(position))?;
    Some(PrepareRenameResponse::Range(lines.range(mentions.here)))
}

pub(crate) fn rename(plan: &Snapshot, position: Position, new: &str) -> Result<WorkspaceEdit> {
    let lines = plan.lines();
    match ide::rename(plan.file(), lines.offset(position), new) {
        Ok(changes) => Ok(edits::of(plan, &lines, &changes)),
        Err(reason) => Err(Error { code: REQUEST_FAILED, message: reason.into(), data: None }),
    }
}

#[expect(deprecated, reason = "neither type can be built without its `deprecated` field")]
pub(crate) fn outline(plan: &Snapshot) -> DocumentSymbolResponse {
    let (lines, stages) = (plan.lines(), ide::outline(plan.file()).into_iter());
    let nested = |stage: ide::Symbol| DocumentSymbol {
        name: stage.label,
        detail: stage.name,
        kind: STAGE,
        range: lines.range(stage.span),
        selection_range: lines.range(stage.focus),
        children: None,
        tags: None,
        deprecated: None,
    };
    let flat = |stage: ide::Symbol| SymbolInformation {
        name: stage.label,
        kind: STAGE,
        location: location(plan, &lines, stage.span),
        container_name: None,
        tags: None,
        deprecated: None,
    };
    if plan.support.nests_symbols {
        DocumentSymbolResponse::Nested(stages.map(nested).collect())
    } else {
        DocumentSymbolResponse::Flat(stages.map(flat).collect())
    }
}

pub(crate) fn stage_graph(plan: &Snapshot) -> Value {
    let graph = StageGraph::of(plan.file());
    let stage = |stage: &StageNode, is_blocked: bool| {
        json!({
            "id": stage.id,
            "name": stage.name,
            "stageType": stage.stage_type,
            "dependencies": stage.dependencies,
            "blocked": is_blocked,
        })
    };
    let ready = graph.levels.iter().flatten().map(|it| stage(it, false));
    ready.chain(graph.blocked.iter().map(|it| stage(it, true))).collect()
}

fn location(plan: &Snapshot, lines: &LineIndex<'_>, span: Span) -> Location {
    Location::new(plan.document.uri.clone(), lines.range(span))
}
