//! Rewrites shell text, byte for byte, into forms that tree-sitter-bash reads right.
//!
//! | Written | Shown to tree-sitter |
//! | --- | --- |
//! | an escape, a bare `$`, punctuation in a word | letters |
//! | `${a%b}` and every other operator | `${x-x}` |
//! | backticks and arithmetic | `${xxx}`; their inside is parsed on its own |
//! | a here-document's body | a comment; likewise |
//! | keywords and operators, which `parser` groups | letters and blanks |

use super::heredoc::Heredoc;
use super::parameter::{Head, parameter_len};
use super::tokens::{continuation_len, ends_word};
use super::{NESTING_LIMIT, Operator};

const FILLER: u8 = b'x';
/// The words after which a command may start.
const LEADING_KEYWORDS: [&str; 10] =
    ["if", "then", "elif", "else", "while", "until", "do", "time", "!", "{"];

/// What the text at some point is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    Code,
    Parentheses,
    /// After `$(`, `<(` or `>(`.
    Substitution,
    /// After `case`, where a `)` closes nothing.
    Case,
    DoubleQuotes,
    /// After the operator of `${`.
    Operand {
        quoted: bool,
    },
    /// A here-document or arithmetic.
    Template,
}

#[derive(Default)]
pub(super) struct Normalizer<'a> {
    text: &'a str,
    /// The output so far, whose length is also the position in `text`.
    pub(super) bytes: Vec<u8>,
    pub(super) heredocs: Vec<Heredoc>,
    open: Vec<Enclosure>,
    bodies_read: usize,
    has_stray_quote: bool,
}

/// `text` with a space for each character of a here-document's body and closing line.
pub(in crate::shell) fn blank_heredocs(text: &str) -> String {
    let (mut blanked, mut kept) = (String::with_capacity(text.len()), 0);
    for heredoc in Normalizer::read(text, Enclosure::Code).heredocs {
        blanked.push_str(&text[kept..heredoc.body.start]);
        blanked.extend(text[heredoc.body.start..heredoc.end].chars().map(|_| ' '));
        kept = heredoc.end;
    }
    blanked + &text[kept..]
}

impl<'a> Normalizer<'a> {
    /// Reads to the end of `text`, or to where it nests too deep.
    pub(super) fn read(text: &'a str, outermost: Enclosure) -> Self {
        let mut this = Self { text, bytes: Vec::with_capacity(text.len()), ..Self::default() };
        while !this.rest().is_empty() && !this.is_too_deep() {
            this.step(this.open.last().copied().unwrap_or(outermost));
        }
        this
    }

    pub(super) fn is_too_deep(&self) -> bool {
        self.open.len() > NESTING_LIMIT
    }

    /// Whether a quote, a parenthesis or an expansion is never closed.
    pub(super) fn is_unclosed(&self) -> bool {
        self.has_stray_quote || !self.open.is_empty()
    }

    fn step(&mut self, context: Enclosure) {
        let quoted = matches!(
            context,
            Enclosure::DoubleQuotes | Enclosure::Template | Enclosure::Operand { quoted: true }
        );
        match (self.rest()[0], context) {
            (b'$', _) => self.dollar(quoted),
            (b'`', _) => self.backticks(),
            (b'"', Enclosure::DoubleQuotes) | (b'}', Enclosure::Operand { .. }) => self.leave(1),
            (b'"', _) if context != Enclosure::Template => self.enter(Enclosure::DoubleQuotes, 1),
            (b'\'', _) if !quoted => self.single_quotes(),
            _ if !quoted && !matches!(context, Enclosure::Operand { .. }) => self.code(context),
            (b'\\', _) => self.fill(2),
            _ => self.fill(1),
        }
    }

    fn single_quotes(&mut self) {
        match self.rest()[1..].iter().position(|byte| *byte == b'\'') {
            Some(len) => self.enclose(b"'", len, b"'"),
            None => self.stray_quote(),
        }
    }

    fn stray_quote(&mut self) {
        self.has_stray_quote = true;
        self.fill(1);
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.bytes.len()..]
    }

    fn enter(&mut self, context: Enclosure, len: usize) {
        self.open.push(context);
        self.keep(len);
    }

    fn leave(&mut self, len: usize) {
        self.open.pop();
        self.keep(len);
    }

    fn keep(&mut self, len: usize) {
        self.bytes.extend(self.rest().iter().take(len));
    }

    fn fill(&mut self, len: usize) {
        self.overwrite(FILLER, len);
    }

    fn overwrite(&mut self, byte: u8, len: usize) {
        self.bytes.resize((self.bytes.len() + len).min(self.text.len()), byte);
    }

    fn enclose(&mut self, open: &[u8], len: usize, close: &[u8]) {
        self.bytes.extend(open);
        self.fill(len);
        self.bytes.extend(close);
    }

    fn code(&mut self, context: Enclosure) {
        match self.rest() {
            [b'\n', ..] => self.line_break(),
            rest @ [b'\\', ..] => match continuation_len(rest) {
                Some(len) if self.at_word_start() => self.blank(len),
                len => self.fill(len.unwrap_or(2)),
            },
            [b'#', comment @ ..] if self.at_word_start() => {
                let len = comment.iter().position(|byte| *byte == b'\n');
                self.enclose(b"#", len.unwrap_or(comment.len()), b"");
            }
            [byte, ..] if ends_word(*byte) => self.separator(context),
            _ => self.word(context),
        }
    }

    fn separator(&mut self, context: Enclosure) {
        match (self.rest(), context) {
            ([b'<' | b'>', b'(', ..], _) => self.enter(Enclosure::Substitution, 2),
            ([b')', ..], Enclosure::Substitution) => self.leave(1),
            ([b'<', b'<', b'<', ..], _) => self.blank(3),
            ([b'<', b'<', ..], _) => {
                self.heredocs.push(Heredoc::open(self.text, self.bytes.len()));
                self.blank(2);
            }
            (rest @ [b'(', ..], _) => match arithmetic_len(rest) {
                Some(len) => self.hide(len),
                None => {
                    self.open.push(Enclosure::Parentheses);
                    self.blank(1);
                }
            },
            ([b')', ..], Enclosure::Parentheses) => {
                self.open.pop();
                self.blank(1);
            }
            _ => self.blank(1),
        }
    }

    fn word(&mut self, context: Enclosure) {
        let rest = self.rest();
        let is_special = |byte: &u8| ends_word(*byte) || b"$`\"'\\".contains(byte);
        let (word, after) = rest.split_at(rest.iter().position(is_special).unwrap_or(rest.len()));
        let is_keyword =
            || after.first().is_none_or(|end| ends_word(*end)) && self.at_command_start();
        match word {
            b"case" if is_keyword() => self.open.push(Enclosure::Case),
            b"esac" if context == Enclosure::Case && is_keyword() => drop(self.open.pop()),
            _ => {}
        }
        self.fill(word.len());
    }

    /// A line break is where the bodies of the line's here-documents start.
    fn line_break(&mut self) {
        self.keep(1);
        let Some(heredoc) = self.heredocs.get_mut(self.bodies_read) else { return };
        self.bodies_read += 1;
        let start = self.bytes.len();
        if let Some(len) = heredoc.close(self.text, start).checked_sub(start + 1) {
            self.enclose(b"#", len, b"");
        }
    }

    fn at_word_start(&self) -> bool {
        matches!(self.bytes.last(), None | Some(b' ' | b'\n' | b'('))
    }

    fn at_command_start(&self) -> bool {
        let before = self.text[..self.bytes.len()].trim_end_matches([' ', '\t']);
        let last_word = before.rsplit(|letter| u8::try_from(letter).is_ok_and(ends_word)).next();
        self.at_word_start()
            && last_word.is_none_or(|word| word.is_empty() || LEADING_KEYWORDS.contains(&word))
    }

    fn blank(&mut self, len: usize) {
        self.overwrite(b' ', len);
    }

    fn dollar(&mut self, quoted: bool) {
        let after = &self.text[self.bytes.len() + 1..];
        match after.as_bytes() {
            [b'(', inside @ ..] => match arithmetic_len(after.as_bytes()) {
                Some(len) if inside.starts_with(b"(") => self.hide(1 + len),
                _ => self.enter(Enclosure::Substitution, 2),
            },
            [b'{', ..] => self.braces(&Head::read(&after[1..]), quoted),
            [b'\'', inside @ ..] if !quoted => match unescaped_position(inside, b'\'') {
                Some(len) => self.enclose(b"$'", len, b"'"),
                None => self.stray_quote(),
            },
            _ => match parameter_len(after) {
                0 => self.fill(1),
                len => self.enclose(b"$", len, b""),
            },
        }
    }

    fn backticks(&mut self) {
        match unescaped_position(&self.rest()[1..], b'`') {
            Some(0) => self.enclose(b"$", 1, b""),
            Some(len) => self.hide(len + 2),
            None => self.stray_quote(),
        }
    }

    /// Shows the next `len` bytes as one expansion with nothing inside.
    fn hide(&mut self, len: usize) {
        self.enclose(b"${", len - "${}".len(), b"}");
    }

    fn braces(&mut self, head: &Head<'_>, quoted: bool) {
        let trims = matches!(head.operator, Operator::Trim { .. });
        // Single quotes work in a pattern even when the expansion stands in double quotes.
        self.enter(Enclosure::Operand { quoted: quoted && !trims }, 2);
        match head.len {
            len @ 0..2 => self.fill(len),
            len if self.rest().get(len) == Some(&b'}') => self.fill(len),
            len => self.enclose(b"", len - 1, b"-"),
        }
    }
}

/// The length of the `((...))` that `text` starts with. `((a) | b)` is two subshells instead.
fn arithmetic_len(text: &[u8]) -> Option<usize> {
    let inside = text.strip_prefix(b"((")?;
    let mut depth = 0_usize;
    let end = inside.iter().position(|byte| {
        depth += usize::from(*byte == b'(');
        *byte == b')' && depth.checked_sub(1).map(|outer| depth = outer).is_none()
    })?;
    inside[end..].starts_with(b"))").then_some(end + "(())".len())
}

fn unescaped_position(text: &[u8], wanted: u8) -> Option<usize> {
    let mut escaped = false;
    text.iter().position(|byte| {
        let found = !escaped && *byte == wanted;
        escaped = !escaped && *byte == b'\\';
        found
    })
}
