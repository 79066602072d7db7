use super::check;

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
        npx --no-install knip => error @npm@
        sh -c 'exec \"$0\" \"$@\"' npx knip => error @npm@
        npm_config_offline=true npm ci =>
        npx -c 'echo hi' =>
        pnpx knip => error @npm@
        yarn => error @npm@
        yarn --version =>
        npm init -y =>
        npm create vite => error @npm@
        npm outdated =>
        npm i github:o/r => error github.com
        npm i ./local =>
        npm ci --registry http://localhost:4873 =>
        npm ci --registry \"$MIRROR\" => error
        npm i -g knip && npx knip => error @npm@
        corepack enable =>
        corepack prepare yarn@4.1.0 => warning repo.yarnpkg.com
        deno run npm:cowsay => warning @npm@
        deno run --cached-only jsr:@a/b =>
        playwright install chromium => warning cdn.playwright.dev
        bun -e 'import \"zod\"' => warning @npm@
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
        npx eslint@9 =>
        npx eslint@8 => error @npm@
        npx -p typescript@5.4.0 tsc =>
        npx biome && npx @biomejs/biome && npx odd =>
        mkdir -p a && cd a && bunx tsc =>
        bunx eslint@9.1.0 => error @npm@
        pnpm dlx eslint => error @npm@
        npx knip => error @npm@
        npm run lint && node_modules/.bin/tsc =>",
    );
    check(&[APP, lock], "npm ci --omit=dev", "npx eslint => error @npm@");
    check(
        &[APP, lock],
        "true",
        "
        npm ci && npx eslint => error @npm@
        npm run lint => uninstalled
        pnpm exec tsc => uninstalled
        node node_modules/a/cli.js => uninstalled",
    );
}

#[test]
fn an_install_behind_a_test_for_its_folder_runs_only_without_provision() {
    let makefile = ("Makefile", "check: node_modules\nnode_modules: package.json\n\tnpm ci\n");
    check(&[APP, makefile], "npm ci", "make check =>\n[ -d node_modules ] || npm ci =>");
    check(&[APP, makefile], "true", "make check => error @npm@");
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
        npm ci => error rc.test
        NPM_CONFIG_REGISTRY=https://env.test npm ci => error env.test
        npm i @acme/a --registry https://flag.test => error acme.test
        npm i -g a => error @npm@
        cd sub && npm ci => error @npm@
        yarn add a => error rc.test
        bun install => error bun.test
        bunx a => error @npm@
        BUN_CONFIG_REGISTRY=https://env.test bunx a => error env.test",
    );
    let berry = [
        ("package.json", r#"{"packageManager": "yarn@4.1.0"}"#),
        files[1],
        (".yarnrc.yml", "npmRegistryServer: https://berry.test"),
    ];
    check(&berry, "true", "yarn => error berry.test\nYARN_ENABLE_NETWORK=0 yarn =>");
}

#[test]
fn lockfiles_name_hosts() {
    let npm = r#"{"a": {"resolved": "https://@npm@/a.tgz", "funding": {"url": "https://fund.test"}},
        "b": {"resolved": "git+ssh://git@git.test/b.git"}}"#;
    let files = [
        APP,
        ("package-lock.json", npm),
        ("yarn.lock", "a@1:\n  resolved \"https://alias.test/a.tgz\"\n"),
    ];
    check(
        &files,
        "true",
        "
        npm ci => error @npm@ git.test
        npm ci --registry https://flag.test => error flag.test git.test
        yarn --registry https://flag.test => error alias.test",
    );
}
