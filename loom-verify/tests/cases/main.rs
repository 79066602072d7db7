//! Runs each case of each `.toml` suite in this folder as a test named `suite::case`.

#![cfg(test)]

mod case;
mod judge;
#[expect(dead_code, reason = "the unit tests use the rest")]
#[path = "../../src/testing.rs"]
mod testing;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use loom_verify::{Repo, SourceFile};

use case::Case;

/// Has this program judge one case: `--judge SUITE INDEX`, in the case's repository.
const JUDGE: &str = "--judge";

fn main() -> ExitCode {
    if let [_, flag, suite, index] = &env::args().collect::<Vec<_>>()[..]
        && flag == JUDGE
    {
        let cases = case::parse(&fs::read_to_string(suite).unwrap()).unwrap();
        let case = &cases[index.parse::<usize>().unwrap()];
        if let Err(faults) = judge::judge(case, &env::current_dir().unwrap()) {
            panic!("{}", testing::with_labels(&faults));
        }
        return ExitCode::SUCCESS;
    }
    let suites = glob::glob("tests/cases/*.toml").unwrap();
    let trials: Vec<_> =
        suites.flat_map(|suite| trials(&suite.unwrap().canonicalize().unwrap())).collect();
    assert!(!trials.is_empty(), "no suite was found");
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trials(suite: &Path) -> Vec<Trial> {
    let name = suite.file_stem().unwrap().to_string_lossy();
    let trial = |(index, case): (usize, Case)| {
        let suite = PathBuf::from(suite);
        Trial::test(format!("{name}::{}", case.name()), move || run(&suite, index, &case))
    };
    match case::parse(&fs::read_to_string(suite).unwrap()) {
        Ok(cases) => cases.into_iter().enumerate().map(trial).collect(),
        Err(error) => vec![Trial::test(format!("{name}::"), move || Err(error.into()))],
    }
}

/// The verifier and git read the user's home, and only a new process can have another one.
fn run(suite: &Path, index: usize, case: &Case) -> Result<(), Failed> {
    let repo = case.lay_out();
    let output = Command::new(env::current_exe()?)
        .arg(JUDGE)
        .arg(suite)
        .arg(index.to_string())
        .current_dir(repo.path("."))
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap_or_default())
        .env("HOME", repo.path(".."))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
}
