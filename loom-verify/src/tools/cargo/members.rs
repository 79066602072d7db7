//! The packages of a cargo workspace: which they are, and what each defines.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Invocation};
use crate::source::Text;
use crate::tools::tasks::range_of;
use crate::tools::{Interference, MissingName, Options, lockfile};

pub(super) const MANIFEST: &str = "Cargo.toml";
const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// The option that names a kind of target, its key in a manifest, its folder, and its name in a message.
const TARGET_KINDS: &[(&str, &str, &str, &str)] = &[
    ("--bin", "bin", "src/bin", "binary"),
    ("--test", "test", "tests", "test target"),
    ("--example", "example", "examples", "example"),
    ("--bench", "bench", "benches", "benchmark"),
];

/// A manifest, be it of a package or only of a workspace.
#[derive(Clone)]
pub(super) struct Manifest {
    pub(super) folder: PathBuf,
    pub(super) data: Arc<Data>,
}

pub(super) struct CargoMembers<'a> {
    repo: &'a Reader<'a>,
    /// The one that the command starts from.
    current: Manifest,
    pub(super) graph: Rc<MemberGraph>,
}

/// The manifests that cargo loads, whichever member it starts from.
pub(super) struct MemberGraph {
    /// The workspace's top, or the package that the workspace does not reach.
    pub(super) start: PathBuf,
    /// The root's comes first.
    pub(super) all: Vec<Manifest>,
    /// Those of `all`.
    folders: HashSet<PathBuf>,
    /// The folder of each path dependency that is no listed member, and where it is named.
    linked: Vec<(PathBuf, Text)>,
}

impl Manifest {
    pub(super) fn at(folder: &Path, repo: &Reader<'_>) -> Option<Self> {
        Some(Self { folder: folder.to_path_buf(), data: repo.parsed(&folder.join(MANIFEST))? })
    }

    /// The one that a command with these `options` starts from.
    pub(super) fn of(
        invocation: &Invocation,
        options: &Options,
        repo: &Reader<'_>,
    ) -> Option<Self> {
        if let Some(manifest) = options.value(&["--manifest-path"]) {
            return Self::at(invocation.resolve(manifest.known()?)?.parent()?, repo);
        }
        let start = options.folder(&["--path", "-C"], invocation)?;
        Self::at(repo.nearest_with(&start, MANIFEST)?, repo)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.data.at(&["package", "name"]).as_str()
    }

    pub(super) fn is_package(&self) -> bool {
        !self.data.get("package").is_absent()
    }

    fn member_patterns(&self) -> impl Iterator<Item = &str> {
        self.data.at(&["workspace", "members"]).texts().map(Text::as_str)
    }

    /// The top of its workspace, if a worktree has one.
    pub(super) fn workspace(&self, repo: &Reader<'_>) -> Option<Self> {
        if let Some(named) = self.data.at(&["package", "workspace"]).as_str() {
            return Self::at(&paths::join(&self.folder, named), repo);
        }
        let present = repo
            .upwards(&self.folder)
            .filter(|it| *it == self.folder || repo.worktree_has(&it.join(MANIFEST)));
        present.filter_map(|it| Self::at(it, repo)).find(|it| it.claims(&self.folder))
    }

    /// Whether cargo, on its way up from `package`, stops at this manifest.
    fn claims(&self, package: &Path) -> bool {
        let workspace = self.data.get("workspace");
        let lists = |key| {
            workspace
                .get(key)
                .texts()
                .any(|it| package.starts_with(paths::join(&self.folder, it.as_str())))
        };
        !workspace.is_absent() && (!lists("exclude") || lists("members"))
    }

    /// A package in no workspace makes cargo climb on, out of the worktree.
    pub(super) fn interference(&self, repo: &Reader<'_>) -> Option<Interference> {
        let inside =
            self.folder.strip_prefix(repo.top()).ok().filter(|_| self.workspace(repo).is_none())?;
        let main = Self::at(repo.top(), repo)?;
        main.claims(&repo.stage_worktree().join(inside)).then(|| Interference {
            file: main.folder.join(MANIFEST),
            shield: self.folder.join(MANIFEST),
            advice: format!(
                "add an empty `[workspace]` table to `{}`",
                repo.display(&self.folder.join(MANIFEST))
            ),
        })
    }

    /// Each with its name.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = &(String, Data)> {
        let targets = self.data.get("target").entries().iter().map(|(_, target)| target);
        let owners = [&*self.data, self.data.get("workspace")].into_iter().chain(targets);
        owners.flat_map(|owner| DEPENDENCY_TABLES.iter().flat_map(|key| owner.get(key).entries()))
    }

    fn features(&self) -> impl Iterator<Item = &str> {
        let optional = self.dependencies().filter(|(_, it)| it.get("optional").is_true());
        self.data.get("features").entries().iter().chain(optional).map(|(name, _)| name.as_str())
    }

    /// The names of the targets that it lists under `key`, and of those that cargo finds in `folder`.
    fn targets(&self, key: &str, folder: &str, repo: &Reader<'_>) -> Vec<String> {
        let listed = self.data.get(key).items().iter().filter_map(|it| it.get("name").as_str());
        let own =
            self.name().filter(|_| key == "bin" && repo.has_file(&self.folder, "src/main.rs"));
        let folder = self.folder.join(folder);
        let names = repo.names_in(&folder);
        let found = names.iter().filter_map(|name| match name.strip_suffix(".rs") {
            Some(stem) => Some(stem.to_owned()),
            None => repo.has_file(&folder.join(name), "main.rs").then(|| name.clone()),
        });
        listed.chain(own).map(str::to_owned).chain(found).collect()
    }
}

impl MemberGraph {
    /// `start`, those that `root` lists, and all that they depend on by path.
    fn read(root: &Manifest, start: &Manifest, repo: &Reader<'_>) -> Self {
        let listed = root.member_patterns().flat_map(|it| {
            repo.files_matching(&root.folder, &format!("{}/{MANIFEST}", it.trim_end_matches('/')))
        });
        let listed: Vec<Manifest> =
            listed.filter_map(|path| Manifest::at(path.parent()?, repo)).collect();
        let mut seen = HashSet::new();
        let mut all: Vec<Manifest> =
            [root.clone(), start.clone()].into_iter().chain(listed).collect();
        all.retain(|it| seen.insert(it.folder.clone()));
        let (mut linked, mut next) = (Vec::new(), 0);
        while let Some(manifest) = all.get(next).cloned() {
            let patches =
                manifest.data.get("patch").entries().iter().flat_map(|(_, it)| it.entries());
            let dependencies = manifest.dependencies().chain(patches.filter(|_| next == 0));
            for path in dependencies.filter_map(|(_, it)| it.get("path").text()) {
                let folder = paths::join(&manifest.folder, path.as_str());
                if seen.insert(folder.clone()) {
                    all.extend(Manifest::at(&folder, repo));
                    linked.push((folder, path.clone()));
                }
            }
            next += 1;
        }
        let folders = all.iter().map(|it| it.folder.clone()).collect();
        Self { start: start.folder.clone(), all, folders, linked }
    }
}

impl<'a> CargoMembers<'a> {
    pub(super) fn around(current: Manifest, repo: &'a Reader<'a>) -> Self {
        let root = current.workspace(repo).unwrap_or_else(|| current.clone());
        let from = |start: &Manifest| {
            repo.derived(&start.folder, || MemberGraph::read(&root, start, repo))
        };
        let shared = Some(from(&root)).filter(|it| it.folders.contains(&current.folder));
        Self { repo, graph: shared.unwrap_or_else(|| from(&current)), current }
    }

    /// The manifests of its path dependencies.
    pub(super) fn inputs(&self) -> Vec<Arg> {
        let input = |(folder, path): &(PathBuf, Text)| {
            Arg::decoded(&folder.join(MANIFEST).to_string_lossy(), &path.place())
        };
        self.graph.linked.iter().map(input).collect()
    }

    /// The first package, target or feature in `options` that nothing defines.
    pub(super) fn missing(&self, options: &Options) -> Option<MissingName> {
        if !self.is_complete() {
            return None;
        }
        let specs: Vec<&Arg> = options.values(&["-p", "--package"]).collect();
        let mut chosen = Vec::new();
        for spec in &specs {
            let name = plain_name(spec)?;
            match self.graph.all.iter().find(|it| it.name() == Some(name)) {
                Some(member) => chosen.push(member),
                None => return self.missing_package(spec),
            }
        }
        let has_defaults = !self.current.data.at(&["workspace", "default-members"]).is_absent();
        if options.has(&["--workspace", "--all"])
            || (specs.is_empty() && (has_defaults || !self.current.is_package()))
        {
            chosen = self.graph.all.iter().collect();
        }
        // The first resolver gives features to the current package, whichever is chosen.
        let with_current: Vec<&Manifest> = chosen.iter().copied().chain([&self.current]).collect();
        let with_targets = if chosen.is_empty() { &with_current } else { &chosen };
        self.missing_target(options, with_targets)
            .or_else(|| missing_feature(options, &with_current))
    }

    /// Whether every manifest that is named could be read.
    fn is_complete(&self) -> bool {
        let plain = self.graph.all[0].member_patterns().filter(|it| !it.contains(['*', '?', '[']));
        let listed = plain.map(|it| paths::join(&self.graph.all[0].folder, it));
        let linked = self.graph.linked.iter().map(|(folder, _)| folder.clone());
        listed.chain(linked).all(|folder| self.graph.folders.contains(&folder))
    }

    /// `-p` may also name a dependency, at any depth.
    fn missing_package(&self, name: &Arg) -> Option<MissingName> {
        let (all, root) = (&self.graph.all, &self.graph.all[0]);
        let parents = root.member_patterns().filter_map(|it| it.strip_suffix('*'));
        let new = parents.map(|it| paths::join(&root.folder, it).join(name.text.as_str()));
        let files = all.iter().map(|it| it.folder.clone()).chain(new).map(|it| it.join(MANIFEST));
        let names = all.iter().filter_map(Manifest::name);
        let missing = MissingName::new("package", name, names, files.collect()).refused();
        let may_be_dependency =
            match self.repo.load(&root.folder.join("Cargo.lock"), lockfile::SIZE_LIMIT) {
                Ok(lockfile) => lockfile.text().contains(&format!("name = \"{}\"", name.text)),
                Err(_) => {
                    let mut dependencies = self.graph.all.iter().flat_map(Manifest::dependencies);
                    dependencies.any(|(it, _)| missing.meant.is_none() || *it == *name.text)
                }
            };
        (!may_be_dependency).then_some(missing)
    }

    fn missing_target(&self, options: &Options, chosen: &[&Manifest]) -> Option<MissingName> {
        TARGET_KINDS.iter().find_map(|&(option, key, folder, kind)| {
            let defined = LazyCell::new(|| {
                Vec::from_iter(chosen.iter().flat_map(|it| it.targets(key, folder, self.repo)))
            });
            let option = [option];
            let name = options.values(&option).find(|it| {
                plain_name(it).is_some_and(|name| !defined.iter().any(|it| it == name))
            })?;
            let sources =
                [format!("{folder}/{}.rs", name.text), format!("{folder}/{}/main.rs", name.text)];
            let files = chosen.iter().flat_map(|it| {
                let main = (key == "bin" && it.name() == Some(name.text.as_str()))
                    .then_some("src/main.rs");
                [MANIFEST]
                    .into_iter()
                    .chain(sources.iter().map(String::as_str))
                    .chain(main)
                    .map(|file| it.folder.join(file))
            });
            Some(
                MissingName::new(kind, name, defined.iter().map(String::as_str), files.collect())
                    .refused(),
            )
        })
    }
}

fn missing_feature(options: &Options, chosen: &[&Manifest]) -> Option<MissingName> {
    let defined = || chosen.iter().flat_map(|it| it.features());
    let mut named = options.values(&["-F", "--features"]).flat_map(|list| {
        list.text.split([',', ' ']).map(|name| list.part(range_of(&list.text, name)))
    });
    let name =
        named.find(|it| plain_name(it).is_some_and(|name| !defined().any(|it| it == name)))?;
    let files = chosen.iter().map(|it| it.folder.join(MANIFEST));
    Some(MissingName::new("feature", &name, defined(), files.collect()).refused())
}

/// Nothing for a glob, a version, a URL or a dependency's feature.
fn plain_name(word: &Arg) -> Option<&str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    word.exact().filter(|it| !it.is_empty() && !it.starts_with('-') && it.chars().all(is_plain))
}
