//! `--diff`: a unified diff that `git apply` takes.

use clap::builder::styling::{AnsiColor, Style};
use loom_verify::{Fix, MaskedText, SourceFile, Span};
use similar::{ChangeTag, TextDiff};

use crate::exit::{self, Error};
use crate::project::{Input, from_here};
use crate::terminal::{FAINT, STRONG, Terminal};
use crate::text::{visible, without_line_break};

const CONTEXT_LINES: usize = 3;

pub(super) fn print(input: &Input, fixed: &str, terminal: Terminal) -> Result<(), Error> {
    let plan = &input.plan.source;
    if plan.text() == fixed {
        return Ok(());
    }
    let mut diff = Diff { terminal, text: String::new(), is_exact: true };
    let real = plan.path().canonicalize().unwrap_or_else(|_| plan.path().into());
    let in_repo = input.project.repo.root().and_then(|root| real.strip_prefix(root).ok());
    let path = visible(&in_repo.unwrap_or(from_here(&real)).to_string_lossy());
    // With this header, git reads the paths from the top folder wherever it runs.
    diff.push(STRONG, &format!("diff --git a/{path} b/{path}\n"));
    // The tab ends a name that has spaces.
    diff.push(STRONG, &format!("--- a/{path}\t\n"));
    diff.push(STRONG, &format!("+++ b/{path}\t\n"));
    diff.push_hunks(plan, &SourceFile::new(plan.path(), fixed));
    exit::print(|out| out.write_all(diff.text.as_bytes()))?;
    if in_repo.is_some() && from_here(&real).is_absolute() {
        exit::eprint(&format!(
            "note: `git apply` skips {path} here, since it is outside this folder; \
             run it in the repository's top folder"
        ));
    }
    if !diff.is_exact {
        exit::eprint("note: this diff hides credentials or control characters, so use --fix");
    }
    Ok(())
}

struct Diff {
    terminal: Terminal,
    text: String,
    /// Whether each line is shown as it is, so that the diff applies.
    is_exact: bool,
}

/// A line of either text, with its line break.
struct Line {
    tag: ChangeTag,
    /// How many lines of the old and of the new text come before it.
    before: [usize; 2],
    shown: String,
    /// Whether `shown` has a mask, or a control character spelt out.
    is_altered: bool,
}

impl Diff {
    fn push_hunks(&mut self, old: &SourceFile, new: &SourceFile) {
        let lines = compare(old, new);
        let is_included = with_context(&lines);
        let indices = Vec::from_iter((0..lines.len()).filter(|&at| is_included[at]));
        for run in indices.chunk_by(|one, next| one + 1 == *next) {
            let hunk = &lines[run[0]..][..run.len()];
            let [old, new] =
                [(0, ChangeTag::Insert), (1, ChangeTag::Delete)].map(|(side, other)| {
                    let count = hunk.iter().filter(|line| line.tag != other).count();
                    format!("{},{count}", hunk[0].before[side] + usize::from(count > 0))
                });
            self.push(FAINT, &format!("@@ -{old} +{new} @@\n"));
            for line in hunk {
                let style = match line.tag {
                    ChangeTag::Equal => Style::new(),
                    ChangeTag::Delete => AnsiColor::Red.on_default(),
                    ChangeTag::Insert => AnsiColor::Green.on_default(),
                };
                self.is_exact &= !line.is_altered;
                self.push(style, &format!("{}{}", line.tag, line.shown));
            }
        }
    }

    fn push(&mut self, style: Style, line: &str) {
        let content = without_line_break(line);
        self.text.push_str(&self.terminal.paint(style, content));
        self.text.push_str(match &line[content.len()..] {
            "" => "\n\\ No newline at end of file\n",
            line_break => line_break,
        });
    }
}

fn compare(old: &SourceFile, new: &SourceFile) -> Vec<Line> {
    let masked =
        [old, new].map(|it| MaskedText::of(it).get(Span::new(0, it.text().len())).to_owned());
    let [old, new, masked_old, masked_new] = [old.text(), new.text(), &masked[0], &masked[1]]
        .map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (mut lines, mut before) = (Vec::new(), [0, 0]);
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        let tag = change.tag();
        let masked =
            if tag == ChangeTag::Insert { masked_new[before[1]] } else { masked_old[before[0]] };
        let content = without_line_break(masked);
        let shown = visible(content) + &masked[content.len()..];
        lines.push(Line { tag, before, is_altered: shown != change.value(), shown });
        before[0] += usize::from(tag != ChangeTag::Insert);
        before[1] += usize::from(tag != ChangeTag::Delete);
    }
    lines
}

/// Which lines a hunk holds. Context stops short of an altered line, which would match nothing.
fn with_context(lines: &[Line]) -> Vec<bool> {
    let mut is_included = vec![false; lines.len()];
    let is_exact = |at: &usize| !lines[*at].is_altered;
    for changed in (0..lines.len()).filter(|&at| lines[at].tag != ChangeTag::Equal) {
        let above = (0..changed).rev().take(CONTEXT_LINES).take_while(is_exact);
        let below = (changed + 1..lines.len()).take(CONTEXT_LINES).take_while(is_exact);
        // Git takes a hunk with no line below its changes for the end of the file.
        let needed = (changed..lines.len()).take(2);
        above.chain(needed).chain(below).for_each(|at| is_included[at] = true);
    }
    is_included
}

/// Whether a diff can hold the lines that `fix` changes, and the one below them, as they are.
pub(super) fn can_show(fix: &Fix, plan: &SourceFile) -> bool {
    let is_exact = |text: &str| text.lines().all(|line| visible(line) == line);
    fix.edits.iter().all(|edit| {
        let (first, last) = (plan.line_at(edit.span.start), plan.line_at(edit.span.end));
        let adds_lines = edit.span.range().is_empty() && edit.text.starts_with(['\r', '\n']);
        let start = if adds_lines { first.end } else { first.start };
        is_exact(&edit.text) && is_exact(&plan.text()[start..plan.line_at(last.end).end])
    })
}
