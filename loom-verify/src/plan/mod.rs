//! The typed plan, with spans. A part that cannot be read is left out, and the rest is built.

mod check;
mod fields;
mod graph;
mod ignores;
pub(crate) mod placeholders;
mod runner;
mod sandbox;
pub(crate) mod schema;
mod stage;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use check::{Check, CheckKind};
pub(crate) use fields::{List, Spanned, Str};
pub(crate) use graph::{Ancestry, Graph};
pub(crate) use ignores::Ignores;
pub(crate) use runner::Runner;
pub(crate) use sandbox::{
    Filesystem, Network, Policy, Sandbox, domain_matches, host_in, is_domain,
};
pub(crate) use stage::{Contract, Stage, StageType, Wiring, id_fault, path_fault};

use crate::document::{Document, Entry, Node, Value};
use crate::repo::paths;
use crate::source::{Regions, SourceFile, Span};
use crate::wording::is_slip;
use fields::Fields;
use schema::{Validation, Violation};

/// Where loom keeps what its stages have learnt, from the top folder.
pub(crate) const KNOWLEDGE_FOLDER: &str = "doc/loom/knowledge";

pub(crate) struct Plan {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) document: Document,
    pub(crate) validation: Validation,
    /// The `loom` key and its table.
    pub(crate) entry: Option<Entry>,
    pub(crate) version: Option<Spanned<i64>>,
    pub(crate) sandbox: Sandbox,
    pub(crate) provision: List<Provision>,
    pub(crate) stages: List<Stage>,
    pub(crate) context_ceiling_tokens: Option<Spanned<i64>>,
    pub(crate) subagent_ceiling_tokens: Option<Spanned<i64>>,
    pub(crate) ratchet_files: List<Str>,
    pub(crate) graph: Graph,
    /// The anchored values that aliases share.
    pub(crate) shared: Regions,
    /// The entries that are read under another key by a guess, which is more than a slip.
    pub(crate) guessed: Regions,
    /// What each mistyped key is read as.
    meant_keys: HashMap<Span, &'static str>,
    /// Where a syntax error made the decoder skip text, in order.
    skipped: Vec<usize>,
    /// Those offsets, and where a value is lost for being of the wrong kind.
    damage: Vec<usize>,
}

pub(crate) struct Provision {
    pub(crate) working_dir: Option<Str>,
    pub(crate) command: Option<Str>,
}

impl Plan {
    pub(crate) fn read(file: &Arc<SourceFile>) -> Self {
        let document = Document::read_with(file, schema::misplaced);
        let nothing = Node::new(document.body.unwrap_or_default(), Value::Null);
        let root = document.yaml.root.as_ref();
        let validation = root.map(schema::validate).unwrap_or_default();
        let entry = root.and_then(|root| Fields::of(root, &schema::ROOT).table("loom").cloned());
        let fields = Fields::of(entry.as_ref().map_or(&nothing, |loom| &loom.value), &schema::PLAN);

        let skipped = || document.yaml.skipped.iter().map(|span| span.start);
        let mut indices = 0..;
        let stages =
            fields.tables("stages", |node| Stage::read(node, indices.next().unwrap_or_default()));
        Self {
            file: Arc::clone(file),
            version: fields.integer("version"),
            sandbox: Sandbox::read(fields.table("sandbox")),
            provision: fields.tables("provision", Provision::read),
            context_ceiling_tokens: fields.integer("context_ceiling_tokens"),
            subagent_ceiling_tokens: fields.integer("subagent_ceiling_tokens"),
            ratchet_files: fields.strings("ratchet_files"),
            graph: Graph::of(&stages),
            shared: document.yaml.aliased.iter().copied().collect(),
            guessed: (mistyped(&validation).filter(|(entry, key)| !is_slip(entry.name(), key)))
                .map(|(entry, _)| entry.span())
                .collect(),
            meant_keys: mistyped(&validation).map(|(entry, key)| (entry.key.span, key)).collect(),
            damage: sorted(skipped().chain(lost_values(&validation))),
            skipped: sorted(skipped()),
            stages,
            entry,
            validation,
            document,
        }
    }

    /// A plan without a usable version is judged as the current one.
    pub(crate) fn is_version_1(&self) -> bool {
        self.version.is_some_and(|version| version.value == 1)
    }

    /// Whether the file's name says that loom has started on the plan, or is done with it.
    pub(crate) fn has_started(&self) -> bool {
        let name = self.file.path().file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("IN_PROGRESS-") || is_finished(self.file.path())
    }

    /// Where a finding about the whole plan goes: the `loom` key.
    pub(crate) fn span(&self) -> Span {
        self.entry.as_ref().map_or_else(Span::default, |entry| entry.key.span)
    }

    /// The `provision` key, or else the plan's own.
    pub(crate) fn provision_span(&self) -> Span {
        self.provision.key().unwrap_or(self.span())
    }

    /// The entry of `table` that is read as `key`, even if it is mistyped.
    pub(crate) fn entry_in<'a>(&self, table: &'a Node, key: &str) -> Option<&'a Entry> {
        let is_meant = |entry: &&Entry| self.meant_keys.get(&entry.key.span) == Some(&key);
        table.entry(key).or_else(|| table.entries().iter().find(is_meant))
    }

    pub(crate) fn stage(&self, id: &str) -> Option<&Stage> {
        self.stages.get(self.graph.index_of(id)?)
    }

    pub(crate) fn stages_of(&self, kind: StageType) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(move |stage| stage.kind == kind)
    }

    /// The stages of which all could be read, for rules that conclude from what is absent.
    pub(crate) fn intact_stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(|stage| !self.is_damaged(stage.node.span))
    }

    pub(crate) fn stage_at(&self, offset: usize) -> Option<&Stage> {
        let after = self.stages.partition_point(|stage| stage.node.written().start <= offset);
        self.stages[..after].last().filter(|stage| stage.node.written().touches(offset))
    }

    /// The sandbox settings in effect for a stage.
    pub(crate) fn policy<'a>(&'a self, stage: &'a Stage) -> Policy<'a> {
        Policy { plan: &self.sandbox, stage: &stage.sandbox }
    }

    /// Whether something in `span`, or right after it, could not be read. A rule that concludes
    /// from what is absent should stay quiet there.
    pub(crate) fn is_damaged(&self, span: Span) -> bool {
        self.reaches(&self.damage, span)
    }

    /// The same for syntax errors alone.
    pub(crate) fn has_syntax_error(&self, span: Span) -> bool {
        self.reaches(&self.skipped, span)
    }

    fn reaches(&self, offsets: &[usize], span: Span) -> bool {
        let first = offsets.partition_point(|&at| at < span.start);
        offsets.get(first).is_some_and(|&at| {
            at <= span.end || self.file.slice(Span::new(span.end, at)).trim_start().is_empty()
        })
    }
}

impl Provision {
    fn read(node: &Node) -> Self {
        let fields = Fields::of(node, &schema::PROVISION);
        Self { working_dir: fields.string("working_dir"), command: fields.string("command") }
    }

    pub(crate) fn folder(&self) -> &str {
        self.working_dir.as_ref().map_or(".", |folder| paths::within_depth(folder))
    }
}

/// Whether a plan's path marks it as done or abandoned.
pub(crate) fn is_finished(path: &std::path::Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("DONE-")
        || name.starts_with("RETIRED-")
        || path.parent().is_some_and(|folder| folder.ends_with("archive"))
}

fn mistyped(validation: &Validation) -> impl Iterator<Item = (&Entry, &'static str)> {
    validation.violations.iter().filter_map(|violation| match violation {
        Violation::UnknownKey { entry, meant: Some(key), .. } => Some((entry, key.name)),
        _ => None,
    })
}

fn lost_values(validation: &Validation) -> impl Iterator<Item = usize> {
    validation.violations.iter().filter_map(|violation| match violation {
        Violation::InvalidValue { node, .. } | Violation::TaggedCommand { node, .. } => {
            node.scalar().is_none().then(|| node.written().start)
        }
        _ => None,
    })
}

fn sorted(offsets: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut offsets: Vec<usize> = offsets.collect();
    offsets.sort_unstable();
    offsets
}
