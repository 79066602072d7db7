use proptest::prelude::*;

use super::*;
use crate::plan::Plan;
use crate::testing::{TestRepo, seeded, two_stages, with_cursor};

fn choices_in(repo: &Repo, text: &str) -> Vec<Completion> {
    let (file, offset) = with_cursor(text);
    complete(&file, repo, &Config::default(), offset).map(|it| it.choices).unwrap_or_default()
}

/// What each choice would write.
fn texts(plan_keys: &str, stage_keys: &str) -> Vec<String> {
    choices_in(&Repo::none(), &two_stages(plan_keys, stage_keys))
        .into_iter()
        .map(|it| it.text)
        .collect()
}

#[test]
fn keys_follow_the_position() {
    for (stage_keys, first) in [
        ("¦", "working_dir: "),
        ("wor¦\nmodel: opus", "working_dir: "),
        ("wor¦king: .", "working_dir"),
        ("acceptance:\n  - make\n¦", "working_dir: "),
        ("description: |\n  Work.\n¦", "working_dir: "),
        ("sandbox:\n  ¦", "network:"),
        ("sandbox:\n  n¦\n  enabled: true", "network:"),
        ("sandbox:\n  network: {}\n  ¦", "filesystem:"),
        ("sandbox: {¦}", "network: "),
        ("sandbox: {network: {allowed_domains: [], a¦", "additional_domains: "),
        ("sandbox: {\n  network: {},\n  ¦\n}", "filesystem: "),
        ("contracts:\n  - id: a\n    ¦", "file: "),
        ("contracts:\n  - ¦\n    id: a", "file: "),
        ("acceptance:\n  - command: make\n    ¦", "exit_code: "),
        ("files: [a\nmodel: opus\n¦", "working_dir: "),
        ("¦\nsummary: \"open", "working_dir: "),
    ] {
        assert_eq!(texts("", stage_keys).first().map(String::as_str), Some(first), "{stage_keys}");
    }
}

#[test]
fn version_1_is_offered_no_key_of_version_2() {
    let offers_provision =
        |text: &str| choices_in(&Repo::none(), text).iter().any(|it| it.label == "provision");
    assert!(offers_provision(&two_stages("¦", "")));
    assert!(!offers_provision(&two_stages("¦", "").replace("version: 2", "version: 1")));
}

#[test]
fn values_follow_the_key() {
    for (stage_keys, expected) in [
        ("execution_mode: ¦", &["single", "team"][..]),
        ("execution_mode: 'si¦", &["single", "team"]),
        ("ultracode: t¦ # why", &["true", "false"]),
        ("implementers: [claude, ¦]", &["codex"]),
        ("dependencies: [¦", &["db"]),
        ("dependencies: [\n  ¦\nmodel: opus", &["db"]),
        ("dependencies: [\"¦\"]", &["db"]),
        ("dependencies:\n  - ¦", &["db"]),
        ("dependencies:\n  ¦", &["- db"]),
        ("dependencies: ¦", &["[db]"]),
    ] {
        assert_eq!(texts("", stage_keys), expected, "{stage_keys}");
    }
}

#[test]
fn free_text_gets_nothing() {
    for stage_keys in
        ["summary: ¦", "# mo¦", "description: |\n  model: ¦", "acceptance: [make ¦]", "sandbox: ¦"]
    {
        assert_eq!(texts("", stage_keys), [""; 0], "{stage_keys}");
    }
}

#[test]
fn a_dependency_never_closes_a_cycle() {
    let text = "loom:\n stages:\n  - {id: a, dependencies: [¦]}\n  - {id: b, dependencies: [a]}\n  \
        - {id: c, dependencies: [b]}\n  - {id: '1'}";
    let choices = choices_in(&Repo::none(), text);
    assert_eq!(choices.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(), ["\"1\""]);
}

#[test]
fn folders_are_the_committed_ones() {
    let repo = TestRepo::new(&[("web/app/a", ""), ("a: b/c", ""), ("api/a", "")]);
    repo.write("scratch/a", "");
    let texts = |typed: &str| -> Vec<String> {
        choices_in(&repo.open(), &two_stages("", typed)).into_iter().map(|it| it.text).collect()
    };
    assert_eq!(texts("working_dir: ¦"), [".", "\"a: b\"", "api", "web", "web/app"]);
    assert_eq!(texts("working_dir: ./web/¦")[0], "./web/app");
}

#[test]
fn hosts_are_those_that_the_lists_stages_lack() {
    let (list, fetch) =
        ("sandbox:\n  network:\n    allowed_domains: [¦", "acceptance: [go mod download]");
    assert_eq!(texts(list, fetch)[0], "proxy.golang.org");
    assert_eq!(texts(list, &format!("{fetch}\nsandbox: {{network: {{}}}}")), [""; 0]);
    assert_eq!(texts(&list.replace('¦', "'*', ¦]"), fetch), [""; 0]);
}

#[test]
fn a_snippet_writes_a_sound_item() {
    for (label, text) in [
        ("stage", two_stages("", "working_dir: .") + "    - ¦"),
        ("stage", two_stages("", "working_dir: .") + "    ¦"),
        ("contract", two_stages("", "working_dir: .\ncontracts:\n  ¦")),
        ("contract", two_stages("", "working_dir: .\ncontracts: [¦]")),
        ("provision entry", two_stages("provision:\n- ¦", "working_dir: .")),
        ("provision entry", two_stages("provision: ¦", "working_dir: .")),
    ] {
        let snippet = choices_in(&Repo::none(), &text).remove(0);
        assert_eq!((snippet.label.as_str(), snippet.kind), (label, CompletionKind::Snippet));
        let written = Plan::read(&SourceFile::new("plan.yaml", text.replace('¦', &snippet.text)));
        let faults = written.document.yaml.faults.len() + written.validation.violations.len();
        assert_eq!(faults, 0, "{}", written.file.text());
    }
}

#[test]
fn a_new_stage_adds_no_error_or_warning() {
    let repo = TestRepo::new(&[("go.mod", "module example.com/shop\n")]);
    let closing =
        "  - {id: integration-verify, name: V, working_dir: ., dependencies: [new-stage]}";
    let first = "  - {id: knowledge, name: K, working_dir: .}\n  \
        - {id: new-stage, name: A, working_dir: ., dependencies: [knowledge]}";
    for (version, stages) in [
        (2, format!("{first}\n  - ¦\n{closing}")),
        (2, format!("{first}\n{closing}\n  sta¦")),
        (1, format!("{first}\n{closing}\n  - ¦")),
        (2, format!("{first}\n  - ¦")),
    ] {
        let text = format!("loom:\n version: {version}\n stages:\n{stages}\n");
        let ((file, offset), config) = (with_cursor(&text), Config::default());
        let mut found = complete(&file, &repo.open(), &config, offset).unwrap();
        let stage = found.choices.remove(0);
        let edits = stage.other_edits.into_iter().chain([Edit::replace(found.word, stage.text)]);
        let written = crate::edit::apply(file.text(), [&crate::Fix::safe("", edits)].into_iter()).0;

        let report = crate::verify(
            &SourceFile::new(repo.path("plan.yaml"), &written),
            &repo.open(),
            &config,
        );
        let graver = report.findings.iter().filter(|it| it.severity != crate::Severity::Hint);
        let own: Vec<_> = graver
            .filter(|it| it.stages == ["new-stage-2"] || it.rule.id() == "yaml-invalid")
            .collect();
        assert!(own.is_empty() && written.contains("id: new-stage-2"), "{written}\n{own:#?}");
    }
}

#[test]
fn choices_wait_to_be_asked_for_where_enter_may_follow() {
    for (stage_keys, waits) in [
        ("contracts: ¦", true),
        ("dependencies: ¦", true),
        ("¦", true),
        ("acceptance:\n  - ts¦", true),
        ("dep¦", false),
        ("dependencies: [¦]", false),
        ("contracts:\n  - ¦", false),
        ("model: ¦", false),
    ] {
        let (file, offset) = with_cursor(&two_stages("", stage_keys));
        let found = complete(&file, &Repo::none(), &Config::default(), offset).unwrap();
        assert_eq!(found.is_on_request, waits, "{stage_keys}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_cursor_in_any_half_typed_plan_is_answered(cut in 0..400_usize, cursor in 0..400_usize) {
        let whole = two_stages(
            "sandbox: {network: {allowed_domains: [\"é.example.com\"]}}",
            "dependencies: &all [db]\nacceptance:\n  - |\n    go mod download 🚀\n  - {command: 'x'}",
        );
        let text = &whole[..whole.floor_char_boundary(cut)];
        let (file, cursor) = (SourceFile::new("plan.yaml", text), text.floor_char_boundary(cursor));
        let (repo, config) = (Repo::none(), Config::default());
        let word = complete(&file, &repo, &config, cursor).map(|it| it.word);
        let hovered = crate::ide::hover(&file, &repo, &config, cursor).map(|it| it.span);
        for span in word.into_iter().chain(hovered) {
            prop_assert!(span.touches(cursor) && text.get(span.range()).is_some());
        }
    }
}
