/** VS Code's tokenizer, with the grammars that VS Code ships and the extension injects. */
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import manifest from "../../../editors/vscode/package.json" with { type: "json" };
import { ROOT, TESTS, TOOLS } from "./environment.ts";

export interface Token {
  text: string;
  scopes: string[];
}

const BUILT_IN = path.join(TOOLS, "env/share/code-server/lib/vscode/extensions");
const grammars = globSync([
  path.join(BUILT_IN, "{markdown-basics,yaml,shellscript}/syntaxes/*.json"),
  path.join(ROOT, "grammars/textmate/*.json"),
]).map((file) => textmate.parseRawGrammar(readFileSync(file, "utf8"), file));

await oniguruma.loadWASM(readFileSync(path.join(TESTS, "node_modules/vscode-oniguruma/release/onig.wasm")));

const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: (scope) => Promise.resolve(grammars.find((grammar) => grammar.scopeName === scope)),
  getInjections: (scope) =>
    manifest.contributes.grammars.filter(({ injectTo }) => injectTo.includes(scope)).map(({ scopeName }) => scopeName),
});

/** The tokens of each line. */
export async function tokenize(text: string, language: "markdown" | "yaml"): Promise<Token[][]> {
  const grammar = await registry.loadGrammar(language === "yaml" ? "source.yaml" : "text.html.markdown");
  if (grammar === null) {
    throw new Error(`VS Code has no grammar for ${language}`);
  }
  let state = textmate.INITIAL;
  return text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
  });
}
