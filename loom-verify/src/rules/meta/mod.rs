//! Rules about the verification itself.

mod ignores;
mod unchecked;

pub(super) use ignores::{UNUSED_IGNORE, report_unused};
pub(super) use unchecked::NOT_CHECKED;

use super::Rule;

/// `unused-ignore` comes last, when every comment has had its chance.
pub(super) const RULES: &[Rule] = &[NOT_CHECKED, UNUSED_IGNORE];
