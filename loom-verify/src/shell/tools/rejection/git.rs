use super::{Rejection, is_slip};
use crate::shell::{Grammar, Invocation};

const LEADING: Grammar =
    Grammar::new(&["-C", "-c", "--git-dir", "--work-tree"]).stopping_at_operand();
const COMMON: &[&str] = &[
    "branch", "checkout", "clone", "commit", "config", "describe", "diff", "grep", "ls-files",
    "ls-tree", "rev-list", "rev-parse", "show", "stash", "status", "submodule",
];
/// The options that subcommands lack, though they look as if they had them.
const LACKING: &[(&[&str], &[&str])] = &[
    (&["status"], &["--exit-code", "--quiet", "-q", "--name-only", "--no-pager"]),
    (&["diff"], &["--porcelain", "--short", "--no-pager"]),
    (&["log", "show"], &["--porcelain", "--no-pager"]),
    (&["ls-files"], &["--name-only", "--quiet", "-q", "--exit-code"]),
];

pub(super) fn rejection(invocation: &Invocation) -> Option<Rejection> {
    let leading = LEADING.read(invocation.args());
    let (subcommand, args) = leading.operands.split_first()?;
    let name = subcommand.known()?;
    if is_slip(name, COMMON) && !name.ends_with(|last: char| last.is_ascii_digit()) {
        return Some(Rejection::no_subcommand("git", subcommand, COMMON));
    }
    let (_, lacking) = LACKING.iter().find(|(names, _)| names.contains(&name))?;
    let mut options = args.iter().take_while(|arg| arg.text.as_str() != "--");
    let option = options.find(|arg| arg.is_any(lacking))?;
    let rejection =
        Rejection::at(&option.place, format!("`git {name}` has no option `{}`", option.text));
    Some(match (name, option.text.as_str()) {
        (_, "--no-pager") => rejection.advising("put it before the subcommand"),
        ("status", _) => {
            rejection.advising("test for changes with `test -z \"$(git status --porcelain)\"`")
        }
        _ => rejection,
    })
}
