mod js;
mod others;
mod python;
mod readers;
mod suites;
mod wrappers;

use super::cargo::CRATES;
use super::js::NPM;
use super::python::PYPI;
use super::{Need, Purpose, Source, When};
use crate::repo::Reader;
use crate::shell::testing::{invocation, written};
use crate::shell::{Behaviour, Callee};
use crate::testing::TestRepo;
use crate::{Config, SourceFile};

/// What the one check fetches, as `WHEN HOST...`, with labels for the public registries' hosts.
fn fetches(repo: &TestRepo, provision: &str, command: &str) -> String {
    let plan = serde_json::json!({"loom": {
        "provision": [{"working_dir": ".", "command": provision}],
        "stages": [{"id": "a", "working_dir": ".", "acceptance": [command]}],
    }});
    let file = SourceFile::new("plan.yaml", plan.to_string());
    crate::verify::analyse(&file, &repo.open(), &Config::default(), |analysis| {
        let needs = analysis
            .steps()
            .filter(|(run, _)| run.stage.is_some())
            .flat_map(|(_, step)| step.needs.iter().map(move |need| (step, need)));
        let described = needs.filter_map(|(step, need)| match need {
            Need::Fetch(fetch) if fetch.when != When::Provisioned => {
                let when = match (fetch.when, fetch.is_doubtful) {
                    (When::Always, false) => "always",
                    (When::Always, true) => "likely",
                    (When::Soft, _) => "soft",
                    _ => "cold",
                };
                let unnamed = fetch.unnamed.map(|_| "?".to_owned());
                let hosts = fetch.hosts.iter().map(|host| label(fetch.source, host)).chain(unnamed);
                Some([when.to_owned()].into_iter().chain(hosts).collect::<Vec<_>>().join(" "))
            }
            Need::Installed(used) if used.provider.is_none() && step.fetches().next().is_none() => {
                Some("uninstalled".to_owned())
            }
            _ => None,
        });
        described.collect::<Vec<_>>().join("; ")
    })
}

fn label(source: Source, host: &str) -> String {
    let Source::Registry(registry @ (NPM | PYPI | CRATES)) = source else {
        return host.to_owned();
    };
    let serves = |purpose| registry.public(purpose) == [host];
    match (serves(Purpose::Index), serves(Purpose::Files)) {
        (true, true) => "@npm".into(),
        (true, false) => "@index".into(),
        (false, true) => "@files".into(),
        _ if registry.is_public_host(host) => "@site".into(),
        _ => host.to_owned(),
    }
}

/// Each row is `COMMAND => FETCHES`.
#[track_caller]
fn check(files: &[(&str, &str)], provision: &str, rows: &str) {
    let repo = TestRepo::new(files);
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (command, expected) = row.split_once(" =>").unwrap();
        assert_eq!(fetches(&repo, provision, command), expected.trim(), "{command}");
    }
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
