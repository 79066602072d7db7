/** Tests that share one VS Code window, which is slow to open. */
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Setup, startCodeServer } from "./code-server.ts";
import { ROOT } from "./environment.ts";
import { launchBrowser, PATIENCE_MS, Workbench } from "./workbench.ts";

export const SCREENSHOTS = path.join(ROOT, "target/editors");

export interface Session {
  workbench: Workbench;
  /** A test that builds on those before it, and leaves a picture of the window if it fails. */
  step: (name: string, body: () => Promise<void>) => void;
}

export async function openSession(setup: Setup, folder: string, file: string): Promise<Session> {
  const [codeServer, browser] = await Promise.all([startCodeServer(setup), launchBrowser()]);
  after(async () => {
    await browser.close();
    await codeServer.stop();
  });
  const workbench = await Workbench.open(browser, codeServer.url, folder, file);
  let hasFailed = false;
  function step(name: string, body: () => Promise<void>): void {
    test(name, async (context) => {
      if (hasFailed) {
        context.skip("an earlier step failed");
        return;
      }
      await body().catch(async (error: unknown) => {
        hasFailed = true;
        await workbench.page.screenshot({ path: path.join(SCREENSHOTS, "failure.png") });
        throw error;
      });
    });
  }
  return { workbench, step };
}

export async function eventually<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  let actual = await read();
  while (!isDeepStrictEqual(actual, expected) && Date.now() < deadline) {
    await setTimeout(100);
    actual = await read();
  }
  assert.deepEqual(actual, expected);
}
