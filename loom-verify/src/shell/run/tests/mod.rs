//! In these tests the programs that matter are named `get...`, and `?` stands for what is unknown.

mod against_sh;
mod commands;
mod limits;
mod scripts;

use crate::shell::testing::{check, traced, traced_in, written};
use crate::shell::{Arg, Invocation, Trace};

fn gets(trace: &Trace) -> impl Iterator<Item = &Invocation> {
    trace
        .invocations
        .iter()
        .filter(|it| it.program().is_some_and(|name| name.starts_with("get") && name != "getopts"))
}

fn lines(trace: &Trace) -> String {
    let lines: Vec<_> = gets(trace).map(|invocation| written(&invocation.argv)).collect();
    lines.join("; ").replace(Arg::UNKNOWN, "?")
}

fn check_runs(rows: &[(&str, &str)]) {
    check(rows, |command| lines(&traced(command)));
}
