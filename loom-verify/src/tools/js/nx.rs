//! Nx. A target that an executor or a plugin runs is not seen into.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::Pattern;

use super::manifest::PackageJson;

use super::monorepo::{Task, run_in};
use super::scripts::with_node_binaries;
use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Callee};
use crate::source::{Span, Text};
use crate::tools::tasks::{TaskRun, post_order, replaced};

const TARGETS: &[&str] = &["-t", "--target", "--targets"];
const PROJECTS: &[&str] = &["-p", "--projects", "--project"];
/// The subcommands that run no target. Any other word is a target's name.
const OTHER_SUBCOMMANDS: &[&str] = &[
    "add", "connect", "daemon", "exec", "format", "g", "generate", "graph", "import", "init",
    "list", "migrate", "release", "repair", "report", "reset", "show", "sync", "watch",
];

/// How the names of Nx's and Angular's own executors and plugins start. They run installed JS
/// programs, and so need no more than `nx` itself.
const OWN_PLUGINS: &[&str] =
    &["nx:", "nx/", "@nx/", "@nrwl/", "@angular/", "@angular-devkit/", "@angular-eslint/"];
/// Those among them that start another ecosystem's tools.
const BRIDGES: &[&str] = &["@nx/docker", "@nx/dotnet", "@nx/gradle", "@nx/maven"];

struct NxProject {
    name: String,
    folder: PathBuf,
    /// Its project.json.
    config: Option<Arc<Data>>,
    manifest: Option<Arc<PackageJson>>,
}

struct Nx<'a> {
    root: &'a Path,
    config: Arc<Data>,
    projects: Vec<NxProject>,
}

pub(super) fn follow(mut run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let TaskRun { invocation, repo, .. } = run;
    let (folder, args) = (invocation.folder.as_deref()?, invocation.args());
    if invocation.is_opaque() || args.iter().any(|it| it.text.starts_with("--graph")) {
        return None;
    }
    let nx = Nx::around(folder, repo)?;
    let members = repo.members_by_name(nx.root);
    let needed = |(folder, name): &Task| {
        let Some(project) = nx.project_at(folder) else { return Vec::new() };
        let tasks = nx.setting(project, name, "dependsOn").items().iter().flat_map(|item| {
            let target = item.as_str().or(item.get("target").as_str()).unwrap_or_default();
            let folders = match target.starts_with('^') || item.get("dependencies").is_true() {
                true => [
                    members.used_by(folder),
                    nx.matching(project.field("implicitDependencies").texts().map(Text::as_str)),
                ]
                .concat(),
                false if item.get("projects").is_absent() => vec![folder.clone()],
                false => nx.matching(item.get("projects").texts().map(Text::as_str)),
            };
            folders.into_iter().map(move |it| (it, target.trim_start_matches('^').to_owned()))
        });
        tasks.collect()
    };
    let tasks = post_order(nx.asked_for(args, folder)?, needed);
    for (folder, name) in &tasks {
        nx.project_at(folder).into_iter().for_each(|project| nx.run(project, name, &mut run));
    }
    // A plugin may add projects and targets of any name.
    let may_be_inferred = tasks.is_empty() || args[0].is_any(&["run-many", "affected"]);
    let plugins = nx.config.get("plugins").items().iter();
    let mut plugins = plugins.filter_map(|it| it.text().or(it.get("plugin").text()));
    if let Some(plugin) = plugins.find(|it| may_be_inferred && is_foreign(it)) {
        run.give_up(
            &plugin.place(),
            &format!("names the plugin `{plugin}`, whose targets are not followed"),
        );
    }
    Some(run)
}

/// Whether an executor or a plugin may start tools that have needs of their own.
fn is_foreign(name: &str) -> bool {
    let is_among = |starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
    !is_among(OWN_PLUGINS) || is_among(BRIDGES)
}

impl<'a> Nx<'a> {
    fn around(folder: &'a Path, repo: &Reader<'_>) -> Option<Self> {
        let root = repo.nearest_with(folder, "nx.json").or_else(|| repo.nearest_package(folder))?;
        let configured = repo.folders_with("project.json");
        let mut folders = repo.installed_together(root);
        // The top package is a project only if it says so.
        folders.retain(|it| {
            it != root || repo.package_json(it).is_some_and(|it| !it.field("nx").is_absent())
        });
        folders.extend(configured.iter().filter(|it| it.starts_with(root)).cloned());
        folders.sort();
        folders.dedup();
        let projects = folders.into_iter().map(|folder| NxProject::at(folder, repo)).collect();
        let config = repo.config_file(root, ["nx.json"]).unwrap_or_else(|| Arc::new(Data::Other));
        Some(Self { root, config, projects })
    }

    /// Any project may be affected, so `affected` counts as `run-many`.
    fn asked_for(&self, args: &[Arg], folder: &Path) -> Option<Vec<Task>> {
        let operand = |index: usize| args.get(index)?.known().filter(|it| !it.starts_with('-'));
        let (targets, mut projects) = match operand(0)? {
            "run-many" | "affected" => {
                let named = Some(listed(args, PROJECTS)).filter(|it| !it.is_empty());
                (listed(args, TARGETS), self.matching(named.unwrap_or(vec!["*"])))
            }
            "run" => {
                let mut parts = operand(1)?.splitn(2, ':');
                let (project, target) = (parts.next()?, parts.next()?);
                // What follows a further colon is a configuration, or more of a script's name.
                let plain = target.split_once(':').map(|(name, _)| name);
                (plain.into_iter().chain([target]).collect(), self.matching([project]))
            }
            word if OTHER_SUBCOMMANDS.contains(&word) => return None,
            target => match operand(1).or(listed(args, PROJECTS).first().copied()) {
                Some(project) => (vec![target], self.matching([project])),
                None => (
                    vec![target],
                    vec![folder.ancestors().find_map(|it| self.project_at(it))?.folder.clone()],
                ),
            },
        };
        let excluded = self.matching(listed(args, &["--exclude"]));
        projects.retain(|it| !excluded.contains(it));
        let tasks = targets
            .iter()
            .flat_map(|name| projects.iter().map(|it| (it.clone(), (*name).to_owned())));
        // What a target waits for runs only where the target is.
        Some(
            tasks.filter(|(it, name)| self.project_at(it).is_some_and(|it| it.has(name))).collect(),
        )
    }

    fn project_at(&self, folder: &Path) -> Option<&NxProject> {
        self.projects
            .get(self.projects.binary_search_by(|it| it.folder.as_path().cmp(folder)).ok()?)
    }

    /// The folders of the projects that any of `patterns` names: by name, folder or `tag:`.
    fn matching<'p>(&self, patterns: impl IntoIterator<Item = &'p str>) -> Vec<PathBuf> {
        let patterns: Vec<Pattern> =
            patterns.into_iter().filter_map(|it| Pattern::new(it).ok()).collect();
        let is_named = |project: &&NxProject| {
            let tags = project.field("tags").texts().map(|it| format!("tag:{it}"));
            let path = project.folder.strip_prefix(self.root).map(|it| it.display().to_string());
            let unscoped = project.name.rsplit('/').next().map(str::to_owned);
            let mut labels =
                [project.name.clone()].into_iter().chain(unscoped).chain(path).chain(tags);
            labels.any(|label| patterns.iter().any(|it| it.matches(&label)))
        };
        self.projects.iter().filter(is_named).map(|it| it.folder.clone()).collect()
    }

    /// A key of the project's target, or else of the workspace's defaults for targets of that name.
    fn setting<'s>(&'s self, project: &'s NxProject, target: &str, key: &str) -> &'s Data {
        let own = project.field("targets").get(target).get(key).present();
        own.unwrap_or_else(|| self.config.at(&["targetDefaults", target, key]))
    }

    fn run(&self, project: &NxProject, target: &str, run: &mut TaskRun<'_>) {
        let options = self.setting(project, target, "options");
        let listed = options
            .get("commands")
            .items()
            .iter()
            .filter_map(|it| it.text().or(it.get("command").text()));
        let single =
            self.setting(project, target, "command").text().or(options.get("command").text());
        let commands: Vec<&Text> = single.into_iter().chain(listed).collect();
        if commands.is_empty() || project.field("targets").get(target).is_absent() {
            let is_declared = !project.field("targets").get(target).is_absent();
            let script = options.get("script").as_str().unwrap_or(target);
            match self.setting(project, target, "executor").text().filter(|_| is_declared) {
                Some(executor) if is_foreign(executor) => {
                    run.give_up(
                        &executor.place(),
                        &format!("names the executor `{executor}`, which is not followed"),
                    );
                }
                Some(executor) if executor.as_str() != "nx:run-script" => {}
                _ => run_in(&project.folder, script, run.invocation, run.repo)
                    .into_iter()
                    .for_each(|it| run.add(it)),
            }
            return;
        }
        let cwd = options.get("cwd").text().map(|it| self.filled(it, project).to_string());
        let folder = paths::join(self.root, cwd.unwrap_or_default());
        for command in commands {
            let description = format!("the target `{}:{target}`", project.name);
            let callee = Callee::new(description, self.filled(command, project), run.invocation);
            run.add(with_node_binaries(callee.in_folder(&folder)));
        }
    }

    /// `text` with the values of Nx's placeholders.
    fn filled(&self, text: &Text, project: &NxProject) -> Text {
        let path =
            Path::new(".").join(project.folder.strip_prefix(self.root).unwrap_or(Path::new("")));
        let values = [
            ("{projectRoot}", path.to_str().unwrap_or_default()),
            ("{workspaceRoot}", "."),
            ("{projectName}", &project.name),
        ];
        let found = text.match_indices('{').filter_map(|(at, _)| {
            let (name, value) = values.iter().find(|(name, _)| text[at..].starts_with(name))?;
            Some((Span::new(at, at + name.len()), *value))
        });
        replaced(text, found)
    }
}

impl NxProject {
    fn at(folder: PathBuf, repo: &Reader<'_>) -> Self {
        let (config, manifest) =
            (repo.config_file(&folder, ["project.json"]), repo.package_json(&folder));
        let mut project = Self { name: String::new(), folder, config, manifest };
        let name = project.field("name").as_str().or_else(|| project.manifest.as_ref()?.name());
        project.name =
            name.or_else(|| project.folder.file_name()?.to_str()).unwrap_or_default().to_owned();
        project
    }

    /// From project.json, or else from `nx` in package.json.
    fn field(&self, key: &str) -> &Data {
        let own = self.config.as_ref().and_then(|it| it.get(key).present());
        own.or_else(|| Some(self.manifest.as_ref()?.field("nx").get(key))).unwrap_or(&Data::Other)
    }

    fn has(&self, target: &str) -> bool {
        !self.field("targets").get(target).is_absent()
            || self.manifest.as_ref().is_some_and(|it| it.script(target).is_some())
    }
}

/// The values of an option that takes several, after commas or spaces.
fn listed<'a>(args: &'a [Arg], names: &[&str]) -> Vec<&'a str> {
    let (mut values, mut is_open) = (Vec::new(), false);
    for word in args.iter().map(|it| it.text.as_str()).take_while(|it| *it != "--") {
        let value = match word.starts_with('-') {
            true => {
                let (name, value) = word.split_once('=').unwrap_or((word, ""));
                is_open = names.contains(&name);
                value
            }
            false => word,
        };
        values.extend(value.split_terminator(',').filter(|_| is_open));
    }
    values
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    #[test]
    fn targets_come_from_scripts_and_from_project_json() {
        let api = r#"{"name": "api", "tags": ["go"], "implicitDependencies": ["a"], "targets": {
            "test": {"command": "vet {projectRoot}"},
            "lint": {"executor": "nx:run-commands", "options": {"commands": ["one", {"command": "two"}], "cwd": "{projectRoot}"}},
            "e2e": {"executor": "@nx/cypress:cypress"}}}"#;
        check_callees(
            &[
                (
                    "package.json",
                    r#"{"workspaces": ["a", "b"], "scripts": {"test": "nx run-many -t test"}}"#,
                ),
                ("nx.json", r#"{"targetDefaults": {"test": {"dependsOn": ["^build"]}}}"#),
                (
                    "a/package.json",
                    r#"{"name": "@x/a", "scripts": {"build": "ba", "test:unit": "ua"}}"#,
                ),
                (
                    "b/package.json",
                    r#"{"name": "b", "scripts": {"test": "tb"}, "dependencies": {"@x/a": "*"}}"#,
                ),
                ("svc/project.json", api),
            ],
            &[
                ("nx run-many -t build", &["a: ba"]),
                (
                    "nx run-many -t test lint --exclude b",
                    &["a: ba", "vet ./svc", "svc: one", "svc: two"],
                ),
                ("nx affected --targets=build,lint -p tag:go", &["svc: one", "svc: two"]),
                ("nx test b", &["a: ba", "b: tb"]),
                ("nx run a:test:unit", &["a: ua"]),
                ("nx run a:build:production", &["a: ba"]),
                ("nx e2e api", &[]),
                ("nx show projects", &[]),
                ("nx test b --graph", &[]),
            ],
        );
    }
}
