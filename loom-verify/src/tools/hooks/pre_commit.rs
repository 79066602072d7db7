//! pre-commit, and prek, which takes the same command line and config, or that config in TOML.

use std::path::Path;
use std::sync::Arc;

use super::{HookManager, cloning};
use crate::repo::{Data, FileFormat, Reader};
use crate::shell::{Arg, Behaviour, Callee, Invocation};
use crate::source::{SourceFile, Span, Text};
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
    invocation: Invocation,
    options: Options,
}

impl CommandLine for PreCommit {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        callees(self, invocation, repo).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let mut needs: Vec<ToolNeed> =
            fetches(self, cx).into_iter().flatten().map(ToolNeed::from).collect();
        if self.subcommand() == "install" {
            let names = self.options.values(&["-t", "--hook-type"]).map(|it| it.text.to_string());
            needs.extend(self.manager().installing(names.collect()));
        } else if self.prepares_all() {
            needs.push(ToolNeed::Repository { writes: false });
        }
        needs
    }
}

impl PreCommit {
    pub(super) fn read(invocation: &Invocation) -> Option<Self> {
        let options = GRAMMAR.read(invocation.args());
        (!options.has(&["-h", "--help", "-V", "--version"]))
            .then(|| Self { invocation: invocation.clone(), options })
    }

    fn subcommand(&self) -> &str {
        self.options.operands.first().map_or("run", |word| &word.text)
    }

    fn manager(&self) -> HookManager {
        if self.invocation.program() == Some("prek") {
            HookManager::Prek
        } else {
            HookManager::PreCommit
        }
    }

    /// Whether it builds the environment of every hook.
    fn prepares_all(&self) -> bool {
        matches!(self.subcommand(), "install-hooks" | "prepare-hooks")
            || self.options.has(&["--install-hooks", "--prepare-hooks"])
    }

    fn runs_hooks(&self) -> bool {
        matches!(self.subcommand(), "run" | "hook-impl")
    }

    /// It moves to the repository's top first, unless a relative file is named from elsewhere.
    fn config(&self, repo: &Reader<'_>) -> Option<Arc<PreCommitConfig>> {
        repo.parsed(&match self.options.value(&["-c", "--config"]) {
            Some(path) => self.invocation.resolve(path.known()?)?,
            None => self.manager().config(repo)?,
        })
    }

    /// Whether this run starts `hook`, given files that it applies to.
    fn runs(&self, hook: &PreCommitHook) -> bool {
        let stage = self.options.value(&["--hook-stage", "--stage", "--hook-type"]);
        let named = self.options.operand(1).filter(|_| self.names_a_hook());
        let listed =
            ["SKIP", "PREK_SKIP"].into_iter().filter_map(|it| self.invocation.environment.get(it));
        let mut skipped =
            listed.chain(self.options.texts(&["--skip"])).flat_map(|it| it.split(','));
        self.runs_hooks()
            && hook.runs_at(stage.and_then(Arg::known).unwrap_or("pre-commit"))
            && named.is_none_or(|name| hook.is_called(name))
            && !skipped.any(|name| hook.is_called(name.trim()))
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
    repo.parsed::<PreCommitConfig>(config).is_some_and(|it| match &it.hook_types[..] {
        [] => name == "pre-commit",
        listed => listed.iter().any(|it| it.as_str() == name),
    })
}

struct PreCommitConfig {
    /// Its `default_install_hook_types`.
    hook_types: Vec<Text>,
    repos: Vec<PreCommitRepo>,
}

struct PreCommitRepo {
    /// Where it is cloned from. Nothing for `local` hooks and for the tool's own.
    url: Option<Text>,
    hooks: Vec<PreCommitHook>,
}

struct PreCommitHook {
    id: Text,
    alias: Option<Text>,
    /// A remote hook mostly leaves this and the language to its own repository.
    entry: Option<Text>,
    language: Option<Text>,
    args: Vec<Text>,
    additional_dependencies: Vec<Text>,
    passes_filenames: bool,
    /// Empty if it runs at every stage.
    stages: Vec<Text>,
}

impl FileFormat for PreCommitConfig {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let config = Data::parse(file)?;
        let default_stages = config.get("default_stages");
        let read_repo = |repo: &Data| PreCommitRepo {
            url: repo
                .get("repo")
                .text()
                .filter(|it| !matches!(it.as_str(), "local" | "meta" | "builtin"))
                .cloned(),
            hooks: repo
                .get("hooks")
                .items()
                .iter()
                .filter_map(|it| PreCommitHook::read(it, default_stages))
                .collect(),
        };
        Ok(Self {
            hook_types: config.get("default_install_hook_types").texts().cloned().collect(),
            repos: config.get("repos").items().iter().map(read_repo).collect(),
        })
    }
}

impl PreCommitHook {
    fn read(hook: &Data, default_stages: &Data) -> Option<Self> {
        let text = |key| hook.get(key).text().cloned();
        let texts = |list: &Data| list.texts().cloned().collect();
        let stages = Some(hook.get("stages")).filter(|stages| stages.texts().next().is_some());
        let passes_filenames = hook.get("pass_filenames");
        Some(Self {
            id: text("id")?,
            alias: text("alias"),
            entry: text("entry"),
            language: text("language"),
            args: texts(hook.get("args")),
            additional_dependencies: texts(hook.get("additional_dependencies")),
            passes_filenames: passes_filenames.is_absent() || passes_filenames.is_true(),
            stages: texts(stages.unwrap_or(default_stages)),
        })
    }

    /// Stages once went without their `pre-`.
    fn runs_at(&self, stage: &str) -> bool {
        let is_stage =
            |it: &Text| it.trim_start_matches("pre-") == stage.trim_start_matches("pre-");
        self.stages.is_empty() || self.stages.iter().any(is_stage)
    }

    fn is_called(&self, name: &str) -> bool {
        self.id.as_str() == name || self.alias.as_deref() == Some(name)
    }
}

fn callees(command: &PreCommit, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let config = command.config(repo)?;
    let hooks = config.repos.iter().flat_map(|it| &it.hooks).filter(|hook| command.runs(hook));
    let run = |hook: &PreCommitHook| {
        let callee = Callee::new(format!("the hook `{}`", hook.id), script(hook)?, invocation);
        Some(callee.in_folder(repo.top()))
    };
    Some(hooks.filter_map(run).collect())
}

/// Any other language runs its entry from an environment of its own.
fn script(hook: &PreCommitHook) -> Option<Text> {
    let entry = hook.entry.as_ref()?;
    let mut script = Text::empty(entry.place());
    match hook.language.as_deref()?.trim_start_matches("unsupported_") {
        "system" | "unsupported" => {}
        "script" => script.push_decoded("./", entry.span_of(Span::empty(0))),
        _ => return None,
    }
    script.push_slice(entry, Span::new(0, entry.trim_end().len()));
    for arg in &hook.args {
        append(&mut script, &format!(" {}", shlex::try_quote(arg).ok()?));
    }
    if hook.passes_filenames {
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
    let hooks = config.repos.iter().flat_map(|repo| &repo.hooks);
    let environments =
        hooks.filter(|it| installs_all || command.runs(it)).filter_map(|it| environment(cx, it));
    Some([clones].into_iter().chain(environments).collect())
}

/// Each is cloned, even if none of its hooks is to run.
fn repositories(config: &PreCommitConfig) -> Fetch {
    cloning("its hook repositories", config.repos.iter().filter_map(|repo| repo.url.as_ref()))
}

/// A Python environment needs the registry even with nothing to install.
fn environment(cx: &Context<'_>, hook: &PreCommitHook) -> Option<Fetch> {
    let language = hook.language.as_ref()?;
    let (name, registry) = REGISTRIES.into_iter().find(|(name, _)| *name == language.as_str())?;
    let cache = Resource::Tool(format!("the {name} environment of the hook {}", hook.id));
    let fetch = cx.fetch(registry).chosen_at([language.place()]);
    (name == "python" || !hook.additional_dependencies.is_empty())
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
