/** Starts and stops the server, one change at a time, and runs its program's other subcommands. */
import { execFile } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient, NAME, sendSettings, serverSettings } from "./client";
import { findServer, type Lookup } from "./executable";
import { explainOnceAPlanIsOpen } from "./notice";
import { WHILE_OPENING } from "./suggest";

const MOST_OUTPUT = 64 << 20;

export interface Output {
  stdout: string;
  stderr: string;
}

export class Server {
  client: LanguageClient | undefined;
  private lookup: Lookup | undefined;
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

  /** Waits for a start that is under way, and fails if there is no server. */
  async running(): Promise<{ client: LanguageClient; program: string; searchPath: string }> {
    await this.lastChange;
    if (this.client === undefined || this.lookup?.kind !== "found") {
      throw new Error(`The program "${this.lookup?.program ?? NAME}" is not running. Check loom-plan.path.`);
    }
    return { client: this.client, ...this.lookup };
  }

  /** Status 1 is no failure: it means that the subcommand found something. */
  async run(subcommand: string, args: string[], cwd: string | undefined, input = ""): Promise<Output> {
    const { program, searchPath } = await this.running();
    const { target } = serverSettings();
    const options = { cwd, env: { ...process.env, PATH: searchPath }, maxBuffer: MOST_OUTPUT };
    const flags = target ? [`--target=${target}`] : [];
    return new Promise((resolve, reject) => {
      const child = execFile(program, [subcommand, ...flags, ...args], options, (error, stdout, stderr) => {
        if (error === null || error.code === 1) {
          resolve({ stdout, stderr });
        } else {
          reject(new Error(stderr.trim() || error.message));
        }
      });
      // If it ends without reading its input, its status says why.
      child.stdin?.on("error", () => undefined).end(input);
    });
  }

  private async launch(lookup: Lookup): Promise<void> {
    this.lookup = lookup;
    this.log.info(`Server ${lookup.kind}: ${lookup.program}`);
    if (lookup.kind === "found") {
      const client = createClient(lookup, this.log, WHILE_OPENING);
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
