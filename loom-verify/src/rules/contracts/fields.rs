//! Which stages have contracts, and what their keys must hold.

use std::collections::HashSet;

use super::{contracts, standard_stages, with_contract};
use crate::analysis::Analysis;
use crate::edit::{self, NewValue};
use crate::plan::{StageType, path_fault};
use crate::repo::paths;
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
    fixable: true,
    summary: "Contracts on a stage that is not a standard one",
    explanation: "Only a standard stage has a contract session, and loom refuses contracts \
        elsewhere. Without `stage_type`, loom takes the type from a word in the id or the name, and \
        the fix writes it out.",
    bad: Example::stage(
        "name: Acknowledge payments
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
            let draft = findings
                .refuse(key, fault)
                .help("move them to a standard stage, or write `stage_type: standard`");
            if stage.stage_type.is_none() {
                let standard = NewValue::text(StageType::Standard.as_str());
                let edit = edit::add_entry(plan, &stage.node, "stage_type", &standard);
                draft
                    .related(
                        plan.file.place(stage.span()),
                        "loom takes the type from its id or its name",
                    )
                    .unsafe_fix("Add `stage_type: standard`", edit);
            }
        }
    }
}

pub(super) const INVALID_CONTRACT_ID: Rule = Rule {
    id: "invalid-contract-id",
    fixable: true,
    summary: "A contract's id is malformed or repeated",
    explanation: "An id has lower-case letters, digits and dashes, does not start with a dash, and \
        is unique in its stage.",
    bad: with_contract!("id: Rounds_Half_Up", "file: tax_test.go"),
    good: with_contract!("id: rounds-half-up", "file: tax_test.go"),
    check: invalid_contract_id,
    ..Rule::ERROR
};

fn invalid_contract_id(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in standard_stages(analysis.plan) {
        let mut seen: HashSet<&str> = HashSet::new();
        for id in stage.contracts.iter().flat_map(|contract| &contract.id) {
            if !is_well_formed(id) {
                let slug = slug(id);
                let edit = edit::rewrite(id, &slug).filter(|_| is_well_formed(&slug));
                findings
                    .refuse(id.span, "this contract id is malformed")
                    .help("use lower-case letters, digits and dashes, and start with no dash")
                    .safe_fix(format!("Change to `{slug}`"), edit);
            } else if !seen.insert(id) {
                findings
                    .refuse(id.span, format!("the stage already has a contract `{id}`"))
                    .help("give each contract an id of its own");
            }
        }
    }
}

fn is_well_formed(id: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    !id.is_empty() && !id.starts_with('-') && id.bytes().all(is_allowed)
}

fn slug(id: &str) -> String {
    let words = id.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<&str>>().join("-").to_lowercase()
}

pub(super) const BLANK_CONTRACT_FIELD: Rule = Rule {
    id: "blank-contract-field",
    summary: "A contract's `file`, `test`, `scenario` or `rejects` is blank",
    explanation: "loom refuses the plan. Up to 1.3, loom also needs `test`; its main branch lets that be left out.",
    bad: with_contract!("id: rounds-half-up", "file: \"\""),
    good: with_contract!("id: rounds-half-up", "file: tax_test.go"),
    check: blank_contract_field,
    ..Rule::ERROR
};

fn blank_contract_field(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, contract) in contracts(analysis.plan) {
        findings.refuse_blank([
            ("file", &contract.file),
            ("test", &contract.test),
            ("scenario", &contract.scenario),
            ("rejects", &contract.rejects),
        ]);
    }
}

pub(super) const INVALID_CONTRACT_CWD: Rule = Rule {
    id: "invalid-contract-cwd",
    summary: "A contract's `cwd` does not hold its file",
    explanation: "`cwd` starts at the top of the repository, while `file` starts at the stage's \
        `working_dir`. loom refuses a `cwd` that is blank, absolute, goes through `..` or lies \
        beside the file.",
    bad: with_contract!("id: rounds-half-up", "file: api/tax_test.go", "cwd: ui"),
    good: with_contract!("id: rounds-half-up", "file: api/tax_test.go", "cwd: api"),
    check: invalid_contract_cwd,
    ..Rule::ERROR
};

fn invalid_contract_cwd(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    for (stage, contract) in contracts(analysis.plan) {
        let Some(cwd) = &contract.cwd else { continue };
        let file = contract.file.as_ref().filter(|file| path_fault(file).is_none());
        let file = file.map(|file| analysis.path_in(stage, file));
        let apart = file.filter(|file| !file.starts_with(paths::join(repo.top(), cwd.as_str())));
        let fault = match (path_fault(cwd), apart) {
            _ if cwd.is_blank() => "is blank".to_owned(),
            (Some(fault), _) => fault.to_owned(),
            (None, Some(file)) => format!("does not hold `{}`", repo.display(&file)),
            (None, None) => continue,
        };
        findings
            .refuse(cwd.span, format!("`cwd` {fault}"))
            .help("name the test's package from the top of the repository, or leave `cwd` out");
    }
}
