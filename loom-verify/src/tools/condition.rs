//! `test` and `[`.

use super::{CommandLine, Rejection, Validator, boxed};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation};

const UNARY: &[&str] = &[
    "-a", "-b", "-c", "-d", "-e", "-f", "-g", "-G", "-h", "-k", "-L", "-n", "-N", "-o", "-O", "-p",
    "-r", "-R", "-s", "-S", "-t", "-u", "-v", "-w", "-x", "-z",
];
const NUMERIC: &[&str] = &["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
/// Those that only bash has are another rule's matter.
const BINARY: &[&str] = &["=", "==", "!=", "=~", "<", ">", "-nt", "-ot", "-ef", "-a", "-o"];

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let word = invocation.argv[0].known()?;
    (word == "test" || word.starts_with('[')).then(|| boxed(Validator(rejection)))?
}

fn rejection(invocation: &Invocation) -> Option<Rejection> {
    let word = &invocation.argv[0];
    let args = match (word.text.as_str(), invocation.args().split_last()) {
        ("test", _) => invocation.args(),
        ("[", Some((last, args)))
            if last.text.as_str() == "]" || last.known().is_none() && last.text.len() == 1 =>
        {
            args
        }
        ("[", _) => {
            let rejection = Rejection::at(&invocation.place, "this `[` has no closing `]`");
            return Some(
                rejection.advising("end it with a space and `]`, before any `&&` or `||`"),
            );
        }
        (glued, _) if glued.starts_with("[[") => return None,
        _ => {
            let rejection =
                Rejection::at(&word.place, "`[` is a command, so it needs a space after it");
            return Some(rejection.replaced_by(word.place.text().replacen('[', "[ ", 1)));
        }
    };
    let args = match args {
        [_, operator, _] if operator.is_any(BINARY) => args,
        _ => &args[args.iter().take_while(|arg| arg.text.as_str() == "!").count()..],
    };
    args.iter().all(|arg| !arg.glob).then(|| expression(args))?
}

fn expression(args: &[Arg]) -> Option<Rejection> {
    let is_one_of = |arg: &Arg, names: &[&str]| arg.known().is_none_or(|it| names.contains(&it));
    let is_joined = || args.iter().any(|arg| arg.is_any(&["-a", "-o", "("]));
    match args {
        [operator, _] if !is_one_of(operator, UNARY) => {
            let reason = format!("`test` has no operator `{}` for one operand", operator.text);
            Some(Rejection::at(&operator.place, reason))
        }
        [left, operator, right] if operator.is_any(NUMERIC) => {
            let is_text =
                |arg: &&Arg| arg.expands_at.is_none() && arg.text.trim().parse::<i128>().is_err();
            let text = [left, right].into_iter().find(is_text)?;
            let reason =
                format!("`{}` compares whole numbers, and `{}` is none", operator.text, text.text);
            Some(Rejection::at(&text.place, reason).advising("compare text with `=` or `!=`"))
        }
        [_, operator, _] if is_one_of(operator, BINARY) => None,
        [_, _, .., last] if !is_joined() => Some(
            Rejection::at(&last.place, "`test` is given too many arguments")
                .advising("quote a value that has spaces, and join several tests with `&&`"),
        ),
        _ => None,
    }
}
