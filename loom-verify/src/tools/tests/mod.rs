mod js;
mod others;
mod python;
mod suites;

use proptest::prelude::*;

use crate::repo::Reader;
use crate::shell::testing::{check_runs, invocation, lines, traced, written};
use crate::shell::{Behaviour, Callee};
use crate::testing::{TestRepo, plan_yaml, with_labels};
use crate::{Config, Finding, SourceFile, verify};

/// What `verify` says that the one check lacks: each fetch's severity and hosts, or an install.
fn lacks(repo: &TestRepo, provision: &str, command: &str) -> String {
    let plan = format!("provision: [{{working_dir: ., command: {provision:?}}}]");
    let yaml = plan_yaml(&plan, &format!("acceptance: [{command:?}]"));
    let report = verify(&SourceFile::new("plan.yaml", yaml), &repo.open(), &Config::default());
    let shown = |it: &Finding| match it.rule.id() {
        "tool-not-provisioned" => Some("uninstalled".to_owned()),
        "registry-unreachable" | "registry-cold-cache" | "network-unreachable" => {
            Some(format!("{} {}", it.severity.as_str(), it.hosts.join(" ")))
        }
        _ => None,
    };
    with_labels(report.findings.iter().filter_map(shown).collect::<Vec<_>>().join("; ").trim())
}

/// Each row is `COMMAND => LACKS`.
#[track_caller]
fn check(files: &[(&str, &str)], provision: &str, rows: &str) {
    let repo = TestRepo::new(files);
    let rows = rows.lines().filter_map(|row| row.trim().split_once(" =>"));
    let found = rows
        .map(|(command, expected)| (command, expected.trim(), lacks(&repo, provision, command)));
    assert_eq!(Vec::from_iter(found.filter(|(_, expected, found)| expected != found)), []);
}

pub(super) fn follow(files: &TestRepo, line: &str) -> Vec<Callee> {
    behaviour(files, line).callees
}

pub(super) fn behaviour(files: &TestRepo, line: &str) -> Behaviour {
    let repo = files.open();
    let (invocation, repo) = (invocation(line, repo.top()), Reader::new(&repo));
    super::read(&invocation, &repo).behaviour(&invocation, &repo)
}

/// Each case lists the callees as `folder: script`, with a `-` before one whose failure is ignored.
#[track_caller]
pub(super) fn check_callees(files: &[(&str, &str)], cases: &[(&str, &[&str])]) {
    let files = TestRepo::new(files);
    let shown = |Callee { call, ignores_failure, .. }: &Callee| {
        let folder = files.open().display(call.folder.as_ref().unwrap());
        let folder = if folder == "." { String::new() } else { folder + ": " };
        let script = call.script.replace(r#""$@""#, &written(&call.args));
        format!("{}{folder}{script}", if *ignores_failure { "-" } else { "" })
    };
    for (line, expected) in cases {
        assert_eq!(follow(&files, line).iter().map(shown).collect::<Vec<_>>(), *expected, "{line}");
    }
}

fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        pieces.split('|').chain(["é", " ", "\n", "\r\n", "\n\t", "\\"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

fn survives(name: &str, start: &str, command: &str, pieces: &'static str) {
    let files = TestRepo::new(&[]);
    proptest!(crate::testing::seeded(200), |(text in soup(pieces))| {
        files.write(name, &format!("{start}{text}"));
        for callee in follow(&files, command) {
            let place = callee.call.script.place();
            prop_assert!(place.file.text().get(place.span.range()).is_some());
        }
    });
}

#[test]
fn any_makefile_is_read() {
    let pieces = "a|:|=|:=|;|#|%|,|$|$(|)|(|$@|*|/|ifeq |else|endif|define |endef|export |\"|@|\
        $(call |$(foreach |$(eval |$(shell |$(subst |$(wildcard |$(word |$(if ";
    survives("Makefile", "all: a\n\t", "make", pieces);
}

#[test]
fn any_justfile_is_read() {
    let pieces = "a|:|:=|=|{{|}}|{|}|(|)|[|]|'|\"|`|'''|x'|if |else |==|+|/|&&|::|@|#|#!|$|*|\
        set |mod |alias |import |export ";
    survives("justfile", "all: a\n\t", "just", pieces);
}

#[test]
fn any_hook_config_is_read() {
    survives("a.js", "a: ", "lint-staged -c a.js", "a|:|'|\"|`|${|}|//|/*|*/|=>");
    survives("lefthook.yml", "a:\n run: x", "lefthook run a", "{|}|$|files|1");
}

#[test]
fn wrappers_run_their_operands() {
    let wrappers = [
        "env -u HOME -i A=1",
        "env -S 'A=1 nice -5'",
        "timeout -s INT -k 5 60",
        "nice -n 5 nohup stdbuf -oL setsid -w",
        "time -p command builtin exec -a x",
        "flock -w 5 lock",
        "sudo -u me -E A=1 ionice -c 3 taskset -c 0,1",
        "xvfb-run -a -s '-screen 0'",
        "cross-env A=1 dotenv -e .env --",
        "uv --directory x run --with y --frozen python3.12 -u -m",
        "poetry run pipenv run bundle exec",
        "rustup run nightly mise exec node@22 -- direnv exec .",
        "npx --yes",
    ];
    for wrapper in wrappers {
        assert_eq!(lines(&traced(&format!("{wrapper} get -x a"))), "get -x a", "{wrapper}");
    }
    check_runs(&[
        ("x | xargs -0 -n 1 get a", "get a ?"),
        ("x | xargs -I % get a%b", "get a?b"),
        ("corepack pnpm@9 exec get a; corepack get", "get a"),
        ("python -Bmget -m a -c b", "get -m a -c b"),
        ("echo a b | xargs get", "get a b"),
        ("parallel -j 2 get a{} ::: b c", "get a?"),
        ("parallel ::: true 'get a'", "get a"),
        ("find . -exec get a {} \\; -o -execdir sh -c 'get b' {} +", "get a ?; get b"),
        ("flock lock -c 'get a; get b'", "get a; get b"),
    ]);
}

#[test]
fn a_wrapped_command_knows_its_wrapper() {
    let trace = traced("timeout 9 uv run pytest");
    let wrappers: Vec<_> =
        trace.invocations.iter().map(|it| (it.place.text(), it.wrapper)).collect();
    assert_eq!(
        wrappers,
        [("timeout 9 uv run pytest", None), ("uv run pytest", Some(0)), ("pytest", Some(1))]
    );
}
