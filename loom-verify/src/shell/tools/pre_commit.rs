//! The command line of pre-commit, and of prek, which takes the same.

use std::sync::Arc;

use crate::repo::{PreCommitConfig, PreCommitHook, Reader, paths};
use crate::shell::{Arg, Grammar, Invocation, Options};

const GRAMMAR: Grammar = Grammar::new(&[
    "-c", "--config", "--hook-stage", "--stage", "-t", "--hook-type", "--hook-dir", "--color",
    "--from-ref", "--to-ref", "-s", "--source", "-o", "--origin", "--files",
    "--commit-msg-filename", "--script-version",
]);

pub(crate) struct PreCommit<'a> {
    invocation: &'a Invocation,
    pub(crate) options: Options,
}

impl<'a> PreCommit<'a> {
    pub(crate) fn read(invocation: &'a Invocation) -> Option<Self> {
        let args = match (invocation.program()?, invocation.args()) {
            ("pre-commit" | "prek", args) => args,
            (python, [flag, module, args @ ..])
                if python.starts_with("python")
                    && (flag.known(), module.known()) == (Some("-m"), Some("pre_commit")) =>
            {
                args
            }
            _ => return None,
        };
        let options = GRAMMAR.read(args);
        (!options.has(&["-h", "--help", "-V", "--version"])).then_some(Self { invocation, options })
    }

    pub(crate) fn subcommand(&self) -> &str {
        self.options.operands.first().map_or("run", |word| &word.text)
    }

    pub(crate) fn runs_hooks(&self) -> bool {
        matches!(self.subcommand(), "run" | "hook-impl")
    }

    /// It moves to the repository's top first, unless a relative file is named from elsewhere.
    pub(crate) fn config(&self, repo: &Reader<'_>) -> Option<Arc<PreCommitConfig>> {
        repo.parsed(&match self.options.value(&["-c", "--config"]) {
            Some(path) => self.invocation.resolve(path.known()?)?,
            None => paths::join(repo.top(), ".pre-commit-config.yaml"),
        })
    }

    /// Whether this run starts `hook`, given files that it applies to.
    pub(crate) fn runs(&self, hook: &PreCommitHook) -> bool {
        let stage = self.options.value(&["--hook-stage", "--stage", "--hook-type"]);
        let named = self.options.operand(1).filter(|_| self.names_a_hook());
        let mut skipped = self.invocation.environment.get("SKIP").unwrap_or_default().split(',');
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
