//! Keys and values that loom cannot deserialise.

use crate::analysis::Analysis;
use crate::document::{Entry, Node, Style, Value};
use crate::edit::{self, Edit, Fix, NewValue};
use crate::plan::schema::{self, Key, Shape, Table, Violation};
use crate::plan::{Plan, Str};
use crate::rules::{Example, Findings, Rule};
use crate::source::Span;
use crate::wording::{closest, either, is_sure_slip};

pub(super) const UNKNOWN_KEY: Rule = Rule {
    id: "unknown-key",
    fixable: true,
    summary: "A key that loom does not know",
    explanation: "loom refuses an unknown key at every level. The value of a mistyped key is still \
        checked, as if the key were spelt right. A rename is a safe fix only for a slip, and never \
        into a key that grants something. The retired `truths` move to `acceptance`.",
    bad: Example::stage("acceptence: [make check]"),
    good: Example::stage("acceptance: [make check]"),
    check: unknown_key,
    ..Rule::ERROR
};

fn unknown_key(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for violation in &plan.validation.violations {
        let Violation::UnknownKey { table, entry, meant } = violation else { continue };
        if super::version::is_context_budget(table, entry) {
            continue;
        }
        let name = entry.name();
        let draft =
            findings.refuse(entry.key.span, format!("`{name}` is no key of {}", table.name));
        let names = table.keys.iter().map(|key| key.name);
        match meant {
            Some(meant) => draft
                .help(format!("did you mean `{}`?", meant.name))
                .fix(rename(entry, meant.name))
                .safe_only_if(!meant.grants && is_sure_slip(name, meant.name, names)),
            None => draft.help(advice_on_key(table, name)).fix(move_truths(plan, table, entry)),
        };
    }
}

fn rename(entry: &Entry, name: &str) -> Option<Fix> {
    let edit = edit::rewrite(&Str::of(&entry.key)?, name)?;
    Some(Fix::safe(format!("Rename `{}` to `{name}`", entry.name()), [edit]))
}

/// It is unsafe, since a criterion runs behind `setup` and a truth may be no command at all.
fn move_truths(plan: &Plan, table: &Table, entry: &Entry) -> Option<Fix> {
    let name = entry.name();
    if table.name != schema::STAGE.name || !matches!(name, "truths" | "truth_checks") {
        return None;
    }
    let stage = plan.stage_at(entry.key.span.start)?;
    if !matches!(*entry.value.value, Value::List(..) | Value::Null) {
        return None;
    }
    if entry.value.items().is_empty() {
        let removal = edit::remove_entry(plan, &stage.node, name)?;
        return Some(Fix::safe(format!("Remove the empty `{name}`"), [removal]));
    }
    let edits = match &stage.acceptance.entry {
        Some(acceptance) => edit::merge_lists(plan, &stage.node, entry, acceptance)?,
        None => rename(entry, "acceptance")?.edits,
    };
    Some(Fix::unsafe_edits(format!("Move `{name}` to `acceptance`"), edits))
}

/// YAML reads `id:api` and `-make` as text, where a table or a list of this shape was meant.
fn missing_space(written: &str, shape: Shape) -> Option<String> {
    match shape {
        Shape::List(_) => written.starts_with('-').then(|| "add a space after the dash".to_owned()),
        Shape::Table(table) => {
            let key = table.key(written.split_once(':')?.0)?;
            Some(format!("add a space after `{}:`", key.name))
        }
        _ => None,
    }
}

fn advice_on_key(table: &'static Table, name: &str) -> String {
    let homes = [
        &schema::NETWORK,
        &schema::FILESYSTEM,
        &schema::SANDBOX,
        &schema::STAGE,
        &schema::PLAN,
        &schema::CHECK,
    ];
    let completions: Vec<&str> = table.completions(name).map(|key| key.name).collect();
    let completed_in = |home: &&Table| Some((home.completions(name).next()?.name, home.name));
    if let Some(advice) = table.advice_on_retired(name) {
        advice.to_owned()
    } else if let Some(advice) = missing_space(name, Shape::Table(table)) {
        advice
    } else if let Some(home) = homes.iter().find(|home| home.key(name).is_some()) {
        format!("it is a key of {}; check its indentation", home.name)
    } else if let Some(present) = table.closest_key(name) {
        format!("did you mean `{}`? Merge the two", present.name)
    } else if !completions.is_empty() {
        format!("did you mean {}?", either(completions))
    } else if let Some((key, home)) = homes.iter().find_map(completed_in) {
        format!("did you mean `{key}`? It is a key of {home}")
    } else {
        format!("remove it, or use {}", either(table.keys.iter().map(|key| key.name)))
    }
}

pub(super) const MISSING_KEY: Rule = Rule {
    id: "missing-key",
    fixable: true,
    summary: "A required key is absent",
    explanation: "loom refuses the plan. The fix adds `working_dir` or `version`, which have a \
        natural value; the other keys need your words.",
    bad: Example::plan("stages:\n  - id: api\n    name: API"),
    good: Example::plan("stages:\n  - id: api\n    name: API\n    working_dir: ."),
    check: missing_key,
    ..Rule::ERROR
};

fn missing_key(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let document = &plan.document;
    if let (None, Some(body), []) = (&document.yaml.root, document.body, &document.yaml.faults[..])
    {
        findings.add(Span::empty(body.start), "the YAML is empty, and loom needs the key `loom`");
    }
    for violation in &plan.validation.violations {
        let Violation::MissingKey { table, key, node, owner } = violation else { continue };
        if !plan.has_syntax_error(node.span) {
            findings
                .refuse(*owner, format!("{} needs `{}`", table.name, key.name))
                .help(format!("add it. {}", key.meaning))
                .fix(add_natural_value(plan, node, key));
        }
    }
}

fn add_natural_value(plan: &Plan, table: &Node, key: &Key) -> Option<Fix> {
    let (value, shown) = match key.name {
        "working_dir" => (NewValue::text("."), "."),
        "version" => (NewValue::Token("2".into()), "2"),
        _ => return None,
    };
    let edit = edit::add_entry(plan, table, key.name, &value)?;
    Some(Fix::unsafe_edits(format!("Add `{}: {shown}`", key.name), [edit]))
}

pub(super) const INVALID_VALUE: Rule = Rule {
    id: "invalid-value",
    fixable: true,
    summary: "A value of the wrong type, or outside a key's choices",
    explanation: "loom refuses the plan. Its booleans are strict, so `yes` and `on` fail. Inside \
        `acceptance`, an unquoted number or boolean is not taken as text.",
    bad: Example::stage("stage_type: integration_verify"),
    good: Example::stage("stage_type: integration-verify"),
    check: invalid_value,
    ..Rule::ERROR
};

fn invalid_value(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for violation in &plan.validation.violations {
        let Violation::InvalidValue { key, shape, node } = violation else { continue };
        let line_so_far = Span::new(plan.file.line_at(node.span.end).start, node.span.end);
        if node.is_null() && plan.has_syntax_error(line_so_far) {
            continue;
        }
        let is_item = matches!(key.shape, Shape::List(_)) && !matches!(shape, Shape::List(_));
        let subject = format!("{}`{}`", if is_item { "each item of " } else { "" }, key.name);
        let message =
            format!("{subject} must be {}, so loom refuses {}", shape.describe(), found(node));
        let draft = findings.add(node.alias.unwrap_or(node.span), message);
        if let Some((help, fix)) = correction(plan, node, *shape) {
            draft.help(help).fix(fix).safe_only_if(!key.grants);
        }
    }
}

fn found(node: &Node) -> String {
    match &*node.value {
        Value::Scalar(scalar) if scalar.text.len() <= 40 && !scalar.text.contains('\n') => {
            format!("`{}`", scalar.text)
        }
        Value::Scalar(_) => "this text".into(),
        Value::List(..) => "this list".into(),
        Value::Table(..) => "this table".into(),
        Value::Null | Value::Unreadable => "an empty value".into(),
    }
}

/// Advice, and a fix where the author's meaning can be told.
fn correction(plan: &Plan, node: &Node, shape: Shape) -> Option<(String, Option<Fix>)> {
    let written = plan.file.slice(node.span);
    if let Some(advice) = missing_space(written, shape) {
        return Some((advice, None));
    }
    let replace = |title: String, text: &str| {
        let is_one_line = node.alias.is_none() && !written.contains('\n');
        is_one_line.then(|| Fix::safe(title, [Edit::replace(node.span, text)]))
    };
    let quoted = || {
        let text = edit::single_quoted(written);
        replace(format!("Change to `{text}`"), &text).filter(|_| !written.starts_with('{'))
    };
    let is_textual = matches!(shape, Shape::Text | Shape::Command | Shape::Criterion);
    if is_textual && schema::is_split_command(node) {
        let advice = "YAML reads `: ` as the end of a key; put the text in quotes";
        return Some((advice.into(), quoted()));
    }
    let text = node.as_str()?;
    let (meant, is_sure) = match shape {
        _ if is_textual => return Some(("put it in quotes".into(), quoted())),
        Shape::Choice(choices) => {
            let meant =
                closest(text, choices.iter().copied()).or_else(|| named_in(text, choices))?;
            (meant, is_sure_slip(text, meant, choices.iter().copied()))
        }
        Shape::Bool if ["yes", "on", "y", "1"].contains(&&*text.to_lowercase()) => ("true", true),
        Shape::Bool if ["no", "off", "n", "0"].contains(&&*text.to_lowercase()) => ("false", true),
        Shape::Table(table) if table.key("command").is_some() => {
            return Some(("write `command:` in front of it".into(), None));
        }
        Shape::List(_) => return Some(("put it on a line of its own, after `- `".into(), None)),
        _ => return None,
    };
    let fix = replace(format!("Rename `{text}` to `{meant}`"), meant);
    Some((format!("did you mean `{meant}`?"), fix.map(|fix| fix.safe_only_if(is_sure))))
}

/// The one choice that is a word of `text`, as `opus` is of `opus[1m]` and `claude-opus-4-1`.
fn named_in(text: &str, choices: &[&'static str]) -> Option<&'static str> {
    let words = || text.split(|letter: char| !letter.is_alphabetic());
    let mut named = choices.iter().filter(|it| words().any(|word| word.eq_ignore_ascii_case(it)));
    named.next().copied().filter(|_| named.next().is_none())
}

pub(super) const NEGATION_READ_AS_TAG: Rule = Rule {
    id: "negation-read-as-tag",
    fixable: true,
    summary: "YAML swallows the `!` in front of an unquoted command",
    explanation: "A `!` at the start of a value is a YAML tag. The shell never sees it, so the \
        check passes exactly when it should fail.",
    bad: Example::stage("acceptance:\n  - ! grep -q TODO README.md"),
    good: Example::stage("acceptance:\n  - '! grep -q TODO README.md'"),
    check: negation_read_as_tag,
    ..Rule::ERROR
};

fn negation_read_as_tag(analysis: &Analysis<'_>, findings: &mut Findings) {
    let file = &analysis.plan.file;
    for violation in &analysis.plan.validation.violations {
        let Violation::TaggedCommand { node, tag } = violation else { continue };
        let span = tag.cover(node.span);
        let written = file.slice(span);
        let command = match node.scalar() {
            Some(scalar) => format!("{} {}", file.slice(*tag), scalar.text),
            None => written.to_owned(),
        };
        // `!include x` and `! "x"` may be meant as tags.
        let is_sure =
            file.slice(*tag) == "!" && node.scalar().is_none_or(|it| it.style == Style::Plain);
        let command = format!("! {}", command.trim_start_matches('!').trim_start());
        let edit =
            (!command.contains('\n')).then(|| Edit::replace(span, edit::single_quoted(&command)));
        let tag = file.slice(*tag);
        findings
            .add(span, format!("YAML reads `{tag}` as a tag, so the command runs without it"))
            .help("put the whole command in quotes")
            .safe_fix("Quote the command with its `!`", edit)
            .safe_only_if(is_sure);
    }
}
