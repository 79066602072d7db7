use super::command::{Action, JsCommand, Program};
use crate::repo::Reader;
use crate::shell::testing::{invocation, written};
use crate::testing::TestRepo;

fn check(cases: &[(&str, &str)], describe: impl Fn(&JsCommand, &Reader<'_>) -> String) {
    let files = TestRepo::new(&[
        ("package.json", r#"{"workspaces": ["libs/*"], "scripts": {"lint": "x", "test": "x"}}"#),
        ("pnpm-workspace.yaml", "packages: [libs/*]"),
        ("libs/a/package.json", r#"{"name": "@x/a", "dependencies": {"b": "*"}}"#),
        ("libs/b/package.json", r#"{"name": "b", "scripts": {"gen": "x"}}"#),
        ("libs/c/package.json", r#"{"name": "c"}"#),
    ]);
    let repo = files.open();
    let repo = Reader::new(&repo);
    for (line, expected) in cases {
        let command = JsCommand::read(&invocation(line, repo.top()), &repo).unwrap();
        assert_eq!(describe(&command, &repo), *expected, "{line}");
    }
}

fn action(command: &JsCommand, _: &Reader<'_>) -> String {
    let program = |program: &Program| match program {
        Program::Binary(argv) => written(argv),
        Program::Shell(words) => format!("sh {}", written(words)),
    };
    match &command.action {
        Action::Install { clean, .. } => if *clean { "ci" } else { "install" }.to_owned(),
        Action::Add { specs } => format!("add {}", written(specs)),
        Action::Run { script, args } => format!("run {} ({})", script.text, written(args)),
        Action::Exec(it) => format!("exec {}", program(it)),
        Action::FetchExec { specs, program: it, .. } => {
            format!("fetch {}: {}", written(specs), program(it))
        }
        Action::Create { starter } => format!("create {}", starter.text),
        Action::RunFile { .. } => "file".to_owned(),
        Action::Other { name } => name.clone(),
        other => format!("{other:?}"),
    }
}

#[test]
fn installs_have_many_spellings() {
    let cases = [
        ("npm --prefix ui i", "install"),
        ("npm clean-install --omit dev", "ci"),
        ("yarn --frozen-lockfile", "install"),
        ("yarn workspaces focus b", "ci"),
        ("pnpm recursive install", "install"),
        ("npm install -D zod --registry url", "add zod"),
        ("yarn workspace b add zod", "add zod"),
        ("yarn global add zod", "add zod"),
        ("npm init vite", "create vite"),
        ("npm init -y", "init"),
        ("pnpm rm zod", "uninstall"),
        ("yarn -v", "Query"),
        ("npm install --help", "Query"),
        ("npm \0", "Unknown"),
    ];
    check(&cases, action);
}

#[test]
fn the_manifest_tells_scripts_from_binaries() {
    let cases = [
        ("npm run ci -s -- --fix", "run ci (--fix)"),
        ("npm t", "run test ()"),
        ("pnpm lint --help", "run lint (--help)"),
        ("yarn lint -- --fix", "run lint (--fix)"),
        ("pnpm -r gen", "run gen ()"),
        ("pnpm gen", "exec gen"),
        ("pnpm run gen", "run gen ()"),
        ("yarn test:unit", "run test:unit ()"),
        ("bun run tsc -v", "exec tsc -v"),
        ("bun run test", "run test ()"),
        ("bun test", "test"),
        ("bun run src/a.ts", "file"),
        ("bun -e 1", "file"),
    ];
    check(&cases, action);
}

#[test]
fn fetching_runners_name_their_packages() {
    let cases = [
        ("npx -y @x/tool@1 --version", "fetch @x/tool@1: tool --version"),
        ("npx -p typescript tsc -p .", "fetch typescript: tsc -p ."),
        ("npm exec knip --yes -- --fix", "fetch knip: knip --fix"),
        ("npx -c tsc", "fetch : sh tsc"),
        ("bun --bun x knip", "fetch knip: knip"),
        ("pnpm --package a dlx b", "fetch a: b"),
        ("pnpm exec -- tsc", "exec tsc"),
        ("npx --version", "Query"),
    ];
    check(&cases, action);
}

#[test]
fn options_select_packages() {
    let cases = [
        ("npm test", "."),
        ("npm test --prefix libs/a", "libs/a"),
        ("npm test -w @x/a -w libs/c", "libs/a libs/c"),
        ("npm test -ws", "libs/a libs/b libs/c"),
        ("pnpm -C libs/a -w test", "."),
        ("pnpm -F a... test", "libs/a libs/b"),
        ("pnpm -F ...^b test", "libs/a"),
        ("pnpm -F ./libs/* -F !c test", "libs/a libs/b"),
        ("bun --filter * test", "libs/a libs/b libs/c"),
        ("yarn workspace b gen", "libs/b"),
        ("yarn workspaces foreach -Ap --exclude b run gen", "libs/a libs/c"),
    ];
    check(&cases, |command, repo| {
        command.packages(repo).iter().map(|it| repo.display(it)).collect::<Vec<_>>().join(" ")
    });
}
