//! What these rules learn from a command's review, form by form.

use crate::shell::testing::traced;
use crate::testing::check;

#[test]
fn a_lost_answer_is_placed_where_it_is_lost() {
    let rows = [
        ("make 2>&1 | tee log | tail -n 5", "Pipe at tail -n 5"),
        ("cd ui && make | sed s/a/b/", "Pipe at sed s/a/b/"),
        ("make | tee log; exit $?", "Pipe at tee log"),
        ("make | sed s/quiet/x/ | xargs echo", "Pipe at xargs echo"),
        ("ls | while read f; do make $f || echo bad; done", "Fallback at echo bad"),
        ("set -e; make | cat", "Pipe at cat"),
        ("sh -c 'make | head -1'", "Pipe at head -1"),
        ("make && echo ok || echo bad", "Fallback at echo bad"),
        ("make || true 2>&1", "Fallback at true 2>&1"),
        ("{ make || :; }", "Fallback at :"),
        ("make || (exit 1) || exit 0", "Fallback at exit 0"),
        ("make\necho \"status $?\"", "Sequence at echo \"status $?\""),
        ("make > log; tail log; rm -f log", "Sequence at tail log"),
        ("f() { make; echo ok; }; f", "Sequence at echo ok"),
        ("set -e; make && echo ok; echo done", "Sequence at echo done"),
        ("make & wait", "Background at &"),
        (
            "if make; then echo a; else echo b; fi",
            "Condition at if make; then echo a; else echo b; fi",
        ),
        ("echo \"$(make)\"", "Substitution at $(make)"),
        ("export A=$(make)", "Substitution at $(make)"),
        ("gofmt -l .", "Printed at gofmt -l ."),
        ("jq .ok r.json", "Printed at jq .ok r.json"),
        ("git diff --stat", "Printed at git diff --stat"),
        ("env A=1 git status --porcelain", "Printed at git status --porcelain"),
        ("find . -exec grep -q a {} \\;", "Printed at find . -exec grep -q a {} \\;"),
        ("echo done", "NothingChecked at echo done"),
        ("test -n word", "NothingChecked at test -n word"),
    ];
    check(&rows, lost);
}

#[test]
fn a_command_that_can_fail_has_no_lost_answer() {
    let commands = [
        "make && echo ok",
        "make || { echo bad; exit 1; }",
        "make || exit",
        "set -e; make; echo done",
        "sh -ec 'make; echo done'",
        "make; test $? -eq 0",
        "make; rc=$?; rm -f x; exit $rc",
        "rc=0; for d in a b; do make $d || rc=1; done; exit $rc",
        "for d in $X; do make $d; done",
        "while read x; do make; done",
        "bash -o pipefail -c 'make | tail'",
        "make | grep -q passed",
        "make | sort -c",
        "make | awk '/x/ { exit 1 }'",
        "make | sed '/x/q1'",
        "make | jq -e .ok",
        "if make; then exit 1; fi",
        "make & wait $!",
        "make; for x in a; do exit; done",
        "until curl localhost; do sleep 1; done",
        "out=$(make)",
        "test -z \"$(gofmt -l .)\"",
        "echo ${A:?}",
        "set -u; echo $A",
        "trap 'exit 1' EXIT; echo done",
        "eval \"$X\"; echo done",
        "cd src",
        "cd src && echo ok",
        "cat notes.md",
        "wc -l < notes.md",
        "jq empty r.json",
        "git diff --exit-code",
        "find . -exec grep -q a {} +",
        "timeout 1 sleep 9",
        "! make | tail",
        "./check.sh",
    ];
    check(&commands.map(|command| (command, "")), lost);
}

fn lost(command: &str) -> String {
    let Some(discarded) = traced(command).review.cannot_fail else { return String::new() };
    let kind = format!("{:?}", discarded.kind);
    format!("{} at {}", kind.split(' ').next().unwrap(), discarded.place.text())
}

#[test]
fn bash_only_forms_are_found_where_sh_gets_them() {
    let rows = [
        ("[[ -f a && -f b ]]", "[[ -f a && -f b ]]"),
        ("((n > 1))", "((n > 1))"),
        ("function f { a; }", "function"),
        ("diff <(a) b", "<(a)"),
        ("a <<< b", "<<<"),
        ("a &> log; b >& log", "&> log, >& log"),
        ("a |& b", "|&"),
        ("a=(x y); b+=z; echo ${a[0]}", "a=(x y), b+=z, ${a[0]}"),
        (
            "echo ${a/x/y} ${a:1} ${a^^} ${!a} $'x' $RANDOM",
            "${a/x/y}, ${a:1}, ${a^^}, ${!a}, $'x', $RANDOM",
        ),
        ("ls src/{a,b}.rs", "src/{a,b}.rs"),
        ("source ./env; pushd a", "source, pushd"),
        ("set -euo pipefail", "set -euo pipefail"),
        ("[ \"$a\" == b ]", "=="),
        ("sh -c '[[ a ]]'", "[[ a ]]"),
        ("bash -c '[[ a ]]; source b; set -o pipefail'", ""),
        (
            "echo '[[' \"<(a)\" source ${a:-b} ${a%%c} ${#a} $((1 << 2)) >&2; git show @{1}..HEAD^{tree}",
            "",
        ),
        ("grep '[[:digit:]]' [[:alpha:]]* a{b} \\{a,b}; [ \"==\" = a ]; f() { local a; }; f", ""),
    ];
    check(&rows, |command| {
        let bashisms = traced(command).review.bashisms;
        bashisms.iter().map(|it| it.place.text()).collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn the_syntax_verdict_agrees_with_real_shells() {
    let commands = [
        "echo \"open && make",
        "echo it's",
        "echo `a",
        "echo $(a",
        "echo ${a",
        "echo $(if a)",
        "if a; then b",
        "if a then b; fi",
        "if a; then fi",
        "for x in a b do c; done",
        "while a; do b done",
        "case a in b) c",
        "a &&",
        "a | | b",
        "&& a",
        "a;; b",
        "a &; b",
        "a; fi",
        "{ a }",
        "(a",
        "a)",
        "echo (a)",
        "pytest -k test_a(b)",
        "a >",
        "a > > b",
        "cat <<",
        "cat <<\r<a",
        "cat <<'' <a",
        "a 99999999999999>b",
        "",
        "# nothing",
        "a # it's",
        "a \\",
        "a &&\n\n b",
        "a & b &",
        "cat <<E\nopen",
        "cat <<E\na\nE",
        "cat <<E; b\nit's\nE\n",
        "x=$(cat <<E\nit's )\nE\n)",
        "echo $(case a in a) b;; esac)",
        "echo \"$(echo ')')\" \"$(echo \"it's\")\" $()",
        "echo $(a # it's\n)",
        "echo \"${a:-it's}\"",
        "echo ${a:-\"}\"} ${a#\\}}",
        "( (a) )",
        "( (a; b) | c )",
        "((a) | b)",
        "echo $( (a) | b)",
        "!(a)",
        "for x do a; done",
        "for x\ndo a; done",
        "for x in; do a; done",
        "for do in in; do a; done",
        "case a in esac",
        "case a in (a|b) ;; *) c; esac",
        "case in in in) a;; esac",
        "f() (a)",
        "f()\n{ a; } > b",
        "{ (a) }",
        "if (a) then b; fi",
        "echo if then fi { } ! [[ done",
        "a=1 b=$(c) >d",
        "exec 3<>f 4>&-",
        "grep -c ^a$|wc",
        "echo $((1 << 2)) $(( (1 + 2) * 3 ))",
        "[[ $a =~ ^(x|y)$ && $b == @(c|d) ]]",
        "select x in a; do b; done",
        "a=(b c); for ((i = 0; i < 2; i++)); do d <(e); done",
        "time",
        "echo é 'ü",
    ];
    let parses = |shell: &str, command: &str| {
        std::process::Command::new(shell)
            .args(["-n", "-c", command])
            .output()
            .unwrap()
            .status
            .success()
    };
    let verdict = |valid: bool| if valid { "valid" } else { "invalid" };
    let rows = commands
        .map(|command| (command, verdict(parses("sh", command) || parses("bash", command))));
    check(&rows, |command| verdict(traced(command).review.syntax_error.is_none()).to_owned());
}

#[test]
fn a_syntax_error_is_placed() {
    let rows = [
        ("é && echo \"open é\n", "\"open é"),
        ("make &&\n", "&&"),
        ("a; sh -c 'if b; then c'", "c"),
        ("echo ${{ github.sha }}", "${{ github.sha }"),
    ];
    check(&rows, |command| traced(command).review.syntax_error.unwrap().place.text().to_owned());
}
