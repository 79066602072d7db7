//! The options of `set` and of a shell's own command line.

use crate::shell::Arg;
use crate::shell::run::state::{Field, Options, Switch};
use crate::shell::run::{Flow, State};

pub(in crate::shell::run) struct ShellArgs<'a> {
    pub(in crate::shell::run) options: Options,
    /// The letters that were turned on.
    pub(in crate::shell::run) letters: String,
    pub(in crate::shell::run) operands: &'a [Arg],
    ended_by_dashes: bool,
}

impl<'a> ShellArgs<'a> {
    /// Reads `args` as changes to `options`.
    pub(in crate::shell::run) fn read(args: &'a [Arg], options: Options) -> Self {
        let mut read =
            Self { options, letters: String::new(), operands: args, ended_by_dashes: false };
        while !read.ended_by_dashes
            && read.operands.first().is_some_and(|arg| arg.text.starts_with(['-', '+']))
        {
            match read.next() {
                "--" | "-" => read.ended_by_dashes = true,
                "--rcfile" | "--init-file" => drop(read.next()),
                "--version" | "--help" => read.letters.push('n'),
                long if long.starts_with("--") => {}
                group => group
                    .chars()
                    .skip(1)
                    .for_each(|letter| read.switch(letter, group.starts_with('-'))),
            }
        }
        read
    }

    fn next(&mut self) -> &'a str {
        self.operands.split_off_first().map_or("", |arg| arg.text.as_str())
    }

    fn switch(&mut self, letter: char, on: bool) {
        self.letters.extend(on.then_some(letter));
        let name = if matches!(letter, 'o' | 'O') { self.next() } else { "" };
        let option = match (letter, name) {
            ('e', _) | (_, "errexit") => &mut self.options.errexit,
            ('u', _) | (_, "nounset") => &mut self.options.nounset,
            ('a', _) | (_, "allexport") => &mut self.options.allexport,
            (_, "pipefail") => &mut self.options.pipefail,
            _ => return,
        };
        *option = if on { Switch::On } else { Switch::Off };
    }
}

pub(super) fn set(args: &[Arg], mut state: State) -> Flow {
    let read = ShellArgs::read(args, state.options);
    state.edit().options = read.options;
    if read.ended_by_dashes || !read.operands.is_empty() {
        state.edit().positional = Field::all(read.operands);
    }
    Flow::success(state)
}
