//! Real repositories, and runs of the real binaries in them.

mod run;
mod sandbox;

pub(crate) use run::Run;
pub(crate) use sandbox::Sandbox;

pub(crate) const LOOM_PLAN: &str = env!("CARGO_BIN_EXE_loom-plan");
pub(crate) const LOOM: &str = env!("CARGO_BIN_EXE_loom");
pub(crate) const PLAN: &str = "doc/plans/PLAN-shop.md";

/// A Markdown plan around `yaml`, whose first line is line 5.
pub(crate) fn markdown(yaml: &str) -> String {
    format!(
        "# Plan: Shop\n\n<!-- loom METADATA -->\n```yaml\n{yaml}\n```\n<!-- END loom METADATA -->\n"
    )
}

/// A plan whose one stage, `api`, has this acceptance entry on line 12, from column 11.
pub(crate) fn plan_running(entry: &str) -> String {
    markdown(&format!(
        "loom:
  version: 2
  stages:
    - id: api
      name: API
      working_dir: .
      acceptance:
        - {entry}"
    ))
}

/// A config that leaves out the rules about a plan's shape, so that a plan can be a few lines long.
pub(crate) const ENVIRONMENT_ONLY: (&str, &str) =
    ("loom-plan.toml", "select = ['network', 'hooks', 'meta']\n");

/// A repository with `files`, [`ENVIRONMENT_ONLY`] and the plan of [`plan_running`].
pub(crate) fn shop(entry: &str, files: &[(&str, &str)]) -> Sandbox {
    Sandbox::repo(&[&[(PLAN, &*plan_running(entry)), ENVIRONMENT_ONLY], files].concat())
}
