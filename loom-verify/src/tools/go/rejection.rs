//! The command lines that go refuses.

use super::GRAMMAR;
use crate::shell::{Arg, Invocation};
use crate::tools::{Options, Rejection};

const SUBCOMMANDS: &[&str] = &[
    "bug", "build", "clean", "doc", "env", "fix", "fmt", "generate", "get", "help", "install",
    "list", "mod", "run", "telemetry", "test", "tool", "version", "vet", "work",
];
const MOD_SUBCOMMANDS: &[&str] =
    &["download", "edit", "graph", "help", "init", "tidy", "vendor", "verify", "why"];

pub(super) fn of(options: &Options, invocation: &Invocation) -> Option<Rejection> {
    let (subcommand, args) = invocation.args().split_first()?;
    match subcommand.known().filter(|word| !word.starts_with('-'))? {
        "mod" => {
            let word = args.first().filter(|word| word.known().is_some())?;
            let is_known = word.is_any(MOD_SUBCOMMANDS) || word.text.starts_with('-');
            (!is_known).then(|| Rejection::no_subcommand("go mod", word, MOD_SUBCOMMANDS))
        }
        "run" if args.is_empty() => {
            Some(Rejection::at(&invocation.place, "`go run` needs a package"))
        }
        "fmt" => args.iter().find(|arg| arg.is_any(&["-l", "-d", "-s", "-w"])).map(|option| {
            Rejection::at(&option.place, format!("`go fmt` has no option `{}`", option.text))
                .advising("it is an option of `gofmt`")
        }),
        "test" => test(options),
        name @ ("build" | "vet" | "install" | "list") => late_option(name, args),
        name if SUBCOMMANDS.contains(&name) => None,
        _ => Some(Rejection::no_subcommand("go", subcommand, SUBCOMMANDS)),
    }
}

fn test(options: &Options) -> Option<Rejection> {
    let is_number =
        |value: &&Arg| value.known().is_some_and(|it| it != "0" && it.parse::<u32>().is_ok());
    let unitless = options.value(&["-timeout"]).filter(is_number).map(|value| {
        Rejection::at(&value.place, "go's `-timeout` needs a unit")
            .meaning(Some(&format!("{}s", value.text)))
    });
    unitless.or_else(|| Rejection::missing_value(options, GRAMMAR))
}

/// Only `go test` reads options after its packages.
fn late_option(name: &str, args: &[Arg]) -> Option<Rejection> {
    let is_package = |index: &usize| {
        let follows_option = args[..*index].last().is_some_and(|it| it.text.starts_with('-'));
        args[*index].text.ends_with("...")
            || (args[*index].text.starts_with('.') && !follows_option)
    };
    let first_package = (0..args.len()).find(is_package)?;
    let option = args[first_package..].iter().find(|arg| arg.text.starts_with('-'))?;
    let reason = format!("`go {name}` reads `{}` as a package, since it follows one", option.text);
    Some(Rejection::at(&option.place, reason).advising("put the options before the packages"))
}
