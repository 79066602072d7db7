//! No text makes a reader panic, or lose track of its places.

use proptest::prelude::*;

use super::follow;
use crate::testing::TestRepo;

fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        pieces.split('|').chain(["é", " ", "\n", "\r\n", "\n\t", "\\"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

fn survives(name: &str, start: &str, command: &str, pieces: &'static str) {
    let files = TestRepo::new(&[]);
    proptest!(crate::testing::seeded(200), |(text in soup(pieces))| {
        files.write(name, &format!("{start}{text}"));
        for callee in follow(&files, command) {
            let place = callee.call.script.place();
            prop_assert!(place.file.text().get(place.span.range()).is_some());
        }
    });
}

#[test]
fn any_makefile_is_read() {
    let pieces = "a|:|=|:=|;|#|%|,|$|$(|)|(|$@|*|/|ifeq |else|endif|define |endef|export |\"|@|\
        $(call |$(foreach |$(eval |$(shell |$(subst |$(wildcard |$(word |$(if ";
    survives("Makefile", "all: a\n\t", "make", pieces);
}

#[test]
fn any_justfile_is_read() {
    let pieces = "a|:|:=|=|{{|}}|{|}|(|)|[|]|'|\"|`|'''|x'|if |else |==|+|/|&&|::|@|#|#!|$|*|\
        set |mod |alias |import |export ";
    survives("justfile", "all: a\n\t", "just", pieces);
}

#[test]
fn any_hook_config_is_read() {
    survives("a.js", "a: ", "lint-staged -c a.js", "a|:|'|\"|`|${|}|//|/*|*/|=>");
    survives("lefthook.yml", "a:\n run: x", "lefthook run a", "{|}|$|files|1");
}
