//! A tool's manifest or settings, in JSON, TOML or YAML alike, with the place of every string.

use std::path::Path;
use std::sync::Arc;

use jsonc_parser::ast::{StringLit, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{FileFormat, Reader};
use crate::document::{self, Node, Yaml};
use crate::source::{SourceFile, Span, Text};

/// Every accessor gives nothing on a value of another type, so odd files need no special care.
#[derive(Debug)]
pub(crate) enum Data {
    Text(Text),
    List(Vec<Data>),
    Table(Vec<(String, Data)>),
    Flag(bool),
    /// A number, null, or no value at all.
    Other,
}

impl Data {
    /// The last value of a repeated key wins, as in JavaScript.
    pub(crate) fn get(&self, key: &str) -> &Self {
        self.entries().iter().rfind(|(name, _)| name == key).map_or(&Self::Other, |entry| &entry.1)
    }

    /// The value that `keys` lead to, one table after another.
    pub(crate) fn at(&self, keys: &[&str]) -> &Self {
        keys.iter().fold(self, |value, key| value.get(key))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.text().map(Text::as_str)
    }

    /// Itself, unless it is absent.
    pub(crate) fn present(&self) -> Option<&Self> {
        Some(self).filter(|it| !it.is_absent())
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

    pub(crate) fn from_toml(file: &Arc<SourceFile>) -> Result<Self, String> {
        let table = DeTable::parse(file.text()).map_err(|error| {
            let line = file.position(error.span().map_or(0, |span| span.start)).line;
            format!("{} on line {line}", error.message())
        })?;
        Ok(from_toml_table(table.get_ref(), file))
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

impl Data {
    /// Comments and trailing commas are allowed, as many tools allow them.
    fn from_json(file: &Arc<SourceFile>) -> Result<Self, String> {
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

impl Reader<'_> {
    /// The first of `names` that is in `folder`.
    pub(crate) fn config_file<S: AsRef<Path>>(
        &self,
        folder: &Path,
        names: impl IntoIterator<Item = S>,
    ) -> Option<Arc<Data>> {
        names.into_iter().find_map(|name| self.parsed(&super::paths::join(folder, name)))
    }
}

impl FileFormat for Data {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        match file.path().extension().and_then(|extension| extension.to_str()) {
            Some("json" | "jsonc") => Self::from_json(file),
            Some("toml") => Self::from_toml(file),
            _ => Ok(Yaml::decode_strictly(file)?.root.as_ref().map_or(Self::Other, from_yaml)),
        }
    }
}

fn from_yaml(node: &Node) -> Data {
    match &*node.value {
        document::Value::Scalar(scalar) => Data::Text(scalar.text.clone()),
        document::Value::List(items, _) => Data::List(items.iter().map(from_yaml).collect()),
        document::Value::Table(entries, _) => {
            Data::Table(entries.iter().map(|it| (it.name().into(), from_yaml(&it.value))).collect())
        }
        document::Value::Null | document::Value::Unreadable => Data::Other,
    }
}

fn from_toml_table(table: &DeTable<'_>, file: &Arc<SourceFile>) -> Data {
    Data::Table(table.iter().map(|(key, it)| (key.to_string(), from_toml(it, file))).collect())
}

fn from_toml(value: &Spanned<DeValue<'_>>, file: &Arc<SourceFile>) -> Data {
    match value.get_ref() {
        DeValue::String(string) => Data::Text(located_in(string, value.span().into(), file)),
        DeValue::Boolean(flag) => Data::Flag(*flag),
        DeValue::Array(items) => Data::List(items.iter().map(|it| from_toml(it, file)).collect()),
        DeValue::Table(table) => from_toml_table(table, file),
        _ => Data::Other,
    }
}

/// A string with escapes is placed as a whole.
fn located_in(string: &str, span: Span, file: &Arc<SourceFile>) -> Text {
    match file.slice(span).find(string).map(|at| span.start + at) {
        Some(start) => Text::verbatim(file.place(Span::new(start, start + string.len()))),
        None => Text::decoded(string, file.place(span)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn every_format_gives_the_same_values_and_places() {
        for (name, text) in [
            ("a.json", r#"{"a": [{"run": "npx x", "skip": true}]}"#),
            ("a.toml", "\u{feff}[[a]]\r\nrun = 'npx x'\r\nskip = true\r\n"),
            (".arc", "a:\n  - run: npx x\n    skip: true\n"),
        ] {
            let config = Data::parse(&SourceFile::new(name, text)).unwrap();
            let item = &config.get("a").items()[0];
            assert_eq!(item.get("run").text().unwrap().place().text(), "npx x", "{name}");
            assert!(item.get("skip").is_true(), "{name}");
        }
    }

    fn parse(text: &str) -> Result<Data, String> {
        Data::parse(&SourceFile::new("a.json", text))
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
