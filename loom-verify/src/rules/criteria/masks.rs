use super::blind::discarded_status;
use crate::analysis::{Analysis, Run};
use crate::edit::replace_within;
use crate::loom::masks::{Mask, mask_in};
use crate::plan::{CheckKind, Str};
use crate::rules::{Example, Findings, Rule};

pub(super) const MASKED_EXIT_STATUS: Rule = Rule {
    id: "masked-exit-status",
    summary: "A criterion ends in `|| true`, which loom refuses",
    explanation: "loom refuses a plan in which an `acceptance`, `setup` or `wiring_tests` command \
        ends in `true`, `:` or `exit 0` after `||` or another statement, also inside its last \
        substitution or `sh -c`. Mostly such a check can never fail. loom refuses it even where it \
        is sound, as in `setup`; there, braces around the mask mean the same and are accepted.",
    bad: Example::stage("acceptance:\n  - make check || true"),
    good: Example::stage("acceptance:\n  - make check"),
    fixable: true,
    check: masked_exit_status,
    ..Rule::ERROR
};

/// The mask of `run`'s command, if it is in a field where loom looks for one.
pub(super) fn refused_mask(run: &Run<'_>) -> Option<Mask> {
    let check =
        run.check.filter(|it| matches!(it.kind, CheckKind::Acceptance | CheckKind::WiringTest))?;
    mask_in(&run.call.script).filter(|mask| check.command.span.contains(mask.with_operator))
}

fn masked_exit_status(analysis: &Analysis<'_>, findings: &mut Findings) {
    for entry in analysis.plan.stages.iter().flat_map(|stage| &stage.setup) {
        mask_in(entry).iter().for_each(|mask| report_sound(entry, mask, findings));
    }
    for run in analysis.runs() {
        let Some((command, mask)) = run.command.zip(refused_mask(run)) else { continue };
        if discarded_status(run, analysis).is_none() {
            report_sound(command, &mask, findings);
            continue;
        }
        let written = mask.command.text();
        let message =
            format!("`{written}` hides every failure of this check, and loom refuses the plan");
        findings
            .add(mask.command.span, message)
            .help("remove it, so that the check can fail")
            .unsafe_fix("remove the mask", replace_within(command, mask.with_operator, ""));
    }
}

fn report_sound(string: &Str, mask: &Mask, findings: &mut Findings) {
    let written = mask.command.text();
    let braced = format!("{{ {written}; }}");
    let message = format!(
        "loom refuses a command that ends in `{written}`, even though this one may be sound"
    );
    findings
        .add(mask.command.span, message)
        .help(format!("if the failure does not matter, write `{braced}`, which loom accepts"))
        .safe_fix(format!("write `{braced}`"), replace_within(string, mask.command.span, &braced));
}
