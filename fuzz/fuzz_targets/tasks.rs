//! Any text as the file of a task runner. The first line names the runner.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use loom_verify::Repo;
use tempfile::TempDir;

/// Each runner's file, and the commands that read it.
const RUNNERS: &[(&str, &str, &str)] = &[
    ("make", "Makefile", "make; make -n a V=1; make a b"),
    ("just", "justfile", "just; just v=1 a x b; just m::a"),
    ("task", "Taskfile.yml", "task; task a b V=1 -- x"),
    ("mise", "mise.toml", "mise run a x ::: 'b*'"),
    ("poe", "pyproject.toml", "poe a; poe b x -- y"),
    ("pdm", "pyproject.toml", "pdm run a; pdm b x"),
];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(
    // Starting git for each input would take nearly all the time.
    // SAFETY: no other thread has begun.
    init: unsafe { env::set_var("PATH", "") },
    |input: &str| {
        let Some((name, text)) = input.split_once('\n') else { return };
        let Some((_, file, command)) = RUNNERS.iter().find(|it| it.0 == name) else { return };
        fs::write(FOLDER.path().join(file), text).unwrap();
        loom_fuzz::check(&loom_fuzz::plan_running(command), &Repo::open(FOLDER.path()));
    }
);
