//! What only a person can put on the host: system packages and advisory databases.

use super::{has_option, is_any_of};
use crate::analysis::{Run, Step};
use crate::inventory::need::{Kind, Need, Status};
use crate::inventory::visit::Visit;
use crate::repo::is_in_home;
use crate::shell::{Grammar, Invocation};

const INSTALLERS: &str = "apt install, apt-get install, apk add, brew install, conda install, \
    dnf install, mamba install, micromamba install, port install, snap install, yum install, \
    zypper install";
const INSTALLER: Grammar =
    Grammar::new(&["-c", "--channel", "-n", "--name", "-o", "-p", "--prefix", "-t", "--virtual"]);
/// An audit, the options that keep it from fetching, and its database under the home folder.
const OFFLINE_AUDITS: [(&str, &[&str], &str); 2] = [
    ("cargo audit", &["--no-fetch", "-n"], ".cargo/advisory-db"),
    ("cargo deny check", &["--disable-fetch", "-d"], ".cargo/advisory-dbs"),
];

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let package = |name: &String| {
        let need =
            visit.need(Kind::HostTool, name, Status::NeedsPerson, "installs a system package");
        need.asking(format!("Who installs the system package `{name}` where loom runs?"))
    };
    let packages = system_packages(&step.invocation);
    packages.iter().map(package).chain(advisory_database(visit, &step.invocation)).collect()
}

/// As they are written, so that no variable's value is shown.
fn system_packages(invocation: &Invocation) -> Vec<String> {
    let installs_browser_libraries = is_any_of(invocation, "playwright install-deps")
        || (is_any_of(invocation, "playwright install")
            && has_option(invocation, &["--with-deps"]));
    let skipped = match invocation.program() {
        _ if installs_browser_libraries => return vec!["playwright-deps".to_owned()],
        Some("pacman") if has_option(invocation, &["-S", "-Sy", "-Syu"]) => 0,
        _ if is_any_of(invocation, INSTALLERS) => 1,
        _ => return Vec::new(),
    };
    let operands = INSTALLER.read(invocation.args()).operands;
    operands.iter().skip(skipped).map(|name| name.place.text().to_owned()).collect()
}

fn advisory_database(visit: &Visit<'_>, invocation: &Invocation) -> Option<Need> {
    let (_, _, folder) = OFFLINE_AUDITS
        .iter()
        .find(|(form, offline, _)| is_any_of(invocation, form) && has_option(invocation, offline))
        .filter(|_| !has_option(invocation, &["--db"]))?;
    let name = format!("~/{folder}");
    let need = visit.need(
        Kind::Path,
        &name,
        Status::Allowed,
        "reads the host's copy of the advisory database",
    );
    let question =
        format!("`{name}` is not here. Who fetches the advisory database where loom runs?");
    Some(if is_in_home(folder) { need } else { need.asking(question) })
}
