/** Both grammars must find the same commands: those between « and » in the fixtures. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { suite, test } from "node:test";
import { scratchFolder, TESTS, writeFile } from "./support/environment.ts";
import { runInNeovim } from "./support/neovim.ts";
import { type Token, tokenize } from "./support/textmate.ts";

type Language = "markdown" | "yaml";

const FIXTURES = path.join(TESTS, "fixtures/highlighting");

const HOSTS: Record<string, [Language, (yaml: string) => string]> = {
  "a YAML file": ["yaml", (yaml) => yaml],
  "a Markdown file": ["markdown", (yaml) => "# Plan\n\n```yaml\n" + yaml + "```\n\n- command: prose\n"],
};

function markWithTreeSitter(text: string, language: Language): string {
  return runInNeovim("mark_shell.lua", [writeFile(path.join(scratchFolder(), `plan.${language}`), text)]);
}

async function markWithTextMate(text: string, language: Language): Promise<string> {
  const mark = ({ text, scopes }: Token) => (scopes.includes("meta.embedded.shell.loom-plan") ? `«${text}»` : text);
  const lines = (await tokenize(text, language)).map((tokens) => tokens.map(mark).join(""));
  return lines.join("\n").replaceAll("»«", "").replace(/«( *)/g, "$1«").replaceAll("«»", "");
}

for (const [engine, mark] of Object.entries({ "tree-sitter": markWithTreeSitter, TextMate: markWithTextMate })) {
  suite(`${engine} finds the commands`, () => {
    for (const fixture of readdirSync(FIXTURES)) {
      for (const [host, [language, embed]] of Object.entries(HOSTS)) {
        test(`of ${fixture} in ${host}`, async () => {
          const marked = embed(readFileSync(path.join(FIXTURES, fixture), "utf8"));
          assert.equal(await mark(marked.replace(/[«»]/g, ""), language), marked);
        });
      }
    }
  });
}

suite("TextMate gives the scopes that themes colour", async () => {
  const plan = `loom:
  version: 2 # why
  stages:
    - name: Orders
      bug_fix: true
      setup: [cd api, "gofmt -l"]
      acceptance:
        - go vet && make
        - if ls; then pwd; fi
`;
  const tokens = (await tokenize(plan, "yaml")).flat();
  const expected = {
    version: "entity.name.tag",
    2: "constant.numeric",
    "# why": "comment.line",
    Orders: "string.unquoted",
    true: "constant.language",
    cd: "entity.name.command",
    gofmt: "entity.name.command",
    go: "entity.name.command",
    make: "entity.name.command",
    if: "keyword.control",
  };
  for (const [word, scope] of Object.entries(expected)) {
    test(`${word} is ${scope}`, () => {
      const scopes = tokens.find(({ text }) => text === word)?.scopes ?? [];
      assert.ok(
        scopes.some((name) => name.startsWith(scope)),
        scopes.join(" "),
      );
    });
  }
});
