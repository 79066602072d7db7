//! How loom's own verifier reads commands and patterns, where that refuses plans that are sound.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::Runner;
use crate::shell::Invocation;

/// What loom strips from the front of a test run, by program and subcommand.
const TEST_PREFIXES: &[(&str, &[&str])] = &[
    ("env", &[]),
    ("npx", &[]),
    ("bunx", &[]),
    ("yarn", &[]),
    ("python", &[]),
    ("python3", &[]),
    ("pnpm", &["exec", "dlx"]),
    ("uv", &["run"]),
    ("bundle", &["exec"]),
];
/// The options of pytest that others' plug-ins add, or that loom's table lacks.
const UNKNOWN_TO_PYTEST: &[&str] = &[
    "-n", "-r", "-W", "--numprocesses", "--dist", "--cov", "--cov-report", "--cov-config",
    "--import-mode", "--timeout", "--log-level", "--junit-xml",
];

static DEFINITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (blank, keyword) = (r"(?: \+|\\s[*+]?|[ \t])", "impl|type");
    Regex::new(&format!(
        r"^(?:\^|{blank})*(?:(?:pub|export|default){blank}+)*(?:{keyword}){blank}+"
    ))
    .ok()
});

/// The key of the registry that loom takes `invocation` to fetch from, whatever its options are.
pub(crate) fn registry_of(invocation: &Invocation) -> Option<&'static str> {
    let mut words = invocation
        .args()
        .iter()
        .map(|it| it.text.as_str())
        .filter(|it| !it.starts_with(['-', '+']));
    Some(match (invocation.program()?, words.next().unwrap_or_default(), words.next()) {
        ("npx" | "bunx", ..) | ("bun", "x", _) | ("pnpm" | "yarn", "dlx", _) => "npm",
        ("npm" | "bun" | "pnpm" | "yarn", "install" | "i" | "ci" | "add", _) => "npm",
        ("cargo", "install" | "fetch", _) => "crates",
        ("uvx", ..) | ("uv", "sync" | "add", _) | ("pip" | "pip3", "install", _) => "pypi",
        ("uv" | "python" | "python3", "pip", Some("install")) => "pypi",
        ("go", "get", _) | ("go", "mod", Some("download")) => "go",
        _ => return None,
    })
}

/// Whether loom finds a test run behind `wrapper`.
pub(crate) fn finds_tests_behind(wrapper: &Invocation) -> bool {
    let has_subcommand = |names: &[&str]| {
        names.is_empty() || wrapper.args().first().is_some_and(|it| it.is_any(names))
    };
    TEST_PREFIXES
        .iter()
        .any(|(program, names)| wrapper.program() == Some(program) && has_subcommand(names))
}

/// Whether loom follows `caller` into a package's script.
pub(crate) fn follows(caller: &Invocation) -> bool {
    let words: Vec<&str> = caller.args().iter().map(|it| it.text.as_str()).collect();
    match (caller.program().unwrap_or_default(), &words[..]) {
        ("npm" | "pnpm" | "yarn", ["test", ..]) => true,
        (manager, ["run", "test", ..]) => matches!(manager, "npm" | "pnpm" | "yarn" | "bun"),
        _ => false,
    }
}

/// Whether loom takes the word after `option` for a test's name, and not for its value.
pub(crate) fn misreads(runner: Runner, option: &str) -> bool {
    runner == Runner::Pytest && UNKNOWN_TO_PYTEST.contains(&option)
}

/// How much of a wiring pattern's start makes loom take it for a definition of a type or an `impl`.
pub(crate) fn definition_prefix(pattern: &str) -> Option<usize> {
    Some(DEFINITION.as_ref()?.find(pattern)?.end())
}
