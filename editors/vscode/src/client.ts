/** Connects VS Code's documents and settings to one server process. */
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";

export const NAME = "loom-plan";

// The server tells plans from other Markdown and YAML.
const DOCUMENTS = ["markdown", "yaml"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

export function createClient(program: string, searchPath: string, log: vscode.LogOutputChannel): LanguageClient {
  const server = { command: program, args: ["lsp"], options: { env: { ...process.env, PATH: searchPath } } };
  return new LanguageClient(NAME, NAME, server, {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    initializationOptions: serverSettings,
  });
}

export async function sendSettings(client: LanguageClient): Promise<void> {
  await client.sendNotification(DidChangeConfigurationNotification.type, { settings: { [NAME]: serverSettings() } });
}

function serverSettings(): { target: unknown } {
  return { target: vscode.workspace.getConfiguration(NAME).get("target") };
}
