//! Runs recipes: evaluates their expressions, and gives the shell text of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::justfile::{JustRecipe, Justfile, RecipeCall};
use super::tokens::{self, Cursor, JustToken};
use crate::repo::paths;
use crate::shell::{Arg, Callee, Environment, is_shell_script};
use crate::source::{Span, Text};
use crate::tools::tasks::{TaskRun, for_shell, join_lines, part_of, replaced};

/// One run of just, in one module.
pub(super) struct Just<'a, 'r> {
    path: PathBuf,
    folder: PathBuf,
    justfile: Rc<Justfile>,
    /// The variables that are overridden or evaluated so far.
    pub(super) values: HashMap<String, String>,
    /// Above 0 in a branch that is not taken, which runs none of its backticks.
    skipped_depth: usize,
    pub(super) skips_dependencies: bool,
    run: &'a mut TaskRun<'r>,
}

impl<'a, 'r> Just<'a, 'r> {
    pub(super) fn new(path: &Path, folder: Option<PathBuf>, run: &'a mut TaskRun<'r>) -> Self {
        let justfile = Justfile::load(path, run);
        run.is_open |= justfile.is_set("fallback");
        let setting = justfile.setting("working-directory").unwrap_or(".");
        Self {
            path: path.to_path_buf(),
            folder: paths::join(folder.as_deref().or(path.parent()).unwrap_or(path), setting),
            justfile: Rc::new(justfile),
            values: HashMap::new(),
            skipped_depth: 0,
            skips_dependencies: false,
            run,
        }
    }

    /// Runs the recipes of a command line, each with the arguments that follow it. `operands` are
    /// where the words are written.
    pub(super) fn run_words(&mut self, mut words: &[String], operands: &[Arg]) {
        let justfile = Rc::clone(&self.justfile);
        if !justfile.is_set("lazy") {
            justfile.variables.keys().for_each(|name| drop(self.variable(name)));
        }
        if let (Some(name), []) = (&justfile.default_recipe, words) {
            self.run_path(name, &[], &[]);
        }
        // After a word that may stand for several, it is not known which ones are names.
        let operands = &operands[..operands.iter().take_while(|it| !it.splits && !it.glob).count()];
        while let Some((path, rest)) = words.split_first() {
            words = &rest[self.run_path(path, rest, operands).unwrap_or(rest.len())..];
        }
    }

    fn backtick(&mut self, command: &Text) -> String {
        let callee = self.callee("a backtick".to_owned(), command).in_folder(&self.folder);
        if self.skipped_depth > 0 { Arg::UNKNOWN.into() } else { self.run.output(callee) }
    }

    fn callee(&self, description: String, script: &Text) -> Callee {
        let own = script.lines().next().filter(|line| line.starts_with("#!")).map(str::to_owned);
        let shell = own
            .or(self.justfile.shell())
            .filter(|it| is_shell_script(&format!("#!{}", it.trim_start_matches("#!"))));
        Callee::new(description, for_shell(script), self.run.invocation)
            .in_shell(shell.as_deref().unwrap_or("sh"))
    }

    /// Gives how many of `words` it took as arguments.
    fn run_path(&mut self, path: &str, words: &[String], operands: &[Arg]) -> Option<usize> {
        let justfile = Rc::clone(&self.justfile);
        let path = justfile.aliases.get(path).map_or(path, String::as_str);
        let (name, inner) = path.split_once("::").map_or((path, None), |it| (it.0, Some(it.1)));
        self.run.budget.enter().then_some(())?;
        let taken = justfile.recipes.get(name).map(|recipe| {
            let arguments = &words[..words.len().min(recipe.argument_limit())];
            // Its options are counted as arguments, so what follows may be no name.
            self.run.is_open |= recipe.has_attribute("arg");
            self.run_recipe(recipe, arguments);
            arguments.len()
        });
        if let Some(files) = justfile.modules.get(name) {
            let inner = inner.map(str::to_owned).into_iter().chain(words.iter().cloned());
            self.run_module(files, &inner.collect::<Vec<_>>(), operands);
        } else if taken.is_none() && !name.starts_with('-') {
            let written = |word: &Arg| {
                let before = word.text.strip_suffix(path)?;
                let is_whole = before.is_empty() || before.ends_with([':', '/']);
                is_whole.then(|| word.part(Span::new(before.len(), before.len() + name.len())))
            };
            if let Some(word) = operands.iter().find_map(written) {
                self.run.lacks("recipe", &word, justfile.names());
            }
        }
        self.run.budget.leave();
        taken
    }

    fn run_module(&mut self, files: &[PathBuf], words: &[String], operands: &[Arg]) -> Option<()> {
        let path = files.iter().find(|path| self.run.repo.kind_of(path).is_file())?;
        // A recipe that the module lacks is for its own files to define.
        let outer_files = std::mem::take(&mut self.run.files);
        Just::new(path, None, self.run).run_words(words, operands);
        let own_files = std::mem::replace(&mut self.run.files, outer_files);
        self.run.files.extend(own_files);
        Some(())
    }

    fn run_recipe(&mut self, recipe: &JustRecipe, arguments: &[String]) {
        // It runs once for each list of arguments.
        if !self.run.start((&self.path, &recipe.name, arguments)) {
            return;
        }
        let bindings = self.bind(recipe, arguments);
        self.run_dependencies(&recipe.before, &bindings);
        self.run_lines(recipe, &bindings, arguments);
        self.run_dependencies(&recipe.after, &bindings);
        self.run.budget.leave();
    }

    fn run_dependencies(&mut self, dependencies: &[RecipeCall], bindings: &Bindings) {
        for dependency in if self.skips_dependencies { &[] } else { dependencies } {
            let arguments = self.arguments(&mut Cursor(&dependency.arguments), bindings);
            self.run_path(&dependency.path, &arguments, &[]);
        }
    }

    fn bind(&mut self, recipe: &JustRecipe, arguments: &[String]) -> Bindings {
        let mut bindings = Bindings::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match arguments.get(index..).unwrap_or_default() {
                [] => self.expression(&mut Cursor(&parameter.default), &bindings),
                rest if parameter.is_variadic => rest.join(" "),
                [first, ..] => first.clone(),
            };
            bindings.insert(parameter.name.clone(), value);
        }
        bindings
    }

    fn run_lines(&mut self, recipe: &JustRecipe, bindings: &Bindings, arguments: &[String]) {
        let lines: Vec<Text> =
            recipe.lines.iter().filter_map(|it| self.interpolate(it, bindings)).collect();
        let environment = self.environment(recipe, bindings);
        let is_positional = self.justfile.is_set("positional-arguments")
            || recipe.has_attribute("positional-arguments");
        for (script, ignores_failure) in scripts(recipe, lines) {
            let as_arg = |it: &String| Arg::decoded(it, &script.place());
            let mut callee = self.callee(format!("the recipe `{}`", recipe.name), &script);
            if !recipe.has_attribute("no-cd") {
                let folder = recipe.attribute("working-directory").unwrap_or(".");
                callee = callee.in_folder(&paths::join(&self.folder, folder));
            }

            callee.call.args = arguments.iter().filter(|_| is_positional).map(as_arg).collect();
            self.run
                .add(Callee { ignores_failure, ..callee.with_environment(environment.clone()) });
        }
    }

    fn interpolate(&mut self, line: &Text, bindings: &Bindings) -> Option<Text> {
        self.run.budget.spend(line.len()).then_some(())?;
        let mut next = 0;
        let values = std::iter::from_fn(|| {
            let start = next + line[next..].find("{{")?;
            let (value, end) = if line[start..].starts_with("{{{{") {
                ("{{".to_owned(), start + 4)
            } else {
                let (tokens, end) = tokens::read(line, start + 2, "}}");
                (self.expression(&mut Cursor(&tokens), bindings), end)
            };
            next = end;
            Some((Span::new(start, end), value))
        });
        Some(replaced(line, values))
    }

    fn environment(&mut self, recipe: &JustRecipe, bindings: &Bindings) -> Environment {
        let (justfile, mut environment) =
            (self.justfile.clone(), self.run.invocation.environment.clone());
        let exports_all = justfile.is_set("export");
        for name in justfile.variables.keys().filter(|_| exports_all).chain(&justfile.exported) {
            let value = self.variable(name);
            if self.run.budget.spend(value.len()) {
                environment.set(name, &value);
            }
        }
        for parameter in recipe.parameters.iter().filter(|it| exports_all || it.is_exported) {
            environment.set(&parameter.name, &bindings[&parameter.name]);
        }
        environment
    }

    fn expression(&mut self, cursor: &mut Cursor<'_>, bindings: &Bindings) -> String {
        if !self.run.budget.enter() {
            cursor.0 = &[];
            return Arg::UNKNOWN.into();
        }
        let mut value =
            if cursor.peek() == "/" { String::new() } else { self.value(cursor, bindings) };
        while let operator @ ("+" | "/" | "||" | "&&") = cursor.peek() {
            cursor.take();
            let right = self.value(cursor, bindings);
            match operator {
                "+" => value += &right,
                "/" => value.extend(["/", &right]),
                _ if value.is_empty() == (operator == "||") => value = right,
                _ => {}
            }
        }
        self.run.budget.leave();
        value
    }

    fn variable(&mut self, name: &str) -> String {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        let justfile = self.justfile.clone();
        let Some(tokens) = justfile.variables.get(name) else { return Arg::UNKNOWN.into() };
        // It is evaluated whichever branch names it first.
        let skipped_depth = std::mem::take(&mut self.skipped_depth);
        let value = self.expression(&mut Cursor(tokens), &Bindings::new());
        self.skipped_depth = skipped_depth;
        self.values.insert(name.to_owned(), value.clone());
        value
    }

    fn value(&mut self, cursor: &mut Cursor<'_>, bindings: &Bindings) -> String {
        let value = match cursor.take() {
            Some(JustToken::Quoted(value)) => value.clone(),
            Some(JustToken::Backtick(command)) => self.backtick(command),
            Some(JustToken::Word(word)) if word == "if" => self.conditional(cursor, bindings),
            Some(JustToken::Word(word)) if word == "(" => self.arguments(cursor, bindings).concat(),
            Some(JustToken::Word(name)) if cursor.accept("(") => {
                let arguments = self.arguments(cursor, bindings);
                let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
                self.function(name, &arguments).unwrap_or(Arg::UNKNOWN.into())
            }
            Some(JustToken::Word(name)) => {
                bindings.get(name).cloned().unwrap_or_else(|| self.variable(name))
            }
            None => String::new(),
        };
        if self.run.budget.spend(value.len()) { value } else { Arg::UNKNOWN.into() }
    }

    /// The expressions up to a closing parenthesis.
    fn arguments(&mut self, cursor: &mut Cursor<'_>, bindings: &Bindings) -> Vec<String> {
        let mut arguments = Vec::new();
        while !cursor.0.is_empty() && !cursor.accept(")") {
            arguments.push(self.expression(cursor, bindings));
            cursor.accept(",");
        }
        arguments
    }

    fn conditional(&mut self, cursor: &mut Cursor<'_>, bindings: &Bindings) -> String {
        let left = self.expression(cursor, bindings);
        let operator = cursor.take().map_or("", JustToken::word);
        let holds = compare(&left, operator, &self.expression(cursor, bindings));
        let then = self.branch(cursor, bindings, holds != Some(false));
        cursor.accept("else");
        let otherwise = self.branch(cursor, bindings, holds != Some(true));
        match holds {
            Some(true) => then,
            Some(false) => otherwise,
            None => Arg::UNKNOWN.into(),
        }
    }

    fn branch(&mut self, cursor: &mut Cursor<'_>, bindings: &Bindings, is_taken: bool) -> String {
        let has_braces = cursor.accept("{");
        self.skipped_depth += usize::from(!is_taken);
        let value = self.expression(cursor, bindings);
        if has_braces {
            cursor.accept("}");
        }
        self.skipped_depth -= usize::from(!is_taken);
        value
    }

    fn function(&self, name: &str, arguments: &[&str]) -> Option<String> {
        let variable = |name: &str| self.run.invocation.environment.get(name);
        Some(match (name.replace("_directory", "_dir").as_str(), arguments) {
            ("justfile_dir" | "source_dir" | "module_dir", []) => {
                self.path.parent()?.display().to_string()
            }
            ("justfile", []) => self.path.display().to_string(),
            ("invocation_dir", []) => self.run.invocation.folder.as_ref()?.display().to_string(),
            ("just_executable", []) => "just".to_owned(),
            ("os", []) => std::env::consts::OS.to_owned(),
            ("os_family", []) => std::env::consts::FAMILY.to_owned(),
            ("env" | "env_var", [name]) => variable(name)?.to_owned(),
            ("env" | "env_var_or_default", [name, default]) => {
                variable(name).unwrap_or(default).to_owned()
            }
            ("require" | "which", [program]) => format!("{}/{program}", Arg::UNKNOWN),
            ("quote", [text]) => format!("'{}'", text.replace('\'', r"'\''")),
            ("trim", [text]) => text.trim().to_owned(),
            ("join", parts) => parts.join("/"),
            _ => return None,
        })
    }
}

/// What each shell that the recipe starts is given, and whether its failure is ignored.
fn scripts(recipe: &JustRecipe, lines: Vec<Text>) -> Vec<(Text, bool)> {
    let shebang = lines.first().filter(|line| line.starts_with("#!")).map(Text::to_string);
    let interpreter = || format!("#!{}", recipe.attribute("script").unwrap_or("sh"));
    match shebang.or_else(|| recipe.has_attribute("script").then(interpreter)) {
        Some(shebang) if !is_shell_script(&shebang) => Vec::new(),
        Some(_) => {
            Vec::from_iter(lines.into_iter().reduce(join_lines).map(|script| (script, false)))
        }
        None => continued(lines).iter().filter_map(without_prefixes).collect(),
    }
}

fn continued(lines: Vec<Text>) -> Vec<Text> {
    let mut commands: Vec<Text> = Vec::new();
    for line in lines {
        let command = match commands.pop_if(|last| last.ends_with('\\')) {
            Some(start) => join_lines(start, line),
            None => line,
        };
        commands.push(command);
    }
    commands
}

fn without_prefixes(command: &Text) -> Option<(Text, bool)> {
    let script = command.trim_start_matches(['@', '-']);
    let is_ignored = command[..command.len() - script.len()].contains('-');
    (!script.trim().is_empty()).then(|| (part_of(command, script), is_ignored))
}

/// A recipe's parameters.
type Bindings = HashMap<String, String>;

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    let is_known = !left.contains(Arg::UNKNOWN) && !right.contains(Arg::UNKNOWN);
    let matches = match operator {
        "==" | "!=" => left == right,
        _ => regex::Regex::new(right).ok()?.is_match(left),
    };
    is_known.then_some(matches != operator.starts_with('!'))
}
