//! Verifies a case's plan, and holds the report against what the case expects.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use loom_verify::inventory::Inventory;
use loom_verify::{Config, Finding, Repo, Report, Rule, Safety, SourceFile};

use crate::case::{Case, Expectation, PLAN};
use crate::testing::with_hosts;

const GAP_RULES: [&str; 6] = [
    "registry-unreachable", "registry-cold-cache", "network-unreachable", "hook-needs-registry",
    "js-package-unprovisioned", "tool-not-provisioned",
];

/// What is wrong with the report on the repository at `root`, if anything is.
pub(crate) fn judge(case: &Case, root: &Path) -> Result<(), String> {
    let (plan, repo) = (SourceFile::read(root.join(PLAN)), Repo::open(root));
    let (config, safety) = settings(&case.args, &repo);
    let report = match safety {
        Some(safety) => loom_verify::fix(&plan, &repo, &config, safety).report,
        None => loom_verify::verify(&plan, &repo, &config),
    };
    let mut faults = mismatches(case, &report);
    faults.extend(disagreements(&plan, &repo, &config));
    let plan = report.file.text();
    for (texts, wanted) in [(&case.has, 1), (&case.lacks, 0)] {
        for text in texts {
            let count = plan.matches(&with_hosts(text)).count();
            faults.extend((count != wanted).then(|| format!("{text:?} stands {count} times")));
        }
    }
    for finding in &report.findings {
        let is_said = |text: &&String| said(finding).any(|it| it.contains(&with_hosts(text)));
        let texts = case.unsaid.iter().filter(is_said);
        faults.extend(texts.map(|text| format!("{} says {text:?}", finding.rule.id())));
    }
    if faults.is_empty() {
        return Ok(());
    }
    let findings: String = report.findings.iter().map(|it| describe(it, &report)).collect();
    Err(format!("{}\n\nAll findings:\n{findings}\n{plan}", faults.join("\n")))
}

/// The config, and how safe a fix must be if any is to be made.
fn settings(args: &[String], repo: &Repo) -> (Config, Option<Safety>) {
    let mut config = Config::load(repo).unwrap();
    let (mut fixes, mut safety) = (false, Safety::Safe);
    let mut args = args.iter().map(String::as_str);
    while let Some(flag) = args.next() {
        let mut values = || args.next().unwrap().split(',').collect::<Vec<_>>();
        match flag {
            "--target" => config.set_target(values()[0].parse().unwrap()),
            "--select" => config.select(&values()).unwrap(),
            "--ignore" => config.ignore(&values()).unwrap(),
            "--fix" => fixes = true,
            "--unsafe-fixes" => safety = Safety::Unsafe,
            _ => panic!("a case cannot take `{flag}`"),
        }
    }
    (config, fixes.then_some(safety))
}

/// The hosts and provision entries that a gap's fix adds, and that the inventory's block lacks.
fn disagreements(plan: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Vec<String> {
    let blocks = Inventory::of(plan, repo, config).blocks;
    let is_remedy = |it: &Finding| GAP_RULES.contains(&it.rule.id());
    let findings = loom_verify::verify(plan, repo, config).findings;
    let titles =
        findings.iter().filter(|it| is_remedy(it)).filter_map(|it| Some(&it.fix.as_ref()?.title));
    let added = titles.flat_map(|title| match title.strip_prefix("Allow ") {
        Some(hosts) => hosts.split(", ").collect(),
        None => Vec::from_iter(title.split('`').nth(3)),
    });
    let lacking = added.filter(|it| !blocks.contains(it));
    lacking.map(|it| format!("`--fix` adds {it:?}, and the inventory says:\n{blocks}")).collect()
}

fn mismatches(case: &Case, report: &Report) -> Vec<String> {
    let expected = case.expect.iter().flat_map(|it| it.rule.split('|'));
    let listed = case.watch.iter().flatten().map(String::as_str);
    let watched: BTreeSet<&str> = listed.chain(expected).collect();
    let mut faults = Vec::new();
    // A mistyped rule would leave a quiet case with nothing to check.
    if !watched.is_empty() && watched.iter().all(|id| Rule::find(id).is_none()) {
        faults.push(format!("none of {watched:?} is a rule"));
    }
    for finding in report.findings.iter().filter(|it| watched.contains(it.rule.id())) {
        if !case.expect.iter().any(|wanted| wanted.is_met_by(finding, report)) {
            faults.push(format!("unexpected: {}", describe(finding, report).trim_end()));
        }
    }
    for (wanted, number) in case.expect.iter().zip(1..) {
        let count = report.findings.iter().filter(|it| wanted.is_met_by(it, report)).count();
        if count != 1 {
            faults.push(format!("{count} findings meet expectation {number} ({})", wanted.rule));
        }
    }
    faults
}

impl Expectation {
    fn is_met_by(&self, finding: &Finding, report: &Report) -> bool {
        let marked = &report.file.text()[finding.span.range()];
        let set = |items: &[String]| items.iter().map(|it| with_hosts(it)).collect::<BTreeSet<_>>();
        let advice = format!("{}\n{}", finding.message, finding.help.as_deref().unwrap_or(""));
        let paths = || finding.related.iter().map(|it| it.place.file.path().to_string_lossy());
        self.rule.split('|').any(|id| id == finding.rule.id())
            && !marked.contains("```")
            && self.severity.iter().all(|severity| severity == finding.severity.as_str())
            && self.at.iter().all(|start| marked.starts_with(&with_hosts(start)))
            && self.says.iter().all(|part| advice.contains(&with_hosts(part)))
            && self.hosts.iter().all(|hosts| set(hosts) == set(&finding.hosts))
            && self.stages.iter().all(|stages| set(stages) == set(&finding.stages))
            && self.via.iter().all(|end| paths().any(|path| path.ends_with(end)))
            && self.fix.iter().all(|safety| safety == fix_safety(finding))
    }
}

fn fix_safety(finding: &Finding) -> &'static str {
    match &finding.fix {
        Some(fix) if fix.safety == Safety::Safe => "safe",
        Some(_) => "unsafe",
        None => "none",
    }
}

fn said(finding: &Finding) -> impl Iterator<Item = &String> {
    let labels = finding.related.iter().map(|related| &related.message);
    let title = finding.fix.iter().map(|fix| &fix.title);
    [&finding.message].into_iter().chain(&finding.help).chain(labels).chain(title)
}

fn describe(finding: &Finding, report: &Report) -> String {
    let Finding { rule, severity, stages, hosts, .. } = finding;
    let marked = &report.file.text()[finding.span.range()];
    let via: Vec<_> = finding.related.iter().map(|it| it.place.file.path()).collect();
    let said: String = said(finding).map(|text| format!("    {text}\n")).collect();
    let fix = fix_safety(finding);
    format!(
        "{severity}[{rule:?}] at {marked:?}, stages {stages:?}, hosts {hosts:?}, via {via:?}, \
         fix {fix}\n{said}"
    )
}
