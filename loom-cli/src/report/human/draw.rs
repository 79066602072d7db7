//! Has miette draw a finding's snippets.

use std::fmt;

use loom_verify::Severity;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::snippet::Snippet;
use crate::terminal::Terminal;

/// miette knows one source for each diagnostic, so the snippets are laid end to end. It never sees
/// a whole file, which it would scan anew for every label.
#[derive(Debug, thiserror::Error)]
#[error("")]
pub(super) struct Drawing {
    severity: Severity,
    /// Each with the offset at which it starts.
    snippets: Vec<(usize, Snippet)>,
}

impl Drawing {
    pub(super) fn new(severity: Severity, snippets: Vec<Snippet>) -> Self {
        let laid_out = snippets.into_iter().scan(0, |next, snippet| {
            Some((std::mem::replace(next, *next + snippet.text.len()), snippet))
        });
        Self { severity, snippets: laid_out.collect() }
    }

    pub(super) fn render(&self, terminal: Terminal) -> Result<String, fmt::Error> {
        let handler =
            GraphicalReportHandler::new_themed(self.theme(terminal)).without_primary_span_start();
        let mut text = String::new();
        handler.render_report(&mut text, self)?;
        // The first line is for a message, which miette would wrap inside a command.
        Ok(join_boxes(text.split_once('\n').map_or("", |(_, snippets)| snippets)))
    }

    /// The finding's own place has the colour of its severity, and related places are blue.
    fn theme(&self, terminal: Terminal) -> GraphicalTheme {
        if !terminal.is_colored {
            return GraphicalTheme::unicode_nocolor();
        }
        let mut theme = GraphicalTheme::unicode();
        let styles = &mut theme.styles;
        let own = match self.severity {
            Severity::Error => styles.error,
            Severity::Warning => styles.warning,
            Severity::Hint => styles.advice,
        };
        // miette deals out colours in the order of the labels' offsets.
        let mut starts: Vec<usize> = self.marks().map(|mark| mark.offset()).collect();
        let own_start = starts.first().copied();
        starts.sort_unstable();
        let style = |start| if Some(start) == own_start { own.bold() } else { own.bright_blue() };
        styles.highlights = starts.into_iter().map(style).collect();
        theme
    }

    fn marks(&self) -> impl Iterator<Item = LabeledSpan> {
        self.snippets.iter().flat_map(|(start, snippet)| {
            let labels = snippet.labels.iter().cloned();
            labels.map(move |(at, label)| LabeledSpan::new(label, start + at.start, at.len()))
        })
    }
}

impl Diagnostic for Drawing {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.marks()))
    }
}

impl SourceCode for Drawing {
    /// Refuses a span that crosses snippets, which keeps miette from drawing them as one.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (start, snippet) = (self.snippets.iter().rfind(|(start, _)| *start <= span.offset()))
            .filter(|(start, snippet)| span.offset() + span.len() <= start + snippet.text.len())
            .ok_or(MietteError::OutOfBounds)?;
        let Snippet { title, first_line, text, .. } = snippet;
        let (whole, line_count) = ((*start, text.len()).into(), text.lines().count());
        let (title, bytes) = (title.clone(), text.as_bytes());
        Ok(Box::new(MietteSpanContents::new_named(title, bytes, whole, *first_line, 0, line_count)))
    }
}

const TOP: &str = "╭─[";
const BOTTOM: &str = "╰────";
const DIVIDER: &str = "├─[";

/// miette draws each snippet in a box of its own, as deep as its line numbers are long. One box
/// with one margin is shorter and easier to follow.
fn join_boxes(drawing: &str) -> String {
    let margin_of = |line: &str| line.find(TOP).filter(|&at| line[..at].trim().is_empty());
    let widest = drawing.lines().filter_map(margin_of).max().unwrap_or_default();
    let (mut joined, mut padding) = (String::new(), 0);
    let mut lines = drawing.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let is_bottom = line.trim() == BOTTOM;
        let next_top = lines.next_if(|next| is_bottom && margin_of(next).is_some());
        if let Some(margin) = margin_of(next_top.unwrap_or(line)) {
            padding = widest - margin;
        }
        joined.push_str(&" ".repeat(padding));
        match next_top {
            Some(top) => joined.push_str(&top.replacen(TOP, DIVIDER, 1)),
            None => joined.push_str(line),
        }
        if is_bottom && next_top.is_none() {
            padding = 0;
        }
    }
    joined
}
