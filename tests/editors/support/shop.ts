/** A repository whose plan runs `go mod download` without allowing Go's proxy. */
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { newUser, scratchFolder, TESTS } from "./environment.ts";

const FIXTURE = path.join(TESTS, "fixtures/shop");

export const PLAN = "doc/plans/PLAN-shop.md";
export const FIXED_PLAN = readFileSync(path.join(FIXTURE, PLAN), "utf8").replace(
  "[github.com]",
  "[github.com, proxy.golang.org]",
);

export function shopRepository(): string {
  const folder = path.join(scratchFolder(), "shop");
  cpSync(FIXTURE, folder, { recursive: true });
  const options = { cwd: folder, env: newUser() };
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], options);
  execFileSync("git", ["add", "."], options);
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start"], options);
  return folder;
}
