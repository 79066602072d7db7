//! Finds a plan's YAML and decodes it, with a map from each decoded byte to its source byte.

mod block;
mod masked;
mod node;
mod yaml;

use std::path::Path;
use std::sync::Arc;

pub(crate) use block::START_MARKER;
pub use masked::MaskedText;
pub(crate) use node::{Entry, Layout, Node, Scalar, Style, Value};
pub(crate) use yaml::{Misplaced, Yaml, closers};

use crate::source::{LoadError, SourceFile, Span, Text};
use block::Outline;

/// Something that stops loom from reading the plan.
#[derive(Clone, Debug)]
pub(crate) struct ParseError {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
}

impl ParseError {
    fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// A plan file, read as far as it can be.
pub(crate) struct Document {
    /// The text between the fences, or all of a bare YAML file.
    pub(crate) body: Option<Span>,
    /// Why loom would not find that text.
    pub(crate) block_fault: Option<ParseError>,
    pub(crate) yaml: Yaml,
}

impl Document {
    /// Knows nothing of a plan's keys, so it may repair a syntax error less well.
    pub(crate) fn read(file: &Arc<SourceFile>) -> Self {
        Self::read_with(file, |_| Vec::new())
    }

    pub(crate) fn read_with(file: &Arc<SourceFile>, misplaced: Misplaced) -> Self {
        if !is_readable(file) {
            return Self { body: None, block_fault: None, yaml: Yaml::default() };
        }
        let (body, block_fault) =
            if is_bare_yaml(file) { (Some(file.content()), None) } else { block::find(file) };
        let yaml = body.map(|body| decode(file, body, misplaced)).unwrap_or_default();
        Self { body, block_fault, yaml }
    }
}

/// A merge conflict is one fault, though the parser trips over each of its markers.
fn decode(file: &Arc<SourceFile>, body: Span, misplaced: Misplaced) -> Yaml {
    let mut yaml = Yaml::decode(&Text::verbatim(file.place(trimmed(file, body))), misplaced);
    if let Some(marker) = file.conflict_in(body).filter(|_| !yaml.faults.is_empty()) {
        yaml.faults.retain(|fault| !file.is_conflict_marker(fault.span.start));
        let fault = ParseError::new(marker, "the plan has a merge conflict, so loom refuses it");
        yaml.faults.push(fault.help("keep one side, and delete the three marker lines"));
    }
    yaml
}

/// Whether `file` is meant as a plan, be it a faulty one. A page that quotes the markers is not.
pub fn is_plan(file: &SourceFile) -> bool {
    if !is_readable(file) {
        return is_named_as_plan(file.path());
    }
    if is_bare_yaml(file) {
        return has_root_key(file.slice(file.content()));
    }
    if Outline::of_preamble(file).is_some_and(|it| it.start_marker.is_some()) {
        return true;
    }
    let outline = Outline::of(file);
    outline.start_marker.is_some()
        || (outline.has_inline_marker && block::as_loom_finds_it(file).is_ok())
        || (is_named_as_plan(file.path())
            && (outline.plan_fence(file).is_some() || block::as_loom_finds_it(file).is_ok()))
}

/// The plan's name by loom's rule: the first line that starts with `# `, less a leading `plan:`.
pub(crate) fn title(file: &SourceFile) -> Option<&str> {
    let heading = file.lines().find_map(|(line, _)| line.trim().strip_prefix("# "))?.trim();
    Some(match heading.split_at_checked("plan:".len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("plan:") => rest.trim(),
        _ => heading,
    })
}

fn is_readable(file: &SourceFile) -> bool {
    !matches!(file.load_error(), Some(LoadError::Unreadable(_) | LoadError::TooLarge))
}

fn is_named_as_plan(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains("PLAN-"))
}

/// Standard input and unsaved buffers have no extension to go by.
fn is_bare_yaml(file: &SourceFile) -> bool {
    let extension = file.path().extension().and_then(|extension| extension.to_str());
    match extension.map(str::to_ascii_lowercase).as_deref() {
        Some("yaml" | "yml") => true,
        Some("md" | "markdown") => false,
        _ => has_root_key(file.slice(file.content())) && !file.text().contains(START_MARKER),
    }
}

/// Whether the first key of `yaml` is `loom`.
fn has_root_key(yaml: &str) -> bool {
    let is_content = |line: &&str| !(line.is_empty() || line.starts_with('#') || *line == "---");
    let mut lines = yaml.lines().map(|line| line.trim().trim_start_matches('{').trim_start());
    lines.find(is_content).is_some_and(|line| {
        line.split_once(':').is_some_and(|(key, _)| key.trim_matches(['"', '\'', ' ']) == "loom")
    })
}

fn trimmed(file: &SourceFile, span: Span) -> Span {
    let text = file.slice(span);
    let start = span.start + (text.len() - text.trim_start().len());
    Span::new(start, start + text.trim().len())
}

#[cfg(test)]
mod tests;
