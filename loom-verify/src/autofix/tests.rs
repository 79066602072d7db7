use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::Edit;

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
    #![proptest_config(crate::testing::seeded(150))]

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
