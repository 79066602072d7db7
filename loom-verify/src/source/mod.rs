//! Files, places in them, and decoded text that remembers where it was written.

mod file;
mod span;
mod text;

pub use file::{Place, Position, SourceFile};
pub use span::Span;
pub(crate) use text::Text;
