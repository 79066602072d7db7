//! What loom itself does, as of releases 1.1 to 1.3 and the main branch that follows them.
//!
//! The public items serve only `loom-cli`.

mod passes;
mod verdict;

pub use passes::Pass;
pub use verdict::{Failure, Heading, Verdict, Warnings};
