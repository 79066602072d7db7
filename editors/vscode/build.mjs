// Gathers all that the .vsix needs in dist/, since the package cannot reach outside its folder.
import { copyFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

const SHARED_FILES = [
  "../../LICENSE",
  "../../grammars/loom-plan.schema.json",
  "../../grammars/textmate/loom-plan.tmLanguage.json",
];

await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await Promise.all(SHARED_FILES.map((file) => copyFile(file, `dist/${basename(file)}`)));
