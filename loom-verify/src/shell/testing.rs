//! Invocations for unit tests, made without a shell.

use std::path::Path;

use super::{Arg, Invocation};
use crate::source::{SourceFile, Span, Text};

/// `line` split at its spaces.
pub(crate) fn words(line: &str) -> Vec<Arg> {
    let place = SourceFile::new("command", line).place(Span::new(0, line.len()));
    let whole = Arg::new(Text::verbatim(place.clone()), place);
    let spans = line.split(' ').scan(0, |next, word| {
        let start = std::mem::replace(next, *next + word.len() + 1);
        Some(Span::new(start, start + word.len()))
    });
    spans.map(|span| whole.part(span)).collect()
}

pub(crate) fn written(args: &[Arg]) -> String {
    args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn invocation(line: &str, folder: &Path) -> Invocation {
    let argv = words(line);
    let place = argv[0].place.file.place(Span::new(0, line.len()));
    Invocation { folder: Some(folder.to_path_buf()), ..Invocation::new(argv, place) }
}
