//! Programs that run their operands as a command.

mod special;
mod table;

use super::Interpreter;
use crate::shell::run::builtins::joined;
use crate::shell::run::simple::Run;
use crate::shell::run::{Flow, State, Walker};
use crate::shell::tools::js;
use crate::shell::{Arg, Environment, Grammar, Invocation, Options};
use table::{Operands, WRAPPERS, Wrapper};

impl Walker<'_> {
    /// Nothing if `run`, which is at `index` in the trace, wraps no command.
    pub(super) fn wrapper(&mut self, run: &Run, index: usize, state: &State) -> Option<Flow> {
        let invocation = &run.invocation;
        let program = invocation.program()?;
        if let Some((wrapper, args)) =
            WRAPPERS.iter().find_map(|it| Some((it, it.arguments(program, invocation)?)))
        {
            return self.listed(wrapper, args, run, index, state);
        }
        let inner = match program {
            "find" => return Some(self.find(run, index, state)),
            "xargs" => return self.xargs(run, index, state),
            "parallel" => return Some(self.parallel(run, state)),
            "corepack" => run.wrapping(index, special::corepack(invocation)?)?,
            _ if special::is_python(program) => {
                let mut module = run.wrapping(index, special::python_module(invocation)?)?;
                // A module is no command word: `python -m pip` is one program's name.
                module.invocation.place = invocation.place.clone();
                module
            }
            _ => {
                let wrapped = js::wrapped(invocation, self.repo)?;
                let mut inner = run.wrapping(index, wrapped.argv)?;
                inner.invocation.folder = wrapped.folder;
                inner
            }
        };
        Some(self.wrapped(&inner, state).or(Flow::either(state.clone())))
    }

    fn wrapped(&mut self, inner: &Run, state: &State) -> Flow {
        self.step(&inner.invocation.place, state.clone(), |this, state| this.spawn(inner, state))
    }

    fn listed(
        &mut self,
        wrapper: &Wrapper,
        args: &[Arg],
        run: &Run,
        index: usize,
        state: &State,
    ) -> Option<Flow> {
        let inner = wrapper.unwrap(args, run, index)?;
        let invocation = &inner.invocation;
        let flow = match wrapper.code(args, invocation) {
            Some(code) => self.run_code(&code, &Interpreter::default(), invocation, &[], state),
            None => self.wrapped(&inner, state),
        };
        Some(if wrapper.transparent { flow } else { flow.or(Flow::either(state.clone())) })
    }
}

impl Wrapper {
    /// What follows the wrapper's name and subcommand, if `invocation` is of this wrapper.
    fn arguments<'a>(&self, program: &str, invocation: &'a Invocation) -> Option<&'a [Arg]> {
        let args = invocation.args();
        let subcommand = self.name.strip_prefix(program)?;
        if subcommand.is_empty() {
            return Some(args);
        }
        let operands = self.grammar().read(args).operands;
        (operands.first()?.known()? == subcommand.strip_prefix(' ')?).then_some(args)
    }

    fn grammar(&self) -> Grammar {
        Grammar::new(self.valued).stopping_at_operand()
    }

    /// The options on both sides of the subcommand and of the wrapper's own operands.
    fn options(&self, args: &[Arg]) -> Options {
        let mut options = self.grammar().read(args);
        let own = if let Operands::After(count) = self.operands { count } else { 0 };
        for _ in 0..usize::from(self.name.contains(' ')) + own {
            let later = self.grammar().read(options.operands.get(1..).unwrap_or_default());
            options.flags.extend(later.flags);
            options.operands = later.operands;
        }
        options
    }

    fn unwrap(&self, args: &[Arg], run: &Run, index: usize) -> Option<Box<Run>> {
        let options = self.options(args);
        if options.has(self.inert) || options.has(&["--help", "--version"]) {
            return None;
        }
        let mut environment = run.invocation.environment.clone();
        let mut argv = match (options.value(self.code), self.operands) {
            (Some(code), _) => vec![code.clone()],
            (None, Operands::AfterDashes) => {
                args.iter().skip_while(|arg| arg.text.as_str() != "--").skip(1).cloned().collect()
            }
            (None, _) if self.name == "env" => special::env(&options, &mut environment),
            (None, _) => options.operands.clone(),
        };
        if self.assigns {
            take_assignments(&mut argv, &mut environment);
        }
        let mut inner = run.wrapping(index, argv)?;
        inner.invocation.environment = environment;
        if let Some(folder) = options.value(self.folder) {
            inner.invocation.folder = folder.known().and_then(|path| run.invocation.resolve(path));
        }
        Some(inner)
    }

    /// The shell text that it runs, if it takes that and not a command's words.
    fn code(&self, args: &[Arg], inner: &Invocation) -> Option<crate::source::Text> {
        let is_code = matches!(self.operands, Operands::Code) || self.options(args).has(self.code);
        is_code.then(|| joined(&inner.argv, inner))
    }
}

/// Moves the leading `NAME=value` words of `argv` into `environment`.
fn take_assignments(argv: &mut Vec<Arg>, environment: &mut Environment) {
    let assignments = argv
        .iter()
        .map_while(|arg| arg.text.split_once('=').filter(|(name, _)| !name.contains(' ')));
    let count = assignments.map(|(name, value)| environment.set(name, value)).count();
    argv.drain(..count);
}
