//! Writes JSON as it is made, so that a long report is never whole in memory.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::text::is_control;

/// Writes indented JSON in which no control character stands raw.
pub(crate) fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(EscapeControls(out), value)?;
    writeln!(out)
}

/// An array whose items are made one at a time.
pub(crate) struct Stream<I>(pub(crate) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Stream<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// serde_json escapes only the controls below U+0020. It never splits a character between writes.
struct EscapeControls<'a>(&'a mut dyn Write);

impl Write for EscapeControls<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        let mut start = 0;
        for (at, control) in text.char_indices().filter(|&(_, it)| it > '~' && is_control(it)) {
            write!(self.0, "{}\\u{:04x}", &text[start..at], u32::from(control))?;
            start = at + control.len_utf8();
        }
        self.0.write_all(&bytes[start..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
