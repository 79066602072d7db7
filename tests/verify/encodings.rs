//! Files as people save them.

use std::fs;

use crate::support::{ENVIRONMENT_ONLY, PLAN, plan_running, shop};

#[test]
fn a_byte_order_mark_and_crlf_change_no_report() {
    let plan = plan_running("npm run deps");
    let package = ("package.json", "{\"scripts\": {\"deps\": \"go mod download\"}}\n");
    let repo = shop("npm run deps", &[package]);
    let reports = || ["human", "short", "github"].map(|it| repo.verify_as(it).exits(1).stdout);
    let clean = reports();
    for (path, text) in [(PLAN, &*plan), package, ENVIRONMENT_ONLY] {
        repo.write(path, format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")));
    }
    assert_eq!(reports(), clean);
}

#[test]
fn another_encoding_is_named_and_the_plan_is_checked_but_not_rewritten() {
    let plan = plan_running("go mod download").replace("Shop", "Café");
    let utf16 = format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = plan.chars().map(|character| character as u8).collect();
    for (name, bytes) in [("UTF-16", utf16), ("another encoding", latin1)] {
        let repo = shop("make", &[]);
        repo.write(PLAN, &bytes);
        let run = repo.loom_plan(&["verify", "--fix"]).exits(1);
        run.prints(&format!("{name}, and loom reads only UTF-8")).prints("PLAN-shop.md:12:11");
        assert_eq!(fs::read(repo.path(PLAN)).unwrap(), bytes);
    }
}

#[test]
fn a_tools_file_in_utf_16_is_named() {
    let repo = shop("npm install", &[("package.json", "{}")]);
    let units = "\u{feff}registry=https://npm.example.com\n".encode_utf16();
    repo.write(".npmrc", Vec::from_iter(units.flat_map(u16::to_le_bytes)));
    repo.loom_plan(&["verify", "--select=not-checked", "--strict"])
        .exits(1)
        .prints("`.npmrc` is saved as UTF-16, not UTF-8");
}

#[test]
fn utf_16_without_its_mark_is_not_guessed_at() {
    let repo = shop("make", &[]);
    let units = Vec::from_iter(plan_running("make").encode_utf16().flat_map(u16::to_le_bytes));
    repo.write(PLAN, units);
    repo.verify_as("short").exits(1).prints("it has NUL bytes, as UTF-16 does");
}

#[test]
fn a_merge_conflict_is_one_finding_and_hides_no_other() {
    let conflict =
        "make\n<<<<<<< HEAD\n        - go mod download\n=======\n        - make\n>>>>>>> b";
    let run = shop(conflict, &[]).verify_as("json").exits(1).prints("has a merge conflict");
    assert_eq!(run.findings("yaml-invalid").len(), 1);
    assert_eq!(run.findings("registry-unreachable").len(), 1);
}

#[test]
fn a_plan_cut_off_anywhere_still_gets_a_report() {
    let plan = plan_running("\"go mod\n  download é\"").replace('\n', "\r\n");
    let repo = shop("make", &[]);
    let write = |end: usize| {
        let name = format!("cut/PLAN-{end}.md");
        repo.write(&name, &plan.as_bytes()[..end]);
        name
    };
    let names: Vec<String> = (0..plan.len()).map(write).collect();
    let args =
        ["verify", "--select=schema,network"].into_iter().chain(names.iter().map(|it| &**it));
    let run = repo.loom_plan(&Vec::from_iter(args)).exits(1);
    assert_eq!(run.prints(&format!("of {} plans fail", plan.len())).stderr, "");
}
