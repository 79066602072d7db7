//! Markdown in which a plan's text stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::wording::excerpt;

/// The start of `text` as a code span, which nothing in it can end.
pub(super) fn short_code(text: &str) -> String {
    code(&excerpt(text))
}

/// `text` as a code span, which nothing in it can end.
pub(super) fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A message as Markdown: what it has in backticks is code, and all else is plain text.
pub(super) fn with_code(message: &str) -> String {
    let escaped = |c: char| if c.is_ascii_punctuation() { format!("\\{c}") } else { c.to_string() };
    let parts = message.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace(char::is_control, " ").chars().map(escaped).collect(),
        _ => code(part),
    };
    parts.map(part).collect()
}

/// For a client that shows no Markdown. Code keeps its backticks, as it does in a finding.
pub fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(part) => text.push_str(&part),
            Event::Code(part) => text.extend(["`", &part, "`"]),
            Event::Start(Tag::Item) => text.push_str("- "),
            Event::End(TagEnd::Paragraph) => text.push_str("\n\n"),
            Event::End(TagEnd::Item | TagEnd::List(_)) | Event::SoftBreak => text.push('\n'),
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Parser};

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn any_text_renders_as_one_code_span(text in "[`a \\n\\[\\]()<>!*\\\\]{0,12}") {
            let markdown = format!("See {}", super::code(&text));
            let events: Vec<Event<'_>> = Parser::new(&markdown).collect();
            let [_, _, Event::Code(shown), _] = &events[..] else { panic!("{events:?}") };
            let one_line = text.replace('\n', " ");
            prop_assert_eq!(shown.trim(), one_line.trim());
        }
    }
}
