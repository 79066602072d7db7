//! What a command finds inside the boundary of loom 1.3 and later.

/// The hooks that loom lets run there. Its own git calls turn the others off.
pub(crate) const HOOKS: [&str; 2] = ["pre-commit", "commit-msg"];

/// What a confined command finds in a registry's cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cache {
    /// Only what this stage has put there.
    Empty,
    /// A copy of the host's.
    Seeded,
    /// The host's own, read-only. Only the agent's session may add to it.
    ReadOnly,
}

impl Cache {
    /// `registry` is its key in the config.
    pub(crate) fn of(registry: &str) -> Self {
        match registry {
            "crates" => Self::ReadOnly,
            "go" | "maven" => Self::Seeded,
            "npm" | "pypi" | "jsr" => Self::Empty,
            // loom's source says nothing of the others, so they get the benefit of the doubt.
            _ => Self::Seeded,
        }
    }
}
