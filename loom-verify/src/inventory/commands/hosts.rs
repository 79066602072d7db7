//! Hosts, judged by the same shortfall as the network and hook rules.

use crate::Severity;
use crate::analysis::{Access, Run, Shortfall, Step};
use crate::inventory::need::{Kind, Need, Phase, Remedy, Status};
use crate::inventory::recipe::Recipe;
use crate::inventory::visit::Visit;
use crate::needs::{self, Fetch, Unnamed, When};

pub(in crate::inventory) const UNNAMED_HOST: &str = "(unnamed host)";

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let is_local = step.needs.iter().any(|need| matches!(need, needs::Need::Loopback));
    let fetches = step.fetches().flat_map(|fetch| of_fetch(visit, fetch));
    fetches.chain(is_local.then(|| loopback(visit))).collect()
}

pub(in crate::inventory) fn of_fetch(visit: &Visit<'_>, fetch: &Fetch) -> Vec<Need> {
    let shortfall = visit.analysis.shortfall(visit.stage, visit.runs_as, fetch);
    let judge = Judge { visit, fetch, shortfall };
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
    fetch: &'a Fetch,
    shortfall: Option<Shortfall<'a>>,
}

impl Judge<'_> {
    fn host(&self, host: &str) -> Need {
        let need = |status, remark| self.need(host, status, remark);
        match self.fetch.when {
            _ if self.visit.phase == Phase::Provision => need(Status::Provisioned, " on the host"),
            When::Provisioned => need(Status::Provisioned, ", which provision has cached"),
            _ if self.shortfall.as_ref().is_some_and(|it| it.hosts.iter().any(|it| it == host)) => {
                let remark =
                    if self.fetch.when == When::ColdCache { " on a cold cache" } else { "" };
                need(Status::Missing, remark).with(self.remedy(host))
            }
            When::Soft => self.possible(host),
            _ if self.visit.reaches(host) => need(Status::Allowed, "").with(self.domain(host)),
            _ => need(Status::Unknown, ", and the domains cannot be read"),
        }
    }

    fn possible(&self, host: &str) -> Need {
        let status = if self.visit.reaches(host) { Status::Allowed } else { Status::Unknown };
        let need = self.need(host, status, ", and only sometimes needs this host");
        need.with(if self.domain(host) == Remedy::Domain {
            Remedy::PossibleDomain
        } else {
            Remedy::None
        })
    }

    fn alias(&self) -> Need {
        let question = "Yarn asks its own alias of the npm registry, which `yarn config` shows. Is it allowed?";
        self.need(UNNAMED_HOST, Status::Unknown, ", through Yarn's alias")
            .with(Remedy::Ask(question.to_owned()))
    }

    fn unnamed(&self, cause: Unnamed) -> Need {
        let is_refused = self
            .shortfall
            .as_ref()
            .is_some_and(|it| it.severity == Severity::Error && it.hosts.is_empty());
        let status = if is_refused { Status::Missing } else { Status::Unknown };
        let (remark, question) = match cause {
            Unnamed::Dynamic => {
                (", at an address that only a run can tell", "which host does it ask?")
            }
            Unnamed::NotLearnt => (
                ", whose hosts this build does not know",
                "which hosts belong under `[registries]` in `loom-plan.toml`?",
            ),
        };
        let need = self.need(UNNAMED_HOST, status, remark);
        let question =
            format!("{} fetches {}: {question}", self.visit.subject, self.fetch.describe());
        need.with(if matches!(self.access(), Access::Open) {
            Remedy::None
        } else {
            Remedy::Ask(question)
        })
    }

    /// A provision entry works under both targets, so it comes before a domain.
    fn remedy(&self, host: &str) -> Remedy {
        let cache = self.fetch.cache.as_ref().filter(|_| self.fetch.when == When::ColdCache);
        let recipe = cache.and_then(|cache| Recipe::filling(self.visit.analysis, cache));
        let subject = &self.visit.subject;
        recipe.and_then(|it| self.visit.provision(it)).unwrap_or_else(|| match self.domain(host) {
            Remedy::None => Remedy::Ask(format!(
                "No domain list can give {subject} its hosts. Can it work offline, after a provision entry?"
            )),
            domain => domain,
        })
    }

    /// loom refuses a pattern with an underscore, so no list can hold such a host.
    fn domain(&self, host: &str) -> Remedy {
        let is_listable = matches!(self.access(), Access::Domains(_)) && !host.contains('_');
        if is_listable && !self.visit.stage.is_granted(host) {
            Remedy::Domain
        } else {
            Remedy::None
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
