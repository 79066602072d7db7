//! A tool's settings, which it takes in JSON, TOML or YAML alike.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{FileFormat, Json, Reader};
use crate::document::{Node, Value, Yaml};
use crate::source::{SourceFile, Span, Text};

pub(crate) struct ConfigFile(pub(crate) Json);

impl Reader<'_> {
    /// The first of `names` that is in `folder`.
    pub(crate) fn config_file<S: AsRef<Path>>(
        &self,
        folder: &Path,
        names: impl IntoIterator<Item = S>,
    ) -> Option<Arc<ConfigFile>> {
        names.into_iter().find_map(|name| self.parsed(&super::paths::join(folder, name)))
    }
}

impl FileFormat for ConfigFile {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        Ok(Self(match file.path().extension().and_then(|extension| extension.to_str()) {
            Some("json" | "jsonc") => Json::parse(file)?,
            Some("toml") => {
                let table =
                    DeTable::parse(file.text()).map_err(|error| error.message().to_owned())?;
                from_toml_table(table.get_ref(), file)
            }
            _ => Yaml::parse(file)?.root.as_ref().map_or(Json::Other, from_yaml),
        }))
    }
}

impl FileFormat for Yaml {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        Self::decode_strictly(file)
    }
}

fn from_yaml(node: &Node) -> Json {
    match &*node.value {
        Value::Scalar(scalar) => Json::Text(scalar.text.clone()),
        Value::List(items, _) => Json::List(items.iter().map(from_yaml).collect()),
        Value::Table(entries, _) => {
            Json::Table(entries.iter().map(|it| (it.name().into(), from_yaml(&it.value))).collect())
        }
        Value::Null | Value::Unreadable => Json::Other,
    }
}

fn from_toml_table(table: &DeTable<'_>, file: &Arc<SourceFile>) -> Json {
    Json::Table(table.iter().map(|(key, it)| (key.to_string(), from_toml(it, file))).collect())
}

fn from_toml(value: &Spanned<DeValue<'_>>, file: &Arc<SourceFile>) -> Json {
    match value.get_ref() {
        DeValue::String(string) => Json::Text(located(string, value.span().into(), file)),
        DeValue::Boolean(flag) => Json::Flag(*flag),
        DeValue::Array(items) => Json::List(items.iter().map(|it| from_toml(it, file)).collect()),
        DeValue::Table(table) => from_toml_table(table, file),
        _ => Json::Other,
    }
}

/// A string with escapes is placed as a whole.
fn located(string: &str, span: Span, file: &Arc<SourceFile>) -> Text {
    match file.slice(span).find(string).map(|at| span.start + at) {
        Some(start) => Text::verbatim(file.place(Span::new(start, start + string.len()))),
        None => Text::decoded(string, file.place(span)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_the_same_values_and_places() {
        for (name, text) in [
            ("a.json", r#"{"a": [{"run": "npx x", "skip": true}]}"#),
            ("a.toml", "\u{feff}[[a]]\r\nrun = 'npx x'\r\nskip = true\r\n"),
            (".arc", "a:\n  - run: npx x\n    skip: true\n"),
        ] {
            let config = ConfigFile::parse(&SourceFile::new(name, text)).unwrap();
            let item = &config.0.get("a").items()[0];
            assert_eq!(item.get("run").text().unwrap().place().text(), "npx x", "{name}");
            assert!(item.get("skip").is_true(), "{name}");
        }
    }
}
