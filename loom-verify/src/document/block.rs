//! The YAML block of a Markdown plan.
//!
//! loom finds it by substring search. Where that fails, or finds something other than the block
//! the author means, the fault names the cause and the author's block is checked all the same.

use super::Fault;
use super::outline::{Fence, Outline};
use crate::source::{SourceFile, Span};

pub(super) const START_MARKER: &str = "<!-- loom METADATA";
pub(super) const END_MARKER: &str = "<!-- END loom METADATA";
const SHORTEST_FENCE: &str = "```";
const LANGUAGE: &str = "yaml";

/// The first thing that loom's search fails to find, with the last thing that it found.
#[derive(Clone, Copy)]
pub(super) enum Missing {
    StartMarker,
    EndMarker { start: Span },
    OpeningFence { start: Span },
    ClosingFence { opening: Span },
}

pub(super) fn find(file: &SourceFile) -> (Option<Span>, Option<Fault>) {
    let outline = Outline::of(file);
    let meant = outline.plan_fence(file);
    let found = as_loom_finds_it(file);
    let is_meant = |body: Span| meant.is_none_or(|fence| fence.opening.touches(body.start));
    let fault = match (found, earlier_mention(file, &outline)) {
        (Ok(body), mention) if mention.is_none() || is_meant(body) => return (Some(body), None),
        (Err(missing), None) => explain(missing, file, &outline, meant),
        (_, mention) => Fault::new(
            mention.unwrap_or_default(),
            "loom takes this mention of the start marker for the real one, and misses the plan",
        )
        .help("reword it, or move it below the metadata block"),
    };
    (meant.map(|fence| fence.body), Some(fault))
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

    let mut offset = opening.end;
    for (index, line) in section[opening.end..].split_inclusive('\n').enumerate() {
        if index > 0 && closes_fence(line, backticks) {
            return Ok(Span::new(opening.end, offset));
        }
        offset += line.len();
    }
    Err(Missing::ClosingFence { opening })
}

fn closes_fence(line: &str, backticks: usize) -> bool {
    let run = line.trim_start_matches(' ');
    let indent = line.len() - run.len();
    let run = run.trim_end();
    indent <= 3 && run.len() >= backticks && run.bytes().all(|byte| byte == b'`')
}

fn find_from(text: &str, from: usize, needle: &str) -> Option<Span> {
    let start = from + text[from..].find(needle)?;
    Some(Span::new(start, start + needle.len()))
}

fn earlier_mention(file: &SourceFile, outline: &Outline) -> Option<Span> {
    let real = outline.start_marker?;
    find_from(file.text(), 0, START_MARKER).filter(|first| first.start < real.start)
}

fn explain(missing: Missing, file: &SourceFile, outline: &Outline, meant: Option<Fence>) -> Fault {
    let misspelt = |span: Span, which: &str, marker: &str| {
        Fault::new(span, format!("loom does not recognise this {which} marker"))
            .help(format!("write it exactly as `{marker} -->`"))
    };
    let opening = meant.map(|fence| fence.opening);
    match missing {
        Missing::StartMarker => match outline.start_marker {
            Some(span) => misspelt(span, "start", START_MARKER),
            None if file.text().contains('\0') => Fault::new(
                Span::empty(file.content().start),
                "loom finds no plan in this file: it has NUL bytes, as UTF-16 does",
            )
            .help("save the file as UTF-8"),
            None => Fault::new(
                opening.unwrap_or(Span::empty(file.content().start)),
                "loom finds no plan in this file: it has no start marker",
            )
            .help(format!(
                "put a `yaml` fence between `{START_MARKER} -->` and `{END_MARKER} -->`"
            )),
        },
        Missing::EndMarker { start } => match outline.end_marker {
            Some(span) if span.start > start.start => misspelt(span, "end", END_MARKER),
            _ => Fault::new(start, "loom refuses the plan: no end marker follows this one")
                .help(format!("add `{END_MARKER} -->` below the closing fence")),
        },
        Missing::OpeningFence { start } => match opening {
            Some(span) if !file.slice(span).ends_with("```yaml") => {
                Fault::new(span, "loom does not recognise this fence")
                    .help("open the block with three or more backticks followed directly by `yaml`")
            }
            _ => Fault::new(start, "loom finds no `yaml` fence between the markers")
                .help("put the start marker above the fence, and the end marker below it"),
        },
        Missing::ClosingFence { opening } => {
            Fault::new(opening, "this fence is not closed before the first end marker").help(
                "close it with a line of as many backticks, indented by at most three spaces, \
                 and keep the end marker's text out of the YAML",
            )
        }
    }
}
