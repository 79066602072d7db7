//! Reads grep's basic and extended regular expressions, with GNU's additions.

const CLASSES: &[&str] = &[
    "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space",
    "upper", "xdigit",
];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Untranslatable {
    /// grep refuses it, for this reason.
    Invalid(&'static str),
    /// grep may take it, but the `regex` crate has nothing that means the same.
    Unsupported,
}
use Untranslatable::{Invalid, Unsupported};

/// `pattern` in the syntax of the `regex` crate.
pub(super) fn translate(pattern: &str, extended: bool) -> Result<String, Untranslatable> {
    let mut reader =
        Translator { rest: pattern, extended, is_at_start: true, ..Translator::default() };
    while let Some(letter) = reader.take() {
        reader.token(letter)?;
    }
    match reader {
        Translator { open_groups: 1.., .. } => Err(Invalid("unclosed group")),
        Translator { is_unsupported: true, .. } => Err(Unsupported),
        _ => Ok(reader.output),
    }
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    extended: bool,
    output: String,
    open_groups: usize,
    closed_groups: u32,
    /// Whether there is nothing yet for a repetition to apply to.
    is_at_start: bool,
    is_unsupported: bool,
}

impl Translator<'_> {
    fn take(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn token(&mut self, first: char) -> Result<(), Untranslatable> {
        let is_escaped = first == '\\';
        let letter =
            if is_escaped { self.take().ok_or(Invalid("trailing backslash"))? } else { first };
        let was_at_start = std::mem::take(&mut self.is_at_start);
        // These are operators bare in an extended expression, and escaped in a basic one.
        let is_operator = "(){|+?".contains(letter) && is_escaped != self.extended;
        match (letter, is_escaped) {
            _ if is_operator => self.operator(letter, was_at_start)?,
            ('[', false) => self.bracket()?,
            ('*', false) if self.extended || !was_at_start => self.operator('*', was_at_start)?,
            ('^', false) if self.extended || was_at_start => self.begin('^'),
            ('$', false) if self.extended || self.is_at_end() => self.output.push('$'),
            ('.', false) => self.output.push('.'),
            ('w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>', true) => {
                self.output.extend(['\\', letter])
            }
            ('1'..='9', true) if letter.to_digit(10) > Some(self.closed_groups) => {
                return Err(Invalid("back-reference to no group"));
            }
            ('1'..='9' | '`' | '\'' | 'a'..='z' | 'A'..='Z', true) => self.is_unsupported = true,
            _ => self.literal(letter),
        }
        Ok(())
    }

    fn operator(&mut self, letter: char, was_at_start: bool) -> Result<(), Untranslatable> {
        match letter {
            '(' | '|' => {
                self.open_groups += usize::from(letter == '(');
                self.begin(letter);
            }
            ')' if self.open_groups > 0 => {
                self.open_groups -= 1;
                self.closed_groups += 1;
                self.output.push(')');
            }
            ')' if self.extended => self.literal(')'),
            ')' => return Err(Invalid("unopened group")),
            _ if was_at_start => self.is_unsupported = true,
            '{' => self.interval()?,
            _ => self.output.push(letter),
        }
        Ok(())
    }

    fn interval(&mut self) -> Result<(), Untranslatable> {
        let length = self.rest.bytes().take_while(|it| it.is_ascii_digit() || *it == b',').count();
        let (bounds, after) = self.rest.split_at(length);
        match after.strip_prefix(if self.extended { "}" } else { r"\}" }) {
            Some(rest) => {
                self.output.extend(["{0", bounds, "}"]);
                self.rest = rest;
            }
            None if self.extended => self.literal('{'),
            None => return Err(Invalid("malformed repetition count")),
        }
        Ok(())
    }

    fn bracket(&mut self) -> Result<(), Untranslatable> {
        let name = self.rest.strip_prefix(':').map(|it| it.trim_start_matches(char::is_alphabetic));
        if name.is_some_and(|after| after.starts_with(":]") && after.len() + 1 < self.rest.len()) {
            return Err(Invalid("a named class needs two brackets, as in `[[:space:]]`"));
        }
        self.output.push('[');
        if self.rest.starts_with('^') {
            let caret = self.take();
            self.output.extend(caret);
        }
        self.member()?;
        while !self.rest.starts_with(']') {
            self.member()?;
        }
        let bracket = self.take();
        self.output.extend(bracket);
        Ok(())
    }

    /// One character, range or named class. A backslash is an ordinary character here.
    fn member(&mut self) -> Result<(), Untranslatable> {
        const UNCLOSED: Untranslatable = Invalid("unclosed character class");
        if self.rest.starts_with("[.") || self.rest.starts_with("[=") {
            return Err(Unsupported);
        }
        if let Some(class) = self.rest.strip_prefix("[:") {
            let (name, rest) = class.split_once(":]").ok_or(UNCLOSED)?;
            self.output.extend(["[:", name, ":]"]);
            self.rest = rest;
            return CLASSES.contains(&name).then_some(()).ok_or(Invalid("unknown character class"));
        }
        let low = self.take().ok_or(UNCLOSED)?;
        self.literal(low);
        if let Some(rest) = self.rest.strip_prefix('-').filter(|rest| !rest.starts_with(']')) {
            self.rest = rest;
            let high = self.take().ok_or(UNCLOSED)?;
            self.output.push('-');
            self.literal(high);
            return (low <= high).then_some(()).ok_or(Invalid("a range that runs backwards"));
        }
        Ok(())
    }

    /// Writes an operator after which an expression starts.
    fn begin(&mut self, operator: char) {
        self.output.push(operator);
        self.is_at_start = true;
    }

    fn literal(&mut self, letter: char) {
        regex_syntax::escape_into(letter.encode_utf8(&mut [0; 4]), &mut self.output);
    }

    fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(r"\)") || self.rest.starts_with(r"\|")
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    const LINES: [&str; 8] = ["a", "ab", "aab", "b(a)", "a{2}", "a|b+", "[a]-*", "^b$\\"];
    const PIECES: [&str; 24] = [
        "a", "b", ".", "*", "+", "(", ")", r"\(", r"\)", "|", r"\|", "[", "]", "[ab]", "[^a]", "^",
        "$", "{2}", r"\{2\}", "{", r"\1", "[[:alpha:]]", "[:alpha:]", r"\[",
    ];

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn agrees_with_real_grep(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 1..5),
            extended: bool,
        ) {
            let (pattern, file) = (pieces.concat(), tempfile::NamedTempFile::new().unwrap());
            std::fs::write(&file, LINES.join("\n")).unwrap();
            let options = [if extended { "-E" } else { "-G" }, "-e", &pattern];
            let grep = Command::new("grep").args(options).arg(file.path()).output().unwrap();
            match translate(&pattern, extended).map(|it| regex::Regex::new(&it)) {
                Err(Invalid(_)) => prop_assert_eq!(grep.status.code(), Some(2)),
                Ok(Ok(regex)) => {
                    let ours: Vec<_> = LINES.into_iter().filter(|it| regex.is_match(it)).collect();
                    let theirs = String::from_utf8(grep.stdout).unwrap();
                    prop_assert_eq!(ours, theirs.lines().collect::<Vec<_>>());
                }
                Err(Unsupported) | Ok(Err(_)) => {}
            }
        }
    }
}
