//! The smallest `sandbox.network` and `provision` blocks that meet a plan's needs.

use super::commands::UNREAD_COMMAND;
use super::hosts::UNNAMED_HOST;
use super::need::Need;
use super::stage::{StageNeeds, survey};
use super::{distinct, needs_of};
use crate::analysis::{Analysis, Remedy};
use crate::edit::{self, Fix, NewValue};
use crate::plan::{Network, Plan, Stage, domain_matches};
use crate::repo::paths;
use crate::tools::Recipe;
use crate::{SourceFile, mask_credentials};

pub(crate) struct Blocks {
    /// The plan's `sandbox`.
    pub(crate) sandbox: NewValue,
    /// The plan's own entries, and then those that it lacks.
    pub(crate) provision: Vec<NewValue>,
    /// The stages whose `network` table replaces the plan's.
    stages: Vec<NewValue>,
    possible_hosts: Vec<String>,
    /// What no block can settle.
    pub(crate) questions: Vec<String>,
}

impl Blocks {
    pub(crate) fn of(analysis: &Analysis<'_>) -> Self {
        Self::for_needs(analysis, &survey(analysis))
    }

    pub(super) fn for_needs(analysis: &Analysis<'_>, stages: &[StageNeeds]) -> Self {
        let (plan, added, questions) =
            (analysis.plan, lacking_entries(analysis, stages), questions(analysis, stages));
        // A new entry can make a domain needless, so the domains are those of the amended plan.
        let amended = survey_with(analysis, &added);
        let stages = amended.as_deref().unwrap_or(stages);
        let (own, inheriting): (Vec<_>, Vec<_>) =
            plan.stages.iter().zip(stages).partition(|(stage, _)| stage.sandbox.network.is_some());
        let inherited = inheriting.iter().flat_map(|(_, found)| &found.needs);
        let required = hosts(needs_of(stages), false);
        let mut possible_hosts = hosts(needs_of(stages), true);
        possible_hosts.retain(|host| !required.contains(host));
        Self {
            sandbox: sandbox(plan.sandbox.network.as_ref(), inherited),
            provision: written_entries(analysis).chain(added).collect(),
            stages: own.into_iter().map(|(stage, found)| stage_block(stage, found)).collect(),
            possible_hosts,
            questions,
        }
    }

    pub(super) fn to_yaml(&self) -> String {
        let list = |key, items: &[NewValue]| {
            (!items.is_empty()).then(|| (key, NewValue::List(items.into())))
        };
        let lists = [list("provision", &self.provision), list("stages", &self.stages)];
        let keys =
            [("sandbox", self.sandbox.clone())].into_iter().chain(lists.into_iter().flatten());
        let mut yaml = edit::document("loom", &NewValue::Table(keys.collect()));
        if !self.possible_hosts.is_empty() {
            yaml += &format!("# Needed only sometimes: {}\n", self.possible_hosts.join(", "));
        }
        yaml
    }
}

fn lacking_entries(analysis: &Analysis<'_>, stages: &[StageNeeds]) -> Vec<NewValue> {
    let mut recipes: Vec<&Recipe> = distinct(needs_of(stages).filter_map(|it| match &it.remedy {
        Some(Remedy::Provision(recipe)) => Some(recipe),
        _ => None,
    }));
    recipes.sort();
    recipes.dedup_by_key(|recipe| (&recipe.folder, &recipe.command));
    let is_written = |recipe: &Recipe| {
        analysis.plan.provision.iter().any(|entry| {
            paths::join(analysis.repo.top(), entry.folder()) == recipe.folder
                && entry.command.as_ref().is_some_and(|it| it.trim() == recipe.command)
        })
    };
    recipes.retain(|recipe| !is_written(recipe));
    recipes
        .into_iter()
        .map(|recipe| {
            edit::provision_entry(&analysis.repo.display(&recipe.folder), &recipe.command)
        })
        .collect()
}

fn questions(analysis: &Analysis<'_>, stages: &[StageNeeds]) -> Vec<String> {
    distinct(needs_of(stages).filter_map(|need| match &need.remedy {
        Some(Remedy::Provision(Recipe { folder, caveat: Some(caveat), .. })) => {
            let folder = analysis.repo.display(folder);
            Some(format!("Will the entry for `{folder}` do? Note that {caveat}."))
        }
        _ => need.question.clone(),
    }))
}

fn written_entries(analysis: &Analysis<'_>) -> impl Iterator<Item = NewValue> {
    analysis.plan.provision.iter().filter_map(|entry| {
        Some(edit::provision_entry(entry.folder(), &mask_credentials(entry.command.as_ref()?)))
    })
}

/// The needs that are left once the plan has these provision entries too.
fn survey_with(analysis: &Analysis<'_>, entries: &[NewValue]) -> Option<Vec<StageNeeds>> {
    let plan = analysis.plan;
    let table = &plan.entry.as_ref().filter(|_| !entries.is_empty())?.value;
    let edits = edit::extend_list(plan, table, &["provision"], entries.to_vec())?;
    let (text, _) = edit::apply(plan.file.text(), [Fix::safe("Provision", edits)].iter());
    let amended = Plan::read(&SourceFile::new(plan.file.path(), text));
    let analysis = Analysis::new(&amended, analysis.repo, analysis.config);
    Some(survey(&analysis))
}

fn stage_block(stage: &Stage, found: &StageNeeds) -> NewValue {
    let sandbox = sandbox(stage.sandbox.network.as_ref(), found.needs.iter());
    NewValue::Table(vec![("id", NewValue::text(&found.id)), ("sandbox", sandbox)])
}

/// The table's other settings stay, as nothing here can tell that they are needless.
fn sandbox<'a>(written: Option<&Network>, needs: impl Iterator<Item = &'a Need>) -> NewValue {
    let needs: Vec<&Need> = needs.collect();
    let mut domains = hosts(needs.iter().copied(), false);
    // A written domain stays if a fetch may turn out to ask it, or if some fetch could not be seen.
    let is_blind = needs.iter().any(|it| {
        [UNNAMED_HOST, UNREAD_COMMAND].contains(&it.name.as_str()) && it.phase.is_sandboxed()
    });
    let occasional = hosts(needs.iter().copied(), true);
    let kept = written
        .into_iter()
        .flat_map(Network::domains)
        .filter(|pattern| is_blind || occasional.iter().any(|host| domain_matches(pattern, host)));
    domains.extend(kept.map(ToString::to_string));
    let mut network = vec![("allowed_domains", NewValue::texts(distinct(domains)))];
    if let Some(written) = written {
        let switches = [
            ("allow_local_binding", written.allow_local_binding),
            ("allow_all_unix_sockets", written.allow_all_unix_sockets),
        ];
        let on = switches.into_iter().filter(|(_, switch)| switch.is_some_and(|it| it.value));
        network.extend(on.map(|(key, _)| (key, NewValue::Token("true".to_owned()))));
        if !written.allow_unix_sockets.is_empty() {
            let sockets = written.allow_unix_sockets.iter().map(|path| path.as_str());
            network.push(("allow_unix_sockets", NewValue::texts(sockets)));
        }
    }
    NewValue::Table(vec![("network", NewValue::Table(network))])
}

fn hosts<'a>(needs: impl Iterator<Item = &'a Need>, is_occasional: bool) -> Vec<String> {
    let is_wanted =
        |it: &&Need| it.remedy == Some(Remedy::Domains) && it.is_occasional == is_occasional;
    let mut hosts = distinct(needs.filter(is_wanted).map(|it| it.name.clone()));
    hosts.sort_unstable();
    hosts
}
