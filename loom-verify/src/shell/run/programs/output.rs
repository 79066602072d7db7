//! What the programs print that scripts build paths and commands from.

use std::path::PathBuf;

use crate::repo::Reader;
use crate::shell::run::Stream;
use crate::shell::run::builtins::joined;
use crate::shell::syntax::unescape_c;
use crate::shell::{Arg, Grammar, Invocation};
use crate::source::{Span, Text};

/// `printf` repeats its format, so its output can be far longer than its arguments.
const PRINTF_LIMIT: usize = 1 << 14;

pub(super) fn printed(
    invocation: &Invocation,
    told: Option<PathBuf>,
    input: &Stream,
    repo: &Reader<'_>,
) -> Stream {
    let known = match (invocation.program(), invocation.args()) {
        (Some("true" | "false" | ":"), _) => Some(Stream::Empty),
        (Some("cat"), []) | (Some("tee"), _) => Some(input.clone()),
        (Some("cat"), [path]) => {
            path.known().and_then(|path| invocation.resolve(path)).map(Stream::File)
        }
        (Some("echo"), _) => Some(Stream::text(echo(invocation))),
        (Some("printf"), [format, args @ ..]) => printf(format, args).map(Stream::text),
        _ => told
            .map(|path| path.display().to_string())
            .or_else(|| path(invocation, repo))
            .map(|line| Stream::text(Text::decoded(&(line + "\n"), invocation.place.clone()))),
    };
    known.unwrap_or(Stream::Unknown)
}

fn echo(invocation: &Invocation) -> Text {
    let args = invocation.args();
    let (options, words) =
        args.split_at(args.iter().take_while(|arg| matches!(&*arg.text, "-n" | "-e")).count());
    let mut line = unescape_c(&joined(words, invocation), Arg::UNKNOWN);
    if options.iter().all(|option| option.text.as_str() != "-n") {
        line.push_decoded("\n", Span::empty(line.place().span.end));
    }
    line
}

/// Knows only `%s`.
fn printf(format: &Arg, args: &[Arg]) -> Option<Text> {
    let format = unescape_c(&format.text, Arg::UNKNOWN);
    if format.replace("%s", "").contains('%') || format.starts_with('-') {
        return None;
    }
    let holes: Vec<_> = format.match_indices("%s").map(|(at, _)| at).collect();
    let mut text = Text::empty(format.place());
    let mut args = args.iter();
    while text.len() < PRINTF_LIMIT {
        let mut kept = 0;
        for hole in &holes {
            text.push_slice(&format, Span::new(kept, *hole));
            args.next().into_iter().for_each(|arg| text.push_text(&arg.text));
            kept = hole + "%s".len();
        }
        text.push_slice(&format, Span::new(kept, format.len()));
        if holes.is_empty() || args.len() == 0 {
            return Some(text);
        }
    }
    None
}

/// The line that `dirname`, `realpath` and their like print.
fn path(invocation: &Invocation, repo: &Reader<'_>) -> Option<String> {
    let options = Grammar::new(&[]).read(invocation.args());
    let operands: Vec<_> = options.operands.iter().map(Arg::known).collect::<Option<_>>()?;
    let real = |path| invocation.resolve(path).map(|path| repo.real_path(&path));
    let path = match (invocation.program()?, operands.as_slice()) {
        ("dirname", [path]) => return Some(dirname(path).to_owned()),
        ("basename", [path]) => return basename(path, ""),
        ("basename", [path, suffix]) => return basename(path, suffix),
        ("pwd", []) => invocation.folder.clone()?,
        ("realpath", [path]) if options.flags.iter().all(|flag| flag.value.is_none()) => {
            real(path)?
        }
        ("readlink" | "greadlink", [path]) if options.has(&["-f", "-e", "-m"]) => real(path)?,

        _ => return None,
    };
    path.into_os_string().into_string().ok()
}

fn dirname(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}

fn basename(path: &str, suffix: &str) -> Option<String> {
    let name = path.trim_end_matches('/').rsplit('/').next()?;
    Some(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).to_owned())
}
