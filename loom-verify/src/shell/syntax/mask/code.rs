//! Masks what stands outside quotes and expansions.

use super::expansions::arithmetic_len;
use super::{Context, Masker};
use crate::shell::syntax::escapes::continuation_len;
use crate::shell::syntax::heredoc::Heredoc;
use crate::shell::syntax::tokens::ends_word;

/// The words after which a command may start.
const LEADING_KEYWORDS: [&str; 10] =
    ["if", "then", "elif", "else", "while", "until", "do", "time", "!", "{"];

impl Masker<'_> {
    pub(super) fn code(&mut self, context: Context) {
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

    fn separator(&mut self, context: Context) {
        match (self.rest(), context) {
            ([b'<' | b'>', b'(', ..], _) => self.enter(Context::Substitution, 2),
            ([b')', ..], Context::Substitution) => self.leave(1),
            ([b'<', b'<', b'<', ..], _) => self.blank(3),
            ([b'<', b'<', ..], _) => {
                self.heredocs.push(Heredoc::open(self.text, self.bytes.len()));
                self.blank(2);
            }
            (rest @ [b'(', ..], _) => match arithmetic_len(rest) {
                Some(len) => self.hide(len),
                None => {
                    self.open.push(Context::Parentheses);
                    self.blank(1);
                }
            },
            ([b')', ..], Context::Parentheses) => {
                self.open.pop();
                self.blank(1);
            }
            _ => self.blank(1),
        }
    }

    fn word(&mut self, context: Context) {
        let rest = self.rest();
        let is_special = |byte: &u8| ends_word(*byte) || b"$`\"'\\".contains(byte);
        let (word, after) = rest.split_at(rest.iter().position(is_special).unwrap_or(rest.len()));
        let is_keyword =
            || after.first().is_none_or(|end| ends_word(*end)) && self.at_command_start();
        match word {
            b"case" if is_keyword() => self.open.push(Context::Case),
            b"esac" if context == Context::Case && is_keyword() => drop(self.open.pop()),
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
}
