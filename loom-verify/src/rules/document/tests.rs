//! Every slip, on every line of a plan where it can be made.

use crate::{Config, Repo, SourceFile, verify};

/// It has two real errors: the fetch, and the dependency `apl`.
const PLAN: &str = "\
loom:
  version: 2
  sandbox:
    network:
      allowed_domains: [github.com, \"*.example.com\"] # docs
    enabled: true
  stages:
    - id: api
      name: Orders API
      description: |
        Serve the orders.
        Store them too.
      working_dir: .
      acceptance:
        - go mod download
        - 'go vet ./...'
      contracts:
        - id: empty-order
          file: orders_test.go
          scenario: \"An order's list is empty.\"
          rejects: Storing it anyway.
      model: opus
    - id: docs
      name: Docs
      stage_type: knowledge-distill
      dependencies: [api, apl]
      sandbox: {enabled: true}
      files: [
        doc/a.md,
        doc/b.md]
      working_dir: .
";

/// The rule, line and message of each error.
fn errors(text: &str) -> Vec<(&'static str, usize, String)> {
    let file = SourceFile::new("plan.yaml", text);
    let findings = verify(&file, &Repo::none(), &Config::default()).findings.into_iter();
    let errors = findings.filter(|it| it.severity == crate::Severity::Error);
    errors.map(|it| (it.rule.id(), file.position(it.span.start).line, it.message)).collect()
}

/// Wherever `slip` makes a syntax error, there is one, which says `cause`. The rest is unchanged.
#[track_caller]
fn assert_named(cause: &str, slip: impl Fn(&str) -> Option<String>) {
    let (real, mut wrong, mut tried) = (errors(PLAN), Vec::new(), 0);
    for (index, line) in PLAN.lines().enumerate() {
        let Some(slipped) = slip(line) else { continue };
        let mut lines: Vec<&str> = PLAN.lines().collect();
        lines[index] = &slipped;
        if serde_yaml::from_str::<serde_yaml::Value>(&lines.join("\n")).is_ok() {
            continue;
        }
        for newline in ["\n", "\r\n"] {
            tried += 1;
            let found = errors(&lines.join(newline));
            let (syntax, rest): (Vec<_>, Vec<_>) =
                found.iter().partition(|it| it.0 == "yaml-invalid");
            let is_named = matches!(&syntax[..], [(_, _, message)] if message.contains(cause));
            if !is_named || !rest.into_iter().eq(&real) {
                wrong.push(format!("line {}, `{slipped}`: {found:?}", index + 1));
            }
        }
    }
    assert!(tried > 0 && real.len() == 2, "{real:?}");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn replacing(old: &'static str, new: &'static str) -> impl Fn(&str) -> Option<String> {
    move |line| line.contains(old).then(|| line.replacen(old, new, 1))
}

#[test]
fn a_missing_bracket() {
    assert_named("this bracket is never closed", replacing("]", ""));
    assert_named("this brace is never closed", replacing("}", ""));
}

#[test]
fn a_missing_quote() {
    assert_named("this quote is never closed", replacing("...'", "..."));
    assert_named("this quote is never closed", replacing("empty.\"", "empty."));
}

#[test]
fn a_missing_colon() {
    assert_named("a colon is missing after `", replacing(":", ""));
    assert_named("a colon is missing after `", replacing(":", ";"));
    assert_named("a colon is missing after `", replacing(": ", " = "));
}

#[test]
fn a_missing_space() {
    assert_named("a space is missing after `", replacing(": ", ":"));
    assert_named("a space is missing after this dash", replacing("- ", "-"));
}

#[test]
fn a_missing_dash() {
    assert_named("a dash is missing", |line| {
        (line.contains("- id: docs") || line.contains("- 'go")).then(|| line.replacen("- ", "", 1))
    });
}

#[test]
fn a_wrong_indentation() {
    assert_named("the indentation is", |line| Some(format!(" {line}")));
    assert_named("the indentation is", |line| line.strip_prefix(' ').map(str::to_owned));
}

#[test]
fn the_slip_is_marked_on_its_own_line() {
    for (old, new, line, message) in [
        ("[api, apl]", "[api, apl", 26, "this bracket is never closed"),
        ("stages:", "stages", 7, "a colon is missing after `stages`"),
        ("id: api", "id:api", 8, "a space is missing after `id:`"),
        ("    - id: api", "     - id: api", 8, "the indentation is 5 where it should be 4"),
        ("  sandbox:\n", "   sandbox:\n", 3, "the indentation is 3 where it should be 2"),
        ("name: Docs", "  name: Docs", 24, "the indentation is 8 where it should be 6"),
        ("model: opus", "depend", 22, "a colon is missing after `depend`"),
        ("name: Docs", "name: Docs: all", 24, "YAML takes the colon in this text for the end"),
        ("name: Docs", "name: \"Docs\" again", 24, "this value starts with a quote, but"),
        ("name: Docs", "name: @docs", 24, "a value without quotes cannot start with @"),
    ] {
        let found = errors(&PLAN.replacen(old, new, 1));
        let is_marked = found.iter().any(|it| it.1 == line && it.2.starts_with(message));
        assert!(is_marked && found.len() == 3, "{new}: {found:?}");
    }
}

#[test]
fn several_slips_are_each_named_once() {
    let slips =
        [("stages:", "stages"), ("id: api", "id:api"), ("apl]", "apl"), (" model", "model")];
    let text = slips.iter().fold(PLAN.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    let (syntax, rest): (Vec<_>, Vec<_>) =
        errors(&text).into_iter().partition(|it| it.0 == "yaml-invalid");
    assert_eq!(syntax.iter().map(|it| it.1).collect::<Vec<_>>(), [7, 8, 22, 26]);
    assert_eq!(rest, errors(PLAN));
}

/// These are valid YAML, which means something else.
#[test]
fn a_missing_space_that_yaml_accepts_is_named_too() {
    for stage in ["- id:api", "- {id:api}", "-id: api", "- sandbox:\n        enabled:true"] {
        let file = SourceFile::new("plan.yaml", format!("loom:\n  stages:\n    {stage}"));
        let findings = verify(&file, &Repo::none(), &Config::default()).findings;
        let mut help = findings.iter().filter_map(|it| it.help.as_deref());
        assert!(help.any(|it| it.starts_with("add a space after")), "{stage}: {findings:?}");
    }
}
