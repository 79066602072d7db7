//! What `provision` must install, and how.

use super::Rule;

pub(super) const RULES: &[Rule] = &[];
