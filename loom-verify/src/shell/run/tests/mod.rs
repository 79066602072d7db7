//! In these tests the programs that matter are named `get...`, and `?` stands for what is unknown.

mod commands;
mod scripts;

use crate::Repo;
use crate::repo::Reader;
use crate::shell::testing::written;
use crate::shell::{Arg, Call, Environment, Invocation, Trace, trace};
use crate::source::{SourceFile, Text};

fn traced_in(repo: &Repo, command: &str) -> Trace {
    let file = SourceFile::new("plan", command);
    let call = Call {
        script: Text::verbatim(file.place(file.content())),
        folder: Some(repo.root().unwrap_or("/".as_ref()).to_path_buf()),
        environment: Environment::default(),
        name: None,
        args: Vec::new(),
    };
    trace(&call, &Reader::new(repo))
}

fn traced(command: &str) -> Trace {
    traced_in(&Repo::none(), command)
}

fn gets(trace: &Trace) -> impl Iterator<Item = &Invocation> {
    trace.invocations.iter().filter(|it| it.program().is_some_and(|name| name.starts_with("get")))
}

fn lines(trace: &Trace) -> String {
    let lines: Vec<_> = gets(trace).map(|invocation| written(&invocation.argv)).collect();
    lines.join("; ").replace(Arg::UNKNOWN, "?")
}

/// Reports every row for which `observe` gives something else, not just the first.
fn check(rows: &[(&str, &str)], observe: impl Fn(&str) -> String) {
    let differs = |(command, expected): &(&str, &str)| {
        let found = observe(command);
        (found != *expected).then(|| format!("{command:?} gives {found:?}, not {expected:?}"))
    };
    let wrong: Vec<_> = rows.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn check_runs(rows: &[(&str, &str)]) {
    check(rows, |command| lines(&traced(command)));
}
