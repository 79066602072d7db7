//! Files, places in them, and decoded text that remembers where it was written.

mod conflict;
mod encoding;
mod file;
mod span;
mod text;

pub(crate) use encoding::{Flaw, PLAN_SIZE_LIMIT};
pub use file::{Place, Position, SourceFile};
pub use span::Span;
pub(crate) use text::Text;
