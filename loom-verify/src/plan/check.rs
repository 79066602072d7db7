use super::fields::{Fields, List, Spanned, Str};
use super::schema;
use crate::document::Node;

/// The field of a stage that a check stands in, in the order that loom runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CheckKind {
    BeforeStage,
    Acceptance,
    WiringTest,
    DeadCode,
    AfterStage,
}

/// A command of a stage, and what loom expects of it.
pub(crate) struct Check {
    pub(crate) kind: CheckKind,
    /// The list item or the table.
    pub(crate) node: Node,
    pub(crate) command: Str,
    pub(crate) exit_code: Option<Spanned<i64>>,
    pub(crate) stdout_contains: List<Str>,
    pub(crate) stdout_not_contains: List<Str>,
    pub(crate) stderr_contains: List<Str>,
    pub(crate) stderr_empty: bool,
    pub(crate) timeout_secs: Option<Spanned<i64>>,
    pub(crate) fail_patterns: List<Str>,
    pub(crate) ignore_patterns: List<Str>,
}

impl Check {
    pub(super) fn read(node: &Node, kind: CheckKind) -> Option<Self> {
        let table = match kind {
            CheckKind::WiringTest => &schema::WIRING_TEST,
            CheckKind::DeadCode => &schema::DEAD_CODE_CHECK,
            _ => &schema::CHECK,
        };
        let fields = Fields::of(node, table);
        let criteria = fields.table("success_criteria");
        let criteria = criteria.map(|entry| Fields::of(&entry.value, &schema::SUCCESS_CRITERIA));
        let expected = criteria.as_ref().unwrap_or(&fields);
        Some(Self {
            kind,
            node: node.clone(),
            command: Str::of(node).or_else(|| fields.string("command"))?,
            exit_code: expected.integer("exit_code"),
            stdout_contains: expected.strings("stdout_contains"),
            stdout_not_contains: expected.strings("stdout_not_contains"),
            stderr_contains: expected.strings("stderr_contains"),
            stderr_empty: expected.boolean("stderr_empty").is_some_and(|flag| flag.value),
            timeout_secs: fields.integer("timeout_secs"),
            fail_patterns: fields.strings("fail_patterns"),
            ignore_patterns: fields.strings("ignore_patterns"),
        })
    }

    pub(crate) fn expected_status(&self) -> i64 {
        self.exit_code.map_or(0, |code| code.value)
    }

    /// Whether it passes exactly if its command succeeds.
    pub(crate) fn wants_only_success(&self) -> bool {
        self.expected_status() == 0 && !self.judges_output()
    }

    /// Whether what the command prints can fail the check.
    pub(crate) fn judges_output(&self) -> bool {
        let lists = [
            &self.stdout_contains, &self.stdout_not_contains, &self.stderr_contains,
            &self.fail_patterns,
        ];
        self.stderr_empty || lists.iter().any(|list| !list.is_empty())
    }
}
