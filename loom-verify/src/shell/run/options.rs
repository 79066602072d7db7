//! Options: those of `set`, of a shell's own command line, and of a script that calls `getopts`.

use super::state::{Flow, ShellOptions, State, Toggle};
use super::variables::{Field, ShellValue};
use crate::shell::Arg;

/// Where `getopts` stopped inside a word such as `-abc`. No script can name this variable.
const LETTER_INDEX: &str = "OPTIND letter";

pub(super) struct ShellArgs<'a> {
    pub(super) options: ShellOptions,
    /// The letters that were turned on.
    pub(super) letters: String,
    pub(super) operands: &'a [Arg],
    ended_by_dashes: bool,
}

impl<'a> ShellArgs<'a> {
    /// Reads `args` as changes to `options`.
    pub(super) fn read(args: &'a [Arg], options: ShellOptions) -> Self {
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
        *option = if on { Toggle::On } else { Toggle::Off };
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

pub(super) fn getopts(args: &[Arg], mut state: State) -> Flow {
    let [letters, name, given @ ..] = args else { return Flow::either(state) };
    let words = if given.is_empty() { state.positional.clone() } else { Field::all(given) };
    let next = letters.known().and_then(|letters| next_option(letters, &words, &state));
    let Some(NextOption { letter, argument, word, offset }) = next else {
        for name in [&name.text, "OPTARG", "OPTIND", LETTER_INDEX] {
            state.assign(name, ShellValue::unknown());
        }
        return Flow::either(state);
    };
    let known = |value: &str| ShellValue::string(value, false);
    state.assign(&name.text, known(&letter.unwrap_or('?').to_string()));
    state.assign("OPTARG", argument.map_or_else(ShellValue::unset, known));
    state.assign("OPTIND", known(&(word + 1).to_string()));
    state.edit().variables.set(LETTER_INDEX, known(&offset.to_string()), false);
    Flow::of(state, Some(letter.is_some()))
}

struct NextOption<'a> {
    /// `?` for one that the script does not take, and none after the last.
    letter: Option<char>,
    argument: Option<&'a str>,
    /// Where the next call goes on.
    word: usize,
    offset: usize,
}

/// Nothing if only a real run could tell.
fn next_option<'a>(letters: &str, words: &'a [Field], state: &State) -> Option<NextOption<'a>> {
    let index = state.variables.string("OPTIND").and_then(|it| it.parse::<usize>().ok());
    let (word, offset) = match state.variables.string(LETTER_INDEX) {
        // A first call starts at the first word, also after `local OPTIND`.
        None => (index.unwrap_or(1).checked_sub(1)?, 1),
        Some(offset) => (index?.checked_sub(1)?, offset.parse().ok()?),
    };
    let found = |letter, argument, word| Some(NextOption { letter, argument, word, offset: 1 });
    let text = words.get(word).map_or("", |field| &field.value);
    match text {
        _ if text.starts_with(Arg::UNKNOWN) => return None,
        "--" => return found(None, None, word + 1),
        _ if text.len() < 2 || !text.starts_with('-') => return found(None, None, word),
        _ => {}
    }
    let letter = text.get(offset..)?.chars().next().filter(char::is_ascii_alphanumeric)?;
    let rest = &text[offset + 1..];
    let after_letter = letters.split_once(letter).map(|(_, after)| after);
    let letter = Some(if after_letter.is_some() { letter } else { '?' });
    match (after_letter.is_some_and(|after| after.starts_with(':')), rest) {
        (true, "") => {
            found(letter, Some(&words.get(word + 1).filter(|it| !it.many)?.value), word + 2)
        }
        (true, _) => found(letter, Some(rest), word + 1),
        (false, "") => found(letter, None, word + 1),
        (false, _) => Some(NextOption { letter, argument: None, word, offset: offset + 1 }),
    }
}
