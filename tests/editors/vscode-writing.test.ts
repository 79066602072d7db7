/** Writing a plan in VS Code, as a new user would who has installed a platform's .vsix and nothing else. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { BINARY, ROOT, scratchFolder, writeFile } from "./support/environment.ts";
import { FIXED_PLAN, PLAN, shopRepository } from "./support/shop.ts";
import { eventually, openSession, SCREENSHOTS } from "./support/steps.ts";

const GAP = "registry-unreachable";
const EDITOR_AND_PROBLEMS = { x: 0, y: 35, width: 1320, height: 585 };

const shop = shopRepository();
const original = saved();
const settings = writeFile(path.join(shop, ".vscode/settings.json"), "{}");
const packaging = [`${process.platform}-${process.arch}`, BINARY, scratchFolder()];
const vsix = execFileSync(path.join(ROOT, "editors/vscode/package.sh"), packaging, { encoding: "utf8", stdio: "pipe" });
const { workbench, step } = await openSession({ vsix: vsix.trim(), hasProgramOnPath: false }, shop, PLAN);
const { page, suggestions } = workbench;
const { keyboard } = page;

function saved(file = PLAN): string {
  return readFileSync(path.join(shop, file), "utf8");
}

function problem(text: string) {
  return page.locator(".markers-panel .marker-message-details-container", { hasText: text }).first();
}

/** The rule of each error and warning in the Problems panel. */
async function rules(): Promise<string[]> {
  const codes = await page.locator(".markers-panel .marker-code").allTextContents();
  return codes.filter((code) => code !== "").sort();
}

async function photograph(name: string): Promise<void> {
  await page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });
}

async function expectOffered(label: string): Promise<void> {
  await suggestions.locator(".focused").getByText(label, { exact: true }).waitFor();
}

async function expectSaved(expected: string): Promise<void> {
  await keyboard.press("Control+s");
  await page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  await eventually(saved, expected);
}

/** Sets the font size as well, which shows when the settings have arrived. */
async function fixOnSave(kind: string, fontSize: number): Promise<void> {
  const onSave = { [kind]: "explicit" };
  writeFile(settings, JSON.stringify({ "editor.codeActionsOnSave": onSave, "editor.fontSize": fontSize }));
  await page.locator(`.view-lines[style*="font-size: ${String(fontSize)}px"]`).waitFor();
}

async function load(text: string): Promise<void> {
  writeFile(path.join(shop, PLAN), text);
  await workbench.runCommand("File: Revert File");
}

async function revert(): Promise<void> {
  await load(original);
  await eventually(rules, [GAP]);
}

step("installing the .vsix is the whole set-up", async () => {
  await workbench.errorMark.waitFor({ state: "attached" });
  await workbench.trustWorkspace();
  await workbench.runCommand("View: Toggle Primary Side Bar Visibility");
  await keyboard.press("Control+Shift+m");
  await eventually(rules, [GAP]);
  await workbench.showQuickFix("go mod download", "Allow proxy.golang.org");
  await page.screenshot({ path: path.join(SCREENSHOTS, "vscode.png"), clip: EDITOR_AND_PROBLEMS });
  await keyboard.press("Escape");
});

step("a key appears as it is typed, and leads on to the stages", async () => {
  await workbench.selectLine(28);
  await workbench.type("dep");
  await expectOffered("dependencies");
  await photograph("key");
  await keyboard.press("Enter");
  await expectOffered("api");
  await photograph("stages");
  await keyboard.press("Enter");
  await expectSaved(original);
});

step("prose gets no suggestions", async () => {
  for (const line of [1, 14]) {
    await workbench.goToEndOfLine(line);
    await workbench.type(" dep and sto");
    assert.equal(await suggestions.count(), 0);
    await workbench.type("\n# next");
    await workbench.line("# next").filter({ hasNotText: "dep and" }).waitFor();
    await revert();
  }
});

step("Enter starts a new line after `contracts: `, and after a value that is typed out", async () => {
  await workbench.selectLine(19);
  await workbench.type("model: o");
  await expectOffered("opus");
  await workbench.type("pus");
  await suggestions.waitFor({ state: "detached" });
  await workbench.type("\ncontracts: ");
  await suggestions.waitFor({ state: "detached" });
  await workbench.type("\n# next");
  await keyboard.press("Control+s");
  await eventually(() => /model: opus\n {6}contracts: \n +# next\n {8}- id: empty/.test(saved()), true);
  await revert();
});

for (const [name, line, typed, cause] of [
  ["bracket", 28, "dependencies: [api", "this bracket is never closed"],
  ["colon", 11, "stages", "a colon is missing after `stages`"],
  ["space", 12, "- id:api", "a space is missing after `id:`"],
  ["indentation", 13, " name: Orders API", "the indentation is 7 where it should be 6"],
] as const) {
  step(`the ${name} is named once, and the other findings stay`, async () => {
    await workbench.selectLine(line);
    await workbench.type(typed);
    if (name === "bracket") {
      // VS Code has closed it already.
      await keyboard.press("Delete");
    }
    await keyboard.press("Escape");
    await problem(cause).waitFor();
    await eventually(rules, [GAP, "yaml-invalid"]);
    await photograph(name);
    await revert();
  });
}

step("the stage snippet adds no finding", async () => {
  await workbench.goToEndOfLine(24);
  await keyboard.press("Control+Shift+Enter");
  await keyboard.press("Shift+Home");
  await keyboard.insertText("    ");
  await workbench.type("- ");
  await expectOffered("stage");
  // Else the findings from before the edit could pass for those after it.
  await eventually(rules, ["invalid-value", GAP]);
  await keyboard.press("Enter");
  await workbench.type("Cart");
  await workbench.line("name: Cart").waitFor();
  await eventually(rules, [GAP]);
  await photograph("snippet");
  await keyboard.press("Control+s");
  await eventually(() => saved().includes("dependencies: [api, new-stage]"), true);
});

step("the stage graph is a picture that follows the plan", async () => {
  await workbench.runCommand("loom-plan: Show Stage Graph");
  await eventually(() => workbench.webview.locator("svg rect").count(), 4);
  await photograph("graph");
  await revert();
  await eventually(() => workbench.webview.locator("svg rect").count(), 3);
  await workbench.runCommand("View: Close Editors in Other Groups");
});

step("the inventory lists the missing host", async () => {
  await workbench.runCommand("loom-plan: Show Inventory");
  await workbench.webview.locator("tr", { hasText: "proxy.golang.org" }).getByText("missing").first().waitFor();
  await photograph("inventory");
  await page.locator(".tab", { hasText: "Inventory" }).getByRole("button", { name: /^Close/ }).click();
  await workbench.line("contracts:").click();
});

step("a general fix on save mends a key and grants nothing; ours allows the host", async () => {
  await fixOnSave("source.fixAll", 13);
  await workbench.selectLine(15);
  await workbench.type("working-dir: .");
  await keyboard.press("Escape");
  await problem("working-dir").waitFor();
  await expectSaved(original);

  await fixOnSave("source.fixAll.loom-plan", 15);
  await expectSaved(FIXED_PLAN);
});

step("fix on save leaves a plan with a syntax error alone", async () => {
  const broken = original.replace("sandbox:", "sandbox");
  await load(broken);
  await problem("a colon is missing after `sandbox`").waitFor();
  await workbench.goToEndOfLine(1);
  await workbench.type("!");
  await expectSaved(broken.replace("Shop", "Shop!"));
  await revert();
});

step("a closed plan keeps its findings", async () => {
  await workbench.runCommand("View: Close All Editors");
  await page.locator(".tab").waitFor({ state: "detached" });
  writeFile(path.join(shop, PLAN), original.replace("[api]", "[apl]"));
  await eventually(rules, [GAP, "unknown-dependency"]);
  await photograph("closed");
});

step("the command starts a new plan", async () => {
  await workbench.runCommand("loom-plan: New Plan");
  await page.getByText("What is the plan for").waitFor();
  await keyboard.type("Add VAT\n");
  await workbench.line("# Plan: Add VAT").waitFor();
  assert.match(saved("doc/plans/PLAN-add-vat.md"), /stage_type: integration-verify/);
});

step("an empty plan offers the scaffold", async () => {
  writeFile(path.join(shop, "doc/plans/PLAN-refunds.md"), "");
  await workbench.openFile(path.join(shop, "doc/plans/PLAN-refunds.md"));
  // The Problems panel draws only the rows in view, and the other plans may fill it.
  await page.locator(".monaco-editor .squiggly-info").first().waitFor({ state: "attached" });
  await workbench.showQuickFix("", "Start a plan for this repository");
  await photograph("empty");
  await keyboard.press("Enter");
  await workbench.line("# Plan: Refunds").waitFor();
});
