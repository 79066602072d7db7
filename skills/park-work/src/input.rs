//! Reads one JSON document of bounded size.

use std::io::{self, Read};

use serde_json::Value;

use crate::json::{self, Rejection};

const MAX_MIB: u64 = 16;
const MAX_BYTES: u64 = MAX_MIB << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error("cannot read the input: {0}")]
    Unreadable(#[from] io::Error),
    #[error("$: the input must not exceed {MAX_MIB} MiB")]
    TooLarge,
    #[error(transparent)]
    Rejected(#[from] Rejection),
}

pub(crate) fn read_document(source: impl Read) -> Result<Value, InputError> {
    let mut bytes = Vec::new();
    let mut limited = source.take(MAX_BYTES + 1);
    limited.read_to_end(&mut bytes)?;
    if limited.limit() == 0 {
        return Err(InputError::TooLarge);
    }
    Ok(json::parse(&bytes)?)
}
