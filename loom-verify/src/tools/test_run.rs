//! The command lines of test runners.

use std::path::Path;

use super::{CommandLine, Context, Flag, Grammar, ManifestLookup, Options, ToolNeed, boxed, cargo};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::{Arg, Invocation};
use crate::source::Span;
use crate::wording::camel_case;

type Words = &'static [&'static str];

/// How one of loom's test runners is started, and what narrows its run.
pub(super) struct Adapter {
    pub(super) runner: Runner,
    pub(super) start: Start,
    /// It need not repeat `filters` and `packages`.
    pub(super) grammar: Grammar,
    /// The options that choose tests and take a value.
    pub(super) filters: Words,
    /// Those that choose tests without one.
    pub(super) switches: Words,
    /// The options that choose packages.
    pub(super) packages: Words,
    /// The words with which no test runs.
    pub(super) idle: Words,
    /// With one of these, a filtered run takes in tests that a full one leaves out.
    pub(super) widening: Words,
    /// The options that change what is built, so that two runs differ if either has one.
    pub(super) build: Words,
    /// What an operand leaves of the suite.
    pub(super) operand: fn(&str) -> Coverage,
    /// The files that mark its project, if it needs one.
    pub(super) manifests: Words,
    /// See [`CommandLine::needs`].
    pub(super) needs: fn(&Options, &Context<'_>) -> Vec<ToolNeed>,
    /// What a run of its tests fails without. See [`CommandLine::inputs`].
    pub(super) inputs: fn(&Invocation, &Reader<'_>) -> Vec<Arg>,
}

/// What makes a command of the program a test run.
pub(super) enum Start {
    Always,
    /// Nothing, though one of the first words may lead. One of the second starts something else.
    Optional(Words, Words),
    /// For each of its first operands, the words that it may be.
    Subcommand(&'static [Words]),
    Option(&'static str),
    /// Any of these among its operands, all of which are tasks.
    Task(Words),
}

impl Start {
    pub(super) const TEST: Self = Self::Subcommand(&[&["test"]]);
}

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

impl Runner {
    /// A name that it takes for that of a test in `file`, made of `words`, which are in snake case.
    pub(crate) fn test_name(self, file: &str, words: &str) -> String {
        let camel = camel_case(words);
        match self {
            Self::GoTest => format!("Test{camel}"),
            Self::Gradle => format!("{camel}Test.test{camel}"),
            Self::Maven => format!("{camel}Test#test{camel}"),
            Self::Phpunit => format!("test{camel}"),
            Self::CargoTest | Self::CargoNextest
                if let Some((_, module)) =
                    file.rsplit_once("src/").filter(|(_, it)| !it.contains('/')) =>
            {
                format!("{}::{words}", module.trim_end_matches(".rs"))
            }
            Self::Unittest => {
                let module = file.trim_end_matches(".py").replace('/', ".");
                format!("{module}.Test{camel}.test_{words}")
            }
            Self::Pytest | Self::Minitest => format!("test_{words}"),
            _ => words.to_owned(),
        }
    }
}

impl TestRun {
    pub(crate) fn runner(&self) -> Runner {
        self.adapter.runner
    }

    /// The packages that its options name.
    pub(crate) fn packages(&self) -> impl Iterator<Item = &Arg> {
        self.options.values(self.adapter.packages)
    }

    /// Whether `flag` changes what is built.
    pub(crate) fn builds_by(&self, flag: &str) -> bool {
        self.adapter.build.contains(&flag)
    }

    /// Whether it takes in tests that `full`, an unfiltered run, leaves out.
    pub(crate) fn is_wider_than(&self, full: &Self) -> bool {
        self.options.has(self.adapter.widening)
            || cargo::has_further_targets(&self.options, &full.options)
    }

    fn left_by_operand(&self, operand: &Arg) -> Coverage {
        let path = operand.text.trim_start_matches("./").trim_end_matches('/');
        if self.adapter.idle.contains(&path) {
            Coverage::Nothing
        } else {
            (self.adapter.operand)(path)
        }
    }

    /// The files and folders of tests that it fails without. Other runners take filters.
    pub(crate) fn paths(&self) -> Vec<Arg> {
        let is_path = |word: &str| match self.runner() {
            Runner::GoTest => word.starts_with("./") && !self.options.has(&["-C"]),
            Runner::Pytest => word.ends_with(".py"),
            Runner::Rspec => word.ends_with(".rb"),
            Runner::NodeTest => [".js", ".mjs", ".cjs", ".ts"].iter().any(|it| word.ends_with(it)),
            _ => false,
        };
        let path = |operand: &Arg| {
            let word = operand.text.split(':').next()?.trim_end_matches("/...");
            (is_path(word) && !word.contains(['*', '{']))
                .then(|| operand.part(Span::new(0, word.len())))
        };
        self.options.operands.iter().filter_map(path).collect()
    }

    pub(crate) fn coverage(&self) -> Coverage {
        self.coverage_without(&[])
    }

    /// Its coverage if it were not given the options `ignored`.
    pub(crate) fn coverage_without(&self, ignored: &[&str]) -> Coverage {
        let flags = self.options.flags.iter().filter(|flag| !flag.is_any(ignored));
        let all = &self.options.operands;
        // A path inside another operand adds nothing, and takes nothing away.
        let is_inside = |it: &Arg, outer: &Arg| {
            let (inner, outer) = (Path::new(it.text.as_str()), Path::new(outer.text.as_str()));
            inner != outer && inner.starts_with(outer)
        };
        let roots: Vec<&Arg> = all
            .iter()
            .filter(|it| self.left_by_operand(it) == Coverage::TestRoot)
            .take(TEST_ROOTS.len())
            .collect();
        let outermost = all.iter().filter(|it| !roots.iter().any(|root| is_inside(it, root)));
        let operands = outermost.map(|operand| self.left_by_operand(operand));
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
}

impl Adapter {
    pub(super) const fn new(runner: Runner, start: Start, valued: Words) -> Self {
        Self {
            runner,
            start,
            grammar: Grammar::new(valued),
            filters: &[],
            switches: &[],
            packages: &[],
            idle: &[],
            widening: &[],
            build: &[],
            operand: left_by_path,
            manifests: &[],
            needs: |_, _| Vec::new(),
            inputs: |_, _| Vec::new(),
        }
    }

    /// The command line of a program about which the adapter tells all.
    pub(super) fn read(&'static self, invocation: &Invocation) -> Option<Box<dyn CommandLine>> {
        boxed(AdaptedCommand(self, self.options(invocation.args())))
    }

    /// Both sides of `--` choose tests.
    pub(super) fn options(&self, args: &[Arg]) -> Options {
        let args: Vec<Arg> = args.iter().filter(|arg| !arg.is_any(&["--"])).cloned().collect();
        self.grammar.also_valued([self.filters, self.packages]).read(&args)
    }

    /// Nothing unless the command line with these `options` starts a test run.
    pub(super) fn run(&'static self, mut options: Options) -> Option<TestRun> {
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
        (!options.has(&["--help", "--version"])).then_some(TestRun { adapter: self, options })
    }
}

/// The name in gradle's `:app:test` and in sbt's `testOnly Cart`.
fn task(word: &Arg) -> &str {
    word.text.split(' ').next().and_then(|path| path.rsplit(':').next()).unwrap_or_default()
}

struct AdaptedCommand(&'static Adapter, Options);

impl CommandLine for AdaptedCommand {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        (self.0.needs)(&self.1, cx)
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        let folder = invocation.folder.clone().filter(|_| !self.0.manifests.is_empty())?;
        Some(ManifestLookup::upwards(folder, self.0.manifests))
    }

    fn inputs(&self, invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
        self.tests(invocation).map(|_| (self.0.inputs)(invocation, repo)).unwrap_or_default()
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        self.0.run(self.1.clone())
    }
}

fn left_by_path(path: &str) -> Coverage {
    match path.split("/*").next().unwrap_or(path) {
        // A number is the value of an option that the table lacks.
        _ if path.parse::<u32>().is_ok() => Coverage::Full,
        _ if matches!(path, "" | ".") => Coverage::TestRoot,
        folder if TEST_ROOTS.contains(&folder) => Coverage::TestRoot,
        _ => Coverage::Filtered,
    }
}
