//! Puts receipts into comments and takes them out again, so that no agent does it by hand.
//!
//! The gate must accept every valid version 1 document. These commands are free to be stricter,
//! and refuse to write a receipt that is valid but would do harm.

mod receipt;
mod revision;
mod unfence;

pub(crate) use receipt::receipt;
pub(crate) use unfence::unfence;
