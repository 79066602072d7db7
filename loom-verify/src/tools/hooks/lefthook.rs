//! lefthook, whose settings are merged from several files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{HookManager, cloning};
use crate::repo::{Data, Reader, STAGE_BRANCH, paths};
use crate::shell::{Behaviour, Callee, Environment, Invocation};
use crate::source::{Span, Text};
use crate::tools::tasks::{UNKNOWN_WORD, replaced};
use crate::tools::{CommandLine, Context, Grammar, Options, ToolNeed};

pub(super) const GRAMMAR: Grammar = Grammar::new(&[
    "--job", "--jobs", "--tag", "--command", "--commands", "--exclude", "--file", "--colors",
]);

pub(super) struct Lefthook(pub(super) Options);

impl CommandLine for Lefthook {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        callees(self, invocation, repo).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if self.hook(cx.invocation).is_none() && self.0.operand(0) != Some("install") {
            return Vec::new();
        }
        let files = config_files(cx.repo, &cx.invocation.environment);
        let remotes = Merged::of(&files).get("remotes").items();
        let urls = remotes.iter().filter_map(|(_, remote)| remote.get("git_url").text());
        let mut needs = vec![cloning("its remote settings", urls).soft().into()];
        if let ["install", ref names @ ..] = self.0.words()[..] {
            needs.extend(
                HookManager::Lefthook.installing(names.iter().map(|it| (*it).to_owned()).collect()),
            );
        }
        needs
    }
}

impl Lefthook {
    /// The hook that it runs.
    fn hook(&self, invocation: &Invocation) -> Option<&str> {
        let is_off = matches!(invocation.environment.get("LEFTHOOK"), Some("0" | "false"));
        self.0.operand(1).filter(|_| self.0.operand(0) == Some("run") && !is_off)
    }
}

const EXTENSIONS: [&str; 5] = ["yml", "yaml", "json", "jsonc", "toml"];

/// The values that the files give one key, weakest first.
#[derive(Clone)]
struct Merged<'a>(Vec<&'a Data>);

/// Weakest first.
fn config_files(repo: &Reader<'_>, environment: &Environment) -> Vec<Arc<Data>> {
    let named = environment.get("LEFTHOOK_CONFIG");
    let main = named.map_or_else(|| file_names("lefthook"), |name| vec![name.to_owned()]);
    // An ignored local file stays behind in the main checkout.
    let is_listed = |name: &String| repo.tracking(&repo.top().join(name)).is_some();
    let local = file_names("lefthook-local").into_iter().filter(is_listed).collect();
    let files = [main, local].into_iter().filter_map(|names| repo.config_file(repo.top(), names));
    files.flat_map(|file| with_extensions(repo, file)).collect()
}

fn with_extensions(repo: &Reader<'_>, file: Arc<Data>) -> Vec<Arc<Data>> {
    let names = file.get("extends").texts();
    let extensions = names.filter_map(|name| repo.config_file(repo.top(), [name.as_str()]));
    [Arc::clone(&file)].into_iter().chain(extensions).collect()
}

pub(super) fn has_hook(name: &str, repo: &Reader<'_>) -> bool {
    config_files(repo, &Environment::default()).iter().any(|it| !it.get(name).is_absent())
}

pub(super) fn file_names(stem: &str) -> Vec<String> {
    let names =
        |extension| ["", ".", ".config/"].map(|prefix| format!("{prefix}{stem}.{extension}"));
    EXTENSIONS.into_iter().flat_map(names).collect()
}

impl<'a> Merged<'a> {
    fn of(files: &'a [Arc<Data>]) -> Self {
        Self(files.iter().map(|file| &**file).collect())
    }

    fn get(&self, key: &str) -> Self {
        Self(self.0.iter().map(|table| table.get(key)).filter(|it| !it.is_absent()).collect())
    }

    /// The strongest value.
    fn value(&self) -> &'a Data {
        self.0.last().unwrap_or(&&Data::Other)
    }

    fn text(&self) -> Option<&'a Text> {
        self.value().text()
    }

    /// The entries of a table, merged by key.
    fn entries(&self) -> Vec<(&'a str, Self)> {
        merged(self.0.iter().flat_map(|it| it.entries()).map(|(key, value)| (key.as_str(), value)))
    }

    /// The items of a list, merged by their `name`, which is empty for those that have none.
    fn items(&self) -> Vec<(&'a str, Self)> {
        let named = |item: &'a Data| (item.get("name").as_str().unwrap_or(""), item);
        merged(self.0.iter().flat_map(|it| it.items()).map(named))
    }
}

fn merged<'a>(values: impl Iterator<Item = (&'a str, &'a Data)>) -> Vec<(&'a str, Merged<'a>)> {
    let mut merged: Vec<(&str, Merged<'_>)> = Vec::new();
    let mut indices = std::collections::HashMap::new();
    for (name, value) in values {
        let index = if name.is_empty() {
            merged.len()
        } else {
            *indices.entry(name).or_insert(merged.len())
        };
        match merged.get_mut(index) {
            Some((_, setting)) => setting.0.push(value),
            None => merged.push((name, Merged(vec![value]))),
        }
    }
    merged
}

const FILE_TEMPLATES: [&str; 4] = ["files", "staged_files", "all_files", "push_files"];

struct HookRun<'a> {
    options: &'a Options,
    invocation: &'a Invocation,
    config: &'a Merged<'a>,
    hook: &'a str,
    top: &'a Path,
}

/// What a job takes from the group that holds it.
#[derive(Clone)]
struct Inherited {
    folder: PathBuf,
    environment: Environment,
    /// Whether the command line names this job or a group around it, or names none.
    is_chosen: bool,
}

fn callees(command: &Lefthook, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let (hook, files) = (command.hook(invocation)?, config_files(repo, &invocation.environment));
    let config = &Merged::of(&files);
    let run = HookRun { options: &command.0, invocation, config, hook, top: repo.top() };
    let context = Inherited {
        folder: repo.top().to_path_buf(),
        environment: invocation.environment.clone(),
        is_chosen: run.chosen_names().next().is_none(),
    };
    Some(run.job("", &config.get(hook), &context))
}

impl HookRun<'_> {
    /// A hook is read as a job that holds other jobs.
    fn job(&self, name: &str, job: &Merged<'_>, outer: &Inherited) -> Vec<Callee> {
        if is_skipped(job) || self.is_excluded(name, job) {
            return Vec::new();
        }
        let context = self.context(name, job, outer);
        let scripts = self.scripts(name, job).into_iter().filter(|_| context.is_chosen);
        let own = scripts.map(|script| {
            let name = if name.is_empty() { self.hook } else { name };
            let callee = Callee::new(format!("the job `{name}`"), script, self.invocation);
            callee.in_folder(&context.folder).with_environment(context.environment.clone())
        });
        let listed = ["setup", "jobs"].map(|key| job.get(key).items());
        let named = ["scripts", "commands"].map(|key| job.get(key).entries());
        let inner = listed.into_iter().chain([job.get("group").get("jobs").items()]).chain(named);
        own.chain(inner.flatten().flat_map(|(name, job)| self.job(name, &job, &context))).collect()
    }

    fn context(&self, name: &str, job: &Merged<'_>, outer: &Inherited) -> Inherited {
        let mut context = outer.clone();
        if let Some(root) = job.get("root").text() {
            context.folder = paths::join(self.top, root.as_str());
        }
        for (variable, value) in job.get("env").value().text_entries() {
            context.environment.set(variable, value);
        }
        context.is_chosen |= self.chosen_names().any(|chosen| goes_by(name, job, chosen));
        context
    }

    fn scripts(&self, name: &str, job: &Merged<'_>) -> Vec<Text> {
        let commands = ["files", "run"].into_iter().filter_map(|key| job.get(key).text());
        commands.map(|it| self.filled(it)).chain(self.script_file(name, job)).collect()
    }

    /// The command for a file of `source_dir`, which a job names by `script` or by its own key.
    fn script_file(&self, name: &str, job: &Merged<'_>) -> Option<Text> {
        let (runner, script) = (job.get("runner").text(), job.get("script").text());
        let folder = self.config.get("source_dir").value().as_str().unwrap_or(".lefthook");
        let path =
            paths::join(self.top, folder).join(self.hook).join(script.map_or(name, Text::as_str));
        let path = shlex::try_quote(path.to_str()?).ok()?;
        let command = format!("{} {path}", runner.map_or("", Text::as_str));
        Some(Text::decoded(command.trim_start(), script.or(runner)?.place()))
    }

    fn filled(&self, command: &Text) -> Text {
        let template = |(start, _): (usize, &str)| {
            let name = command[start + 1..].split(['{', '}']).next()?;
            let range = Span::new(start, start + name.len() + 2);
            let is_template =
                command.get(range.range())?.ends_with('}') && !command[..start].ends_with('$');
            Some((range, self.template(name).filter(|_| is_template)?))
        };
        replaced(command, command.match_indices('{').filter_map(template))
    }

    fn template(&self, name: &str) -> Option<&str> {
        if FILE_TEMPLATES.contains(&name) || name.parse::<u8>().is_ok() {
            return Some(UNKNOWN_WORD);
        }
        self.config.get("templates").get(name).value().as_str()
    }

    fn chosen_names(&self) -> impl Iterator<Item = &str> {
        let lists = self.options.texts(&["--job", "--jobs", "--command", "--commands", "--tag"]);
        lists.flat_map(|list| list.split(','))
    }

    fn is_excluded(&self, name: &str, job: &Merged<'_>) -> bool {
        let listed =
            self.config.get(self.hook).get("exclude_tags").value().texts().map(Text::as_str);
        let variable = self.invocation.environment.get("LEFTHOOK_EXCLUDE").unwrap_or_default();
        listed.chain(variable.split_terminator(',')).any(|excluded| goes_by(name, job, excluded))
    }
}

fn goes_by(name: &str, job: &Merged<'_>, wanted: &str) -> bool {
    let mut tags = job.get("tags").value().texts().flat_map(|tags| tags.split_whitespace());
    name == wanted || tags.any(|tag| tag == wanted)
}

/// Whether a plain commit on a stage's branch is sure to leave the job out.
fn is_skipped(job: &Merged<'_>) -> bool {
    let (skip, only) = (job.get("skip").value(), job.get("only").value());
    let depends_on_command = only.items().iter().any(|it| !it.get("run").is_absent());
    holds(skip) || !(only.is_absent() || holds(only) || depends_on_command)
}

fn holds(condition: &Data) -> bool {
    let is_stage_branch =
        |it: &Text| glob::Pattern::new(it).is_ok_and(|it| it.matches(STAGE_BRANCH));
    condition.is_true()
        || condition.items().iter().filter_map(|it| it.get("ref").text()).any(is_stage_branch)
}

#[cfg(test)]
mod tests {
    use crate::testing::TestRepo;
    use crate::tools::tests::{check_callees, follow};

    const CONFIG: &str = "
extends: [more.toml]
templates: {x: npx}
pre-commit:
  exclude_tags: [slow]
  commands:
    lint: {run: '{x} lint {staged_files} ${x} {a,b}', root: ui/, skip: [merge]}
    off: {run: off}
    slow: {run: slow, tags: db slow}
    main: {run: main, only: [{ref: main}]}
  jobs:
    - name: group
      root: api
      group:
        jobs: [{run: inner}, {run: never, skip: [{ref: 'loom/*'}]}]
commit-msg:
  scripts:
    check.sh: {runner: bash}
";

    #[test]
    fn jobs_are_merged_from_all_files() {
        let more = "[pre-commit.commands.off]\nskip = true\n";
        check_callees(
            &[(".config/lefthook.yaml", CONFIG), ("more.toml", more)],
            &[
                ("lefthook run pre-commit", &["api: inner", "ui: npx lint ${UNKNOWN} ${x} {a,b}"]),
                ("lefthook run pre-commit --job group", &["api: inner"]),
                ("lefthook run pre-push", &[]),
                ("lefthook install", &[]),
            ],
        );
    }

    #[test]
    fn a_script_is_handed_to_its_runner() {
        let files = TestRepo::new(&[("lefthook.yml", CONFIG)]);
        let script = follow(&files, "lefthook run commit-msg").remove(0).call.script;
        let path = files.path(".lefthook/commit-msg/check.sh");
        assert_eq!(script.as_str(), format!("bash {}", path.display()));
    }
}
