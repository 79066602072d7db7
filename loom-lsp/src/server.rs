//! The protocol's methods. A notification changes the workspace; a request goes to a feature.

use std::sync::Arc;

use serde_json::Value;
use tokio::task::JoinSet;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::NAME;
use crate::capabilities::{self, APPLY_EDIT, ClientSupport};
use crate::document::Document;
use crate::features::{actions, completion, hints, navigation};
use crate::workspace::{Snapshot, Workspace};

pub(crate) struct Server {
    client: Client,
    workspace: Arc<Workspace>,
}

impl Server {
    pub(crate) fn new(client: Client, workspace: &Arc<Workspace>) -> Self {
        Self { client, workspace: Arc::clone(workspace) }
    }

    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    /// Answers `loom-plan/stageGraph`.
    pub(crate) async fn stage_graph(
        &self,
        document: TextDocumentIdentifier,
    ) -> Result<Option<Value>> {
        self.answer(document, |plan| Some(navigation::stage_graph(plan))).await
    }

    /// Answers on another thread, so that edits, cancellations and `exit` need not wait.
    async fn answer<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        feature: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let document = self.workspace.read(|state| state.documents.get(&document.uri).cloned());
        let workspace = Arc::clone(&self.workspace);
        // A cancellation drops the set, and with it the work that has not started.
        let mut work = JoinSet::new();
        work.spawn_blocking(move || feature(&workspace.snapshot(&document?)?));
        work.join_next().await.and_then(|outcome| outcome.ok()).ok_or_else(Error::internal_error)
    }

    async fn answer_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        feature: impl FnOnce(&Snapshot, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer(at.text_document, move |plan| feature(plan, at.position)).await
    }

    fn configure(&self, settings: &Value) {
        let target = match &settings["target"] {
            Value::Null => None,
            Value::String(name) => Some(name.clone()).filter(|name| !name.is_empty()),
            other => Some(other.to_string()),
        };
        let target = target.map(|name| name.parse()).transpose().unwrap_or_else(|problem| {
            let (client, message) = (self.client.clone(), format!("{NAME}.target: {problem}"));
            tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
            None
        });
        self.workspace.change(|state| state.target = target);
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let support = ClientSupport::of(&params.capabilities);
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        #[expect(deprecated, reason = "some clients send no workspace folders")]
        let folders = folders.chain(params.root_uri);
        self.workspace
            .change(|state| (state.support, state.folders) = (support, folders.collect()));
        let options = params.initialization_options.unwrap_or_default();
        self.configure(options.get(NAME).unwrap_or(&options));

        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: capabilities::of_server(support),
            server_info: Some(ServerInfo { name: NAME.to_owned(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.workspace.change(|state| state.is_initialized = true);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let document = Arc::new(Document::new(uri.clone(), version, text));
        self.workspace.change(|state| drop(state.documents.insert(uri, document)));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.workspace.change(|state| {
            if let Some(document) = state.documents.get_mut(&uri) {
                let encoding = state.support.encoding;
                *document = Arc::new(document.edited(version, params.content_changes, encoding));
            }
        });
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.workspace.change(|state| drop(state.documents.remove(&params.text_document.uri)));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.workspace.signal();
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.workspace.signal();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        params.settings.get(NAME).into_iter().for_each(|settings| self.configure(settings));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.workspace.change(|state| {
            state.folders.retain(|uri| removed.iter().all(|folder| folder.uri != *uri));
            state.folders.extend(added.into_iter().map(|folder| folder.uri));
        });
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        self.answer(text_document, move |plan| Some(actions::at(plan, range, &context))).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = params.arguments.into_iter().next().filter(|_| params.command == APPLY_EDIT);
        let edit =
            argument.and_then(|edit| serde_json::from_value(edit).ok()).ok_or_else(|| {
                Error::invalid_params(format!(
                    "the one command is {APPLY_EDIT}, with a workspace edit"
                ))
            })?;
        self.client.apply_edit(edit).await.map(|_| None)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let trigger = params.context.map_or(CompletionTriggerKind::INVOKED, |it| it.trigger_kind);
        let complete = move |plan: &Snapshot, at| completion::at(plan, at, trigger);
        self.answer_at(params.text_document_position, complete).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.answer_at(params.text_document_position_params, hints::hover).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let InlayHintParams { text_document, range, .. } = params;
        self.answer(text_document, move |plan| Some(hints::inlay_hints(plan, range))).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.answer_at(params.text_document_position_params, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let (at, with_definition) =
            (params.text_document_position, params.context.include_declaration);
        self.answer_at(at, move |plan, at| navigation::references(plan, at, with_definition)).await
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer_at(at, navigation::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let rename =
            move |plan: &Snapshot, at| Some(navigation::rename(plan, at, &params.new_name));
        self.answer_at(params.text_document_position, rename).await?.transpose()
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(params.text_document, |plan| Some(navigation::outline(plan))).await
    }
}
