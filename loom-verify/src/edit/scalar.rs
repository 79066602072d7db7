//! Edits inside one string of the plan.

use super::Edit;
use super::render::scalar;
use crate::document::Style;
use crate::plan::Str;
use crate::source::Span;

/// Gives `string` a new value, in its own style where that can hold it.
pub(crate) fn rewrite(string: &Str, value: &str) -> Option<Edit> {
    match string.scalar.style {
        Style::Literal | Style::Folded => {
            let value = value.trim_end();
            (!value.contains('\n')).then(|| Edit::replace(string.span, value))
        }
        // Whether it stands in brackets is not known here, so it is written to suit both.
        style => Some(Edit::replace(string.span, scalar(value, style, true))),
    }
}

/// Replaces the part of `string` that is written at `span` of the file by one line of `text`.
pub(crate) fn replace_within(string: &Str, span: Span, text: &str) -> Option<Edit> {
    if !string.span.contains(span) || text.contains('\n') {
        return None;
    }
    let written = match string.scalar.style {
        Style::Literal | Style::Folded => text.to_owned(),
        Style::Plain => return replace_in_plain(string, span, text),
        quoted => {
            let with_quotes = scalar(text, quoted, false);
            with_quotes.get(1..with_quotes.len() - 1)?.to_owned()
        }
    };
    Some(Edit::replace(span, written))
}

/// The new text may need quotes that the old one did not.
fn replace_in_plain(string: &Str, span: Span, text: &str) -> Option<Edit> {
    let (start, end) = (string.offset_of(span.start)?, string.offset_of(span.end)?);
    let value = [&string[..start], text, &string[end..]].concat();
    let stays_plain =
        scalar(&value, Style::Plain, false) == value && !text.contains([',', '[', ']', '{', '}']);
    if stays_plain { Some(Edit::replace(span, text)) } else { rewrite(string, &value) }
}
