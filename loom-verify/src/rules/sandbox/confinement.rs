//! Settings that would let a stage out of its sandbox.

use super::written;
use crate::analysis::Analysis;
use crate::edit::{self, Edit};
use crate::plan::Sandbox;
use crate::rules::{Example, Findings, Rule};
use crate::{Severity, Span};

const WHAT_TO_GRANT: &str = "grant what the stage needs under `network` and `filesystem` instead";
const WITH_A_HOST: Example =
    Example::plan("sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]");

struct Switch {
    /// Where it is written, and whether loom refuses that value.
    read: fn(&Sandbox) -> Option<(Span, bool)>,
    effect: &'static str,
    default: &'static str,
}

const SWITCHES: [Switch; 3] = [
    Switch {
        read: |sandbox| sandbox.enabled.map(|it| (it.span, !it.value)),
        effect: "this turns the sandbox off",
        default: "true",
    },
    Switch {
        read: |sandbox| sandbox.allow_unsandboxed_escape.map(|it| (it.span, it.value)),
        effect: "this lets commands leave the sandbox",
        default: "false",
    },
    Switch {
        read: |sandbox| {
            let mode = sandbox.permission_mode.as_ref()?;
            Some((mode.span, mode.as_str() == "bypass-permissions"))
        },
        effect: "this bypasses the agent's permissions",
        default: "auto",
    },
];

pub(super) const UNCONFINED_SANDBOX: Rule = Rule {
    id: "unconfined-sandbox",
    fixable: true,
    summary: "The sandbox is turned off or can be left",
    explanation: "loom refuses `enabled: false`, `allow_unsandboxed_escape: true` and \
        `permission_mode: bypass-permissions`. Such a value in the plan is only a warning while \
        every stage overrides it.",
    bad: Example::plan("sandbox:\n  enabled: false"),
    good: WITH_A_HOST,
    check: unconfined_sandbox,
    ..Rule::ERROR
};

fn unconfined_sandbox(analysis: &Analysis<'_>, findings: &mut Findings) {
    for Switch { read, effect, default } in SWITCHES {
        for ((span, is_refused), stages) in written(analysis.plan, read) {
            let draft = match (is_refused, stages.is_empty()) {
                (false, _) => continue,
                (true, false) => findings.refuse(span, effect).stages(stages),
                (true, true) => findings
                    .add(span, format!("{effect} for any stage that does not override it"))
                    .severity(Severity::Warning),
            };
            let edit = Edit::replace(span, default);
            draft.help(WHAT_TO_GRANT).unsafe_fix(format!("Change to `{default}`"), Some(edit));
        }
    }
}

pub(super) const EXCLUDED_COMMANDS: Rule = Rule {
    id: "excluded-commands",
    fixable: true,
    summary: "Commands are excluded from the sandbox",
    explanation: "loom refuses any entry in `excluded_commands`, although it once listed `loom` \
        and `git` there by default.",
    bad: Example::plan("sandbox:\n  excluded_commands: [go]"),
    good: WITH_A_HOST,
    check: excluded_commands,
    ..Rule::ERROR
};

fn excluded_commands(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for sandbox in [&plan.sandbox].into_iter().chain(plan.stages.iter().map(|it| &it.sandbox)) {
        let (Some(table), Some(list)) = (&sandbox.entry, &sandbox.excluded_commands.entry) else {
            continue;
        };
        if !sandbox.excluded_commands.is_empty() {
            let removal = edit::remove_entry(plan, &table.value, list.name());
            findings
                .refuse(list.key.span, "these commands would run outside the sandbox")
                .help(WHAT_TO_GRANT)
                .unsafe_fix("Remove `excluded_commands`", removal);
        }
    }
}
