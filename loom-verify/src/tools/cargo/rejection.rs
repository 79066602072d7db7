//! The command lines that cargo refuses.

use super::{Cargo, GRAMMAR};

use crate::tools::rejection::is_slip;
use crate::tools::{Flag, Rejection};
use crate::wording::closest;

const BUILDING: &[&str] = &["bench", "build", "check", "clippy", "doc", "run", "test"];
const OPTIONS: &[&str] = &[
    "--all", "--all-features", "--all-targets", "--bench", "--benches", "--bin", "--bins",
    "--color", "--config", "--doc", "--document-private-items", "--example", "--examples",
    "--exclude", "--features", "--frozen", "--jobs", "--keep-going", "--lib", "--locked",
    "--manifest-path", "--message-format", "--no-default-features", "--no-deps", "--no-fail-fast",
    "--no-run", "--offline", "--package", "--profile", "--quiet", "--release", "--target",
    "--target-dir", "--test", "--tests", "--timings", "--verbose", "--workspace",
];
const TARGETS: &[&str] = &[
    "--lib", "--bin", "--bins", "--test", "--tests", "--example", "--examples", "--bench",
    "--benches", "--all-targets",
];

/// The options that belong after `--`, by subcommand.
const PASSED_ON: &[(&[&str], &[&str])] = &[
    (
        &["test"],
        &[
            "--nocapture", "--no-capture", "--exact", "--ignored", "--include-ignored",
            "--test-threads", "--skip", "--show-output", "--list",
        ],
    ),
    (&["clippy"], &["-D", "-W", "-A", "--deny", "--warn", "--allow", "--forbid"]),
];
/// The options that subcommands lack, though others have them.
const LACKING: &[(&[&str], &[&str])] = &[
    (
        &["build", "check"],
        &["--no-deps", "--no-run", "--no-fail-fast", "--doc", "--check", "-D", "-W", "--deny"],
    ),
    (&["test"], &["--keep-going", "--no-deps", "--filter"]),
    (&["doc"], &["--all-targets", "--tests", "--test", "--doc"]),
    (&["run"], &["--workspace", "--all", "--all-targets", "--lib"]),
    (&["clippy"], &["--check"]),
    (
        &["fmt"],
        &["--workspace", "--all-targets", "--all-features", "--locked", "--offline", "--frozen"],
    ),
];

pub(super) fn of(cargo: &Cargo) -> Option<Rejection> {
    (!cargo.options.has(&["-h"])).then_some(())?;
    if is_slip(cargo.name(), BUILDING) && !cargo.name().ends_with('s') {
        return Some(Rejection::no_subcommand("cargo", &cargo.subcommand, BUILDING));
    }
    if cargo.name() == "fmt" {
        return unknown_option(cargo);
    }
    BUILDING.contains(&cargo.name()).then_some(())?;
    misplaced_option(cargo)
        .or_else(|| unknown_option(cargo))
        .or_else(|| Rejection::missing_value(&cargo.options, GRAMMAR))
        .or_else(|| surplus_operand(cargo))
        .or_else(|| conflict(cargo))
        .or_else(|| option_after_dashes(cargo))
}

fn first_of<'a>(cargo: &'a Cargo, table: &[(&[&str], &[&str])]) -> Option<&'a Flag> {
    let (_, names) = table.iter().find(|(subcommands, _)| subcommands.contains(&cargo.name()))?;
    cargo.options.first(names)
}

fn misplaced_option(cargo: &Cargo) -> Option<Rejection> {
    let flag = first_of(cargo, PASSED_ON)?;
    let reason = format!("`cargo {}` takes `{}` only after `--`", cargo.name(), flag.name);
    let rejection = Rejection::at(&flag.place, reason).advising("put `--` before it");
    let mut later = cargo.options.flags.iter().skip_while(|it| it.place != flag.place);
    let can_split =
        cargo.passed.is_empty() && !later.any(|it| it.is_any(OPTIONS) || it.is_any(&["-p", "-q"]));
    Some(if can_split {
        rejection.replaced_by(format!("-- {}", flag.place.text()))
    } else {
        rejection
    })
}

/// New releases add options, so only the likely slips count.
fn unknown_option(cargo: &Cargo) -> Option<Rejection> {
    let tool = format!("cargo {}", cargo.name());
    if let Some(flag) = first_of(cargo, LACKING) {
        return Some(Rejection::no_option(&tool, flag, &[]));
    }
    let is_mistyped = |flag: &&Flag| {
        let is_near = || closest(&flag.name, OPTIONS.iter().copied()).is_some();
        flag.name.len() > 5 && !flag.is_any(OPTIONS) && is_near()
    };
    let flag = cargo.options.flags.iter().find(is_mistyped).filter(|_| cargo.name() != "run")?;
    Some(Rejection::no_option(&tool, flag, OPTIONS))
}

fn surplus_operand(cargo: &Cargo) -> Option<Rejection> {
    let (name, options) = (cargo.name(), &cargo.options);
    // The value of an option that is not known here would pass for an operand.
    if options.flags.iter().any(|flag| flag.name.starts_with("--") && !flag.is_any(OPTIONS)) {
        return None;
    }
    match (name, options.operands.as_slice()) {
        ("test" | "bench", [_, second, ..]) => {
            let reason = format!("`cargo {name}` takes only one filter before `--`");
            let rejection =
                Rejection::at(&second.place, reason).advising("put the others after `--`");
            let is_last = options.flags.iter().all(|it| it.place.span < second.place.span);
            let split = format!("-- {}", second.place.text());
            Some(if is_last && cargo.passed.is_empty() {
                rejection.replaced_by(split)
            } else {
                rejection
            })
        }
        ("build" | "check" | "clippy" | "doc", [first, ..]) => Some(
            Rejection::at(&first.place, format!("`cargo {name}` takes no operand"))
                .advising("choose a package with `-p`, or a manifest with `--manifest-path`"),
        ),
        _ => None,
    }
}

fn conflict(cargo: &Cargo) -> Option<Rejection> {
    let options = &cargo.options;
    let both = |one: &[&str], others: &[&str]| {
        let (one, other) = (options.first(one)?, options.first(others)?);
        let reason = format!("cargo cannot combine `{}` with `{}`", one.name, other.name);
        Some(Rejection::at(&one.place, reason))
    };
    let lone_exclude = || {
        let flag =
            options.flag(&["--exclude"]).filter(|_| !options.has(&["--workspace", "--all"]))?;
        let rejection =
            Rejection::at(&flag.place, "cargo takes `--exclude` only with `--workspace`");
        Some(rejection.replaced_by(format!("--workspace {}", flag.place.text())))
    };
    both(&["--doc"], TARGETS)
        .or_else(|| both(&["--doc"], &["--no-run"]))
        .or_else(|| both(&["--release", "-r"], &["--profile"]))
        .or_else(lone_exclude)
}

fn option_after_dashes(cargo: &Cargo) -> Option<Rejection> {
    const SHARED: &[&str] = &["--bench", "--test", "--color", "--quiet", "--verbose"];
    let (word, reason) = match cargo.name() {
        "test" => {
            let mut words = cargo.passed.iter();
            let word = words.find(|it| it.is_any(OPTIONS) && !it.is_any(SHARED))?;
            (
                word,
                format!(
                    "after `--`, `{}` goes to the test binary, which has no such option",
                    word.text
                ),
            )
        }
        name @ ("build" | "check" | "doc") => {
            (cargo.passed.first()?, format!("`cargo {name}` takes nothing after `--`"))
        }
        _ => return None,
    };
    Some(Rejection::at(&word.place, reason))
}
