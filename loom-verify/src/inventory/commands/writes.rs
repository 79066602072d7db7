//! Writes outside the worktree.

use super::is_any_of;
use crate::analysis::{Run, Step};
use crate::inventory::need::{Kind, Need, Phase, Status};
use crate::inventory::visit::Visit;
use crate::rules::Location;
use crate::shell::Arg;
use crate::shell::tools::written_operands;

/// The checks in which loom refuses a redirect, `mkdir` or `touch`, whatever the plan grants.
const POLICED: [Phase; 4] =
    [Phase::BeforeStage, Phase::Acceptance, Phase::WiringTests, Phase::AfterStage];

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let invocation = &step.invocation;
    let is_policed = POLICED.contains(&visit.phase) && invocation.trail.is_empty();
    let redirects = invocation.redirects.iter().filter(|it| it.operator.writes());
    let redirected = redirects.filter_map(|it| of_path(visit, &it.target, is_policed));
    let is_refused = is_policed && is_any_of(invocation, "mkdir, touch");
    let operands = written_operands(invocation);
    operands.iter().filter_map(|path| of_path(visit, path, is_refused)).chain(redirected).collect()
}

fn of_path(visit: &Visit<'_>, path: &Arg, is_refused: bool) -> Option<Need> {
    let is_granted = visit.analysis.plan.policy(visit.stage).allows_write(&path.text);
    let (status, remark) = match Location::of(path, visit.analysis.repo) {
        Location::Inside => return None,
        _ if path.text.starts_with("/dev/") => return None,
        _ if is_refused => {
            (Status::Missing, "writes outside the worktree, in a form that loom refuses")
        }
        _ if !visit.phase.is_sandboxed() => {
            (Status::Unknown, "writes outside the worktree, which the newest loom denies")
        }
        Location::Temporary => {
            (Status::Missing, "writes to the host's temporary folder; use `$TMPDIR`")
        }
        Location::Outside if is_granted => (Status::Allowed, "writes where `allow_write` lets it"),
        Location::Outside => (Status::Missing, "writes outside the worktree"),
    };
    // As it is written, so that no variable's value is shown.
    Some(visit.need(Kind::Path, path.place.text().trim_matches(['"', '\'']), status, remark))
}
