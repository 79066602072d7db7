use std::process::Command;

use proptest::prelude::*;

use crate::testing::TestRepo;
use crate::tools::tests::{behaviour, check_callees, follow};

/// Compares our commands with those that the real make prints for a dry run.
#[track_caller]
fn agrees_with_make(files: &TestRepo, args: &str) {
    let mut make = Command::new("make");
    make.args(["-ns", "--no-print-directory"]).args(args.split_whitespace());
    let output = make.env_remove("MAKEFLAGS").current_dir(files.path(".")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let callees = follow(files, format!("make {args}").trim_end());
    let ours: String = callees.iter().map(|it| format!("{}\n", it.call.script)).collect();
    assert_eq!(ours, String::from_utf8_lossy(&output.stdout), "make {args}");
}

const VARIABLES: &str = "\
LATE = $(TOOL) late # note
TOOL ?= npx
NOW := ${TOOL} \\
    now \\
  \\
  then
NOW += $(LATER)
LATE += $(LATER)
LATER = x
override FIXED = fixed
NAME = TOOL
define twice
@$(1) one
-$(1) $(2)
endef
ifeq ($(TOOL), npx)
  ifdef UNSET
    MODE = a
  else ifneq \"$(LATER)\" 'y'
    MODE = b
  else
    MODE = c
  endif
endif
all: MINE = mine
all: first
\t$(LATE) $(NOW) $($(NAME)) $(FIXED) $$HOME $(MODE) # kept
ifndef MODE
\tno mode
endif

\t$(call twice,a,b) \\
\t  continued
first: ; echo $(MINE) A=b
";

const RULES: &str = "\
.PHONY: src
.DEFAULT_GOAL := all
include mk/*.mk
-include absent.mk
OUT = $(patsubst src/%.c,out/%.o,$(wildcard src/*.c))
other: ; other
all: $(OUT) lint-js both | src
all: a.x mk ; link $< $(OUT:.o=.d)
out/%.o: src/%.s ; wrong
out/%.o: src/%.c ; cc $< -o $@ $* $(@D) $(@F)
lint-%: ; lint $*
both:: ; one
both:: ; two
src: ; phony
mk: ; current
a.x b.x: %.x: src/%.c ; static $^
define rule
$(1)-made: ; made $$@
endef
$(foreach name,p q,$(eval $(call rule,$(name))))
";

#[test]
fn variables_and_conditionals_agree_with_make() {
    let files = TestRepo::new(&[("Makefile", VARIABLES)]);
    for args in ["", "TOOL=bunx FIXED=no", "first", "-j 1 all UNSET=1"] {
        agrees_with_make(&files, args);
    }
}

#[test]
fn rules_agree_with_make() {
    let included = "HERE := $(dir $(lastword $(MAKEFILE_LIST)))\nhere: ; in $(HERE) $(CURDIR)\n";
    let files = TestRepo::new(&[
        ("Makefile", RULES),
        ("mk/a.mk", included),
        ("src/a.c", ""),
        ("src/b.c", ""),
    ]);
    for args in ["", "other q-made here", "-B mk", "-C mk -f a.mk"] {
        agrees_with_make(&files, args);
    }
}

#[test]
fn prefixes_and_options_decide_what_runs() {
    let makefile = "\u{feff}V := $(shell npx v)\r\nall:\r\n\t-a $(V)\r\n\t+b \\\r\n\tc\r\n";
    check_callees(
        &[("ui/Makefile", makefile), ("makefile", ".ONESHELL:\nall:\n\tcd a\n\t@b\n")],
        &[
            ("make -C ui", &["ui: npx v", "-ui: a ${UNKNOWN}", "ui: b \\\nc"]),
            ("make -nC ui", &["ui: npx v", "ui: b \\\nc"]),
            ("make -i", &["-cd a\nb"]),
            ("make --version", &[]),
        ],
    );
}

#[test]
fn an_unknown_condition_takes_both_branches() {
    let makefile = "all:\nifeq ($(shell uname),Linux)\n\ta\nelse\n\tb\nendif\n";
    check_callees(&[("Makefile", makefile)], &[("make", &["uname", "a", "b"])]);
}

#[test]
fn a_command_keeps_its_place_and_gets_the_exports() {
    let files = TestRepo::new(&[("Makefile", "export A = $(B)\nB = npx\nall:\n\t@$(B) knip\n")]);
    let call = follow(&files, "make C=1").remove(0).call;
    assert_eq!(call.script.place().text(), "$(B) knip");
    let exported: Vec<_> = call.environment.iter().map(|(name, _)| name).collect();
    assert_eq!(exported, ["A", "C", "MAKEOVERRIDES"]);
    assert_eq!(call.environment.get("A"), Some("npx"));
}

#[test]
fn cycles_and_explosions_are_reported() {
    let doubling = "A := x\n".to_owned() + &"A := $(A) $(A)\n".repeat(60);
    for makefile in ["A = $(A) $(A)\nall: all ; $(A)", "include Makefile Makefile", &doubling] {
        let unread = behaviour(&TestRepo::new(&[("Makefile", makefile)]), "make").unread;
        assert!(unread.last().unwrap().contains("levels deep"));
    }
}

fn expression() -> impl Strategy<Value = String> {
    let unary = "strip|sort|words|firstword|lastword|dir|suffix|basename";
    let binary = "filter|filter-out|findstring|addprefix|addsuffix|or|and|if";
    "(a|b\\.c|d/e\\.c|\\$\\(L\\)|\\$\\(NONE\\))( (a|b\\.c))?".prop_recursive(
        3,
        8,
        2,
        move |inner| {
            prop_oneof![
                (unary, inner.clone()).prop_map(|(name, a)| format!("$({name} {a})")),
                (binary, inner.clone(), inner.clone())
                    .prop_map(|(name, a, b)| format!("$({name} {a},{b})")),
                inner.clone().prop_map(|a| format!("$(patsubst %.c,x/%,{a})")),
                inner.prop_map(|a| format!("$(foreach v,{a},<$v>)")),
            ]
        },
    )
}

proptest! {
    #![proptest_config(crate::testing::seeded(4))]

    #[test]
    fn functions_agree_with_make(expressions in prop::collection::vec(expression(), 60)) {
        let recipe: String = expressions.iter().map(|it| format!("\tx $(strip {it}).\n")).collect();
        agrees_with_make(&TestRepo::new(&[("Makefile", &format!("L = z.c a\nall:\n{recipe}"))]), "");
    }
}
