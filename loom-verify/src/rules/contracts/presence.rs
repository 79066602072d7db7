//! Which stages have contracts.

use super::{standard_stages, with_contract};
use crate::analysis::Analysis;
use crate::plan::StageType;
use crate::rules::{Example, Findings, Rule};

const ONE_CONTRACT: Example = with_contract!("id: rounds-half-up", "file: tax_test.go");

pub(super) const CONTRACT_REQUIRED: Rule = Rule {
    id: "contract-required",
    summary: "A standard stage of a version 2 plan has no contract",
    explanation: "A contract is a test that loom has written and frozen before the work starts. \
        Version 2 refuses a standard stage without one.",
    bad: Example::stage("contracts: []"),
    good: ONE_CONTRACT,
    check: contract_required,
    ..Rule::ERROR
};

fn contract_required(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in standard_stages(plan) {
        if stage.contracts.is_empty() && !plan.is_damaged(stage.node.span) {
            let span = stage.contracts.key().unwrap_or(stage.span());
            findings.refuse(span, format!("`{}` has no contract", stage.label)).help(
                "add to `contracts` a test's `id`, its `file`, the `scenario` that it sets up and \
                 the wrong implementation that it `rejects`",
            );
        }
    }
}

pub(super) const CONTRACT_NOT_ALLOWED: Rule = Rule {
    id: "contract-not-allowed",
    summary: "Contracts on a stage that is not a standard one",
    explanation: "Only a standard stage has a contract session, and loom refuses contracts \
        elsewhere.",
    bad: Example::stage(
        "stage_type: integration-verify
contracts:
  - {id: pays, file: pay_test.go, scenario: a valid card, rejects: charging twice}",
    ),
    good: ONE_CONTRACT,
    check: contract_not_allowed,
    ..Rule::ERROR
};

fn contract_not_allowed(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in plan.stages.iter().filter(|stage| stage.kind != StageType::Standard) {
        let has_some = !stage.contracts.is_empty() && !plan.is_version_1();
        if let Some(key) = stage.contracts.key().filter(|_| has_some) {
            let fault = format!("{} stages take no contracts", stage.kind.as_str());
            findings
                .refuse(key, fault)
                .help("move them to a standard stage, or write `stage_type: standard`");
        }
    }
}
