//! The command line of lefthook.

use crate::repo::{LefthookConfig, Reader};
use crate::shell::{Grammar, Invocation, Options};

const GRAMMAR: Grammar = Grammar::new(&[
    "--job", "--jobs", "--tag", "--command", "--commands", "--exclude", "--file", "--colors",
]);

pub(crate) struct Lefthook<'a> {
    invocation: &'a Invocation,
    pub(crate) options: Options,
}

impl<'a> Lefthook<'a> {
    pub(crate) fn read(invocation: &'a Invocation) -> Option<Self> {
        let is_lefthook = invocation.program()? == "lefthook";
        is_lefthook.then(|| Self { invocation, options: GRAMMAR.read(invocation.args()) })
    }

    /// The hook that it runs.
    pub(crate) fn hook(&self) -> Option<&str> {
        let is_off = matches!(self.invocation.environment.get("LEFTHOOK"), Some("0" | "false"));
        self.options.operand(1).filter(|_| self.options.operand(0) == Some("run") && !is_off)
    }

    pub(crate) fn config(&self, repo: &Reader<'_>) -> LefthookConfig {
        repo.lefthook_config(self.invocation.environment.get("LEFTHOOK_CONFIG"))
    }
}
