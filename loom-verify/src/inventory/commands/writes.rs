//! Writes outside the worktree.

use crate::analysis::{Run, Step};
use crate::inventory::need::{Kind, Need, Status};
use crate::inventory::visit::Visit;
use crate::rules::Location;
use crate::shell::Arg;
use crate::shell::tools::written_operands;

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let invocation = &step.invocation;
    let redirects = invocation.redirects.iter().filter(|it| it.operator.writes());
    let written =
        written_operands(invocation).into_iter().chain(redirects.map(|it| it.target.clone()));
    written
        .filter(|path| !path.text.starts_with("/dev/"))
        .filter_map(|path| of_path(visit, &path))
        .collect()
}

fn of_path(visit: &Visit<'_>, path: &Arg) -> Option<Need> {
    let is_granted = visit.analysis.plan.policy(visit.stage).allows_write(&path.text);
    let (status, remark) = match Location::of(path, visit.analysis.repo) {
        Location::Inside => return None,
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
