//! Hosts, judged by the same denials as the network and hook rules.

use super::need::{Kind, Need, Phase, Status};
use super::stage::Visit;
use crate::Severity;
use crate::analysis::{Access, Denial, Outcome, Remedy, Run, Step};
use crate::tools::{Fetch, ToolNeed, Unnamed, When};

pub(super) const UNNAMED_HOST: &str = "(unnamed host)";

pub(super) fn needs(visit: &Visit<'_>, step: &Step) -> Vec<Need> {
    let is_local = step.needs.iter().any(|need| matches!(need, ToolNeed::Loopback));
    let fetches = step.fetches().flat_map(|fetch| of_fetch(visit, step, fetch));
    fetches.chain(is_local.then(|| loopback(visit))).collect()
}

pub(super) fn of_fetch(visit: &Visit<'_>, step: &Step, fetch: &Fetch) -> Vec<Need> {
    let runs_as = visit.analysis.phase_of_fetch(visit.stage, visit.runs_as, fetch);
    let visit = &Visit { runs_as, ..visit.clone() };
    let denial = visit.analysis.denial(visit.stage, visit.runs_as, fetch);
    let judge = Judge { visit, step, fetch, denial };
    let may_ask = matches!(judge.access(), Access::Domains(_)) && fetch.when != When::Provisioned;
    let possible = fetch.sometimes.iter().filter(|_| may_ask).map(|host| judge.possible(host));
    let unnamed = fetch.unnamed.map(|cause| judge.unnamed(cause));
    let alias = (fetch.may_use_alias && may_ask).then(|| judge.alias());
    fetch
        .hosts
        .iter()
        .map(|host| judge.host(host))
        .chain(unnamed)
        .chain(alias)
        .chain(possible)
        .collect()
}

fn loopback(visit: &Visit<'_>) -> Need {
    let network = visit.analysis.plan.policy(visit.stage).network();
    let may_listen = network.and_then(|it| it.allow_local_binding).is_some_and(|it| it.value);
    let status = if may_listen { Status::Allowed } else { Status::Unknown };
    visit.need(Kind::Network, "localhost", status, "calls a local server, which must be started")
}

struct Judge<'a> {
    visit: &'a Visit<'a>,
    step: &'a Step,
    fetch: &'a Fetch,
    denial: Option<Denial<'a>>,
}

impl Judge<'_> {
    fn host(&self, host: &str) -> Need {
        let need = |status, remark| self.need(host, status, remark);
        match self.fetch.when {
            _ if self.visit.phase == Phase::Provision => need(Status::Provisioned, " on the host"),
            When::Provisioned => need(Status::Provisioned, ", which provision has cached"),
            _ if self.denial.as_ref().is_some_and(|it| it.hosts.iter().any(|it| it == host)) => {
                let remark =
                    if self.fetch.when == When::ColdCache { " on a cold cache" } else { "" };
                self.missing(need(Status::Missing, remark), host)
            }
            When::Soft => self.possible(host),
            _ if self.visit.reaches(host) => self.listed(need(Status::Allowed, ""), host),
            _ => need(Status::Unknown, ", and the domains cannot be read"),
        }
    }

    fn possible(&self, host: &str) -> Need {
        let status = if self.visit.reaches(host) { Status::Allowed } else { Status::Unknown };
        let need = self.need(host, status, ", and only sometimes needs this host");
        Need { is_occasional: true, ..self.listed(need, host) }
    }

    fn alias(&self) -> Need {
        let question = "Yarn asks its own alias of the npm registry, which `yarn config` shows. Is it allowed?";
        self.need(UNNAMED_HOST, Status::Unknown, ", through Yarn's alias")
            .raising(question.to_owned())
    }

    fn unnamed(&self, cause: Unnamed) -> Need {
        let is_refused = self
            .denial
            .as_ref()
            .is_some_and(|it| it.severity == Severity::Error && it.hosts.is_empty());
        let status = if is_refused { Status::Missing } else { Status::Unknown };
        let (remark, question) = match cause {
            Unnamed::Dynamic => {
                (", at an address that only a run can tell", "which host does it ask?")
            }
            Unnamed::Unread => {
                (", at an address that an unreadable file may set", "which host does it ask?")
            }
            Unnamed::NotLearnt => (
                ", whose hosts this build does not know",
                "which hosts belong under `[registries]` in `loom-plan.toml`?",
            ),
        };
        let need = self.need(UNNAMED_HOST, status, remark);
        let question =
            format!("{} fetches {}: {question}", self.visit.subject, self.fetch.describe());
        if matches!(self.access(), Access::Open) { need } else { need.raising(question) }
    }

    fn missing(&self, need: Need, host: &str) -> Need {
        let Visit { analysis, stage, runs_as, subject, .. } = self.visit;
        let otherwise =
            || Outcome::Remedy(analysis.remedy_for_fetch(stage, *runs_as, self.step, self.fetch));
        let advice = match self
            .visit
            .outcomes
            .of_fetch(stage, self.fetch)
            .cloned()
            .unwrap_or_else(otherwise)
        {
            Outcome::Waived => return need.waived(),
            Outcome::Remedy(Remedy::Manual(advice)) => advice,
            Outcome::Remedy(Remedy::Domains) if host.contains('_') => {
                "use a host without an underscore".to_owned()
            }
            Outcome::Remedy(remedy) => return need.with(remedy),
        };
        need.raising(format!("No domain list can give {subject} its hosts. Advice: {advice}."))
    }

    /// loom refuses a pattern with an underscore, so no list can hold such a host.
    fn listed(&self, need: Need, host: &str) -> Need {
        let is_listable = matches!(self.access(), Access::Domains(_)) && !host.contains('_');
        if is_listable && !self.visit.stage.is_granted(host) {
            need.with(Remedy::Domains)
        } else {
            need
        }
    }

    fn access(&self) -> Access<'_> {
        self.visit.analysis.access(self.visit.stage, self.visit.runs_as)
    }

    fn need(&self, host: &str, status: Status, remark: &str) -> Need {
        let predicate = format!("fetches {}{remark}", self.fetch.describe());
        self.visit.need(Kind::Network, host, status, &predicate)
    }
}

pub(super) fn hosts_of(visit: &Visit<'_>, run: &Run<'_>) -> impl Iterator<Item = Need> {
    run.steps.iter().flat_map(|step| step.fetches().flat_map(|fetch| of_fetch(visit, step, fetch)))
}
