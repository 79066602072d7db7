//! Makes users' text safe to show: it steers no terminal and gives away no credential.

use loom_verify::mask_credentials;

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
