/** Decides which program to run as the server. Knows nothing of VS Code. */
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import which from "which";

export interface Search {
  /** The `loom-plan.path` setting. */
  setting: string;
  /** Where a platform's .vsix has the server. */
  bundled: string;
  /** The `PATH` variable. */
  searchPath: string;
  folders: readonly string[];
  trusted: boolean;
}

export type Obstacle = "missing" | "untrusted";

export type Lookup = { kind: "found"; program: string; searchPath: string } | { kind: Obstacle; program: string };

/**
 * VS Code already hides an untrusted workspace's own setting. A user's relative path or `PATH`
 * entry can still lead into the workspace, so those are refused here.
 */
export function findServer(search: Search): Lookup {
  const setting = search.setting.trim();
  const searchPath = allowedSearchPath(search);
  if (setting === "" && existsSync(search.bundled)) {
    return { kind: "found", program: search.bundled, searchPath };
  }
  const wanted = expand(setting || "loom-plan", search.folders[0]);
  const program = which.sync(wanted, { path: searchPath, nothrow: true });
  if (program !== null && isAllowed(program, search)) {
    return { kind: "found", program, searchPath };
  }
  const refused = program ?? which.sync(wanted, { path: search.searchPath, nothrow: true });
  return refused === null ? { kind: "missing", program: wanted } : { kind: "untrusted", program: refused };
}

function expand(setting: string, folder = homedir()): string {
  if (setting.startsWith("~/")) {
    return path.join(homedir(), setting.slice(1));
  }
  return path.basename(setting) === setting ? setting : path.resolve(folder, setting);
}

/** The server inherits this, since it runs `git` inside the workspace. */
function allowedSearchPath(search: Search): string {
  const entries = search.searchPath.split(path.delimiter);
  return entries.filter((entry) => isAllowed(entry, search)).join(path.delimiter);
}

function isAllowed(file: string, { trusted, folders }: Search): boolean {
  return trusted || (path.isAbsolute(file) && !folders.some((folder) => leadsInto(file, folder)));
}

/** Every step of the path counts: a link in the folder is the workspace's choice, wherever it points. */
function leadsInto(file: string, folder: string): boolean {
  const parent = path.dirname(file);
  return isInside(resolveLinks(file), resolveLinks(folder)) || (parent !== file && leadsInto(parent, folder));
}

function isInside(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== "..";
}

function resolveLinks(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}
