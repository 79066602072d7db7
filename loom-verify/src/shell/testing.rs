//! Invocations and traces for unit tests.

use super::{Arg, Call, Invocation, Trace};
use crate::Repo;
use crate::repo::Reader;
use crate::source::{SourceFile, Span, Text};
use crate::testing::check;

/// `line` split at its spaces.
pub(crate) fn words(line: &str) -> Vec<Arg> {
    let whole = Arg::new(text(line), text(line).place());
    let spans = line.split(' ').scan(0, |next, word| {
        let start = std::mem::replace(next, *next + word.len() + 1);
        Some(Span::new(start, start + word.len()))
    });
    spans.map(|span| whole.part(span)).collect()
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

/// In tests the programs that matter are named `get...`, and `?` stands for what is unknown.
pub(crate) fn gets(trace: &Trace) -> impl Iterator<Item = &Invocation> {
    let is_get = |name: &str| name.starts_with("get") && name != "getopts";
    trace.invocations.iter().filter(move |it| it.program().is_some_and(is_get))
}

pub(crate) fn lines(trace: &Trace) -> String {
    let lines: Vec<_> = gets(trace).map(|invocation| written(&invocation.argv)).collect();
    lines.join("; ").replace(Arg::UNKNOWN, "?")
}

pub(crate) fn check_runs(rows: &[(&str, &str)]) {
    check(rows, |command| lines(&traced(command)));
}
