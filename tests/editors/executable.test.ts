/** Which program the VS Code extension starts, with real files and links. */
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { suite, test } from "node:test";
import { findServer, type Search } from "../../editors/vscode/src/executable.ts";
import { scratchFolder, writeFile } from "./support/environment.ts";

const [system, workspace, links] = [scratchFolder(), scratchFolder(), scratchFolder()];
const installed = writeFile(`${system}/loom-plan`, "#!/bin/sh\n", 0o755);
const checkedOut = writeFile(`${workspace}/bin/loom-plan`, "#!/bin/sh\n", 0o755);
symlinkSync(checkedOut, `${links}/loom-plan`);
symlinkSync(workspace, `${links}/workspace`);
symlinkSync(installed, `${workspace}/link-out`);

function find(search: Partial<Search>) {
  const bundled = `${system}/server/absent`;
  return findServer({ setting: "", bundled, searchPath: system, folders: [workspace], trusted: true, ...search });
}

suite("in a trusted workspace", () => {
  test("the server is found on PATH", () => {
    assert.deepEqual(find({}), { kind: "found", program: installed, searchPath: system });
  });

  test("the setting wins, and is relative to the workspace", () => {
    assert.deepEqual(find({ setting: "bin/loom-plan" }), { kind: "found", program: checkedOut, searchPath: system });
  });

  test("a wrong setting does not fall back to PATH", () => {
    assert.deepEqual(find({ setting: "~/absent" }), { kind: "missing", program: path.join(homedir(), "absent") });
  });

  test("a folder, or a file that is not executable, is missing", () => {
    assert.equal(find({ setting: system }).kind, "missing");
    assert.equal(find({ setting: writeFile(`${system}/notes`, "") }).kind, "missing");
  });
});

suite("with a server inside the extension", () => {
  const bundled = writeFile(`${workspace}/.extensions/server/loom-plan`, "#!/bin/sh\n", 0o755);

  test("it wins over PATH, even if an untrusted folder holds the extension", () => {
    assert.deepEqual(find({ bundled, trusted: false }), { kind: "found", program: bundled, searchPath: system });
  });

  test("the setting wins over it", () => {
    assert.equal(find({ bundled, setting: "loom-plan" }).program, installed);
  });
});

suite("in an untrusted workspace", () => {
  const refused: Record<string, Partial<Search>> = {
    "a relative setting": { setting: "./bin/loom-plan" },
    "an absolute setting": { setting: checkedOut },
    "a PATH entry": { searchPath: `${workspace}/bin` },
    "a link to its program": { searchPath: links },
    "a link of its own": { setting: "./link-out" },
    "a link to its link": { setting: `${links}/workspace/link-out` },
    "its real path, when opened through a link": { setting: checkedOut, folders: [`${links}/workspace`] },
    "its second folder": { setting: checkedOut, folders: [links, workspace] },
  };
  for (const [route, search] of Object.entries(refused)) {
    test(`nothing is started through ${route}`, () => {
      assert.equal(find({ ...search, trusted: false }).kind, "untrusted");
    });
  }

  test("an installed server starts, with a PATH that cannot reach the workspace", () => {
    const searchPath = [".", "", `${workspace}/bin`, system].join(path.delimiter);
    assert.deepEqual(find({ searchPath, trusted: false }), { kind: "found", program: installed, searchPath: system });
  });
});
