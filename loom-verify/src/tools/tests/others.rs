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

#[test]
fn a_tool_that_provision_has_built_is_not_fetched_again() {
    let makefile = "bin/a:\n\tgo install a.test/a@v1\nlint: bin/a\n\
        b:\n\t[ -f bin/b ] || go install a.test/b@v1\n";
    let files = [("Makefile", makefile)];
    check(&files, "make bin/a", "make lint =>\nmake b => always proxy.golang.org");
    check(&files, "make b", "make lint => always proxy.golang.org\nmake b =>");
}
