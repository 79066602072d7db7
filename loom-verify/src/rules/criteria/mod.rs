//! Checks that `sh` cannot parse, or whose exit status does not carry their answer.

mod blind;
mod masks;
mod portability;
mod reviews;
mod searches;
mod syntax;
#[cfg(test)]
mod tests;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    syntax::SHELL_SYNTAX,
    portability::NOT_POSIX_SH,
    portability::PIPESTATUS,
    masks::MASKED_EXIT_STATUS,
    blind::CHECK_CANNOT_FAIL,
    searches::NEGATED_PIPE_SEARCH,
];
