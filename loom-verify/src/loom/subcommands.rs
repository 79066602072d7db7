//! loom's tree of subcommands.

use crate::shell::{Arg, Invocation};

/// Each group, by the words that lead to it, with its subcommands.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "init", "run", "status", "resume", "attach", "graph", "handoff", "review", "update",
            "install-assets", "config", "clean", "repair", "ask", "map", "usage", "pressure",
            "stop", "check", "skill-index", "completions", "complete", "stage", "knowledge",
            "memory", "hook", "plan", "sessions", "worktree", "target", "subagents", "request",
            "project", "context",
        ],
    ),
    (
        "stage",
        &[
            "complete", "admin-proof", "block", "reset", "waiting", "resume", "hold", "release",
            "skip", "retry", "merge", "commit", "human-review", "adjudicate", "amend",
            "verify-host", "dispute-criteria", "dispute-findings", "dispute-contract",
            "dispute-integrity", "output", "contracts", "review",
        ],
    ),
    ("stage output", &["set", "get", "list", "remove"]),
    ("stage contracts", &["freeze", "show", "restore"]),
    ("stage review", &["status", "integrity"]),
    (
        "knowledge",
        &[
            "update", "replace-section", "delete-section", "annotate", "context", "eval",
            "telemetry", "sync", "bootstrap", "check", "recover-baseline",
        ],
    ),
    (
        "memory",
        &["note", "decision", "change", "question", "resolve", "pending", "query", "list", "show"],
    ),
    (
        "hook",
        &[
            "idle-stop", "user-prompt", "reconcile-graph", "pre-compact", "context-ceilings",
            "forward-receipt", "worker-brief", "reviewer-brief", "reviewer-model", "project-types",
            "relay", "review-harvest", "review-start",
        ],
    ),
    ("plan", &["verify", "check", "hook", "summary"]),
    ("plan summary", &["seal", "brief", "status", "release"]),
    ("sessions", &["list", "kill"]),
    ("worktree", &["list", "remove"]),
    ("target", &["status", "accept"]),
    ("subagents", &["list", "harvest", "watch", "wait"]),
    ("request", &["status"]),
    ("project", &["detect"]),
    ("context", &["record-edit"]),
];
/// The one group that runs without a subcommand.
const OPEN_GROUP: &str = "plan";

/// How far the words after `loom` lead down its tree of subcommands.
pub(crate) struct Loom {
    /// The subcommands that were recognised, between spaces.
    pub(crate) path: String,
    pub(crate) rest: Vec<Arg>,
}

impl Loom {
    pub(crate) fn read(invocation: &Invocation) -> Option<Self> {
        let mut rest = (invocation.program()? == "loom").then(|| invocation.args())?;
        let mut path = String::new();
        while let Some((word, after)) = rest.split_first()
            && subcommands(&path).is_some_and(|names| word.is_any(names))
        {
            (path, rest) = (format!("{path} {}", word.text).trim().to_owned(), after);
        }
        Some(Self { path, rest: rest.to_vec() })
    }

    /// The subcommands of which loom expects one here and finds none.
    pub(crate) fn expected(&self) -> Option<impl Iterator<Item = &'static str> + Clone + use<>> {
        let is_wrong = |word: &str| !word.starts_with('-') && word != "help";
        let is_stuck = match self.rest.first() {
            Some(word) => word.known().is_some_and(is_wrong),
            None => self.path != OPEN_GROUP,
        };
        subcommands(&self.path).filter(|_| is_stuck).map(|names| names.iter().copied())
    }
}

fn subcommands(path: &str) -> Option<&'static [&'static str]> {
    GROUPS.iter().find(|(group, _)| *group == path).map(|(_, names)| *names)
}
