use crate::repo::Reader;
use crate::testing::TestRepo;
use crate::tools::Packages;

/// Compares the commands for all the tests, and the file and name of a new test in the main package.
#[track_caller]
fn check(files: &[(&str, &str)], commands: &[&str], new_test: &str) {
    let files = TestRepo::new(files);
    let repo = files.open();
    let repo = Reader::new(&repo);
    let packages = Packages::of(&repo);
    assert_eq!(packages.full_suites(), commands);
    let (project, suite) = packages.main().unwrap();
    let file = repo.display(&project.folder.join(suite.file_for("add_vat")));
    assert_eq!(format!("{file} {}", suite.runner.test_name(&file, "add_vat")), new_test);
}

#[test]
fn a_package_without_tests_counts_only_where_none_has_any() {
    let files =
        [("api/go.mod", ""), ("api/tax/a_test.go", ""), ("tools/go.mod", ""), ("tools/a.go", "")];
    check(&files, &["cd api && go test ./..."], "api/tax/add_vat_test.go TestAddVat");
    check(&files[2..], &["cd tools && go test ./..."], "tools/add_vat_test.go TestAddVat");
}

#[test]
fn a_new_rust_test_goes_where_cargo_finds_it() {
    let files = [
        ("Cargo.toml", "[workspace]\nmembers = ['tax']"),
        ("Cargo.lock", ""),
        ("a.txt", ""),
        ("tax/Cargo.toml", "[package]"),
        ("tax/src/lib.rs", "#[test]"),
    ];
    check(&files, &["cargo test --workspace"], "tax/tests/add_vat.rs add_vat");
    let listed = [("Cargo.toml", "[package]\nautotests = false"), ("tests/all.rs", "")];
    check(&listed, &["cargo test --workspace"], "src/add_vat_tests.rs add_vat_tests::add_vat");
}

#[test]
fn each_gem_has_its_own_runner() {
    let files = [
        ("Gemfile", "gem 'rspec'"),
        ("lib/a.rb", ""),
        ("lib/b.rb", ""),
        ("test/test_a.rb", ""),
        ("extra/Gemfile", ""),
        ("extra/.rspec", ""),
        ("extra/spec/a_spec.rb", ""),
    ];
    let commands = ["bundle exec rake test", "cd extra && bundle exec rspec"];
    check(&files, &commands, "test/test_add_vat.rb test_add_vat");
}

#[test]
fn a_test_class_goes_beside_the_others() {
    let php = [("composer.json", "{}"), ("tests/TestCase.php", ""), ("tests/Unit/ATest.php", "")];
    check(&php, &["vendor/bin/phpunit"], "tests/Unit/AddVatTest.php testAddVat");
    let maven = [("pom.xml", ""), ("mvnw", ""), ("src/test/kotlin/shop/ATest.kt", "")];
    check(&maven, &["./mvnw test"], "src/test/kotlin/shop/AddVatTest.kt AddVatTest#testAddVat");
}

#[test]
fn the_native_side_of_a_mobile_app_has_no_suite() {
    let files = [
        ("Cargo.toml", "[package]"),
        ("Cargo.lock", ""),
        ("tests/a.rs", ""),
        ("android/build.gradle", ""),
        ("android/src/test/ATest.kt", ""),
    ];
    check(&files, &["cargo test --workspace"], "tests/add_vat.rs add_vat");
}

#[test]
fn a_package_with_only_browser_tests_is_not_the_main_one() {
    let files = [
        ("ui/package.json", r#"{"scripts": {"test": "playwright test"}}"#),
        ("ui/tests/a.spec.ts", ""),
        ("ui/a.ts", ""),
        ("ui/b.ts", ""),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
    ];
    check(
        &files,
        &["cd api && go test ./...", "cd ui && npm test"],
        "api/add_vat_test.go TestAddVat",
    );
}

#[test]
fn the_member_that_the_others_build_on_is_the_main_one() {
    let core = r#"{"name": "core", "scripts": {"test": "node --test"}}"#;
    let view = r#"{"scripts": {"test": "node --test"}, "dependencies": {"core": "*"}}"#;
    let files = [
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("core/package.json", core),
        ("core/a.js", ""),
        ("core/b.js", ""),
        ("view/package.json", view),
        ("view/a.js", ""),
        ("view/b.js", ""),
        ("view/c.js", ""),
    ];
    check(
        &files,
        &["cd core && npm test", "cd view && npm test"],
        "core/test/add_vat.test.js add_vat",
    );
    // A far smaller one only helps.
    let small = [&files[..2], &files[4..]].concat();
    check(
        &small,
        &["cd core && npm test", "cd view && npm test"],
        "view/test/add_vat.test.js add_vat",
    );
}
