//! Checks that `sh` cannot parse, or whose exit status does not carry their answer.

mod blind;
mod formatters;
mod masks;
mod portability;
mod searches;
mod syntax;
#[cfg(test)]
mod tests;
mod unheeded;

use super::Rule;
use crate::analysis::{Analysis, Run};
use crate::shell::{Call, Review};
use crate::source::Text;

pub(super) const RULES: &[Rule] = &[
    syntax::SHELL_SYNTAX,
    portability::NOT_POSIX_SH,
    portability::PIPESTATUS,
    masks::MASKED_EXIT_STATUS,
    blind::CHECK_CANNOT_FAIL,
    searches::NEGATED_PIPE_SEARCH,
];

/// `string` as it would run in the place of `run`, without the `setup` that was traced with it.
fn alone(string: &Text, run: &Run<'_>, analysis: &Analysis<'_>) -> Review {
    let call = Call::new(string.clone(), run.call.folder.clone());
    analysis.review(&Call { environment: run.call.environment.clone(), ..call })
}
