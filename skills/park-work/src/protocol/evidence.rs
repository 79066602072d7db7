//! What each check must show for the outcome that it claims, one function a check.

use serde_json::Value;

use super::binding::Binding;
use super::check::Outcome::{Fail, Pass, Unknown};
use super::check::{Check, Outcome, Verdict};
use super::commands::{BoundRoot, view_pull_request};
use super::macros::keywords;
use super::scalar::{AbsolutePath, ListItem, Text, Time, WebUrl};
use crate::json::{Fields, Node, Result};

pub(crate) const BINDING_SOURCE: &str = "registered_repository_binding";
pub(crate) const CHECKPOINT_SOURCE: &str = "rsry_workspace_checkpoint";

keywords! {
    /// The coding agent that holds a conversation.
    Provider { Codex = "codex", Claude = "claude" }
}

keywords! {
    /// How resumed work finds its commit.
    TargetKind { Branch = "branch", Checkpoint = "checkpoint" }
}

/// A commit that holds the work in a workspace.
pub(crate) struct Preserved {
    pub(super) root: BoundRoot,
    pub(super) workspace: AbsolutePath,
    pub(super) head: Text,
}

/// A name that was seen to resolve.
pub(crate) struct ResumeTarget {
    pub(super) root: BoundRoot,
    pub(crate) kind: TargetKind,
    pub(crate) value: Text,
    pub(super) head: Text,
}

pub(super) fn anchor(check: Check<'_>) -> Result<Verdict<Text>> {
    check.evidence(|evidence| {
        one_of(&evidence.node("source")?, &["explicit", "human_confirmation"], check.outcome)?;
        Ok(Verdict::new(check.outcome, evidence.read("anchor")?))
    })
}

pub(super) fn repository(check: Check<'_>) -> Result<Verdict<Binding>> {
    check.evidence(|evidence| {
        evidence.fixed("source", BINDING_SOURCE)?;
        Ok(Verdict::new(check.outcome, evidence.read("binding")?))
    })
}

pub(super) fn dispatch(check: Check<'_>) -> Result<Verdict> {
    check.evidence(|evidence| {
        evidence.fixed("source", "rsry_active+rsry_dispatch_history")?;
        match check.outcome {
            Pass | Fail => obstacles(evidence, &["active_records"], check.outcome),
            Unknown => unknown(evidence),
        }
    })
}

pub(super) fn children(check: Check<'_>) -> Result<Verdict> {
    check.evidence(|evidence| {
        let client: Provider = evidence.read("client")?;
        evidence.fixed("source", format!("{client}.current_child_operations"))?;
        evidence.fixed("authoritative", check.outcome != Unknown)?;
        match check.outcome {
            Pass | Fail => obstacles(evidence, &["running"], check.outcome),
            Unknown => unknown(evidence),
        }
    })
}

pub(super) fn vcs_state(check: Check<'_>) -> Result<Verdict<BoundRoot>> {
    check.evidence(|evidence| {
        let root = bound_root(evidence)?;
        evidence.fixed("source", root.backend.as_str())?;
        if check.outcome == Unknown {
            return unknown(evidence);
        }
        evidence.fixed("commands", root.state())?;
        obstacles(evidence, &["conflicts", "operations"], check.outcome)?;
        Ok(Verdict::new(check.outcome, root))
    })
}

/// Either preservation check, in the preflight phase.
pub(super) fn checkpointable(check: Check<'_>) -> Result<()> {
    check.require_outcome(Pass, "in a preflight")?;
    check.evidence(|evidence| {
        evidence.fixed("source", CHECKPOINT_SOURCE)?;
        bound_root(evidence)?;
        evidence.read::<AbsolutePath>("workspace")?;
        evidence.fixed("state", "checkpointable")?;
        evidence.read::<Text>("captured_head")?;
        evidence.fixed("checkpoint_available", true)
    })
}

/// Either preservation check, in the durable phase.
pub(super) fn preserved(check: Check<'_>) -> Result<Verdict<Preserved>> {
    check.evidence(|evidence| {
        let root = bound_root(evidence)?;
        let workspace = evidence.read("workspace")?;
        let source = evidence.node("source")?;
        one_of(&source, &[root.backend.as_str(), CHECKPOINT_SOURCE], check.outcome)?;
        match check.outcome {
            Pass => {
                evidence.fixed("state", "durable")?;
                let head: Text = evidence.read("reference")?;
                evidence.same_as("resolved_head", &head, "`reference`")?;
                evidence.fixed("resolver_command", root.resolve_reference(head.as_str()))?;
                if source.str()? == CHECKPOINT_SOURCE {
                    evidence.read::<Text>("checkpoint_id")?;
                }
                Ok(Verdict::Pass(Preserved { root, workspace, head }))
            }
            Fail => {
                evidence.fixed("state", "unpreserved")?;
                evidence.read::<Text>("error")?;
                Ok(Verdict::Fail)
            }
            Unknown => {
                evidence.fixed("state", "unknown")?;
                unknown(evidence)
            }
        }
    })
}

pub(super) fn close_condition(check: Check<'_>) -> Result<Verdict> {
    check.require_outcome(Unknown, "until Rosary has an ordered verify history (rosary-a6166d)")?;
    check.evidence(|evidence| {
        evidence.fixed("source", "rsry_bead_history")?;
        unknown(evidence)
    })
}

pub(super) fn bead_terminal(check: Check<'_>) -> Result<Verdict> {
    check.evidence(|evidence| {
        evidence.fixed("source", "rsry_list_beads")?;
        let statuses: &[&str] = match check.outcome {
            Pass => &["done", "closed"],
            Fail => &["open", "in_progress", "blocked"],
            Unknown => return unknown(evidence),
        };
        one_of(&evidence.node("status")?, statuses, check.outcome)?;
        Ok(Verdict::new(check.outcome, ()))
    })
}

pub(super) fn pr_merged(check: Check<'_>, url: &WebUrl) -> Result<Verdict> {
    check.evidence(|evidence| {
        evidence.fixed("source", "gh")?;
        evidence.fixed("command", view_pull_request(url))?;
        if check.outcome == Unknown {
            return unknown(evidence);
        }
        evidence.node("response")?.object(|response| {
            response.same_as("url", url, "the bead's `pr_url`")?;
            if check.outcome == Pass {
                one_of(&response.node("state")?, &["MERGED"], Pass)?;
                response.read::<Time>("mergedAt")?;
            } else {
                one_of(&response.node("state")?, &["OPEN", "CLOSED"], Fail)?;
                response.fixed("mergedAt", Value::Null)?;
            }
            Ok(Verdict::new(check.outcome, ()))
        })
    })
}

pub(super) fn resume_target(check: Check<'_>) -> Result<Verdict<ResumeTarget>> {
    check.evidence(|evidence| {
        let root = bound_root(evidence)?;
        evidence.fixed("source", root.backend.as_str())?;
        if check.outcome == Unknown {
            return unknown(evidence);
        }
        let target = evidence.node("target")?.object(|target| {
            let (kind, value) = (target.read("kind")?, target.read("value")?);
            Ok(ResumeTarget { root, kind, value, head: target.read("resolved_head")? })
        })?;
        evidence.fixed("resolver_command", target.root.resolve_target(target.value.as_str()))?;
        Ok(Verdict::new(check.outcome, target))
    })
}

fn bound_root(evidence: &mut Fields<'_>) -> Result<BoundRoot> {
    Ok(BoundRoot { backend: evidence.read("backend")?, path: evidence.read("bound_root")? })
}

fn unknown<T>(evidence: &mut Fields<'_>) -> Result<Verdict<T>> {
    evidence.read::<Text>("error")?;
    Ok(Verdict::Unknown)
}

fn one_of(node: &Node<'_>, words: &[&str], outcome: Outcome) -> Result<()> {
    node.require(
        words.contains(&node.str()?),
        format_args!("with the outcome `{outcome}`, must be one of: {}", words.join(", ")),
    )
}

/// Lists of what stands in the way: all empty for a pass, and not all empty for a fail.
fn obstacles(
    evidence: &mut Fields<'_>,
    keys: &[&'static str],
    outcome: Outcome,
) -> Result<Verdict> {
    let mut found = 0;
    for key in keys {
        found += evidence.read::<Vec<ListItem>>(key)?.len();
    }
    let lists = keys.join("` or `");
    match (outcome, found) {
        (Pass, 1..) => Err(evidence.reject(format_args!("a `pass` allows no entry in `{lists}`"))),
        (Fail, 0) => Err(evidence.reject(format_args!("a `fail` needs an entry in `{lists}`"))),
        _ => Ok(Verdict::new(outcome, ())),
    }
}
