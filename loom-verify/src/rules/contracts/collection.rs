use std::collections::HashSet;

use super::{contracts, with_contract};
use crate::analysis::Analysis;
use crate::plan::Str;
use crate::rules::draft::Draft;
use crate::rules::{Findings, Rule};
use crate::tools::cargo::module_paths;
use crate::{Severity, edit};

const CRATE: &[(&str, &str)] =
    &[("Cargo.toml", "[package]\nname = \"shop\"\n"), ("src/lib.rs", "")];

pub(super) const RUST_CONTRACT_UNCOLLECTABLE: Rule = Rule {
    id: "rust-contract-uncollectable",
    rests_on_working_dir: true,
    fixable: true,
    summary: "cargo would never find a Rust contract's test under its name",
    explanation: "`test` must start with the file's module path in a library, binary or test \
        target. Targets with `test = false`, `harness = false` or `required-features` do not \
        count. A missing `mod` line is fine. In a stage with dependencies this is a warning, as \
        an earlier stage may change the crate.",
    bad: with_contract!("id: rounds-half-up", "file: src/tax/spec.rs", "test: vat::rounds")
        .with_files(CRATE),
    good: with_contract!("id: rounds-half-up", "file: src/tax/spec.rs", "test: tax::spec::rounds")
        .with_files(CRATE),
    check: rust_contract_uncollectable,
    ..Rule::ERROR
};

fn rust_contract_uncollectable(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let mut seen = HashSet::new();
    for (stage, contract) in contracts(plan).filter(|_| !plan.has_started()) {
        let (Some(file), Some(test)) = (&contract.file, &contract.test) else { continue };
        if !file.ends_with(".rs") || test.is_blank() || repo.root().is_none() {
            continue;
        }
        // The contracts in one file share its faults.
        let mut is_first = || seen.insert((stage.index, file.as_str()));
        let draft = match module_paths(repo, &analysis.path_in(stage, file)).as_deref() {
            None | Some([]) if !is_first() => continue,
            None => findings
                .add(file.span, "no Cargo package holds this file, so its test cannot run")
                .help("create the package in an earlier stage, or correct the path"),
            Some([]) => findings
                .add(file.span, "no target that `cargo test` runs can include this file")
                .help("put the test in a new file directly under the package's `tests/`"),
            Some(modules) if modules.iter().any(|it| test.starts_with(it.as_str())) => continue,
            Some([module, ..]) => report_name(test, module, findings),
        };
        if !stage.dependencies.is_empty() {
            draft.severity(Severity::Warning);
        }
    }
}

fn report_name<'f>(test: &Str, module: &str, findings: &'f mut Findings) -> &'f mut Draft {
    let name = format!("{module}{}", test.rsplit("::").next().unwrap_or_default());
    findings
        .add(test.span, format!("this selects no test: those in the file start with `{module}`"))
        .help(format!("write `{name}`"))
        .unsafe_edit(format!("Change to `{name}`"), edit::rewrite(test, &name))
}
