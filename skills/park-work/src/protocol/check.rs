//! The envelope that every check shares.

use std::collections::BTreeMap;

use super::macros::keywords;
use super::scalar::{Text, Time};
use crate::json::{Fields, Node, Result};

keywords! {
    /// The question that a check answers.
    CheckName {
        Anchor = "anchor_confirmed",
        Repository = "repository_resolved",
        Dispatch = "no_active_dispatch",
        Children = "no_running_child_operation",
        VcsState = "no_vcs_operation_or_conflict",
        Tree = "tree_preserved",
        Commits = "commits_reachable_or_checkpoint_resolvable",
        CloseCondition = "close_condition_satisfied",
        BeadTerminal = "bead_terminal",
        PrMerged = "pr_merged",
        Resume = "resume_target_resolvable",
    }
}

impl CheckName {
    pub(crate) fn category(self) -> &'static str {
        match self {
            Self::Anchor | Self::Repository => "identity",
            Self::Dispatch | Self::Children | Self::VcsState => "quiescence",
            Self::Tree | Self::Commits => "preservation",
            Self::CloseCondition | Self::BeadTerminal | Self::PrMerged => "completion",
            Self::Resume => "resume",
        }
    }
}

keywords! {
    /// A check's answer.
    Outcome { Pass = "pass", Fail = "fail", Unknown = "unknown" }
}

/// An outcome that yields its facts only when it is a pass.
pub(crate) enum Verdict<T = ()> {
    Pass(T),
    Fail,
    Unknown,
}

impl<T> Verdict<T> {
    pub(super) fn new(outcome: Outcome, facts: T) -> Self {
        match outcome {
            Outcome::Pass => Self::Pass(facts),
            Outcome::Fail => Self::Fail,
            Outcome::Unknown => Self::Unknown,
        }
    }

    pub(super) fn outcome(&self) -> Outcome {
        match self {
            Self::Pass(_) => Outcome::Pass,
            Self::Fail => Outcome::Fail,
            Self::Unknown => Outcome::Unknown,
        }
    }
}

/// A check whose evidence is still to be read.
pub(super) struct Check<'a> {
    node: Node<'a>,
    pub(super) outcome: Outcome,
}

impl<'a> Check<'a> {
    /// Reads the evidence; `detail`, which all evidence has, is read here.
    pub(super) fn evidence<T>(&self, read: impl FnOnce(&mut Fields<'a>) -> Result<T>) -> Result<T> {
        self.node.child("evidence")?.object(|evidence| {
            evidence.read::<Text>("detail")?;
            read(evidence)
        })
    }

    pub(super) fn require_outcome(&self, only: Outcome, why: &str) -> Result<()> {
        let outcome = self.node.child("outcome")?;
        outcome.require(self.outcome == only, format_args!("must be `{only}` {why}"))
    }
}

/// The `checks` array, by name. Each applicable check is taken once, and none may be left.
pub(super) struct Checks<'a> {
    array: Node<'a>,
    unread: BTreeMap<CheckName, Check<'a>>,
}

impl<'a> Checks<'a> {
    pub(super) fn read<T>(array: Node<'a>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut unread = BTreeMap::new();
        for node in array.items()? {
            let (name, outcome) = node.object(read_envelope)?;
            node.require(!unread.contains_key(&name), format_args!("`{name}` appears twice"))?;
            unread.insert(name, Check { node, outcome });
        }
        let mut checks = Self { array, unread };
        let result = read(&mut checks)?;
        match checks.unread.pop_first() {
            None => Ok(result),
            Some((name, check)) => {
                Err(check.node.reject(format_args!("`{name}` applies only {}", condition(name))))
            }
        }
    }

    pub(super) fn take(&mut self, name: CheckName) -> Result<Check<'a>> {
        self.unread.remove(&name).ok_or_else(|| {
            self.array.reject(format_args!("`{name}` is required {}", condition(name)))
        })
    }
}

fn read_envelope(fields: &mut Fields<'_>) -> Result<(CheckName, Outcome)> {
    let name: CheckName = fields.read("name")?;
    fields.fixed("category", name.category())?;
    fields.read::<Time>("observed_at")?;
    fields.node("evidence")?;
    Ok((name, fields.read("outcome")?))
}

fn condition(name: CheckName) -> &'static str {
    match name {
        CheckName::PrMerged => "when `pr_backed` is true",
        CheckName::Resume => "when `bead_terminal` is `fail`",
        _ => "in every observation",
    }
}
