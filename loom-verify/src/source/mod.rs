//! Files, places in them, and decoded text that remembers where it was written.

mod file;
mod text;

use std::cmp::Reverse;
use std::ops::Range;

pub(crate) use file::{LoadError, PLAN_SIZE_LIMIT};
pub use file::{Place, Position, SourceFile};
pub(crate) use text::Text;

/// A range of bytes. The end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The byte after the last one.
    pub end: usize,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The same bytes as a range, for slicing.
    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) const fn empty(at: usize) -> Self {
        Self::new(at, at)
    }

    pub(crate) const fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    /// The smallest span that holds both.
    pub(crate) fn cover(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub(crate) const fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether a cursor at `offset` is inside the span or at either end of it.
    pub(crate) const fn touches(self, offset: usize) -> bool {
        self.contains(Self::empty(offset))
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Parts of a file, for quick lookups. They may nest, and do not overlap otherwise.
#[derive(Default)]
pub(crate) struct Regions(Vec<Span>);

impl Regions {
    /// Whether one of them holds all of `span`.
    pub(crate) fn contain(&self, span: Span) -> bool {
        let started = self.0.partition_point(|region| region.start <= span.start);
        self.0[..started].last().is_some_and(|region| region.contains(span))
    }

    /// Whether one of them has a byte of `span`, or has an empty `span` between two of its bytes.
    pub(crate) fn overlap(&self, span: Span) -> bool {
        let started = self.0.partition_point(|region| region.start < span.end);
        self.0[..started].last().is_some_and(|region| span.start < region.end)
    }
}

impl FromIterator<Span> for Regions {
    fn from_iter<T: IntoIterator<Item = Span>>(spans: T) -> Self {
        let mut outermost = Vec::from_iter(spans);
        outermost.sort_unstable_by_key(|span| (span.start, Reverse(span.end)));
        outermost.dedup_by(|inner, outer| outer.contains(*inner));
        Self(outermost)
    }
}
