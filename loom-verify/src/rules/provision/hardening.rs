//! The form that the newest loom demands of an install.

use super::WEB_PACKAGE;
use crate::analysis::{Analysis, Phase, Run};
use crate::fix::{self, Fix};
use crate::needs::{NPMRC_GUARD, Recipe, hardening};
use crate::repo::js::Manager;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Invocation;
use crate::wording::all_of;
use crate::{Severity, Target};

pub(super) const UNHARDENED_INSTALL: Rule = Rule {
    id: "unhardened-install",
    fixable: true,
    summary: "A provision entry installs without the safeguards that the newest loom demands",
    explanation: "Entries run with the network open, on files that a stage may have edited. The newest \
        loom refuses an install that could run their code: it wants certain options, each exactly once, \
        and for JS a leading guard against `.npmrc` with only `&&` and no `cd` after it. Under the \
        `sandbox` target this is a hint.",
    bad: Example::plan("provision:\n  - {working_dir: web, command: npm ci}").with_files(WEB_PACKAGE).confined(),
    good: Example::plan(
        "provision:\n  - working_dir: web\n    command: test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts",
    )
    .with_files(WEB_PACKAGE)
    .confined(),
    check: unhardened_install,
    ..Rule::ERROR
};

/// Wrappers that loom's own reading of a command sees through.
const SEEN_THROUGH: [&str; 7] = ["env", "timeout", "command", "exec", "nohup", "builtin", "time"];

/// A command that loom takes for an install.
struct Suspect<'a> {
    invocation: &'a Invocation,
    manager: Option<Manager>,
    /// The options that are absent, repeated or undone.
    wanting: Vec<&'static str>,
    lacks_guard: bool,
}

fn unhardened_install(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_confined = analysis.target == Target::Confined;
    for run in analysis.runs().iter().filter(|run| run.phase == Phase::Provision) {
        for step in run.steps.iter().filter(|step| step.invocation.trail.is_empty()) {
            let Some(suspect) = Suspect::of(run, &step.invocation) else { continue };
            let (invocation, span) = (suspect.invocation, step.invocation.place.span);
            let is_refused = is_confined && suspect.is_seen_by_loom(run);
            if step.installs().next().is_none() {
                if is_refused {
                    let message = format!(
                        "loom takes `{}` for an install, and refuses the plan",
                        invocation.shown()
                    );
                    findings
                        .add(span, message)
                        .help("put `--` before the word that it mistakes, or rename the script");
                }
                continue;
            }
            let who = if is_refused {
                "loom refuses"
            } else if is_confined {
                "a stage could run its own code through"
            } else {
                "the newest loom would refuse"
            };
            let draft = findings.add(
                span,
                format!("{who} `{}` without {}", invocation.shown(), suspect.shortcomings()),
            );
            draft.severity(match (is_refused, is_confined) {
                (true, _) => Severity::Error,
                (false, true) => Severity::Warning,
                (false, false) => Severity::Hint,
            });
            let package = suspect.manager.and(invocation.folder.as_deref());
            match package
                .and_then(|it| Recipe::for_package(analysis.repo, it, analysis.target).caveat)
            {
                Some(caveat) => draft.help(caveat),
                None => draft.help(suspect.advice()).fix(suspect.fix(run, is_confined)),
            };
        }
    }
}

impl<'a> Suspect<'a> {
    /// loom looks for a trigger word anywhere before `--`.
    fn of(run: &Run<'_>, invocation: &'a Invocation) -> Option<Self> {
        let all: Vec<&str> = invocation.args().iter().map(|arg| arg.text.as_str()).collect();
        let (words, passed_on) =
            all.split_at(all.iter().position(|word| *word == "--").unwrap_or(all.len()));
        let has = |triggers: &[&str]| words.iter().any(|word| triggers.contains(word));
        let manager = Manager::named(invocation.program()?);
        let is_install = match manager {
            Some(Manager::Npm) => has(&["ci", "install", "i"]),
            Some(Manager::Bun | Manager::Pnpm) => has(&["install", "i"]),
            Some(Manager::Yarn) => {
                has(&["install"]) || words.iter().all(|word| word.starts_with('-'))
            }
            None => invocation.program() == Some("uv") && has(&["sync"]),
        };
        let required = manager.map_or(&["--no-install-project"][..], hardening);
        let wanting: Vec<&str> =
            required.iter().copied().filter(|it| !is_given_once(it, words, passed_on)).collect();
        let lacks_guard = manager.is_some() && !is_guarded(run);
        (is_install && (lacks_guard || !wanting.is_empty())).then_some(Self {
            invocation,
            manager,
            wanting,
            lacks_guard,
        })
    }

    fn is_seen_by_loom(&self, run: &Run<'_>) -> bool {
        let wrapper =
            |invocation: &&Invocation| Some(&run.steps.get(invocation.wrapper?)?.invocation);
        let mut wrappers = std::iter::successors(Some(self.invocation), wrapper).skip(1);
        wrappers.all(|it| {
            it.program().is_some_and(|name| SEEN_THROUGH.contains(&name) || name.ends_with("sh"))
        })
    }

    fn shortcomings(&self) -> String {
        match (self.wanting.is_empty(), self.lacks_guard) {
            (true, _) => "the `.npmrc` guard".to_owned(),
            (false, true) => format!("the `.npmrc` guard and {}", all_of(&self.wanting)),
            (false, false) => all_of(&self.wanting),
        }
    }

    fn advice(&self) -> String {
        let guard = format!(
            "start the entry with `{NPMRC_GUARD} &&`, join it only with `&&`, and use `working_dir` for `cd`"
        );
        let options = format!("give {} exactly once", all_of(&self.wanting));
        let parts =
            [(!self.wanting.is_empty()).then_some(options), self.lacks_guard.then_some(guard)];
        parts.into_iter().flatten().collect::<Vec<String>>().join("; ")
    }

    /// Skipping install scripts is a change of meaning, unless loom leaves no choice.
    fn fix(&self, run: &Run<'_>, is_confined: bool) -> Option<Fix> {
        let command = run.command?;
        let (before, after) =
            command.split_at(command.offset_of(self.invocation.argv.last()?.place.span.end)?);
        let mentions = |option: &&str| {
            let name = option.trim_start_matches('-').split('=').next().unwrap_or_default();
            self.invocation
                .args()
                .iter()
                .any(|arg| arg.text.contains(name) || arg.text.as_str() == "--")
        };
        if self.wanting.iter().any(mentions) || (self.lacks_guard && !can_be_guarded(run)) {
            return None;
        }
        let guard = if self.lacks_guard { format!("{NPMRC_GUARD} && ") } else { String::new() };
        let options: String = self.wanting.iter().flat_map(|option| [" ", option]).collect();
        let hardened = [&guard, before, &options, after].concat();
        let (title, edit) =
            (format!("Provision with `{}`", hardened.trim()), fix::rewrite(command, &hardened)?);
        Some(if is_confined {
            Fix::safe(title, [edit])
        } else {
            Fix::changing_a_check(title, [edit])
        })
    }
}

/// A value may be attached or be the next word. A switch takes none, and no `--no-` form.
fn is_given_once(option: &str, words: &[&str], passed_on: &[&str]) -> bool {
    let (name, value) =
        option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let negated = format!("--no-{}", name.trim_start_matches('-'));
    let names_it =
        |word: &&str| word.split('=').next().is_some_and(|head| head == name || head == negated);
    let is_right = words.contains(&option)
        || value.is_some_and(|value| words.windows(2).any(|it| it == [name, value]));
    is_right && words.iter().chain(passed_on).copied().filter(names_it).count() == 1
}

fn is_guarded(run: &Run<'_>) -> bool {
    let is_test = |index: usize, operator: &str| {
        let words = run.steps.get(index).into_iter().flat_map(|step| &step.invocation.argv);
        words.map(|word| word.text.as_str()).eq(["test", "!", operator, ".npmrc"])
    };
    [["-e", "-L"], ["-L", "-e"]]
        .iter()
        .any(|[first, second]| is_test(0, first) && is_test(1, second))
        && can_be_guarded(run)
}

fn can_be_guarded(run: &Run<'_>) -> bool {
    let mut own = run
        .steps
        .iter()
        .map(|step| &step.invocation)
        .filter(|invocation| invocation.trail.is_empty());
    run.review.is_chain && !own.any(|it| matches!(it.program(), Some("cd" | "pushd" | "popd")))
}
