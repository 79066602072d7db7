//! The builtins that set variables and positional parameters.

use std::rc::Rc;

use crate::shell::run::simple::Run;
use crate::shell::run::state::{Field, Value};
use crate::shell::run::{Flow, State, Walker};
use crate::shell::syntax::is_name;
use crate::shell::{Arg, Grammar};

impl Walker<'_> {
    /// `export`, `local` and their like.
    pub(super) fn declare(&mut self, builtin: &str, run: &Run, mut state: State) -> Flow {
        let options = Grammar::new(&[]).read(run.invocation.args());
        let is_local = !matches!(builtin, "export" | "readonly") && !options.has(&["-g"]);
        if options.has(&["-f", "-F", "-p"]) {
            return self.unforeseeable(state);
        }
        for operand in &options.operands {
            let assignment = operand.text.split_once('=');
            let name = assignment.map_or(operand.text.as_str(), |(name, _)| name);
            if !is_name(name) {
                continue;
            }
            if let Some((_, value)) = assignment {
                state.assign(name, Value::string(value, run.guessed));
            } else if is_local {
                state.assign(name, Value::unknown());
            }
            if builtin == "export" || options.has(&["-x"]) {
                state.edit().variables.export(name, !options.has(&["-n"]));
            }
            self.jumps.locals.extend(is_local.then(|| name.to_owned()));
        }
        Flow::success(state)
    }
}

pub(super) fn unset(args: &[Arg], mut state: State) -> Flow {
    let options = Grammar::new(&[]).read(args);
    let shell = state.edit();
    for name in options.operands.iter().filter_map(Arg::known) {
        if options.has(&["-f"]) {
            shell.functions.set(name, None);
        } else {
            shell.variables.set(name, Value::unset(), false);
            shell.variables.export(name, false);
        }
    }
    Flow::success(state)
}

/// `read` and its like, which give every variable that they name a value from outside.
pub(super) fn overwrite(args: &[Arg], mut state: State) -> Flow {
    let words = args.iter().flat_map(|arg| arg.text.split(['=', '+', '-']).next());
    words.filter(|word| is_name(word)).for_each(|name| state.assign(name, Value::unknown()));
    Flow::either(state)
}

pub(super) fn shift(args: &[Arg], mut state: State) -> Flow {
    let count = args.first().map_or(Some(1), |arg| arg.text.parse().ok());
    match count.and_then(|count| state.positional.split_at_checked(count)) {
        Some((dropped, rest)) if dropped.iter().all(|field| !field.many) => {
            state.edit().positional = rest.into();
            Flow::success(state)
        }
        _ => {
            state.edit().positional = Rc::new([Field::any()]);
            Flow::either(state)
        }
    }
}
