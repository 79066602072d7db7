//! The commands that change the shell itself.

use std::path::Path;
use std::rc::Rc;

use super::commands::wrapped_by;
use super::state::{Flow, State, Stream};
use super::variables::{Field, ShellValue, UNKNOWN};
use super::{Walker, conditions, options};
use crate::shell::syntax::is_name;
use crate::shell::{Arg, BashForm, Bashism, Invocation, ProbeKind};
use crate::source::{Span, Text};

const BASH_BUILTINS: [&str; 8] =
    ["declare", "typeset", "let", "mapfile", "readarray", "pushd", "popd", "shopt"];

impl Walker<'_> {
    /// Nothing if `invocation`, which is at `index` in the trace, is not such a command.
    pub(super) fn builtin(
        &mut self,
        invocation: &Invocation,
        index: usize,
        state: State,
    ) -> Option<Flow> {
        let (name, args) = (invocation.argv[0].text.as_str(), invocation.args());
        if !state.options.bash && !state.passed_bash_test {
            self.note_bashism(bashism(invocation));
        }
        Some(match name {
            "exit" | "return" | "break" | "continue" => self.jump(name, invocation, state),
            "cd" | "pushd" | "popd" => change_folder(name, invocation, state),
            "export" | "readonly" | "local" | "declare" | "typeset" => {
                self.declare(invocation, state)
            }
            "unset" => unset(args, state),
            "getopts" => options::getopts(args, state),
            "read" | "mapfile" | "readarray" | "let" => overwrite(args, state),
            "printf" if args.first()?.text.as_str() == "-v" => overwrite(args.get(1..2)?, state),
            "shift" => shift(args, state),
            "set" => options::set(args, state),
            "test" | "[" | "[[" => conditions::test(invocation, state, self.programs),
            "which" | "type" | "hash" => self.probe(invocation, state),
            "command" | "builtin" | "time" | "exec" => self.prefix(invocation, index, state),
            "eval" => self.eval(invocation, state),
            "." | "source" => self.source(invocation, state),
            "trap" => {
                let action = invocation.operands().next().filter(|_| args.len() > 1);
                self.jumps.traps.extend(action.cloned());
                Flow::success(state)
            }
            // It may be this very shell that gets the signal.
            "kill" => {
                self.jumps.exit(Flow::accident(state.clone()));
                Flow::either(state)
            }
            _ => return None,
        })
    }

    /// The builtins that run their operand.
    fn prefix(&mut self, invocation: &Invocation, index: usize, state: State) -> Flow {
        let (name, args) = (invocation.argv[0].text.as_str(), invocation.args());
        let (letters, operands) =
            leading_options(args, &["-a", "-f", "-o", "--format", "--output"]);
        if name == "command" && letters.contains(['v', 'V']) {
            return self.probe(invocation, state);
        }
        let Some(inner) = wrapped_by(invocation, index, operands.to_vec()) else {
            return Flow::success(state);
        };
        self.step(&invocation.place, state, |this, state| match name {
            "time" => this.function_or_command(&inner, state),
            "exec" => {
                let flow = this.spawn(&inner, state);
                this.jumps.exit(flow);
                Flow::default()
            }
            _ => this.builtin_or_program(&inner, state),
        })
    }

    fn eval(&mut self, invocation: &Invocation, state: State) -> Flow {
        let code = joined(invocation.args(), invocation);
        if code.contains(UNKNOWN) {
            self.jumps.exit(Flow::failure(state.clone()));
        }
        self.inline(&code, state)
    }

    fn source(&mut self, invocation: &Invocation, mut state: State) -> Flow {
        self.jumps.exit(Flow::accident(state.clone()));
        let Some((path, args)) = invocation.args().split_first() else {
            return Flow::either(state);
        };
        let (file, before) = (invocation.file(path), &invocation.environment);
        if let Some(after) = file.as_ref().and_then(|it| self.programs.sourced(it, before.clone()))
        {
            for (name, value) in after.iter().filter(|(name, it)| before.get(name) != Some(it)) {
                state.edit().variables.set(name, ShellValue::string(value, false), true);
            }
            return Flow::either(state);
        }
        let script = file.and_then(|it| self.script_file(&it));
        let Some(script) = script.filter(|it| !self.repo.is_private(it.place.file.path())) else {
            return Flow::either(state);
        };
        if args.is_empty() {
            return self.file(&script, invocation, state);
        }
        let outer = std::mem::replace(&mut state.edit().positional, Field::all(args));
        self.file(&script, invocation, state).map(|mut state| {
            state.edit().positional = outer.clone();
            state
        })
    }

    fn jump(&mut self, name: &str, invocation: &Invocation, state: State) -> Flow {
        let operand = invocation.args().first();
        let number =
            operand.and_then(|it| it.text.parse::<u8>().ok()).filter(|_| !invocation.guessed);
        let status = if operand.is_some() { number.map(|code| code == 0) } else { state.status };
        let (target, status) = match name {
            "exit" => {
                self.jumps.exit(Flow::of(state, status));
                return Flow::default();
            }
            "return" => (&mut self.jumps.returns, status),
            _ => {
                let level = self.jumps.loops.len().saturating_sub(number.unwrap_or(1).into());
                let Some(jumps) = self.jumps.loops.get_mut(level) else {
                    return Flow::success(state);
                };
                (if name == "break" { &mut jumps.breaks } else { &mut jumps.continues }, Some(true))
            }
        };
        target.add(Flow::of(state, status));
        Flow::default()
    }

    /// `command -v X` and its like. What they print is taken to be `X`, which runs the same.
    fn probe(&mut self, invocation: &Invocation, state: State) -> Flow {
        let Some(program) = invocation.operands().next() else {
            return Flow::either(state);
        };
        let mut flow = conditions::probed(ProbeKind::Program, program, state, self.programs);
        if let Some(found) = flow.succeeded.as_mut().filter(|_| self.frame.captured) {
            found.print(Stream::text(program.text.clone()));
        }
        flow
    }

    /// `export`, `local` and their like.
    fn declare(&mut self, invocation: &Invocation, mut state: State) -> Flow {
        let builtin = invocation.argv[0].text.as_str();
        let (letters, operands) = leading_options(invocation.args(), &[]);
        let is_local = !matches!(builtin, "export" | "readonly") && !letters.contains('g');
        if letters.contains(['f', 'F', 'p']) {
            return self.unforeseeable(state);
        }
        for operand in operands {
            let assignment = operand.text.split_once('=');
            let name = assignment.map_or(operand.text.as_str(), |(name, _)| name);
            if !is_name(name) {
                continue;
            }
            if let Some((_, value)) = assignment {
                state.assign(name, ShellValue::string(value, invocation.guessed));
            } else if is_local {
                state.assign(name, ShellValue::unknown());
            }
            if builtin == "export" || letters.contains('x') {
                state.edit().variables.export(name, !letters.contains('n'));
            }
            self.jumps.locals.extend(is_local.then(|| name.to_owned()));
        }
        Flow::success(state)
    }
}

/// `args` with a space between each two.
pub(crate) fn joined(args: &[Arg], invocation: &Invocation) -> Text {
    let mut text = Text::empty(invocation.place.clone());
    for (index, arg) in args.iter().enumerate() {
        if index > 0 {
            text.push_decoded(" ", Span::empty(arg.place.span.start));
        }
        text.push_text(&arg.text);
    }
    text
}

fn unset(args: &[Arg], mut state: State) -> Flow {
    let (letters, operands) = leading_options(args, &[]);
    let shell = state.edit();
    for name in operands.iter().filter_map(Arg::known) {
        if letters.contains('f') {
            shell.functions.set(name, None);
        } else {
            shell.variables.set(name, ShellValue::unset(), false);
            shell.variables.export(name, false);
        }
    }
    Flow::success(state)
}

/// `read` and its like, which give every variable that they name a value from outside.
fn overwrite(args: &[Arg], mut state: State) -> Flow {
    state.forget(args.iter().flat_map(|arg| arg.text.split(['=', '+', '-']).next()));
    Flow::either(state)
}

fn shift(args: &[Arg], mut state: State) -> Flow {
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

fn change_folder(name: &str, invocation: &Invocation, before: State) -> Flow {
    let mut state = before.clone();
    let shell = state.edit();
    let target = match name {
        "popd" => shell.pushed_folders.pop().flatten(),
        _ => new_folder(invocation, &before),
    };
    if name == "pushd" {
        shell.pushed_folders.push(shell.folder.clone());
    }
    shell.previous_folder = std::mem::replace(&mut shell.folder, target);
    Flow::success(state).or(Flow::accident(before))
}

fn new_folder(invocation: &Invocation, state: &State) -> Option<Rc<Path>> {
    let is_option = |arg: &&Arg| arg.text.starts_with('-') && arg.text.len() > 1;
    let operand = invocation.args().iter().find(|arg| !is_option(arg))?;
    match operand.known()? {
        "-" => state.previous_folder.clone(),
        path if operand.glob || path.starts_with('~') => None,
        path => invocation.resolve(path).map(Rc::from),
    }
}

/// The builtins and options that a plain `sh` lacks.
fn bashism(invocation: &Invocation) -> Option<Bashism> {
    let (word, args) = invocation.argv.split_first()?;
    let among = |wanted: &[&str]| args.iter().find(|arg| arg.is_any(wanted));
    let first = |wanted: &[&str]| args.first().filter(|arg| arg.is_any(wanted));
    let at = |form, arg: &Arg| Bashism::new(form, arg.place.clone());
    let (whole, other) =
        (|form| Bashism::new(form, invocation.place.clone()), |arg| at(BashForm::Other, arg));
    match word.text.as_str() {
        "source" => Some(source_bashism(word, args.first()?)),
        name if BASH_BUILTINS.contains(&name) => Some(other(word)),
        "set" if first(&["--"]).is_none() => {
            among(&["pipefail"]).map(|_| whole(BashForm::Pipefail))
        }
        "test" | "[" => {
            let operator = args.iter().skip(1).find(|arg| arg.place.text() == "==")?;
            Some(at(BashForm::DoubleEquals, operator).replaced_by("="))
        }
        "echo" => first(&["-e", "-ne", "-en"]).map(|_| whole(BashForm::EchoEscapes)),
        "printf" => first(&["-v"]).map(other),
        "read" => among(&["-a", "-ra", "-d", "-rd", "-n", "-s", "-t", "-u"]).map(other),
        "export" => first(&["-f", "-n"]).map(other),
        "trap" => among(&["ERR", "DEBUG", "RETURN"]).map(other),
        _ => None,
    }
}

/// Unlike `source`, `.` does not look for a bare name in the current folder.
fn source_bashism(word: &Arg, path: &Arg) -> Bashism {
    let bashism = Bashism::new(BashForm::Source, word.place.clone());
    if path.text.contains('/') {
        bashism.replaced_by(".")
    } else if path.known().is_some() {
        let up_to_path = Span::new(word.place.span.start, path.place.span.start);
        Bashism { place: word.place.file.place(up_to_path), ..bashism }.replaced_by(". ./")
    } else {
        bashism
    }
}

/// The letters of a builtin's options, and the operands after them. Each of `valued` takes a word.
fn leading_options<'a>(mut args: &'a [Arg], valued: &[&str]) -> (String, &'a [Arg]) {
    let mut letters = String::new();
    while let Some(option) = args.first().filter(|it| it.text.starts_with('-') && it.text.len() > 1)
    {
        letters.push_str(&option.text);
        args = args.get(1 + usize::from(option.is_any(valued))..).unwrap_or_default();
    }
    (letters, args)
}
