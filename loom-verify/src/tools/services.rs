//! Programs that need what only a person can give: a login, a daemon, or the host's packages.

use super::{CommandLine, Context, Fetcher, Grammar, ToolNeed, boxed};
use crate::repo::Reader;
use crate::shell::Invocation;

/// Each login, with the commands that use it.
const LOGINS: &[(&str, &[&str])] = &[
    ("aws", &["aws", "cdk deploy", "sam deploy"]),
    ("az", &["az"]),
    ("docker", &["docker push", "docker login"]),
    ("firebase", &["firebase deploy"]),
    ("fly", &["fly", "flyctl"]),
    ("gcloud", &["gcloud", "gsutil", "bq"]),
    ("glab", &["glab"]),
    ("heroku", &["heroku"]),
    (
        "kubectl",
        &[
            "kubectl apply", "kubectl get", "kubectl exec", "kubectl rollout", "helm install",
            "helm upgrade",
        ],
    ),
    ("netlify", &["netlify deploy"]),
    ("op", &["op"]),
    ("pulumi", &["pulumi up", "pulumi preview"]),
    ("pypi", &["twine upload"]),
    ("ssh", &["ssh", "scp", "sftp"]),
    ("terraform", &["terraform apply", "terraform plan", "tofu apply", "tofu plan"]),
    ("vault", &["vault"]),
    ("vercel", &["vercel"]),
    ("wrangler", &["wrangler deploy"]),
];
const INSTALLERS: &[&str] = &[
    "apt install", "apt-get install", "apk add", "brew install", "conda install", "dnf install",
    "mamba install", "micromamba install", "port install", "snap install", "yum install",
    "zypper install",
];
const INSTALLER: Grammar =
    Grammar::new(&["-c", "--channel", "-n", "--name", "-o", "-p", "--prefix", "-t", "--virtual"]);
/// How a description adds a system package, as a regular expression.
pub(crate) const ADDING_IN_PROSE: &str = "(?:apt|apt-get|brew|dnf) install|apk add";

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let is_service =
        matches!(invocation.program()?, "docker" | "docker-compose" | "tmux" | "pacman")
            || is_any_of(invocation, INSTALLERS)
            || login(invocation).is_some();
    is_service.then(|| boxed(Fetcher(needs)))?
}

fn needs(cx: &Context<'_>) -> Vec<ToolNeed> {
    let invocation = cx.invocation;
    let packages = system_packages(invocation).into_iter().map(ToolNeed::SystemPackage);
    let daemon = daemon(invocation).map(ToolNeed::Ungrantable);
    packages.chain(login(invocation).map(ToolNeed::Login)).chain(daemon).collect()
}

fn login(invocation: &Invocation) -> Option<&'static str> {
    let (name, _) = LOGINS.iter().find(|(_, forms)| is_any_of(invocation, forms))?;
    (!invocation.args().iter().any(|arg| arg.is_any(&["version", "--dry-run"]))).then_some(name)
}

fn daemon(invocation: &Invocation) -> Option<&'static str> {
    let words: Vec<&str> = invocation.args().iter().take(2).map(|arg| arg.text.as_str()).collect();
    match (invocation.program()?, words.as_slice()) {
        (_, ["-v"]) | ("docker", ["compose" | "buildx", "version"] | ["compose", "config"]) => None,
        ("docker" | "docker-compose", _) => Some("docker's daemon"),
        ("tmux", _) => Some("a tmux server"),
        _ => None,
    }
}

/// As they are written, so that no variable's value is shown.
fn system_packages(invocation: &Invocation) -> Vec<String> {
    let options = INSTALLER.read(invocation.args());
    let skipped = match invocation.program() {
        Some("pacman") if options.has(&["-S"]) => 0,
        _ if is_any_of(invocation, INSTALLERS) => 1,
        _ => return Vec::new(),
    };
    options.operands.iter().skip(skipped).map(|name| name.place.text().to_owned()).collect()
}

/// Whether the invocation is one of `forms`: a program, and the subcommand that it starts with.
fn is_any_of(invocation: &Invocation, forms: &[&str]) -> bool {
    let subcommand = || invocation.args().iter().find(|arg| !arg.text.starts_with('-'));
    let mut rests = forms.iter().filter_map(|form| form.strip_prefix(invocation.program()?));
    rests.any(|rest| {
        rest.is_empty()
            || rest
                .strip_prefix(' ')
                .is_some_and(|name| subcommand().is_some_and(|it| it.is_any(&[name])))
    })
}
