//! Composer: what it installs, and the scripts that it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MANIFEST, PACKAGIST, PHP};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Callee, Environment, Invocation, Wrapped};
use crate::source::{Span, Text};
use crate::tools::tasks::replaced;
use crate::tools::{
    CommandLine, Context, Fetch, Grammar, Install, Lock, MissingName, Options, Recipe, Resource,
    ToolNeed, Unfrozen, Wanted,
};

const GRAMMAR: Grammar = Grammar::new(&["-d", "--working-dir", "--timeout"]);
const LOCKFILE: &str = "composer.lock";
const ARCHIVES: [&str; 2] = ["api.github.com", "codeload.github.com"];
const INSTALL_EVENTS: &[&str] =
    &["pre-install-cmd", "pre-autoload-dump", "post-autoload-dump", "post-install-cmd"];
/// They come before a script of the same name.
const SUBCOMMANDS: &[&str] = &[
    "about", "archive", "audit", "browse", "bump", "check-platform-reqs", "clear-cache", "config",
    "create-project", "depends", "diagnose", "dump-autoload", "exec", "fund", "global", "help",
    "i", "init", "install", "licenses", "list", "outdated", "prohibits", "reinstall", "remove",
    "require", "run", "run-script", "search", "show", "status", "suggests", "u", "update",
    "validate", "why",
];

pub(super) struct Composer {
    options: Options,
    /// It never looks in the folders above.
    folder: Option<PathBuf>,
}

impl Composer {
    pub(super) fn read(args: &[Arg], invocation: &Invocation) -> Self {
        let options = GRAMMAR.read(args);
        Self { folder: options.folder(&["-d", "--working-dir"], invocation), options }
    }

    fn manifest(&self, repo: &Reader<'_>) -> Option<Arc<Data>> {
        repo.parsed(&self.folder.as_ref()?.join(MANIFEST))
    }

    /// The script that it is asked for, and that script's arguments.
    fn script(&self) -> Option<(&Arg, &[Arg])> {
        match self.options.operand(0)? {
            "run" | "run-script" => self.options.operands[1..].split_first(),
            name if SUBCOMMANDS.contains(&name) => None,
            _ => self.options.operands.split_first(),
        }
    }

    fn callees(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
        let (names, args) = match self.script() {
            Some((name, args)) => (vec![name.known()?], args),
            None if self.installs() && !self.options.has(&["--no-scripts"]) => {
                (INSTALL_EVENTS.to_vec(), &[][..])
            }
            None => return None,
        };
        let (manifest, folder) = (self.manifest(repo)?, self.folder.as_deref()?);
        let mut environment = with_programs(&invocation.environment, folder);
        let mut callees = Vec::new();
        let lines = |name| manifest.get("scripts").get(name).texts().map(move |it| (name, it));
        for (name, line) in names.into_iter().flat_map(lines) {
            let assignment = line.strip_prefix("@putenv ").and_then(|it| it.split_once('='));
            if let Some((variable, value)) = assignment {
                environment.set(variable, value);
            } else if let Some(script) = as_shell(line) {
                let callee = Callee::new(format!("the script `{name}`"), script, invocation)
                    .in_folder(folder);
                callees.push(callee.with_environment(environment.clone()).with_args(args));
            }
        }
        Some(callees)
    }

    fn installs(&self) -> bool {
        matches!(self.options.operand(0), Some("install" | "i"))
    }

    fn install(&self, folder: &Path, cx: &Context<'_>) -> Install {
        let (project, lockfile) = (PHP.at(folder), folder.join(LOCKFILE));
        let development =
            (!self.options.has(&["--no-dev"])).then(|| Resource::DevPackages(project.clone()));
        let writes_lock = !cx.repo.worktree_has(&lockfile)
            && self.manifest(cx.repo).is_some_and(|it| keeps_lockfile(&it));
        Install {
            folders: vec![project.install_folder()],
            provides: [Resource::Packages(project)].into_iter().chain(development).collect(),
            lock: writes_lock.then_some(Lock::Creates(lockfile)),
            unfrozen: (!self.installs() && !writes_lock).then_some(Unfrozen::ByDesign),
            ..Install::default()
        }
    }
}

impl CommandLine for Composer {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        match (self.options.operand(0), &self.folder) {
            (Some("exec"), Some(folder)) => {
                let wrapped = Wrapped::new(self.options.operands[1..].to_vec(), invocation);
                let environment = with_programs(&invocation.environment, folder);
                Some(Wrapped { environment, ..wrapped }).into()
            }
            _ => self.callees(invocation, repo).into(),
        }
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let folder = self.folder.as_deref().unwrap_or(cx.repo.top());
        let fetch = match self.options.operand(0).filter(|_| !cx.is_query()) {
            Some("install" | "i") if cx.repo.worktree_has(&folder.join(LOCKFILE)) => {
                Fetch::from(PACKAGIST)
            }
            Some("install" | "i" | "update" | "u" | "require") => cx.fetch(PACKAGIST),
            _ => return Vec::new(),
        };
        let fetch = fetch.with_hosts(ARCHIVES).unless_cached(Resource::Cache(PHP.at(folder)));
        let fetch = (!cx.variable_is_on("COMPOSER_DISABLE_NETWORK")).then_some(fetch);
        needs![fetch, (!self.options.has(&["--dry-run"])).then(|| self.install(folder, cx))]
    }

    fn missing(&self, _: &Invocation, repo: &Reader<'_>) -> Option<MissingName> {
        let (name, manifest) = (self.script()?.0, self.manifest(repo)?);
        let scripts = manifest.get("scripts").entries().iter().map(|(name, _)| name.as_str());
        let aliases =
            manifest.get("scripts-aliases").entries().iter().flat_map(|(_, it)| it.texts());
        let defined: Vec<&str> = scripts.chain(aliases.map(Text::as_str)).collect();
        let missing = MissingName::new(
            "script",
            name,
            defined.iter().copied(),
            vec![self.folder.as_ref()?.join(MANIFEST)],
        );
        // Without `run` the name may be a plug-in's command, or the start of a longer one.
        let is_script = self.options.operand(0) != name.known()
            || missing.meant.as_ref().is_some_and(|it| !it.starts_with(name.text.as_str()));
        (is_script && !defined.contains(&name.exact()?)).then_some(missing)
    }

    fn launches(&self) -> bool {
        true
    }
}

fn with_programs(environment: &Environment, folder: &Path) -> Environment {
    let mut environment = environment.clone();
    environment.prepend_to_path(&folder.join("vendor/bin"));
    environment
}

/// Nothing for a line that names a PHP class or method.
fn as_shell(line: &Text) -> Option<Text> {
    let program = match line.split(' ').next()? {
        word if word == line.as_str() && (word.contains("::") || word.contains('\\')) => {
            return None;
        }
        "@php" | "@composer" => "",
        word if word.starts_with('@') => "composer ",
        _ => return Some(line.clone()),
    };
    Some(replaced(line, [(Span::new(0, 1), program)]))
}

fn keeps_lockfile(manifest: &Data) -> bool {
    !matches!(manifest.at(&["config", "lock"]), Data::Flag(false))
}

pub(super) fn recipe(repo: &Reader<'_>, folder: &Path, _: &Wanted) -> Result<Recipe, String> {
    let manifest =
        repo.parsed::<Data>(&folder.join(MANIFEST)).ok_or("it has no readable `composer.json`")?;
    let plugins = manifest.at(&["config", "allow-plugins"]);
    let runs_code = plugins.is_true()
        || plugins.entries().iter().any(|(_, it)| it.is_true())
        || INSTALL_EVENTS.iter().any(|it| !manifest.at(&["scripts", it]).is_absent());
    let mut command = "composer install --no-interaction".to_owned();
    if !runs_code {
        command += " --no-scripts --no-plugins";
    }
    let (lockfile, is_committed) =
        (folder.join(LOCKFILE), |name| repo.is_committed(&folder.join(name)) == Some(true));
    // A new file in `git status` would block the stage.
    if !is_committed(LOCKFILE) && keeps_lockfile(&manifest) && repo.ignores(&lockfile) != Some(true)
    {
        // A stage may commit one, which then stays.
        command =
            format!("if test -e {LOCKFILE}; then {command}; else {command} && rm {LOCKFILE}; fi");
    }
    // Laravel answers no request, not even a test's, until it has a key.
    let needs_key = is_committed("artisan")
        && is_committed(".env.example")
        && repo.ignores(&folder.join(".env")) == Some(true);
    if needs_key {
        command += " && cp .env.example .env && php artisan key:generate";
    }
    let caveat = (!is_committed(LOCKFILE)).then(|| {
        "no `composer.lock` is committed, so stages may get different versions".to_owned()
    });
    Ok(Recipe { runs_code: runs_code || needs_key, caveat, ..Recipe::new(folder, command) })
}
