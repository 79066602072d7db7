//! A JS dependency's program, called as if it were installed for the user.

use std::path::Path;

use crate::analysis::{Analysis, Command};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::Failure;
use crate::tools::Resource;
use crate::tools::js::supplier;

const PACKAGE: &[(&str, &str)] =
    &[("package.json", r#"{"devDependencies": {"publint": "0.3.0"}}"#)];

pub(super) const TOOL_NOT_ON_PATH: Rule = Rule {
    id: "tool-not-on-path",
    summary: "A check calls a JS dependency's program by its bare name",
    explanation: "Only a package manager puts `node_modules/.bin` on PATH. loom runs a check with \
        `sh -c`, so it does not find the program, even after an install. The rule is quiet if this \
        machine has the program on its PATH, or if the plan changes PATH.",
    bad: Example::stage("acceptance: [publint]").with_files(PACKAGE),
    good: Example::stage("acceptance: [node_modules/.bin/publint]").with_files(PACKAGE),
    check: tool_not_on_path,
    ..Rule::WARNING
};

fn tool_not_on_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.repo.root().is_none() {
        return;
    }
    let commands = analysis.commands().filter(is_looked_up_on_path);
    for commands in grouped(commands, |it| (it.program().to_owned(), it.invocation.folder.clone()))
    {
        let (program, folder) = (commands[0].program(), commands[0].invocation.folder.as_deref());
        let declares = |package: &Path| {
            analysis.repo.package_json(package).is_some_and(|it| supplier(&it, program).is_some())
        };
        if !folder.is_some_and(|folder| analysis.repo.upwards(folder).any(declares))
            || analysis.provisioned.has(&Resource::Tool(program.to_owned()))
            || analysis.repo.is_on_path(program)
        {
            continue;
        }
        for command in &commands {
            let message =
                format!("`sh` will not find `{program}`: `node_modules/.bin` is not on PATH");
            findings
                .add(command.invocation.argv[0].place.span, message)
                .help(format!("call it by its path, as in `node_modules/.bin/{program}`"))
                .stages(command.run.stage);
        }
    }
}

fn is_looked_up_on_path(command: &Command<'_>) -> bool {
    let invocation = command.invocation;
    invocation.argv[0].known().is_some_and(|word| !word.contains('/'))
        && invocation.wrapper.is_none()
        && invocation.failure != Failure::Excused
        && invocation.probes.is_empty()
        && invocation.environment.get("PATH").is_none()
}
