//! The tasks of lint-staged. A stage may touch any file, so every glob counts as matched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::repo::{Data, Reader};
use crate::shell::{Callee, Invocation};
use crate::source::{SourceFile, Span, Text};
use crate::tools::Grammar;
use crate::tools::js::{MANIFEST, with_node_binaries};
use crate::tools::tasks::{UNKNOWN_WORD, append, replaced};

const GRAMMAR: Grammar =
    Grammar::new(&["-c", "--config", "--cwd", "--diff", "--diff-filter", "--max-arg-length"]);
const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];

pub(super) fn callees(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = GRAMMAR.read(invocation.args()).unless(&["-h", "--help", "-V", "--version"])?;
    let folder = options.folder(&["--cwd"], invocation)?;
    let configs = match options.value(&["-c", "--config"]) {
        Some(path) => BTreeMap::from([(folder, tasks(&invocation.resolve(path.known()?)?, repo)?)]),
        None => discover(&folder, repo),
    };
    let run = |(folder, tasks): (PathBuf, Vec<Text>)| {
        let callees = tasks.into_iter().map(|task| Callee::new("a task", task, invocation));
        callees.map(move |callee| with_node_binaries(callee.in_folder(&folder)))
    };
    Some(configs.into_iter().flat_map(run).collect())
}

/// The tasks of each folder at or below `folder`, or else of the nearest one above it.
fn discover(folder: &Path, repo: &Reader<'_>) -> BTreeMap<PathBuf, Vec<Text>> {
    let files = repo.files_under(repo.top());
    let paths = files.filter(|path| is_config(path)).map(|path| repo.top().join(path));
    let configs =
        paths.filter_map(|path| Some((path.parent()?.to_path_buf(), tasks(&path, repo)?)));
    let mut configs: BTreeMap<PathBuf, Vec<Text>> = configs.collect();
    let nearest = folder.ancestors().find(|above| configs.contains_key(*above));
    configs.retain(|at, _| at.starts_with(folder) || Some(at.as_path()) == nearest);
    configs
}

fn is_config(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_named = name == MANIFEST
        || name.starts_with(".lintstagedrc")
        || name.starts_with("lint-staged.config.");
    is_named && !path.split('/').any(|folder| matches!(folder, "node_modules" | "fixtures"))
}

fn tasks(path: &Path, repo: &Reader<'_>) -> Option<Vec<Text>> {
    if path.ends_with(MANIFEST) {
        let manifest = repo.package_json(path.parent()?)?;
        return Some(manifest.field("lint-staged")).filter(|it| !it.is_absent()).map(tasks_of);
    }
    if SCRIPT_EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref())) {
        return Some(command_strings(&repo.read(path)?));
    }
    Some(tasks_of(&*repo.parsed::<Data>(path)?))
}

fn tasks_of(config: &Data) -> Vec<Text> {
    let groups = config.entries().iter().flat_map(|(_, it)| {
        [it].into_iter().chain(it.items().iter().filter(|it| it.text().is_none()))
    });
    let with_files = |task: &Text| {
        let mut task = task.clone();
        append(&mut task, &format!(" {UNKNOWN_WORD}"));
        task
    };
    groups.flat_map(Data::texts).map(with_files).collect()
}

/// A comment or a string. A template's `${...}` may hold templates of its own, one level deep.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let strings = r#"'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*""#;
    Regex::new(&format!(r"//.*|/\*(?s:.*?)\*/|{strings}|`(?:{SUBSTITUTION}|\\.|[^\\`])*`")).ok()
});
static ESCAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"{SUBSTITUTION}|\\.")).ok());
const SUBSTITUTION: &str = r"\$\{(?:\{[^{}]*\}|[^{}])*\}";

/// The string literals that stand where a value is given or returned.
pub(super) fn command_strings(file: &Arc<SourceFile>) -> Vec<Text> {
    let (code, mut commands) = (file.text(), Vec::new());
    // The code so far, without its comments and the insides of its strings.
    let (mut before, mut copied) = (String::new(), 0);
    for token in TOKEN.iter().flat_map(|pattern| pattern.find_iter(code)) {
        before += &code[copied..token.start()];
        copied = token.end();
        if !token.as_str().starts_with('/') {
            if is_value(before.trim_end(), code[token.end()..].trim_start()) {
                let inside = Span::new(token.start() + 1, token.end() - 1);
                commands.push(decoded(&Text::verbatim(file.place(inside))));
            }
            before += "''";
        }
    }
    commands
        .retain(|command| command.starts_with(char::is_alphabetic) || command.starts_with("./"));
    commands
}

/// Rules out keys, imports and the arguments of calls.
fn is_value(before: &str, after: &str) -> bool {
    let is_key = after.starts_with(':') && !before.ends_with('?');
    let is_given =
        [":", "[", ",", "?", "=>", "=", "return", ".push("].iter().any(|it| before.ends_with(it));
    let is_argument = before.ends_with(',') && after.starts_with(')');
    is_given && !is_key && !is_argument && !before.ends_with("==")
}

fn decoded(literal: &Text) -> Text {
    let escapes = ESCAPE.iter().flat_map(|pattern| pattern.find_iter(literal));
    let value = |escape: regex::Match<'_>| {
        escape.as_str().strip_prefix('\\').unwrap_or(UNKNOWN_WORD).to_owned()
    };
    replaced(literal, escapes.map(|escape| (escape.range().into(), value(escape))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::tests::check_callees;

    #[test]
    fn only_values_are_commands() {
        let code = r#"
            import path from 'node:path'; // don't: 'npx no'
            const lint = (files) => `next lint ${files.map((f) => `"${f}"`).join(' ')}`;
            export default {
              '**/*.ts': [lint, /* 'npx no', */ "echo \"a\"", 'npx b'],
              'src/*.md': (files) => (match(files, 'docs').length ? 'c' : []),
            };"#;
        let commands = command_strings(&SourceFile::new("a.js", code));
        let commands: Vec<&str> = commands.iter().map(Text::as_str).collect();
        assert_eq!(commands, ["next lint ${UNKNOWN}", "echo \"a\"", "npx b", "c"]);
    }

    #[test]
    fn each_config_runs_in_its_own_folder() {
        let (a, b, c) = ("a ${UNKNOWN}", "b ${UNKNOWN}", "api: c ${UNKNOWN}");
        check_callees(
            &[
                ("package.json", r#"{"lint-staged": {"*.js": ["a", "b"]}}"#),
                ("api/.lintstagedrc", "{\n\t\"*.py\": \"c\"\n}"),
                ("ui/package.json", "{}"),
                ("ui/lint-staged.config.mjs", "export default {'*.ts': () => 'd'}"),
            ],
            &[
                ("lint-staged", &[a, b, c, "ui: d"]),
                ("lint-staged --cwd api", &[c]),
                ("lint-staged -c ui/lint-staged.config.mjs", &["d"]),
            ],
        );
    }
}
