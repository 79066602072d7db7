/** What `run` has prepared, and throwaway folders. */
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const TESTS = path.join(ROOT, "tests/editors");
export const TOOLS = required("EDITOR_TOOLS");
export const BINARY = required("LOOM_PLAN_BINARY");

const SCRATCH = realpathSync(mkdtempSync(path.join(tmpdir(), "loom-plan-editors-")));
process.on("exit", () => {
  rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 5 });
});

function required(name: string): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new Error(`${name} is not set: start these tests with tests/editors/run`);
  }
  return value;
}

export function scratchFolder(): string {
  return mkdtempSync(SCRATCH + path.sep);
}

export function writeFile(file: string, text: string, mode?: number): string {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
  return file;
}

/** The environment of a new user. Its PATH has the `loom-plan` under test, or none at all. */
export function newUser(hasProgram = true): NodeJS.ProcessEnv {
  const home = scratchFolder();
  if (hasProgram) {
    symlinkSync(BINARY, path.join(home, "loom-plan"));
  }
  const others = required("PATH")
    .split(path.delimiter)
    .filter((folder) => !existsSync(path.join(folder, "loom-plan")));
  return { HOME: home, TMPDIR: home, PATH: [home, ...others].join(path.delimiter) };
}
