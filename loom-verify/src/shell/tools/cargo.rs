//! cargo's command line.

use crate::shell::{Arg, Grammar, Invocation, Options};

const VALUED: &[&str] = &[
    "--manifest-path", "-p", "--package", "--exclude", "-F", "--features", "--target",
    "--target-dir", "-j", "--jobs", "--profile", "--color", "--message-format", "--config",
    "--lockfile-path", "-C", "-Z", "--bin", "--test", "--example", "--bench", "--artifact-dir",
];

pub(crate) struct Cargo<'a> {
    pub(crate) subcommand: &'a Arg,
    /// Its options on both sides of the subcommand, and the operands between that and `--`.
    pub(crate) options: Options,
    /// What follows `--`, and goes to another program.
    pub(crate) passed: &'a [Arg],
}

impl<'a> Cargo<'a> {
    pub(crate) const GRAMMAR: Grammar = Grammar::new(VALUED);

    /// Nothing for another tool, or without a subcommand.
    pub(crate) fn read(invocation: &'a Invocation) -> Option<Self> {
        let args = (invocation.program()? == "cargo").then(|| invocation.args())?;
        let args = &args[usize::from(args.first()?.text.starts_with('+'))..];
        let leading = Self::GRAMMAR.stopping_at_operand().read(args);
        let (subcommand, rest) = args[args.len() - leading.operands.len()..].split_first()?;
        let dashes = rest.iter().position(|arg| arg.text.as_str() == "--");
        let (own, passed) = dashes.map_or((rest, &[][..]), |at| (&rest[..at], &rest[at + 1..]));
        let mut options = Self::GRAMMAR.read(own);
        options.flags.splice(..0, leading.flags);
        Some(Self { subcommand, options, passed })
    }

    /// The subcommand, by its full name.
    pub(crate) fn name(&self) -> &'a str {
        match self.subcommand.text.as_str() {
            "b" => "build",
            "c" => "check",
            "d" => "doc",
            "r" => "run",
            "t" => "test",
            name => name,
        }
    }
}
