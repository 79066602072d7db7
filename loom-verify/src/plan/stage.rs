use super::check::{Check, CheckKind};
use super::fields::{Fields, List, Spanned, Str};
use super::sandbox::{self, Sandbox};
use super::schema;
use crate::document::{Entry, Node};
use crate::repo::paths;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StageType {
    Standard,
    Knowledge,
    IntegrationVerify,
    KnowledgeDistill,
}

pub(crate) struct Stage {
    /// Its position in [`Plan::stages`](super::Plan::stages).
    pub(crate) index: usize,
    pub(crate) node: Node,
    /// Its id, or its number if it has none.
    pub(crate) label: String,
    /// As written, or else as loom detects it.
    pub(crate) kind: StageType,
    pub(crate) stage_type: Option<Str>,
    pub(crate) id: Option<Str>,
    pub(crate) name: Option<Str>,
    pub(crate) working_dir: Option<Str>,
    pub(crate) summary: Option<Str>,
    pub(crate) description: Option<Str>,
    pub(crate) dependencies: List<Str>,
    pub(crate) files: List<Str>,
    pub(crate) setup: List<Str>,
    pub(crate) acceptance: List<Check>,
    pub(crate) before_stage: List<Check>,
    pub(crate) after_stage: List<Check>,
    pub(crate) wiring_tests: List<Check>,
    pub(crate) dead_code_check: Option<Check>,
    pub(crate) artifacts: List<Str>,
    pub(crate) wiring: List<Wiring>,
    pub(crate) bug_fix: Option<Spanned<bool>>,
    pub(crate) regression_test: Option<RegressionTest>,
    pub(crate) contracts: List<Contract>,
    pub(crate) harness: List<Str>,
    pub(crate) reachable: List<Reachable>,
    pub(crate) consumer_deferred: Option<Str>,
    pub(crate) sandbox: Sandbox,
    pub(crate) implementers: List<Str>,
    pub(crate) ultracode: Option<Spanned<bool>>,
    pub(crate) context_ceiling_tokens: Option<Spanned<i64>>,
    pub(crate) skills: List<Str>,
}

pub(crate) struct Wiring {
    pub(crate) source: Option<Str>,
    pub(crate) pattern: Option<Str>,
    pub(crate) description: Option<Str>,
    pub(crate) is_literal: bool,
}

pub(crate) struct RegressionTest {
    pub(crate) key: Span,
    pub(crate) file: Option<Str>,
    pub(crate) must_contain: List<Str>,
}

pub(crate) struct Contract {
    pub(crate) id: Option<Str>,
    pub(crate) file: Option<Str>,
    pub(crate) test: Option<Str>,
    pub(crate) runner: Option<Str>,
    pub(crate) cwd: Option<Str>,
    pub(crate) scenario: Option<Str>,
    pub(crate) rejects: Option<Str>,
}

pub(crate) struct Reachable {
    pub(crate) symbol: Option<Str>,
    pub(crate) from: Option<Str>,
    pub(crate) description: Option<Str>,
    pub(crate) min_confidence: Option<Spanned<f64>>,
}

impl StageType {
    /// In the order that loom looks for them in an id or a name.
    const ALL: [Self; 4] =
        [Self::KnowledgeDistill, Self::Knowledge, Self::IntegrationVerify, Self::Standard];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Knowledge => "knowledge",
            Self::IntegrationVerify => "integration-verify",
            Self::KnowledgeDistill => "knowledge-distill",
        }
    }

    fn resolve(written: Option<&Str>, id: Option<&Str>, name: Option<&Str>) -> Self {
        let lowered = |text: Option<&Str>| text.map(|text| text.to_lowercase()).unwrap_or_default();
        let (written, id, name) = (lowered(written).replace('_', "-"), lowered(id), lowered(name));
        let is_detected = |kind: &Self| {
            let word = kind.as_str();
            id.contains(word) || name.contains(word) || name.contains(&word.replace('-', " "))
        };
        (Self::ALL.into_iter().find(|kind| kind.as_str() == written))
            .or_else(|| Self::ALL.into_iter().find(is_detected))
            .unwrap_or(Self::Standard)
    }
}

impl Stage {
    pub(super) fn read(node: &Node, index: usize) -> Self {
        let fields = Fields::of(node, &schema::STAGE);
        let checks = |key: &str, kind: CheckKind| fields.list(key, |node| Check::read(node, kind));
        let (id, name, stage_type) =
            (fields.string("id"), fields.string("name"), fields.string("stage_type"));
        Self {
            index,
            node: node.clone(),
            label: id.as_ref().map_or_else(|| format!("#{}", index + 1), Str::to_string),
            kind: StageType::resolve(stage_type.as_ref(), id.as_ref(), name.as_ref()),
            stage_type,
            id,
            name,
            working_dir: fields.string("working_dir"),
            summary: fields.string("summary"),
            description: fields.string("description"),
            dependencies: fields.strings("dependencies"),
            files: fields.strings("files"),
            setup: fields.strings("setup"),
            acceptance: checks("acceptance", CheckKind::Acceptance),
            before_stage: checks("before_stage", CheckKind::BeforeStage),
            after_stage: checks("after_stage", CheckKind::AfterStage),
            wiring_tests: checks("wiring_tests", CheckKind::WiringTest),
            dead_code_check: (fields.entry("dead_code_check"))
                .and_then(|entry| Check::read(&entry.value, CheckKind::DeadCode)),
            artifacts: fields.strings("artifacts"),
            wiring: fields.tables("wiring", Wiring::read),
            bug_fix: fields.boolean("bug_fix"),
            regression_test: fields.table("regression_test").map(RegressionTest::read),
            contracts: fields.tables("contracts", Contract::read),
            harness: fields.strings("harness"),
            reachable: fields.tables("reachable", Reachable::read),
            consumer_deferred: fields.string("consumer_deferred"),
            sandbox: Sandbox::read(fields.table("sandbox")),
            implementers: fields.strings("implementers"),
            ultracode: fields.boolean("ultracode"),
            context_ceiling_tokens: fields.integer("context_ceiling_tokens"),
            skills: fields.strings("skills"),
        }
    }

    /// Where a finding about the whole stage goes: its id, or else its first key.
    pub(crate) fn span(&self) -> Span {
        let first_key =
            || self.node.entries().first().map_or(self.node.span, |entry| entry.key.span);
        self.id.as_ref().map_or_else(first_key, |id| id.span)
    }

    /// Its `working_dir`, from the worktree's top.
    pub(crate) fn folder(&self) -> &str {
        self.working_dir.as_ref().map_or(".", |folder| paths::within_depth(folder))
    }

    /// A knowledge stage works in the main checkout, and gets no `before_stage` or `provision` run.
    pub(crate) fn has_worktree(&self) -> bool {
        self.kind != StageType::Knowledge
    }

    /// All its checks, in the order that loom runs them.
    pub(crate) fn checks(&self) -> impl Iterator<Item = &Check> {
        (self.before_stage.iter().chain(&self.acceptance))
            .chain(&self.wiring_tests)
            .chain(&self.dead_code_check)
            .chain(&self.after_stage)
    }

    pub(crate) fn has_wiring(&self) -> bool {
        !self.wiring.is_empty() || !self.wiring_tests.is_empty()
    }

    /// The paths that its checks read, each with the name of its field.
    pub(crate) fn checked_paths(&self) -> impl Iterator<Item = (&'static str, &Str)> {
        let tests = self.regression_test.iter().flat_map(|test| &test.file);
        (self.artifacts.iter().map(|path| ("artifacts", path)))
            .chain(self.wiring_sources().map(|path| ("wiring", path)))
            .chain(tests.map(|path| ("regression_test", path)))
    }

    /// The paths of what its contract writer creates, each with the name of its field.
    pub(crate) fn contract_paths(&self) -> impl Iterator<Item = (&'static str, &Str)> {
        let files = self.contracts.iter().flat_map(|contract| &contract.file);
        (files.map(|path| ("contracts", path)))
            .chain(self.harness.iter().map(|path| ("harness", path)))
    }

    pub(crate) fn wiring_sources(&self) -> impl Iterator<Item = &Str> {
        self.wiring.iter().flat_map(|wiring| &wiring.source)
    }

    /// Whether loom lets the stage reach `host` on account of its implementers.
    pub(crate) fn is_granted(&self, host: &str) -> bool {
        self.implementers.iter().any(|kind| kind.as_str() == "codex") && sandbox::codex_allows(host)
    }

    /// Equal for stages whose commands may reach the same: those that leave it all to the plan.
    pub(crate) fn own_access(&self) -> (bool, Option<usize>) {
        let is_own = self.sandbox.entry.is_some() || !self.implementers.is_empty();
        (self.has_worktree(), is_own.then_some(self.index))
    }
}

impl Wiring {
    fn read(node: &Node) -> Self {
        let fields = Fields::of(node, &schema::WIRING);
        Self {
            source: fields.string("source"),
            pattern: fields.string("pattern"),
            description: fields.string("description"),
            is_literal: fields.boolean("literal").is_some_and(|flag| flag.value),
        }
    }
}

impl RegressionTest {
    fn read(entry: &Entry) -> Self {
        let fields = Fields::of(&entry.value, &schema::REGRESSION_TEST);
        Self {
            key: entry.key.span,
            file: fields.string("file"),
            must_contain: fields.strings("must_contain"),
        }
    }
}

impl Contract {
    fn read(node: &Node) -> Self {
        let fields = Fields::of(node, &schema::CONTRACT);
        Self {
            id: fields.string("id"),
            file: fields.string("file"),
            test: fields.string("test"),
            runner: fields.string("runner"),
            cwd: fields.string("cwd"),
            scenario: fields.string("scenario"),
            rejects: fields.string("rejects"),
        }
    }
}

impl Reachable {
    fn read(node: &Node) -> Self {
        let fields = Fields::of(node, &schema::REACHABLE);
        Self {
            symbol: fields.string("symbol"),
            from: fields.string("from"),
            description: fields.string("description"),
            min_confidence: fields.spanned("min_confidence", Node::as_float),
        }
    }
}

/// Why loom takes `path` for unsafe, to follow the path's name.
pub(crate) fn path_fault(path: &str) -> Option<&'static str> {
    if path.starts_with('/') {
        return Some("is absolute");
    }
    path.split('/').any(|name| name == "..").then_some("goes through `..`")
}

/// Why loom refuses `id` as a stage's id, if it does.
pub(crate) fn id_fault(id: &str) -> Option<&'static str> {
    let lowered = id.to_ascii_lowercase();
    let is_port = matches!(lowered.split_at_checked(3), Some(("com" | "lpt", number)) if matches!(number.as_bytes(), [b'1'..=b'9']));
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&lowered.as_str());
    match id.as_bytes() {
        [] => Some("it is empty"),
        bytes if bytes.len() > 128 => Some("it is longer than 128 characters"),
        bytes if !bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)) => {
            Some("it may hold only ASCII letters, digits, `-` and `_`")
        }
        [b'0'..=b'9', b'0'..=b'9', b'-', ..] => Some("it may not start with two digits and a dash"),
        _ => is_device.then_some("it is the name of a device on Windows"),
    }
}
