use super::{Need, Source, When};
use crate::registries::{Purpose, Registry};
use crate::testing::TestRepo;
use crate::{Config, SourceFile};

/// What the one check fetches, as `WHEN HOST...`, with labels for the public registries' hosts.
fn fetches(repo: &TestRepo, provision: &str, command: &str) -> String {
    let plan = serde_json::json!({"loom": {
        "provision": [{"working_dir": ".", "command": provision}],
        "stages": [{"id": "a", "working_dir": ".", "acceptance": [command]}],
    }});
    let file = SourceFile::new("plan.yaml", plan.to_string());
    crate::verify::analyse(&file, &repo.open(), &Config::default(), |analysis| {
        let needs = analysis
            .steps()
            .filter(|(run, _)| run.stage.is_some())
            .flat_map(|(_, step)| step.needs.iter().map(move |need| (step, need)));
        let described = needs.filter_map(|(step, need)| match need {
            Need::Fetch(fetch) if fetch.when != When::Provisioned => {
                let when = match (fetch.when, fetch.is_doubtful) {
                    (When::Always, false) => "always",
                    (When::Always, true) => "likely",
                    (When::Soft, _) => "soft",
                    _ => "cold",
                };
                let unnamed = fetch.unnamed.map(|_| "?".to_owned());
                let hosts = fetch.hosts.iter().map(|host| label(fetch.source, host)).chain(unnamed);
                Some([when.to_owned()].into_iter().chain(hosts).collect::<Vec<_>>().join(" "))
            }
            Need::Installed(used) if used.layer.is_none() && step.fetches().next().is_none() => {
                Some("uninstalled".to_owned())
            }
            _ => None,
        });
        described.collect::<Vec<_>>().join("; ")
    })
}

fn label(source: Source, host: &str) -> String {
    let Source::Registry(registry @ (Registry::Npm | Registry::Pypi | Registry::Crates)) = source
    else {
        return host.to_owned();
    };
    let serves = |purpose| registry.public(purpose) == [host];
    match (serves(Purpose::Index), serves(Purpose::Files)) {
        (true, true) => "@npm".into(),
        (true, false) => "@index".into(),
        (false, true) => "@files".into(),
        _ if registry.is_public_host(host) => "@site".into(),
        _ => host.to_owned(),
    }
}

/// Each row is `COMMAND => FETCHES`.
#[track_caller]
fn check(files: &[(&str, &str)], provision: &str, rows: &str) {
    let repo = TestRepo::new(files);
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (command, expected) = row.split_once(" =>").unwrap();
        assert_eq!(fetches(&repo, provision, command), expected.trim(), "{command}");
    }
}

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
        npx --offline knip =>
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
    let public = &Registry::Npm.public(Purpose::Files)[0];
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

#[test]
fn cargo_follows_the_lockfile_and_its_config() {
    let manifest = ("Cargo.toml", "[package]\nname = 'a'\n[dependencies]\nitoa = '1'");
    let lock = (
        "Cargo.lock",
        "source = \"registry+https://github.com/rust-lang/x\"\nsource = \"git+https://git.test/a\"",
    );
    check(
        &[manifest, lock],
        "true",
        "
        cargo +nightly nextest run => cold @index @files git.test
        cargo test -- --offline => cold @index @files git.test
        cargo --offline test =>
        cargo --config net.offline=true test =>
        cargo metadata --no-deps =>
        cargo fetch && cargo test => always @site @index @files git.test
        cargo add a => always @index
        cargo install --git https://git.test/a => always git.test
        cargo deny check licenses =>
        cargo deny check => always github.com
        rustup target add wasm32-wasip1 => cold static.rust-lang.org",
    );
    check(&[manifest, lock], "cargo build", "cargo test =>");
    check(&[manifest], "true", "cargo test => always @index @files");
    let replaced = |source| (".cargo/config.toml", source);
    let vendored = replaced("source.crates-io.replace-with = 'v'\nsource.v.directory = 'vendor'");
    check(
        &[manifest, vendored],
        "true",
        "cargo fetch =>\ncargo install a => always @site @index @files",
    );
    let mirror = replaced(
        "source.crates-io.replace-with = 'm'\nregistries.m.index = 'sparse+https://m.test/'\nalias.x = 'run -q'",
    );
    check(&[manifest, mirror], "true", "cargo x => always m.test");
}

#[test]
fn pip_and_its_kin() {
    let files = [
        ("base.txt", "-i https://file.test/simple # ours\n"),
        ("dev.txt", "-r base.txt\na @ git+https://git.test/a\n"),
    ];
    check(
        &files,
        "true",
        "
        pip3.12 install a => always @index @files
        PIP_INDEX_URL=https://env.test pip install a => always env.test
        pip install -i https://flag.test -r dev.txt => always file.test git.test
        uv pip install -i https://flag.test -r base.txt => always flag.test
        PIP_INDEX_URL=https://env.test uvx a => always @index @files
        pip install dist/a.whl =>
        pip install --no-build-isolation -e . =>
        uvx ruff --offline => always @index @files
        uvx --offline ruff =>
        uvx --version =>
        pipx run black --help => always @index @files
        python -m build => always @index @files
        python -m build --no-isolation =>
        ./build =>
        tox => always @index @files
        .venv/bin/pytest => uninstalled
        python3 -m venv .venv && . .venv/bin/activate =>",
    );
    check(&[], "uv tool install ruff && pip install a", "uvx ruff =>\npip install a =>");
    let poetry =
        ("pyproject.toml", "[[tool.poetry.source]]\nname = 'm'\nurl = 'https://m.test/simple'");
    check(&[poetry], "true", "poetry install => always m.test\npoetry check =>");
}

#[test]
fn uv_follows_the_project() {
    let project = ("pyproject.toml", "[project]\ndependencies = ['a']");
    let built = (
        "pyproject.toml",
        "[project]\ndependencies = ['a']\n[build-system]\nbuild-backend = 'hatchling.build'",
    );
    let url = format!(
        "wheels = [{{ url = \"https://{}/a.whl\" }}]",
        Registry::Pypi.public(Purpose::Files)[0]
    );
    let lock = ("uv.lock", url.as_str());
    check(
        &[project, lock],
        "true",
        "
        uv run pytest => cold @files
        uv run --frozen pytest --offline => cold @files
        uv sync --frozen => always @index @files
        uv run --no-sync pytest => uninstalled
        uv run --no-project a.py =>
        uv run --with b pytest => always @index @files
        uv lock --check =>",
    );
    check(&[project], "true", "uv run pytest => always @index @files");
    check(
        &[project, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest =>\nuv sync =>",
    );
    check(
        &[built, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest => always @files @index",
    );
    check(&[built, lock], "uv sync --frozen", "uv run pytest =>");
    let indexed = ("pyproject.toml", "[[tool.uv.index]]\nurl = 'https://m.test'\ndefault = true");
    check(&[indexed], "true", "uv add a => always m.test\nuvx a => always @index @files");
}

#[test]
fn go_follows_the_module() {
    let module = (
        "go.mod",
        "module a\nrequire (\n\tcorp.test/b v1.0.0 // indirect\n\tc.test/c v1.0.0\n)\nreplace c.test/c => ../c\n",
    );
    check(
        &[module],
        "true",
        "
        go test ./... => cold proxy.golang.org
        GOPRIVATE=*.test go vet => cold corp.test
        GOPROXY=https://a.test,direct go mod tidy => cold a.test
        GOFLAGS=-mod=vendor go build =>
        go version =>",
    );
    check(
        &[module, ("vendor/modules.txt", "")],
        "true",
        "
        go build =>
        go build -mod=mod => cold proxy.golang.org
        go mod download => always proxy.golang.org",
    );
}

#[test]
fn other_tools() {
    check(
        &[(".gitmodules", "[submodule \"a\"]\n\turl = git@sub.test:a.git\n")],
        "true",
        "
        bundle install => cold index.rubygems.org rubygems.org
        bundle exec rspec =>
        mvn -B verify => cold repo.maven.apache.org
        mvn -o verify =>
        ./gradlew --offline test => cold services.gradle.org
        dotnet test => cold api.nuget.org
        dotnet test --no-restore =>
        git clone --depth 1 https://git.test/a => always git.test
        git clone ../a b =>
        git submodule update --init => likely sub.test
        git log origin/main =>
        gh pr list => likely api.github.com
        curl -fsSLo out -H 'A: b' a.test/x => always a.test
        curl \"$URL\" => always ?
        wget -qO- http://localhost:3000 =>
        curl --version =>",
    );
}
