/** Connects VS Code's documents and settings to one server process. */
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type Middleware,
  type StaticFeature,
} from "vscode-languageclient/node";

export const NAME = "loom-plan";
/** The server asks for this command after the completion of a key. */
export const SUGGEST = "loom-plan.suggest";

// The server tells plans from other Markdown and YAML.
export const DOCUMENTS = ["markdown", "yaml"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

const CLIENT_COMMANDS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { commands: [SUGGEST] };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

export function createClient(
  { program, searchPath }: { program: string; searchPath: string },
  log: vscode.LogOutputChannel,
  middleware: Middleware,
): LanguageClient {
  const server = { command: program, args: ["lsp"], options: { env: { ...process.env, PATH: searchPath } } };
  const client = new LanguageClient(NAME, NAME, server, {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    middleware,
    initializationOptions: serverSettings,
  });
  client.registerFeature(CLIENT_COMMANDS);
  return client;
}

export async function sendSettings(client: LanguageClient): Promise<void> {
  await client.sendNotification(DidChangeConfigurationNotification.type, { settings: { [NAME]: serverSettings() } });
}

export function serverSettings(): { target: string | null } {
  return { target: vscode.workspace.getConfiguration(NAME).get("target", null) };
}
