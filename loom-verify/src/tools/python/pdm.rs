//! The scripts in pyproject.toml's `[tool.pdm.scripts]`.

use std::path::Path;

use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Behaviour, Callee, Invocation};
use crate::source::Text;
use crate::tools::Grammar;
use crate::tools::tasks::{TaskRun, append, part_of, placeholders, replaced};

const GRAMMAR: Grammar = Grammar::new(&[
    "-c", "--config", "-p", "--project", "-k", "--skip", "--venv", "--env", "--env-file",
    "--working-dir",
])
.stopping_at_operand();
const RUNS_NO_SCRIPT: &[&str] = &["-h", "--help", "-l", "--list", "--dry-run"];
/// `pdm NAME` runs a script of any other name.
const SUBCOMMANDS: &[&str] = &[
    "add", "build", "cache", "completion", "config", "export", "fix", "import", "info", "init",
    "install", "list", "lock", "new", "outdated", "plugin", "publish", "py", "python", "remove",
    "search", "self", "show", "sync", "update", "use", "venv",
];

/// The scripts that `invocation` runs. Nothing if it is not of PDM, or names no script.
pub(super) fn scripts(invocation: &Invocation, repo: &Reader<'_>) -> Option<Behaviour> {
    let mut options = (invocation.program()? == "pdm").then(|| GRAMMAR.read(invocation.args()))?;
    let subcommand = options.take_subcommand(GRAMMAR).filter(|_| !options.has(RUNS_NO_SCRIPT))?;
    let (subcommand, operands) = (subcommand.text.as_str(), &options.operands[..]);
    let start = options.folder(&["-p", "--project"], invocation)?;
    let folder = repo.nearest_with(&start, "pyproject.toml")?;
    let mut run = TaskRun::new(invocation, repo);
    let manifest = run.open(&folder.join("pyproject.toml"))?;
    let mut pdm = Pdm { folder, scripts: manifest.at(&["tool", "pdm", "scripts"]), run };
    let (name, args) = match subcommand {
        "run" => operands.split_first().map(|(name, args)| (name.text.as_str(), args))?,
        "install" | "sync" | "add" | "update" | "remove" => ("install", operands),
        _ => (subcommand, operands),
    };
    if SUBCOMMANDS.contains(&subcommand) {
        for hook in ["pre", "post"] {
            pdm.run_script(&format!("{hook}_{name}"), &[]);
        }
    } else {
        pdm.scripts.get(name).present()?;
        pdm.run_script("pre_run", &[]);
        pdm.run_with_hooks(name, args);
        pdm.run_script("post_run", &[]);
    }
    Some(pdm.run.finish().0)
}

/// One run of PDM.
struct Pdm<'a> {
    folder: &'a Path,
    scripts: &'a Data,
    run: TaskRun<'a>,
}

impl Pdm<'_> {
    fn run_with_hooks(&mut self, name: &str, args: &[Arg]) {
        self.run_script("pre_script", &[]);
        self.run_script(&format!("pre_{name}"), &[]);
        self.run_script(name, args);
        self.run_script(&format!("post_{name}"), &[]);
        self.run_script("post_script", &[]);
    }

    /// A `call` is Python, which is not read.
    fn run_script(&mut self, name: &str, args: &[Arg]) {
        let is_affordable = self.run.budget.spend(self.scripts.entries().len());
        if !(is_affordable && self.run.start_with(name, args)) {
            return;
        }
        let script = self.scripts.get(name);
        let command = script.text().or(script.get("shell").text()).cloned();
        if let Some(command) = command.or_else(|| one_command(script.get("cmd"))) {
            self.add(name, &command, args, !command.contains("{args"));
        }
        let steps = script.get("composite");
        // Unless a step says where the arguments go, each step gets them.
        let passes_args = !steps.texts().any(|step| step.contains("{args"));
        for step in steps.texts() {
            let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
            if first == name || self.scripts.get(first).is_absent() {
                self.add(name, step, args, passes_args);
                continue;
            }
            let words = shlex::split(rest).unwrap_or_default();
            let own = words.iter().filter(|it| !it.starts_with("{args"));
            let own = own.map(|word| Arg::decoded(word, &part_of(step, first).place()));
            let passed = args.iter().filter(|_| passes_args || rest.contains("{args")).cloned();
            self.run_with_hooks(first, &own.chain(passed).collect::<Vec<_>>());
        }
        self.run.budget.leave();
    }

    fn add(&mut self, name: &str, command: &Text, args: &[Arg], appends_args: bool) {
        let values = placeholders(command, "{", "}").filter_map(|(span, inside)| {
            let (key, default) = inside.split_once(':').unwrap_or((inside, ""));
            match key {
                "args" => Some((span, if args.is_empty() { default } else { "\"$@\"" })),
                "pdm" => Some((span, "pdm")),
                _ => None,
            }
        });
        let script = replaced(command, values);
        let mut callee = Callee::new(format!("the script `{name}`"), script, self.run.invocation);
        callee.call.args = args.to_vec();
        // `_` holds the settings that all scripts share.
        for settings in [self.scripts.get("_"), self.scripts.get(name)] {
            for (variable, value) in settings.get("env").text_entries() {
                callee.call.environment.set(variable, &value.replace('$', "\0"));
            }
            if let Some(folder) = settings.get("working_dir").as_str() {
                callee = callee.in_folder(&paths::join(self.folder, folder));
            }
        }
        self.run.add(callee.with_args(if appends_args { args } else { &[] }));
    }
}

/// A `cmd` is a line of words, or a list of them.
fn one_command(words: &Data) -> Option<Text> {
    let Data::List(_) = words else { return words.text().cloned() };
    let mut command = Text::empty(words.texts().next()?.place());
    for word in words.texts() {
        if !command.is_empty() {
            append(&mut command, " ");
        }
        match shlex::try_quote(word).ok()? {
            quoted if quoted != word.as_str() && !word.starts_with('{') => {
                command.push_decoded(&quoted, word.place().span)
            }
            _ => command.push_text(word),
        }
    }
    Some(command)
}
