use crate::Severity::{Error, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const HOST_PATH_RULES: [&str; 5] = [
    "temp-path-in-command", "write-outside-worktree", "tmp-substring", "tmpdir-override",
    "bare-mktemp-dir",
];

#[test]
fn home_must_be_literal() {
    let cases = RuleTest::of("home-from-expansion", Example::NONE);
    cases.marks("HOME=$PWD ./run.sh", &["HOME=$PWD"]);
    cases.marks(r#"export HOME="$X/h"; make"#, &[r#"HOME="$X/h""#]);
    cases.marks("env HOME=$(pwd) make", &["HOME=$(pwd)"]);
    cases.marks("HOME=$X; make", &["HOME=$X"]);
    cases.allows(&["HOME=.home make", "make HOME=$X", "HOME='$X' make", "MY_HOME=$X make"]);
    assert_eq!(cases.severities("after_stage: [{command: HOME=$X make}]"), [Warning]);
    assert_eq!(cases.severities("after_stage: [{command: HOME=$PWD make}]"), []);
}

#[test]
fn mktemp_gets_the_template_that_loom_accepts() {
    let cases = RuleTest::of("bare-mktemp-dir", Example::NONE);
    cases.fixes(r#"cd "$(mktemp -d)""#, r#"cd "$(mktemp -d "${TMPDIR:-/tmp}/tmp.XXXXXX")""#);
    cases.fixes(r#"mktemp -d "$TMPDIR/a.XXXX""#, r#"mktemp -d "${TMPDIR:-/tmp}/a.XXXX""#);
    cases.fixes("mktemp -dt a.XXX 2>&1", r#"mktemp -d "${TMPDIR:-/tmp}/a.XXX" 2>&1"#);
    cases.allows(&[
        "mktemp",
        r#"mktemp -d "${TMPDIR:-/tmp}"/a.XXX"#,
        r#"sh -c 'mktemp -d ${TMPDIR:-/tmp}/XXX'"#,
    ]);
    assert_eq!(cases.severities("setup: [mktemp -d $TMPDIR/XXX]"), [Error]);
    assert_eq!(cases.severities("after_stage: [{command: mktemp -d $TMPDIR/XXX}]"), []);
    assert_eq!(cases.severities("after_stage: [{command: mktemp -d}]"), [Warning]);
}

#[test]
fn a_host_path_gets_one_finding() {
    let cases = RuleTest::of("", Example::NONE);
    for (command, expected) in [
        ("cat /tmp/log", Some("temp-path-in-command")),
        ("./gen --out=//var/tmp/a", Some("temp-path-in-command")),
        ("mkdir /tmp/$X", Some("temp-path-in-command")),
        ("timeout 9 sh -c 'cat /tmp/log'", Some("temp-path-in-command")),
        ("{ make; } > /tmp/log", Some("temp-path-in-command")),
        ("grep x f > /tmp/log", Some("temp-path-in-command")),
        ("grep x /tmp/log", Some("tmp-substring")),
        ("d=/tmp/x; cat $d/y", Some("tmp-substring")),
        (r#"python -c "open('/tmp/x')""#, Some("tmp-substring")),
        ("TMPDIR=/tmp/t make", Some("tmpdir-override")),
        ("export TMPDIR=$HOME/t", Some("tmpdir-override")),
        ("mktemp -d /tmp/a.XXX", Some("bare-mktemp-dir")),
        (r#"echo x >> "$HOME/.rc""#, Some("write-outside-worktree")),
        ("mkdir -p /opt/x", Some("write-outside-worktree")),
        ("cp a ~/b", Some("write-outside-worktree")),
        ("cp ~/a b", None),
        ("ls build/tmp/a /tmpfs", None),
        ("timeout 9 grep -q '/tmp/x' a.html", None),
        ("grep -q '>/login' a.html 2>/dev/null", None),
        ("sed '/tmp/d' f", None),
        ("touch -r /etc/passwd stamp", None),
        (r#"touch "${TMPDIR:-/tmp}/a" ${WORKTREE}/a "$PWD/tmp/a""#, None),
        ("TMPDIR=${WORKTREE}/t make", None),
    ] {
        let mut found = cases.rules_for(command);
        found.retain(|rule| HOST_PATH_RULES.contains(rule));
        assert_eq!(found, Vec::from_iter(expected), "{command}");
    }
}

#[test]
fn a_write_is_an_error_only_where_loom_refuses_it() {
    let cases = RuleTest::of("write-outside-worktree", Example::NONE);
    let grant = "sandbox: {filesystem: {allow_write: [~/.cache]}}";
    assert_eq!(cases.severities(&format!("{grant}\nsetup: [touch ~/.cache/a]")), [Error]);
    assert_eq!(cases.severities(&format!("{grant}\nsetup: [cp a $HOME/.cache/a]")), []);
    assert_eq!(cases.severities(&format!("{grant}\nsetup: [cp a ~/b]")), [Warning]);
    assert_eq!(cases.severities("dead_code_check: {command: touch ~/a}"), [Warning]);
}

#[test]
fn a_temp_path_is_mended_within_its_quotes() {
    let cases = RuleTest::of("temp-path-in-command", Example::NONE);
    cases.fixes(r#"cat "/tmp/a b""#, r#"cat "${TMPDIR:-/tmp}/a b""#);
    cases.fixes("./gen --out=/tmp/a", r#"./gen --out="${TMPDIR:-/tmp}"/a"#);
    cases.fixes("cat '/tmp/a'", "cat '/tmp/a'");
}

#[test]
fn only_a_plan_that_gets_renamed_is_a_wrong_path() {
    let cases = RuleTest::of("plan-path", Example::NONE);
    cases.marks("test -f ${WORKTREE}/doc/plans/P.md", &["${WORKTREE}/doc/plans/P.md"]);
    cases.marks("P=doc/plans/PLAN-a.md; cat $P", &["P=doc/plans/PLAN-a.md"]);
    cases.allows(&[
        "rg -v '^doc/plans/PLAN-a.md' list", "cat doc/plans/briefs/a/w.md", "ls doc/plans/",
        "cat doc/plans/DONE-PLAN-a.md",
    ]);
}

#[test]
fn sockets_cannot_be_granted() {
    let makefile = "image:\n\tdocker build .\nmaybe:\n\tdocker ps || true\n";
    let cases = RuleTest::of("ungrantable-resource", Example::NONE);
    cases.folder.write("Makefile", makefile);
    cases.marks("timeout -s INT 9 docker ps", &["docker ps"]);
    cases.marks("loom knowledge context cart", &["loom knowledge context cart"]);
    cases.allows(&[
        "docker --version", "tmux -V", "docker compose config -q", "loom knowledge check",
        "make maybe",
    ]);
    assert_eq!(cases.severities("acceptance: [make image]"), [Warning]);
    assert_eq!(cases.severities("before_stage: [{command: docker ps}]"), []);
    assert!(!cases.rules_for("docker ps").contains(&"ungrantable-criterion"));
}

#[test]
fn typographic_syntax_is_retyped_and_text_is_left() {
    let cases = RuleTest::of("typographic-syntax", Example::NONE);
    cases.fixes("grep –q ‘a b’ f", "grep -q 'a b' f");
    cases.fixes("cargo\u{a0}test —lib –-locked", "cargo test --lib --locked");
    cases.allows(&[
        "grep -q '“a” — b' f", "echo a — b", "echo don’t", "cat a–b.md # “x”", "cat <<E\n“a”\nE",
    ]);
    assert!(!cases.rules_for("cargo test –-lib cart").contains(&"invalid-invocation"));
}

#[test]
fn a_vitest_name_filter_is_found_through_scripts() {
    let scripts = r#"{"scripts": {"test": "vitest run", "smoke": "vitest run -t smoke"}}"#;
    let cases = RuleTest::of("vitest-name-filter", Example::NONE);
    cases.folder.write("package.json", scripts);
    cases.marks("npm test -- -t cart", &["npm test -- -t cart"]);
    cases.marks(
        "node_modules/.bin/vitest --testNamePattern=a",
        &["node_modules/.bin/vitest --testNamePattern=a"],
    );
    cases.allows(&["npm run smoke", "npx jest -t cart"]);
}
