//! How a finding words a gap, and turns its remedy into help and a fix.

use std::collections::HashSet;
use std::path::Path;

use super::draft::Draft;
use crate::analysis::{Access, Analysis, Denial, DeniedFetch, Gap, Remedy, RunPhase};
use crate::edit::{self, Fix, NewValue};
use crate::plan::{Network, Plan, Stage, host_in};
use crate::repo::{FileKind, paths};
use crate::shell::Failure;
use crate::tools::{Fetch, Recipe, Resource, Source, Unnamed, When};
use crate::wording::{all_of, either};

/// The clause that says why the fetch is refused.
pub(super) fn refusal(denial: &Denial<'_>) -> String {
    match denial.access {
        Access::Closed => "a confined check has no network".to_owned(),
        _ if !denial.hosts.is_empty() => {
            format!("the sandbox does not allow {}", either(&denial.hosts))
        }
        Access::Domains(Some(network)) if network.domains().next().is_some() => {
            "this build of loom-plan does not know its hosts".to_owned()
        }
        _ => "the sandbox allows no domain".to_owned(),
    }
}

/// The clause that says what becomes of `subject`: "the check", "the commit".
pub(super) fn consequence(fetch: &Fetch, failure: Failure, subject: &str) -> String {
    let outcome = match failure {
        Failure::Noticed => format!("{subject} fails"),
        Failure::Dropped | Failure::Excused => "that step is silently skipped".to_owned(),
    };
    if fetch.when == When::ColdCache { format!("{outcome} on a cold cache") } else { outcome }
}

/// Adds the missing hosts, the help, the settings that chose the hosts, and the fix. `denied` is the
/// gap's gravest case.
pub(super) fn advise_fetch<T>(
    draft: &mut Draft,
    analysis: &Analysis<'_>,
    gap: &Gap<'_, T>,
    denied: &DeniedFetch<'_>,
) {
    let DeniedFetch { run, fetch, denial, .. } = denied;
    draft.hosts(&denial.hosts);
    for place in &fetch.chosen_at {
        draft.related(place.clone(), "the host is set here");
    }
    if let (Access::Domains(Some(network)), [host]) = (denial.access, &denial.hosts[..])
        && let Some(address) = network.domains().find(|it| host_in(it) == Some(host))
        && gap.stages.iter().all(|it| it.sandbox.network.is_none() || gap.stages.len() == 1)
    {
        draft.unless("invalid-domain", address.span);
    }
    if gap.remedy != Remedy::Domains {
        return advise_install(draft, analysis, gap);
    }
    let fix = allow_hosts(analysis.plan, &gap.stages, &denial.hosts);
    // A hook manager fills its cache only with git's metadata, which a confined entry lacks.
    let is_managers = run.hook.is_some() && matches!(fetch.cache, Some(Resource::Tool(_)));
    let can_provision =
        gap.stages.iter().any(|it| analysis.can_provision(it, RunPhase::CommitHook))
            && !(is_managers && analysis.confines(None, RunPhase::Provision));
    draft
        .help(help(&gap.stages, fetch, denial, can_provision))
        .fix(fix.map(|it| it.safe_only_if(gap.is_certain)));
}

/// Adds the help and the fix of a remedy that grants no host.
pub(super) fn advise_install<T>(draft: &mut Draft, analysis: &Analysis<'_>, gap: &Gap<'_, T>) {
    match &gap.remedy {
        Remedy::Provision(recipe) => advise_entry(draft, analysis, recipe, gap.is_certain),
        Remedy::Manual(advice) => draft.help(advice),
        Remedy::Domains => draft,
    };
}

/// Adds the help and the fix that provision `recipe`.
pub(super) fn advise_entry<'d>(
    draft: &'d mut Draft,
    analysis: &Analysis<'_>,
    recipe: &Recipe,
    is_certain: bool,
) -> &'d mut Draft {
    let safe_start = recipe.safe_start.as_ref().filter(|_| is_certain);
    let is_safe = safe_start.is_some() || (is_certain && !recipe.runs_code);
    let fix = add_entry(analysis, &recipe.folder, safe_start.unwrap_or(&recipe.command))
        .map(|it| it.safe_only_if(is_safe));
    draft.help(analysis.advice_on(recipe)).fix(fix)
}

fn add_entry(analysis: &Analysis<'_>, folder: &Path, command: &str) -> Option<Fix> {
    let (plan, repo) = (analysis.plan, analysis.repo);
    // An entry with a mistyped folder may be the very one that seems to be missing.
    let exists = |folder: &str| repo.kind_of(&paths::join(repo.top(), folder)) == FileKind::Folder;
    let loom =
        plan.entry.as_ref().filter(|_| plan.provision.iter().all(|it| exists(it.folder())))?;
    let folder = repo.display(folder);
    let entry = edit::provision_entry(&folder, command);
    let edits = edit::extend_list(plan, &loom.value, &["provision"], vec![entry])?;
    Some(Fix::safe(format!("Provision `{folder}` with `{command}`"), edits))
}

/// Adds each host to the list in effect for each stage that lacks it.
pub(super) fn allow_hosts(plan: &Plan, stages: &[&Stage], hosts: &[String]) -> Option<Fix> {
    let mut edits = Vec::new();
    let mut seen: HashSet<Option<usize>> = HashSet::new();
    for network in stages.iter().map(|stage| plan.policy(stage).network()) {
        let missing =
            hosts.iter().filter(|host| !network.is_some_and(|network| network.allows(host)));
        if !seen.insert(network.map(|network| network.entry.value.span.start)) {
            continue;
        }
        let mut items: Vec<NewValue> = Vec::new();
        // loom refuses a pattern with an underscore, so no list can hold such a host.
        for host in missing.filter(|host| !host.contains('_')) {
            let mut written = network.into_iter().flat_map(Network::domains);
            match written.find(|entry| host_in(entry) == Some(host)) {
                Some(address) => edits.push(edit::rewrite(address, host)?),
                None => items.push(NewValue::text(host)),
            }
        }
        if !items.is_empty() {
            edits.extend(add_domains(plan, network, items)?);
        }
    }
    (!edits.is_empty()).then(|| Fix::safe(format!("Allow {}", hosts.join(", ")), edits))
}

fn add_domains(
    plan: &Plan,
    network: Option<&Network>,
    items: Vec<NewValue>,
) -> Option<Vec<edit::Edit>> {
    let Some(network) = network else {
        let path = ["sandbox", "network", "allowed_domains"];
        return edit::extend_list(plan, &plan.entry.as_ref()?.value, &path, items);
    };
    match network.main_list().entry.as_ref().filter(|list| !list.value.is_null()) {
        Some(list) => edit::extend_list(plan, &list.value, &[], items),
        None => edit::extend_list(plan, &network.entry.value, &["allowed_domains"], items),
    }
}

fn help(stages: &[&Stage], fetch: &Fetch, denial: &Denial<'_>, can_provision: bool) -> String {
    let mut help = match (fetch.unnamed, fetch.source) {
        (Some(Unnamed::NotLearnt), Source::Registry(registry)) if denial.hosts.is_empty() => {
            let key = registry.key;
            format!("set `{key}` under `[registries]` in `loom-plan.toml`, and allow those hosts")
        }
        _ if denial.hosts.is_empty() => {
            format!("add the host that it reaches to {}", list_name(stages))
        }
        _ => format!("add {} to {}", all_of(&denial.hosts), list_name(stages)),
    };
    help.push_str(match (&fetch.cache, fetch.when) {
        _ if !can_provision => "",
        (Some(Resource::Cache(_)), When::ColdCache) => "",
        (Some(Resource::Package(..)), _) => ", or make it a dependency of a provisioned package",
        (Some(_), _) => ", or move the download to a `provision` entry",
        (None, _) => "",
    });
    if !fetch.sometimes.is_empty() {
        help.push_str(&format!(". It may also need {}", all_of(&fetch.sometimes)));
    }
    if fetch.may_use_alias {
        help.push_str(
            ". Yarn asks its own alias of that host, which `yarn config` shows; allow that too",
        );
    }
    help
}

fn list_name(stages: &[&Stage]) -> &'static str {
    match stages.iter().filter(|stage| stage.sandbox.network.is_some()).count() {
        0 => "the plan's `sandbox.network.allowed_domains`",
        own if own == stages.len() => {
            "the stage's own `sandbox.network`, which replaces the plan's"
        }
        _ => "the plan's `sandbox.network`, and to that of each stage that has its own",
    }
}
