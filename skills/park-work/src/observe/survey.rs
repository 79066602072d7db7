//! Everything measured about a checkout, sorted by the check that it bears on.

use serde_json::{Value, json};

use super::files::Files;
use super::finding::Finding;
use super::process::{Process, Read};
use super::vcs::{self, CheckpointId, Head, Vcs};
use super::{local_only, nested};
use crate::protocol::commands::BoundRoot;
use crate::protocol::evidence::TargetKind;
use crate::protocol::observation::Phase;
use crate::protocol::repository::Backend;

pub(super) struct Survey {
    pub(super) root: BoundRoot,
    pub(super) checkpoint: Option<CheckpointId>,
    /// Conflicts and unfinished operations.
    pub(super) state: Vec<Finding>,
    /// Work that no commit holds, and whatever is at risk in a nested repository.
    pub(super) tree: Vec<Finding>,
    /// What else only this disk holds. It does not stop a park.
    pub(super) local_only: Vec<Finding>,
    pub(super) position: Result<Position, Finding>,
}

/// What can be measured only where there is a head.
pub(super) struct Position {
    pub(super) head: Head,
    /// Why the head is neither pushed nor a checkpoint.
    pub(super) unpreserved: Option<Finding>,
    pub(super) resume: Result<Resume, Finding>,
}

pub(super) struct Resume {
    pub(super) kind: TargetKind,
    pub(super) value: String,
    pub(super) resolved_head: String,
    /// Set when the name leads somewhere other than the head.
    pub(super) drift: Option<Finding>,
}

impl Survey {
    pub(super) fn take(vcs: &dyn Vcs, checkpoint: Option<CheckpointId>) -> Self {
        let root = vcs.root().clone();
        if let Err(error) = vcs::confirmed_root(root.backend, vcs.folder()) {
            let cause = unknown(error);
            let (state, tree) = (vec![cause.clone()], vec![cause.clone()]);
            let (local_only, position) = (Vec::new(), Err(cause));
            return Self { root, checkpoint, state, tree, local_only, position };
        }
        let or_unknown = |read: Read<_>| read.unwrap_or_else(|error| vec![unknown(error)]);
        let files = vcs
            .files()
            .unwrap_or_else(|error| Files { changes: vec![unknown(error)], ..Files::default() });
        let nested = nested::examine(vcs, &files);
        Self {
            root,
            state: or_unknown(vcs.state()),
            local_only: [or_unknown(local_only::list(vcs, &files)), nested.local_only].concat(),
            tree: [files.changes, nested.at_risk].concat(),
            position: Position::read(vcs, checkpoint.as_ref()),
            checkpoint,
        }
    }

    pub(super) fn findings(&self) -> Vec<&Finding> {
        let about_head = match &self.position {
            Ok(position) => [position.unpreserved.as_ref(), position.resume_finding()],
            Err(finding) => [Some(finding), None],
        };
        let mut findings: Vec<&Finding> = self.state.iter().chain(&self.tree).collect();
        findings.extend(about_head.into_iter().flatten());
        // One cause, such as a missing program, can defeat several reads.
        findings.dedup();
        findings
    }

    /// A preflight makes the gate grant a checkpoint, and the gate does not look at the resume
    /// check for that. So it is claimed only where a checkpoint is all that is missing.
    pub(super) fn phase(&self, can_checkpoint: bool) -> Phase {
        let Ok(position) = &self.position else { return Phase::Durable };
        let is_preserved = self.tree.is_empty() && position.unpreserved.is_none();
        let is_within_reach = !self
            .findings()
            .into_iter()
            .any(|finding| matches!(finding, Finding::Unknown { .. } | Finding::Nested { .. }));
        if can_checkpoint && !is_preserved && is_within_reach && position.resume_finding().is_none()
        {
            Phase::Preflight
        } else {
            Phase::Durable
        }
    }

    /// The protocol's `repository`, which needs a branch even where there is none.
    pub(super) fn repository(&self) -> Option<Value> {
        let head = &self.position.as_ref().ok()?.head;
        Some(json!({
            "path": self.root.path,
            "vcs": self.root.backend,
            "branch": head.branch.as_deref().unwrap_or("(no branch)"),
            "head": head.id,
        }))
    }
}

impl Position {
    fn read(vcs: &dyn Vcs, checkpoint: Option<&CheckpointId>) -> Result<Self, Finding> {
        let head = vcs.head().map_err(unknown)?.ok_or(Finding::NoCommit)?;
        Process::new(vcs.root().resolve_reference(&head.id)).stdout().map_err(unknown)?;
        let unpreserved = match checkpoint.map(CheckpointId::as_str) {
            Some(id) => vcs.resolve(id).map(|resolved| {
                (resolved.as_ref() != Some(&head.id))
                    .then(|| Finding::WrongCheckpoint { checkpoint: id.to_owned() })
            }),
            None => vcs.unpushed(&head),
        };
        Ok(Self {
            unpreserved: unpreserved.unwrap_or_else(|error| Some(unknown(error))),
            resume: Resume::read(vcs, &head, checkpoint.is_some()),
            head,
        })
    }

    fn resume_finding(&self) -> Option<&Finding> {
        self.resume.as_ref().map_or_else(Some, |resume| resume.drift.as_ref())
    }
}

impl Resume {
    fn read(vcs: &dyn Vcs, head: &Head, is_checkpoint: bool) -> Result<Self, Finding> {
        let backend = vcs.root().backend;
        let (kind, value) = match &head.branch {
            Some(branch) if !is_checkpoint => (TargetKind::Branch, branch),
            None if backend == Backend::Git && !is_checkpoint => return Err(Finding::DetachedHead),
            None if !vcs.keeps(head).map_err(unknown)? => return Err(Finding::DetachedHead),
            _ => (TargetKind::Checkpoint, &head.id),
        };
        if !backend.is_plain_name(value) {
            return Err(unknown(format!("{backend} would not read {value} as a branch name")));
        }
        Process::new(vcs.root().resolve_target(value)).stdout().map_err(unknown)?;
        let resolved_head = vcs.resolve(value).map_err(unknown)?;
        let resolved_head =
            resolved_head.ok_or_else(|| unknown(format!("{value} is no commit")))?;
        let drift =
            (resolved_head != head.id).then(|| Finding::AmbiguousBranch { branch: value.clone() });
        Ok(Self { kind, value: value.clone(), resolved_head, drift })
    }
}

fn unknown(error: String) -> Finding {
    Finding::Unknown { error }
}
