//! The programs that run a command for each of many inputs: xargs, find and GNU parallel.

use super::Grammar;
use super::tasks::with_each_replaced;
use crate::shell::{Arg, Behaviour, ExitStatus, Invocation, Wrapped};
use crate::source::Span;

const UNKNOWN: &str = "\0";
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

/// `input` is what the program reads, if that is known.
pub(super) fn behaviour(invocation: &Invocation, input: Option<&str>) -> Option<Behaviour> {
    Some(match invocation.program()? {
        "find" => find(invocation),
        "parallel" => parallel(invocation),
        "xargs" => {
            let command = repeated(xargs_command(invocation, input), invocation);
            Some(Wrapped { is_transparent: true, ..command }).into()
        }
        _ => return None,
    })
}

fn repeated(argv: Vec<Arg>, runner: &Invocation) -> Wrapped {
    Wrapped { is_repeated: true, ..Wrapped::new(argv, runner) }
}

/// It gives a shell its command and one input, or without a command each input.
fn parallel(invocation: &Invocation) -> Behaviour {
    let operands = PARALLEL.read(invocation.args()).operands;
    let mut groups = operands.split(|arg| arg.text.starts_with(":::"));
    let commands = match groups.next().unwrap_or_default() {
        [] => groups.flatten().map(|input| vec![input.clone()]).collect(),
        words => vec![words.iter().map(|arg| replaced(arg, "{}", false)).collect()],
    };
    let as_code = |argv| Wrapped { is_code: true, ..repeated(argv, invocation) };
    Behaviour { wrapped: commands.into_iter().map(as_code).collect(), ..Behaviour::default() }
}

/// It passes on the failure of `-exec ... +`, and of nothing else.
fn find(invocation: &Invocation) -> Behaviour {
    let is_action = |arg: &Arg| arg.is_any(&["-exec", "-execdir", "-ok", "-okdir"]);
    let mut may_fail = invocation.args().iter().any(|arg| arg.is_any(&["-delete"]));
    let mut wrapped = Vec::new();
    for clause in invocation.args().split_inclusive(|arg| arg.is_any(&[";", "+"])) {
        let Some(action) = clause.iter().position(is_action) else { continue };
        let Some((end, command)) = clause[action + 1..].split_last() else { continue };
        may_fail |= !end.is_any(&[";"]);
        let argv = command.iter().map(|arg| replaced(arg, "{}", end.is_any(&["+"])));
        let mut command = repeated(argv.collect(), invocation);
        command.folder.take_if(|_| clause[action].text.ends_with("dir"));
        wrapped.push(command);
    }
    let status = (!may_fail).then_some(ExitStatus::Printed(FIND_ADVICE));
    Behaviour { wrapped, status, ..Behaviour::default() }
}

/// The command of `xargs`, with the arguments that it adds from `input`.
fn xargs_command(invocation: &Invocation, input: Option<&str>) -> Vec<Arg> {
    let options = XARGS.read(invocation.args());
    if let Some(flag) = options.flag(&["-I", "-i", "--replace"]) {
        let marker = flag.value.as_ref().map_or("{}", |value| value.text.as_str());
        return options.operands.iter().map(|arg| replaced(arg, marker, false)).collect();
    }
    let place = invocation.place.file.place(Span::empty(invocation.place.span.end));
    let added = match input {
        _ if options.operands.is_empty() => Vec::new(),
        Some(text)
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
    Arg { text: with_each_replaced(&arg.text, marker, UNKNOWN), splits, ..arg.clone() }
}
