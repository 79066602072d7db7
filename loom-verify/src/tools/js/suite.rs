//! The command that runs a package's tests, as its maintainers run them.

use std::path::Path;

use super::binaries::launcher;
use super::imports::imported;
use super::manager::Manager;
use super::manifest::PackageJson;
use super::members::unbuilt_for;
use super::packages::{installed_names, test_scripts};
use super::scripts::{run_from, trace_script};
use super::test_files::{
    has_tests_below, is_sample_package, names_all_tests, new_test_file, test_files,
};
use super::test_runners::{ADAPTED, END_TO_END, handed_on_run, runs_of_script};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::Invocation;
use crate::tools::{Coverage, ModeKind, Suite, TestRun, ToolMode, is_sample};

/// A few test files tell what all of them are written for.
const MOST_READ: usize = 5;
/// Gives the bare `node --test` of a contract the loader with which Yarn starts node.
const PLUG_N_PLAY_SETUP: &str = r#"export NODE_OPTIONS="$(yarn node -p process.env.NODE_OPTIONS)""#;

/// A script that runs a package's tests to their end.
struct TestScript<'a> {
    name: &'a str,
    invocation: Invocation,
    run: TestRun,
}

pub(super) fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let suite = suite_of(repo, folder)?;
    let is_fixture = !is_sample(repo, folder) && is_sample_package(repo, folder);
    let setup = contract_setup(repo, folder, suite.runner).map(str::to_owned);
    Some(Suite { has_tests: suite.has_tests && !is_fixture, setup, ..suite })
}

/// The `setup` entry without which a contract's `runner` finds no package in `folder`.
fn contract_setup(repo: &Reader<'_>, folder: &Path, runner: Runner) -> Option<&'static str> {
    (runner == Runner::NodeTest && repo.uses_plug_n_play(folder)).then_some(PLUG_N_PLAY_SETUP)
}

/// That entry, if `run` lacks what it sets and the package has a dependency to miss.
pub(crate) fn missing_setup(
    repo: &Reader<'_>,
    run: &Invocation,
    runner: Runner,
) -> Option<&'static str> {
    let folder = run.folder.as_deref().filter(|_| run.environment.get("NODE_OPTIONS").is_none())?;
    let has_dependencies =
        || repo.package_json(folder).is_some_and(|it| it.dependencies().next().is_some());
    contract_setup(repo, folder, runner).filter(|_| has_dependencies())
}

fn suite_of(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let manifest = repo.package_json(folder)?;
    let (detected, files) = (detected_runner(repo, folder, &manifest), test_files(repo, folder));
    let script = TestScript::best(repo, folder, &manifest);
    let run = script.as_ref().map(|it| &it.run);
    // A member's tests may be left to the runner at the workspace's top.
    let inherited = || {
        let root =
            Some(repo.install_root(folder)).filter(|it| it != folder && !files.is_empty())?;
        detected_runner(repo, &root, &*repo.package_json(&root)?)
            .filter(|_| test_scripts(&manifest).next().is_none())
    };
    let Some(runner) = run.map(TestRun::runner).or(detected).or_else(inherited) else {
        return unadapted_suite(repo, folder, &manifest, &files);
    };
    let command = match &script {
        Some(script) => script.command(repo, folder, &manifest),
        None => opaque_script(repo, folder, Some(runner))
            .unwrap_or_else(|| bare_run(repo, folder, runner)),
    };
    // mocha keeps to one folder, and paths keep any runner to theirs.
    let runs_members =
        runner != Runner::Mocha && run.is_some_and(|it| it.options.operands.is_empty());
    let is_workspace = || repo.workspace_of(folder).is_some_and(|it| it.root == folder);
    let handed_on = run.is_none().then(|| handed_on_run(repo, folder, "test", runner)).flatten();
    Some(Suite {
        has_tests: !files.is_empty()
            || (script.is_some()
                && (!is_workspace() || runs_members && has_tests_below(repo, folder))),
        is_detected: detected.is_some(),
        runs_members,
        ..Suite::new(
            runner,
            after_builds(repo, folder, command),
            &new_test_file(repo, folder, runner, run.or(handed_on.as_ref())),
        )
    })
}

/// Tests that a `test` script runs with a runner for which loom has no adapter. node's own runner
/// serves a contract there: beside the tests if they are written for it, and else out of their runner's way.
fn unadapted_suite(
    repo: &Reader<'_>,
    folder: &Path,
    manifest: &PackageJson,
    files: &[String],
) -> Option<Suite> {
    test_scripts(manifest).find(|it| *it == "test" && !files.is_empty())?;
    let is_for_node = |file: &String| {
        repo.read(&folder.join(file))
            .is_some_and(|it| imported(it.text()).any(|it| it == "node:test"))
    };
    let file = match files.iter().take(MOST_READ).any(is_for_node) {
        true => new_test_file(repo, folder, Runner::NodeTest, None),
        false => "contracts/*.mjs".to_owned(),
    };
    let command = after_builds(repo, folder, opaque_script(repo, folder, None)?);
    let runs = runs_of_script(repo, folder, "test");
    Some(Suite {
        is_end_to_end: !runs.is_empty() && runs.iter().all(|it| END_TO_END.contains(&it.runner)),
        is_detected: false,
        runs_members: false,
        ..Suite::new(Runner::NodeTest, command, &file)
    })
}

/// The command for a `test` script in which no adapter finds a run. It counts if it ends, and if it
/// starts another runner or hands the name of `runner` to some program.
fn opaque_script(repo: &Reader<'_>, folder: &Path, runner: Option<Runner>) -> Option<String> {
    let (trace, lines) = trace_script(repo, folder, "test")?;
    let (all, runs) = (&trace.invocations, runs_of_script(repo, folder, "test"));
    let names = |runner: Runner| {
        all.iter().any(|it| it.args().iter().any(|arg| arg.is_any(&[runner.name()])))
    };
    let is_opaque = all.iter().zip(&lines).all(|(it, line)| line.tests(it).is_none());
    let command = (is_opaque && (!runs.is_empty() || runner.is_none_or(names)))
        .then(|| running_test(repo.js_manager_or_npm(folder)))?;
    let mut waiting =
        all.iter().filter(|it| ToolMode::of(it).is_some_and(|it| it.kind == ModeKind::Watch));
    match waiting.next() {
        None => Some(command),
        Some(it) => (it.program() == Some("react-scripts")).then(|| format!("CI=true {command}")),
    }
}

/// The command that runs the top package's `test` script, if it has one.
pub(in crate::tools) fn test_script(repo: &Reader<'_>) -> Option<String> {
    let manifest = repo.package_json(repo.top())?;
    test_scripts(&manifest)
        .any(|it| it == "test")
        .then(|| running_test(repo.js_manager_or_npm(repo.top())))
}

/// The runner that loom finds by itself.
fn detected_runner(repo: &Reader<'_>, folder: &Path, manifest: &PackageJson) -> Option<Runner> {
    let script = manifest.script("test").map_or("", |script| script.as_str());
    let has_bun_lockfile =
        || Manager::Bun.lockfile_names().iter().any(|name| repo.has_file(folder, name));
    ADAPTED
        .into_iter()
        .find(|runner| installed_names(manifest).any(|it| it == runner.name()))
        .or_else(|| {
            (script.starts_with("bun test") || has_bun_lockfile()).then_some(Runner::BunTest)
        })
        .or_else(|| script.contains("node --test").then_some(Runner::NodeTest))
}

impl<'a> TestScript<'a> {
    /// `test`, or else the first script that runs them all.
    fn best(repo: &Reader<'_>, folder: &Path, manifest: &'a PackageJson) -> Option<Self> {
        let is_about_tests = |name: &&str| {
            ["test", "unit", "spec"].iter().any(|it| name.starts_with(it)) && *name != "test"
        };
        let others = manifest.scripts().map(|(name, _)| name).filter(is_about_tests);
        ["test"].into_iter().chain(others).find_map(|name| {
            let runs = runs_of_script(repo, folder, name).into_iter();
            let runs: Vec<Self> = runs
                .filter_map(|it| Some(Self { name, invocation: it.invocation, run: it.tests? }))
                .collect();
            let ends = runs.iter().all(|it| ToolMode::of(&it.invocation).is_none());
            runs.into_iter().find(|it| ends && it.is_whole(repo, folder))
        })
    }

    /// mocha and node find few tests unless they are told where, so the paths in `test` are the suite.
    fn is_whole(&self, repo: &Reader<'_>, folder: &Path) -> bool {
        let is_told =
            self.name == "test" && matches!(self.run.runner(), Runner::Mocha | Runner::NodeTest);
        match self.run.coverage() {
            Coverage::Full | Coverage::TestRoot => true,
            Coverage::Nothing => false,
            _ => is_told || names_all_tests(&self.run, folder, repo),
        }
    }

    /// loom follows no script but `test`, so another is spelt out if it only starts the runner.
    fn command(&self, repo: &Reader<'_>, folder: &Path, manifest: &PackageJson) -> String {
        let (manager, runner) = (repo.js_manager_or_npm(folder), self.run.runner());
        if self.name == "test" {
            return running_test(manager);
        }
        let text = manifest.script(self.name).map_or("", |it| it.trim());
        let is_alone = self.invocation.trail.is_empty()
            && manifest.script(&format!("pre{}", self.name)).is_none()
            && !text.contains(['&', '|', ';']);
        match text
            .split_at_checked(runner.name().len())
            .filter(|(program, _)| is_alone && *program == runner.name())
        {
            Some((program, rest)) => launcher(repo, folder, program) + rest,
            None => run_from(folder, manager, folder, self.name)
                .unwrap_or_else(|| bare_run(repo, folder, runner)),
        }
    }
}

/// `bun test` is bun's own runner, and no script.
fn running_test(manager: Manager) -> String {
    if manager == Manager::Bun {
        "bun run test".to_owned()
    } else {
        format!("{} test", manager.name())
    }
}

fn bare_run(repo: &Reader<'_>, folder: &Path, runner: Runner) -> String {
    match runner {
        Runner::BunTest => "bun test".to_owned(),
        Runner::NodeTest if repo.uses_plug_n_play(folder) => "yarn node --test".to_owned(),
        Runner::NodeTest => "node --test".to_owned(),
        Runner::Vitest => launcher(repo, folder, runner.name()) + " run",
        _ => launcher(repo, folder, runner.name()),
    }
}

/// The members that the tests import are built in the check, since the work may have changed them.
fn after_builds(repo: &Reader<'_>, folder: &Path, command: String) -> String {
    let manager = repo.js_manager_or_npm(folder);
    let builds = unbuilt_for(repo, folder)
        .into_iter()
        .filter_map(|it| run_from(folder, manager, &it.folder, "build"));
    builds.chain([command]).collect::<Vec<String>>().join(" && ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    /// The command and the new test's path, for the package in `folder`.
    fn check(files: &[(&str, &str)], folder: &str, expected: Option<(&str, &str)>) {
        let files = TestRepo::new(files);
        let repo = files.open();
        let suite = suite(&Reader::new(&repo), &crate::repo::paths::join(repo.top(), folder))
            .filter(|it| it.has_tests);
        assert_eq!(suite.as_ref().map(|it| (it.command.as_str(), it.test_file.as_str())), expected);
    }

    #[test]
    fn the_test_script_decides_the_runner_and_the_files() {
        let manifest = r#"{"scripts": {"test": "npm run lint && c8 mocha test/unit", "lint": "x"}, "devDependencies": {"jest": "29"}}"#;
        let files = [
            "test/unit/a-test.mjs", "test/unit/b-test.mjs", "test/slow/a.js", "test/slow/b.js",
            "test/slow/c.js",
        ];
        let files: Vec<_> =
            files.map(|it| (it, "")).into_iter().chain([("package.json", manifest)]).collect();
        check(&files, ".", Some(("npm test", "test/unit/*-test.mjs")));
    }

    #[test]
    fn helpers_and_browser_tests_set_no_example() {
        let files = [
            "src/a/b.spec.tsx", "e2e/a.test.ts", "e2e/b.test.ts", "test/a.ts", "test/b.ts",
            "yarn.lock",
        ];
        let manifest =
            r#"{"scripts": {"test": "jest --watch"}, "devDependencies": {"jest": "29"}}"#;
        let files: Vec<_> =
            files.map(|it| (it, "")).into_iter().chain([("package.json", manifest)]).collect();
        check(&files, ".", Some(("yarn jest", "src/a/*.spec.tsx")));
    }

    #[test]
    fn a_package_counts_once_it_has_a_test_or_a_script_that_runs_some() {
        check(&[("package.json", r#"{"devDependencies": {"vitest": "3"}}"#)], ".", None);
        let manifest = r#"{"scripts": {"test": "tsx --test 'lib/**/*.check.ts'"}}"#;
        check(&[("package.json", manifest)], ".", Some(("npm test", "lib/*.check.ts")));
    }

    #[test]
    fn node_runs_the_contracts_of_a_runner_that_loom_lacks() {
        let manifest = ("package.json", r#"{"scripts": {"test": "borp"}}"#);
        check(
            &[manifest, ("test/a.test.js", "require('node:test')")],
            ".",
            Some(("npm test", "test/*.test.js")),
        );
        check(
            &[manifest, ("test/a.js", "import 'ava'")],
            ".",
            Some(("npm test", "contracts/*.mjs")),
        );
    }

    #[test]
    fn a_script_that_hides_its_runner_is_still_the_suite() {
        for (script, command) in [
            ("node run.js mocha test", "npm test"),
            ("react-scripts test", "CI=true npm test"),
            ("eslint .", "node_modules/.bin/mocha"),
        ] {
            let manifest = format!(
                r#"{{"scripts": {{"test": "{script}"}}, "devDependencies": {{"mocha": "10"}}}}"#
            );
            check(
                &[("package.json", &manifest), ("test/a.js", "")],
                ".",
                Some((command, "test/*.js")),
            );
        }
    }

    #[test]
    fn the_paths_that_a_hidden_runner_is_handed_decide_where_a_test_goes() {
        let manifest = r#"{"scripts": {"test": "node env.js mocha 'test/unit/**/*.js' && karma start"}, "devDependencies": {"mocha": "10"}}"#;
        let files = [
            ("package.json", manifest),
            ("test/unit/a.js", ""),
            ("test/specs/a.spec.js", ""),
            ("test/specs/b.spec.js", ""),
        ];
        check(&files, ".", Some(("npm test", "test/unit/*.js")));
    }

    #[test]
    fn a_project_among_the_tests_is_a_fixture() {
        check(
            &[("test/webpack/package.json", r#"{"scripts": {"test": "node --test"}}"#)],
            "test/webpack",
            None,
        );
    }

    #[test]
    fn a_member_builds_what_it_imports_and_finds_its_hoisted_runner() {
        let files = [
            (".gitignore", "dist/\n"),
            (
                "package.json",
                r#"{"workspaces": ["*"], "scripts": {"test": "npm run unit -ws"}, "devDependencies": {"mocha": "10"}}"#,
            ),
            (
                "money/package.json",
                r#"{"name": "money", "main": "dist/a.js", "scripts": {"build": "tsc"}}"#,
            ),
            (
                "cart/package.json",
                r#"{"scripts": {"unit": "mocha -r ./setup"}, "dependencies": {"money": "*"}}"#,
            ),
            ("cart/test/a.js", ""),
        ];
        let command = "npm --prefix ../money run build && ../node_modules/.bin/mocha -r ./setup";
        check(&files, "cart", Some((command, "test/*.js")));
        check(&files, ".", None);
    }
}
