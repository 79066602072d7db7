//! JSON whose strings know their places. Comments and trailing commas are allowed, as they are
//! for bun and deno.

use std::sync::Arc;

use jsonc_parser::ast::{StringLit, Value};
use jsonc_parser::{CollectOptions, ParseOptions};

use super::FileFormat;
use crate::source::{SourceFile, Span, Text};

/// Every accessor gives nothing on a value of another type, so odd files need no special care.
#[derive(Debug)]
pub(crate) enum Json {
    Text(Text),
    List(Vec<Json>),
    Table(Vec<(String, Json)>),
    Flag(bool),
    /// A number, null, or no value at all.
    Other,
}

impl Json {
    /// The last value of a repeated key wins, as in JavaScript.
    pub(crate) fn get(&self, key: &str) -> &Self {
        self.entries().iter().rfind(|(name, _)| name == key).map_or(&Self::Other, |entry| &entry.1)
    }

    pub(crate) fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn is_absent(&self) -> bool {
        matches!(self, Self::Other)
    }

    /// A boolean that came from YAML is text.
    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Self::Flag(true))
            || self.text().is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(crate) fn entries(&self) -> &[(String, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// The entries whose values are strings.
    pub(crate) fn text_entries(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.entries().iter().filter_map(|(key, value)| Some((key.as_str(), value.text()?)))
    }

    /// A string, or the strings of a list.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Text> {
        self.text().into_iter().chain(self.items().iter().filter_map(Self::text))
    }

    fn from_value(value: Value<'_>, file: &Arc<SourceFile>) -> Self {
        let convert = |value| Self::from_value(value, file);
        match value {
            Value::StringLit(string) => Self::Text(located(&string, file)),
            Value::BooleanLit(flag) => Self::Flag(flag.value),
            Value::Array(array) => Self::List(array.elements.into_iter().map(convert).collect()),
            Value::Object(object) => {
                let entries = object.properties.into_iter();
                Self::Table(entries.map(|it| (it.name.into_string(), convert(it.value))).collect())
            }
            _ => Self::Other,
        }
    }
}

impl FileFormat for Json {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_extended_string_escapes: false,
            ..ParseOptions::default()
        };
        let content = file.slice(file.content());
        let parsed = jsonc_parser::parse_to_ast(content, &CollectOptions::default(), &options);
        let value = parsed.map_err(|error| error.to_string())?.value.ok_or("it is empty")?;
        Ok(Self::from_value(value, file))
    }
}

/// Lines the decoded string up with its source, one escape at a time.
fn located(string: &StringLit<'_>, file: &Arc<SourceFile>) -> Text {
    let offset = file.content().start;
    let mut source = Span::new(offset + string.range.start + 1, offset + string.range.end - 1);
    let mut text = Text::empty(file.place(source));
    while let Some(plain) = file.slice(source).find('\\') {
        let backslash = source.start + plain;
        text.push_source(Span::new(source.start, backslash));
        let decoded = string.value.get(text.len()..).and_then(|rest| rest.chars().next());
        let Some(decoded) = decoded else { return text };
        let is_unicode = file.text().as_bytes().get(backslash + 1) == Some(&b'u');
        source.start =
            backslash + if is_unicode { r"\u0000".len() * decoded.len_utf16() } else { 2 };
        text.push_decoded(decoded.encode_utf8(&mut [0; 4]), Span::new(backslash, source.start));
    }
    text.push_source(source);
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<Json, String> {
        Json::parse(&SourceFile::new("a.json", text))
    }

    #[test]
    fn a_word_after_escapes_keeps_its_place() {
        let json =
            parse("\u{feff}{\r\n// note\r\n\"a\": \"\\\"\\ud83d\\ude80\\u00e9 npx\",}").unwrap();
        let text = json.get("a").text().unwrap();
        assert_eq!(text.as_str(), "\"🚀é npx");
        assert_eq!(text.place_of(Span::new(5, 11)).text(), "\\u00e9 npx");
    }

    #[test]
    fn bad_text_is_an_error() {
        assert!(parse("{\n<<<<<<< HEAD\n}").unwrap_err().contains("line 2"));
        assert_eq!(parse(" ").unwrap_err(), "it is empty");
        assert!(parse(&"[".repeat(100_000)).unwrap_err().contains("depth"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn strings_decode_to_what_was_written(value in "[a\\\\\"u/\n\u{1}é🚀]{0,12}") {
            let json = parse(&serde_json::to_string(&value).unwrap()).unwrap();
            prop_assert_eq!(json.text().unwrap().as_str(), value);
        }
    }
}
