//! Invocations and traces for unit tests.

use super::{Arg, Call, Invocation, Trace};
use crate::Repo;
use crate::repo::Reader;
use crate::source::{SourceFile, Span, Text};

/// `line` split at its spaces.
pub(crate) fn words(line: &str) -> Vec<Arg> {
    let whole = Arg::new(text(line), text(line).place());
    let starts = [0].into_iter().chain(line.match_indices(' ').map(|(at, _)| at + 1));
    starts
        .zip(line.split(' '))
        .map(|(at, word)| whole.part(Span::new(at, at + word.len())))
        .collect()
}

pub(crate) fn invocation(line: &str, folder: &std::path::Path) -> Invocation {
    let argv = words(line);
    let place = argv[0].place.file.place(Span::new(0, line.len()));
    Invocation { folder: Some(folder.to_path_buf()), ..Invocation::new(argv, place) }
}

pub(crate) fn written(args: &[Arg]) -> String {
    args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn text(command: &str) -> Text {
    let file = SourceFile::new("plan", command);
    Text::verbatim(file.place(file.content()))
}

pub(crate) fn traced_in(repo: &Repo, command: &str) -> Trace {
    let folder = repo.root().unwrap_or("/".as_ref()).to_path_buf();
    let call = Call::new(text(command), Some(folder));
    crate::tools::trace(&call, &Reader::new(repo)).0
}

pub(crate) fn traced(command: &str) -> Trace {
    traced_in(&Repo::none(), command)
}

/// Reports every row for which `observe` gives something else, not just the first.
pub(crate) fn check(rows: &[(&str, &str)], observe: impl Fn(&str) -> String) {
    let differs = |(command, expected): &(&str, &str)| {
        let found = observe(command);
        (found != *expected).then(|| format!("{command:?} gives {found:?}, not {expected:?}"))
    };
    let wrong: Vec<_> = rows.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// In tests the programs that matter are named `get...`, and `?` stands for what is unknown.
pub(crate) fn gets(trace: &Trace) -> impl Iterator<Item = &Invocation> {
    trace
        .invocations
        .iter()
        .filter(|it| it.program().is_some_and(|name| name.starts_with("get") && name != "getopts"))
}

pub(crate) fn lines(trace: &Trace) -> String {
    let lines: Vec<_> = gets(trace).map(|invocation| written(&invocation.argv)).collect();
    lines.join("; ").replace(Arg::UNKNOWN, "?")
}

pub(crate) fn check_runs(rows: &[(&str, &str)]) {
    check(rows, |command| lines(&traced(command)));
}
