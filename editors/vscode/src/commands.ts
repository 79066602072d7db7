/** The commands that start a plan, or show one in another form. */
import path from "node:path";
import * as vscode from "vscode";
import { NAME } from "./client";
import { pictureOf, type Stage } from "./picture";
import type { Server } from "./server";

export const INVENTORY_SCHEME = "loom-plan-inventory";

export async function newPlan(server: Server): Promise<void> {
  const folder = await chooseFolder();
  const title = folder && (await vscode.window.showInputBox({ prompt: "What is the plan for, in a few words?" }));
  if (folder === undefined || title === undefined) {
    return;
  }
  const { stdout, stderr } = await server.run("new", ["--", title], folder.fsPath);
  await vscode.window.showTextDocument(vscode.Uri.file(path.resolve(folder.fsPath, stdout.trimEnd())));
  if (stderr !== "") {
    void vscode.window.showInformationMessage(asPlainText(stderr));
  }
}

async function chooseFolder(): Promise<vscode.Uri | undefined> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (first === undefined) {
    throw new Error("Open the repository's folder first.");
  }
  return (second === undefined ? first : await vscode.window.showWorkspaceFolderPick())?.uri;
}

/** A notification makes a link of `[text](command:...)`, and a note may quote the repository. */
function asPlainText(message: string): string {
  return message.replaceAll("](", "] (");
}

/** Shows a picture beside the plan, which follows it as it is edited. */
export async function showGraph(server: Server): Promise<void> {
  const plan = await activePlan(server);
  const title = `Stages of ${path.basename(plan.fileName)}`;
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  let panel: vscode.WebviewPanel | undefined = vscode.window.createWebviewPanel(`${NAME}.graph`, title, place);
  async function draw(): Promise<void> {
    const stages = await stagesOf(server, plan);
    if (panel !== undefined) {
      panel.webview.html = pictureOf(stages ?? []);
    }
  }
  const edits = vscode.workspace.onDidChangeTextDocument(({ document }) => document === plan && draw());
  panel.onDidDispose(() => {
    edits.dispose();
    panel = undefined;
  });
  await draw();
}

/** Each plan's inventory, as a read-only Markdown document whose query is the plan's URI. */
export class Inventories implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  constructor(private readonly server: Server) {}

  async show(): Promise<void> {
    const plan = await activePlan(this.server);
    this.refresh(plan);
    await vscode.commands.executeCommand("markdown.showPreview", inventoryUri(plan));
  }

  refresh(plan: vscode.TextDocument): void {
    this.changes.fire(inventoryUri(plan));
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const plan = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri.query));
    const folder = plan.isUntitled ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : path.dirname(plan.fileName);
    const run = this.server.run("inventory", ["--format=markdown", "-"], folder, plan.getText());
    const { stdout, stderr } = await run.catch((error: unknown) => ({ stdout: "", stderr: String(error) }));
    // Standard error says what could not be read, and so is missing from the tables.
    return `${stdout}\n\n<!-- -->\n\n${stderr.replace(/^(?=.)/gm, "    ")}`;
  }
}

function inventoryUri(plan: vscode.TextDocument): vscode.Uri {
  const name = `/Inventory of ${path.parse(plan.fileName).name}.md`;
  return vscode.Uri.from({ scheme: INVENTORY_SCHEME, path: name, query: plan.uri.toString() });
}

async function activePlan(server: Server): Promise<vscode.TextDocument> {
  const document = vscode.window.activeTextEditor?.document;
  if (document === undefined || (await stagesOf(server, document)) === null) {
    throw new Error("Open a loom plan first.");
  }
  return document;
}

/** Null if the document is no plan. */
async function stagesOf(server: Server, document: vscode.TextDocument): Promise<Stage[] | null> {
  const { client } = await server.running();
  return client.sendRequest("loom-plan/stageGraph", client.code2ProtocolConverter.asTextDocumentIdentifier(document));
}
