//! The items of a justfile and of the files that it imports.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::tokens::{self, Cursor, JustToken};
use crate::repo::paths;
use crate::source::{Place, Span, Text};
use crate::tools::tasks::{TaskRun, part_of, range_of};

pub(super) const FILE_NAMES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
const SYSTEMS: [&str; 6] = ["linux", "unix", "macos", "windows", "openbsd", "freebsd"];

#[derive(Default)]
pub(super) struct Justfile {
    pub(super) variables: BTreeMap<String, Vec<JustToken>>,
    pub(super) exported: Vec<String>,
    /// The files in which each module may be.
    pub(super) modules: HashMap<String, Vec<PathBuf>>,
    pub(super) aliases: HashMap<String, String>,
    pub(super) recipes: HashMap<String, JustRecipe>,
    pub(super) default_recipe: Option<String>,
    settings: HashMap<String, Vec<JustToken>>,
    /// Each with its line, unless it is optional.
    imports: Vec<(PathBuf, Option<Place>)>,
}

impl Justfile {
    pub(super) fn load(path: &Path, run: &mut TaskRun<'_>) -> Self {
        let mut justfile = Self { imports: vec![(path.to_path_buf(), None)], ..Self::default() };
        let mut seen = HashSet::new();
        while let Some((import, line)) = justfile.imports.pop() {
            if seen.insert(import.clone()) && justfile.read(&import, run).is_none() {
                run.is_open |= import == path || run.repo.kind_of(&import).is_file();
                line.iter()
                    .for_each(|it| run.give_up(it, "imports a file that is not in the repository"));
            }
        }
        justfile
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.settings.get(name).is_some_and(|value| Cursor(value).peek() != "false")
    }

    /// The command line of `set shell := ["bash", "-c"]`.
    pub(super) fn shell(&self) -> Option<String> {
        let words: Vec<&str> =
            self.settings.get("shell")?.iter().filter_map(JustToken::quoted).collect();
        Some(words.join(" "))
    }

    /// All that a command line may name, in order.
    pub(super) fn names(&self) -> BTreeSet<&str> {
        let names = self.recipes.keys().chain(self.aliases.keys()).chain(self.modules.keys());
        names.map(String::as_str).collect()
    }

    pub(super) fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name)?.first()?.quoted()
    }

    fn read(&mut self, path: &Path, run: &mut TaskRun<'_>) -> Option<()> {
        run.files.push(path.to_path_buf());
        let file = run.repo.read(path).filter(|it| run.budget.spend(it.text().len()))?;
        let text = Text::verbatim(file.place(file.content()));
        let (mut at, mut attributes) = (0, Vec::new());
        while at < text.len() {
            let (line, next) = tokens::read(&text, at, "\n");
            let place = text.place_of(Span::new(at, next));
            at = next;
            if Cursor(&line).peek() == "[" {
                attributes.extend(line);
            } else if !line.is_empty() {
                let attributes = std::mem::take(&mut attributes);
                if !self.take_declaration(&line, &place, path.parent()?) {
                    match JustRecipe::parse(&line, attributes, body(&text, &mut at)) {
                        Some(recipe) => self.add(recipe),
                        None => run.give_up(&place, "is no recipe or setting, so just stops there"),
                    }
                }
            }
        }
        Some(())
    }

    /// Whether `line` declares anything but a recipe. What is declared first holds.
    fn take_declaration(&mut self, line: &[JustToken], place: &Place, folder: &Path) -> bool {
        let words: Vec<&str> = line.iter().map(JustToken::word).collect();
        let file = line.last().and_then(JustToken::quoted).map(|file| paths::join(folder, file));
        match words.as_slice() {
            [name, ":=", ..] => self.declare(name, &line[2..]),
            ["export", name, ":=", ..] => {
                self.exported.push((*name).to_owned());
                self.declare(name, &line[3..]);
            }
            ["alias", name, ":=", ..] => {
                self.aliases
                    .extend(recipe_path(&mut Cursor(&line[3..])).map(|it| ((*name).into(), it)));
            }
            _ if words.contains(&":") => return false,
            ["set", name, ..] => {
                drop(self.settings.insert((*name).into(), line.iter().skip(3).cloned().collect()))
            }
            ["import", next, ..] => {
                self.imports.extend(file.map(|it| (it, (*next != "?").then(|| place.clone()))))
            }
            ["mod", "?", name, ..] | ["mod", name, ..] => {
                self.modules.insert((*name).to_owned(), module_files(folder, name, file));
            }
            _ => return words.contains(&":=") || words[0] == "unexport",
        }
        true
    }

    fn declare(&mut self, name: &str, value: &[JustToken]) {
        self.variables.entry(name.to_owned()).or_insert_with(|| value.to_vec());
    }

    fn add(&mut self, recipe: JustRecipe) {
        if !recipe.is_for_this_system() {
            return;
        }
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
    let inside = ["mod.just"].into_iter().chain(FILE_NAMES).map(|name| folder.join(name));
    [file].into_iter().chain(inside).collect()
}

#[derive(Debug)]
pub(super) struct JustRecipe {
    pub(super) name: String,
    pub(super) parameters: Vec<RecipeParameter>,
    pub(super) before: Vec<RecipeCall>,
    /// Those after `&&`.
    pub(super) after: Vec<RecipeCall>,
    /// Without their common indentation.
    pub(super) lines: Vec<Text>,
    attributes: Vec<JustToken>,
}

#[derive(Debug)]
pub(super) struct RecipeParameter {
    pub(super) name: String,
    pub(super) default: Vec<JustToken>,
    pub(super) is_variadic: bool,
    pub(super) is_exported: bool,
}

#[derive(Debug)]
pub(super) struct RecipeCall {
    /// With its modules: `ui::test`.
    pub(super) path: String,
    pub(super) arguments: Vec<JustToken>,
}

impl JustRecipe {
    pub(super) fn parse(
        header: &[JustToken],
        attributes: Vec<JustToken>,
        lines: Vec<Text>,
    ) -> Option<Self> {
        let mut cursor = Cursor(header);
        cursor.accept("@");
        let name = cursor.take()?.word().to_owned();
        let mut parameters = Vec::new();
        while !cursor.accept(":") {
            parameters.push(RecipeParameter::parse(&mut cursor)?);
        }
        let mut groups = cursor.0.split(|token| token.word() == "&&").map(RecipeCall::parse_all);
        let (before, after) = (groups.next()?, groups.next().unwrap_or_default());
        Some(Self { name, parameters, before, after, lines, attributes })
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|token| token.word() == name)
    }

    /// The first argument of `[name('argument')]` or `[name: 'argument']`.
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.windows(3).find(|tokens| tokens[0].word() == name)?[2].quoted()
    }

    pub(super) fn is_for_this_system(&self) -> bool {
        self.has_attribute(std::env::consts::OS)
            || self.has_attribute(std::env::consts::FAMILY)
            || !SYSTEMS.iter().any(|system| self.has_attribute(system))
    }

    /// How many of the words that follow its name on a command line are its arguments.
    pub(super) fn argument_limit(&self) -> usize {
        let is_variadic = self.parameters.iter().any(|parameter| parameter.is_variadic);
        if is_variadic { usize::MAX } else { self.parameters.len() }
    }
}

impl RecipeParameter {
    fn parse(cursor: &mut Cursor<'_>) -> Option<Self> {
        let is_variadic = cursor.accept("+") || cursor.accept("*");
        let is_exported = cursor.accept("$");
        let name = cursor.take()?.word().to_owned();
        let default = if cursor.accept("=") { cursor.take_value().to_vec() } else { Vec::new() };
        Some(Self { name, default, is_variadic, is_exported })
    }
}

impl RecipeCall {
    fn parse_all(tokens: &[JustToken]) -> Vec<Self> {
        let mut cursor = Cursor(tokens);
        std::iter::from_fn(|| match cursor.peek() {
            "(" => {
                let group = cursor.take_value();
                let mut inside = Cursor(group.get(1..group.len() - 1)?);
                Some(Self { path: recipe_path(&mut inside)?, arguments: inside.0.to_vec() })
            }
            _ => Some(Self { path: recipe_path(&mut cursor)?, arguments: Vec::new() }),
        })
        .collect()
    }
}

fn recipe_path(cursor: &mut Cursor<'_>) -> Option<String> {
    let mut path = cursor.take()?.word().to_owned();
    while cursor.accept("::") {
        path.extend(["::", cursor.take()?.word()]);
    }
    Some(path)
}
