//! The builtins and options that a plain `sh` lacks.

use crate::shell::{Arg, BashForm, Bashism, Invocation};
use crate::source::Span;

const BUILTINS: [&str; 8] =
    ["declare", "typeset", "let", "mapfile", "readarray", "pushd", "popd", "shopt"];

pub(super) fn bashism(invocation: &Invocation) -> Option<Bashism> {
    let (word, args) = invocation.argv.split_first()?;
    let among = |wanted: &[&str]| args.iter().find(|arg| wanted.contains(&arg.text.as_str()));
    let first = |wanted: &[&str]| args.first().filter(|arg| wanted.contains(&arg.text.as_str()));
    let at = |form, arg: &Arg| Bashism::new(form, arg.place.clone());
    match word.text.as_str() {
        "source" => Some(source(word, args.first()?)),
        name if BUILTINS.contains(&name) => Some(at(BashForm::Builtin, word)),
        "set" if first(&["--"]).is_none() => {
            among(&["pipefail"]).map(|_| Bashism::new(BashForm::Pipefail, invocation.place.clone()))
        }
        "test" | "[" => {
            let operator = args.iter().skip(1).find(|arg| arg.place.text() == "==")?;
            Some(at(BashForm::DoubleEquals, operator).replaced_by("="))
        }
        "echo" => first(&["-e", "-ne", "-en"])
            .map(|_| Bashism::new(BashForm::EchoEscapes, invocation.place.clone())),
        "printf" => first(&["-v"]).map(|arg| at(BashForm::Option, arg)),
        "read" => among(&["-a", "-ra", "-d", "-rd", "-n", "-s", "-t", "-u"])
            .map(|arg| at(BashForm::Option, arg)),
        "export" => first(&["-f", "-n"]).map(|arg| at(BashForm::Option, arg)),
        "trap" => among(&["ERR", "DEBUG", "RETURN"]).map(|arg| at(BashForm::Option, arg)),
        _ => None,
    }
}

/// Unlike `source`, `.` does not look for a bare name in the current folder.
fn source(word: &Arg, path: &Arg) -> Bashism {
    let bashism = Bashism::new(BashForm::Source, word.place.clone());
    if path.text.contains('/') {
        bashism.replaced_by(".")
    } else if path.known().is_some() {
        let up_to_path = Span::new(word.place.span.start, path.place.span.start);
        Bashism { place: word.place.file.place(up_to_path), ..bashism }.replaced_by(". ./")
    } else {
        bashism
    }
}
