//! The programs whose exit status is known beforehand.

use crate::shell::program::Status;
use crate::shell::run::{Flow, State, Walker};
use crate::shell::{Arg, Grammar, Invocation, LossKind, Options};

/// Programs that pass text on: the options that take a value, and how many operands are no files.
const FILTERS: &[(&str, &[&str], usize)] = &[
    ("cat", &[], 0),
    ("column", &["-c", "-s", "-o"], 0),
    ("cut", &["-b", "-c", "-d", "-f"], 0),
    ("fold", &["-w"], 0),
    ("head", &["-n", "-c", "--lines", "--bytes"], 0),
    ("less", &[], 0),
    ("more", &[], 0),
    ("nl", &[], 0),
    ("rev", &[], 0),
    ("sort", &["-k", "-t", "-o"], 0),
    ("tac", &[], 0),
    ("tail", &["-n", "-c", "--lines", "--bytes"], 0),
    ("tr", &[], 2),
    ("ts", &[], 1),
    ("uniq", &["-f", "-s", "-w"], 0),
    ("wc", &[], 0),
];

impl Walker<'_> {
    pub(super) fn status(
        &mut self,
        invocation: &Invocation,
        told: Option<Status>,
        state: State,
    ) -> Flow {
        match told.or_else(|| self.known_status(invocation)) {
            Some(Status::Success) => Flow::success(state),
            Some(Status::Failure) => Flow::failure(state),
            Some(Status::Likely) => Flow::likely(state),
            Some(Status::Printed(advice)) => {
                self.lose(LossKind::Printed { advice }, &invocation.place);
                Flow::likely(state)
            }
            None => Flow::either(state),
        }
    }

    fn known_status(&mut self, invocation: &Invocation) -> Option<Status> {
        let (program, args) = (invocation.program()?, invocation.args());
        let options = |valued| Grammar::new(valued).read(args);
        match program {
            "true" | ":" | "echo" | "pwd" => Some(Status::Success),
            "false" => Some(Status::Failure),
            "wait" if args.is_empty() => Some(Status::Success),
            "printf" if !args.first()?.text.replace("%s", "").contains('%') => {
                Some(Status::Success)
            }
            "printf" | "sleep" | "date" | "dirname" | "basename" | "mktemp" | "touch" | "umask" => {
                Some(Status::Likely)
            }
            "ls" => options(&[]).operands.is_empty().then_some(Status::Likely),
            "rm" => options(&[]).has(&["-f", "--force"]).then_some(Status::Likely),
            "mkdir" => options(&[]).has(&["-p", "--parents"]).then_some(Status::Likely),
            "tee" => {
                self.written.extend(args.iter().map(|arg| arg.text.to_string()));
                Some(Status::Likely)
            }
            "sed" => sed(&options(&["-e", "-f", "--expression", "--file"])),
            "awk" | "gawk" | "mawk" => awk(&options(&["-F", "-v", "-f"])),
            _ => self.filter(program, args),
        }
    }

    /// `cat notes.md` checks that the file is there, unless the same command has just written it.
    fn filter(&self, program: &str, args: &[Arg]) -> Option<Status> {
        let (_, valued, settings) = FILTERS.iter().find(|(name, ..)| *name == program)?;
        let options = Grammar::new(valued).read(args);
        let checks_order = program == "sort" && options.has(&["-c", "-C", "--check"]);
        let mut files = options.operands.iter().skip(*settings);
        let is_there = |file: &Arg| {
            file.known().is_some_and(|name| name == "-" || self.written.contains(name))
        };
        (!checks_order && files.all(is_there)).then_some(Status::Likely)
    }
}

fn sed(options: &Options) -> Option<Status> {
    let mut scripts = options.values(&["-e", "--expression"]).chain(options.operands.first());
    let may_quit = scripts.any(|script| script.known().is_none_or(quits_with_status));
    let is_editing = options.has(&["-i", "--in-place", "-f", "--file"]);
    (!may_quit && !is_editing).then_some(Status::PRINTED)
}

/// `q1` or `Q 2`
fn quits_with_status(script: &str) -> bool {
    let is_number = |rest: &str| rest.trim_start().starts_with(|it: char| it.is_ascii_digit());
    script.split(['q', 'Q']).skip(1).any(is_number)
}

fn awk(options: &Options) -> Option<Status> {
    let is_silent = !options.has(&["-f"]) && !options.operand(0)?.contains("exit");
    is_silent.then_some(Status::Printed("end the program with `exit 1` where the check fails"))
}
