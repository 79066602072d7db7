//! The reports that programs read.

use std::process::Stdio;

use serde_json::json;

use super::{FORMATS, MAKEFILE};
use crate::support::{LOOM_PLAN, PLAN, Run, plan_running, shop};

#[test]
fn each_format_is_as_its_snapshot() {
    let repo = shop("make deps\n        - curl -f https://status.example.com", &[MAKEFILE]);
    for format in FORMATS {
        let output = repo.verify_as(format).exits(1).stdout;
        let output = output.replace(&format!("\"{}\"", env!("CARGO_PKG_VERSION")), "\"@version@\"");
        let output = output.replace(repo.path("").to_str().unwrap(), "@repo@/");
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(format, output);
        });
    }
}

#[test]
fn json_has_the_place_the_trail_and_the_fix() {
    let repo = shop("make deps", &[MAKEFILE]);
    let gap = repo.verify_as("json").exits(1).findings("registry-unreachable").remove(0);
    let (mut text, keys) = (repo.read(PLAN), Vec::from_iter(gap.as_object().unwrap().keys()));
    let expected = "rule severity message help stages hosts location related fix";
    assert_eq!(keys, Vec::from_iter(expected.split(' ')));
    assert_eq!((&gap["stages"], &gap["hosts"]), (&json!(["api"]), &json!(["proxy.golang.org"])));
    let start = json!({"line": 12, "column": 11, "offset": text.find("make deps")});
    assert_eq!(gap["location"]["start"], start);
    assert_eq!(gap["related"][0]["location"]["path"], "Makefile");

    for edit in gap["fix"]["edits"].as_array().unwrap().iter().rev() {
        let offset = |end: &str| edit["location"][end]["offset"].as_u64().unwrap() as usize;
        text.replace_range(offset("start")..offset("end"), edit["text"].as_str().unwrap());
    }
    repo.write(PLAN, text);
    repo.verify_as("json").exits(0);
}

#[test]
fn short_has_one_line_for_each_finding() {
    let run = shop("go mod download", &[]).verify_as("short").exits(1);
    assert!(run.stdout.starts_with(&format!("{PLAN}:12:11: error[registry-unreachable]: `go mod")));
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn sarif_has_the_rule_the_trail_and_the_fix() {
    let log = shop("make deps", &[MAKEFILE]).verify_as("sarif").exits(1).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let rule = &run["tool"]["driver"]["rules"][0];
    assert_eq!(log["version"], "2.1.0");
    assert_eq!((&rule["id"], &result["level"]), (&result["ruleId"], &json!("error")));
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("```yaml"));
    let region = json!({"startLine": 12, "startColumn": 11, "endLine": 12, "endColumn": 20});
    assert_eq!(result["locations"][0]["physicalLocation"]["region"], region);
    let related = &result["relatedLocations"][0]["physicalLocation"];
    assert_eq!(related["artifactLocation"]["uri"], "Makefile");
    let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert!(replacement["insertedContent"]["text"].as_str().unwrap().contains("proxy.golang.org"));
}

#[test]
fn a_sarif_fingerprint_outlasts_moves_renames_and_other_findings() {
    let repo = shop("make deps\n        - go mod download\n        - go mod download", &[MAKEFILE]);
    let fingerprints = || {
        let log = repo.loom_plan(&["verify", "--format=sarif"]).exits(1).json();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        Vec::from_iter(results.map(|it| it["partialFingerprints"]["loomPlan/v1"].to_string()))
    };
    let before = fingerprints();
    assert_eq!(std::collections::HashSet::<&String>::from_iter(&before).len(), 3);

    let text =
        repo.read(PLAN).replace("acceptance:", "acceptance:\n        - go get example.com/a");
    std::fs::remove_file(repo.path(PLAN)).unwrap();
    repo.write(
        "doc/plans/IN_PROGRESS-PLAN-shop.md",
        format!("Prose.\n\n{text}").replace('\n', "\r\n"),
    );
    repo.write("Makefile", format!("all:\n\n{}", MAKEFILE.1));
    repo.commit();
    assert_eq!(fingerprints()[1..], before);
}

#[test]
fn forges_get_escaped_paths_from_the_root() {
    let repo = shop("make", &[("doc/a, é: 5%.md", &plan_running("make deps")), MAKEFILE]);
    let verify = |format: &str| {
        let args = ["verify", "a, é: 5%.md", "--format", format];
        Run::of(repo.command(LOOM_PLAN).current_dir(repo.path("doc")).args(args))
    };
    verify("sarif").prints(r#""uri": "doc/a%2C%20%C3%A9%3A%205%25.md""#);
    let run = verify("github")
        .prints("::error file=doc/a%2C é%3A 5%25.md,line=12,endLine=12,col=11,endColumn=20,title=")
        .prints("%0Astages: api%0AMakefile:2: ");
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let repo = shop("go mod download", &[]);
    for format in FORMATS {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = repo.command(LOOM_PLAN);
        command.args(["verify", "--format", format]).stdout(writer).stderr(Stdio::piped());
        let output = command.output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]), "{format}");
    }
}
