/** Tells the user why no server is running, and what to do about it. */
import * as vscode from "vscode";
import type { Obstacle } from "./executable";

const INSTALL = "cargo install --locked --path loom-cli --bin loom-plan";
const LOOKS_LIKE_A_PLAN = /^\s*<!-- loom METADATA|^loom:/m;

/** Waits for a plan, so that someone who only edits other Markdown is left in peace. */
export function explainOnceAPlanIsOpen(obstacle: Obstacle, program: string): vscode.Disposable {
  const watcher = vscode.workspace.onDidOpenTextDocument(explainIfAPlanIsOpen);
  function explainIfAPlanIsOpen(): void {
    if (vscode.workspace.textDocuments.some((document) => LOOKS_LIKE_A_PLAN.test(document.getText()))) {
      watcher.dispose();
      void (obstacle === "missing" ? explainMissing(program) : explainUntrusted(program));
    }
  }
  explainIfAPlanIsOpen();
  return watcher;
}

function explainMissing(program: string): Promise<void> {
  const advice = `In a checkout of loom-plan, run "${INSTALL}". If you have it already, set loom-plan.path.`;
  return offer(`The program "${program}" was not found. ${advice}`, {
    "Copy Command": () => vscode.env.clipboard.writeText(INSTALL),
    "Open Setting": () => vscode.commands.executeCommand("workbench.action.openSettings", "loom-plan.path"),
    Retry: () => vscode.commands.executeCommand("loom-plan.restart"),
  });
}

function explainUntrusted(program: string): Promise<void> {
  return offer(`The program "${program}" was not started, because it belongs to an untrusted workspace.`, {
    "Manage Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
  });
}

async function offer(message: string, actions: Record<string, () => Thenable<unknown>>): Promise<void> {
  const choice = await vscode.window.showWarningMessage(message, ...Object.keys(actions));
  if (choice !== undefined) {
    await actions[choice]?.();
  }
}
