use std::cell::LazyCell;
use std::path::Path;

use crate::Span;
use crate::analysis::{Analysis, Command, Worktree};
use crate::plan::Stage;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::tools::cargo::{Cargo, ModuleNames};

pub(super) const RUST_FILTER_NO_MODULE: Rule = Rule {
    id: "rust-filter-no-module",
    fixable: true,
    summary: "A `cargo test` filter names a module that does not exist",
    explanation: "A filter that matches nothing runs no test. Each module in it must be a file, a \
        folder or an inline module at HEAD, or something that the stage or one before it may create.",
    bad: Example::stage("acceptance: ['cargo test biling::']")
        .with_files(&[("src/billing.rs", "")]),
    good: Example::stage("acceptance: ['cargo test billing::']")
        .with_files(&[("src/billing.rs", "")]),
    check: rust_filter_no_module,
    ..Rule::WARNING
};

fn rust_filter_no_module(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.plan.has_started() {
        return;
    }
    let worktree = Worktree::of(analysis);
    let modules = LazyCell::new(|| ModuleNames::of(analysis.repo));
    for command in analysis.commands().filter(|command| command.line.of::<Cargo>().is_some()) {
        let Some((stage, tests)) = command.run.stage.zip(command.tests) else {
            continue;
        };
        for filter in tests.options.operands.iter().filter(|it| it.text.contains("::")) {
            if let Some((parent, name)) = first_without_file(filter, &modules)
                && !may_create(stage, parent, &name.text, &worktree)
                && !modules.may_be_inline(&name.text)
            {
                report(&command, filter, &name, &modules, findings);
            }
        }
    }
}

/// The first module in `filter` that has no file of its own, after the name of its parent.
fn first_without_file<'f>(filter: &'f Arg, modules: &ModuleNames<'_>) -> Option<(&'f str, Arg)> {
    let (path, _test) = filter.known()?.rsplit_once("::")?;
    let (mut parent, mut start) = ("", 0);
    for name in path.split("::") {
        if !modules.has_file(name) {
            return Some((parent, filter.part(Span::new(start, start + name.len()))));
        }
        (parent, start) = (name, start + name.len() + "::".len());
    }
    None
}

fn report(
    command: &Command<'_>,
    filter: &Arg,
    name: &Arg,
    modules: &ModuleNames<'_>,
    findings: &mut Findings,
) {
    let message = format!("no module is called `{}`, so this filter selects no test", name.text);
    let draft = findings.add(filter.place.span, message).stages(command.run.stage);
    match modules.closest(&name.text) {
        Some(meant) => draft.help(format!("did you mean `{meant}`?")).unsafe_edit(
            format!("Write `{meant}`"),
            command.run.edit(name.place.span, meant).filter(|_| filter.expands_at.is_none()),
        ),
        None => draft.help("mend the name, or list the new module's file in `files`"),
    };
}

/// Whether a declared path could hold the module: as its file, by a wildcard, or inline.
fn may_create(stage: &Stage, parent: &str, name: &str, worktree: &Worktree<'_>) -> bool {
    let owners = if parent.is_empty() { ["lib", "main"] } else { [parent, "mod"] };
    let could_hold = |entry: &Path| {
        let (text, stem) = (entry.to_string_lossy(), entry.file_stem().unwrap_or_default());
        let is_open = text.contains(['*', '?', '{']) || entry.extension().is_none();
        let may_be_rust = entry.extension().is_none_or(|it| it == "rs" || it == "*");
        may_be_rust && (is_open || text.contains(name) || owners.iter().any(|it| stem == *it))
    };
    stage.contracts.iter().filter_map(|it| it.test.as_ref()).any(|test| test.contains(name))
        || worktree.declared_by(stage).into_iter().any(could_hold)
}
