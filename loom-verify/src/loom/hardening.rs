//! The form that loom demands of an install in `provision`, from release 1.1 on.

use crate::shell::{Invocation, is_shell};

/// What must stand in front of a JS install.
pub(crate) const NPMRC_GUARD: &str = "test ! -e .npmrc && test ! -L .npmrc";
/// Wrappers that loom's own reading of a command sees through.
const SEEN_THROUGH: [&str; 7] = ["env", "timeout", "command", "exec", "nohup", "builtin", "time"];

/// A command that loom takes for an install, and what it finds wanting.
pub(crate) struct Unhardened {
    /// The options that are absent, repeated or undone.
    pub(crate) wanting: Vec<&'static str>,
    pub(crate) lacks_guard: bool,
}

/// The options that an install by `program` must have.
pub(crate) fn options(program: &str) -> &'static [&'static str] {
    match program {
        "bun" => &["--ignore-scripts", "--backend=copyfile", "--config=/dev/null"],
        "pnpm" => &["--ignore-scripts", "--ignore-pnpmfile"],
        "npm" | "yarn" => &["--ignore-scripts"],
        "uv" => &["--no-install-project"],
        _ => &[],
    }
}

impl Unhardened {
    /// loom looks for a trigger word anywhere before `--`.
    pub(crate) fn of(invocation: &Invocation, is_guarded: bool) -> Option<Self> {
        let all: Vec<&str> = invocation.args().iter().map(|arg| arg.text.as_str()).collect();
        let (words, passed_on) =
            all.split_at(all.iter().position(|word| *word == "--").unwrap_or(all.len()));
        let has = |triggers: &[&str]| words.iter().any(|word| triggers.contains(word));
        let program = invocation.program()?;
        let is_install = match program {
            "npm" => has(&["ci", "install", "i"]),
            "bun" | "pnpm" => has(&["install", "i"]),
            "yarn" => has(&["install"]) || words.iter().all(|word| word.starts_with('-')),
            "uv" => has(&["sync"]),
            _ => false,
        };
        let wanting: Vec<&str> = options(program)
            .iter()
            .copied()
            .filter(|it| !is_given_once(it, words, passed_on))
            .collect();
        let lacks_guard = program != "uv" && !is_guarded;
        (is_install && (lacks_guard || !wanting.is_empty()))
            .then_some(Self { wanting, lacks_guard })
    }
}

/// Whether loom's own reading of a command looks at what `wrapper` runs.
pub(crate) fn sees_through(wrapper: &Invocation) -> bool {
    wrapper.program().is_some_and(|name| SEEN_THROUGH.contains(&name) || is_shell(name))
}

/// Whether an entry that runs these commands starts with the guard.
pub(crate) fn starts_with_guard<'a>(mut commands: impl Iterator<Item = &'a Invocation>) -> bool {
    let mut operator = || match &commands.next()?.argv[..] {
        [test, not, operator, file]
            if [test, not, file].map(|it| it.text.as_str()) == ["test", "!", ".npmrc"] =>
        {
            operator.known()
        }
        _ => None,
    };
    matches!([operator(), operator()], [Some("-e"), Some("-L")] | [Some("-L"), Some("-e")])
}

/// A value may be attached or be the next word. A switch takes none, and no `--no-` form.
fn is_given_once(option: &str, words: &[&str], passed_on: &[&str]) -> bool {
    let (name, value) =
        option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let negated = format!("--no-{}", name.trim_start_matches('-'));
    let names_it =
        |word: &&str| word.split('=').next().is_some_and(|head| head == name || head == negated);
    let is_right = words.contains(&option)
        || value.is_some_and(|value| words.windows(2).any(|it| it == [name, value]));
    is_right && words.iter().chain(passed_on).copied().filter(names_it).count() == 1
}
