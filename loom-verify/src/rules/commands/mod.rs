//! Command lines that will not do what their author meant.

mod host_paths;
mod invalid;
mod local_tools;
mod manifests;
mod missing_names;
mod missing_paths;
mod parent_checkout;
mod resources;
mod scratch;
mod scripts;
mod searches;
mod test_runs;
#[cfg(test)]
mod tests;
mod time_limits;
mod typography;
mod variables;
mod words;
mod wrong_paths;

use super::Rule;

pub(super) use missing_names::report_missing_names;

pub(super) const RULES: &[Rule] = &[
    invalid::INVALID_INVOCATION,
    invalid::UNKNOWN_LOOM_SUBCOMMAND,
    typography::TYPOGRAPHIC_SYNTAX,
    missing_paths::PATH_NOT_IN_WORKTREE,
    scripts::SCRIPT_CANNOT_START,
    variables::VARIABLE_NOT_REPLACED,
    time_limits::CHECK_TIMES_OUT,
    manifests::MANIFEST_NOT_FOUND,
    parent_checkout::PARENT_CHECKOUT_INTERFERES,
    missing_names::SCRIPT_NOT_FOUND,
    local_tools::TOOL_NOT_ON_PATH,
    wrong_paths::DOUBLED_DIR_IN_COMMAND,
    wrong_paths::PLAN_PATH,
    scratch::HOME_FROM_EXPANSION,
    scratch::BARE_MKTEMP_DIR,
    scratch::TMPDIR_OVERRIDE,
    host_paths::TEMP_PATH_IN_COMMAND,
    host_paths::WRITE_OUTSIDE_WORKTREE,
    host_paths::TMP_SUBSTRING,
    resources::UNGRANTABLE_RESOURCE,
    resources::UNGRANTABLE_CRITERION,
    resources::NETWORK_TOOL,
    searches::SEARCH_REGEX_INVALID,
    searches::DOUBLE_BRACKET,
    searches::PATTERN_READ_AS_FLAG,
    searches::RG_REPLACE_FLAG,
    test_runs::VITEST_NAME_FILTER,
    test_runs::RUNNER_IN_WIRING_TEST,
    test_runs::RUST_FILTER_NO_MODULE,
];
