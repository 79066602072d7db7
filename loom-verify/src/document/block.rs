//! The YAML block of a Markdown plan.
//!
//! loom finds it by substring search. Where that fails, or finds something other than the block
//! the author means, the fault names the cause and the author's block is checked all the same.

use memchr::{memchr_iter, memmem};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::ParseError;
use crate::source::{SourceFile, Span};

pub(crate) const START_MARKER: &str = "<!-- loom METADATA";
const END_MARKER: &str = "<!-- END loom METADATA";
/// How a marker starts, even if it is misspelt.
const COMMENT: &str = "<!-";
const SHORTEST_FENCE: &str = "```";
const LANGUAGE: &str = "yaml";
/// How many typing mistakes a marker may have and still be recognised.
const MARKER_TOLERANCE: usize = 2;

/// The first thing that loom's search fails to find, with the last thing that it found.
#[derive(Clone, Copy)]
pub(super) enum Missing {
    StartMarker,
    EndMarker { start: Span },
    OpeningFence { start: Span },
    ClosingFence { opening: Span },
}

pub(super) fn find(file: &SourceFile) -> (Option<Span>, Option<ParseError>) {
    let found = as_loom_finds_it(file);
    if let Some(body) = found.ok().filter(|_| has_no_rival_marker(file.text())) {
        return (Some(body), None);
    }
    let outline = Outline::of(file);
    let meant = outline.plan_fence(file);
    let is_meant = |body: Span| meant.is_none_or(|fence| fence.opening.touches(body.start));
    let fault = match (found, earlier_mention(file, &outline)) {
        (Ok(body), mention) if mention.is_none() || is_meant(body) => return (Some(body), None),
        (Err(missing), None) => explain(missing, file, &outline, meant),
        (_, mention) => ParseError::new(
            mention.unwrap_or_default(),
            "loom takes this mention of the start marker for the real one, and misses the plan",
        )
        .help("reword it, or move it below the metadata block"),
    };
    (meant.map(|fence| fence.body), Some(fault))
}

/// Whether the only comment after the start marker is the end marker. Then loom's search cannot have
/// gone astray, and the Markdown need not be parsed.
fn has_no_rival_marker(text: &str) -> bool {
    let start = find_from(text, 0, START_MARKER);
    start.is_some_and(|it| memmem::find_iter(&text.as_bytes()[it.end..], COMMENT).count() == 1)
}

pub(super) fn as_loom_finds_it(file: &SourceFile) -> Result<Span, Missing> {
    let text = file.text();
    let start = find_from(text, 0, START_MARKER).ok_or(Missing::StartMarker)?;
    let end = find_from(text, start.end, END_MARKER).ok_or(Missing::EndMarker { start })?;
    let section = &text[..end.start];

    let tail = find_from(section, start.end, &format!("{SHORTEST_FENCE}{LANGUAGE}"));
    let tail = tail.ok_or(Missing::OpeningFence { start })?;
    let opening = Span::new(section[..tail.start].trim_end_matches('`').len(), tail.end);
    let backticks = opening.len() - LANGUAGE.len();

    let mut starts =
        memchr_iter(b'\n', &section.as_bytes()[opening.end..]).map(|at| opening.end + at + 1);
    let closing = starts.find(|&start| closes_fence(&section[start..], backticks));
    closing.map(|end| Span::new(opening.end, end)).ok_or(Missing::ClosingFence { opening })
}

/// Whether the first line of `text` does.
fn closes_fence(text: &str, backticks: usize) -> bool {
    let indent = text.bytes().take(4).take_while(|byte| *byte == b' ').count();
    let run = || text[indent..].lines().next().unwrap_or_default().trim_end();
    text[indent..].starts_with('`')
        && indent <= 3
        && run().len() >= backticks
        && run().bytes().all(|byte| byte == b'`')
}

fn find_from(text: &str, from: usize, needle: &str) -> Option<Span> {
    let start = from + memmem::find(&text.as_bytes()[from..], needle.as_bytes())?;
    Some(Span::new(start, start + needle.len()))
}

fn earlier_mention(file: &SourceFile, outline: &Outline) -> Option<Span> {
    let real = outline.start_marker?;
    find_from(file.text(), 0, START_MARKER).filter(|first| first.start < real.start)
}

fn explain(
    missing: Missing,
    file: &SourceFile,
    outline: &Outline,
    meant: Option<Fence>,
) -> ParseError {
    let misspelt = |span: Span, which: &str, marker: &str| {
        ParseError::new(span, format!("loom does not recognise this {which} marker"))
            .help(format!("write it exactly as `{marker} -->`"))
    };
    let opening = meant.map(|fence| fence.opening);
    match missing {
        Missing::StartMarker => match outline.start_marker {
            Some(span) => misspelt(span, "start", START_MARKER),
            None if file.text().contains('\0') => ParseError::new(
                Span::empty(file.content().start),
                "loom finds no plan in this file: it has NUL bytes, as UTF-16 does",
            )
            .help("save the file as UTF-8"),
            None => ParseError::new(
                opening.unwrap_or(Span::empty(file.content().start)),
                "loom finds no plan in this file: it has no start marker",
            )
            .help(format!(
                "put a `yaml` fence between `{START_MARKER} -->` and `{END_MARKER} -->`"
            )),
        },
        Missing::EndMarker { start } => match outline.end_marker {
            Some(span) if span.start > start.start => misspelt(span, "end", END_MARKER),
            _ => ParseError::new(start, "loom refuses the plan: no end marker follows this one")
                .help(format!("add `{END_MARKER} -->` below the closing fence")),
        },
        Missing::OpeningFence { start } => match opening {
            Some(span) if !file.slice(span).ends_with("```yaml") => {
                ParseError::new(span, "loom does not recognise this fence")
                    .help("open the block with three or more backticks followed directly by `yaml`")
            }
            _ => ParseError::new(start, "loom finds no `yaml` fence between the markers")
                .help("put the start marker above the fence, and the end marker below it"),
        },
        Missing::ClosingFence { opening } => {
            ParseError::new(opening, "this fence is not closed before the first end marker").help(
                "close it with a line of as many backticks, indented by at most three spaces, \
                 and keep the end marker's text out of the YAML",
            )
        }
    }
}

/// The markers and fences of a Markdown file as its author sees them.
#[derive(Default)]
pub(super) struct Outline {
    /// The first comment, outside code, that is or nearly is the start marker.
    pub(super) start_marker: Option<Span>,
    pub(super) end_marker: Option<Span>,
    /// Whether a start marker stands in a line of prose, outside code.
    pub(super) has_inline_marker: bool,
    fences: Vec<Fence>,
}

#[derive(Clone, Copy)]
pub(super) struct Fence {
    /// The opening line, without its line break.
    pub(super) opening: Span,
    pub(super) body: Span,
}

impl Outline {
    pub(super) fn of(file: &SourceFile) -> Self {
        Self::within(file, file.content())
    }

    /// As far as the line in which loom finds its start marker.
    pub(super) fn of_preamble(file: &SourceFile) -> Option<Self> {
        let marker = find_from(file.text(), 0, START_MARKER)?;
        let end = find_from(file.text(), marker.end, "\n")?.end;
        Some(Self::within(file, Span::new(file.content().start, end)))
    }

    fn within(file: &SourceFile, content: Span) -> Self {
        let mut outline = Self::default();
        for (event, range) in Parser::new(file.slice(content)).into_offset_iter() {
            let span = Span::new(content.start + range.start, content.start + range.end);
            match event {
                // One line of a block, which may have begun with another tag, such as `<details>`.
                Event::Html(_) => outline.add_comment(file, first_line(file, span)),
                Event::InlineHtml(html) => {
                    outline.has_inline_marker |= html.starts_with(START_MARKER)
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    outline.fences.push(Fence::at(file, span));
                }
                _ => {}
            }
        }
        outline
    }

    /// The fence that the author means as the plan's.
    pub(super) fn plan_fence(&self, file: &SourceFile) -> Option<Fence> {
        let holds_plan = |fence: &&Fence| super::has_root_key(file.slice(fence.body));
        let marked = |fence: &&Fence| {
            self.start_marker.is_some_and(|marker| marker.start < fence.opening.start)
                && self.end_marker.is_none_or(|marker| fence.opening.start < marker.start)
        };
        let mut between_markers = self.fences.iter().filter(marked);
        (between_markers.clone().find(holds_plan))
            .or_else(|| between_markers.find(|fence| fence.is_yaml(file)))
            .or_else(|| self.fences.iter().rfind(holds_plan))
            .copied()
    }

    fn add_comment(&mut self, file: &SourceFile, line: Span) {
        let text = file.slice(line);
        if resembles(text, END_MARKER) {
            self.end_marker.get_or_insert(line);
        } else if resembles(text, START_MARKER) {
            self.start_marker.get_or_insert(line);
        }
    }
}

impl Fence {
    fn at(file: &SourceFile, block: Span) -> Self {
        let start =
            block.start + file.slice(block).split_inclusive('\n').next().map_or(0, str::len);
        let inside = file.slice(Span::new(start, block.end));
        // A fence that was never closed runs on past the end marker.
        let inside = inside.rsplit_once(END_MARKER).map_or(inside, |(before, _)| before).trim_end();
        let last_line = inside.rfind('\n').map_or(0, |at| at + 1);
        let is_closing = inside[last_line..].trim().chars().all(|c| matches!(c, '`' | '~'));
        let length = if is_closing { last_line } else { inside.len() };
        Self { opening: first_line(file, block), body: Span::new(start, start + length) }
    }

    fn is_yaml(self, file: &SourceFile) -> bool {
        let language = file.slice(self.opening).trim_start_matches(['`', '~', ' ']);
        ["yaml", "yml"].iter().any(|name| language.eq_ignore_ascii_case(name))
    }
}

fn first_line(file: &SourceFile, span: Span) -> Span {
    let line = file.slice(span).lines().next().unwrap_or_default();
    super::trimmed(file, Span::new(span.start, span.start + line.len()))
}

fn resembles(line: &str, marker: &str) -> bool {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
    };
    let wanted = letters(marker);
    let written: String = letters(line).chars().take(wanted.len()).collect();
    line.starts_with(COMMENT) && strsim::osa_distance(&written, &wanted) <= MARKER_TOLERANCE
}
