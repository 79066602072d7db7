/** Runs a script from nvim/ in headless Neovim, with the plugin installed. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { newUser, ROOT, TESTS, TOOLS } from "./environment.ts";

export const PARSERS = path.join(TOOLS, "runtime");
const RUNTIME = [path.join(ROOT, "editors/nvim"), PARSERS, path.join(TESTS, "nvim")];

/** Returns what the script wrote, and throws if it fails. */
export function runInNeovim(script: string, args: string[], cwd?: string): string {
  const setUp = `lua vim.o.loadplugins = true; vim.opt.runtimepath:prepend([[${RUNTIME.join(",")}]])`;
  const command = ["--clean", "--headless", "--cmd", setUp, "-l", path.join(TESTS, "nvim", script), ...args];
  return execFileSync("nvim", command, { cwd, env: newUser(), encoding: "utf8", stdio: "pipe", timeout: 300_000 });
}
