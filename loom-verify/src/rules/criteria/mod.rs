//! Checks that `sh` cannot parse, or whose exit status does not carry their answer.

mod blind;
mod formatters;
mod masks;
mod portability;
#[cfg(test)]
mod tests;
mod unheeded;

use super::{Example, Findings, Rule};
use crate::analysis::{Analysis, Run};
use crate::loom::masks::negated_search_in;
use crate::shell::{Call, Review};
use crate::source::Text;

pub(super) const RULES: &[Rule] = &[
    portability::SHELL_SYNTAX,
    portability::NOT_POSIX_SH,
    portability::PIPESTATUS,
    masks::MASKED_EXIT_STATUS,
    blind::CHECK_CANNOT_FAIL,
    NEGATED_PIPE_SEARCH,
];

/// `string` as it would run in the place of `run`, without the `setup` that was traced with it.
fn alone(string: &Text, run: &Run<'_>, analysis: &Analysis<'_>) -> Review {
    let call = Call::new(string.clone(), run.call.folder.clone());
    analysis.review(&Call { environment: run.call.environment.clone(), ..call })
}

const NEGATED_PIPE_SEARCH: Rule = Rule {
    id: "negated-pipe-search",
    summary: "A negated search passes when the command before the pipe fails",
    explanation: "`! make lint | grep warn` succeeds if `grep` finds nothing, and it finds nothing \
        when `make` is missing or crashes. `pipefail` does not help, since `!` turns that failure \
        into a success too. The same goes for a pipe that is followed by `test $? -eq 1`. A search \
        with no pipe, or fed by `echo` or `printf`, is left alone.",
    bad: Example::stage("acceptance:\n  - '! make lint | grep warn'"),
    good: Example::stage("acceptance:\n  - 'out=$(make lint) && ! echo \"$out\" | grep warn'"),
    check: negated_pipe_search,
    ..Rule::WARNING
};

fn negated_pipe_search(analysis: &Analysis<'_>, findings: &mut Findings) {
    let setup = analysis.plan.stages.iter().flat_map(|stage| &stage.setup).map(|entry| &**entry);
    let scripts = analysis.runs().iter().map(|run| &run.call.script);
    for pipe in setup.chain(scripts).filter_map(negated_search_in) {
        findings
            .add(pipe.span, "this also passes when the command before the pipe fails")
            .help("keep its status: `out=$(command) && ! echo \"$out\" | grep ...`");
    }
}
