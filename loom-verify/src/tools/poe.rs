//! Poe the Poet: the tasks in pyproject.toml or poe_tasks.toml, and in the files that they include.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tasks::{TaskRun, Tasks, replaced};
use super::{CommandLine, Grammar};
use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Callee, Environment, Invocation};
use crate::source::{Span, Text};

const GRAMMAR: Grammar =
    Grammar::new(&["-C", "--directory", "--root", "-e", "--executor", "-X", "--executor-opt"])
        .stopping_at_operand();
const RUNS_NO_TASK: &[&str] = &["-d", "--dry-run", "-h", "--help", "--version"];
const MANIFEST: &str = "pyproject.toml";
const FILE_NAMES: &[&str] = &[MANIFEST, "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"];
/// The keys that give a task its type. `script` and `expr` are Python, which is not read.
const TYPES: &[&str] = &["cmd", "shell", "ref", "sequence", "parallel", "switch"];

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    matches!(invocation.program()?, "poe" | "poethepoet").then(|| Tasks::followed_by(follow))?
}

fn follow(mut run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let TaskRun { invocation, repo, .. } = run;
    let options = GRAMMAR.read(invocation.args()).unless(RUNS_NO_TASK)?;
    let (name, args) = options.operands.split_first()?;
    let start = options.folder(&["-C", "--directory", "--root"], invocation)?;
    let mut paths = repo.upwards(&start).flat_map(|it| FILE_NAMES.iter().map(|name| it.join(name)));
    let has_settings = |path: &PathBuf| {
        let config = repo.kind_of(path).is_file().then(|| repo.parsed::<Data>(path)).flatten();
        config.is_some_and(|it| !settings(&it, path).is_absent())
    };
    let manifest = || Some(repo.nearest_with(&start, MANIFEST)?.join(MANIFEST));
    let Some(path) = paths.find(has_settings).or_else(manifest) else {
        return Some(run.without_file(start.clone(), FILE_NAMES));
    };

    let mut files = Vec::new();
    load(&path, path.parent()?, &mut files, &mut run);
    let mut poe = Poe::new(&files, run)?;
    if !poe.call(&name.text, args, &poe.environment.clone()) {
        poe.run.lacks("task", name, poe.tasks.keys().copied());
    }
    Some(poe.run)
}

/// Outside pyproject.toml, the `tool.poe` around them may be left out.
fn settings<'a>(config: &'a Data, path: &Path) -> &'a Data {
    let nested = config.get("tool").get("poe");
    if nested.is_absent() && !path.ends_with(MANIFEST) { config } else { nested }
}

struct PoeFile {
    config: Arc<Data>,
    path: PathBuf,
    /// Where its tasks run.
    folder: PathBuf,
}

fn load(path: &Path, folder: &Path, files: &mut Vec<PoeFile>, run: &mut TaskRun<'_>) -> Option<()> {
    files.iter().all(|file| file.path != path).then_some(())?;
    let config: Arc<Data> = run.open(path)?;
    run.budget.enter().then_some(())?;
    files.push(PoeFile { config: Arc::clone(&config), path: path.into(), folder: folder.into() });
    let (settings, here) = (settings(&config, path), path.parent().unwrap_or(path));
    run.is_open |= !settings.get("include_script").is_absent();
    let includes = settings.get("include");
    for entry in [includes].into_iter().chain(includes.items()) {
        let Some(named) = entry.text().or(entry.get("path").text()) else { continue };
        let (root, top) = (files[0].folder.to_string_lossy(), run.repo.top().to_string_lossy());
        let named = named
            .replace("${POE_ROOT}", &root)
            .replace("${POE_GIT_DIR}", &top)
            .replace("${POE_GIT_ROOT}", &top);
        run.is_open |= named.contains('$');
        let moved = entry.get("cwd").text().map(|it| paths::join(here, it.as_str()));
        load(&paths::join(here, &named), moved.as_deref().unwrap_or(folder), files, run);
    }
    run.budget.leave();
    Some(())
}

/// One run of poe.
struct Poe<'a, 'r> {
    root: &'a PoeFile,
    tasks: BTreeMap<&'a str, (&'a PoeFile, &'a Data)>,
    environment: Environment,
    run: TaskRun<'r>,
}

/// What a task hands down to those that are written inside it.
#[derive(Clone)]
struct Parent<'a> {
    name: &'a str,
    folder: PathBuf,
    environment: Environment,
    ignores_failure: bool,
}

impl<'a, 'r> Poe<'a, 'r> {
    fn new(files: &'a [PoeFile], run: TaskRun<'r>) -> Option<Self> {
        let (root, mut tasks) = (files.first()?, BTreeMap::new());
        let mut environment = run.invocation.environment.clone();
        environment.set("POE_ROOT", &root.folder.to_string_lossy());
        for file in files.iter().rev() {
            let settings = settings(&file.config, &file.path);
            let groups = settings.get("groups").entries().iter().map(|(_, group)| group);
            let entries = groups.chain([settings]).flat_map(|it| it.get("tasks").entries());
            tasks.extend(entries.map(|(name, body)| (name.as_str(), (file, body))));
            export(settings.get("env"), &mut environment);
        }
        Some(Self { root, tasks, environment, run })
    }

    /// Whether there is such a task.
    fn call(&mut self, name: &str, args: &[Arg], environment: &Environment) -> bool {
        let Some((&name, &(file, body))) = self.tasks.get_key_value(name) else { return false };
        if self.run.start_with(name, args) {
            let (folder, environment) = (file.folder.clone(), environment.clone());
            let parent = Parent { name, folder, environment, ignores_failure: false };
            self.run_task(body, self.setting("default_task_type", "cmd"), args, parent);
            self.run.budget.leave();
        }
        true
    }

    /// `kind` is the type of a task that is only a string.
    fn run_task(&mut self, body: &'a Data, kind: &str, args: &[Arg], mut own: Parent<'a>) {
        export(body.get("env"), &mut own.environment);
        if let Some(folder) = body.get("cwd").text() {
            own.folder = paths::join(&self.root.folder, folder.trim_start_matches("${POE_ROOT}/"));
        }
        own.ignores_failure |= body.get("ignore_fail").is_true();
        let args = bind(body.get("args"), args, &mut own.environment);
        let used = body.get("uses").text_entries().map(|(_, task)| task);
        body.get("deps").texts().chain(used).for_each(|task| self.refer(task, &[], &own));

        let typed = TYPES.iter().map(|key| (*key, body.get(key))).find(|(_, it)| !it.is_absent());
        match typed.unwrap_or((kind, body)) {
            ("ref", Data::Text(task)) => self.refer(task, args, &own),
            ("cmd", Data::Text(command)) => {
                let callee = self.callee(on_one_line(command), &own);
                self.run.add(callee.with_args(args));
            }
            ("shell", Data::Text(script)) => {
                let shell = body.get("interpreter").texts().next().map_or("sh", Text::as_str);
                let callee = self.callee(script.clone(), &own);
                self.run.add(callee.in_shell(if shell == "posix" { "sh" } else { shell }));
            }
            (_, Data::List(items)) => {
                let kind = body.get("default_item_type").as_str();
                let kind = kind.unwrap_or(self.setting("default_array_item_task_type", "ref"));
                self.run_task_if_any(body.get("control"), "cmd", &own);
                items.iter().for_each(|item| self.run_task_if_any(item, kind, &own));
            }
            _ => {}
        }
    }

    fn run_task_if_any(&mut self, body: &'a Data, kind: &str, parent: &Parent<'a>) {
        if !body.is_absent() && self.run.budget.enter() {
            self.run_task(body, kind, &[], parent.clone());
            self.run.budget.leave();
        }
    }

    /// Runs a task from its name and arguments.
    fn refer(&mut self, line: &Text, more: &[Arg], caller: &Parent<'_>) {
        let words = shlex::split(line).unwrap_or_default();
        let Some((name, args)) = words.split_first() else { return };
        let as_arg = |word: &String| Arg::decoded(&word.replace('$', "\0"), &line.place());
        let args: Vec<Arg> = args.iter().map(as_arg).chain(more.iter().cloned()).collect();
        let first = self.run.callees.len();
        if !self.call(name, &args, &caller.environment) {
            self.run.give_up(&line.place(), "calls a task that was not found");
        }
        for callee in &mut self.run.callees[first..] {
            callee.ignores_failure |= caller.ignores_failure;
        }
    }

    fn callee(&self, script: Text, task: &Parent<'_>) -> Callee {
        let callee = Callee::new(format!("the task `{}`", task.name), script, self.run.invocation);
        let callee = callee.in_folder(&task.folder).with_environment(task.environment.clone());
        Callee { ignores_failure: task.ignores_failure, ..callee }
    }

    fn setting(&self, key: &str, default: &'a str) -> &'a str {
        settings(&self.root.config, &self.root.path).get(key).as_str().unwrap_or(default)
    }
}

/// A value may be `{default = "..."}`, which yields to one that is set.
fn export(table: &Data, environment: &mut Environment) {
    for (name, value) in table.entries() {
        let default = value.get("default").text().filter(|_| environment.get(name).is_none());
        if let Some(value) = value.text().or(default) {
            environment.set(name, if value.contains('$') { "\0" } else { value });
        }
    }
}

/// Sets a variable for each argument that a task declares, and gives the words that it passes on.
fn bind<'w>(declared: &Data, words: &'w [Arg], environment: &mut Environment) -> &'w [Arg] {
    if declared.is_absent() {
        return words;
    }
    let dashes = words.iter().position(|word| word.is_any(&["--"])).unwrap_or(words.len());
    let listed = declared
        .items()
        .iter()
        .filter_map(|it| Some((it.as_str().or(it.get("name").as_str())?, it)));
    let keyed = declared.entries().iter().map(|(name, it)| (name.as_str(), it));
    for (name, argument) in listed.chain(keyed) {
        let default = argument.get("default").as_str().unwrap_or("");
        environment.set(&name.replace('-', "_"), if dashes == 0 { default } else { "\0" });
    }
    words.get(dashes + 1..).unwrap_or_default()
}

/// A `cmd` is one command, however many lines and comments it has.
fn on_one_line(command: &Text) -> Text {
    let mut start = 0;
    let line_ends = command.split_inclusive('\n').map(|line| {
        let comment = if line.starts_with('#') { Some(0) } else { line.find(" #") };
        let comment = comment.filter(|at| !line[..*at].contains(['"', '\'']));
        let code = line[..comment.unwrap_or(line.len())].trim_end().trim_end_matches('\\');
        let end = Span::new(start + code.len(), start + line.len());
        start = end.end;
        (end, if start < command.len() { " " } else { "" })
    });
    replaced(command, line_ends)
}
