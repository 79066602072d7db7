//! A survey, written as the gate's checks.

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use super::finding::Finding;
use super::survey::{Position, Survey};
use crate::protocol::binding::Binding;
use crate::protocol::check::{CheckName, Outcome};
use crate::protocol::evidence::{BINDING_SOURCE, CHECKPOINT_SOURCE};
use crate::protocol::observation::Phase;

/// How many findings an `error` spells out.
const MAX_LISTED: usize = 10;

type Answer = (Outcome, Value);

pub(super) fn all(survey: &Survey, phase: Phase, binding: Option<&Binding>) -> Vec<Value> {
    let (tree, commits) = preservation(survey, phase);
    let at_root = [
        (CheckName::VcsState, vcs_state(survey)),
        (CheckName::Tree, tree),
        (CheckName::Commits, commits),
        (CheckName::Resume, resume(survey)),
    ];
    let at_root = at_root.map(|(name, (outcome, mut evidence))| {
        evidence["backend"] = json!(survey.root.backend);
        evidence["bound_root"] = json!(survey.root.path);
        (name, (outcome, evidence))
    });
    let repository = binding.map(|binding| {
        let evidence = json!({"source": BINDING_SOURCE, "binding": binding.to_json()});
        (CheckName::Repository, (Outcome::Pass, evidence))
    });

    let now = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
    let checks = repository.into_iter().chain(at_root).map(|(name, (outcome, mut evidence))| {
        evidence["detail"] = json!(detail(survey, name));
        json!({
            "name": name,
            "category": name.category(),
            "outcome": outcome,
            "evidence": evidence,
            "observed_at": now,
        })
    });
    checks.collect()
}

/// A receipt is published, so it says how much it leaves out but names none of it.
fn detail(survey: &Survey, check: CheckName) -> String {
    let source = "measured by park-work observe";
    match survey.local_only.len() {
        count @ 1.. if check == CheckName::Tree => {
            format!("{source}; not preserved: {count} more that it lists as only on this disk")
        }
        _ => source.to_owned(),
    }
}

fn vcs_state(survey: &Survey) -> Answer {
    let source = survey.root.backend;
    let (mut conflicts, mut operations) = (Vec::new(), Vec::new());
    for finding in &survey.state {
        match finding {
            Finding::Conflict { path } => conflicts.push(path),
            Finding::UnfinishedOperation { operation } => operations.push(operation),
            other => return unknown(survey, other),
        }
    }
    let evidence = json!({
        "source": source,
        "commands": survey.root.state(),
        "conflicts": conflicts,
        "operations": operations,
    });
    (if survey.state.is_empty() { Outcome::Pass } else { Outcome::Fail }, evidence)
}

/// The answers about the tree and about the commits.
fn preservation(survey: &Survey, phase: Phase) -> (Answer, Answer) {
    let judge = |position: &Position, findings: &[Finding]| match (phase, findings) {
        (Phase::Preflight, _) => checkpointable(survey, position),
        (Phase::Durable, []) => preserved(survey, position),
        (Phase::Durable, _) => unpreserved(survey, findings),
    };
    match &survey.position {
        Ok(position) => {
            (judge(position, &survey.tree), judge(position, position.unpreserved.as_slice()))
        }
        Err(finding) => {
            let answer = unpreserved(survey, std::slice::from_ref(finding));
            (answer.clone(), answer)
        }
    }
}

fn checkpointable(survey: &Survey, position: &Position) -> Answer {
    let evidence = json!({
        "source": CHECKPOINT_SOURCE,
        "workspace": survey.root.path,
        "state": "checkpointable",
        "captured_head": position.head.id,
        "checkpoint_available": true,
    });
    (Outcome::Pass, evidence)
}

fn preserved(survey: &Survey, position: &Position) -> Answer {
    let head = &position.head.id;
    let mut evidence = json!({
        "source": survey.root.backend,
        "workspace": survey.root.path,
        "state": "durable",
        "reference": head,
        "resolved_head": head,
        "resolver_command": survey.root.resolve_reference(head),
    });
    if let (Some(checkpoint), None) = (&survey.checkpoint, &position.unpreserved) {
        evidence["source"] = json!(CHECKPOINT_SOURCE);
        evidence["checkpoint_id"] = json!(checkpoint.as_str());
    }
    (Outcome::Pass, evidence)
}

fn unpreserved(survey: &Survey, findings: &[Finding]) -> Answer {
    let (outcome, state) = if findings.iter().any(Finding::is_unknown) {
        (Outcome::Unknown, "unknown")
    } else {
        (Outcome::Fail, "unpreserved")
    };
    let mut listed: Vec<String> =
        findings.iter().take(MAX_LISTED).map(Finding::to_string).collect();
    if findings.len() > MAX_LISTED {
        listed.push(format!("and {} more", findings.len() - MAX_LISTED));
    }
    let evidence = json!({
        "source": survey.root.backend,
        "workspace": survey.root.path,
        "state": state,
        "error": listed.join("; "),
    });
    (outcome, evidence)
}

fn resume(survey: &Survey) -> Answer {
    let resume = match survey.position.as_ref().and_then(|position| position.resume.as_ref()) {
        Ok(resume) => resume,
        // A `fail` must name a target, and here there is none.
        Err(finding) => return unknown(survey, finding),
    };
    let evidence = json!({
        "source": survey.root.backend,
        "resolver_command": survey.root.resolve_target(&resume.value),
        "target": {"kind": resume.kind, "value": resume.value, "resolved_head": resume.resolved_head},
    });
    (if resume.drift.is_none() { Outcome::Pass } else { Outcome::Fail }, evidence)
}

fn unknown(survey: &Survey, cause: &Finding) -> Answer {
    (Outcome::Unknown, json!({"source": survey.root.backend, "error": cause.to_string()}))
}
