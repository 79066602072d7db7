//! The two ways in which loom's releases run a stage's checks.

use std::fmt;

/// How the loom that will run the plan runs a stage's checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// loom 1.1 and 1.2: in the stage's sandbox, so that a fetch needs its hosts among the stage's domains.
    #[default]
    Sandbox,
    /// loom 1.3 and later: with no network, so that a fetch belongs in `provision`.
    Confined,
}

impl Target {
    /// Its name in the config and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sandbox => "sandbox",
            Self::Confined => "confined",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
