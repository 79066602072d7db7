import * as vscode from "vscode";
import { NAME } from "./client";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel(NAME, { log: true });
  server = new Server(context.asAbsolutePath("server/loom-plan"), log);
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("loom-plan.fixAll", fixAll),
    vscode.commands.registerCommand("loom-plan.restart", () => server?.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server?.refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(NAME) && server?.refresh()),
  );
  await server.refresh();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

async function fixAll(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.codeAction", { kind: "source.fixAll.loom-plan", apply: "first" });
}
