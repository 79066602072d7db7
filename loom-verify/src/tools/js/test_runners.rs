//! The JS test runners, and which of them a script runs.

use std::path::Path;

use super::local::programs_of;
use super::members::imported_builds;
use super::node::NODE;
use super::scripts::trace_script;
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::Invocation;
use crate::tools::TestRun;
use crate::tools::test_run::{Adapter, Start};

pub(super) const VITEST: Adapter = Adapter {
    filters: &["-t", "--testNamePattern", "--shard", "--project"],
    switches: &["--changed"],
    inputs: imported_builds,
    ..Adapter::new(
        Runner::Vitest,
        Start::Optional(&["run", "watch"], &["list", "init", "bench"]),
        &[
            "-c", "--config", "-r", "--root", "--pool", "--reporter", "--outputFile",
            "--environment", "--maxWorkers", "--minWorkers", "--testTimeout", "--hookTimeout",
            "--mode",
        ],
    )
};

pub(super) const JEST: Adapter = Adapter {
    filters: &["-t", "--testNamePattern", "--testPathPattern", "--testPathPatterns"],
    switches: &["-o", "--onlyChanged"],
    idle: &["--listTests", "--showConfig", "--clearCache"],
    inputs: imported_builds,
    ..Adapter::new(
        Runner::Jest,
        Start::Always,
        &[
            "-c", "--config", "--coverageDirectory", "-w", "--maxWorkers", "--testEnvironment",
            "--env", "--rootDir", "--projects", "--selectProjects", "--testRegex", "--testMatch",
            "--outputFile", "--reporters", "--shard",
        ],
    )
};

pub(super) const MOCHA: Adapter = Adapter {
    filters: &["-g", "--grep", "-f", "--fgrep"],
    idle: &["--dry-run"],
    inputs: imported_builds,
    ..Adapter::new(
        Runner::Mocha,
        Start::Always,
        &["-r", "--require", "-R", "--reporter", "-t", "--timeout", "--config", "-u", "--ui"],
    )
};

pub(super) const BUN_TEST: Adapter = Adapter {
    filters: &["-t", "--test-name-pattern"],
    ..Adapter::new(
        Runner::BunTest,
        Start::TEST,
        &[
            "--timeout", "--preload", "--root", "--cwd", "--coverage-reporter", "--coverage-dir",
            "--reporter", "--reporter-outfile",
        ],
    )
};

pub(super) const NODE_TEST: Adapter = Adapter {
    filters: &["--test-name-pattern", "--test-skip-pattern", "--test-file-pattern"],
    switches: &["--test-only"],
    grammar: NODE,
    ..Adapter::new(Runner::NodeTest, Start::Option("--test"), &[])
};

/// The runners that are packages, and that loom has an adapter for, in its order.
pub(super) const ADAPTED: [Runner; 3] = [Runner::Vitest, Runner::Jest, Runner::Mocha];

/// The packages of the other runners.
pub(super) const UNADAPTED: &[&str] = &[
    "@playwright/test", "cypress", "ava", "jasmine", "karma", "tap", "tape", "uvu", "qunit",
    "@web/test-runner", "@wdio/cli", "@japa/runner", "@cucumber/cucumber", "@hapi/lab",
    "@rstest/core", "nightwatch", "testcafe",
];

/// Those of them that test a running product through a browser.
pub(super) const END_TO_END: &[&str] =
    &["@playwright/test", "@wdio/cli", "cypress", "nightwatch", "testcafe"];

/// Frameworks' programs, which start a runner when their subcommand is `test` or `test:unit`.
const FRAMEWORKS: &[&str] = &["craco", "ember", "ng", "react-scripts", "vue-cli-service"];

/// A runner that a script starts in its own package.
pub(super) struct ScriptedRun {
    /// Its package's name, or a name such as `bun-test` and `node-test`.
    pub(super) runner: &'static str,
    pub(super) invocation: Invocation,
    /// Nothing if loom has no adapter for it.
    pub(super) tests: Option<TestRun>,
}

/// What the script `name` of `package` runs there, directly or through other scripts.
pub(super) fn runs_of_script(repo: &Reader<'_>, package: &Path, name: &str) -> Vec<ScriptedRun> {
    let Some((trace, lines)) = trace_script(repo, package, name) else { return Vec::new() };
    let steps = trace.invocations.into_iter().zip(lines);
    let own = steps.filter(|(it, _)| {
        it.folder.as_deref().and_then(|it| repo.nearest_package(it)) == Some(package)
    });
    let runs = own.filter_map(|(invocation, line)| {
        let tests = line.tests(&invocation).filter(|it| is_for_js(it.runner()));
        let runner =
            tests.as_ref().map(|it| it.runner().name()).or_else(|| unadapted(&invocation))?;
        Some(ScriptedRun { runner, invocation, tests })
    });
    runs.collect()
}

/// The first run of `runner` that the script `name` leaves to a program which is not followed, as
/// in `node with-env.js mocha test/unit`.
pub(super) fn handed_on_run(
    repo: &Reader<'_>,
    package: &Path,
    name: &str,
    runner: Runner,
) -> Option<TestRun> {
    let adapter = [&VITEST, &JEST, &MOCHA].into_iter().find(|it| it.runner == runner)?;
    let (trace, _) = trace_script(repo, package, name)?;
    trace.invocations.iter().find_map(|invocation| {
        let at = invocation.args().iter().position(|arg| arg.is_any(&[runner.name()]))?;
        adapter.run(adapter.options(&invocation.args()[at + 1..]))
    })
}

pub(super) fn is_for_js(runner: Runner) -> bool {
    ADAPTED.contains(&runner) || matches!(runner, Runner::BunTest | Runner::NodeTest)
}

fn unadapted(invocation: &Invocation) -> Option<&'static str> {
    let program = invocation.program()?;
    let asks_for_tests =
        invocation.args().first().is_some_and(|it| it.is_any(&["test", "test:unit"]));
    let framework = FRAMEWORKS.iter().find(|it| **it == program && asks_for_tests);
    framework
        .or_else(|| UNADAPTED.iter().find(|it| programs_of(it).iter().any(|it| it == program)))
        .copied()
}
