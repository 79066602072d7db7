//! One line of the inventory.

use crate::Place;
use crate::analysis::{Remedy, RunPhase};
use crate::plan::CheckKind;

pub(super) const WAIVED: &str = "; an ignore comment or the config waives this";

/// One thing that a stage needs in one phase of its life.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Need {
    /// What sort of thing it is.
    pub kind: Kind,
    /// The host, the package's folder, the variable or login, the program, the path, or the server.
    pub name: String,
    /// When it is needed.
    pub phase: Phase,
    /// Whether the stage will have it.
    pub status: Status,
    /// What needs it, in a few words.
    pub reason: String,
    /// What asks for it, in the plan or in the repository.
    pub place: Place,
    /// What meets it, or would.
    pub(super) remedy: Option<Remedy>,
    /// Whether it is a host that the fetch may turn out not to ask.
    pub(super) is_occasional: bool,
    pub(super) question: Option<String>,
}

/// What a [`Need`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A host.
    Network,
    /// A package's dependencies.
    Install,
    /// A variable with a secret, or a tool's login.
    Credential,
    /// A program or a system package.
    HostTool,
    /// A file or folder that a worktree lacks, or that lies outside it.
    Path,
    /// A database or another server.
    Service,
}

/// Whether a [`Need`] is met. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It is not, and the plan can meet it.
    Missing,
    /// No plan can meet it.
    NeedsPerson,
    /// Only a run could tell.
    Unknown,
    /// The sandbox or the host meets it.
    Allowed,
    /// A provision entry meets it.
    Provisioned,
}

/// A part of a stage's life, in the order that loom goes through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Git makes the worktree, and runs the `post-checkout` hook.
    Checkout,
    /// The `before_stage` checks.
    BeforeStage,
    /// The `provision` entries.
    Provision,
    /// The agent's own work.
    Implementation,
    /// The hooks of its commits.
    CommitHook,
    /// The `acceptance` criteria, with their `setup`.
    Acceptance,
    /// The `wiring_tests`.
    WiringTests,
    /// The `dead_code_check`.
    DeadCodeCheck,
    /// The contracts, and the tests that loom selects by what the stage changed.
    ImpactTests,
    /// The `after_stage` checks.
    AfterStage,
}

impl Need {
    pub(super) fn with(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// What the author has told `verify` to overlook, the inventory does not call missing.
    pub(super) fn waived(self) -> Self {
        Self { status: Status::Unknown, reason: self.reason + WAIVED, ..self }
    }

    pub(super) fn raising(self, question: String) -> Self {
        Self { question: Some(question), ..self }
    }

    /// The same, where the stage may get by without it.
    pub(super) fn in_doubt(self) -> Self {
        Self { status: self.status.max(Status::Unknown), ..self }
    }

    pub(super) fn asking(self, question: String) -> Self {
        Self { status: Status::NeedsPerson, ..self.raising(question) }
    }
}

impl Kind {
    /// Its name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Install => "install",
            Self::Credential => "credential",
            Self::HostTool => "host-tool",
            Self::Path => "path",
            Self::Service => "service",
        }
    }
}

impl Status {
    /// Its name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::NeedsPerson => "needs-person",
            Self::Unknown => "unknown",
            Self::Allowed => "allowed",
            Self::Provisioned => "provisioned",
        }
    }
}

impl Phase {
    /// Its name in reports: the plan's key, where it has one.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Checkout => "checkout",
            Self::BeforeStage => "before_stage",
            Self::Provision => "provision",
            Self::Implementation => "implementation",
            Self::CommitHook => "commit_hook",
            Self::Acceptance => "acceptance",
            Self::WiringTests => "wiring_tests",
            Self::DeadCodeCheck => "dead_code_check",
            Self::ImpactTests => "impact_tests",
            Self::AfterStage => "after_stage",
        }
    }

    /// The phases before the session starts run on the host.
    pub(super) fn is_sandboxed(self) -> bool {
        self >= Self::Implementation
    }

    pub(super) fn of(phase: RunPhase) -> Self {
        match phase {
            RunPhase::CheckoutHook => Self::Checkout,
            RunPhase::Provision => Self::Provision,
            RunPhase::Implementation => Self::Implementation,
            RunPhase::CommitHook => Self::CommitHook,
            RunPhase::Check(CheckKind::BeforeStage) => Self::BeforeStage,
            RunPhase::Check(CheckKind::Acceptance) => Self::Acceptance,
            RunPhase::Check(CheckKind::WiringTest) => Self::WiringTests,
            RunPhase::Check(CheckKind::DeadCode) => Self::DeadCodeCheck,
            RunPhase::Check(CheckKind::AfterStage) => Self::AfterStage,
        }
    }
}
