//! What the unit tests and the cases share: real git repositories, small plans, and labels for hosts.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use crate::{Repo, SourceFile};

const CURSOR: char = '¦';

/// No file may spell these hosts out, so fixtures and snapshots hold their labels. A host comes
/// before its parent domain.
pub(crate) const HOST_LABELS: [(&str, &str); 6] = [
    ("@npm@", env!("LOOM_HOST_NPM")),
    ("@pypi-index@", env!("LOOM_HOST_PYPI_INDEX")),
    ("@pypi-files@", env!("LOOM_HOST_PYPI_FILES")),
    ("@crates-index@", env!("LOOM_HOST_CRATES_INDEX")),
    ("@crates-files@", env!("LOOM_HOST_CRATES_FILES")),
    ("@crates-api@", env!("LOOM_HOST_CRATES_SITE")),
];

/// `text` with a host in place of each label.
pub(crate) fn with_hosts(text: &str) -> String {
    HOST_LABELS.iter().fold(text.to_owned(), |text, (label, host)| text.replace(label, host))
}

/// `text` with a label in place of each host.
pub(crate) fn with_labels(text: &str) -> String {
    let known = HOST_LABELS.iter().filter(|(_, host)| !host.is_empty());
    known.fold(text.to_owned(), |text, (label, host)| text.replace(host, label))
}

/// A repository, in a folder of its own that can stand for the user's home.
pub(crate) struct TestRepo {
    home: TempDir,
}

impl TestRepo {
    /// A repository with `files` committed. Those that start with `#!` are executable.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit();
        repo
    }

    pub(crate) fn empty() -> Self {
        let repo = Self { home: TempDir::new().unwrap() };
        fs::create_dir(repo.path(".")).unwrap();
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "files"]);
    }

    /// The absolute path, free of `.` and `..`.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        let mut whole = self.home.path().canonicalize().unwrap().join("repo");
        for part in Path::new(path).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = whole.pop(),
                name => whole.push(name),
            }
        }
        whole
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, with_hosts(text)).unwrap();
        if text.starts_with("#!") {
            make_executable(&path);
        }
    }

    pub(crate) fn git(&self, args: &[&str]) {
        let output = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args)
            .current_dir(self.path("."))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    pub(crate) fn open(&self) -> Repo {
        Repo::open(self.path("."))
    }
}

fn make_executable(path: &Path) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

/// A plan around some keys of the `loom` table and of a stage, with the required keys filled in.
pub(crate) fn plan_yaml(plan: &str, stage: &str) -> String {
    let with_defaults = |keys: &str, defaults: &[String]| {
        let is_written = |default: &&String| {
            let key = default.split_inclusive(':').next().unwrap();
            keys.lines().any(|line| line.starts_with(key))
        };
        let missing = defaults.iter().filter(|default| !is_written(default)).map(String::as_str);
        let (last, first): (Vec<&str>, Vec<&str>) =
            missing.partition(|default| default.starts_with("stages"));
        first.into_iter().chain(keys.lines()).chain(last).collect::<Vec<_>>().join("\n")
    };
    let stage =
        with_defaults(stage, &["id: work".into(), "name: Work".into(), "working_dir: .".into()]);
    let stages = format!("stages:\n  - {}", stage.replace('\n', "\n    "));
    let loom = with_defaults(plan, &["version: 2".into(), stages]).replace('\n', "\n  ");
    format!("loom:\n  {loom}\n")
}

/// A plan of the stages `db` and `api`, with more keys of the `loom` table and of `api`.
pub(crate) fn two_stages(plan: &str, api: &str) -> String {
    let db = "{id: db, name: Database, working_dir: .}";
    let api = format!("id: api\nname: API\n{api}").replace('\n', "\n    ");
    plan_yaml(&format!("{plan}\nstages:\n  - {db}\n  - {api}"), "")
}

/// A bare YAML plan, and the offset at which its cursor mark stood.
pub(crate) fn with_cursor(text: &str) -> (Arc<SourceFile>, usize) {
    (SourceFile::new("plan.yaml", text.replace(CURSOR, "")), text.find(CURSOR).unwrap())
}

/// Reports every row for which `observe` gives something else, not just the first.
pub(crate) fn check(rows: &[(&str, &str)], observe: impl Fn(&str) -> String) {
    let differs = |(input, expected): &(&str, &str)| {
        let found = observe(input);
        (found != *expected).then(|| format!("{input:?} gives {found:?}, not {expected:?}"))
    };
    let wrong: Vec<_> = rows.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// A property test's settings: the same cases on every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}
