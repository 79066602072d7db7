use super::check;
use crate::tools::Purpose;
use crate::tools::js::NPM;

const APP: (&str, &str) = (
    "package.json",
    r#"{"scripts": {"lint": "eslint ."}, "dependencies": {"zod": "3.0.0"},
        "devDependencies": {"eslint": "^9.1.0", "typescript": "5.4.0", "@biomejs/biome": "1.0.0"}}"#,
);

#[test]
fn js_commands_without_a_project() {
    check(
        &[],
        "true",
        "
        npx knip => always @npm
        npx --no-install knip => always @npm
        sh -c 'exec \"$0\" \"$@\"' npx knip => always @npm
        npx --offline knip => uninstalled
        npm_config_offline=true npm ci =>
        npx -c 'echo hi' =>
        pnpx knip => always @npm
        yarn => always @npm
        yarn --version =>
        npm init -y =>
        npm create vite => always @npm
        npm outdated => soft @npm
        npm i github:o/r => always github.com
        npm i ./local =>
        npm ci --registry http://localhost:4873 =>
        npm ci --registry \"$MIRROR\" => always ?
        npm i -g knip && npx knip => always @npm
        corepack enable =>
        corepack prepare yarn@4.1.0 => cold repo.yarnpkg.com
        deno run npm:cowsay => cold @npm
        deno run --cached-only jsr:@a/b =>
        playwright install chromium => cold cdn.playwright.dev
        bun -e 'import \"zod\"' => cold @npm
        bun -e 'import fs from \"fs\"' =>",
    );
}

#[test]
fn a_provisioned_package_serves_its_programs() {
    let lock =
        ("package-lock.json", r#"{"packages": {"node_modules/x": {"bin": {"odd": "a.js"}}}}"#);
    check(
        &[APP, lock],
        "npm ci",
        "
        npx eslint =>
        npx eslint@9 =>
        npx eslint@8 => always @npm
        npx -p typescript@5.4.0 tsc =>
        npx biome && npx @biomejs/biome && npx odd =>
        mkdir -p a && cd a && bunx tsc =>
        bunx eslint@9.1.0 => always @npm
        pnpm dlx eslint => always @npm
        npx knip => always @npm
        npm run lint && node_modules/.bin/tsc =>",
    );
    check(&[APP, lock], "npm ci --omit=dev", "npx eslint => always @npm");
    check(
        &[APP, lock],
        "true",
        "
        npm ci && npx eslint => always @npm
        npm run lint => uninstalled
        pnpm exec tsc => uninstalled
        node node_modules/a/cli.js => uninstalled",
    );
}

#[test]
fn an_install_behind_a_test_for_its_folder_runs_only_without_provision() {
    let makefile = ("Makefile", "check: node_modules\nnode_modules: package.json\n\tnpm ci\n");
    check(&[APP, makefile], "npm ci", "make check =>\n[ -d node_modules ] || npm ci =>");
    check(&[APP, makefile], "true", "make check => always @npm");
}

#[test]
fn each_js_manager_has_its_own_order_of_settings() {
    let files = [
        APP,
        (
            ".npmrc",
            "; note\r\nregistry = https://user:secret@rc.test/\r\n@acme:registry=https://acme.test/\r\n",
        ),
        ("bunfig.toml", "[install]\nregistry = { url = \"https://bun.test/\" }"),
        (".yarnrc", "registry \"https://yarnrc.test\""),
        ("sub/package.json", "{}"),
    ];
    check(
        &files,
        "true",
        "
        npm ci => always rc.test
        NPM_CONFIG_REGISTRY=https://env.test npm ci => always env.test
        npm i @acme/a --registry https://flag.test => always acme.test
        npm i -g a => always @npm
        cd sub && npm ci => always @npm
        yarn add a => always rc.test
        bun install => always bun.test
        bunx a => always @npm
        BUN_CONFIG_REGISTRY=https://env.test bunx a => always env.test",
    );
    let berry = [
        ("package.json", r#"{"packageManager": "yarn@4.1.0"}"#),
        files[1],
        (".yarnrc.yml", "npmRegistryServer: https://berry.test"),
    ];
    check(&berry, "true", "yarn => always berry.test\nYARN_ENABLE_NETWORK=0 yarn =>");
}

#[test]
fn lockfiles_name_hosts() {
    let public = &NPM.public(Purpose::Files)[0];
    let npm = format!(
        r#"{{"a": {{"resolved": "https://{public}/a.tgz", "funding": {{"url": "https://fund.test"}}}},
            "b": {{"resolved": "git+ssh://git@git.test/b.git"}}}}"#
    );
    let files = [
        APP,
        ("package-lock.json", &npm),
        ("yarn.lock", "a@1:\n  resolved \"https://alias.test/a.tgz\"\n"),
    ];
    check(
        &files,
        "true",
        "
        npm ci => always @npm git.test
        npm ci --registry https://flag.test => always flag.test git.test
        yarn --registry https://flag.test => always alias.test",
    );
}
