mod against_sh;
mod limits;
mod scripts;

use crate::shell::testing::{check_runs, gets, lines, traced, traced_in};
use crate::shell::{Arg, Invocation, Trace};
use crate::testing::check;

#[test]
fn forms_that_tree_sitter_misreads_or_flags() {
    check_runs(&[
        ("get 2>/dev/null -q x f", "get -q x f"),
        ("2>/dev/null get a", "get a"),
        ("false && a 2>&1 | get", ""),
        ("! true | false || get", ""),
        ("echo `get a` `get b`", "get a; get b"),
        ("echo `echo \\`get a\\``", "get a"),
        ("time { get a; get b; }", "get a; get b"),
        ("coproc NAME { get a; }", "get a"),
        ("! { get \"a\"; }", "get a"),
        ("get x > out <<< \"$(get y)\"", "get y; get x"),
        ("exec 3<> f; get 'a'", "get a"),
        ("get $((10#$x + $(get n))) \"b\"", "get n; get ? b"),
        ("get -c ^a$|get \"-l\"", "get -c ^a$; get -l"),
        ("[ \\( \"$a\" = b \\) ] && get \"a\"", "get a"),
        ("set -- a b; for x do get \"$x\"; done", "get a; get b"),
        ("cat <<E; get 'a'\nit's\nE\nget b", "get a; get b"),
        ("cat <<E 2>&1 | get a\n  $(get b)\n`get c`\nE", "get b; get c; get a"),
        ("cat <<A <<-'B'\n$(get a)\nA\n\t$(get b)\n\tB\nget c", "get a; get c"),
        ("x=$(cat <<E\n)\nE\n); get \"$x\"", "get )"),
        ("a | b | c\nget 'x' > f", "get x"),
        ("A=1 B=2\nget \"$A$B\"", "get 12"),
        ("f() for x in a; do get \"$x\"; done; f", "get a"),
        ("get \"$(case a in a) echo b;; esac)\" c", "get b c"),
        ("[[ $a =~ ^(x|y)$ && ( -n $(get a) ) ]] && get b", "get a; get b"),
        ("for ((i = 0; i < 3; i++)); do get \"$i\"; done", "get ?"),
        ("((get a) | get b)", "get a; get b"),
        ("ge\\\nt a\\ b \\\n  c#d # e 'f", "get a b c#d"),
        ("set -- a; get $1st \"$1 $1\" \"$\" ${1}0", "get ast a a $ a0"),
        ("get 'a'\r\nget \\\r\n b\r\n", "get a; get b"),
        ("get é\\é \"🚀$\" $'a\\tb'", "get éé 🚀$ a\tb"),
    ]);
}

#[test]
fn a_syntax_error_hides_nothing_around_it() {
    check_runs(&[
        ("get a; fi; get 'b'", "get a; get b"),
        ("get a ;; get \"b\"", "get a; get b"),
        ("if get a; then get \"b\"", "get a; get b"),
        ("get a && && get b |", "get a; get b"),
        ("get a; echo \"open", "get a"),
        ("get a ); get $(get b)", "get a; get b; get ?"),
    ]);
}

#[test]
fn a_mention_runs_nothing() {
    let mentions = [
        "echo get",
        "echo '$(get)' \"\\$(get)\" \"a; get\"",
        "true # ; get",
        "command -v get; which get; type get",
        "TOOL=get test -f get > get",
        "cat <<'E'\n$(get)\nE",
        "cat <<E\nget\nE",
        "f() { get; }",
        "get() { :; }; get",
        "for x in get; do echo $x; done",
        "case get in get) ;; esac",
        "sh -n -c get",
        "sh -c 'echo $0' get",
        "sudo -l get; ionice -p 1 get; timeout --help 1 get",
        "python -c 'x' -m get; python x.py -m get",
        "x=(get a); alias x=get",
    ];
    check_runs(&mentions.map(|command| (command, "")));
}

#[test]
fn code_that_cannot_run_yields_nothing() {
    check_runs(&[
        ("true || get; false && get; exit; get", ""),
        ("if false; then get a; elif x; then get b; else get c; fi", "get b; get c"),
        ("while false; do get; done; until true; do get; done", ""),
        ("exec x; get", ""),
        ("set -e; false; get", ""),
        ("set -e; false && x; get", "get"),
        ("(exit 1) && get a; get b", "get b"),
        ("f() { return; get a; }; f; get b", "get b"),
        ("for x in a b; do get $x; break; done", "get a"),
        ("for x in a b; do [ $x = a ] && continue; get $x; done", "get b"),
        ("case lint in install) get a;; l*|x) get b;; *) get c;; esac", "get b"),
        ("case $X in a) get a;; *) get b;; esac", "get a; get b"),
        ("case a in '*') get a;; a) get b;& c) get c;; esac", "get b; get c"),
        ("x=1; [ $x -gt 1 ] && get a; [ -z \"$x\" ] || get b", "get b"),
        ("[ -n \"${CI:-}\" ] && get", "get"),
        ("x=${CI:-0}; [ $x = 1 ] && get", "get"),
        ("[ -z \"$(command -v x)\" ] && get", "get"),
        ("n=0; while x; do [ $n = 1 ] && get; n=1; done", "get"),
        ("n=0; : $((n += 1)); [ $n = 1 ] && get", "get"),
        ("n=0; read n; [ \"$n\" = 1 ] && get", "get"),
        ("while true; do get && break; done; get b", "get; get b"),
    ]);
}

#[test]
fn variables_and_parameters_expand() {
    check_runs(&[
        ("R='get  a'; $R b; \"$R\" c", "get a b; get  a c"),
        ("${R:-get a} b", "get a b"),
        (": ${R:=get}; $R ${R:+x} ${Q:+y} \"${E-}\"", "get x "),
        ("R=x; : ${R:-$(get a)} ${Q:-$(get b)}", "get b"),
        ("get $X a$X", "get ? a?"),
        ("if x; then R=get1; else R=get2; fi; $R a", "get1 a; get2 a"),
        ("R=get; (R=x); R=y | z; R=w true; $R", "get"),
        ("R=get; unset R; $R x", ""),
        ("a=(get 'b c'); a+=(d); \"${a[@]}\" ${#a[@]} ${a[2]}", "get b c d 3 d"),
        ("f() { shift; \"$@\"; }; f \"$X\" get a", "get a"),
        ("f() { \"${@:2}\"; }; f x get a", "get a"),
        ("f() { local R=x; }; R=get; f; $R", "get"),
        ("f() { get $# \"$*\" $2; }; f a b; f $X", "get 2 a b b; get ? ? ?"),
        ("p=a/b.c.d; get ${p%.*} ${p%%.*} ${p#*/} ${p##*.} ${p/a/b}", "get a/b.c a/b b.c.d d ?"),
        ("IFS=:; p=a:b; get $p", "get a b"),
        (
            "set -- -q x; while [ $# -gt 0 ]; do case $1 in x) get x;; y) get y;; esac; shift; done",
            "get x",
        ),
        ("$(command -v get) a; $(which get) b; $(echo get c)", "get a; get b; get c"),
        ("get $(dirname a/b/c) $(basename a/b.sh .sh) $(cd /a && pwd) $PWD", "get a/b b /a /"),
    ]);
}

#[test]
fn functions_shadow_programs_only_in_their_own_shell() {
    check_runs(&[
        (
            "get() { :; }; command get a; env get b; /bin/get c; sh -c 'get d'",
            "get a; get b; /bin/get c; get d",
        ),
        ("x || get() { :; }; get", "get"),
        ("get() { :; }; unset -f get; get", "get"),
        ("function f { get; f; }; f", "get"),
    ]);
}

#[test]
fn text_given_to_a_shell_runs() {
    check_runs(&[
        ("bash -euo pipefail -c 'get $1' x a", "get a"),
        ("sh -c \"sh -ec 'get a'\"", "get a"),
        ("R=get; sh -c '$R a'; export R; sh -c '$R b'", "get b"),
        ("eval 'R=get;' '$R' a", "get a"),
        ("trap 'f' EXIT; f() { get a; }; get b", "get b; get a"),
        ("sh <<E\nget a\nE", "get a"),
        ("bash -s x <<< 'get $1'", "get x"),
        ("echo get a | sh; printf '%s\\n' 'get b' 'get c' | bash", "get a; get b; get c"),
        ("cat <<E | sudo sh\nget a\nE", "get a"),
        ("echo get > f | sh", ""),
        ("diff <(get a) > \"$(get b)\"; x=$(get c)", "get a; get b; get c"),
    ]);
}

fn check_first(rows: &[(&str, &str)], show: impl Fn(&Invocation) -> String) {
    check(rows, |command| show(gets(&traced(command)).next().unwrap()).replace(Arg::UNKNOWN, "?"));
}

#[test]
fn places_run_from_the_command_word_to_the_end_of_the_command() {
    let rows = [
        ("A=1 \"get\" a >f && b", "\"get\" a >f"),
        (">f \\get a # b", "\\get a"),
        ("R=get; $R a; b", "$R a"),
        ("sh -c \"x; get \\\"a\\\"\" y", "get \\\"a\\\""),
        ("echo \"`get a`\"", "get a"),
        ("sh <<-E\n\tx\n\tget a\n\tE", "get a"),
        ("echo 'get a' | sh", "get a"),
    ];
    check_first(&rows, |invocation| invocation.place.text().to_owned());
}

#[test]
fn the_folder_follows_cd() {
    let rows = [
        ("cd a; cd ./b/../c && get", "/a/c"),
        ("(cd a); cd b | x; get", "/"),
        ("cd a || exit; cd b; cd -; get", "/a"),
        ("pushd a; pushd b; popd; get", "/a"),
        ("x && cd a && get", "/a"),
        ("x && cd a; get", "?"),
        ("cd $X; get", "?"),
        ("env -C a env --chdir b get", "/a/b"),
    ];
    check_first(&rows, |it| {
        it.folder.as_ref().map_or("?".into(), |path| path.display().to_string())
    });
}

#[test]
fn the_environment_holds_what_is_exported() {
    let rows = [
        ("A=1; export B=$A; C=2 D=$C get", "B=1 C=2 D=2"),
        ("export A; A=1; set -a; B=2; set +a; C=3; get", "A=1 B=2"),
        ("export A=1 B=2; unset A; env -u B C=3 get", "C=3"),
        ("export A=1; env -i get", ""),
        ("x && export A=1; get", "A=?"),
        ("f() { get; }; A=1 f", "A=1"),
        ("PATH=bin:$PATH; get", "PATH=bin:?"),
    ];
    check_first(&rows, |it| {
        let pairs = it.environment.iter().map(|(name, value)| format!("{name}={value}"));
        Vec::from_iter(pairs).join(" ")
    });
}

#[test]
fn a_failure_is_excused_only_if_nothing_notes_it() {
    let rows = [
        ("get || true", "Excused"),
        ("{ x | xargs get; } && y || { echo no; :; }", "Excused"),
        ("get || exit 0", "Excused"),
        ("get || exit 1", "Noticed"),
        ("get || failed=1", "Noticed"),
        ("x || true; get", "Noticed"),
        ("if ! get; then echo skipped; fi", "Excused"),
        ("if ! get; then exit 1; fi", "Noticed"),
        ("get; echo done; exit 0", "Dropped"),
        ("get; exit $?", "Noticed"),
        ("set -e; get; echo done", "Noticed"),
        ("get | tee log", "Dropped"),
        ("get | grep -q a", "Noticed"),
    ];
    check_first(&rows, |invocation| format!("{:?}", invocation.failure));
}

#[test]
fn probes_guard_what_depends_on_them() {
    let rows = [
        ("command -v a >/dev/null && get", "a true"),
        ("if ! which a; then get; fi", "a false"),
        ("[ -x \"$(command -v a)\" ] || exit 0; get", "a true"),
        ("type a && x; get", ""),
        ("[ -f bin/a ] || get", "bin/a false"),
        ("if [ -n \"${CI:-}\" ]; then get; fi", "CI true"),
        ("[ \"${SLOW:-0}\" = 1 ] || exit 0; get", "SLOW true"),
        ("[ -z \"$SKIP\" ] && get", ""),
        ("[ -n \"$HOME\" ] && get", ""),
        ("[ \"$CI\" = \"$(x)\" ] || get", ""),
    ];
    check_first(&rows, |it| {
        it.probes.iter().map(|it| format!("{} {}", it.name, it.found)).collect()
    });
}

#[test]
fn an_invocation_keeps_its_redirects_assignments_globs_and_inherited_variables() {
    let trace = traced("d=out; A=$TOKEN get *.rs '*' ${B:-} 2>>$d/log");
    let get = gets(&trace).next().unwrap();
    let redirect = &get.redirects[0];
    assert_eq!((redirect.descriptor, redirect.target.known()), (Some(2), Some("out/log")));
    assert_eq!(get.assignments[0].place.text(), "A=$TOKEN");
    assert_eq!(get.args().iter().map(|arg| arg.glob).collect::<Vec<_>>(), [true, false]);
    let inherited: Vec<_> = get.inherited.iter().map(|it| (it.place.text(), it.optional)).collect();
    assert_eq!(inherited, [("${B:-}", true), ("$TOKEN", false)]);
    assert_eq!(trace.assignments[0].name, "d");
}
