//! Tools that run several scripts of one package.

use super::scripts::Scripts;
use crate::repo::Reader;
use crate::shell::{Arg, Callee, Invocation};
use crate::tools::Grammar;
use crate::tools::tasks::for_shell;

const RUN_ALL: Grammar = Grammar::new(&["--max-parallel", "--npm-path"]);
const CONCURRENTLY: Grammar = Grammar::new(&[
    "-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-l", "--prefix-length", "-m",
    "--max-processes", "-s", "--success", "-t", "--timestamp-format", "--name-separator",
    "--restart-tries", "--restart-after", "--kill-signal", "--hide", "--default-input-target",
]);

pub(super) fn run_all(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = RUN_ALL.read(invocation.args());
    let scripts = Scripts::nearest(invocation, repo)?;
    let tasks = options.around_dashes().0.iter();
    let patterns = tasks.filter_map(|task| task.text.split_whitespace().next());
    let names = patterns.flat_map(|pattern| scripts.matching(pattern));
    Some(names.flat_map(|name| scripts.with_pre_and_post(name, &[])).collect())
}

pub(super) fn concurrently(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let run = |command: &Arg| match script_shorthand(&command.text) {
        Some(pattern) => scripts_like(pattern, invocation, repo).unwrap_or_default(),
        None => vec![Callee::new("a shell command", for_shell(&command.text), invocation)],
    };
    Some(CONCURRENTLY.read(invocation.args()).operands.iter().flat_map(run).collect())
}

/// The script's name in `npm:lint`.
fn script_shorthand(command: &str) -> Option<&str> {
    let (runner, name) = command.split_whitespace().next()?.split_once(':')?;
    matches!(runner, "npm" | "pnpm" | "yarn" | "bun" | "node").then_some(name)
}

/// A `*` stands for any text, and `(!x)` leaves out the names that hold `x`.
fn scripts_like(pattern: &str, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let scripts = Scripts::nearest(invocation, repo)?;
    let (pattern, omitted) = pattern.split_once("(!").unwrap_or((pattern, ")"));
    let omitted = omitted.trim_end_matches(')').split_terminator('|');
    let pattern = glob::Pattern::new(pattern).ok()?;
    let is_named =
        |name: &&str| pattern.matches(name) && !omitted.clone().any(|it| name.contains(it));
    let names = scripts.names().filter(is_named);
    Some(names.flat_map(|name| scripts.with_pre_and_post(name, &[])).collect())
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    #[test]
    fn runners_find_scripts_by_name_and_pattern() {
        let manifest =
            r#"{"scripts": {"lint:js": "js", "lint:js:fix": "fix", "prex": "pre", "x": "x"}}"#;
        check_callees(
            &[("package.json", manifest)],
            &[
                ("node --run x -- -u", &["x -u"]),
                ("node x.js --run x", &[]),
                ("run-s lint:* x", &["js", "pre", "x"]),
                ("npm-run-all --max-parallel 2 -p lint:**", &["js", "fix"]),
                ("concurrently -n a,b npm:lint:*(!fix) tsc", &["js", "tsc"]),
            ],
        );
    }
}
