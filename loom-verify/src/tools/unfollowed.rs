//! The task runners whose files are not read.

use crate::repo::Reader;
use crate::shell::Invocation;

/// Each one's command words, and the files that show that a project uses it.
const RUNNERS: &[(&[&str], &[&str])] = &[
    (&["cargo", "make"], &["Makefile.toml"]),
    (&["makers"], &["Makefile.toml"]),
    (&["doit"], &["dodo.py"]),
    (&["earthly"], &["Earthfile"]),
    (&["grunt"], &["Gruntfile.js", "Gruntfile.cjs"]),
    (&["gulp"], &["gulpfile.js", "gulpfile.mjs", "gulpfile.ts"]),
    (&["inv"], &["tasks.py", "tasks/__init__.py"]),
    (&["invoke"], &["tasks.py", "tasks/__init__.py"]),
    (&["jake"], &["Jakefile", "Jakefile.js"]),
    (&["lage"], &["lage.config.js"]),
    (&["mage"], &["magefile.go", "Magefile.go", "magefiles/magefile.go"]),
    (&["mask"], &["maskfile.md"]),
    (&["moon"], &[".moon/workspace.yml"]),
    (&["pixi", "run"], &["pixi.toml", "pixi.lock"]),
    (&["rake"], &["Rakefile", "rakefile"]),
    (&["rush"], &["rush.json"]),
    // taskipy, where there is no Taskfile.
    (&["task"], &["pyproject.toml"]),
    (&["wireit"], &["package.json"]),
];
const QUERIES: &[&str] =
    &["-h", "--help", "--version", "-l", "--list", "-T", "--tasks", "--dry-run"];

/// A clause that says so, if `invocation` is of such a runner.
pub(super) fn reason(invocation: &Invocation, repo: &Reader<'_>) -> Option<String> {
    let (program, args) = (invocation.program()?, invocation.args());
    // rustup's `+toolchain` may come before a subcommand.
    let subcommand = args.iter().find(|arg| !arg.text.starts_with('+'));
    let (words, files) = RUNNERS.iter().find(|(words, _)| {
        words[0] == program
            && (words.len() == 1 || subcommand.is_some_and(|it| it.is_any(&words[1..])))
    })?;
    let folder =
        invocation.folder.as_deref().filter(|_| !args.iter().any(|it| it.is_any(QUERIES)))?;
    let path = files.iter().find_map(|name| Some(repo.nearest_with(folder, name)?.join(name)))?;
    if program == "task" {
        repo.read(&path).filter(|file| file.text().contains("tool.taskipy"))?;
    }
    Some(format!(
        "`{}` runs tasks from `{}`, which are not followed",
        words.join(" "),
        repo.display(&path)
    ))
}
