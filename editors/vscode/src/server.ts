/** Starts and stops the server, one change at a time. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient, NAME, sendSettings } from "./client";
import { findServer, type Lookup } from "./executable";
import { explainOnceAPlanIsOpen } from "./notice";

export class Server {
  private lookup: Lookup | undefined;
  private client: LanguageClient | undefined;
  private notice: vscode.Disposable | undefined;
  private lastChange = Promise.resolve();

  constructor(
    private readonly bundled: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Follows the settings and the workspace's trust, keeping the process if it is still the right one. */
  refresh(): Promise<void> {
    return this.enqueue(async () => {
      const lookup = lookUpServer(this.bundled);
      if (!isDeepStrictEqual(lookup, this.lookup)) {
        await this.shutDown();
        await this.launch(lookup);
      } else if (this.client !== undefined) {
        await sendSettings(this.client);
      }
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.refresh();
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.shutDown());
  }

  private async launch(lookup: Lookup): Promise<void> {
    this.lookup = lookup;
    this.log.info(`Server ${lookup.kind}: ${lookup.program}`);
    if (lookup.kind === "found") {
      const client = createClient(lookup.program, lookup.searchPath, this.log);
      await client.start();
      this.client = client;
    } else {
      this.notice = explainOnceAPlanIsOpen(lookup.kind, lookup.program);
    }
  }

  private async shutDown(): Promise<void> {
    const { client, notice } = this;
    this.lookup = this.client = this.notice = undefined;
    notice?.dispose();
    await client?.dispose().catch(this.logFailure);
  }

  private enqueue(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change).catch(this.logFailure);
    return this.lastChange;
  }

  /** The client shows its own failures, and none may block the next change. */
  private readonly logFailure = (error: unknown): void => {
    this.log.error(String(error));
  };
}

function lookUpServer(bundled: string): Lookup {
  return findServer({
    bundled,
    setting: vscode.workspace.getConfiguration(NAME).get<string | null>("path") ?? "",
    searchPath: process.env.PATH ?? "",
    folders: vscode.workspace.workspaceFolders?.map((folder) => folder.uri.fsPath) ?? [],
    trusted: vscode.workspace.isTrusted,
  });
}
