//! Finds what will stop a loom plan, before it runs.

mod document;
mod repo;
mod shell;
mod source;
#[cfg(test)]
mod testing;

pub use document::is_plan;
pub use repo::Repo;
pub use source::{Place, Position, SourceFile, Span};
