//! What the client and the server can do.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use crate::line_index::Encoding;

pub(crate) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.loom-plan");
/// The server's command that makes the edit in its argument.
pub(crate) const APPLY_EDIT: &str = "loom-plan.applyEdit";
/// The client's command that shows the choices at the cursor.
pub(crate) const SUGGEST: &str = "loom-plan.suggest";
const COMPLETION_TRIGGERS: [&str; 4] = [" ", "[", "{", "/"];

/// The client's capabilities that change our answers.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClientSupport {
    pub(crate) encoding: Encoding,
    pub(crate) takes_versioned_edits: bool,
    pub(crate) takes_snippets: bool,
    pub(crate) nests_symbols: bool,
    pub(crate) refreshes_inlay_hints: bool,
    /// Otherwise a code action is a command, which asks the server to make the edit.
    pub(crate) takes_action_literals: bool,
    pub(crate) has_markdown_hovers: bool,
    pub(crate) has_markdown_completions: bool,
    /// Whether it has the command [`SUGGEST`].
    pub(crate) suggests_on_command: bool,
}

impl ClientSupport {
    pub(crate) fn of(client: &ClientCapabilities) -> Self {
        let encodings = client.general.iter().flat_map(|general| &general.position_encodings);
        let takes_utf8 = encodings.flatten().any(|it| *it == PositionEncodingKind::UTF8);
        let json = serde_json::to_value(client).unwrap_or_default();
        let has = |path: &str| json.pointer(path) == Some(&Value::Bool(true));
        let lists = |path: &str, wanted: &str| {
            json.pointer(path)
                .and_then(Value::as_array)
                .is_some_and(|it| it.contains(&wanted.into()))
        };
        Self {
            takes_action_literals: json
                .pointer("/textDocument/codeAction/codeActionLiteralSupport")
                .is_some(),
            has_markdown_hovers: lists("/textDocument/hover/contentFormat", "markdown"),
            has_markdown_completions: lists(
                "/textDocument/completion/completionItem/documentationFormat",
                "markdown",
            ),
            suggests_on_command: lists("/experimental/commands", SUGGEST),
            encoding: if takes_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            takes_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            takes_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            refreshes_inlay_hints: has("/workspace/inlayHint/refreshSupport"),
        }
    }
}

pub(crate) fn of_server(client: ClientSupport) -> ServerCapabilities {
    let kinds = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
        ..Default::default()
    };
    let commands =
        ExecuteCommandOptions { commands: vec![APPLY_EDIT.to_owned()], ..Default::default() };
    ServerCapabilities {
        position_encoding: Some(match client.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(synchronisation().into()),
        workspace: Some(several_folders()),
        code_action_provider: Some(if client.takes_action_literals {
            kinds.into()
        } else {
            true.into()
        }),
        execute_command_provider: (!client.takes_action_literals).then_some(commands),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(COMPLETION_TRIGGERS.map(str::to_owned).into()),
            ..Default::default()
        }),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: WorkDoneProgressOptions::default(),
        })),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

fn synchronisation() -> TextDocumentSyncOptions {
    TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    }
}

fn several_folders() -> WorkspaceServerCapabilities {
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }
}
