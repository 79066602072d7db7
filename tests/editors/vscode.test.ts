/** How the extension finds, starts and configures its server, in VS Code. This .vsix carries none. */
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { BINARY, ROOT, writeFile } from "./support/environment.ts";
import { FIXED_PLAN, PLAN, shopRepository } from "./support/shop.ts";
import { eventually, openSession } from "./support/steps.ts";

const shop = shopRepository();
const starts = path.join(shop, ".git/starts");
writeFile(path.join(shop, "bin/server"), `#!/bin/sh\necho >>'${starts}'\nexec '${BINARY}' "$@"\n`, 0o755);
configure({ "loom-plan.path": "bin/server" });

const vsix = path.join(ROOT, "editors/vscode/loom-plan.vsix");
const { workbench, step } = await openSession({ vsix, hasProgramOnPath: true }, shop, PLAN);
const { page, errorMark } = workbench;
const problem = page.locator(".markers-panel").getByText("registry-unreachable").first();

function configure(settings: Record<string, string>): void {
  writeFile(path.join(shop, ".vscode/settings.json"), JSON.stringify(settings));
}

/** How often the workspace's own program has been started. */
function startCount(): number {
  return existsSync(starts) ? readFileSync(starts).length : 0;
}

async function expectMended(): Promise<void> {
  await problem.waitFor({ state: "detached" });
  await errorMark.waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await eventually(() => readFileSync(path.join(shop, PLAN), "utf8"), FIXED_PLAN);
}

step("an untrusted workspace is checked by the server on PATH, not by its own", async () => {
  await errorMark.waitFor({ state: "attached" });
  assert.equal(startCount(), 0);
});

step("trust lets the workspace choose the server", async () => {
  await workbench.trustWorkspace();
  await eventually(startCount, 1);
  await errorMark.waitFor({ state: "attached" });
});

step("commands are coloured as shell", async () => {
  await workbench.line("go mod download").getByText("go", { exact: true }).waitFor();
});

step("the quick fix clears the diagnostic", async () => {
  await workbench.runCommand("View: Toggle Primary Side Bar Visibility");
  await page.keyboard.press("Control+Shift+m");
  await problem.waitFor();
  await workbench.showQuickFix("go mod download", "Allow proxy.golang.org");
  await page.keyboard.press("Enter");
  await expectMended();
});

step("the fix-all command mends the plan", async () => {
  await page.keyboard.press("Control+z");
  await problem.waitFor();
  await workbench.runCommand("loom-plan: Fix All Problems");
  await expectMended();
});

step("a change of target reaches the running server", async () => {
  configure({ "loom-plan.path": "bin/server", "loom-plan.target": "confined" });
  await errorMark.waitFor({ state: "attached" });
  assert.equal(startCount(), 1);
});

step("the restart command starts a new server, with the same target", async () => {
  await workbench.runCommand("loom-plan: Restart Server");
  await eventually(startCount, 2);
  await errorMark.waitFor({ state: "attached" });
});

step("a missing server is explained", async () => {
  configure({ "loom-plan.path": "bin/absent" });
  await page.locator(".notification-toast", { hasText: /absent.*cargo install --locked/ }).waitFor();
  await errorMark.waitFor({ state: "detached" });
});
