//! Makes users' text safe to show: it steers no terminal and gives away no credential.

use loom_verify::mask_credentials;
use textwrap::core::display_width;

/// As miette draws it, at most.
const TAB_WIDTH: usize = 4;

/// `text` on one line, with credentials masked and control characters spelt out.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    mask_credentials(text).chars().for_each(|character| push_visible(&mut shown, character));
    shown
}

pub(crate) fn push_visible(shown: &mut String, character: char) {
    if is_control(character) {
        shown.extend(character.escape_default());
    } else {
        shown.push(character);
    }
}

/// How wide `text` is once it is made visible.
pub(crate) fn columns(text: &str) -> usize {
    text.chars().map(columns_of).sum()
}

fn columns_of(character: char) -> usize {
    match character {
        '\t' => TAB_WIDTH,
        _ if is_control(character) => character.escape_default().len(),
        _ => display_width(character.encode_utf8(&mut [0; 4])),
    }
}

/// The offset that is at most `width` columns after `from`.
pub(crate) fn forward(line: &str, from: usize, width: usize) -> usize {
    from + length_within(line[from..].chars(), width)
}

pub(crate) fn backward(line: &str, from: usize, width: usize) -> usize {
    from - length_within(line[..from].chars().rev(), width)
}

/// In bytes. Characters without width count one column, so that any line is cut.
fn length_within(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let within = characters.scan(width, |room, character| {
        *room = room.checked_sub(columns_of(character).max(1))?;
        Some(character.len_utf8())
    });
    within.sum()
}

pub(crate) fn without_line_break(line: &str) -> &str {
    line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line)
}

/// "1 error", "2 errors".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b, c and 4 more".
pub(crate) fn listed(items: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// Whether a character can move the cursor, break the line or reorder what follows.
pub(crate) fn is_control(character: char) -> bool {
    let is_bidi_or_break = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    is_bidi_or_break || (character.is_control() && character != '\t')
}
