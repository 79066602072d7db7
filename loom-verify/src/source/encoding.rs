//! A plan's bytes as text. loom takes only UTF-8; we read the usual other forms as well, so that
//! the report can name the cause and still check the plan.

use super::Span;

/// loom's limit on a plan's size, in bytes.
pub(crate) const PLAN_SIZE_LIMIT: usize = 1 << 20;

/// Why loom would refuse a file before looking inside.
#[derive(Clone, Debug)]
pub(crate) enum Flaw {
    /// The reason completes a sentence that starts with "the plan".
    Unreadable(String),
    TooLarge,
    Utf16,
    /// The first character that was not UTF-8, and was read as Latin-1.
    Latin1(Span),
}

pub(super) fn decode(bytes: Vec<u8>) -> (String, Option<Flaw>) {
    if bytes.len() > PLAN_SIZE_LIMIT {
        return (String::new(), Some(Flaw::TooLarge));
    }
    let unit: Option<fn([u8; 2]) -> u16> = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    };
    if let Some(unit) = unit {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        return (String::from_utf16_lossy(&units), Some(Flaw::Utf16));
    }
    match String::from_utf8(bytes) {
        Ok(text) => (text, None),
        Err(error) => {
            let mut text = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().copied().map(char::from));
            }
            let first = error.utf8_error().valid_up_to();
            let span = Span::new(first, text.ceil_char_boundary(first + 1));
            (text, Some(Flaw::Latin1(span)))
        }
    }
}
