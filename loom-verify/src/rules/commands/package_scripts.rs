//! `npm run` of a script that package.json lacks.

use crate::analysis::{Analysis, Command, Worktree};
use crate::plan::Stage;
use crate::repo::Entry;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::tools::js::{Action, JsCommand, MANIFEST, Selection};
use crate::wording::closest;

const PACKAGE: &[(&str, &str)] = &[("package.json", r#"{"scripts": {"typecheck": "true"}}"#)];
/// What a package manager can run without a script of that name.
const BUILT_IN_SCRIPTS: [&str; 3] = ["env", "restart", "start"];

pub(super) const SCRIPT_NOT_FOUND: Rule = Rule {
    id: "script-not-found",
    fixable: true,
    summary: "A check runs a script that package.json does not have",
    explanation: "The package manager fails on a script that it cannot find. The rule is quiet if \
        the stage or one before it lists that package.json, or if a description names the script.",
    bad: Example::stage("acceptance: [npm run type-check]").with_files(PACKAGE),
    good: Example::stage("acceptance: [npm run typecheck]").with_files(PACKAGE),
    check: script_not_found,
    ..Rule::WARNING
};

fn script_not_found(analysis: &Analysis<'_>, findings: &mut Findings) {
    let worktree = Worktree::of(analysis);
    let must_run =
        |it: &Command<'_>| !it.should_fail() && it.invocation.failure != Failure::Excused;
    for command in analysis.commands().filter(must_run) {
        check(&command, &worktree, analysis, findings);
    }
}

fn check(
    command: &Command<'_>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) -> Option<()> {
    let (repo, stage) = (analysis.repo, command.run.stage?);
    let js = command
        .line
        .of::<JsCommand>()
        .filter(|it| it.selection == Selection::Nearest && !it.options.has(&["--if-present"]))?;
    let Action::Run { script, .. } = &js.action else { return None };
    // pnpm takes `/pattern/`.
    let name =
        script.exact().filter(|it| !it.starts_with('/') && !BUILT_IN_SCRIPTS.contains(it))?;
    let folder = js.folder.as_deref().filter(|it| repo.entry(it) == Entry::Folder)?;
    let package = repo.nearest_package(folder)?;
    let manifest = repo.package_json(package).filter(|it| it.script(name).is_none())?;
    let is_described = |it: &Stage| it.description.as_ref().is_some_and(|text| text.contains(name));
    // Yarn 2 finds a name with a colon anywhere in its workspace.
    let may_exist = (name.contains(':') && repo.uses_modern_yarn(package))
        || manifest.scripts().next().is_none()
        || repo.upwards(folder).any(|it| worktree.is_declared(stage, &it.join(MANIFEST)))
        || analysis.plan.stages.iter().any(is_described);
    if may_exist {
        return None;
    }
    let shown = repo.display(&package.join(MANIFEST));
    let draft = findings
        .add(
            script.place.span,
            format!("`{shown}` has no script `{name}`, so this command will fail"),
        )
        .stages([stage]);
    match closest(name, manifest.scripts().map(|(name, _)| name)) {
        Some(meant) => {
            let is_plain =
                script.place.text() == name && shlex::try_quote(meant).is_ok_and(|it| it == meant);
            let edit = command.run.edit(script.place.span, meant).filter(|_| is_plain);
            draft
                .help(format!("did you mean `{meant}`?"))
                .unsafe_edit(format!("Change `{name}` to `{meant}`"), edit)
        }
        None => draft.help(format!(
            "mend the name, or list `{shown}` in the `files` of the stage that adds the script"
        )),
    };
    Some(())
}
