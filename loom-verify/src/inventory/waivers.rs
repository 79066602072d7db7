//! What the author has told `verify` to overlook, the inventory does not call missing.

use std::collections::HashSet;

use super::commands::UNNAMED_HOST;
use super::need::{Kind, Need, Remedy, Status};
use super::needs_of;
use super::stage::StageNeeds;
use crate::analysis::Analysis;
use crate::{Finding, rules};

pub(super) const WAIVED: &str = "; an ignore comment or the config waives this";
const INSTALL_RULES: [&str; 3] =
    ["js-package-unprovisioned", "tool-not-provisioned", "before-stage-needs-provision"];

/// Something that a stage lacks, and that a rule reports unless it is silenced.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Gap {
    Host(String),
    Install,
}

pub(super) fn apply(analysis: &Analysis<'_>, stages: &mut [StageNeeds]) {
    if needs_of(stages).all(|need| Gap::of_need(need).is_none()) {
        return;
    }
    let findings = rules::check(analysis);
    let reported: HashSet<(&str, Gap)> = findings.iter().flat_map(Gap::of_finding).collect();
    for StageNeeds { id, needs } in stages {
        for need in needs {
            if Gap::of_need(need).is_some_and(|gap| !reported.contains(&(id.as_str(), gap))) {
                (need.status, need.remedy) = (Status::Unknown, Remedy::None);
                need.reason.push_str(WAIVED);
            }
        }
    }
}

impl Gap {
    pub(super) fn of_need(need: &Need) -> Option<Self> {
        match need.kind {
            _ if need.status != Status::Missing || need.is_implied => None,
            Kind::Network if need.name != UNNAMED_HOST => Some(Self::Host(need.name.clone())),
            Kind::Install => Some(Self::Install),
            _ => None,
        }
    }

    /// Each with the id of its stage.
    pub(super) fn of_finding(finding: &Finding) -> impl Iterator<Item = (&str, Self)> {
        finding.stages.iter().flat_map(|stage| {
            let install = INSTALL_RULES.contains(&finding.rule.id()).then_some(Self::Install);
            let gaps = finding.hosts.iter().cloned().map(Self::Host).chain(install);
            gaps.map(move |gap| (stage.as_str(), gap))
        })
    }
}
