use crate::analysis::{Access, Analysis};
use crate::rules::{Example, Findings, Rule};
use crate::tools::Need;

pub(super) const LOOPBACK_PROBE: Rule = Rule {
    id: "loopback-probe",
    summary: "A confined check calls a server on the host",
    explanation: "A confined command has a private loopback on Linux, so it reaches only a server \
        that it starts itself. The rule is quiet when the same command runs another program first.",
    bad: Example::stage("acceptance: [curl -fsS localhost:9000/up]").confined(),
    good: Example::stage("acceptance: [./serve & sleep 1; curl -fsS localhost:9000/up]").confined(),
    check: loopback_probe,
    ..Rule::WARNING
};

/// Programs that cannot be the server.
const BYSTANDERS: [&str; 13] = [
    "[", "cd", "curl", "echo", "env", "export", "seq", "set", "sh", "sleep", "test", "timeout",
    "wget",
];

fn loopback_probe(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs() {
        if !run
            .stage
            .is_some_and(|stage| matches!(analysis.access(stage, run.phase), Access::Closed))
        {
            continue;
        }
        let mut before_any_server = run.steps.iter().take_while(|step| {
            step.invocation.program().is_some_and(|it| BYSTANDERS.contains(&it))
        });
        let probe = before_any_server
            .find(|step| step.needs.iter().any(|need| matches!(need, Need::Loopback)));
        if let Some(step) = probe {
            findings
                .add(
                    step.invocation.origin().span,
                    "a confined check cannot reach a server that runs on the host",
                )
                .help("start the server in the same command")
                .stages(run.stage);
        }
    }
}
