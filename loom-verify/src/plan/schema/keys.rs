//! The keys of a plan and of its stages.

use super::Shape::{self, Bool, Choice, Command, Count, Folder, List, Text};
use super::checks::{
    CHECK, CODE_REVIEW, CONTRACT, DEAD_CODE_CHECK, REACHABLE, REGRESSION_TEST, WIRING, WIRING_TEST,
};
use super::sandbox::SANDBOX;
use super::{Key, TEXTS, Table};

const CONTAINERS_ARE_GONE: &str = "loom no longer runs stages in containers; remove it";

pub(crate) static ROOT: Table = Table {
    name: "the document",
    keys: &[Key::new("loom", Shape::Table(&PLAN), "The plan. It is the only root key.").required()],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static PLAN: Table = Table {
    name: "the plan",
    keys: &[
        Key::new("version", Count, "The format's version: 1 or 2.").required(),
        Key::new("sandbox", Shape::Table(&SANDBOX), "The sandbox policy for every stage.").granting(),
        Key::new("provision", List(&Shape::Table(&PROVISION)),
            "Commands that prepare each new worktree, in order, with the network open. Knowledge stages get none.").granting()
            .version_2(),
        Key::new("stages", List(&Shape::Table(&STAGE)), "The units of work. Each gets its own agent session.")
            .required(),
        Key::new("auto_merge", Bool, "Whether a finished stage is merged unasked. Unset, the run decides.").granting(),
        Key::new("adjudication", Shape::Table(&ADJUDICATION), "Limits on what dispute verdicts may do."),
        Key::new("context_ceiling_tokens", Count, "The context ceiling of stage sessions. At least 60000.")
            .default("800000"),
        Key::new("subagent_ceiling_tokens", Count, "The context ceiling of subagents. At least 60000."),
        Key::new("ratchet_files", TEXTS,
            "Exact paths from the repository root. A change to one raises a test-integrity event.")
            .version_2(),
    ],
    retired: &[
        ("execution", CONTAINERS_ARE_GONE),
        ("change_impact", "remove it: under `version: 2`, loom runs impact-selected tests unasked"),
    ],
};

#[rustfmt::skip]
static ADJUDICATION: Table = Table {
    name: "`adjudication`",
    keys: &[
        Key::new("max_amendments_per_stage", Count, "How many times verdicts may edit one stage of the plan.")
            .default("10"),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static PROVISION: Table = Table {
    name: "a provision entry",
    keys: &[
        Key::new("working_dir", Folder, "Where the command runs, from the repository root.")
            .required().mistaken_for(&["dir", "cwd", "directory", "workdir", "path"]),
        Key::new("command", Command,
            "Runs at every start of a stage, for at most 600 s. It must be safe to repeat and write only git-ignored files.")
            .required().mistaken_for(&["run", "cmd"]),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static STAGE: Table = Table {
    name: "a stage",
    keys: &[
        Key::new("id", Text, "The stage's unique id: up to 128 ASCII letters, digits, `-` and `_`.").required(),
        Key::new("name", Text, "The stage's title.").required().mistaken_for(&["title"]),
        Key::new("working_dir", Folder,
            "The folder, from the worktree's top, that commands and check paths start in.")
            .required().mistaken_for(&["dir", "cwd", "directory", "workdir", "working_directory"]),
        Key::new("summary", Text, "A short account of the stage, for people."),
        Key::new("description", Text, "The agent's task brief.").mistaken_for(&["prompt", "task"]),
        Key::new("stage_type", Choice(&["standard", "knowledge", "integration-verify", "knowledge-distill"]),
            "The kind of stage. Unset, loom looks for a type's name in the id and the name.")
            .mistaken_for(&["type", "kind"]),
        Key::new("dependencies", List(&Shape::StageId), "The stages that must finish first.")
            .mistaken_for(&["depends_on", "depends", "deps", "needs", "after", "requires"]),
        Key::new("parallel_group", Text, "A label. It has no effect on scheduling."),
        Key::new("files", TEXTS, "Globs of the files that the stage is meant to edit."),
        Key::new("auto_merge", Bool, "Overrides the plan's `auto_merge`.").granting(),
        Key::new("setup", List(&Command),
            "Commands joined with `&&` in front of each acceptance command. They do not prepare the agent's session."),
        Key::new("acceptance", List(&Shape::Criterion),
            "Checks that must all pass. Each is one `sh -c` call, of at most 300 s by default.")
            .mistaken_for(&["acceptance_criteria", "criteria", "checks"]),
        Key::new("before_stage", List(&Shape::Table(&CHECK)),
            "Up to 20 preconditions. They run before `provision`, and a failure blocks the stage.").granting(),
        Key::new("after_stage", List(&Shape::Table(&CHECK)), "Up to 20 postconditions."),
        Key::new("artifacts", TEXTS, "Up to 100 globs. Each must match a file that is neither blank nor a stub."),
        Key::new("wiring", List(&Shape::Table(&WIRING)), "Patterns that show new code is hooked up."),
        Key::new("wiring_tests", List(&Shape::Table(&WIRING_TEST)),
            "Commands that show new code is hooked up. Each has 30 s."),
        Key::new("dead_code_check", Shape::Table(&DEAD_CODE_CHECK),
            "One command, of at most 120 s, whose output is searched for dead code."),
        Key::new("bug_fix", Bool, "Marks a bug fix. It goes together with `regression_test`."),
        Key::new("regression_test", Shape::Table(&REGRESSION_TEST), "The test that pins a bug fix."),
        Key::new("code_review", Shape::Table(&CODE_REVIEW), "Review topics. Only an integration-verify stage uses them."),
        Key::new("contracts", List(&Shape::Table(&CONTRACT)),
            "Tests that are written and frozen before the work. A standard stage needs one; other types take none.")
            .version_2(),
        Key::new("harness", TEXTS, "Globs of further test files that the contract writer may create.").version_2(),
        Key::new("reachable", List(&Shape::Table(&REACHABLE)), "Symbols that an entry point must reach.").version_2(),
        Key::new("consumer_deferred", Text, "Why nothing in this plan uses the stage's new code yet. One line.").late(),
        Key::new("sandbox", Shape::Table(&SANDBOX),
            "Overrides of the plan's sandbox. A `network` or `filesystem` table replaces the plan's whole table.").granting(),
        Key::new("model", Choice(&["haiku", "sonnet", "opus", "fable"]),
            "The agent's model. Unset, loom's setting for the stage type applies."),
        Key::new("reasoning_effort", Choice(&["low", "medium", "high", "xhigh", "max"]),
            "How hard the agent thinks. Unset, loom's setting for the stage type applies."),
        Key::new("implementers", List(&Choice(&["claude", "codex"])), "The kinds of agent that the stage may delegate to.").granting()
            .default("[claude]"),
        Key::new("execution_mode", Choice(&["single", "team"]), "A hint on how to organise the work.").default("single"),
        Key::new("ultracode", Bool, "Permits a large fan-out of agents.").granting().default("false"),
        Key::new("subagent_timeout_secs", Count,
            "The silence after which the session counts as hung. It limits no command.")
            .default("300"),
        Key::new("context_ceiling_tokens", Count, "Overrides the plan's context ceiling. At least 60000."),
        Key::new("plan_overview", Bool, "Whether the agent's instructions include the plan's overview. On unless set."),
        Key::new("skills", TEXTS, "The names of skills that the agent should load."),
    ],
    retired: &[
        ("truths", "move its entries to `acceptance`"),
        ("truth_checks", "move its entries to `acceptance`, which takes the same tables"),
        ("context_budget", "use `context_ceiling_tokens`, which counts tokens instead of a percentage"),
        ("implementer", "use the list `implementers`"),
        ("execution", CONTAINERS_ARE_GONE),
        ("live", "remove it: it was announced, and no known release of loom takes it"),
    ],
};
