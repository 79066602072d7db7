//! Input that is built to exhaust the stack, the time or the memory.

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// Each opener with its closer.
const NESTS: [(&str, &str); 15] = [
    ("(", ")"),
    ("( ", " )"),
    ("{ ", "; }"),
    ("a \"$(", ")\""),
    ("a ${b:-", "}"),
    ("a $((", "))"),
    ("a <(", ")"),
    ("if a; then ", "; fi"),
    ("while a; do ", "; done"),
    ("for x in $y; do ", "; done"),
    ("case $a in b) ", " ;; esac"),
    ("f() { ", "; }; f"),
    ("eval ", ""),
    ("env ", ""),
    ("command ", ""),
];

/// Traces on a stack as small as that of any thread.
fn reasons(command: String) -> String {
    let trace = move || traced(&command).untraced.iter().map(|it| it.reason.clone()).collect();
    std::thread::Builder::new().stack_size(2 << 20).spawn(trace).unwrap().join().unwrap()
}

#[test]
fn deep_nesting_is_reported_closed_or_not() {
    for (open, close) in NESTS {
        let nest = |depth: usize| [open.repeat(depth), "get".into(), close.repeat(depth)];
        assert_eq!(reasons(nest(12).concat()), "", "{open}");
        assert!(!reasons(nest(300)[..2].concat()).is_empty(), "{open}");
        let closed = reasons(nest(300).concat());
        // So many parentheses in a row are arithmetic, which is not looked into.
        assert!(!closed.is_empty() || open == "(", "{open}");
    }
}

#[test]
fn the_deepest_text_can_be_parsed_in_the_deepest_call() {
    for (open, close) in NESTS {
        let text = [open.repeat(15), "get".into(), close.repeat(15)].concat();
        let command =
            format!("export T='{text}' R='eval \"$T\"; sh -c \"$R\" sh x$1'; sh -c \"$R\"");
        assert!(!reasons(command).is_empty(), "{open}");
    }
}

#[test]
fn work_that_multiplies_is_cut_short_and_the_rest_is_still_read() {
    let levels: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect();
    let bombs = [
        levels + "f0",
        "for x in 1 2 3 4 5 6 7 8 9; do ".repeat(9) + "a" + &"; done".repeat(9),
        "a=xy; ".to_owned() + &"a=$a$a$a; b=\"$a $b\"; ".repeat(2_000) + "a",
        "set -- x; ".to_owned() + &"set -- \"$@\" \"$@\"; ".repeat(500) + "a",
    ];
    for bomb in bombs {
        assert_eq!(lines(&traced(&format!("{bomb}; get"))), "get");
    }
}

#[test]
fn a_folder_that_only_gets_deeper_becomes_unknown() {
    let trace = traced("f() { cd web; get; f; f; }; f");
    let folders = trace.invocations.iter().filter_map(|it| it.folder.as_deref());
    assert_eq!(folders.map(|it| it.components().count()).max(), Some(128));
}

#[test]
fn long_flat_commands_are_read_to_their_end() {
    for joint in ["a 'b' && ", "a \"b\" | ", "a $b; ", "a <<E\n$b\nE\n", "a 'b' ) "] {
        assert_eq!(lines(&traced(&(joint.repeat(500) + "get"))), "get", "{joint}");
    }
}

const FRAGMENTS: &[&str] = &[
    " ", " ", "\n", "\r", "\t", "\0", "é", "🚀", "\\", "'", "\"", "`", "$", "$(", "$((", "${",
    "$'", "$@", "$1", "(", ")", "((", "))", "{", "}", "[", "]", "[[", "]]", "<", ">", "<<", "<<-",
    "<(", "&", "|", ";", ";;", "#", "%", "=", "+=", ":-", "*", "!", "-", "2",
    "99999999999999999999", "a", "a=", "E", "if ", "then ", "fi", "for a in ", "while ", "do ",
    "done", "case ", " in ", "esac", "f()", "function ", "time ", "eval ", "sh -c ", "printf ",
    "env -S", "xargs -I", "set -", "shift ", "break ", "|| true",
];

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn any_text_gives_places_inside_it(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..16)) {
        let command = parts.concat();
        let trace = traced(&command);
        let places = trace.invocations.iter().map(|invocation| &invocation.place);
        for place in places.chain(trace.review.syntax_error.iter().map(|error| &error.place)) {
            prop_assert!(command.get(place.span.range()).is_some(), "{place:?}");
        }
    }
}
