//! Walks a script as a shell would, without running anything.

use super::{Call, Trace};
use crate::repo::Reader;

/// All that `call` may run, through its wrappers and into the repository.
pub(crate) fn trace(_call: &Call, _repo: &Reader<'_>) -> Trace {
    Trace::default()
}
