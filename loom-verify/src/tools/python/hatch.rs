//! Hatch: its environments, and the scripts that they define.

use std::path::PathBuf;
use std::sync::Arc;

use super::pyproject::{MANIFEST, Pyproject};
use super::venv::{activate, in_venv};
use super::{PYTHON, pip};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Callee, Invocation, Wrapped};
use crate::source::{Span, Text};
use crate::tools::tasks::{TaskRun, UNKNOWN_WORD, part_of, placeholders, replaced};
use crate::tools::{
    CommandLine, Context, Grammar, Options, OutsideWrite, Provider, Resource, ToolNeed,
};

const HATCH: Grammar =
    Grammar::new(&["-e", "--env", "-p", "--project", "--data-dir", "--cache-dir", "--config"])
        .stopping_at_operand();
/// The options of `hatch test` that take a value.
const TEST_OPTIONS: &[&str] =
    &["--python", "-py", "-i", "--include", "-x", "--exclude", "--retries", "--retry-delay"];
/// Its other options. The rest go to pytest.
const TEST_SWITCHES: &[&str] =
    &["-a", "--all", "-c", "--cover", "--cover-quiet", "-p", "--parallel", "-r", "--randomize"];
const DATA_FOLDER: OutsideWrite = OutsideWrite {
    folder: "~/.local/share/hatch",
    advice: "set `HATCH_DATA_DIR=\"$PWD/.hatch\"` here and in the checks, and let git ignore that folder",
};

pub(super) struct Hatch {
    subcommand: String,
    options: Options,
    /// What follows the subcommand, without the name of an environment.
    argv: Vec<Arg>,
    environment: String,
    folder: Option<PathBuf>,
    own_file: Option<Arc<Data>>,
    project: Option<Arc<Pyproject>>,
}

impl Hatch {
    pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Self {
        let options = HATCH.read(invocation.args());
        let subcommand = options.operand(0).unwrap_or_default().to_owned();
        // `+py=3.12` and `-py=3.9` choose among a matrix's environments.
        let rest = options.operands.iter().skip(1);
        let is_choice = |it: &&Arg| subcommand == "run" && it.text.starts_with(['+', '-']);
        let mut argv: Vec<Arg> = rest.skip_while(is_choice).cloned().collect();
        let chosen = options.text(&["-e", "--env"]);
        let mut environment =
            chosen.or(invocation.environment.get("HATCH_ENV")).unwrap_or("default").to_owned();
        match (subcommand.as_str(), &mut argv[..]) {
            ("run", [word, ..]) if let Some(colon) = word.text.find(':') => {
                environment = word.text.as_str()[..colon].to_owned();
                *word = word.skip(colon + 1);
            }
            ("env", [_, name]) => environment = name.text.to_string(),
            ("test", _) => environment = "hatch-test".to_owned(),
            ("fmt", _) => environment = "hatch-static-analysis".to_owned(),
            ("build", _) => environment = "hatch-build".to_owned(),
            _ => {}
        }
        let start = invocation.folder.as_deref();
        let nearest = |name| Some(repo.nearest_with(start?, name)?.to_path_buf());
        let folder = nearest(MANIFEST).or_else(|| nearest("hatch.toml"));
        let own_file = folder.as_ref().and_then(|it| repo.parsed(&it.join("hatch.toml")));
        let project = folder.as_ref().and_then(|it| Pyproject::at(repo, it));
        Self { subcommand, options, argv, environment, folder, own_file, project }
    }

    /// The table of the environment called `name`. `hatch.toml` comes before `pyproject.toml`.
    fn table(&self, name: &str) -> &Data {
        let in_manifest = self.project.as_ref().map(|it| it.tool("hatch"));
        let mut files = self.own_file.as_deref().into_iter().chain(in_manifest);
        files.find_map(|it| it.at(&["envs", name]).present()).unwrap_or(&Data::Other)
    }

    /// An environment inherits from its `template`, which is `default` unless it is `detached`.
    fn setting(&self, keys: &[&str]) -> &Data {
        let own = self.table(self.environment.split('.').next().unwrap_or_default());
        let template = own.get("template").as_str().unwrap_or("default");
        let inherits = !own.get("detached").is_true() && !self.environment.starts_with("hatch-");
        let inherited = inherits.then(|| self.table(template).at(keys));
        own.at(keys).present().or(inherited).unwrap_or(&Data::Other)
    }

    fn installs_anything(&self) -> bool {
        let is_bare =
            self.setting(&["skip-install"]).is_true() || self.setting(&["detached"]).is_true();
        let has = |key: &str| !self.setting(&[key]).items().is_empty();
        self.subcommand != "run" && self.subcommand != "env"
            || ["dependencies", "extra-dependencies", "dependency-groups", "features"]
                .into_iter()
                .any(has)
            || (!is_bare && self.project.as_ref().is_some_and(|it| it.name.is_some()))
    }

    /// A command of a script may start with the name of another script, and a `- ` excuses it.
    fn run_script(&self, name: &str, run: &mut TaskRun<'_>) {
        if !run.start(name) {
            return;
        }
        let args = &self.argv[1..];
        for line in self.setting(&["scripts", name]).texts() {
            let command = part_of(line, line.strip_prefix("- ").unwrap_or(line));
            let first = command.split(' ').next().unwrap_or_default();
            if first != name && self.has_script(first) {
                self.run_script(first, run);
                continue;
            }
            let script = with_fields(&command, !args.is_empty());
            let mut callee = Callee::new(format!("the script `{name}`"), script, run.invocation);
            (callee.ignores_failure, callee.call.args) = (line.starts_with("- "), args.to_vec());
            callee.call.folder.clone_from(&self.folder);
            activate(&mut callee.call.environment, None);
            run.add(callee);
        }
        run.budget.leave();
    }

    fn has_script(&self, name: &str) -> bool {
        !self.setting(&["scripts", name]).is_absent()
    }

    /// The pytest command that `hatch test` runs.
    fn pytest(&self) -> Option<Vec<Arg>> {
        let mut argv = vec![Arg::decoded("pytest", &self.options.operands.first()?.place)];
        let mut rest = self.argv.iter();
        while let Some(arg) = rest.next() {
            if arg.is_any(TEST_OPTIONS) {
                rest.next();
            } else if !arg.is_any(TEST_SWITCHES) {
                argv.push(arg.clone());
            }
        }
        Some(argv)
    }
}

/// `command` with Hatch's `{args}`, `{args:DEFAULT}` and other fields in the shell's terms.
fn with_fields(command: &Text, has_args: bool) -> Text {
    let is_hatchs = |(span, _): &(Span, &str)| !command.as_str()[..span.start].ends_with('$');
    let fields = placeholders(command, "{", "}").filter(is_hatchs).map(|(span, field)| {
        let value = match field.split_once(':').unwrap_or((field, "")) {
            ("args", default) if !has_args => default,
            ("args", _) => "\"$@\"",
            ("root", _) => ".",
            _ => UNKNOWN_WORD,
        };
        (span, value)
    });
    replaced(command, fields)
}

impl CommandLine for Hatch {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let argv = match (self.subcommand.as_str(), self.argv.first()) {
            ("run", Some(word)) if self.has_script(&word.text) => {
                let mut run = TaskRun::new(invocation, repo);
                self.run_script(&word.text, &mut run);
                return run.finish().0;
            }
            ("run", Some(_)) => Some(self.argv.clone()),
            ("test", _) => self.pytest(),
            _ => None,
        };
        argv.map(|argv| in_venv(Wrapped::new(argv, invocation), None)).into()
    }

    /// An environment belongs to its project's path, so a new worktree has none.
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let makes_environment = match self.subcommand.as_str() {
            "run" => true,
            "test" | "fmt" | "build" => !cx.is_query(),
            "env" => self.argv.first().is_some_and(|it| it.is_any(&["create", "run"])),
            "publish" => return vec![ToolNeed::Login("pypi")],
            _ => false,
        };
        let project = PYTHON.at(self.folder.clone().unwrap_or_default());
        let made = Resource::Package(project, format!("hatch {}", self.environment));
        let is_provisioned = cx.available.provider_of(&made) == Some(Provider::Provision);
        if !makes_environment || is_provisioned {
            return Vec::new();
        }
        let is_inside = cx.variable("HATCH_DATA_DIR").is_some()
            || self.options.has(&["--data-dir"])
            || !self.setting(&["path"]).is_absent();
        let fetch = self.installs_anything().then(|| pip::index(cx, None).filling(made));
        needs![fetch, (cx.is_provision && !is_inside).then_some(ToolNeed::Writes(DATA_FOLDER))]
    }

    fn launches(&self) -> bool {
        true
    }
}
