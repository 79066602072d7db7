//! What the everyday utilities read and print, and which of them check nothing.

use std::path::PathBuf;

use super::modes::{ToolMode, watches};
use super::{Grammar, Options};
use crate::repo::Reader;
use crate::shell::syntax::unescape_c;
use crate::shell::{Arg, ExitStatus, Invocation, joined};
use crate::source::{Span, Text};

/// `printf` repeats its format, so its output can be far longer than its arguments.
const PRINTF_LIMIT: usize = 1 << 14;
const PRINT_A_PATH: &[&str] = &["basename", "dirname", "greadlink", "pwd", "readlink", "realpath"];
/// Programs that pass text on: the options that take a value, and how many operands are no files.
const FILTERS: &[(&str, &[&str], usize)] = &[
    ("cat", &[], 0),
    ("column", &["-c", "-s", "-o"], 0),
    ("cut", &["-b", "-c", "-d", "-f"], 0),
    ("fold", &["-w"], 0),
    ("head", &["-n", "-c", "--lines", "--bytes"], 0),
    ("less", &[], 0),
    ("more", &[], 0),
    ("nl", &[], 0),
    ("rev", &[], 0),
    ("sort", &["-k", "-t", "-o"], 0),
    ("tac", &[], 0),
    ("tail", &["-n", "-c", "--lines", "--bytes"], 0),
    ("tr", &[], 2),
    ("ts", &[], 1),
    ("uniq", &["-f", "-s", "-w"], 0),
    ("wc", &[], 0),
];

pub(super) const MODES: &[ToolMode] =
    &[watches(&["tail"]).with(&["-f", "-F", "--follow"]).without(&["--pid"])];

/// The operands that a utility fails without.
pub(crate) fn files_read(invocation: &Invocation) -> Vec<Arg> {
    let (skipped, last) = match invocation.program().unwrap_or_default() {
        "cp" => (0, 1),
        "cat" | "cmp" | "diff" | "head" | "tail" | "wc" => (0, 0),
        "jq" => (1, 0),
        _ => return Vec::new(),
    };
    let options = Grammar::new(&[]).read(invocation.args());
    // Any other option may take a value, or excuse a missing file.
    let is_understood = options
        .flags
        .iter()
        .all(|it| it.is_any(&["-a", "-c", "-e", "-l", "-p", "-q", "-r", "-R", "-s", "-u"]));
    let count = if is_understood { options.operands.len().saturating_sub(last) } else { 0 };
    let files = options.operands.into_iter().take(count).skip(skipped);
    files.filter(|file| file.text.contains(['/', '.'])).collect()
}

/// How long a `sleep` takes.
pub(crate) fn seconds_slept(invocation: &Invocation) -> Option<f64> {
    let seconds = |arg: &Arg| {
        let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0), ("", 1.0)];
        let mut numbers =
            units.iter().filter_map(|(unit, size)| Some((arg.text.strip_suffix(unit)?, size)));
        numbers.find_map(|(number, size)| Some(number.parse::<f64>().ok()? * size))
    };
    (invocation.program()? == "sleep").then(|| invocation.args().iter().map(seconds).sum())?
}

/// The command line of a `mktemp` that makes a folder.
pub(crate) struct Mktemp {
    /// The folder that an option names.
    pub(crate) parent: Option<Arg>,
    pub(crate) template: Option<Arg>,
    /// Whether `-t` leaves the choice of the parent to it.
    pub(crate) picks_parent: bool,
    pub(crate) has_other_options: bool,
}

impl Mktemp {
    pub(crate) fn of_folder(invocation: &Invocation) -> Option<Self> {
        let args = invocation.is_any(&["mktemp"]).then(|| invocation.args())?;
        let options = Grammar::new(&["-p", "--suffix"]).read(args);
        let known = ["-d", "--directory", "-t", "-p", "--tmpdir"];
        options.has(&["-d", "--directory"]).then(|| Self {
            parent: options.value(&["-p", "--tmpdir"]).cloned(),
            template: options.operands.first().cloned(),
            picks_parent: options.has(&["-t"]),
            has_other_options: !options.flags.iter().all(|flag| flag.is_any(&known)),
        })
    }
}

/// The exit status, if it is known beforehand.
pub(super) fn status(invocation: &Invocation) -> Option<ExitStatus> {
    let (program, args) = (invocation.program()?, invocation.args());
    let options = |valued| Grammar::new(valued).read(args);
    match program {
        "sleep" | "date" | "dirname" | "basename" | "mktemp" | "touch" => Some(ExitStatus::Likely),
        "ls" => options(&[]).operands.is_empty().then_some(ExitStatus::Likely),
        "rm" => options(&[]).has(&["-f", "--force"]).then_some(ExitStatus::Likely),
        "mkdir" => options(&[]).has(&["-p", "--parents"]).then_some(ExitStatus::Likely),
        "sed" => sed(&options(&["-e", "-f", "--expression", "--file"])),
        "awk" | "gawk" | "mawk" => awk(&options(&["-F", "-v", "-f"])),
        "jq" | "yq" => jq(args, &options(&[])),
        _ => filter(program, args),
    }
}

fn filter(program: &str, args: &[Arg]) -> Option<ExitStatus> {
    let (_, valued, settings) = FILTERS.iter().find(|(name, ..)| *name == program)?;
    let options = Grammar::new(valued).read(args);
    let checks_order = program == "sort" && options.has(&["-c", "-C", "--check"]);
    let files = options.operands.iter().skip(*settings).filter(|it| !it.is_any(&["-"]));
    let files = files.map(|file| file.known().map(str::to_owned)).collect::<Option<_>>();
    files.filter(|_| !checks_order).map(ExitStatus::Reads)
}

fn sed(options: &Options) -> Option<ExitStatus> {
    let mut scripts = options.values(&["-e", "--expression"]).chain(options.operands.first());
    let may_quit = scripts.any(|script| script.known().is_none_or(quits_with_status));
    let is_editing = options.has(&["-i", "--in-place", "-f", "--file"]);
    (!may_quit && !is_editing).then_some(ExitStatus::PRINTED)
}

/// `q1` or `Q 2`
fn quits_with_status(script: &str) -> bool {
    let is_number = |rest: &str| rest.trim_start().starts_with(|it: char| it.is_ascii_digit());
    script.split(['q', 'Q']).skip(1).any(is_number)
}

/// `jq . file` and `jq empty file` do check something: that the file parses.
fn jq(args: &[Arg], options: &Options) -> Option<ExitStatus> {
    let filter = options.operand(0)?;
    let may_fail = options.has(&["-e", "--exit-status", "-f", "--from-file"])
        || args.iter().any(|arg| arg.text.contains("error") || arg.text.contains(Arg::UNKNOWN))
        || args.iter().any(|arg| arg.is_any(&[".", "empty"]))
        || filter.is_empty();
    (!may_fail).then_some(ExitStatus::Printed("add `-e`, which fails on `false` and `null`"))
}

fn awk(options: &Options) -> Option<ExitStatus> {
    let is_silent = !options.has(&["-f"]) && !options.operand(0)?.contains("exit");
    is_silent.then_some(ExitStatus::Printed("end the program with `exit 1` where the check fails"))
}

pub(super) fn printed(invocation: &Invocation) -> Option<Text> {
    match (invocation.program()?, invocation.args()) {
        ("echo", _) => Some(echo(invocation)),
        ("printf", [format, args @ ..]) => printf(format, args),
        _ => None,
    }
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

/// The path that `dirname`, `realpath` and their like print.
pub(super) fn printed_path(invocation: &Invocation, repo: &Reader<'_>) -> Option<PathBuf> {
    let program = invocation.program().filter(|it| PRINT_A_PATH.contains(it))?;
    let options = Grammar::new(&[]).read(invocation.args());
    let operands: Vec<_> = options.operands.iter().map(Arg::known).collect::<Option<_>>()?;
    let real = |path| invocation.resolve(path).map(|path| repo.real_path(&path));
    Some(match (program, operands.as_slice()) {
        ("dirname", [path]) => dirname(path).into(),
        ("basename", [path]) => basename(path, "")?,
        ("basename", [path, suffix]) => basename(path, suffix)?,
        ("pwd", []) => invocation.folder.clone()?,
        ("realpath", [path]) if options.flags.iter().all(|flag| flag.value.is_none()) => {
            real(path)?
        }
        ("readlink" | "greadlink", [path]) if options.has(&["-f", "-e", "-m"]) => real(path)?,
        _ => return None,
    })
}

fn dirname(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}

fn basename(path: &str, suffix: &str) -> Option<PathBuf> {
    let name = path.trim_end_matches('/').rsplit('/').next()?;
    Some(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into())
}
