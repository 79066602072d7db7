//! Builds nodes from the parser's events.

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle};

use super::{Yaml, scalar};
use crate::document::{Entry, Layout, Node, ParseError, Scalar, Style, Value};
use crate::source::{Span, Text};

const DEPTH_LIMIT: usize = 64;
const NODE_LIMIT: usize = 150_000;
/// How much aliases may add to a document: a node counts as one byte more than its text.
const ALIAS_BUDGET: usize = 1 << 20;
const MERGE_KEY: &str = "<<";

/// Offsets are into the text that was parsed.
pub(super) struct SyntaxError {
    pub(super) problem: String,
    pub(super) at: usize,
    /// Where the last scalar and the open brackets start. The mistake is often there.
    pub(super) suspects: Vec<usize>,
    /// Whether a limit was passed, so that no small repair can help.
    pub(super) is_final: bool,
    /// What was read before it.
    pub(super) so_far: Box<Yaml>,
}

pub(super) fn build(text: &Text) -> Result<Yaml, SyntaxError> {
    let options = granit_parser::options! {
        emit_unresolved_aliases: true,
        block_scalar_eof_without_line_feed: true,
        max_buffered_comment_events: usize::MAX,
    };
    let mut builder = Builder::new(text);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| {
            let at = error.marker().byte_offset().unwrap_or(text.len());
            match error.kind() {
                ErrorKind::RecursionLimitExceeded => builder.too_deep(at),
                _ => builder.error(error.info(), at),
            }
        })?;
        let tag = span.tag_span().and_then(|tag| tag.byte_range()).map(Span::from);
        builder.take(event, span.byte_range().unwrap_or_default().into(), tag)?;
    }
    Ok(builder.yaml)
}

/// A node with the size it has once its aliases are expanded.
#[derive(Clone)]
struct SizedNode {
    node: Node,
    weight: usize,
}

/// A list or a table whose end has not come yet.
struct OpenCollection {
    is_table: bool,
    layout: Layout,
    start: usize,
    anchor: usize,
    tag: Option<Span>,
    children: Vec<Node>,
    weight: usize,
}

struct Builder<'a> {
    text: &'a Text,
    yaml: Yaml,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, SizedNode>,
    alias_weight: usize,
    nodes: usize,
    last_scalar: usize,
    documents: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a Text) -> Self {
        Self {
            text,
            yaml: Yaml::default(),
            open: Vec::new(),
            anchors: HashMap::default(),
            alias_weight: 0,
            nodes: 0,
            last_scalar: 0,
            documents: 0,
        }
    }

    fn take(&mut self, event: Event<'_>, raw: Span, tag: Option<Span>) -> Result<(), SyntaxError> {
        if self.nodes > NODE_LIMIT {
            return Err(self.past_limit(format!("it has more than {NODE_LIMIT} values"), raw.start));
        }
        let span = self.text.span_of(raw);
        let tag = tag.map(|tag| self.text.span_of(tag));
        match event {
            Event::DocumentStart { .. } => self.start_document(span),
            Event::Comment { .. } => self.yaml.comments.push(span),
            Event::Scalar { value, style, anchor_id, .. } => {
                self.last_scalar = raw.start;
                let node = Node { tag, ..self.scalar(&value, style_of(style), raw) };
                self.add(SizedNode { node, weight: value.len() + 1 }, anchor_id);
            }
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if self.open.len() == DEPTH_LIMIT {
                    return Err(self.too_deep(raw.start));
                }
                self.open.push(OpenCollection {
                    is_table: matches!(event, Event::MappingStart { .. }),
                    layout: if style == StructureStyle::Flow {
                        Layout::Flow
                    } else {
                        Layout::Block
                    },
                    start: raw.start,
                    anchor: anchor_id,
                    tag,
                    children: Vec::new(),
                    weight: 1,
                });
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(raw),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            Event::UnresolvedAlias { name, .. } => self.unreadable(
                ParseError::new(
                    span,
                    format!("YAML reads `*{name}` as an alias, and no anchor has that name"),
                )
                .help("put quotes around a value that starts with `*`"),
            ),
            _ => {}
        }
        Ok(())
    }

    fn start_document(&mut self, span: Span) {
        self.documents += 1;
        if self.documents == 2 {
            let fault = ParseError::new(
                span,
                "a second YAML document starts here, and loom takes only one",
            );
            self.yaml.faults.push(fault.help("remove the `---` or `...` line"));
        }
    }

    fn scalar(&self, value: &str, style: Style, raw: Span) -> Node {
        let written = self.text.get(raw.range()).unwrap_or_default();
        let span = self.text.span_of(Span::new(raw.start, raw.start + written.trim_end().len()));
        if style != Style::Plain || !matches!(value, "" | "~" | "null" | "Null" | "NULL") {
            let text = scalar::map(self.text, raw, style, value);
            return Node::new(span, Value::Scalar(Scalar { text, style }));
        }
        let is_implied = written != value || value.is_empty();
        Node::new(if is_implied { self.implied_value_span(span) } else { span }, Value::Null)
    }

    /// The parser puts a value that was left out at the next token. It belongs after its colon.
    fn implied_value_span(&self, reported: Span) -> Span {
        let awaits_value = |open: &&OpenCollection| open.is_table && open.children.len() % 2 == 1;
        let key = self.open.last().filter(awaits_value).and_then(|open| open.children.last());
        let Some(key_end) = key.map(|key| key.written().end) else {
            return Span::empty(reported.start);
        };
        let rest = self.text.file().text().get(key_end..).unwrap_or_default();
        let after_colon = rest.trim_start_matches([' ', '\t']).strip_prefix(':').unwrap_or(rest);
        Span::empty(key_end + rest.len() - after_colon.len())
    }

    fn alias(&mut self, anchor: usize, span: Span) {
        let Some(SizedNode { node, weight }) = self.anchors.get(&anchor).cloned() else {
            return self
                .unreadable(ParseError::new(span, "this alias stands inside its own anchor"));
        };
        self.yaml.aliased.push(node.span);
        let was_within_budget = self.alias_weight <= ALIAS_BUDGET;
        self.alias_weight += weight;
        if self.alias_weight <= ALIAS_BUDGET {
            self.add(SizedNode { node: Node { alias: Some(span), ..node }, weight }, 0);
        } else if was_within_budget {
            self.unreadable(ParseError::new(
                span,
                "aliases expand to more than 1 MiB, so this one and all later ones are not checked",
            ));
        } else {
            self.skip(span);
        }
    }

    fn unreadable(&mut self, fault: ParseError) {
        self.skip(fault.span);
        self.yaml.faults.push(fault);
    }

    fn skip(&mut self, span: Span) {
        self.yaml.skipped.push(span);
        self.add(SizedNode { node: Node::new(span, Value::Unreadable), weight: 1 }, 0);
    }

    fn close(&mut self, raw_end: Span) {
        let Some(open) = self.open.pop() else { return };
        let mut span = self.text.span_of(Span::empty(open.start));
        if let (Some(first), Some(last)) = (open.children.first(), open.children.last()) {
            span = span.cover(first.written()).cover(last.written());
        }
        let bracket = if open.is_table { '}' } else { ']' };
        let rest = self.text.get(raw_end.start..).unwrap_or_default();
        if open.layout == Layout::Flow && rest.starts_with(bracket) {
            span = span.cover(self.text.span_of(Span::new(raw_end.start, raw_end.start + 1)));
        }
        let value = if open.is_table {
            Value::Table(self.entries(open.children), open.layout)
        } else {
            Value::List(open.children, open.layout)
        };
        let node = Node { tag: open.tag, ..Node::new(span, value) };
        self.add(SizedNode { node, weight: open.weight }, open.anchor);
    }

    fn entries(&mut self, children: Vec<Node>) -> Vec<Entry> {
        let mut children = children.into_iter();
        let pairs =
            std::iter::from_fn(|| Some(Entry { key: children.next()?, value: children.next()? }));
        let mut entries = Vec::from_iter(pairs);
        let merges = Vec::from_iter(entries.extract_if(.., |entry| is_merge(entry)));

        let mut names: HashSet<&str> = HashSet::default();
        for entry in entries.iter().filter(|entry| entry.key.scalar().is_some()) {
            if !names.insert(entry.name()) {
                let message =
                    format!("the key `{}` is repeated, so loom refuses the plan", entry.name());
                let fault =
                    ParseError::new(entry.key.written(), message).help("merge the two values");
                self.yaml.faults.push(fault);
            }
        }
        let sources =
            merges.iter().flat_map(|merge| [&merge.value].into_iter().chain(merge.value.items()));
        let inherited = sources.flat_map(Node::entries).filter(|entry| names.insert(entry.name()));
        let inherited: Vec<Entry> = inherited.cloned().collect();
        entries.extend(inherited);
        entries
    }

    fn add(&mut self, sized: SizedNode, anchor: usize) {
        self.nodes += 1;
        if anchor != 0 {
            self.anchors.insert(anchor, sized.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.weight += sized.weight;
                parent.children.push(sized.node);
            }
            None => drop(self.yaml.root.get_or_insert(sized.node)),
        }
    }

    fn error(&mut self, problem: String, at: usize) -> SyntaxError {
        let brackets = self.open.iter().filter(|open| open.layout == Layout::Flow).take(1);
        let suspects = brackets.map(|open| open.start).chain([self.last_scalar]).collect();
        while !self.open.is_empty() {
            self.close(Span::empty(self.text.len()));
        }
        let so_far = Box::new(std::mem::take(&mut self.yaml));
        SyntaxError { problem, at, suspects, is_final: false, so_far }
    }

    fn too_deep(&mut self, at: usize) -> SyntaxError {
        self.past_limit(format!("it nests more than {DEPTH_LIMIT} levels deep"), at)
    }

    fn past_limit(&mut self, problem: String, at: usize) -> SyntaxError {
        SyntaxError { is_final: true, ..self.error(problem, at) }
    }
}

fn is_merge(entry: &Entry) -> bool {
    let tables = || {
        entry.value.is_table()
            || (!entry.value.items().is_empty() && entry.value.items().iter().all(Node::is_table))
    };
    entry.name() == MERGE_KEY && tables()
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        ScalarStyle::Literal { .. } => Style::Literal,
        ScalarStyle::Folded { .. } => Style::Folded,
        _ => Style::Plain,
    }
}
