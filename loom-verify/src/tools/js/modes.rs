//! The watch modes, servers and formatters of JavaScript's tools.
//!
//! Bare `vitest` runs once without a terminal, and `esbuild --watch` ends with its input.

use crate::tools::modes::{ToolMode, formats, serves, supervises, watches};

const WATCH: &[&str] = &["-w", "--watch"];

pub(super) const MODES: &[ToolMode] = &[
    watches(&["jest"]).with(&["--watch", "--watchAll"]).without(&["--listTests", "--showConfig"]),
    watches(&["vitest"]).with(WATCH).without(&["--run"]),
    watches(&["vitest", "watch"]).without(&["--run"]),
    watches(&["vitest", "dev"]).without(&["--run"]),
    watches(&["react-scripts", "test"]).without(&["--watchAll=false", "--no-watch"]).unless_in_ci(),
    watches(&["mocha"]).with(WATCH),
    watches(&["ava"]).with(WATCH),
    watches(&["tsc"]).with(WATCH),
    watches(&["vue-tsc"]).with(WATCH),
    watches(&["rollup"]).with(WATCH),
    watches(&["webpack"]).with(WATCH),
    watches(&["vite", "build"]).with(WATCH),
    watches(&["nodemon"]).without(&["--exitcrash", "--dump", "-v"]),
    watches(&["node"]).with(&["--watch", "--watch-path"]).stopping_at_operand(),
    watches(&["tsx", "watch"]),
    watches(&["bun"]).with(&["--watch", "--hot"]).stopping_at_operand(),
    watches(&["bun", "test"]).with(&["--watch"]),
    serves(&["vite"]).without(&["build", "optimize", "-v"]),
    serves(&["webpack", "serve"]),
    serves(&["next", "dev"]),
    serves(&["next", "start"]),
    serves(&["nuxt", "dev"]),
    serves(&["astro", "dev"]),
    serves(&["astro", "preview"]),
    serves(&["ng", "serve"]),
    serves(&["http-server"]).without(&["-v"]),
    serves(&["storybook", "dev"]).without(&["--smoke-test"]),
    serves(&["playwright", "show-report"]),
    serves(&["playwright", "test"]).with(&["--ui"]),
    // With `--write`, prettier exits 0 even under `--check`.
    formats(&["prettier"], "prettier --check").with(&["-w", "--write"]),
    formats(&["prettier"], "prettier --check").without(&[
        "-c", "--check", "-l", "--list-different", "--debug-check", "--file-info",
        "--find-config-path", "-v",
    ]),
    formats(&["biome", "format"], "biome format").with(&["--write", "--fix"]),
    formats(&["oxfmt"], "oxfmt --check").without(&["--check", "--list-different"]),
    formats(&["dprint", "fmt"], "dprint check").without(&["--fail-on-change"]),
    supervises(&["concurrently"]).with(&["-k", "--kill-others"]),
    supervises(&["conc"]).with(&["-k", "--kill-others"]),
    supervises(&["run-p"]).with(&["-r", "--race"]),
    supervises(&["npm-run-all"]).with(&["-r", "--race"]),
    supervises(&["start-server-and-test"]),
];
