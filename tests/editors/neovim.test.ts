/** The plugin and the server, in headless Neovim. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/environment.ts";
import { PARSERS, runInNeovim } from "./support/neovim.ts";
import { FIXED_PLAN, shopRepository } from "./support/shop.ts";

test("the diagnostic marks the fetch, and its quick fix clears it", () => {
  assert.equal(runInNeovim("quick_fix.lua", [], shopRepository()), FIXED_PLAN);
});

test(":LoomPlanFixAll mends the plan", () => {
  assert.equal(runInNeovim("fix_all.lua", [], shopRepository()), FIXED_PLAN);
});

test("a key appears as it is typed, and leads on to the stages", () => {
  assert.equal(runInNeovim("complete.lua", [], shopRepository()), "      dependencies: [api]");
});

test(":LoomPlanNew opens a new plan", () => {
  const shown = runInNeovim("command.lua", ["LoomPlanNew -- Add 5% VAT"], shopRepository());
  assert.match(shown, /^doc\/plans\/PLAN-add-5-vat.md\n# Plan: -- Add 5% VAT\n/);
});

test(":LoomPlanGraph shows the stages of the unsaved text", () => {
  assert.match(runInNeovim("command.lua", ["LoomPlanGraph"], shopRepository()), /api +Unsaved.*knowledge-distill/s);
});

test(":LoomPlanInventory lists the missing host", () => {
  assert.match(runInNeovim("command.lua", ["LoomPlanInventory"], shopRepository()), /missing.*proxy\.golang\.org|proxy\.golang\.org.*missing/);
});

test(":checkhealth passes a working setup", () => {
  const report = runInNeovim("health.lua", ["vim.lsp.enable('loom_plan')"]);
  assert.match(report, /OK loom-plan \d+\.\d+/);
  assert.doesNotMatch(report, /WARNING|ERROR/);
});

test(":checkhealth says how to get what is missing", () => {
  const dropParsers = `vim.opt.runtimepath:remove([[${PARSERS}]])`;
  const report = runInNeovim("health.lua", ["vim.env.PATH = ''", dropParsers]);
  assert.match(report, /ERROR `loom-plan` was not found.*cargo install --locked/s);
  assert.match(report, /WARNING not enabled.*vim\.lsp\.enable/s);
  assert.match(report, /WARNING no bash parser/);
});

test(":checkhealth reports a program that fails", () => {
  const report = runInNeovim("health.lua", ["vim.lsp.config('loom_plan', { cmd = { 'false' } })"]);
  assert.match(report, /ERROR `.*false --version` failed/);
});

test("yaml-language-server is given the schema", () => {
  assert.equal(runInNeovim("schema.lua", []), readFileSync(path.join(ROOT, "grammars/loom-plan.schema.json"), "utf8"));
});
