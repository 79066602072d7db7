//! The documents of protocol version 1, as types that exist only once their rules hold.
//!
//! Nothing here runs a process or touches a file, the clock or the network.

pub(crate) mod binding;
pub(crate) mod check;
pub(crate) mod commands;
pub(crate) mod comment;
pub(crate) mod evidence;
pub(crate) mod fold;
pub(crate) mod id;
mod macros;
pub(crate) mod observation;
pub(crate) mod receipt;
pub(crate) mod remote;
pub(crate) mod repository;
pub(crate) mod scalar;

pub(crate) const SCHEMA_VERSION: u8 = 1;
