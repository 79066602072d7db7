//! The keys of the tables that verify a stage.

use super::Shape::{self, Bool, Command, Count, Folder, Integer, Number, Suggested, Text};
use super::{Key, TEXTS, Table};
use crate::plan::runner::Runner;

const COMMAND: Key =
    Key::new("command", Command, "Shell text, run by `sh -c` in the stage's `working_dir`.")
        .required()
        .mistaken_for(&["run", "cmd"]);
const LABEL: Key = Key::new("description", Text, "A label for reports.");
const EXIT_CODE: Key =
    Key::new("exit_code", Integer, "The exact exit status expected.").default("0");
const STDOUT_CONTAINS: Key =
    Key::new("stdout_contains", TEXTS, "Texts that the output must all contain.");
const STDOUT_NOT_CONTAINS: Key =
    Key::new("stdout_not_contains", TEXTS, "Texts that the output must not contain.");
const STDERR_EMPTY: Key = Key::new("stderr_empty", Bool, "Whether the error output must be empty.");

#[rustfmt::skip]
pub(crate) static CHECK: Table = Table {
    name: "a check",
    keys: &[
        COMMAND, EXIT_CODE, STDOUT_CONTAINS, STDOUT_NOT_CONTAINS, STDERR_EMPTY,
        Key::new("timeout_secs", Count,
            "The time limit, from 1 to 3600. Unset, it is 300 in `acceptance` and 30 before and after a stage.")
            .late(),
        LABEL,
    ],
    retired: &[("stderr_contains", "only a wiring test has it; add `2>&1` and use `stdout_contains`")],
};

#[rustfmt::skip]
pub(crate) static WIRING: Table = Table {
    name: "a wiring check",
    keys: &[
        Key::new("source", Text, "The file to search, under `working_dir`. Version 2 takes a glob.")
            .required().mistaken_for(&["file", "path"]),
        Key::new("pattern", Text, "A Rust regular expression, matched against the whole file.")
            .required().mistaken_for(&["regex"]),
        Key::new("description", Text, "What a match shows.").required(),
        Key::new("literal", Bool, "Whether `pattern` is plain text.").default("false").version_2(),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static WIRING_TEST: Table = Table {
    name: "a wiring test",
    keys: &[
        Key::new("name", Text, "The test's name.").required(),
        COMMAND, LABEL,
        Key::new("success_criteria", Shape::Table(&SUCCESS_CRITERIA), "What counts as a pass. Unset, exit status 0."),
    ],
    retired: &[("timeout_secs", "a wiring test always has 30 s; move a slower check to `acceptance`")],
};

#[rustfmt::skip]
pub(crate) static SUCCESS_CRITERIA: Table = Table {
    name: "`success_criteria`",
    keys: &[
        EXIT_CODE, STDOUT_CONTAINS, STDOUT_NOT_CONTAINS,
        Key::new("stderr_contains", TEXTS, "Texts that the error output must all contain."),
        STDERR_EMPTY,
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static DEAD_CODE_CHECK: Table = Table {
    name: "`dead_code_check`",
    keys: &[
        COMMAND,
        Key::new("fail_patterns", TEXTS, "Texts that make a line of output count as dead code."),
        Key::new("ignore_patterns", TEXTS, "Texts that excuse such a line."),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static REGRESSION_TEST: Table = Table {
    name: "`regression_test`",
    keys: &[
        Key::new("file", Text, "The test's file, under `working_dir`.").required(),
        Key::new("must_contain", TEXTS, "Texts that the file must contain. At least one."),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static CODE_REVIEW: Table = Table {
    name: "`code_review`",
    keys: &[
        Key::new("dimensions", TEXTS, "The topics to review."),
        Key::new("require_all", Bool, "Whether the review should cover every topic.").default("true"),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static CONTRACT: Table = Table {
    name: "a contract",
    keys: &[
        Key::new("id", Text, "Lower-case letters, digits and dashes; unique in the stage.").required(),
        Key::new("file", Text, "The test's file, under `working_dir`.").required(),
        Key::new("test", Text, "The test's identifier, which the contract writer may replace."),
        Key::new("runner", Suggested(Runner::NAMES), "The test runner's adapter. Unset, loom detects it."),
        Key::new("cwd", Folder, "Where the test runs, from the worktree's top. It must hold the file."),
        Key::new("scenario", Text, "What the test sets up.").required(),
        Key::new("rejects", Text, "The wrong implementation that the test must catch.").required(),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static REACHABLE: Table = Table {
    name: "a `reachable` check",
    keys: &[
        Key::new("symbol", Text, "The symbol that must be reachable.").required(),
        Key::new("from", Text, "The entry point to start from.").required(),
        Key::new("description", Text, "What reaching it shows.").required(),
        Key::new("min_confidence", Number, "The least confidence, from 0 to 1, that the path must have.")
            .default("0.0"),
    ],
    retired: &[],
};
