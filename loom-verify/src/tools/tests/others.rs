use super::check;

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
        cargo +nightly nextest run => warning @crates-index@ @crates-files@ git.test
        cargo test -- --offline => warning @crates-index@ @crates-files@ git.test
        cargo --offline test => uninstalled
        cargo --config net.offline=true test => uninstalled
        cargo metadata --no-deps =>
        cargo fetch && cargo test => error @crates-api@ @crates-index@ @crates-files@ git.test
        cargo add a => error @crates-index@
        cargo install --git https://git.test/a => error git.test
        cargo deny check licenses =>
        cargo deny check => error github.com
        rustup target add wasm32-wasip1 => warning static.rust-lang.org",
    );
    check(&[manifest, lock], "cargo build", "cargo test =>");
    check(&[manifest], "true", "cargo test => error @crates-index@ @crates-files@");
    let replaced = |source| (".cargo/config.toml", source);
    let vendored = replaced("source.crates-io.replace-with = 'v'\nsource.v.directory = 'vendor'");
    check(
        &[manifest, vendored],
        "true",
        "cargo fetch =>\ncargo install a => error @crates-api@ @crates-index@ @crates-files@",
    );
    let mirror = replaced(
        "source.crates-io.replace-with = 'm'\nregistries.m.index = 'sparse+https://m.test/'\nalias.x = 'run -q'",
    );
    check(&[manifest, mirror], "true", "cargo x => error m.test");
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
        GOPRIVATE=*.test go vet => warning corp.test
        GOPROXY=https://a.test,direct go mod tidy => warning a.test
        GOFLAGS=-mod=vendor go build =>
        go version =>",
    );
    check(
        &[module, ("vendor/modules.txt", "")],
        "true",
        "
        go build =>
        go build -mod=mod => warning proxy.golang.org
        go mod download => error proxy.golang.org",
    );
}

#[test]
fn other_tools() {
    check(
        &[(".gitmodules", "[submodule \"a\"]\n\turl = git@sub.test:a.git\n")],
        "true",
        "
        bundle install => warning index.rubygems.org rubygems.org
        bundle exec rspec =>
        mvn -B verify => warning repo.maven.apache.org
        dotnet test => warning api.nuget.org
        dotnet test --no-restore =>
        git clone --depth 1 https://git.test/a => error git.test
        git clone ../a b =>
        git submodule update --init => warning sub.test
        git log origin/main =>
        gh pr list => warning api.github.com
        curl -fsSLo out -H 'A: b' a.test/x => error a.test
        curl \"$URL\" => warning
        wget -qO- http://localhost:3000 =>
        curl --version =>",
    );
}

#[test]
fn a_tool_that_provision_has_built_is_not_fetched_again() {
    let makefile = "bin/a:\n\tgo install a.test/a@v1\nlint: bin/a\n\
        b:\n\t[ -f bin/b ] || go install a.test/b@v1\n";
    let files = [("Makefile", makefile)];
    check(&files, "make bin/a", "make lint =>\nmake b => error proxy.golang.org");
    check(&files, "make b", "make lint => error proxy.golang.org\nmake b =>");
}
