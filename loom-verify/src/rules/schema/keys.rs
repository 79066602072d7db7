//! Keys and values that loom cannot deserialise.

use crate::analysis::Analysis;
use crate::document::{Node, Style, Value};
use crate::fix::{self, Edit, Fix, Fresh};
use crate::plan::schema::{self, Key, Shape, Table, Violation};
use crate::plan::{Plan, Str};
use crate::rules::{Example, Findings, Rule};
use crate::source::Span;
use crate::wording::{closest, either};

pub(super) const UNKNOWN_KEY: Rule = Rule {
    id: "unknown-key",
    fixable: true,
    summary: "A key that loom does not know",
    explanation: "loom refuses an unknown key at every level. The value of a mistyped key is still \
        checked, as if the key were spelt right.",
    bad: Example::stage("acceptence: [make check]"),
    good: Example::stage("acceptance: [make check]"),
    check: unknown_key,
    ..Rule::ERROR
};

fn unknown_key(analysis: &Analysis<'_>, findings: &mut Findings) {
    for violation in &analysis.plan.validation.violations {
        let Violation::UnknownKey { table, entry, meant } = violation else { continue };
        if super::version::is_context_budget(table, entry) {
            continue;
        }
        let name = entry.name();
        let message = format!("`{name}` is no key of {}, so loom refuses the plan", table.name);
        let draft = findings.add(entry.key.span, message);
        match meant {
            Some(meant) => {
                let edit = Str::of(&entry.key).and_then(|key| fix::rewrite(&key, meant.name));
                let title = format!("Rename `{name}` to `{}`", meant.name);
                draft
                    .help(format!("did you mean `{}`?", meant.name))
                    .fix(edit.map(|edit| Fix::safe(title, [edit])))
            }
            None => draft.help(advice_on_key(table, name)),
        };
    }
}

fn advice_on_key(table: &Table, name: &str) -> String {
    let homes = [
        &schema::NETWORK,
        &schema::FILESYSTEM,
        &schema::SANDBOX,
        &schema::STAGE,
        &schema::PLAN,
        &schema::CHECK,
    ];
    if let Some(advice) = table.advice_on_retired(name) {
        advice.to_owned()
    } else if let Some(home) = homes.iter().find(|home| home.key(name).is_some()) {
        format!("it is a key of {}; check its indentation", home.name)
    } else if let Some(present) = table.closest_key(name) {
        format!("did you mean `{}`? Merge the two", present.name)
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
                .add(
                    *owner,
                    format!("{} needs `{}`, so loom refuses the plan", table.name, key.name),
                )
                .help(format!("add it. {}", key.meaning))
                .fix(add_natural_value(plan, node, key));
        }
    }
}

fn add_natural_value(plan: &Plan, table: &Node, key: &Key) -> Option<Fix> {
    let (value, shown) = match key.name {
        "working_dir" => (Fresh::text("."), "."),
        "version" => (Fresh::Token("2".into()), "2"),
        _ => return None,
    };
    let edit = fix::add_entry(plan, table, key.name, &value)?;
    Some(Fix::changing_a_check(format!("Add `{}: {shown}`", key.name), [edit]))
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
        if let Some((help, replacement)) = correction(plan, node, *shape) {
            let title = |text: &str| format!("Change to `{text}`");
            draft.help(help).fix(
                replacement.map(|text| Fix::safe(title(&text), [Edit::replace(node.span, text)])),
            );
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

/// Advice, and what to write instead where the author's meaning is clear.
fn correction(plan: &Plan, node: &Node, shape: Shape) -> Option<(String, Option<String>)> {
    let written = plan.file.slice(node.span);
    let is_one_line = node.alias.is_none() && !written.contains('\n');
    let quoted = || is_one_line.then(|| format!("'{}'", written.replace('\'', "''")));
    let is_textual = matches!(shape, Shape::Text | Shape::Command | Shape::Criterion);
    if is_textual && schema::is_split_command(node) {
        return Some((
            "YAML reads `: ` as the end of a key; put the text in quotes".into(),
            quoted(),
        ));
    }
    let text = node.as_str()?;
    let meant = match shape {
        _ if is_textual => return Some(("put it in quotes".into(), quoted())),
        Shape::Choice(choices) => closest(text, choices.iter().copied())?,
        Shape::Bool if ["yes", "on", "y", "1"].contains(&&*text.to_lowercase()) => "true",
        Shape::Bool if ["no", "off", "n", "0"].contains(&&*text.to_lowercase()) => "false",
        Shape::Table(table) if table.key("command").is_some() => {
            return Some(("write `command:` in front of it".into(), None));
        }
        Shape::List(_) => return Some(("put it on a line of its own, after `- `".into(), None)),
        _ => return None,
    };
    Some((format!("did you mean `{meant}`?"), is_one_line.then(|| meant.to_owned())))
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
            Some(scalar) if scalar.style == Style::Plain => {
                format!("{} {}", file.slice(*tag), scalar.text)
            }
            _ => written.to_owned(),
        };
        let command = format!("! {}", command.trim_start_matches('!').trim_start());
        let edit = Edit::replace(span, format!("'{}'", command.replace('\'', "''")));
        findings
            .add(
                span,
                format!(
                    "YAML reads `{}` as a tag, so the command runs without it",
                    file.slice(*tag)
                ),
            )
            .help("put the whole command in quotes")
            .fix(
                (!command.contains('\n'))
                    .then(|| Fix::safe("Quote the command with its `!`", [edit])),
            );
    }
}
