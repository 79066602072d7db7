use crate::testing::TestRepo;
use crate::tools::tests::{behaviour, check_callees, follow};

const JUSTFILE: &str = r#"
import? 'more.just'
mod ui
alias l := lint

runner := env("RUNNER", "npx")
export MODE := if runner == "npx" { "a" } else if runner =~ "^b" { 'b' } else { `never` }

# The first recipe is the default.
all: (lint "x" + "y") shared && last
    @echo {{ MODE / "z" }} {{{{kept}}

[private]
lint target="." *$flags:
    -{{runner}} lint {{target}} \
      {{flags}}

[windows]
last:
    wrong

[unix]
[working-directory: 'ui']
@last: shared
    last

script:
    #!/usr/bin/env bash
    cd ui

    run {{`date`}}

python:
    #!/usr/bin/env python3
    npx()
"#;

#[test]
fn recipes_run_with_their_arguments_and_dependencies() {
    let files = [
        ("justfile", JUSTFILE),
        ("more.just", "shared:\r\n\tshared\r\n"),
        ("ui/justfile", "test name='all':\n  test {{name}}\n"),
    ];
    check_callees(
        &files,
        &[
            ("just", &["-npx lint xy \\\n  ", "shared", "echo a/z {{kept}}", "ui: last"]),
            ("just runner=bunx l src -a -b", &["-bunx lint src \\\n  -a -b"]),
            ("just --set runner uvx --no-deps last python", &["never", "ui: last"]),
            ("just script", &["date", "#!/usr/bin/env bash\ncd ui\nrun ${UNKNOWN}"]),
            ("just ui::test a", &["ui: test a"]),
            ("just ui", &["ui: test all"]),
            ("just ui/test", &["ui: test all"]),
            ("just -f ui/justfile -d .", &["test all"]),
            ("just --list", &[]),
        ],
    );
}

#[test]
fn a_command_keeps_its_place_and_gets_the_exports() {
    let call = follow(&TestRepo::new(&[("justfile", JUSTFILE)]), "just lint a b").remove(0).call;
    assert!(call.script.place().text().starts_with("{{runner}} lint"));
    assert_eq!(call.environment.iter().collect::<Vec<_>>(), [("MODE", "a"), ("flags", "b")]);
}

#[test]
fn cycles_are_reported() {
    let nested = format!("a := {}\nr:", "(".repeat(9999));
    for justfile in ["r a='': (r a + a + 'x') (r a + 'y')", &nested] {
        let unread = behaviour(&TestRepo::new(&[("justfile", justfile)]), "just").unread;
        assert!(unread.last().unwrap().contains("levels deep"));
    }
}
