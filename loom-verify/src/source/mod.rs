//! Files, places in them, and decoded text that remembers where it was written.

mod file;
mod span;
mod text;

pub(crate) use file::{LoadError, PLAN_SIZE_LIMIT};
pub use file::{Place, Position, SourceFile};
pub(crate) use span::Regions;
pub use span::Span;
pub(crate) use text::Text;
