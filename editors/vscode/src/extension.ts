import * as vscode from "vscode";
import { NAME, SUGGEST } from "./client";
import { Inventories, INVENTORY_SCHEME, newPlan, showGraph } from "./commands";
import { Server } from "./server";
import { startsAWord, suggest } from "./suggest";

let active: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel(NAME, { log: true });
  const server = (active = new Server(context.asAbsolutePath("server/loom-plan"), log));
  const inventories = new Inventories(server);
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("loom-plan.fixAll", fixAll),
    vscode.commands.registerCommand("loom-plan.newPlan", () => newPlan(server)),
    vscode.commands.registerCommand("loom-plan.showGraph", () => showGraph(server)),
    vscode.commands.registerCommand("loom-plan.showInventory", () => inventories.show()),
    vscode.commands.registerCommand("loom-plan.restart", () => server.restart()),
    vscode.commands.registerCommand(SUGGEST, () => suggestAt(server)),
    vscode.workspace.registerTextDocumentContentProvider(INVENTORY_SCHEME, inventories),
    vscode.workspace.onDidSaveTextDocument((document) => {
      inventories.refresh(document);
    }),
    vscode.workspace.onDidChangeTextDocument(
      (event) => startsAWord(event) && suggestAt(server, event.contentChanges[0]?.range.start.translate(0, 1)),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(NAME) && server.refresh()),
  );
  await server.refresh();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

async function fixAll(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.codeAction", { kind: "source.fixAll.loom-plan", apply: "first" });
}

/** Typing must never wait for the server, nor be told that there is none. */
async function suggestAt(server: Server, position?: vscode.Position): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor !== undefined && server.client?.isRunning()) {
    await suggest(server.client, editor, position ?? editor.selection.active);
  }
}
