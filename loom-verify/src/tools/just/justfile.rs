//! The items of a justfile and of the files that it imports.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::recipe::{self, Recipe};
use super::tokens::{self, Cursor, Token};
use crate::repo::{Reader, paths};
use crate::source::Text;
use crate::tools::tasks::{part_of, range_of};

#[derive(Default)]
pub(super) struct Justfile {
    pub(super) variables: BTreeMap<String, Vec<Token>>,
    pub(super) exported: Vec<String>,
    /// The files in which each module may be.
    pub(super) modules: HashMap<String, Vec<PathBuf>>,
    pub(super) aliases: HashMap<String, String>,
    pub(super) recipes: HashMap<String, Recipe>,
    pub(super) default_recipe: Option<String>,
    settings: HashMap<String, Vec<Token>>,
    imports: Vec<PathBuf>,
}

impl Justfile {
    pub(super) fn load(path: &Path, repo: &Reader<'_>) -> Option<Self> {
        let mut justfile = Self::default();
        justfile.read(path, repo)?;
        let mut seen = HashSet::from([path.to_path_buf()]);
        while let Some(import) = justfile.imports.pop() {
            if seen.insert(import.clone()) {
                justfile.read(&import, repo);
            }
        }
        Some(justfile)
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.settings.get(name).is_some_and(|value| Cursor(value).peek() != "false")
    }

    pub(super) fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name)?.first()?.quoted()
    }

    fn read(&mut self, path: &Path, repo: &Reader<'_>) -> Option<()> {
        let file = repo.read(path)?;
        let text = Text::verbatim(file.place(file.content()));
        let (mut at, mut attributes) = (0, Vec::new());
        while at < text.len() {
            let (line, next) = tokens::read(&text, at, "\n");
            at = next;
            if Cursor(&line).peek() == "[" {
                attributes.extend(line);
            } else if !line.is_empty() {
                let attributes = std::mem::take(&mut attributes);
                if !self.take_declaration(&line, path.parent()?) {
                    self.add(Recipe::parse(&line, attributes, body(&text, &mut at)));
                }
            }
        }
        Some(())
    }

    /// Whether `line` is anything but a recipe's header. What is declared first holds.
    fn take_declaration(&mut self, line: &[Token], folder: &Path) -> bool {
        let words: Vec<&str> = line.iter().map(Token::word).collect();
        let file = line.last().and_then(Token::quoted).map(|file| paths::join(folder, file));
        match words.as_slice() {
            [name, ":=", ..] => self.declare(name, &line[2..]),
            ["export", name, ":=", ..] => {
                self.exported.push((*name).to_owned());
                self.declare(name, &line[3..]);
            }
            ["alias", name, ":=", ..] => {
                self.aliases
                    .extend(recipe::path(&mut Cursor(&line[3..])).map(|it| ((*name).into(), it)));
            }
            _ if words.contains(&":") => return false,
            ["set", name, ..] => {
                drop(self.settings.insert((*name).into(), line.iter().skip(3).cloned().collect()))
            }
            ["import", ..] => self.imports.extend(file),
            ["mod", "?", name, ..] | ["mod", name, ..] => {
                self.modules.insert((*name).to_owned(), module_files(folder, name, file));
            }
            _ => {}
        }
        true
    }

    fn declare(&mut self, name: &str, value: &[Token]) {
        self.variables.entry(name.to_owned()).or_insert_with(|| value.to_vec());
    }

    fn add(&mut self, recipe: Option<Recipe>) {
        let Some(recipe) = recipe.filter(Recipe::is_for_this_system) else { return };
        if self.default_recipe.is_none() || recipe.has_attribute("default") {
            self.default_recipe = Some(recipe.name.clone());
        }
        self.recipes.entry(recipe.name.clone()).or_insert(recipe);
    }
}

/// Takes the indented lines at `at`.
fn body(text: &Text, at: &mut usize) -> Vec<Text> {
    let is_inside = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
    let lines: Vec<&str> = text[*at..].lines().take_while(is_inside).collect();
    *at = lines.last().map_or(*at, |last| range_of(text, last).end);
    let first = lines.iter().find(|line| !line.trim().is_empty()).unwrap_or(&"");
    let indent = &first[..first.len() - first.trim_start().len()];
    lines.iter().filter_map(|line| Some(part_of(text, line.strip_prefix(indent)?))).collect()
}

fn module_files(folder: &Path, name: &str, named: Option<PathBuf>) -> Vec<PathBuf> {
    let file = named.clone().unwrap_or_else(|| folder.join(format!("{name}.just")));
    let folder = named.unwrap_or_else(|| folder.join(name));
    let inside = ["mod.just"].into_iter().chain(super::FILE_NAMES).map(|name| folder.join(name));
    [file].into_iter().chain(inside).collect()
}
