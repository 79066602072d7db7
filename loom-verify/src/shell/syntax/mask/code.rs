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
            [b' ' | b'\t' | b'\r', ..] => self.overwrite(b' ', 1),
            rest @ [b'\\', ..] => match continuation_len(rest) {
                Some(len) if self.at_word_start() => self.overwrite(b' ', len),
                len => self.fill(len.unwrap_or(2)),
            },
            rest @ [b'#', comment @ ..] if self.at_word_start() => {
                let len = rest.iter().position(|byte| *byte == b'\n');
                self.enclose(b"#", len.map_or(comment.len(), |len| len - 1), b"");
            }
            [byte, ..] if ends_word(*byte) && context == Context::Test => self.fill(1),
            [byte, ..] if ends_word(*byte) => self.operator(context),
            _ => self.word(context),
        }
    }

    fn operator(&mut self, context: Context) {
        match self.rest() {
            [b'<' | b'>', b'(', ..] => self.enter(Context::Parentheses, 2),
            [b'<', b'<', b'<', ..] | [b'&', b'>', b'>', ..] => self.overwrite(b' ', 3),
            [b'<', b'<', ..] => {
                self.heredocs.push(Heredoc::open(self.text, self.bytes.len()));
                self.overwrite(b' ', 2);
            }
            [b'<' | b'>', b'&' | b'|', ..] | [b'&', b'>', ..] => self.overwrite(b' ', 2),
            [b'<' | b'>', ..] => self.overwrite(b' ', 1),
            rest @ [b'(', ..] => match arithmetic_len(rest) {
                Some(len) => self.hide(len),
                None => self.enter(Context::Parentheses, 1),
            },
            [b')', ..] if context == Context::Parentheses => self.leave(1),
            _ => self.keep(1),
        }
    }

    fn word(&mut self, context: Context) {
        let rest = self.rest();
        let is_special = |byte: &u8| ends_word(*byte) || b"$`\"'\\".contains(byte);
        let word = &rest[..rest.iter().position(is_special).unwrap_or(rest.len())];
        let whole = self.at_word_start() && rest.get(word.len()).is_none_or(|end| ends_word(*end));
        match (whole.then_some(word), context) {
            (Some(b"]]"), Context::Test) => drop(self.open.pop()),
            (_, Context::Test) => {}
            (Some(b"[["), _) if self.at_command_start() => self.open.push(Context::Test),
            (Some(b"case"), _) if self.at_command_start() => return self.enter(Context::Case, 4),
            (Some(b"esac"), Context::Case) if self.at_command_start() => return self.leave(4),
            (Some(b"!" | b"time"), _) if self.before_compound(word.len()) => {
                return self.overwrite(b' ', word.len());
            }
            (Some(b"{" | b"}"), _) => return self.keep(1),
            (Some(_), _) if word.iter().all(u8::is_ascii_alphabetic) => {
                return self.keep(word.len());
            }
            _ if word.ends_with(b"=") && rest[word.len()..].starts_with(b"(") => {
                return self.enclose(b"", word.len() - 1, b"=");
            }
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
        let after_substitution = self.bytes.ends_with(b")") && self.rest().starts_with(b"#");
        !after_substitution && self.bytes.last().is_none_or(|byte| ends_word(*byte))
    }

    fn at_command_start(&self) -> bool {
        let before = self.text[..self.bytes.len()].trim_end_matches([' ', '\t']);
        let last_word = before.rsplit(|letter| u8::try_from(letter).is_ok_and(ends_word)).next();
        last_word.is_none_or(|word| word.is_empty() || LEADING_KEYWORDS.contains(&word))
    }

    /// Whether the word of `len` bytes is a prefix that would hide a keyword from tree-sitter.
    fn before_compound(&self, len: usize) -> bool {
        let next = self.rest()[len..].trim_ascii_start().split(|byte| ends_word(*byte)).next();
        matches!(next, Some(b"" | b"{" | b"if" | b"for" | b"while" | b"until" | b"case"))
    }
}
