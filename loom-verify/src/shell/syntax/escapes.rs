//! Backslashes.

use crate::source::{Span, Text};

/// The length of the backslash and line break that `text` starts with.
pub(super) fn continuation_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'\n', ..] => Some(2),
        [b'\\', b'\r', b'\n', ..] => Some(3),
        _ => None,
    }
}

/// `span` of `text` without line continuations, and without the backslash before any of `special`.
pub(super) fn unescape(text: &Text, span: Span, special: &[u8]) -> Text {
    let bytes = &text.as_bytes()[..span.end];
    let mut decoded = Text::empty(text.place_of(span));
    let (mut kept, mut at) = (span.start, span.start);
    while at < span.end {
        let escapes = matches!(&bytes[at..], [b'\\', next, ..] if special.contains(next));
        let Some(dropped) = continuation_len(&bytes[at..]).or(escapes.then_some(1)) else {
            at += 1;
            continue;
        };
        decoded.push_slice(text, Span::new(kept, at));
        kept = at + dropped;
        at = kept + usize::from(escapes);
    }
    decoded.push_slice(text, Span::new(kept, span.end));
    decoded
}

/// Decodes `\n` and its like, as `$'...'` and `printf` do. Numeric escapes become `unknown`.
pub(in crate::shell) fn unescape_c(text: &Text, unknown: char) -> Text {
    let mut decoded = Text::empty(text.place());
    let mut kept = 0;
    while let Some(at) = text[kept..].find('\\').map(|offset| kept + offset) {
        let Some(letter) = text[at + 1..].chars().next() else { break };
        let value = match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            '\\' | '\'' | '"' => letter,
            _ => unknown,
        };
        decoded.push_slice(text, Span::new(kept, at));
        kept = at + 1 + letter.len_utf8();
        decoded.push_decoded(value.encode_utf8(&mut [0; 4]), text.span_of(Span::new(at, kept)));
    }
    decoded.push_slice(text, Span::new(kept, text.len()));
    decoded
}
