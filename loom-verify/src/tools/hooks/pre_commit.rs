//! pre-commit, and prek, which takes the same command line and config, or that config in TOML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{HookManager, cloning};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Callee, Invocation};
use crate::source::{Span, Text};
use crate::tools::cargo::CRATES;
use crate::tools::go::GO_PROXY;
use crate::tools::js::NPM;
use crate::tools::python::PYPI;
use crate::tools::ruby::RUBYGEMS;
use crate::tools::tasks::{UNKNOWN_WORD, append};
use crate::tools::{
    CommandLine, Context, Fetch, Grammar, Options, Purpose, Registry, Resource, ToolNeed,
};

const REGISTRIES: [(&str, Registry); 5] =
    [("python", PYPI), ("node", NPM), ("golang", GO_PROXY), ("rust", CRATES), ("ruby", RUBYGEMS)];

const GRAMMAR: Grammar = Grammar::new(&[
    "-c", "--config", "--hook-stage", "--stage", "-t", "--hook-type", "--hook-dir", "--color",
    "--from-ref", "--to-ref", "-s", "--source", "-o", "--origin", "--files",
    "--commit-msg-filename", "--script-version", "--skip",
]);

pub(super) struct PreCommit {
    manager: HookManager,
    options: Options,
    config: Option<PathBuf>,
    /// The hooks that it is told to leave out.
    skipped: Vec<String>,
}

impl CommandLine for PreCommit {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        callees(self, invocation, repo).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let mut needs: Vec<ToolNeed> = needs![fetches(self, cx)];
        if self.subcommand() == "install" {
            let names = self.options.values(&["-t", "--hook-type"]).map(|it| it.text.to_string());
            needs.extend(self.manager.installing(names.collect()));
        } else if self.prepares_all() {
            needs.push(ToolNeed::Repository { writes: false });
        }
        needs
    }
}

impl PreCommit {
    pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let options =
            GRAMMAR.read(invocation.args()).unless(&["-h", "--help", "-V", "--version"])?;
        let is_prek = invocation.program() == Some("prek");
        let manager = if is_prek { HookManager::Prek } else { HookManager::PreCommit };
        // It moves to the repository's top first, unless a relative file is named from elsewhere.
        let config = match options.value(&["-c", "--config"]) {
            Some(path) => path.known().and_then(|it| invocation.resolve(it)),
            None => manager.config(repo),
        };
        let listed =
            ["SKIP", "PREK_SKIP"].into_iter().filter_map(|it| invocation.environment.get(it));
        let skipped = listed.chain(options.texts(&["--skip"])).flat_map(|it| it.split(','));
        let skipped = skipped.map(|it| it.trim().to_owned()).collect();
        Some(Self { manager, options, config, skipped })
    }

    fn subcommand(&self) -> &str {
        self.options.operands.first().map_or("run", |word| &word.text)
    }

    /// Whether it builds the environment of every hook.
    fn prepares_all(&self) -> bool {
        matches!(self.subcommand(), "install-hooks" | "prepare-hooks")
            || self.options.has(&["--install-hooks", "--prepare-hooks"])
    }

    fn runs_hooks(&self) -> bool {
        matches!(self.subcommand(), "run" | "hook-impl")
    }

    fn config(&self, repo: &Reader<'_>) -> Option<Arc<Data>> {
        repo.parsed(self.config.as_ref()?)
    }

    /// Whether this run starts `hook`, given files that it applies to.
    fn runs(&self, hook: &Data, config: &Data) -> bool {
        let stage = self.options.value(&["--hook-stage", "--stage", "--hook-type"]);
        // Stages once went without their `pre-`.
        let stage = stage.and_then(Arg::known).unwrap_or("commit").trim_start_matches("pre-");
        let own = Some(hook.get("stages")).filter(|it| it.texts().next().is_some());
        let mut stages = own.unwrap_or(config.get("default_stages")).texts().peekable();
        let is_called =
            |name: &str| ["id", "alias"].iter().any(|it| hook.get(it).as_str() == Some(name));
        self.runs_hooks()
            && (stages.peek().is_none() || stages.any(|it| it.trim_start_matches("pre-") == stage))
            && self.options.operand(1).filter(|_| self.names_a_hook()).is_none_or(is_called)
            && !self.skipped.iter().any(|name| is_called(name))
    }

    /// An operand after `--files` is one more file.
    fn names_a_hook(&self) -> bool {
        let is_before_files = |operand: &Arg| {
            let files = self.options.flag(&["--files"]);
            files.is_none_or(|files| operand.place.span.start < files.place.span.start)
        };
        self.subcommand() == "run" && self.options.operands.get(1).is_some_and(is_before_files)
    }
}

/// Whether `install` writes the hook `name` unasked.
pub(super) fn installs_by_default(config: &Path, name: &str, repo: &Reader<'_>) -> bool {
    repo.parsed::<Data>(config).is_some_and(|config| {
        let mut listed = config.get("default_install_hook_types").texts().peekable();
        if listed.peek().is_none() {
            name == "pre-commit"
        } else {
            listed.any(|it| it.as_str() == name)
        }
    })
}

fn hooks(config: &Data) -> impl Iterator<Item = &Data> {
    let hooks = config.get("repos").items().iter().flat_map(|it| it.get("hooks").items());
    hooks.filter(|hook| hook.get("id").text().is_some())
}

fn callees(command: &PreCommit, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let config = command.config(repo)?;
    let hooks = hooks(&config).filter(|hook| command.runs(hook, &config));
    let run = |hook: &Data| {
        let description = format!("the hook `{}`", hook.get("id").text()?);
        Some(Callee::new(description, script(hook)?, invocation).in_folder(repo.top()))
    };
    Some(hooks.filter_map(run).collect())
}

/// A remote hook mostly leaves its entry to its own repository, and any other language runs the
/// entry from an environment of its own.
fn script(hook: &Data) -> Option<Text> {
    let entry = hook.get("entry").text()?;
    let mut script = Text::empty(entry.place());
    match hook.get("language").as_str()?.trim_start_matches("unsupported_") {
        "system" | "unsupported" => {}
        "script" => script.push_decoded("./", entry.span_of(Span::empty(0))),
        _ => return None,
    }
    script.push_slice(entry, Span::new(0, entry.trim_end().len()));
    for arg in hook.get("args").texts() {
        append(&mut script, &format!(" {}", shlex::try_quote(arg).ok()?));
    }
    if hook.get("pass_filenames").present().is_none_or(Data::is_true) {
        append(&mut script, &format!(" {UNKNOWN_WORD}"));
    }
    Some(script)
}

fn fetches(command: &PreCommit, cx: &Context<'_>) -> Option<Vec<Fetch>> {
    let installs_all = command.prepares_all();
    if matches!(command.subcommand(), "autoupdate" | "auto-update" | "update") {
        return Some(vec![repositories(&*command.config(cx.repo)?)]);
    }
    let config = (installs_all || command.runs_hooks()).then(|| command.config(cx.repo))??;
    // A remote hook's language stands in its own repository, and is mostly Python.
    let clones = repositories(&config)
        .sometimes(cx.registries.hosts(PYPI, Purpose::Everything))
        .unless_cached(Resource::Tool("the repositories of pre-commit".into()));
    let chosen = hooks(&config).filter(|it| installs_all || command.runs(it, &config));
    let environments = chosen.filter_map(|it| environment(cx, it));
    Some([clones].into_iter().chain(environments).collect())
}

/// Each is cloned, even if none of its hooks is to run.
fn repositories(config: &Data) -> Fetch {
    let urls = config.get("repos").items().iter().filter_map(|it| it.get("repo").text());
    cloning(
        "its hook repositories",
        urls.filter(|it| !matches!(it.as_str(), "local" | "meta" | "builtin")),
    )
}

/// A Python environment needs the registry even with nothing to install.
fn environment(cx: &Context<'_>, hook: &Data) -> Option<Fetch> {
    let language = hook.get("language").text()?;
    let (name, registry) = REGISTRIES.into_iter().find(|(name, _)| *name == language.as_str())?;
    let cache =
        Resource::Tool(format!("the {name} environment of the hook {}", hook.get("id").text()?));
    let fetch = cx.fetch(registry).chosen_at([language.place()]);
    (name == "python" || hook.get("additional_dependencies").texts().next().is_some())
        .then(|| fetch.unless_cached(cache))
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    const CONFIG: &str = "
default_stages: [commit]
repos:
  - repo: https://example.com/hooks
    hooks: [{id: remote}]
  - repo: local
    hooks:
      - {id: a, language: system, entry: npx a, args: [b c], pass_filenames: false}
      - {id: b, language: script, entry: tools/b.sh}
      - {id: c, language: python, entry: c}
      - {id: d, language: system, entry: d, stages: [commit-msg], pass_filenames: false}
";

    #[test]
    fn the_stage_and_the_id_choose_the_hooks() {
        let both = ["npx a 'b c'", "./tools/b.sh ${UNKNOWN}"];
        check_callees(
            &[(".pre-commit-config.yaml", CONFIG)],
            &[
                ("pre-commit", &both),
                ("pre-commit run --files x y", &both),
                ("pre_commit run a -a", &both[..1]),
                ("pre-commit hook-impl --hook-type=commit-msg -- file", &["d"]),
                ("pre-commit install", &[]),
            ],
        );
    }
}
