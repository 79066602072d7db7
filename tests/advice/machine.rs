//! Where a project's commands run: a temporary folder, with caches and a Python of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

/// The variables that say where a tool keeps what it has fetched.
const CACHES: &[&str] = &[
    "BUN_INSTALL_CACHE_DIR", "CARGO_HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "PIP_CACHE_DIR",
    "PNPM_HOME", "POETRY_CACHE_DIR", "UV_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME",
    "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "npm_config_cache",
];
/// The starts of the caller's variables that would lend a command an install, or change its ways.
/// The rest stay, since mirrors and certificates are set there.
const WITHHELD: &[&str] = &[
    "CARGO_TARGET_DIR", "CI", "CONDA_", "GITHUB_", "GIT_", "LOOM_", "NODE_ENV", "NODE_OPTIONS",
    "NODE_PATH", "PYTHONPATH", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV",
];
const SETTINGS: &[(&str, &str)] = &[
    ("GIT_AUTHOR_EMAIL", "test@example.com"),
    ("GIT_AUTHOR_NAME", "Test"),
    ("GIT_COMMITTER_EMAIL", "test@example.com"),
    ("GIT_COMMITTER_NAME", "Test"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    // Go's cache is otherwise read-only, and would outlive the test.
    ("GOFLAGS", "-modcacherw"),
    ("GOSUMDB", "off"),
    ("GOTOOLCHAIN", "local"),
    // Advice that is wrong must not install anything on the caller's machine.
    ("PIP_REQUIRE_VIRTUALENV", "1"),
    ("POETRY_KEYRING_ENABLED", "false"),
    ("UV_PYTHON_DOWNLOADS", "never"),
    // A command without the network is to fail at once.
    ("CARGO_NET_RETRY", "0"),
    // Nothing but packages is asked of the network.
    ("DO_NOT_TRACK", "1"),
    ("YARN_ENABLE_TELEMETRY", "0"),
    ("npm_config_audit", "false"),
    ("npm_config_update_notifier", "false"),
];

pub(crate) struct Machine {
    folder: TempDir,
}

/// Runs commands in one folder, with one set of caches.
#[derive(Clone)]
pub(crate) struct Shell<'a> {
    machine: &'a Machine,
    folder: PathBuf,
    caches: PathBuf,
    cargo_home: PathBuf,
    has_network: bool,
}

impl Machine {
    pub(crate) fn new() -> Result<Self, String> {
        let machine = Self { folder: TempDir::new().unwrap() };
        fs::create_dir(machine.repo()).unwrap();
        // It comes first on PATH, so `python3` has none of the caller's packages.
        machine.author().run("python3 -m venv --without-pip ../python")?;
        Ok(machine)
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(path)
    }

    pub(crate) fn repo(&self) -> PathBuf {
        self.path("repo")
    }

    /// A shell in the repository, with the network. The caches called `caches` start empty.
    pub(crate) fn shell(&self, caches: &str) -> Shell<'_> {
        let caches = self.path("caches").join(caches);
        let cargo_home = caches.join("CARGO_HOME");
        Shell { machine: self, folder: self.repo(), caches, cargo_home, has_network: true }
    }

    pub(crate) fn author(&self) -> Shell<'_> {
        self.shell("author")
    }

    pub(crate) fn loom_plan(&self, arguments: &str) -> Result<String, String> {
        self.author().offline().run(&format!("loom-plan {arguments}"))
    }
}

impl Shell<'_> {
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn cd(&self, folder: impl AsRef<Path>) -> Self {
        Self { folder: self.folder.join(folder), ..self.clone() }
    }

    pub(crate) fn offline(&self) -> Self {
        Self { has_network: false, ..self.clone() }
    }

    /// What this shell fetches for cargo, no other finds.
    pub(crate) fn losing_crates(&self) -> Self {
        Self { cargo_home: self.caches.join("lost"), ..self.clone() }
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The script's output, or an account of its failure.
    pub(crate) fn run(&self, script: &str) -> Result<String, String> {
        let output = self.sh().args(["-c", script]).output().map_err(|error| {
            format!("`{script}` cannot start in {}: {error}", self.folder.display())
        })?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        if output.status.success() {
            return Ok(stdout);
        }
        Err(format!("`{script}` failed in {}:\n{stdout}{stderr}", self.folder.display()))
    }

    fn sh(&self) -> Command {
        let is_cut = !self.has_network && can_cut_network();
        let mut command = if is_cut { without_network("sh") } else { Command::new("sh") };
        for (name, _) in env::vars_os() {
            if WITHHELD.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        let product = Path::new(env!("CARGO_BIN_EXE_loom-plan")).parent().unwrap();
        let first = [product.to_path_buf(), self.machine.path("python/bin")];
        let proxy = format!("file://{}", self.machine.path("go-proxy").display());
        keep_cargo_mirrors(&self.cargo_home);
        command
            .current_dir(&self.folder)
            .envs(SETTINGS.iter().copied())
            .envs(CACHES.iter().map(|name| (name, self.caches.join(name))))
            .env("CARGO_HOME", &self.cargo_home)
            .env("GOPROXY", if self.has_network { &proxy } else { "off" })
            .env("PATH", env::join_paths(first.into_iter().chain(tool_folders())).unwrap());
        command
    }
}

pub(crate) fn can_cut_network() -> bool {
    static IS_ALLOWED: LazyLock<bool> =
        LazyLock::new(|| without_network("true").output().is_ok_and(|it| it.status.success()));
    *IS_ALLOWED
}

pub(crate) fn is_installed(program: &str) -> bool {
    tool_folders().iter().any(|folder| folder.join(program).is_file())
}

fn without_network(program: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", program]);
    command
}

/// The versions that `.ci/tools.txt` lists come before the machine's own.
fn tool_folders() -> Vec<PathBuf> {
    let lists = ["LOOM_PLAN_TOOLS_BIN", "PATH"].into_iter().filter_map(env::var_os);
    lists.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()).collect()
}

/// Cargo keeps its settings in the same folder as its cache.
fn keep_cargo_mirrors(cargo_home: &Path) {
    let callers = env::var_os("CARGO_HOME").map(|it| Path::new(&it).join("config.toml"));
    if let Some(config) = callers.filter(|it| it.is_file()) {
        fs::create_dir_all(cargo_home).unwrap();
        fs::copy(config, cargo_home.join("config.toml")).unwrap();
    }
}
