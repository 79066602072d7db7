//! A package's test files, and where a new one belongs.

use std::path::Path;

use super::command::SOURCE_EXTENSIONS;
use super::packages::package_folders;
use crate::plan::Runner;
use crate::repo::{Glob, Reader};
use crate::tools::packages::commonest;
use crate::tools::{Coverage, TestRun, is_sample};

/// What ends the name of a test file, before its extension. Every runner knows the first two.
const MARKS: &[&str] = &[".test", ".spec", "_test", "_spec", "-test", "-spec"];
/// Folders in which a file needs no such mark.
const TEST_FOLDERS: &[&str] = &["test", "tests", "spec", "__tests__"];
/// Folders of what tests use.
const SUPPORT_FOLDERS: &[&str] = &["__mocks__", "helpers", "mocks", "node_modules", "support"];
/// Words in the paths of tests that a browser, another runtime or the compiler runs.
const ELSEWHERE: &[&str] = &["e2e", "cypress", "playwright", "test-d"];

/// The package's own, from its folder. Those of samples and of packages inside it are left out.
pub(super) fn test_files(repo: &Reader<'_>, package: &Path) -> Vec<String> {
    let is_own = |file: &&str| {
        let path = package.join(file);
        let folder = path.parent().unwrap_or(package);
        repo.nearest_package(folder) == Some(package)
            && (!is_sample(repo, folder) || is_sample(repo, package))
    };
    let files = repo.files_under(package);
    files.filter(|it| ending(it).is_some()).filter(is_own).map(str::to_owned).collect()
}

/// Whether `package` is a sample, or a project that tests work on, as in `test/bundler/webpack`.
pub(super) fn is_sample_package(repo: &Reader<'_>, package: &Path) -> bool {
    let mut above = repo.upwards(package).skip(1).filter(|it| *it != repo.top());
    is_sample(repo, package)
        || (above.any(|it| TEST_FOLDERS.iter().any(|name| it.ends_with(name)))
            && repo.install_root(package) == package)
}

/// Whether a package inside `package` has test files.
pub(super) fn has_tests_below(repo: &Reader<'_>, package: &Path) -> bool {
    let mut inner =
        package_folders(repo).into_iter().filter(|it| it != package && it.starts_with(package));
    inner.any(|it| !is_sample(repo, &it) && !test_files(repo, &it).is_empty())
}

/// A path, with `*` for the name, that the runner collects: in the folder and with the ending that
/// most of the tests have which `run` takes in.
pub(super) fn new_test_file(
    repo: &Reader<'_>,
    package: &Path,
    runner: Runner,
    run: Option<&TestRun>,
) -> String {
    let mut files = test_files(repo, package);
    files.retain(|it| {
        !ELSEWHERE.iter().any(|word| it.contains(word)) && run.is_none_or(|run| takes_in(run, it))
    });
    // Beside files that the runner takes by their names, the others are helpers. mocha takes whole folders.
    let marks = match runner {
        Runner::Mocha => &[],
        Runner::Vitest | Runner::Jest => &MARKS[..2],
        _ => MARKS,
    };
    let is_marked = |file: &String| {
        ending(file).is_some_and(|it| marks.iter().any(|mark| it.starts_with(mark)))
    };
    if files.iter().any(is_marked) {
        files.retain(is_marked);
    }
    let Some(usual) = commonest(files.iter().filter_map(|it| ending(it))) else {
        return first_test_file(repo, package, runner, run);
    };
    let alike = || files.iter().filter(|it| ending(it) == Some(usual));
    let folders = || alike().map(|it| it.rfind('/').map_or("", |end| &it[..=end]));
    let start = commonest(folders().map(|it| it.split_inclusive('/').next().unwrap_or_default()))
        .unwrap_or_default();
    let inside = || folders().filter(|it| it.starts_with(start));
    let folder =
        inside().find(|it| *it == start).or_else(|| commonest(inside())).unwrap_or_default();
    format!("{folder}*{usual}")
}

/// Whether `run` is given paths and nothing else that narrows it, and they take in all the tests of `package`.
pub(crate) fn names_all_tests(run: &TestRun, package: &Path, repo: &Reader<'_>) -> bool {
    let mut files = test_files(repo, package);
    files.retain(|it| !ELSEWHERE.iter().any(|word| it.contains(word)));
    // One that spells out each file will miss the next.
    let is_open = |operand: &str| !repo.kind_of(&package.join(operand)).is_file();
    run.options.flags.iter().all(|flag| run.left_by(flag) == Coverage::Full)
        && run.options.words().into_iter().all(is_open)
        && !files.is_empty()
        && files.iter().all(|it| takes_in(run, it))
}

/// In a package that has none, the script's own pattern decides, and else the runner's default.
fn first_test_file(
    repo: &Reader<'_>,
    package: &Path,
    runner: Runner,
    run: Option<&TestRun>,
) -> String {
    let operand = run
        .and_then(|it| it.options.operand(0))
        .map(|it| it.trim_start_matches("./").replace("**/", ""));
    let reads_types = match runner {
        Runner::Vitest | Runner::BunTest => repo.has_file(package, "tsconfig.json"),
        _ => repo.package_json(package).is_some_and(|it| it.dependency("ts-jest").is_some()),
    };
    let ending = if reads_types { ".test.ts" } else { ".test.js" };
    match operand.as_deref().map(Glob::split) {
        Some((folder, name))
            if name.starts_with('*')
                && !name[1..].contains(['*', '?', '[', '{', '/'])
                && name.len() > 1 =>
        {
            format!("{folder}{name}")
        }
        Some((folder, _)) if !folder.contains('.') && !folder.is_empty() => {
            format!("{}/*{ending}", folder.trim_end_matches('/'))
        }
        _ => format!("test/*{ending}"),
    }
}

/// Whether the operands of `run`, if it has any, lead to `file`.
fn takes_in(run: &TestRun, file: &str) -> bool {
    let mut operands =
        run.options.words().into_iter().map(|it| it.trim_start_matches("./")).peekable();
    let leads_there = |operand: &str| {
        matches!(operand, "" | ".")
            || Path::new(file).starts_with(operand)
            || Glob::new(operand).is_some_and(|it| it.matches(file))
    };
    operands.peek().is_none() || operands.any(leads_there)
}

/// `.test.ts`, or `.js` in a folder of tests. Nothing if `file` is no test.
fn ending(file: &str) -> Option<&str> {
    let (stem, _) = file.rsplit_once('.').filter(|(_, it)| SOURCE_EXTENSIONS.contains(it))?;
    let lies_in = |names: &[&str]| file.rsplit('/').skip(1).any(|it| names.contains(&it));
    let mark = MARKS.iter().find(|it| stem.ends_with(*it)).map(|it| it.len());
    let is_plain_test = || {
        lies_in(TEST_FOLDERS) && !lies_in(SUPPORT_FOLDERS) && !stem.ends_with(".d")
            || file == "test.js"
    };
    let length = mark.or_else(|| is_plain_test().then_some(0))?;
    Some(&file[stem.len() - length..])
}
