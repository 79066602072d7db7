use crate::analysis::Analysis;
use crate::edit::are_apart;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::Review;
use crate::source::Text;
use crate::{Edit, Span};

const OPENING_QUOTES: [char; 3] = ['“', '„', '‘'];

pub(super) const TYPOGRAPHIC_SYNTAX: Rule = Rule {
    id: "typographic-syntax",
    fixable: true,
    summary: "A command uses a typographic quote, dash or space as shell syntax",
    explanation: "Word processors and chat windows turn `\"` into `“`, `--` into `—` and spaces \
        into no-break spaces. To a shell these are ordinary letters, so they neither quote, start an \
        option nor part two words. Inside real quotes they are text, and are left alone.",
    bad: Example::stage("acceptance:\n  - grep —quiet “unit price” README.md"),
    good: Example::stage("acceptance:\n  - grep --quiet \"unit price\" README.md"),
    check: typographic_syntax,
    ..Rule::WARNING
};

struct Lookalike {
    span: Span,
    letter: char,
    /// What the shell needs in its place.
    meant: &'static str,
}

fn typographic_syntax(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.hook.is_none()) {
        let texts = &run.review.unquoted_unicode;
        // A closing quote without an opening one is an apostrophe.
        let is_quoting = texts.iter().any(|text| text.contains(OPENING_QUOTES));
        let mut found: Vec<Lookalike> =
            texts.iter().flat_map(|it| lookalikes(it, is_quoting)).collect();
        found.sort_by_key(|it| it.span);
        found.dedup_by_key(|it| it.span);
        for in_string in grouped(found, |it| run.string_at(it.span).map(|string| string.span)) {
            let Lookalike { span, letter, meant } = in_string[0];
            let (name, code) = (name(meant), u32::from(letter));
            let plain = if meant == " " { "a plain space".into() } else { format!("`{meant}`") };
            let edits: Option<Vec<Edit>> =
                in_string.iter().map(|it| run.edit(it.span, it.meant)).collect();
            let edits = edits.filter(|it| are_apart(it)).unwrap_or_default();
            findings
                .add(span, format!("{name} (U+{code:04X}) is an ordinary letter to the shell"))
                .help(format!("type {plain}"))
                .stages(run.stage)
                .unsafe_fix("Use plain quotes, dashes and spaces", edits);
        }
    }
}

/// Whether a command was not typed as it was meant, which explains whatever else is wrong with it.
pub(super) fn is_mistyped(review: &Review) -> bool {
    let has_lookalike = |it: &Text| lookalikes(it, it.contains(OPENING_QUOTES)).next().is_some();
    review.syntax_error.is_some() || review.unquoted_unicode.iter().any(has_lookalike)
}

fn lookalikes(text: &Text, is_quoting: bool) -> impl Iterator<Item = Lookalike> {
    text.char_indices().filter_map(move |(at, letter)| {
        let end = at + letter.len_utf8();
        let meant = match letter {
            '“' | '”' | '„' if is_quoting => "\"",
            '‘' | '’' if is_quoting => "'",
            '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => " ",
            '‐' | '‑' | '–' | '—' | '−' if at == 0 => dashes(letter, &text[end..])?,
            _ => return None,
        };
        Some(Lookalike { span: text.span_of(Span::new(at, end)), letter, meant })
    })
}

/// The dashes that start an option whose name is `rest`. Autocorrect makes one long dash of two.
fn dashes(letter: char, rest: &str) -> Option<&'static str> {
    let is_long = matches!(letter, '–' | '—') && rest.len() > 2 && !rest.starts_with('-');
    let is_option = rest.starts_with(|it: char| it.is_ascii_alphabetic() || it == '-');
    is_option.then_some(if is_long { "--" } else { "-" })
}

fn name(meant: &str) -> &'static str {
    match meant {
        " " => "this no-break space",
        "-" | "--" => "this typographic dash",
        _ => "this typographic quote",
    }
}
