//! pip and pipx.

use super::requirements::Requirements;
use crate::needs::setting::Setting;
use crate::needs::{Fetch, Install, Need, Site};
use crate::registries::{Purpose, Registry};
use crate::shell::Grammar;

const PIP: Grammar = Grammar::new(&[
    "-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-i", "--index-url",
    "--extra-index-url", "-f", "--find-links", "-t", "--target", "-d", "--dest", "-w",
    "--wheel-dir", "--prefix", "--root", "--src", "--python", "--platform", "--python-version",
    "--only-binary", "--no-binary", "--cache-dir", "--log", "--proxy", "--timeout", "--retries",
    "--trusted-host", "--cert", "--progress-bar", "--upgrade-strategy", "-C", "--config-settings",
    "--report", "--group",
]);
const PIPX: Grammar =
    Grammar::new(&["-i", "--index-url", "--spec", "--python", "--pip-args", "--suffix"]);

pub(super) fn pip(site: &Site<'_>) -> Vec<Need> {
    let options = site.options(PIP);
    let flag = || options.value(&["-i", "--index-url"]).map(Setting::of_arg);
    match options.operand(0) {
        Some(subcommand @ ("install" | "download" | "wheel")) => {
            let requirements = Requirements::read(site, &options, &options.operands[1..]);
            // A requirements file's index line beats even the flag.
            let fetch = requirements.fetch(
                site,
                &options,
                index(site, requirements.index.clone().or_else(flag)),
            );
            let provides =
                if subcommand == "install" { requirements.assets(site) } else { Vec::new() };
            vec![fetch.into(), Install { provides, ..Install::default() }.into()]
        }
        Some("index") => vec![index(site, flag()).into()],
        Some("list") if options.has(&["-o", "--outdated"]) => {
            vec![index(site, flag()).soft().into()]
        }
        _ => Vec::new(),
    }
}

pub(super) fn pipx(site: &Site<'_>) -> Vec<Need> {
    let top = site.options(PIPX.stopping_at_operand());
    let options = PIPX.stopping_at_operand().read(top.operands.get(1..).unwrap_or_default());
    let fetches =
        matches!(top.operand(0), Some("run" | "install" | "inject" | "upgrade" | "reinstall"));
    let flag = options.value(&["-i", "--index-url"]).map(Setting::of_arg);
    (fetches && !options.has(&["--help", "-h"]))
        .then(|| index(site, flag).into())
        .into_iter()
        .collect()
}

/// A fetch as pip makes it, from `chosen` or else from where pip's variables say.
pub(super) fn index(site: &Site<'_>, chosen: Option<Setting>) -> Fetch {
    if site.variable_is_on("PIP_NO_INDEX") {
        return Registry::Pypi.into();
    }
    let extra = site
        .variable("PIP_EXTRA_INDEX_URL")
        .unwrap_or_default()
        .split_whitespace()
        .map(Setting::of);
    site.fetch_from(
        Registry::Pypi,
        chosen.or_else(|| site.setting(&["PIP_INDEX_URL"])),
        Purpose::Everything,
    )
    .and_from(extra, Purpose::Everything)
}
