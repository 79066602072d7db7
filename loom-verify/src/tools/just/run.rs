//! Runs recipes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::expression::Scope;
use super::justfile::Justfile;
use super::recipe::{Dependency, Recipe};
use super::tokens::Cursor;
use crate::repo::{Reader, paths};
use crate::shell::{Arg, Callee, Invocation};
use crate::source::Text;
use crate::tools::tasks::Budget;

/// One run of just, in one module.
pub(super) struct Just<'a> {
    pub(super) invocation: &'a Invocation,
    pub(super) path: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) justfile: Rc<Justfile>,
    /// The variables that are overridden or evaluated so far.
    pub(super) values: HashMap<String, String>,
    pub(super) backticks: Vec<Text>,
    pub(super) budget: Budget,
    pub(super) skips_dependencies: bool,
    repo: &'a Reader<'a>,
    /// A recipe runs once for each list of arguments.
    started: HashSet<(String, Vec<String>)>,
    callees: Vec<Callee>,
}

impl<'a> Just<'a> {
    pub(super) fn new(
        path: &Path,
        folder: Option<PathBuf>,
        overrides: HashMap<String, String>,
        invocation: &'a Invocation,
        repo: &'a Reader<'a>,
    ) -> Option<Self> {
        let justfile = Justfile::load(path, repo)?;
        let setting = justfile.setting("working-directory").unwrap_or(".");
        Some(Self {
            invocation,
            path: path.to_path_buf(),
            folder: paths::join(folder.as_deref().or(path.parent())?, setting),
            justfile: Rc::new(justfile),
            values: overrides,
            backticks: Vec::new(),
            budget: Budget::default(),
            skips_dependencies: false,
            repo,
            started: HashSet::new(),
            callees: Vec::new(),
        })
    }

    /// Runs the recipes of a command line, each with the arguments that follow it.
    pub(super) fn run_words(&mut self, mut words: &[String]) {
        let justfile = Rc::clone(&self.justfile);
        if !justfile.is_set("lazy") {
            justfile.variables.keys().for_each(|name| drop(self.variable(name)));
        }
        if let (Some(name), []) = (&justfile.default_recipe, words) {
            self.run_path(name, &[]);
        }
        while let Some((path, rest)) = words.split_first() {
            words = &rest[self.run_path(path, rest).unwrap_or(rest.len())..];
        }
    }

    pub(super) fn finish(mut self) -> Vec<Callee> {
        let remainder = self.budget.remainder(self.invocation);
        self.take_callees().into_iter().chain(remainder).collect()
    }

    pub(super) fn backtick(&mut self, command: &Text) -> String {
        self.backticks.push(command.clone());
        match command.trim() {
            "pwd" => self.folder.display().to_string(),
            "git rev-parse --show-toplevel" => self.repo.top().display().to_string(),
            _ => Arg::UNKNOWN.into(),
        }
    }

    fn take_callees(&mut self) -> Vec<Callee> {
        let run =
            |command| Callee::new("a backtick", command, self.invocation).in_folder(&self.folder);
        self.backticks.drain(..).map(run).chain(self.callees.drain(..)).collect()
    }

    /// Gives how many of `words` it took as arguments.
    fn run_path(&mut self, path: &str, words: &[String]) -> Option<usize> {
        let justfile = Rc::clone(&self.justfile);
        let path = justfile.aliases.get(path).map_or(path, String::as_str);
        let (name, inner) = path.split_once("::").map_or((path, None), |it| (it.0, Some(it.1)));
        if !self.budget.enter() {
            return None;
        }
        let taken = justfile.recipes.get(name).map(|recipe| {
            let arguments = &words[..words.len().min(recipe.argument_limit())];
            self.run_recipe(recipe, arguments);
            arguments.len()
        });
        if let Some(files) = justfile.modules.get(name) {
            let inner = inner.map(str::to_owned).into_iter().chain(words.iter().cloned());
            self.run_module(files, &inner.collect::<Vec<_>>());
        }
        self.budget.leave();
        taken
    }

    fn run_module(&mut self, files: &[PathBuf], words: &[String]) -> Option<()> {
        let path = files.iter().find(|path| self.repo.entry(path).is_file())?;
        self.budget.spend(self.repo.read(path)?.text().len()).then_some(())?;
        let mut module = Self::new(path, None, HashMap::new(), self.invocation, self.repo)?;
        std::mem::swap(&mut self.budget, &mut module.budget);
        module.run_words(words);
        std::mem::swap(&mut self.budget, &mut module.budget);
        self.callees.extend(module.take_callees());
        Some(())
    }

    fn run_recipe(&mut self, recipe: &Recipe, arguments: &[String]) {
        if !self.started.insert((recipe.name.clone(), arguments.to_vec())) {
            return;
        }
        let scope = self.bind(recipe, arguments);
        self.run_dependencies(&recipe.before, &scope);
        let commands = self.commands(recipe, &scope, arguments);
        self.callees.extend(commands);
        self.run_dependencies(&recipe.after, &scope);
    }

    fn run_dependencies(&mut self, dependencies: &[Dependency], scope: &Scope) {
        for dependency in if self.skips_dependencies { &[] } else { dependencies } {
            let arguments = self.arguments(&mut Cursor(&dependency.arguments), scope);
            self.run_path(&dependency.path, &arguments);
        }
    }

    fn bind(&mut self, recipe: &Recipe, arguments: &[String]) -> Scope {
        let mut scope = Scope::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match arguments.get(index..).unwrap_or_default() {
                [] => self.expression(&mut Cursor(&parameter.default), &scope),
                rest if parameter.is_variadic => rest.join(" "),
                [first, ..] => first.clone(),
            };
            scope.insert(parameter.name.clone(), value);
        }
        scope
    }
}
