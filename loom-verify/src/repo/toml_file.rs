use std::sync::Arc;

use toml::{Table, Value};

use super::FileFormat;
use crate::source::{Place, SourceFile, Span};

/// A TOML manifest or config file.
pub(crate) struct Toml {
    file: Arc<SourceFile>,
    root: Value,
}

impl Toml {
    pub(crate) fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.root, |value, key| value.get(key))
    }

    pub(crate) fn text(&self, path: &[&str]) -> Option<&str> {
        self.get(path)?.as_str()
    }

    /// The items of an array; none for any other value.
    pub(crate) fn items(&self, path: &[&str]) -> &[Value] {
        self.get(path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Where a string value is first spelt out.
    pub(crate) fn place_of(&self, value: &str) -> Option<Place> {
        let start = self.file.text().find(value)?;
        Some(self.file.place(Span::new(start, start + value.len())))
    }
}

impl FileFormat for Toml {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let content = file.content();
        let table: Table = file.slice(content).parse().map_err(|error: toml::de::Error| {
            let offset = content.start + error.span().map_or(0, |span| span.start);
            format!("{} on line {}", error.message(), file.position(offset).line)
        })?;
        Ok(Self { file: Arc::clone(file), root: Value::Table(table) })
    }
}
