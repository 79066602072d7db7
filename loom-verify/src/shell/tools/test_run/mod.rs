//! The command lines of test runners.

mod adapters;

use crate::shell::{Arg, Flag, Grammar, Invocation, Options};
use adapters::{ADAPTERS, Adapter, Start};

/// Folders that by custom hold all of a project's tests.
const TEST_ROOTS: &[&str] = &["test", "tests", "spec", "__tests__", "src"];

/// How much of a suite a run takes in, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coverage {
    Full,
    /// All of a folder that holds the whole suite, such as `tests/`.
    TestRoot,
    /// All of the packages that it names.
    Packages,
    Filtered,
    /// It only builds or lists the tests.
    Nothing,
}

pub(crate) struct TestRun {
    adapter: &'static Adapter,
    /// The operands are those that choose tests.
    pub(crate) options: Options,
}

impl TestRun {
    pub(crate) fn read(invocation: &Invocation) -> Option<Self> {
        let argv = &invocation.argv[usize::from(invocation.program() == Some("php"))..];
        let (word, args) = argv.split_first()?;
        let program = word.text.rsplit('/').next()?;
        let mut adapters = ADAPTERS.iter().filter(|it| it.programs.contains(&program));
        let run = adapters.find_map(|adapter| Some(Self { adapter, options: adapter.read(args)? }));
        run.filter(|run| !run.options.has(&["--help", "--version"]))
    }

    /// loom's name for the runner.
    pub(crate) fn runner(&self) -> &'static str {
        self.adapter.name
    }

    pub(crate) fn coverage(&self) -> Coverage {
        self.coverage_without(&[])
    }

    /// Its coverage if it were not given the options `ignored`.
    pub(crate) fn coverage_without(&self, ignored: &[&str]) -> Coverage {
        let flags = self.options.flags.iter().filter(|flag| !flag.is_any(ignored));
        let operands = self.options.operands.iter().map(|operand| self.left_by_operand(operand));
        flags.map(|flag| self.left_by(flag)).chain(operands).max().unwrap_or(Coverage::Full)
    }

    /// What `flag` alone leaves of the suite.
    pub(crate) fn left_by(&self, flag: &Flag) -> Coverage {
        let Adapter { filters, switches, packages, idle, .. } = self.adapter;
        let value = flag.value.as_ref().map(|value| value.text.as_str());
        let is_idle = |word: &str| match word.split_once('=') {
            Some((name, idling)) => name == flag.name && value == Some(idling),
            None => word == flag.name && value != Some("false"),
        };
        if idle.iter().copied().any(is_idle) {
            Coverage::Nothing
        } else if flag.is_any(filters) || flag.is_any(switches) {
            Coverage::Filtered
        } else if flag.is_any(packages) {
            Coverage::Packages
        } else {
            Coverage::Full
        }
    }

    fn left_by_operand(&self, operand: &Arg) -> Coverage {
        let path = operand.text.trim_start_matches("./").trim_end_matches('/');
        match self.runner() {
            _ if self.adapter.idle.contains(&path) => Coverage::Nothing,
            "cargo-test" | "cargo-nextest" => Coverage::Filtered,
            "go-test" if matches!(path, "" | "." | "...") => Coverage::Full,
            "go-test" => Coverage::Filtered,
            // A number is the value of an option that the table lacks.
            _ if path.parse::<u32>().is_ok() => Coverage::Full,
            _ if matches!(path, "" | ".") => Coverage::TestRoot,
            _ if TEST_ROOTS.contains(&path.split("/*").next().unwrap_or(path)) => {
                Coverage::TestRoot
            }
            _ => Coverage::Filtered,
        }
    }
}

impl Adapter {
    /// Nothing unless `args` start a test run.
    fn read(&self, args: &[Arg]) -> Option<Options> {
        // Both sides of `--` choose tests, and rustup's `+toolchain` chooses none.
        let is_inert = |arg: &&Arg| arg.text.as_str() == "--" || arg.text.starts_with('+');
        let args: Vec<Arg> = args.iter().filter(|arg| !is_inert(arg)).cloned().collect();
        let mut options = self.options(&args);
        let operands = &mut options.operands;
        let leads = |names: &[&str]| operands.first().is_some_and(|it| it.is_any(names));
        match self.start {
            Start::Always => {}
            Start::Optional(_, others) if leads(others) => return None,
            Start::Optional(names, _) => drop(operands.drain(..usize::from(leads(names)))),
            Start::Subcommand(words) => {
                let mut pairs = operands.get(..words.len())?.iter().zip(words);
                pairs.all(|(word, names)| word.is_any(names)).then_some(())?;
                operands.drain(..words.len());
            }
            Start::Option(name) => drop(options.first(&[name])?),
            Start::Task(tasks) => {
                operands.iter().find(|word| tasks.contains(&task(word)))?;
                operands
                    .retain(|it| it.text.ends_with(".dll") || self.switches.contains(&task(it)));
            }
        }
        Some(options)
    }

    fn options(&self, args: &[Arg]) -> Options {
        let grammar = Grammar::new(self.valued).also_valued([self.filters, self.packages]);
        let has_long_single_dash = matches!(self.name, "go-test" | "maven");
        if has_long_single_dash { grammar.without_groups() } else { grammar }.read(args)
    }
}

/// The name in gradle's `:app:test` and in sbt's `testOnly Cart`.
fn task(word: &Arg) -> &str {
    word.text.split(' ').next().and_then(|path| path.rsplit(':').next()).unwrap_or_default()
}
