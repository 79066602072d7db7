//! The forms of a report.

pub(crate) mod json;
