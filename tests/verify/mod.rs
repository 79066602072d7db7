//! `loom-plan verify`.

mod checkouts;
mod encodings;
mod fixes;
mod formats;
mod human;
mod inputs;
mod limits;
mod runners;
mod safe_text;
mod settings;

use crate::support::{PLAN, Run, Sandbox};

/// A Makefile whose `deps` target needs the Go module proxy, on line 2.
const MAKEFILE: (&str, &str) = ("Makefile", "deps:\n\tgo mod download\n");
const FORMATS: [&str; 5] = ["human", "short", "json", "sarif", "github"];

impl Sandbox {
    fn verify_as(&self, format: &str) -> Run {
        self.loom_plan(&["verify", PLAN, "--format", format])
    }
}
