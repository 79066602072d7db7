//! Programs that run their operands as a command.

use super::Interpreter;
use crate::shell::program::Wrapped;
use crate::shell::run::builtins::joined;
use crate::shell::run::simple::Run;
use crate::shell::run::state::UNKNOWN;
use crate::shell::run::{Flow, State, Stream, Walker};
use crate::shell::{Arg, Grammar, Invocation, LossKind};
use crate::source::Span;

const XARGS: Grammar = Grammar::new(&[
    "-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--arg-file", "--delimiter", "--max-args",
    "--max-procs", "--max-chars",
])
.stopping_at_operand();
const PARALLEL: Grammar = Grammar::new(&[
    "-a", "-C", "-d", "-E", "-I", "-j", "-L", "-n", "-N", "-P", "--arg-file", "--colsep",
    "--delay", "--halt", "--joblog", "--jobs", "--max-args", "--results", "--retries", "--timeout",
    "--workdir",
])
.stopping_at_operand();
const FIND_ADVICE: &str = "test what it prints, as in `... | grep -q .`, or end `-exec` with `+`";

impl Walker<'_> {
    /// Nothing if `run`, which is at `index` in the trace, wraps no command.
    pub(super) fn wrapper(
        &mut self,
        told: Option<Wrapped>,
        run: &Run,
        index: usize,
        state: &State,
    ) -> Option<Flow> {
        let wrapped = match run.invocation.program()? {
            "find" => return Some(self.find(run, index, state)),
            "xargs" => return self.xargs(run, index, state),
            "parallel" => return Some(self.parallel(run, state)),
            _ => told?,
        };
        let mut inner = run.wrapping(index, wrapped.argv)?;
        let invocation = &mut inner.invocation;
        (invocation.folder, invocation.environment) = (wrapped.folder, wrapped.environment);
        if wrapped.is_module {
            invocation.place = run.invocation.place.clone();
        }
        let flow = if wrapped.is_code {
            let code = joined(&invocation.argv, invocation);
            self.run_code(&code, &Interpreter::default(), invocation, &[], state)
        } else {
            self.wrapped(&inner, state)
        };
        Some(if wrapped.is_transparent { flow } else { flow.or(Flow::either(state.clone())) })
    }

    fn wrapped(&mut self, inner: &Run, state: &State) -> Flow {
        self.step(&inner.invocation.place, state.clone(), |this, state| this.spawn(inner, state))
    }

    /// `xargs` may run its command any number of times.
    fn xargs(&mut self, run: &Run, index: usize, state: &State) -> Option<Flow> {
        let inner = run.wrapping(index, xargs_command(&run.invocation, &self.scope.input))?;
        let unread = Flow::on(self.unforeseeable(state.clone()).succeeded, Flow::success);
        Some(self.wrapped(&inner, state).or(unread))
    }

    /// GNU `parallel` gives a shell its command and one input, or without a command each input.
    fn parallel(&mut self, run: &Run, state: &State) -> Flow {
        let invocation = &run.invocation;
        let operands = PARALLEL.read(invocation.args()).operands;
        let mut groups = operands.split(|arg| arg.text.starts_with(":::"));
        let command: Vec<Arg> =
            groups.next().into_iter().flatten().map(|arg| replaced(arg, "{}", false)).collect();
        let scripts = match &command[..] {
            [] => groups.flatten().map(|input| input.text.clone()).collect(),
            words => vec![joined(words, invocation)],
        };
        for script in scripts {
            self.run_code(&script, &Interpreter::default(), invocation, &[], state);
        }
        self.unforeseeable(state.clone())
    }

    /// `find` passes on the failure of `-exec ... +`, and of nothing else.
    fn find(&mut self, run: &Run, index: usize, state: &State) -> Flow {
        let is_action = |arg: &Arg| matches!(&*arg.text, "-exec" | "-execdir" | "-ok" | "-okdir");
        let is_end = |arg: &Arg| matches!(&*arg.text, ";" | "+");
        let mut may_fail = run.invocation.args().iter().any(|arg| arg.text.as_str() == "-delete");
        for clause in run.invocation.args().split_inclusive(is_end) {
            let Some(action) = clause.iter().position(is_action) else { continue };
            let Some((end, command)) = clause[action + 1..].split_last() else { continue };
            may_fail |= end.text.as_str() != ";";
            let argv = command.iter().map(|arg| replaced(arg, "{}", end.text.as_str() == "+"));
            if let Some(mut inner) = run.wrapping(index, argv.collect()) {
                inner.invocation.folder.take_if(|_| clause[action].text.ends_with("dir"));
                self.wrapped(&inner, state);
            }
        }
        let flow = self.unforeseeable(state.clone());
        if may_fail {
            return flow;
        }
        self.lose(LossKind::Printed { advice: FIND_ADVICE }, &run.invocation.place);
        Flow::on(flow.succeeded, Flow::likely)
    }
}

/// The command of `xargs`, with the arguments that it adds from `input`.
fn xargs_command(invocation: &Invocation, input: &Stream) -> Vec<Arg> {
    let options = XARGS.read(invocation.args());
    if let Some(flag) = options.flag(&["-I", "-i", "--replace"]) {
        let marker = flag.value.as_ref().map_or("{}", |value| value.text.as_str());
        return options.operands.iter().map(|arg| replaced(arg, marker, false)).collect();
    }
    let place = invocation.place.file.place(Span::empty(invocation.place.span.end));
    let added = match input {
        _ if options.operands.is_empty() => Vec::new(),
        Stream::Text(text)
            if options.flags.is_empty() && !text.contains(['"', '\'', '\\', Arg::UNKNOWN]) =>
        {
            text.split_whitespace().map(|word| Arg::decoded(word, &place)).collect()
        }
        _ => vec![Arg { splits: true, ..Arg::decoded(UNKNOWN, &place) }],
    };
    [options.operands, added].concat()
}

/// `arg` with something unknown in place of each `marker`.
fn replaced(arg: &Arg, marker: &str, splits: bool) -> Arg {
    if marker.is_empty() || !arg.text.contains(marker) {
        return arg.clone();
    }
    let mut text = arg.text.slice(Span::empty(0));
    let mut kept = 0;
    for (at, _) in arg.text.match_indices(marker) {
        text.push_slice(&arg.text, Span::new(kept, at));
        kept = at + marker.len();
        text.push_decoded(UNKNOWN, arg.text.span_of(Span::new(at, kept)));
    }
    text.push_slice(&arg.text, Span::new(kept, arg.text.len()));
    Arg { text, splits, ..arg.clone() }
}
