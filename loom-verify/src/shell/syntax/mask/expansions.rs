//! Masks what starts with `$` or a backtick.

use super::{Context, Masker};
use crate::shell::syntax::Operator;
use crate::shell::syntax::parameter::{Head, parameter_len};

impl Masker<'_> {
    pub(super) fn dollar(&mut self, quoted: bool) {
        let after = &self.text[self.bytes.len() + 1..];
        match after.as_bytes() {
            [b'(', inside @ ..] => match arithmetic_len(after.as_bytes()) {
                Some(len) if inside.starts_with(b"(") => self.hide(1 + len),
                _ => self.enter(Context::Substitution, 2),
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

    pub(super) fn backticks(&mut self) {
        match unescaped_position(&self.rest()[1..], b'`') {
            Some(0) => self.enclose(b"$", 1, b""),
            Some(len) => self.hide(len + 2),
            None => self.stray_quote(),
        }
    }

    /// Shows the next `len` bytes as one expansion with nothing inside.
    pub(super) fn hide(&mut self, len: usize) {
        self.enclose(b"${", len - "${}".len(), b"}");
    }

    fn braces(&mut self, head: &Head<'_>, quoted: bool) {
        let trims = matches!(head.operator, Operator::TrimStart { .. } | Operator::TrimEnd { .. });
        // Single quotes work in a pattern even when the expansion stands in double quotes.
        self.enter(Context::Operand { quoted: quoted && !trims }, 2);
        match head.len {
            len @ 0..2 => self.fill(len),
            len if self.rest().get(len) == Some(&b'}') => self.fill(len),
            len => self.enclose(b"", len - 1, b"-"),
        }
    }
}

/// The length of the `((...))` that `text` starts with. `((a) | b)` is two subshells instead.
pub(super) fn arithmetic_len(text: &[u8]) -> Option<usize> {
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
