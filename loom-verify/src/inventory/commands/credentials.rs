//! Secrets and logins, which loom keeps from every command. Only their names are ever shown.

use super::{has_option, is_any_of};
use crate::analysis::{Phase, Run, Step};
use crate::inventory::need::{Kind, Need, Status};
use crate::inventory::visit::Visit;
use crate::needs::Source;
use crate::plan::CheckKind;
use crate::registries::Registry;
use crate::shell::{Arg, InheritedVariable, Invocation};

/// The words that mark a variable as a secret, between the underscores of its name.
const SECRET_WORDS: &[&str] = &[
    "APIKEY", "AUTH", "CREDENTIAL", "CREDENTIALS", "DSN", "PASS", "PASSPHRASE", "PASSWD",
    "PASSWORD", "PAT", "SECRET",
];
const SECRET_ENDINGS: &[&str] = &["TOKEN", "_KEY", "_KEY_ID", "PASSWORD", "DATABASE_URL"];

/// Each login, with the commands that use it.
const LOGINS: &[(&str, &str)] = &[
    ("aws", "aws, cdk deploy, sam deploy"),
    ("az", "az"),
    ("cargo", "cargo publish, cargo owner, cargo yank"),
    ("docker", "docker push, docker login"),
    ("firebase", "firebase deploy"),
    ("fly", "fly, flyctl"),
    ("gcloud", "gcloud, gsutil, bq"),
    ("gh", "gh"),
    ("git", "git push"),
    ("glab", "glab"),
    ("heroku", "heroku"),
    (
        "kubectl",
        "kubectl apply, kubectl get, kubectl exec, kubectl rollout, helm install, helm upgrade",
    ),
    ("netlify", "netlify deploy"),
    ("npm", "npm publish, npm whoami, pnpm publish, yarn publish, yarn npm publish, bun publish"),
    ("op", "op"),
    ("pulumi", "pulumi up, pulumi preview"),
    ("pypi", "twine upload, uv publish, poetry publish"),
    ("ssh", "ssh, scp, sftp"),
    ("terraform", "terraform apply, terraform plan, tofu apply, tofu plan"),
    ("vault", "vault"),
    ("vercel", "vercel"),
    ("wrangler", "wrangler deploy"),
];
/// With one of these, the same commands talk to nobody.
const NEED_NO_LOGIN: &[&str] = &["--version", "version", "--help", "-h", "help", "--dry-run"];

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let invocation = &step.invocation;
    let read = invocation.inherited.iter().filter(|it| is_secret_name(&it.name));
    let at_its_use = |it: &InheritedVariable| Need {
        place: it.place.clone(),
        ..variable(visit, &it.name, it.optional)
    };
    let mut needs: Vec<Need> = read.map(at_its_use).collect();
    if step.fetches().any(|fetch| fetch.source == Source::Registry(Registry::Npm)) {
        needs
            .extend(npmrc_variables(visit, invocation).iter().map(|it| variable(visit, it, false)));
    }
    needs.extend(login(visit, invocation));
    needs
}

pub(in crate::inventory) fn is_secret_name(name: &str) -> bool {
    name.split('_').any(|word| SECRET_WORDS.contains(&word))
        || SECRET_ENDINGS.iter().copied().any(|ending| name.ends_with(ending))
}

pub(in crate::inventory) fn variable(visit: &Visit<'_>, name: &str, is_optional: bool) -> Need {
    let need = |remark| visit.need(Kind::Credential, name, Status::Unknown, remark);
    let is_check = matches!(visit.runs_as, Phase::Check(kind) if kind != CheckKind::BeforeStage);
    if is_check && visit.analysis.plan.policy(visit.stage).inherits() {
        need("reads it from loom's own environment")
    } else if is_optional {
        need("reads it if it is set, and loom drops it")
    } else {
        need("reads it, and loom drops it").asking(question(&format!("`{name}`")))
    }
}

fn login(visit: &Visit<'_>, invocation: &Invocation) -> Option<Need> {
    let (name, _) = LOGINS.iter().find(|(_, forms)| is_any_of(invocation, forms))?;
    let need = visit.need(
        Kind::Credential,
        name,
        Status::NeedsPerson,
        "needs a login, which loom withholds",
    );
    (!has_option(invocation, NEED_NO_LOGIN))
        .then(|| need.asking(question(&format!("the `{name}` login"))))
}

fn question(credential: &str) -> String {
    format!("No stage gets {credential}. Can a fixture stand in, or will a person run that step?")
}

/// The secrets that the nearest `.npmrc` reads, as in `_authToken=${NPM_TOKEN}`.
fn npmrc_variables(visit: &Visit<'_>, invocation: &Invocation) -> Vec<String> {
    let repo = visit.analysis.repo;
    let folder = invocation.folder.as_deref().and_then(|it| repo.nearest_with(it, ".npmrc"));
    let Some(file) = folder.and_then(|it| repo.read(&it.join(".npmrc"))) else { return Vec::new() };
    let settings = file.text().lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let names = settings.filter_map(|line| Some(line.split_once("${")?.1.split_once('}')?.0));
    let is_unset = |name: &&str| is_secret_name(name) && invocation.environment.get(name).is_none();
    names.filter(is_unset).map(str::to_owned).collect()
}

/// A run's command, without the values that it gives to secrets.
pub(in crate::inventory) fn hide_secrets(run: &Run<'_>) -> String {
    let exported = run.steps.iter().flat_map(|step| step.invocation.environment.iter());
    let assigned = run.assignments.iter().map(|it| (it.name.as_str(), it.value.text.as_str()));
    let secrets = exported.chain(assigned).filter(|(name, _)| is_secret_name(name));
    let parts =
        secrets.flat_map(|(_, value)| value.split(Arg::UNKNOWN)).filter(|it| !it.is_empty());
    parts.fold(run.call.script.to_string(), |command, secret| command.replace(secret, "***"))
}
