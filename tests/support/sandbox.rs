use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{LOOM_PLAN, Run};

/// A folder to work in, with a home of its own beside it.
pub(crate) struct Sandbox {
    home: TempDir,
    root: PathBuf,
}

impl Sandbox {
    /// Files in no repository.
    pub(crate) fn folder(files: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap().join("shop");
        fs::create_dir(&root).unwrap();
        let sandbox = Self { home, root };
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// A repository with these files committed.
    pub(crate) fn repo(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::folder(files);
        sandbox.git(&["init", "--quiet", "--initial-branch=main"]);
        sandbox.commit();
        sandbox
    }

    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// A file that starts with `#!` is made executable.
    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &contents).unwrap();
        if contents.as_ref().starts_with(b"#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    /// Takes the place of a file that is there.
    pub(crate) fn link(&self, path: &str, target: &str) {
        fs::remove_file(self.path(path)).ok();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--no-verify", "--allow-empty", "--message=Work"]);
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> Run {
        Run::of(self.command("git").args(args)).exits(0)
    }

    pub(crate) fn loom_plan(&self, args: &[&str]) -> Run {
        Run::of(self.command(LOOM_PLAN).args(args))
    }

    /// A command in the folder that sees nothing of the user's settings.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }
}
