use super::Rejection;
use crate::shell::{Grammar, Invocation};

const TIMEOUT: Grammar =
    Grammar::new(&["-s", "-k", "--signal", "--kill-after"]).stopping_at_operand();

pub(super) fn rejection(invocation: &Invocation) -> Option<Rejection> {
    match invocation.argv[0].text.as_str() {
        "timeout" => timeout(invocation),
        "find" => find(invocation),
        "cp" | "mv" | "diff" => lone_operand(invocation),
        _ => None,
    }
}

fn timeout(invocation: &Invocation) -> Option<Rejection> {
    let options = TIMEOUT.read(invocation.args());
    let first = options.operands.first()?;
    let is_word = first.text.starts_with(char::is_alphabetic) && !first.text.starts_with("inf");
    is_word.then(|| Rejection::at(&first.place, "`timeout` needs a duration before the command"))
}

fn find(invocation: &Invocation) -> Option<Rejection> {
    let mut last_clause = invocation.args().iter().rev().take_while(|arg| !arg.is_any(&[";", "+"]));
    let action = last_clause.find(|arg| arg.is_any(&["-exec", "-execdir"]))?;
    let rejection = Rejection::at(&action.place, format!("this `{}` has no end", action.text));
    Some(rejection.advising(r"end it with `{} +` or `\;`"))
}

fn lone_operand(invocation: &Invocation) -> Option<Rejection> {
    let options = Grammar::new(&[]).read(invocation.args());
    let names_other = options.has(&["-t", "--target-directory", "--from-file", "--to-file", "-v"]);
    let is_short = options.operands.len() < 2 && options.operands.iter().all(|it| !it.glob);
    let reason = || format!("`{}` needs two paths", invocation.argv[0].text);
    (is_short && !names_other).then(|| Rejection::at(&invocation.place, reason()))
}
