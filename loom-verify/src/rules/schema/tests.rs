use crate::rules::Example;

#[test]
fn every_fault_is_reported_at_its_word() {
    let staged = Example::stage(
        "depends_on: [ghost]
ultracode: yes
model: gpt
truths: [a]
subagent_timeout_secs: 2.0
before_stage: [ls]
acceptance:
  - true
  - echo a: b
  - {command: ls, stdout_contains: [200], stderr_contains: [x]}
wiring: [{source: a, pattern: 12}]",
    )
    .staged();
    assert_eq!(staged.marked("unknown-key"), ["depends_on", "truths", "stderr_contains"]);
    assert_eq!(
        staged.marked("invalid-value"),
        ["yes", "gpt", "2.0", "ls", "true", "echo a: b", "200"]
    );
    assert_eq!(staged.marked("missing-key"), ["source"]);
    assert_eq!(staged.marked("unknown-dependency"), ["ghost"]);
}

#[test]
fn loom_is_lenient_where_we_are() {
    let example = Example::stage(
        "summary: 12\nultracode: \"True\"\nfiles:\nsandbox:\nsubagent_timeout_secs: \"9\"",
    );
    assert!(example.staged().marked("invalid-value").is_empty());
}

#[test]
fn a_mistyped_required_key_is_one_finding() {
    let staged = Example::plan("stages: [{id: a, name: A, workingdir: .}]").staged();
    assert_eq!(staged.marked("unknown-key"), ["workingdir"]);
    assert!(staged.marked("missing-key").is_empty());
}

#[test]
fn a_half_typed_line_causes_no_further_findings() {
    let staged = Example::plan("stages:\n  - id: a\n    name: \"A\n    working_d").staged();
    assert_eq!(staged.marked("yaml-invalid"), ["\"A", "working_d"]);
    assert!(staged.marked("missing-key").is_empty() && staged.marked("invalid-value").is_empty());
}

#[test]
fn a_test_command_read_as_a_list_is_one_finding() {
    let staged = Example::stage("acceptance:\n  - [ -f x ] && make").staged();
    assert_eq!((staged.marked("yaml-invalid").len(), staged.marked("invalid-value").len()), (1, 0));
}

#[test]
fn each_form_of_a_swallowed_negation_is_quoted() {
    for (written, fixed) in [
        ("! grep -q 'a' f # why", "'! grep -q ''a'' f' # why"),
        ("!grep a f", "'! grep a f'"),
        ("! [ -f a ]", "'! [ -f a ]'"),
    ] {
        let staged = Example::NONE.staged().with_plan("", &format!("acceptance:\n  - {written}"));
        let text = staged.fixed("negation-read-as-tag").file.text().to_owned();
        assert!(text.contains(&format!("- {fixed}\n")), "{text}");
    }
}

#[test]
fn separate_cycles_are_separate_findings() {
    let stage = |(id, needs)| {
        format!("\n  - {{id: {id}, name: x, working_dir: ., dependencies: [{needs}]}}")
    };
    let stages =
        [("a", "b"), ("b", "a, c"), ("c", "d"), ("d", "c"), ("e", "a")].map(stage).concat();
    let staged = Example::NONE.staged().with_plan(&format!("stages:{stages}"), "");
    let cycles: Vec<_> =
        staged.findings("dependency-cycle").into_iter().map(|it| it.stages).collect();
    assert_eq!(cycles, [["a", "b"], ["c", "d"]]);
}

#[test]
fn a_retired_budget_is_not_also_an_unknown_key() {
    let staged = Example::stage("context_budget: 40").staged();
    assert!(staged.marked("unknown-key").is_empty());
}

#[test]
fn version_1_takes_empty_keys_of_version_2() {
    let example = Example::stage("harness: []\nwiring: [{literal: false}, {literal: true}]");
    assert_eq!(example.in_plan("version: 1").staged().marked("needs-version-2"), ["literal"]);
}

#[test]
fn only_a_whole_name_of_two_dots_is_unsafe() {
    let staged = Example::stage("artifacts: [a..b, a/../b, /a]").staged();
    assert_eq!(staged.marked("unsafe-path"), ["a/../b", "/a"]);
}
