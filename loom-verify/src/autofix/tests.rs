use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use super::*;
use crate::testing::{TestRepo, seeded};
use crate::{Edit, Target};

const TWO_SLIPS: &str =
    "loom: {version: 1, stages: [{id: a, name: A, working_dir: ., sumary: S, skils: []}]}";

/// The text after one round, in which the first of two fixes is swapped for `insertion`.
fn after_round_with(insertion: &str) -> String {
    let mut config = Config::default();
    config.select(&["unknown-key"]).unwrap();
    let check = |file: &Arc<SourceFile>| verify(file, &Repo::none(), &config);
    let mut before = check(&SourceFile::new("plan.yaml", TWO_SLIPS));
    let edit = Edit::insert(TWO_SLIPS.find("name").unwrap(), insertion);
    before.findings[0].fix.as_mut().unwrap().edits = vec![edit];
    round(&before, offers(&before).collect(), check).unwrap().0.file.text().to_owned()
}

#[test]
fn an_edit_that_breaks_the_yaml_cancels_no_other() {
    assert_eq!(after_round_with("["), TWO_SLIPS.replace("skils", "skills"));
}

#[test]
fn a_fix_that_leaves_its_finding_is_taken_back() {
    assert_eq!(after_round_with("files: [], "), TWO_SLIPS.replace("skils", "skills"));
}

/// Two stages with slips, near misses that are no slips, gaps and shared anchors.
fn flawed_plan() -> impl Strategy<Value = String> {
    let stage = || {
        (
            select(&["", "descripton: Adds it. # kept", "Summary: 'It''s done'", "prompt: Do it."]),
            select(&["", "no_auto_merge: true", "auto-merge: true", "ultracod: true"]),
            select(&["", "model: opsu", "model: opus[1m]", "reasoning_effort: High"]),
            select(&["", "skills: [a, b, a]", "skills:\n  - a\n  - a # kept", "skills: *twice"]),
            select(&[
                "",
                "sandbox: {network: {allowed_domains: *none}}",
                "sandbox:\n  network:\n    disallowed_domains: [c.test]",
                "sandbox:\n  network:\n    hosts: [c.test]",
                "sandbox:\n  network:\n    allowed_domains: [\n      c.test # kept\n      ,\n      ]",
                "sandbox:\n  network:\n    allowed_domains:\n    - \"c.test\"",
            ]),
            select(&["[make]", "[curl -f a.test]", "\n  - |\n    curl -f b.test\n  - make # kept"]),
        )
            .prop_map(|(a, b, c, d, e, checks)| {
                format!("{a}\n{b}\n{c}\n{d}\n{e}\nacceptance: {checks}").replace('\n', "\n      ")
            })
    };
    let dependency = select(&["part-1", "part-3", "prat-1", "part_1", "part-a"]);
    (stage(), stage(), dependency, any::<bool>()).prop_map(|(one, two, dependency, crlf)| {
        let text = format!(
            "loom:\n  version: 2\n  stages:
    - id: part-1\n      name: One\n      working_dir: .\n      dependencies: &none []
      files: &twice [a, a]\n      {one}
    - id: last\n      name: Two\n      working_dir: .\n      dependencies: [{dependency}]
      {two}\n"
        );
        if crlf { text.replace('\n', "\r\n") } else { text }
    })
}

/// Takes what `titles` announce out of a plan's data, and so makes the plans before and after equal.
fn undo(value: &Value, key: &str, titles: &[&str]) -> Value {
    let renamed = |name: &str| {
        let mut targets = titles.iter().filter_map(|title| {
            let (old, new) = title.strip_prefix("Rename `")?.split_once("` to `")?;
            (old == name).then(|| new.trim_end_matches('`').to_owned())
        });
        targets.next().unwrap_or(name.to_owned())
    };
    let has_title = |start: &str, part: &str| {
        titles.iter().any(|title| title.strip_prefix(start).is_some_and(|it| it.contains(part)))
    };
    match value {
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, it)| (renamed(key), undo(it, key, titles)));
            let is_hollow = |it: &Value| *it == json!({}) || *it == json!([]);
            entries.filter(|(_, value)| !is_hollow(value)).collect()
        }
        Value::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(|it| undo(it, key, titles)).collect();
            if key == "allowed_domains" {
                items.retain(|host| !has_title("Allow ", host.as_str().unwrap()));
            } else if key == "skills" && titles.contains(&"Remove the name") {
                items.sort_by_key(Value::to_string);
                items.dedup();
            }
            items.into()
        }
        Value::String(text) => renamed(text).into(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn safe_fixes_change_only_what_their_titles_say(text in flawed_plan()) {
        let mut config = Config::default();
        config.select(&["schema", "network-unreachable"]).unwrap();
        let fix = |file: &Arc<SourceFile>| fix(file, &Repo::none(), &config, Safety::Safe);
        let fixed = fix(&SourceFile::new("plan.yaml", &text));
        let after = fixed.report.file.text();
        let titles: Vec<&str> = fixed.applied.iter().map(|fix| fix.title.as_str()).collect();
        let data = |text: &str| undo(&serde_yaml::from_str(text).unwrap(), "", &titles);

        prop_assert_eq!(data(&text), data(after), "{:?}\n{}", titles, after);
        for kept in [
            "# kept", "no_auto_merge", "auto-merge", "ultracod:", "prompt", "[1m]", "part-3",
            "part-a", "disallowed_domains: [c.test]", "hosts: [c.test]", "&none []", "&twice [a, a]",
        ] {
            prop_assert_eq!(text.matches(kept).count(), after.matches(kept).count(), "{}", after);
        }
        prop_assert!(fixed.report.notes.iter().all(|note| !note.contains("by hand")), "{after}");
        prop_assert!(fix(&fixed.report.file).applied.is_empty(), "{after}");
    }
}

/// In it and in the rows, `stages` is a table by id, `¬` is a guard, and lists add up.
const SOUND: &str = "{version: 2, stages: {
    a: {name: A, working_dir: .},
    integration-verify: {name: V, working_dir: ., dependencies: [a]},
    knowledge-distill: {name: D, working_dir: ., dependencies: [integration-verify]}}}";

/// A rule, the table that a fault is in, its keys with the fault, and those after the safe fix.
const FAULTS: &[[&str; 4]] = &[
    ["empty-stage-name", "stages a", "name: ''", "name: a"],
    ["invalid-implementers", "stages a", "implementers: [codex, codex]", "implementers: [codex]"],
    ["invalid-contract-id", "stages a", "contracts: [{id: Pays_Up}]", "contracts: [{id: pays-up}]"],
    ["bug-fix-mismatch", "stages a", "regression_test: {}", "{regression_test: {}, bug_fix: true}"],
    [
        "description-names-plan", "stages a", "description: a/PLAN-a.yml",
        "description: a/*PLAN-a.yml",
    ],
    ["check-cannot-pass", "stages a", "artifacts: ['[id]/a.js']", "artifacts: ['[[]id]/a.js']"],
    ["masked-exit-status", "stages a", "setup: [rm a || true]", "setup: ['rm a || { true; }']"],
    ["not-posix-sh", "stages a", "acceptance: [source a &> b]", "acceptance: [. ./a > b 2>&1]"],
    ["not-posix-sh", "stages a", r#"setup: ['[ "$a" == b ]']"#, r#"setup: ['[ "$a" = b ]']"#],
    [
        "bare-mktemp-dir",
        "stages a",
        "acceptance: [mktemp -d]",
        r#"acceptance: ['mktemp -d "${TMPDIR:-/tmp}/tmp.XXXXXX"']"#,
    ],
    ["in-tree-write-grant", "sandbox filesystem", "allow_write: [out, /]", "allow_write: [/]"],
    [
        "redundant-state-deny", "sandbox filesystem", "deny_write: [a, .loom/work]",
        "deny_write: [a]",
    ],
    [
        "invalid-domain",
        "stages a sandbox network",
        "additional_domains: ['https://a.test/']",
        "additional_domains: [a.test]",
    ],
    [
        "stage-network-drops-domains",
        "",
        "{sandbox: {network: {allowed_domains: [b.test]}}, stages: {a: {sandbox: {network: {additional_domains: [c.test]}}}}}",
        "{sandbox: {network: {allowed_domains: [b.test]}}, stages: {a: {sandbox: {network: {additional_domains: [c.test, b.test]}}}}}",
    ],
    [
        "stage-not-verified",
        "stages",
        "{b: {}, knowledge-distill: {dependencies: [b]}}",
        "{b: {}, knowledge-distill: {dependencies: [b]}, integration-verify: {dependencies: [b]}}",
    ],
    [
        "stage-not-distilled",
        "stages",
        "{knowledge: {}}",
        "{knowledge: {}, knowledge-distill: {dependencies: [knowledge]}}",
    ],
    [
        "invalid-provision-entry",
        "",
        "provision: [{working_dir: '', command: date}]",
        "provision: [{working_dir: ., command: date}]",
    ],
    [
        "provision-dir-missing",
        "",
        "provision: [{working_dir: ntoes, command: date}]",
        "provision: [{working_dir: notes, command: date}]",
    ],
    [
        "provision-not-idempotent",
        "",
        "provision: [{working_dir: notes, command: ¬ npm install --ignore-scripts}]",
        "provision: [{working_dir: notes, command: ¬ npm ci --ignore-scripts}]",
    ],
    [
        "unhardened-install",
        "",
        "provision: [{working_dir: notes, command: npm ci}]",
        "provision: [{working_dir: notes, command: ¬ npm ci --ignore-scripts}]",
    ],
    [
        "js-package-unprovisioned",
        "",
        "{}",
        "provision: [{working_dir: web, command: ¬ npm ci --ignore-scripts}]",
    ],
];

fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(into), Value::Object(more)) => {
            more.into_iter().for_each(|(key, it)| merge(into.entry(key).or_insert(Value::Null), it))
        }
        (Value::Array(into), Value::Array(more)) => into.extend(more),
        (into, more) => *into = more,
    }
}

/// The data of the sound plan, with each of these keys added to its table.
fn plan_with<'a>(parts: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    let read = |yaml: &str| -> Value {
        let guarded = yaml.replace('¬', "test ! -e .npmrc && test ! -L .npmrc &&");
        serde_yaml::from_str(&guarded).unwrap()
    };
    let mut plan = read(SOUND);
    for (table, keys) in parts {
        merge(&mut plan, table.split_whitespace().rfold(read(keys), |it, key| json!({key: it})));
    }
    let stages = plan["stages"].as_object().unwrap().clone().into_iter().map(|(id, mut stage)| {
        stage["id"] = id.into();
        stage
    });
    plan["stages"] = stages.collect();
    json!({"loom": plan})
}

#[test]
fn safe_fixes_give_the_same_data_in_any_company_and_any_style() {
    let folder = TestRepo::new(&[
        ("[id]/a.js", ""),
        ("notes/package.json", "{}"),
        ("notes/package-lock.json", r#"{"packages": {}}"#),
        ("web/package.json", r#"{"devDependencies": {"jest": "29"}}"#),
        ("web/package-lock.json", r#"{"packages": {}}"#),
        ("web/a.test.js", ""),
    ]);
    let repo = folder.open();
    proptest!(seeded(100), |(faults in subsequence(FAULTS, 1..8), style in 0..4, is_crlf: bool)| {
        let flawed = plan_with(faults.iter().map(|[_, table, keys, _]| (*table, *keys)));
        let block = serde_yaml::to_string(&flawed).unwrap();
        let text = match style {
            0 => block.replace('\n', " # kept\n"),
            1 => block,
            2 => format!("{flawed}"),
            _ => format!("{flawed:#}"),
        };
        let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
        let mut config = Config::default();
        config.set_target(Target::Confined);
        config.select(&Vec::from_iter(faults.iter().map(|[rule, ..]| *rule))).unwrap();

        let file = SourceFile::new(folder.path("PLAN-a.yml"), &text);
        let after = fix(&file, &repo, &config, Safety::Safe).report.file;
        let mended = plan_with(faults.iter().map(|[_, table, _, keys]| (*table, *keys)));
        prop_assert_eq!(serde_yaml::from_str::<Value>(after.text()).unwrap(), mended, "{}", text);
        prop_assert_eq!(text.matches("# kept").count(), after.text().matches("# kept").count());
    });
}
