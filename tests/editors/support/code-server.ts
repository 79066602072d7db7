/** VS Code, served on loopback with the packaged extension installed. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { newUser, scratchFolder, writeFile } from "./environment.ts";

export interface CodeServer {
  url: string;
  stop(): Promise<void>;
}

export interface Setup {
  vsix: string;
  hasProgramOnPath: boolean;
}

const SETTINGS = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
const SERVE = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";

// Standard input closes however the test ends, even by SIGKILL, and the whole process group goes with it.
const UNTIL_INPUT_CLOSES = '{ code-server "$@"; kill -KILL 0; } & read -r _; kill -KILL 0';

export async function startCodeServer(setup: Setup): Promise<CodeServer> {
  const data = scratchFolder();
  writeFile(path.join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  const folders = ["--user-data-dir", data, "--extensions-dir", scratchFolder()];
  // Without VSCODE_CLI, VS Code replaces PATH with that of a login shell.
  const env = { ...newUser(setup.hasProgramOnPath), EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  const vsix = path.join(data, "loom-plan.vsix");
  copyFileSync(setup.vsix, vsix);
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const args = ["-c", UNTIL_INPUT_CLOSES, "sh", ...folders, ...SERVE.split(" ")];
  const server = spawn("sh", args, { env, detached: true, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(server, "close");
  const url = await announcedUrl(server.stdout);
  server.stdout.resume();
  return {
    url,
    async stop() {
      server.stdin.end();
      await closed;
    },
  };
}

async function announcedUrl(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(log)) {
    const url = /listening on (http:\S+)/.exec(line)?.[1];
    if (url !== undefined) {
      return url;
    }
  }
  throw new Error("code-server ended before it listened");
}
