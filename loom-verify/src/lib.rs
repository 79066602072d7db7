//! Finds what will stop a loom plan's stages, before the plan runs.
//!
//! The verifier reads a plan and its repository. It runs none of their commands and uses no
//! network.
//!
//! ```
//! use loom_verify::{Config, Repo, SourceFile, verify};
//!
//! let plan = SourceFile::new(
//!     "PLAN-shop.yaml",
//!     "loom:
//!        version: 2
//!        stages:
//!          - {id: api, name: API, working_dir: ., acceptance: [go mod download]}",
//! );
//! let report = verify(&plan, &Repo::none(), &Config::default());
//!
//! let gap = report.findings.iter().find(|it| it.rule.id() == "registry-unreachable").unwrap();
//! assert_eq!(&plan.text()[gap.span.range()], "go mod download");
//! assert_eq!(gap.hosts, ["proxy.golang.org"]);
//! assert_eq!(gap.stages, ["api"]);
//! ```

mod address;
mod analysis;
mod autofix;
mod config;
mod configure;
mod credentials;
mod discovery;
mod document;
mod edit;
#[doc(hidden)]
pub mod ide;
pub mod inventory;
#[doc(hidden)]
pub mod loom;

mod plan;

mod recent;
mod repo;
mod rules;
mod scaffold;
mod severity;
mod shell;
mod source;
mod stage_graph;
#[cfg(test)]
mod testing;
mod tools;
#[doc(hidden)]
pub mod verdict;
mod verify;
mod wording;

pub use autofix::{Fixed, fix, fix_where};
pub use config::Config;
pub use configure::ConfigError;
pub use credentials::mask_credentials;
pub use discovery::{PLANS_FOLDER, find_plans, find_unfinished_plans, read_unfinished_plan};
pub use document::{MaskedText, is_plan};
pub use edit::{Edit, Fix, Safety};
pub use loom::Target;
pub use plan::schema::json_schema;
pub use repo::Repo;
pub use rules::{Finding, Related, Report, Rule};
pub use scaffold::{Scaffold, TitleError};
pub use severity::Severity;
pub use source::{Place, Position, SourceFile, Span};
pub use stage_graph::{StageGraph, StageNode};
pub use tools::Registries;
pub use verify::verify;
