//! Lefthook's settings, which are merged from several files.

use std::sync::Arc;

use super::{ConfigFile, Json, Reader};
use crate::source::Text;

const EXTENSIONS: [&str; 5] = ["yml", "yaml", "json", "jsonc", "toml"];

/// The files, weakest first.
pub(crate) struct LefthookConfig(Vec<Arc<ConfigFile>>);

/// The values that the files give one key, weakest first.
#[derive(Clone)]
pub(crate) struct Setting<'a>(Vec<&'a Json>);

impl Reader<'_> {
    /// `named` is the value of `LEFTHOOK_CONFIG`.
    pub(crate) fn lefthook_config(&self, named: Option<&str>) -> LefthookConfig {
        let main = named.map_or_else(|| file_names("lefthook"), |name| vec![name.to_owned()]);
        // An ignored local file stays behind in the main checkout.
        let is_listed = |name: &String| self.tracking(&self.top().join(name)).is_some();
        let local = file_names("lefthook-local").into_iter().filter(is_listed).collect();
        let files =
            [main, local].into_iter().filter_map(|names| self.config_file(self.top(), names));
        LefthookConfig(files.flat_map(|file| self.with_extensions(file)).collect())
    }

    fn with_extensions(&self, file: Arc<ConfigFile>) -> Vec<Arc<ConfigFile>> {
        let names = file.0.get("extends").texts();
        let extensions = names.filter_map(|name| self.config_file(self.top(), [name.as_str()]));
        [Arc::clone(&file)].into_iter().chain(extensions).collect()
    }
}

fn file_names(stem: &str) -> Vec<String> {
    let names =
        |extension| ["", ".", ".config/"].map(|prefix| format!("{prefix}{stem}.{extension}"));
    EXTENSIONS.into_iter().flat_map(names).collect()
}

impl LefthookConfig {
    pub(crate) fn get(&self, key: &str) -> Setting<'_> {
        Setting(self.0.iter().map(|file| &file.0).collect()).get(key)
    }
}

impl<'a> Setting<'a> {
    pub(crate) fn get(&self, key: &str) -> Self {
        Self(self.0.iter().map(|table| table.get(key)).filter(|it| !it.is_absent()).collect())
    }

    /// The strongest value.
    pub(crate) fn value(&self) -> &'a Json {
        self.0.last().unwrap_or(&&Json::Other)
    }

    pub(crate) fn text(&self) -> Option<&'a Text> {
        self.value().text()
    }

    /// The entries of a table, merged by key.
    pub(crate) fn entries(&self) -> Vec<(&'a str, Self)> {
        merged(self.0.iter().flat_map(|it| it.entries()).map(|(key, value)| (key.as_str(), value)))
    }

    /// The items of a list, merged by their `name`, which is empty for those that have none.
    pub(crate) fn items(&self) -> Vec<(&'a str, Self)> {
        let named = |item: &'a Json| (item.get("name").text().map_or("", Text::as_str), item);
        merged(self.0.iter().flat_map(|it| it.items()).map(named))
    }
}

fn merged<'a>(values: impl Iterator<Item = (&'a str, &'a Json)>) -> Vec<(&'a str, Setting<'a>)> {
    let mut merged: Vec<(&str, Setting<'_>)> = Vec::new();
    let mut indices = std::collections::HashMap::new();
    for (name, value) in values {
        let index = if name.is_empty() {
            merged.len()
        } else {
            *indices.entry(name).or_insert(merged.len())
        };
        match merged.get_mut(index) {
            Some((_, setting)) => setting.0.push(value),
            None => merged.push((name, Setting(vec![value]))),
        }
    }
    merged
}
