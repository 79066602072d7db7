//! The default report: each finding with the lines that cause it, then a summary.

mod draw;
mod snippet;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use loom_verify::{Finding, MaskedText, Safety, Severity};

use super::{PlanReport, notes, scope};
use crate::layout::wrap;
use crate::terminal::{GOOD, STRONG, Terminal, style_of};
use crate::text::{counted, listed, visible};
use draw::Drawing;
use snippet::Snippet;

/// The columns that a snippet's margin takes besides its line numbers.
const MARGIN: usize = 4;
const LABEL_INDENT: &str = "        ";
const MOST_HINT_RULES: usize = 3;
const MOST_RELATED: usize = 12;

pub(super) fn write(
    out: &mut dyn Write,
    plans: &[PlanReport],
    terminal: Terminal,
    shows_hints: bool,
) -> io::Result<()> {
    for plan in plans {
        let mut printer = Printer { terminal, plan, masked: HashMap::new() };
        let is_shown = |finding: &&Finding| shows_hints || finding.severity != Severity::Hint;
        for finding in plan.report.findings.iter().filter(is_shown) {
            printer.write_finding(out, finding)?;
        }
    }
    write_summary(out, plans, terminal, shows_hints)
}

struct Printer<'a> {
    terminal: Terminal,
    plan: &'a PlanReport,
    masked: HashMap<&'a Path, MaskedText<'a>>,
}

impl<'a> Printer<'a> {
    fn write_finding(&mut self, out: &mut dyn Write, finding: &'a Finding) -> io::Result<()> {
        let terminal = self.terminal;
        let marked =
            |sign: &str| format!("  {} ", terminal.paint(style_of(finding.severity), sign));
        let (first, rest) = (marked(icon(finding.severity)), marked("│"));
        writeln!(out, "{}", terminal.wrap(&self.heading(finding)))?;
        writeln!(out, "{}", wrap(&visible(&finding.message), terminal.width, &first, &rest))?;
        let drawing = Drawing::new(finding.severity, self.snippets(finding));
        write!(out, "{}", drawing.render(terminal).map_err(io::Error::other)?)?;

        let mut footer = |style, label: &str, text: &str| {
            let label = format!("{} ", terminal.paint(style, &format!("{label:>7}")));
            writeln!(out, "{}", wrap(text, terminal.width, &label, LABEL_INDENT))
        };
        for (index, line) in finding.help.iter().flat_map(|help| help.lines()).enumerate() {
            footer(
                style_of(Severity::Hint),
                if index == 0 { "help:" } else { "" },
                &visible(line),
            )?;
        }
        if let Some(left_out @ 1..) = finding.related.len().checked_sub(MOST_RELATED) {
            footer(
                STRONG,
                "note:",
                &format!("--format json lists {}", counted(left_out, "more place")),
            )?;
        }
        if let Some(fix) = &finding.fix {
            let flags = if fix.safety == Safety::Safe { "--fix" } else { "--fix --unsafe-fixes" };
            let title =
                without_repeated_command(&fix.title, finding.help.as_deref().unwrap_or_default());
            footer(GOOD, "fix:", &format!("{} ({flags})", visible(&title)))?;
        }
        writeln!(out)
    }

    fn heading(&self, finding: &Finding) -> String {
        let code = format!("{}[{}]", finding.severity, finding.rule.id());
        let scope = scope(&finding.stages).unwrap_or_else(|| self.plan.path());
        format!("{} in {}", self.terminal.paint(style_of(finding.severity), &code), visible(&scope))
    }

    fn snippets(&mut self, finding: &'a Finding) -> Vec<Snippet> {
        let plan = self.plan;
        let (file, related) = (&plan.report.file, finding.related.iter().take(MOST_RELATED));
        let last_lines = related.clone().map(|it| it.place.file.position(it.place.span.end).line);
        let last_line = last_lines.fold(file.position(finding.span.end).line, usize::max);
        let width = self.terminal.width.map(|width| width - MARGIN - last_line.to_string().len());
        let frames = snippet::arrange(file, finding.span, related, width);
        let snippet = |frame: &snippet::Frame<'a>| {
            let masked = self.masked.entry(frame.file.path()).or_insert_with(|| {
                if plan.is_plan(frame.file) {
                    plan.report.masked_plan()
                } else {
                    MaskedText::of(frame.file)
                }
            });
            Snippet::new(frame, &plan.path_from_here(frame.file), masked, width)
        };
        frames.iter().map(snippet).collect()
    }
}

fn icon(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "×",
        Severity::Warning => "⚠",
        Severity::Hint => "☞",
    }
}

/// A fix's title stands alone elsewhere, but here it follows the help, which has its command too.
fn without_repeated_command(title: &str, help: &str) -> String {
    let code_spans = help.split('`').skip(1).step_by(2);
    match code_spans.filter(|code| code.contains(' ')).max_by_key(|code| code.len()) {
        Some(command) => title.replacen(&format!("`{command}`"), "the above", 1),
        None => title.to_owned(),
    }
}

/// Notes, folded hints and the verdict.
fn write_summary(
    out: &mut dyn Write,
    plans: &[PlanReport],
    terminal: Terminal,
    shows_hints: bool,
) -> io::Result<()> {
    let mut write = |line: String| writeln!(out, "{}", terminal.wrap(&line));
    for note in notes(plans) {
        write(format!("{} {}", terminal.paint(STRONG, "note:"), visible(note)))?;
    }
    if let Some((count, rules)) = hints(plans).filter(|_| !shows_hints) {
        let count = terminal.paint(style_of(Severity::Hint), &count);
        write(format!("{count} ({rules}); --hints shows more"))?;
    }
    let passes = plans.iter().all(|plan| plan.passes);
    let style = if passes { GOOD } else { style_of(Severity::Error) };
    let verdict = terminal.paint(style, &verdict(plans));
    let proof = plans.iter().find_map(|plan| plan.report.target_proof.as_ref());
    let proof = proof.map(|it| format!(" ({it})")).unwrap_or_default();
    write(format!("{verdict} for the {} target{proof}: {}", targets(plans), totals(plans)))
}

fn findings(plans: &[PlanReport]) -> impl Iterator<Item = &Finding> {
    plans.iter().flat_map(|plan| &plan.report.findings)
}

/// How many hints there are, and of which rules.
fn hints(plans: &[PlanReport]) -> Option<(String, String)> {
    let hints = findings(plans).filter(|finding| finding.severity == Severity::Hint);
    let mut rules: Vec<&str> = hints.map(|hint| hint.rule.id()).collect();
    let count = rules.len();
    rules.sort_unstable();
    rules.dedup();
    (count > 0).then(|| (counted(count, "hint"), listed(&rules, MOST_HINT_RULES)))
}

fn verdict(plans: &[PlanReport]) -> String {
    match (plans, plans.iter().filter(|plan| !plan.passes).count()) {
        ([plan], 0) => format!("{} passes", visible(&plan.path())),
        ([plan], _) => format!("{} fails", visible(&plan.path())),
        (_, 0) => format!("{} plans pass", plans.len()),
        (_, 1) => format!("1 of {} plans fails", plans.len()),
        (_, failed) => format!("{failed} of {} plans fail", plans.len()),
    }
}

/// Plans in different repositories can have different targets.
fn targets(plans: &[PlanReport]) -> String {
    let names: BTreeSet<&str> = plans.iter().map(|plan| plan.report.target.as_str()).collect();
    Vec::from_iter(names).join(" or ")
}

fn totals(plans: &[PlanReport]) -> String {
    let total = |severity: Severity| {
        counted(plans.iter().map(|plan| plan.report.count(severity)).sum(), severity.as_str())
    };
    let totals = format!("{}, {}", total(Severity::Error), total(Severity::Warning));
    let is_mended = |finding: &&Finding| {
        finding.severity != Severity::Hint
            && finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
    };
    match findings(plans).filter(is_mended).count() {
        0 => totals,
        mended => format!("{totals}; --fix mends {mended}"),
    }
}
