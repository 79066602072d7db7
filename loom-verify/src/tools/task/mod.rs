//! Task: the tasks of a Taskfile and of the files that it includes.

mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tasks::{TaskRun, Tasks, append, for_shell};
use super::{CommandLine, Grammar, Options, unfollowed};
use crate::repo::{Data, FileKind, Reader, paths};
use crate::shell::{Arg, Callee, Environment, Invocation};
use crate::source::Text;
use template::{TemplateVars, os};

const GRAMMAR: Grammar = Grammar::new(&[
    "-d", "--dir", "-t", "--taskfile", "-o", "--output", "--output-group-begin",
    "--output-group-end", "-C", "--concurrency", "-I", "--interval", "--sort", "--temp-dir",
    "--timeout", "--expiry", "--trusted-hosts", "--remote-cache-dir", "--cacert", "--cert",
    "--cert-key",
]);
const RUNS_NO_TASK: &[&str] = &[
    "--version", "-h", "--help", "-i", "--init", "--completion", "-l", "--list", "-a",
    "--list-all", "--status", "-n", "--dry", "--summary", "--experiments", "--clear-cache", "-g",
    "--global",
];
const FILE_NAMES: &[&str] = &[
    "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml",
    "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
];
/// Task has a shell of its own, which takes bash's forms and stops at the first failure.
const SHELL: &str = "bash -e";

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    matches!(invocation.program()?, "task" | "go-task").then(|| Tasks::followed_by(follow))?
}

fn follow(run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let invocation = run.invocation;
    let options = GRAMMAR.read(invocation.args()).unless(RUNS_NO_TASK)?;
    let Some((path, folder)) = locate(&options, &run) else {
        // taskipy's program has the same name.
        let is_search = !options.has(&["-t", "--taskfile"])
            && unfollowed::reason(invocation, run.repo).is_none();
        let start = options.folder(&["-d", "--dir"], invocation).filter(|_| is_search)?;
        return Some(run.without_file(start, FILE_NAMES));
    };
    let (own, passed) = options.around_dashes();
    let (overrides, goals): (Vec<_>, Vec<_>) = own.iter().partition(|it| it.text.contains('='));

    let mut task = GoTask::new(run, &folder, passed);
    task.overrides = overrides.iter().filter_map(|it| it.text.split_once('=')).collect();
    let (namespaces, chain) = (vec![String::new()], vec![path.clone()]);
    let top = Inclusion { folder, namespaces, chain, ..Inclusion::default() };
    task.load(&path, &top);
    let files = std::mem::take(&mut task.files);
    let tasks = TaskIndex::of(&files);
    let default = Arg::decoded("default", &invocation.place);
    for goal in if goals.is_empty() { vec![&default] } else { goals } {
        if task.call(&goal.text, &TemplateVars::default(), &tasks).is_none() {
            task.run.lacks("task", goal, tasks.by_name.keys().map(String::as_str));
        }
    }
    Some(task.run)
}

/// The Taskfile, and the folder that its tasks run in.
fn locate(options: &Options, run: &TaskRun<'_>) -> Option<(PathBuf, PathBuf)> {
    let TaskRun { invocation, repo, .. } = run;
    let resolve = |arg: &Arg| invocation.resolve(arg.known()?);
    let folder = options.value(&["-d", "--dir"]).map(resolve);
    let Some(named) = options.value(&["-t", "--taskfile"]) else {
        let start = folder.unwrap_or(invocation.folder.clone())?;
        return repo.upwards(&start).find_map(|it| Some((file_at(it, repo)?, it.to_path_buf())));
    };
    let path = file_at(&resolve(named)?, repo)?;
    let folder = folder.unwrap_or(path.parent().map(Path::to_path_buf))?;
    Some((path, folder))
}

/// `path` itself, or the Taskfile in it.
fn file_at(path: &Path, repo: &Reader<'_>) -> Option<PathBuf> {
    if repo.kind_of(path) != FileKind::Folder {
        return repo.kind_of(path).is_file().then(|| path.to_path_buf());
    }
    FILE_NAMES.iter().map(|name| path.join(name)).find(|file| repo.kind_of(file).is_file())
}

struct Taskfile {
    config: Arc<Data>,
    path: PathBuf,
    inclusion: Inclusion,
}

/// What a Taskfile gets from those that include it.
#[derive(Clone, Default)]
struct Inclusion {
    /// What may stand before a task's name, as `docs:` does. The first is no alias.
    namespaces: Vec<String>,
    folder: PathBuf,
    vars: TemplateVars,
    /// The files that lead to it, and its own.
    chain: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
struct TaskDefinition<'a> {
    file: &'a Taskfile,
    body: &'a Data,
}

#[derive(Default)]
struct TaskIndex<'a> {
    by_name: BTreeMap<String, TaskDefinition<'a>>,
    /// Those whose names hold a `*`.
    wildcards: Vec<(String, TaskDefinition<'a>)>,
}

impl<'a> TaskIndex<'a> {
    fn of(files: &'a [Taskfile]) -> Self {
        let mut all = Self::default();
        for file in files {
            for (name, body) in file.config.get("tasks").entries() {
                for namespace in &file.inclusion.namespaces {
                    let aliases = body.get("aliases").texts().map(Text::as_str);
                    let names = aliases.chain([name.as_str()]).map(|it| format!("{namespace}{it}"));
                    let alone = namespace.strip_suffix(':').filter(|_| name == "default");
                    names
                        .chain(alone.map(str::to_owned))
                        .for_each(|it| all.add(it, TaskDefinition { file, body }));
                }
            }
        }
        all
    }

    fn add(&mut self, name: String, definition: TaskDefinition<'a>) {
        if name.contains('*') {
            self.wildcards.push((name, definition));
        } else {
            self.by_name.entry(name).or_insert(definition);
        }
    }

    /// With what each `*` stands for.
    fn find(&self, name: &str) -> Option<(TaskDefinition<'a>, String)> {
        let matched = |(pattern, definition): &(String, TaskDefinition<'a>)| {
            let (mut parts, mut matches) = (pattern.split('*'), Vec::new());
            let (first, last) = (parts.next()?, parts.next_back()?);
            let mut rest = name.strip_prefix(first)?.strip_suffix(last)?;
            for part in parts {
                let (found, after) = rest.split_once(part)?;
                matches.push(found);
                rest = after;
            }
            matches.push(rest);
            Some((*definition, matches.join(" ")))
        };
        let exact = self.by_name.get(name).map(|definition| (*definition, String::new()));
        exact.or_else(|| self.wildcards.iter().find_map(matched))
    }
}

/// One run of Task.
struct GoTask<'a, 'r> {
    /// The command line's `NAME=value`.
    overrides: Vec<(&'a str, &'a str)>,
    /// The Taskfiles that are loaded so far.
    files: Vec<Taskfile>,
    /// Those of every file, which Task merges.
    globals: TemplateVars,
    environment: Environment,
    run: TaskRun<'r>,
}

/// What the commands of one task start with.
#[derive(Clone)]
struct TaskSetup {
    /// What stands before the name of a task that it calls.
    namespace: String,
    description: String,
    vars: TemplateVars,
    folder: Option<PathBuf>,
    environment: Environment,
    /// Shell text that ends a command early, where Task would skip it.
    guard: Option<Text>,
}

impl<'r> GoTask<'_, 'r> {
    fn new(run: TaskRun<'r>, root: &Path, passed: &[Arg]) -> Self {
        let (invocation, mut globals) = (run.invocation, TemplateVars::default());
        invocation.environment.iter().for_each(|(name, value)| globals.set(name, value));
        let quoted =
            |arg: &Arg| shlex::try_quote(&arg.text).map_or(Arg::UNKNOWN.into(), String::from);
        globals.set("CLI_ARGS", passed.iter().map(quoted).collect::<Vec<_>>().join(" "));
        globals.set("TASK_EXE", "task");
        globals.set("ROOT_DIR", root.to_string_lossy());
        let start = invocation.folder.as_deref().unwrap_or(root);
        globals.set("USER_WORKING_DIR", start.to_string_lossy());
        let environment = invocation.environment.clone();
        Self { overrides: Vec::new(), files: Vec::new(), globals, environment, run }
    }

    fn load(&mut self, path: &Path, inclusion: &Inclusion) -> Option<()> {
        let config: Arc<Data> = self.run.open(path)?;
        let size = self.run.repo.read(path)?.text().len() * inclusion.namespaces.len();
        (self.run.budget.spend(size) && self.run.budget.enter()).then_some(())?;
        let file =
            Taskfile { config: config.clone(), path: path.into(), inclusion: inclusion.clone() };
        self.files.push(file);
        let mut setup = self.setup("a variable".to_owned(), path, inclusion);
        setup.vars.is_open |= !config.get("dotenv").is_absent();
        self.export(config.get("env"), &mut setup);
        // The command line's values hold inside the file's own, and then replace them.
        self.overrides.iter().for_each(|(name, value)| setup.vars.set(name, *value));
        self.define(config.get("vars"), &mut setup);
        self.overrides.iter().for_each(|(name, value)| setup.vars.set(name, *value));
        (self.globals, self.environment) = (setup.vars.clone(), setup.environment.clone());
        for (namespace, entry) in config.get("includes").entries() {
            self.include(namespace, entry, path.parent()?, inclusion);
        }
        self.run.budget.leave();
        Some(())
    }

    fn include(
        &mut self,
        name: &str,
        entry: &Data,
        folder: &Path,
        outer: &Inclusion,
    ) -> Option<()> {
        let written = entry.text().or(entry.get("taskfile").text())?;
        let named = paths::join(folder, self.globals.render(written).as_str());
        let Some(path) = file_at(&named, self.run.repo) else {
            if !entry.get("optional").is_true() {
                self.run
                    .give_up(&written.place(), "includes a Taskfile that is not in the repository");
            }
            self.run.files.push(named);
            return None;
        };
        if outer.chain.contains(&path) {
            self.run.give_up(&written.place(), "includes Taskfiles in a cycle, which Task refuses");
            return None;
        }
        let mut inclusion = outer.clone();
        inclusion.chain.push(path.clone());
        if !entry.get("flatten").is_true() {
            let names = || [name].into_iter().chain(entry.get("aliases").texts().map(Text::as_str));
            let nested = |outer| names().map(move |name| format!("{outer}{name}:"));
            inclusion.namespaces = outer.namespaces.iter().flat_map(nested).collect();
        }
        if let Some(named) = entry.get("dir").text() {
            inclusion.folder = paths::join(folder, self.globals.render(named).as_str());
        }
        let setup = self.setup("a variable".to_owned(), &path, &inclusion);
        inclusion.vars.values.extend(self.passed_vars(entry, setup).values);
        self.load(&path, &inclusion)
    }

    fn setup(&mut self, description: String, path: &Path, inclusion: &Inclusion) -> TaskSetup {
        let mut vars = self.globals.clone();
        vars.values.extend(inclusion.vars.values.clone());
        self.run.budget.spend(vars.size());
        vars.set("TASKFILE", path.to_string_lossy());
        vars.set("TASKFILE_DIR", path.parent().unwrap_or(path).to_string_lossy());
        let (folder, environment) = (Some(inclusion.folder.clone()), self.environment.clone());
        let namespace = inclusion.namespaces[0].clone();
        TaskSetup { namespace, description, vars, folder, environment, guard: None }
    }

    /// Evaluates a table of variables, each of which sees those before it.
    fn define(&mut self, table: &Data, setup: &mut TaskSetup) {
        for (name, value) in table.entries() {
            let value = match (value, value.get("sh").text()) {
                (_, Some(command)) => self.run.output(self.callee(command, setup)),
                (Data::Table(_), None) => Arg::UNKNOWN.into(),
                _ => setup.vars.render_each(value).join(" "),
            };
            if self.run.budget.spend(value.len()) {
                setup.vars.set(name, value);
            }
        }
    }

    /// The `vars` that an include or a call hands on.
    fn passed_vars(&mut self, entry: &Data, mut setup: TaskSetup) -> TemplateVars {
        self.define(entry.get("vars"), &mut setup);
        let names = entry.get("vars").entries().iter().map(|(name, _)| name);
        let values = names.map(|name| (name.clone(), setup.vars.get(name))).collect();
        TemplateVars { values, is_open: false }
    }

    /// What Task itself was started with is kept.
    fn export(&mut self, table: &Data, setup: &mut TaskSetup) {
        self.define(table, setup);
        for (name, _) in table.entries() {
            if self.run.invocation.environment.get(name).is_none() {
                setup.environment.set(name, &setup.vars.get(name));
            }
        }
    }

    /// Nothing if there is no such task.
    fn call(&mut self, name: &str, given: &TemplateVars, tasks: &TaskIndex<'_>) -> Option<()> {
        self.run.budget.spend(tasks.wildcards.len()).then_some(())?;
        let (TaskDefinition { file, body }, matches) = tasks.find(name)?;
        if !is_for_this_system(body) || !self.run.start((name, given)) {
            return Some(());
        }
        let mut setup = self.setup(format!("the task `{name}`"), &file.path, &file.inclusion);
        if !file.inclusion.vars.values.is_empty() {
            self.define(file.config.get("vars"), &mut setup);
        }
        setup.vars.values.extend(given.values.clone());
        setup.vars.set("TASK", name);
        setup.vars.set("MATCH", matches);
        setup.vars.is_open |= !body.get("dotenv").is_absent();
        self.define(body.get("vars"), &mut setup);
        if let Some(named) = body.get("dir").text().map(|it| setup.vars.render(it)) {
            let is_known = !named.contains(Arg::UNKNOWN);
            setup.folder = is_known.then(|| paths::join(&file.inclusion.folder, named.as_str()));
        }
        self.export(body.get("env"), &mut setup);
        self.run_body(body, &mut setup, tasks);
        self.run.budget.leave();
        Some(())
    }

    fn run_body(&mut self, body: &Data, setup: &mut TaskSetup, tasks: &TaskIndex<'_>) {
        for dependency in body.get("deps").items() {
            self.each(dependency, setup, |this, setup| this.refer(dependency, setup, tasks));
        }
        for condition in body.get("preconditions").items() {
            self.command(condition.text().or(condition.get("sh").text()), false, setup);
        }
        setup.guard = guard(body);
        let short = body.text().map(|_| body).into_iter().chain(body.items());
        for entry in short.chain([body.get("cmd")]).chain(body.get("cmds").items()) {
            let deferred = entry.get("defer").present();
            let step = deferred.unwrap_or(entry);
            let is_ignored = |it: &Data| it.get("ignore_error").is_true();
            let ignores_failure = deferred.is_some() || is_ignored(entry) || is_ignored(body);
            self.each(step, setup, |this, setup| match step.text().or(step.get("cmd").text()) {
                None => this.refer(step, setup, tasks),
                command => this.command(command, ignores_failure, setup),
            });
        }
    }

    /// Runs `step` once, or once for each item of its `for`.
    fn each(&mut self, entry: &Data, setup: &mut TaskSetup, step: impl Fn(&mut Self, &TaskSetup)) {
        let list = entry.get("for");
        let items = match (list, list.get("var").text()) {
            _ if !is_for_this_system(entry) => Vec::new(),
            _ if list.is_absent() => return step(self, setup),
            (Data::List(_), _) => setup.vars.render_each(list),
            (_, Some(name)) if list.get("split").is_absent() => {
                setup.vars.get(name).split_whitespace().map(str::to_owned).collect()
            }
            _ => vec![Arg::UNKNOWN.into()],
        };
        for item in items {
            setup.vars.set(list.get("as").as_str().unwrap_or("ITEM"), item);
            if self.run.budget.spend(0) {
                step(self, setup);
            }
        }
    }

    /// Runs the task that `entry` names.
    fn refer(&mut self, entry: &Data, setup: &TaskSetup, tasks: &TaskIndex<'_>) {
        let Some(written) = entry.text().or(entry.get("task").text()) else { return };
        let (name, namespace) = (setup.vars.render(written), &setup.namespace);
        let name =
            name.strip_prefix(':').map_or_else(|| format!("{namespace}{name}"), str::to_owned);
        self.run.budget.spend(setup.vars.size());
        let given = self.passed_vars(entry, setup.clone());
        if self.call(&name, &given, tasks).is_none() {
            self.run.give_up(&written.place(), "calls a task that was not found");
        }
    }

    fn command(&mut self, command: Option<&Text>, ignores_failure: bool, setup: &TaskSetup) {
        let Some(command) = command else { return };
        let mut script = setup.guard.clone().unwrap_or_else(|| Text::empty(command.place()));
        script.push_text(command);
        self.run.add(Callee { ignores_failure, ..self.callee(&script, setup) });
    }

    fn callee(&self, command: &Text, setup: &TaskSetup) -> Callee {
        let script = for_shell(&setup.vars.render(command));
        let mut callee =
            Callee::new(&setup.description, script, self.run.invocation).in_shell(SHELL);
        callee.call.folder.clone_from(&setup.folder);
        callee.with_environment(setup.environment.clone())
    }
}

/// Task skips a task whose `if` fails, and one whose `status` commands all succeed. As shell text,
/// a test such as `command -v tool` guards the commands just as it would in a script.
fn guard(body: &Data) -> Option<Text> {
    let (condition, statuses) = (body.get("if").text(), body.get("status").texts());
    let tests = condition.map(|it| (it, "\n) || exit 0\n")).into_iter();
    let mut tests = tests.chain(statuses.map(|it| (it, "\n) && "))).peekable();
    let mut guard = Text::empty(tests.peek()?.0.place());
    for (test, end) in tests {
        append(&mut guard, "( ");
        guard.push_text(test);
        append(&mut guard, end);
    }
    if guard.ends_with("&& ") {
        append(&mut guard, "exit 0\n");
    }
    Some(guard)
}

/// A platform is `linux`, `amd64` or `linux/amd64`.
fn is_for_this_system(entry: &Data) -> bool {
    let is_other = |platform: &Text| {
        let system = platform.split('/').next().unwrap_or_default();
        system != os() && ["windows", "darwin", "linux", "freebsd"].contains(&system)
    };
    let platforms = entry.get("platforms");
    platforms.is_absent() || !platforms.texts().all(is_other)
}
