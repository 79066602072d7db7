//! A command's own home and temporary folders.

use super::words::{LintScope, words};
use crate::Fix;
use crate::analysis::{Analysis, Location, PlanCommand, is_temporary};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::tools::Mktemp;

/// The one start of a template that loom accepts.
const TEMPLATE_FOLDER: &str = "${TMPDIR:-/tmp}/";

pub(super) const HOME_FROM_EXPANSION: Rule = Rule {
    id: "home-from-expansion",
    summary: "A command sets `HOME` from a variable or a substitution",
    explanation: "If the expansion comes out empty, the program falls back on the real home folder \
        and may overwrite what is there. loom refuses every such value in `acceptance`, `setup` and \
        `wiring_tests`, even a sound one. Elsewhere this is a warning, for a value that is not known.",
    bad: Example::stage("acceptance: ['HOME=$SCRATCH make check']"),
    good: Example::stage("acceptance: ['HOME=.scratch-home make check']"),
    check: home_from_expansion,
    ..Rule::ERROR
};

fn home_from_expansion(analysis: &Analysis<'_>, findings: &mut Findings) {
    for word in words(analysis).filter(|word| word.sets("HOME") && word.arg.expands_at.is_some()) {
        let message = match word.arg.known() {
            None => "if this value comes out empty, the command works in the real home folder",
            Some(_) if LintScope::Core.includes(word.run) => {
                "loom refuses a `HOME` that comes from an expansion, although this one is sound"
            }
            Some(_) => continue,
        };
        findings
            .add(word.span, message)
            .help("give `HOME` a literal value, or set it in a script of the repository")
            .severity(LintScope::Core.severity(word.run))
            .stages(word.run.stage);
    }
}

pub(super) const BARE_MKTEMP_DIR: Rule = Rule {
    id: "bare-mktemp-dir",
    fixable: true,
    summary: "`mktemp -d` lacks a template under `${TMPDIR:-/tmp}/`",
    explanation: "Without a template, `mktemp` may choose a folder that the sandbox denies. It then \
        prints nothing, and the command goes on with an empty path. In `acceptance`, `setup` and \
        `wiring_tests` loom accepts only a template that starts with exactly `${TMPDIR:-/tmp}/`. \
        Elsewhere this is a warning, and any template outside `/tmp` will do.",
    bad: Example::stage("acceptance: ['d=$(mktemp -d) && make OUT=\"$d\"']"),
    good: Example::stage(
        "acceptance: ['d=$(mktemp -d \"${TMPDIR:-/tmp}/out.XXXXXX\") && make OUT=\"$d\"']",
    ),
    check: bare_mktemp_dir,
    ..Rule::ERROR
};

fn bare_mktemp_dir(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands() {
        let Some(mktemp) = refused_mktemp(&command) else { continue };
        let folder = mktemp.parent.as_ref().or(mktemp.template.as_ref());
        let is_sound =
            folder.is_some_and(|it| !is_temporary(it.literal_start())) && !mktemp.picks_parent;
        let message = match is_sound {
            false => "`mktemp` may choose a folder that the sandbox denies, and then print nothing",
            true if LintScope::Core.includes(command.run) => {
                "loom refuses this form of `mktemp -d`, although it is sound"
            }
            true => continue,
        };
        findings
            .add(command.span(), message)
            .help(format!("write `mktemp -d \"{TEMPLATE_FOLDER}name.XXXXXX\"`"))
            .severity(LintScope::Core.severity(command.run))
            .stages(command.run.stage)
            .fix(template_fix(&command, &mktemp));
    }
}

/// A `mktemp -d` that lacks the template which loom accepts.
pub(super) fn refused_mktemp(command: &PlanCommand<'_>) -> Option<Mktemp> {
    let is_accepted =
        |arg: &Arg| arg.place.text().replace(['"', '\\'], "").starts_with(TEMPLATE_FOLDER);
    Mktemp::of_folder(command.invocation).filter(|_| !command.own_args.iter().any(is_accepted))
}

fn template_fix(command: &PlanCommand<'_>, mktemp: &Mktemp) -> Option<Fix> {
    let span = command.own_args.first()?.place.span.cover(command.own_args.last()?.place.span);
    let keeps_all = !mktemp.has_other_options
        && command.invocation.redirects.iter().all(|it| !span.contains(it.target.place.span));
    let template = mktemp.template.as_ref();
    let name = template.and_then(|it| it.text.rsplit('/').next()).filter(|name| {
        name.ends_with("XXX") && name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    });
    let arguments = format!("-d \"{TEMPLATE_FOLDER}{}\"", name.unwrap_or("tmp.XXXXXX"));
    let edit = command.run.edit(span, &arguments).filter(|_| keeps_all)?;
    let folder = mktemp.parent.as_ref().or(template.filter(|it| it.text.contains('/')));
    let stays_put = mktemp.picks_parent
        || folder.map_or(template.is_none(), |it| {
            it.place.text().contains("TMPDIR") || is_temporary(&it.text)
        });
    let title = format!("Make the folder under `{TEMPLATE_FOLDER}`");
    Some(Fix::safe(title, [edit]).safe_only_if(stays_put))
}

pub(super) const TMPDIR_OVERRIDE: Rule = Rule {
    id: "tmpdir-override",
    summary: "A command points `TMPDIR` outside the worktree",
    explanation: "The sandbox gives each command a temporary folder that it may write, and denies \
        the others. loom refuses the override in a stage's checks and `setup`; in `dead_code_check` \
        and `provision` this is a warning.",
    bad: Example::stage("acceptance: [TMPDIR=~/scratch make check]"),
    good: Example::stage("acceptance: [make check]"),
    check: tmpdir_override,
    ..Rule::ERROR
};

fn tmpdir_override(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_outside = |arg: &Arg| Location::of(arg, analysis.repo) != Location::Inside;
    for word in words(analysis).filter(|word| word.sets("TMPDIR") && is_outside(&word.arg)) {
        findings
            .add(word.span, "the sandbox will deny writes to this temporary folder")
            .help("leave `TMPDIR` as loom sets it")
            .severity(LintScope::CoreAndStageChecks.severity(word.run))
            .stages(word.run.stage);
    }
}
