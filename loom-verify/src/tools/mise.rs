//! mise: the tasks in its config files and in its folders of scripts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tasks::{TaskRun, Tasks, for_shell, placeholders, replaced};
use super::{CommandLine, Grammar, Options};
use crate::repo::{Data, FileFormat, Reader, paths};
use crate::shell::{Arg, Callee, Environment, Invocation};
use crate::source::{SourceFile, Text};

const GRAMMAR: Grammar = Grammar::new(&[
    "-C", "--cd", "-E", "--env", "-j", "--jobs", "-o", "--output", "-s", "--shell", "-t", "--tool",
    "--timeout", "--allow-env", "--allow-net", "--allow-read", "--allow-write",
])
.stopping_at_operand();
const RUNS_NO_TASK: &[&str] = &["-n", "--dry-run", "-h", "--help", "-V", "--version"];
/// `mise NAME` runs a task of any other name.
const SUBCOMMANDS: &[&str] = &[
    "activate", "alias", "backends", "cache", "completion", "config", "current", "deactivate",
    "doctor", "e", "edit", "en", "env", "exec", "fmt", "gen", "generate", "help", "i", "install",
    "l", "latest", "link", "list", "lock", "ls", "outdated", "plugins", "prepare", "prune",
    "registry", "remove", "reshim", "rm", "search", "set", "settings", "sh", "shell", "sync", "t",
    "tasks", "tool", "trust", "u", "uninstall", "unset", "unuse", "up", "upgrade", "use", "v",
    "version", "w", "watch", "where", "which", "x",
];
/// Without `.toml`, strongest first.
const CONFIG_STEMS: &[&str] =
    &["mise", ".mise", "mise/config", ".mise/config", ".config/mise", ".config/mise/config"];
const TASK_FOLDERS: &[&str] =
    &["mise-tasks", ".mise-tasks", ".mise/tasks", ".config/mise/tasks", "mise/tasks"];
const SHELL: &str = "sh -e";

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    (invocation.program()? == "mise").then(|| read_command_line(invocation.args()))??;
    Tasks::followed_by(follow)
}

fn follow(mut run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let invocation = run.invocation;
    let (options, is_named_run) = read_command_line(invocation.args())?;
    let start = options.folder(&["-C", "--cd"], invocation)?;
    let profile = options.text(&["-E", "--env"]).or(invocation.environment.get("MISE_ENV"));
    let sources = sources(&start, profile, &mut run);
    if sources.is_empty() {
        return is_named_run.then(|| run.without_file(start, &["mise.toml", ".mise.toml"]));
    }
    let mut mise = Mise::new(&sources, run);
    if !(is_named_run || mise.tasks.contains_key(options.operand(0)?)) {
        return None;
    }
    mise.skips_dependencies = options.has(&["--skip-deps"]);
    let default = Arg::decoded("default", &invocation.place);
    for words in options.operands.split(|word| word.text.as_str() == ":::") {
        let (name, args) = words.split_first().unwrap_or((&default, &[]));
        let args = args.get(usize::from(args.first().is_some_and(|it| it.is_any(&["--"])))..)?;
        if !mise.call(name, args) {
            mise.run.lacks("task", name, mise.tasks.keys().copied());
        }
    }
    Some(mise.run)
}

/// The options on both sides of `run`, and whether that word is there.
fn read_command_line(args: &[Arg]) -> Option<(Options, bool)> {
    let mut options = GRAMMAR.read(args);
    let skipped = match (options.operand(0)?, options.operand(1)) {
        ("run" | "r", _) => 1,
        ("tasks" | "task" | "t", Some("run" | "r")) => 2,
        (word, _) if SUBCOMMANDS.contains(&word) => return None,
        _ => 0,
    };
    let later = GRAMMAR.read(&options.operands[skipped..]);
    options.flags.extend(later.flags);
    options.operands = later.operands;
    (!options.has(RUNS_NO_TASK)).then_some((options, skipped > 0))
}

/// A file that defines tasks.
struct TaskSource {
    /// The folder that its config belongs to, where its tasks run.
    root: PathBuf,
    settings: Arc<Data>,
    kind: SourceKind,
}

enum SourceKind {
    Config,
    /// A TOML file that holds only tasks.
    Tasks,
    /// One task, whose settings are in its comments. It answers to each of the names.
    Script {
        path: PathBuf,
        names: Vec<String>,
    },
}

/// Strongest first.
fn sources(start: &Path, profile: Option<&str>, run: &mut TaskRun<'_>) -> Vec<TaskSource> {
    let (mut sources, repo) = (Vec::new(), run.repo);
    for root in repo.upwards(start) {
        let profiles = profile.into_iter().flat_map(|it| it.rsplit(',')).map(|it| format!(".{it}"));
        let named =
            |end: String| CONFIG_STEMS.iter().map(move |it| root.join(format!("{it}{end}.toml")));
        let fragments = files_under(&root.join(".config/mise/conf.d"), repo);
        let paths = profiles.chain([String::new()]).flat_map(named).chain(fragments);
        let paths = paths.filter(|path| repo.kind_of(path).is_file());
        let configs: Vec<Arc<Data>> = paths.filter_map(|it| run.open(&it)).collect();
        let mut includes = configs.iter().map(|it| it.get("task_config").get("includes"));
        let includes: Vec<&str> = match includes.find(|it| !it.is_absent()) {
            Some(includes) => includes.texts().map(Text::as_str).collect(),
            None => TASK_FOLDERS.to_vec(),
        };
        let source = |(settings, kind)| TaskSource { root: root.to_path_buf(), settings, kind };
        sources.extend(configs.iter().map(|it| source((Arc::clone(it), SourceKind::Config))));
        for include in includes {
            run.is_open |= include.contains(['*', ':', '{']);
            let folder = paths::join(root, include);
            let files = files_under(&folder, repo).into_iter();
            sources.extend(files.filter_map(|it| task_file(it, &folder, run)).map(source));
            run.files.push(folder);
        }
    }
    sources
}

fn files_under(path: &Path, repo: &Reader<'_>) -> Vec<PathBuf> {
    repo.committed_files(path).map(|file| repo.top().join(file)).collect()
}

/// `db/up.sh` is the task `db:up`, and `db/_default` is `db`.
fn task_file(
    path: PathBuf,
    folder: &Path,
    run: &mut TaskRun<'_>,
) -> Option<(Arc<Data>, SourceKind)> {
    if path.extension().is_some_and(|it| it == "toml") {
        return Some((run.open(&path)?, SourceKind::Tasks));
    }
    (run.repo.kind_of(&path).is_executable() && run.budget.spend(0)).then_some(())?;
    let inside = path.strip_prefix(folder).ok()?;
    let name = |path: &Path| path.to_string_lossy().trim_end_matches("/_default").replace('/', ":");
    let names = vec![name(&inside.with_extension("")), name(inside)];
    let settings = Arc::clone(&run.repo.parsed::<Header>(&path)?.0);
    Some((settings, SourceKind::Script { path, names }))
}

/// The TOML in a script's `#MISE` comments.
struct Header(Arc<Data>);

impl FileFormat for Header {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let settings = file.text().lines().filter_map(|line| {
            let comment = line.strip_prefix('#').or(line.strip_prefix("//"))?.trim_start();
            ["MISE ", "[MISE] "].iter().find_map(|mark| comment.strip_prefix(mark))
        });
        let toml = SourceFile::new("header.toml", settings.collect::<Vec<_>>().join("\n"));
        Data::parse(&toml).map(|it| Self(Arc::new(it)))
    }
}

/// One run of mise.
struct Mise<'a, 'r> {
    sources: &'a [TaskSource],
    /// By each name and alias.
    tasks: BTreeMap<&'a str, (&'a TaskSource, &'a Data)>,
    environment: Environment,
    skips_dependencies: bool,
    run: TaskRun<'r>,
}

impl<'a, 'r> Mise<'a, 'r> {
    fn new(sources: &'a [TaskSource], run: TaskRun<'r>) -> Self {
        let (tasks, environment) = (BTreeMap::new(), run.invocation.environment.clone());
        let mut mise = Self { sources, tasks, environment, skips_dependencies: false, run };
        for source in sources.iter().rev() {
            let settings = &*source.settings;
            let entries =
                |table: &'a Data| table.entries().iter().map(|(name, it)| (name, it)).collect();
            let tasks: Vec<(&String, &Data)> = match &source.kind {
                SourceKind::Config => {
                    mise.environment = mise.with_variables(settings.get("env"), source);
                    entries(settings.get("tasks"))
                }
                SourceKind::Tasks => entries(settings),
                SourceKind::Script { names, .. } => names.iter().map(|it| (it, settings)).collect(),
            };
            for (name, body) in tasks {
                let names = body.get("alias").texts().map(Text::as_str).chain([name.as_str()]);
                mise.tasks.extend(names.map(|name| (name, (source, body))));
            }
        }
        mise
    }

    /// Whether there is such a task. A name may be a pattern.
    fn call(&mut self, name: &Arg, args: &[Arg]) -> bool {
        if name.text.starts_with([':', '/']) {
            self.run.give_up(&name.place, "names a task of a monorepo, which is not followed");
            return true;
        }
        let pattern = glob::Pattern::new(&name.text.replace("**", "*")).unwrap_or_default();
        let found: Vec<_> = match self.tasks.get_key_value(name.text.as_str()) {
            Some(task) => vec![task],
            None if !self.run.budget.spend(self.tasks.len() * name.text.len()) => return true,
            None => self.tasks.iter().filter(|(it, _)| pattern.matches(it)).collect(),
        };
        let found: Vec<_> = found.into_iter().map(|(name, task)| (*name, *task)).collect();
        for (name, (source, body)) in &found {
            if self.run.start_with(std::ptr::from_ref(*body), args) {
                self.run_task(name, source, body, args);
                self.run.budget.leave();
            }
        }
        !found.is_empty()
    }

    fn run_task(&mut self, name: &str, source: &TaskSource, body: &Data, args: &[Arg]) {
        self.depend_on(body.get("depends"), source);
        if let Some(template) = body.get("extends").text() {
            self.run.give_up(&template.place(), "extends a task template, which is not followed");
        }
        let file = match (&source.kind, body.get("file").text()) {
            (SourceKind::Script { path, .. }, _) => Some(path.clone()),
            (_, named) => named.map(|it| self.path_in(source, it)),
        };
        if let Some(file) = file.and_then(|path| self.run.repo.read(&path))
            && let Ok(word) = shlex::try_quote(&file.path().to_string_lossy())
        {
            let script = Text::decoded(&word, file.place(file.line_at(0)));
            self.run.add(self.callee(name, script, source, body).with_args(args));
        }
        let steps = if matches!(body, Data::Table(_)) { body.get("run") } else { body };
        let steps = one_or_many(steps);
        for (index, step) in steps.iter().enumerate() {
            let Some(written) = step.text() else {
                self.refer(step, source);
                one_or_many(step.get("tasks")).iter().for_each(|it| self.refer(it, source));
                continue;
            };
            let mut callee =
                self.callee(name, for_shell(&self.render(written, source)), source, body);
            let declares_args = !body.get("usage").is_absent() || written.contains("arg(");
            if written.starts_with("#!") {
                callee = callee.in_shell(written.lines().next().unwrap_or_default());
                callee.call.args = args.to_vec();
            } else if index + 1 == steps.len() && !declares_args {
                callee = callee.with_args(args);
            }
            self.run.add(callee);
        }
        self.depend_on(body.get("depends_post"), source);
    }

    fn depend_on(&mut self, dependencies: &Data, source: &TaskSource) {
        for entry in if self.skips_dependencies { &[] } else { one_or_many(dependencies) } {
            self.refer(entry, source);
        }
    }

    /// `"lint --fix"`, `["lint", "--fix"]` or `{task = "lint", args = ["--fix"]}`.
    fn refer(&mut self, entry: &Data, source: &TaskSource) {
        let texts = entry.texts().chain(entry.get("task").texts()).chain(entry.get("args").texts());
        let mut words = Vec::new();
        for text in texts.map(|it| self.render(it, source)) {
            // A script's settings are parsed apart from it, so they have no place in a real file.
            let is_placed = !matches!(source.kind, SourceKind::Script { .. });
            let place = if is_placed { text.place() } else { self.run.invocation.place.clone() };
            words.extend(text.split_whitespace().map(|word| Arg::decoded(word, &place)));
        }
        let first = words.iter().position(|word| !word.text.contains('='));
        if let Some((name, args)) = first.and_then(|first| words[first..].split_first())
            && !self.call(name, args)
            && !name.text.contains('*')
        {
            self.run.give_up(&name.place, "calls a task that was not found");
        }
    }

    fn callee(&self, name: &str, script: Text, source: &TaskSource, body: &Data) -> Callee {
        let shell = body.get("shell").as_str().unwrap_or(SHELL);
        let mut callee =
            Callee::new(format!("the task `{name}`"), script, self.run.invocation).in_shell(shell);
        let named = body.get("dir").text().or(source.settings.get("task_config").get("dir").text());
        let folder = named.map_or(source.root.clone(), |it| self.path_in(source, it));
        callee.call.folder = Some(folder).filter(|it| !it.to_string_lossy().contains(Arg::UNKNOWN));
        callee.with_environment(self.with_variables(body.get("env"), source))
    }

    /// The environment so far, with the variables of an `env` table.
    fn with_variables(&self, table: &Data, source: &TaskSource) -> Environment {
        let mut environment = self.environment.clone();
        for name in ["MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT"] {
            environment.set(name, &source.root.to_string_lossy());
        }
        for (name, value) in table.text_entries() {
            environment.set(name, &self.render(value, source));
        }
        for folder in table.get("_").get("path").texts() {
            environment.prepend_to_path(&self.path_in(source, folder));
        }
        environment
    }

    fn path_in(&self, source: &TaskSource, path: &Text) -> PathBuf {
        paths::join(&source.root, self.render(path, source).as_str())
    }

    /// Fills in a Tera template. Its statements are dropped, so the text of every branch is kept.
    fn render(&self, text: &Text, source: &TaskSource) -> Text {
        let value = |name: &str| match name.split_once('.') {
            None if name == "config_root" => source.root.to_str(),
            None if name == "cwd" => self.run.invocation.folder.as_deref()?.to_str(),
            Some(("env", name)) => self.environment.get(name),
            Some(("vars", name)) => {
                let found =
                    self.sources.iter().find_map(|it| it.settings.get("vars").get(name).text());
                found.map(Text::as_str).filter(|it| !it.contains("{{"))
            }
            _ => None,
        };
        let value =
            |name: &str| value(name.trim()).filter(|it| it.len() < 4096).unwrap_or("\0").to_owned();
        let text = replaced(text, placeholders(text, "{%", "%}").map(|(span, _)| (span, "")));
        replaced(&text, placeholders(&text, "{{", "}}").map(|(span, name)| (span, value(name))))
    }
}

fn one_or_many(value: &Data) -> &[Data] {
    if value.text().is_some() { std::slice::from_ref(value) } else { value.items() }
}
