//! `test`, and the commands that ask whether a program is there.

use crate::shell::run::simple::Run;
use crate::shell::run::{Flow, State, Stream, Walker, pattern};
use crate::shell::{Arg, Invocation, Probe};

impl Walker<'_> {
    /// `command -v X` and its like. What they print is taken to be `X`, which runs the same.
    pub(super) fn probe(&mut self, invocation: &Invocation, state: State) -> Flow {
        let Some(program) = invocation.args().iter().find(|arg| !arg.text.starts_with('-')) else {
            return Flow::either(state);
        };
        let mut flow = probed(program, state);
        if let Some(found) = flow.succeeded.as_mut().filter(|_| self.scope.captured) {
            found.print(Stream::text(program.text.clone()));
        }
        flow
    }
}

pub(super) fn test(name: &str, run: &Run, state: State) -> Flow {
    let args = run.invocation.args();
    let args = match (name, args.split_last()) {
        ("test", _) => args,
        (_, Some((last, args))) if matches!(last.text.as_str(), "]" | "]]") => args,
        _ => return Flow::either(state),
    };
    let is_probe = |operator: &Arg, path: &Arg| match operator.text.as_str() {
        "-d" | "-e" | "-f" => Probe::is_of_install(&path.text),
        operator => operator == "-x",
    };
    match args {
        [operator, program] if is_probe(operator, program) => probed(program, state),
        [not, operator, program] if not.text.as_str() == "!" && is_probe(operator, program) => {
            probed(program, state).negated()
        }
        _ if run.guessed || args.iter().any(|arg| arg.glob || arg.splits) => Flow::either(state),
        _ => {
            let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
            Flow::of(state, evaluate(&words, name == "[["))
        }
    }
}

fn probed(program: &Arg, state: State) -> Flow {
    let answer = |found| {
        let mut state = state.clone();
        if let Some(program) = program.known() {
            let answer = Probe::new(program, found, state.folder.as_deref());
            let probes = &mut state.edit().probes;
            probes.retain(|probe| probe.program != program);
            probes.push(answer);
        }
        state
    };
    Flow::success(answer(true)).or(Flow::failure(answer(false)))
}

/// The answer, if it follows from the words alone. Files are never looked at: stages change them.
fn evaluate(words: &[&str], with_patterns: bool) -> Option<bool> {
    match *words {
        [] => Some(false),
        [value] | ["-n", value] => has_text(value),
        ["-z" | "!", value] | ["!", "-n", value] => has_text(value).map(|answer| !answer),
        ["!", "-z", value] => has_text(value),
        [left, operator, right] => compare(left, operator, right, with_patterns),
        ["!", left, operator, right] => {
            compare(left, operator, right, with_patterns).map(|answer| !answer)
        }
        _ => None,
    }
}

fn has_text(value: &str) -> Option<bool> {
    let has_known_text = value.contains(|letter| letter != Arg::UNKNOWN);
    (has_known_text || value.is_empty()).then_some(has_known_text)
}

fn compare(left: &str, operator: &str, right: &str, with_patterns: bool) -> Option<bool> {
    if left.contains(Arg::UNKNOWN) || right.contains(Arg::UNKNOWN) {
        return None;
    }
    // Whether the pattern was quoted is no longer known, so both readings must agree.
    let equal = || {
        Some(left == right)
            .filter(|equal| !with_patterns || pattern::matches(right, left) == Some(*equal))
    };
    let order = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
    Some(match operator {
        "=" | "==" => equal()?,
        "!=" => !equal()?,
        "-eq" => order()?.is_eq(),
        "-ne" => order()?.is_ne(),
        "-lt" => order()?.is_lt(),
        "-le" => order()?.is_le(),
        "-gt" => order()?.is_gt(),
        "-ge" => order()?.is_ge(),
        _ => return None,
    })
}
