//! What a command needs from outside its worktree, and what it leaves behind for later ones.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::fetch::line_value;
use super::hooks::ManagedHooks;
use super::{
    CommandLine, ECOSYSTEMS, Ecosystem, Fetch, Grammar, Options, Project, Registries, When, js,
    python,
};
use crate::repo::{FileKind, Reader};
use crate::shell::{Arg, Invocation, is_shell};
use crate::source::Place;

/// A list of needs, from any mix of needs, options and lists.
macro_rules! needs {
    ($($part:expr),* $(,)?) => {
        [$($crate::tools::needs::IntoNeeds::into_needs($part)),*].into_iter().flatten().collect()
    };
}

pub(super) trait IntoNeeds {
    fn into_needs(self) -> Vec<ToolNeed>;
}

#[derive(Clone, Debug)]
pub(crate) enum ToolNeed {
    Fetch(Fetch),
    /// It talks to a server on this machine.
    Loopback,
    Install(Install),
    /// It works only after an install.
    Installed(Installed),
    OffPath(OffPath),
    /// It uses the login of this name.
    Login(&'static str),
    /// A config file of its tool reads this variable.
    Variable(String),
    /// It runs this further program from `PATH`.
    Program(String),
    /// It installs this package on the host.
    SystemPackage(String),
    /// It reads the advisory database in this folder under the home folder.
    Advisories(&'static str),
    /// It needs this, to follow "needs", and no sandbox setting grants it.
    Ungrantable(&'static str),
    Hooks(HooksSetup),
    Climbs(Interference),
    /// It compiles all of a project's dependencies into this folder, unless they are there.
    Build {
        output: PathBuf,
        /// Whether an agent that runs the tests fills that folder too.
        is_routine: bool,
    },
    Writes(OutsideWrite),
    /// It reads git's metadata, or writes it.
    Repository {
        writes: bool,
    },
}

/// A write that a tool makes outside the worktree, unasked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutsideWrite {
    /// The folder, as `allow_write` would name it.
    pub(crate) folder: &'static str,
    /// How to keep it inside, in the manner of a help line.
    pub(crate) advice: &'static str,
}

/// A file of the main checkout that a tool finds on its way up from a worktree, and fails on.
#[derive(Clone, Debug)]
pub(crate) struct Interference {
    pub(crate) file: PathBuf,
    /// The file that would stop the search, if a stage wrote or changed it.
    pub(crate) shield: PathBuf,
    /// In the manner of a help line.
    pub(crate) advice: String,
}

/// How a command changes which hooks git finds.
#[derive(Clone, Debug)]
pub(crate) enum HooksSetup {
    Path(PathBuf),
    Managed(ManagedHooks),
    /// husky points git to the launchers that it writes in this folder's `_`. Up to version 8,
    /// `husky install` points it to the folder itself.
    Husky {
        folder: PathBuf,
        is_install: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    /// A project's dependencies, installed in the worktree.
    Packages(Project),
    /// Its development dependencies as well. For Python, whatever an install of unknown extent brings.
    DevPackages(Project),
    /// What the install scripts of its dependencies build or download.
    Built(Project),
    /// A project's dependencies, in the user's cache.
    Cache(Project),
    /// A part of a project that an install may leave out.
    Part(Project, Part),
    /// One package, added to a project.
    Package(Project, String),
    /// A program, a toolchain or a browser, installed for the user.
    Tool(String),
    /// A file in the worktree.
    File(PathBuf),
}

/// A part of a project that an install may leave out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// The environment itself, in this folder.
    Folder(PathBuf),
    /// The code of the package in this folder, built.
    Package(PathBuf),
    /// What the package in this folder cannot run without.
    Dependencies(PathBuf),
    Extra(PathBuf, String),
    Group(PathBuf, String),
    /// What this file lists.
    Requirements(PathBuf),
    /// A dependency that the project uses and lists nowhere.
    Undeclared(&'static str),
}

impl Part {
    /// The folder of the package that it belongs to.
    pub(super) fn package(&self) -> Option<&Path> {
        match self {
            Self::Package(folder) | Self::Dependencies(folder) => Some(folder),
            Self::Extra(folder, _) | Self::Group(folder, _) => Some(folder),
            Self::Folder(_) | Self::Requirements(_) | Self::Undeclared(_) => None,
        }
    }

    /// To follow "needs".
    pub(super) fn describe(&self, repo: &Reader<'_>) -> String {
        match self {
            Self::Folder(folder) => format!("`{}`", repo.display(folder)),
            Self::Package(_) => "the project's own package".to_owned(),
            Self::Dependencies(_) => "the project's dependencies".to_owned(),
            Self::Extra(_, name) => format!("the extra `{name}`"),
            Self::Group(_, name) => format!("the group `{name}`"),
            Self::Requirements(file) => format!("the packages of `{}`", repo.display(file)),
            Self::Undeclared(name) => format!("`{name}`"),
        }
    }
}

/// A program of the project's environment that a command looks for on the host.
#[derive(Clone, Debug)]
pub(crate) struct OffPath {
    /// The word that the shell looks up: for a module, that of its interpreter.
    pub(crate) word: Arg,
    /// The folder that PATH lacks.
    pub(crate) folder: PathBuf,
    /// Whether the plan installs that environment.
    pub(crate) is_installed: bool,
}

/// An invocation in its surroundings.
pub(crate) struct Context<'a> {
    pub(crate) invocation: &'a Invocation,
    /// The command that runs it as an operand, as `uv run` does.
    pub(crate) wrapper: Option<&'a dyn CommandLine>,
    pub(crate) repo: &'a Reader<'a>,
    pub(crate) registries: &'a Registries,
    pub(crate) available: &'a Resources<'a>,
    /// Whether it is part of a provision entry.
    pub(crate) is_provision: bool,
}

/// The install in whose absence alone `invocation` runs, as after `[ -d node_modules ] ||`.
pub(crate) fn awaited_install(invocation: &Invocation) -> Option<Project> {
    let folder =
        invocation.probes.iter().filter(|it| !it.found).find_map(|it| it.install.as_ref())?;
    Some(Ecosystem::installing_in(folder.file_name()?.to_str()?)?.at(folder.parent()?))
}

impl Context<'_> {
    /// The needs of the invocation, whose command line is `line`.
    pub(crate) fn needs(&self, line: &dyn CommandLine) -> Vec<ToolNeed> {
        if self.is_made_needless() {
            return Vec::new();
        }
        let (mut needs, is_blind) = self.repo.watching(|| line.needs(self));
        for need in needs.iter_mut().filter(|_| is_blind) {
            if let ToolNeed::Fetch(fetch) = need {
                fetch.forget_defaults();
            }
        }
        let in_install = || ECOSYSTEMS.iter().find_map(|it| self.path_into_install(it));
        needs.extend(python::need(self, line).or_else(in_install));
        needs.extend(js::bare_program(self, line));
        needs.extend(self.demanded_install());
        needs
    }

    /// The install for lack of which a script gives up, as in `[ -d node_modules ] || exit 1`.
    fn demanded_install(&self) -> Option<ToolNeed> {
        let status = self.invocation.args().first().and_then(Arg::known);
        let gives_up = self.program() == "exit"
            && status.is_some_and(|it| it != "0")
            && !self.invocation.may_never_run();
        Some(self.uses(awaited_install(self.invocation).filter(|_| gives_up)?, false))
    }

    /// Whether it runs only in the absence of something that `provision` has made.
    fn is_made_needless(&self) -> bool {
        let missing = self.invocation.probes.iter().filter(|it| !it.found);
        let files = missing.filter_map(|it| it.path.clone().map(Resource::File));
        let mut awaited = files.chain(awaited_install(self.invocation).map(Resource::Packages));
        awaited.any(|it| self.available.provider_of(&it) == Some(Provider::Provision))
    }

    /// The install that holds the file which it runs. That of any workspace member makes the folder.
    fn path_into_install(&self, ecosystem: &'static Ecosystem) -> Option<ToolNeed> {
        let folder = self
            .project_around(ecosystem.install_folders)
            .filter(|it| ecosystem.may_install_in(it, self.repo))?;
        let members = self.repo.workspace_of(&folder).map(|it| it.members(self.repo));
        let mut folders = [folder.clone()].into_iter().chain(members.unwrap_or_default());
        let provider = folders
            .find_map(|it| self.available.provider_of(&Resource::Packages(ecosystem.at(it))));
        let used = Installed::new(ecosystem.at(folder), provider, false);
        Some(if *ecosystem == js::JS { js::check_path(self, used) } else { used }.into())
    }

    /// The need for a project's installed dependencies.
    pub(super) fn uses(&self, project: Project, may_borrow: bool) -> ToolNeed {
        let provider = self.available.provider_of(&Resource::Packages(project.clone()));
        Installed::new(project, provider, may_borrow).into()
    }

    /// The value of `key` in the nearest file called `name`.
    pub(super) fn value_in(&self, name: &str, key: &str) -> Option<Place> {
        line_value(&self.repo.read(&self.repo.nearest_with(self.folder()?, name)?.join(name))?, key)
    }

    pub(super) fn program(&self) -> &str {
        self.invocation.program().unwrap_or_default()
    }

    pub(super) fn options(&self, grammar: Grammar) -> Options {
        grammar.read(self.invocation.args())
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.invocation.folder.as_deref()
    }

    /// A variable that the traced scripts export with a value.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.invocation.environment.get(name).filter(|value| !value.is_empty())
    }

    pub(super) fn sets_any(&self, variables: &[&str]) -> bool {
        variables.iter().any(|name| self.variable(name).is_some())
    }

    pub(super) fn variable_is_on(&self, name: &str) -> bool {
        self.variable(name).is_some_and(is_on)
    }

    /// Whether it only prints its version or its help.
    pub(super) fn is_query(&self) -> bool {
        let mut words =
            self.invocation.args().iter().filter_map(Arg::known).take_while(|word| *word != "--");
        let first = words.clone().next();
        matches!(first, Some("--version" | "-V" | "-h" | "help"))
            || words.any(|word| word == "--help")
    }

    /// The project around an installed file that it runs, which lies in one of the `folders`.
    fn project_around(&self, folders: &[&str]) -> Option<PathBuf> {
        let runs_operand =
            matches!(self.program(), "." | "source" | "node") || is_shell(self.program());
        let words = self.invocation.argv.iter().take(if runs_operand { 2 } else { 1 });
        words.filter_map(Arg::known).filter(|word| word.contains('/')).find_map(|word| {
            let path = self.invocation.resolve(word)?;
            let inside = self
                .repo
                .upwards(&path)
                .skip(1)
                .filter(|it| folders.iter().any(|name| it.ends_with(name)));
            let folder = inside
                .last()
                .filter(|it| *it != self.repo.top() && self.repo.is_committed(it) == Some(false))?;
            Some(folder.parent()?.to_path_buf())
        })
    }

    /// A fetch from a registry's default hosts.
    pub(super) fn fetch(&self, registry: impl Into<Fetch>) -> Fetch {
        registry.into().with_defaults(self.registries)
    }
}

pub(super) fn is_on(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

impl<T: Into<ToolNeed>> IntoNeeds for T {
    fn into_needs(self) -> Vec<ToolNeed> {
        vec![self.into()]
    }
}

impl<T: IntoNeeds> IntoNeeds for Option<T> {
    fn into_needs(self) -> Vec<ToolNeed> {
        self.map(T::into_needs).unwrap_or_default()
    }
}

impl<T: Into<ToolNeed>> IntoNeeds for Vec<T> {
    fn into_needs(self) -> Vec<ToolNeed> {
        self.into_iter().map(T::into).collect()
    }
}

impl From<Fetch> for ToolNeed {
    fn from(fetch: Fetch) -> Self {
        Self::Fetch(fetch)
    }
}

impl From<Install> for ToolNeed {
    fn from(install: Install) -> Self {
        Self::Install(install)
    }
}

/// A command that installs something.
#[derive(Clone, Debug, Default)]
pub(crate) struct Install {
    pub(crate) provides: Vec<Resource>,
    /// The folders that it writes in the worktree, unless they tell git to ignore them.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) lock: Option<Lock>,
    pub(crate) unfrozen: Option<Unfrozen>,
    pub(crate) refusal: Option<Refusal>,
}

impl Install {
    pub(super) fn providing(resources: impl IntoIterator<Item = Resource>) -> Self {
        Self { provides: resources.into_iter().collect(), ..Self::default() }
    }

    /// An install of all that `project` depends on, into its install folder if it has one.
    pub(super) fn of(project: &Project) -> Self {
        let folder = project.ecosystem.install_folders.first().map(|it| project.folder.join(it));
        let provides =
            [Resource::Packages, Resource::DevPackages].map(|kind| kind(project.clone()));
        Self { folders: Vec::from_iter(folder), ..Self::providing(provides) }
    }

    /// It adds or upgrades packages.
    pub(super) fn changing(self) -> Self {
        Self { unfrozen: Some(Unfrozen::ByDesign), ..self }
    }
}

/// Why the repository's own files make an install fail.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// A clause.
    pub(crate) cause: &'static str,
    /// In the manner of a help line.
    pub(crate) advice: &'static str,
}

/// What an install does about the lockfile that a worktree lacks.
#[derive(Clone, Debug)]
pub(crate) enum Lock {
    Creates(PathBuf),
    /// It fails without it.
    Requires(PathBuf),
}

/// Why an install may change a manifest or a lockfile.
#[derive(Clone, Debug)]
pub(crate) enum Unfrozen {
    /// It adds or upgrades packages.
    ByDesign,
    /// It lacks this option.
    Lacks(&'static str),
    /// This word should be that subcommand.
    Subcommand(Place, &'static str),
}

/// A command that works only after an install.
#[derive(Clone, Debug)]
pub(crate) struct Installed {
    pub(crate) project: Project,
    /// Where the install came from, if there is one.
    pub(crate) provider: Option<Provider>,
    /// Whether a worktree inside the main checkout may get by on that checkout's install.
    pub(crate) may_borrow: bool,
    /// The parts that it needs and that are not installed. With any, there is no `provider`.
    pub(crate) lacking: Vec<Part>,
    /// What to do where no provision entry would serve it, in the manner of a help line.
    pub(crate) advice: Option<String>,
    /// The hosts from which the agent's own builds fetch it unasked, if they do.
    pub(crate) agents_hosts: Option<Vec<String>>,
}

impl Installed {
    pub(super) fn new(project: Project, provider: Option<Provider>, may_borrow: bool) -> Self {
        Self {
            project,
            provider,
            may_borrow,
            lacking: Vec::new(),
            advice: None,
            agents_hosts: None,
        }
    }

    /// What it lacks, to follow "needs".
    pub(crate) fn describe(&self, repo: &Reader<'_>) -> String {
        let whole = || self.project.describe(repo);
        self.lacking.first().map_or_else(whole, |part| part.describe(repo))
    }
}

impl From<Installed> for ToolNeed {
    fn from(installed: Installed) -> Self {
        Self::Installed(installed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provider {
    Provision,
    /// An earlier command of the same stage, hook or list of provision entries.
    Earlier,
}

#[derive(Default)]
pub(crate) struct Resources<'a> {
    provisioned: Option<&'a Resources<'a>>,
    resources: HashSet<Resource>,
}

impl<'a> Resources<'a> {
    /// What a command finds that runs after the provision entries.
    pub(crate) fn after(provisioned: &'a Self) -> Self {
        Self { provisioned: Some(provisioned), resources: HashSet::new() }
    }

    /// What a command finds in the main checkout, where its user has installed the JS packages.
    pub(crate) fn in_checkout(repo: &Reader<'_>) -> Self {
        let is_installed = |folder: &&PathBuf| {
            repo.kind_of(&js::JS.at(repo.install_root(folder)).install_folder()) == FileKind::Folder
        };
        let folders = repo.folders_with(js::MANIFEST);
        let projects = folders.iter().filter(is_installed).map(|it| js::JS.at(it));
        Self {
            resources: projects.flat_map(|it| Install::of(&it).provides).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn provider_of(&self, resource: &Resource) -> Option<Provider> {
        if self.provisioned.is_some_and(|provisioned| provisioned.has(resource)) {
            return Some(Provider::Provision);
        }
        self.resources.contains(resource).then_some(Provider::Earlier)
    }

    pub(crate) fn has(&self, resource: &Resource) -> bool {
        self.provider_of(resource).is_some()
    }

    /// Those of its own that are parts of a project.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&Project, &Part)> {
        self.resources.iter().filter_map(|it| match it {
            Resource::Part(project, part) => Some((project, part)),
            _ => None,
        })
    }

    /// A command that runs only while a file is missing is taken to make that file.
    pub(crate) fn note_files_made_by(&mut self, invocation: &Invocation) {
        let missing = invocation.probes.iter().filter(|probe| !probe.found);
        self.resources.extend(missing.filter_map(|probe| probe.path.clone().map(Resource::File)));
    }

    /// Takes in what one invocation leaves behind, and strikes what it finds already cached.
    ///
    /// A stage's own fetch on a cold cache warms nothing, so that each check that it would stop
    /// is seen to need the hosts.
    pub(crate) fn settle(&mut self, needs: &mut Vec<ToolNeed>, has_network: bool) {
        needs.retain_mut(|need| {
            let ToolNeed::Fetch(fetch) = need else { return true };
            let cache = fetch.cache.as_ref().filter(|_| fetch.when == When::ColdCache);
            match cache.and_then(|cache| self.provider_of(cache)) {
                Some(Provider::Provision) => fetch.when = When::Provisioned,
                Some(Provider::Earlier) => return false,
                None => {}
            }
            fetch.is_remote()
        });
        for need in needs {
            match need {
                ToolNeed::Install(install) => {
                    self.resources.extend(install.provides.iter().cloned())
                }
                ToolNeed::Fetch(fetch) if has_network || fetch.when == When::Always => {
                    self.resources.extend(fetch.cache.clone());
                }
                _ => {}
            }
        }
    }
}
