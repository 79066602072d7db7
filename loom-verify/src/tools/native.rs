//! Swift, CMake and Dart, of which only the test runners are known.

use super::modes::formats;
use super::packages::{Nesting, mentions};
use super::test_run::{Adapter, Start};
use super::{Ecosystem, Suite};
use crate::plan::Runner;

const SWIFT_TEST: Adapter = Adapter {
    filters: &["--filter", "--skip"],
    idle: &["list", "-l", "--list-tests"],
    ..Adapter::new(Runner::SwiftTest, Start::TEST, &["-c", "--configuration", "--package-path"])
};

const CTEST: Adapter = Adapter {
    filters: &[
        "-R", "-E", "-L", "-LE", "-I", "--tests-regex", "--exclude-regex", "--label-regex",
        "--label-exclude",
    ],
    switches: &["--rerun-failed"],
    idle: &["-N", "--show-only"],
    ..Adapter::new(
        Runner::Ctest,
        Start::Always,
        &[
            "--test-dir", "--preset", "-C", "--build-config", "-j", "--parallel", "--timeout",
            "--output-junit",
        ],
    )
};

const DART_TEST: Adapter = Adapter {
    filters: &["-n", "--name", "-N", "--plain-name", "-t", "--tags", "-x", "--exclude-tags"],
    ..Adapter::new(
        Runner::DartTest,
        Start::TEST,
        &["-p", "--platform", "-j", "--concurrency", "-r", "--reporter", "--timeout"],
    )
};

const FLUTTER_TEST: Adapter = Adapter { runner: Runner::FlutterTest, ..DART_TEST };

pub(super) static SWIFT: Ecosystem = Ecosystem {
    name: "Swift",
    manifests: &["Package.swift"],
    extensions: &["swift"],
    read: |it, _| (it.program()? == "swift").then(|| SWIFT_TEST.read(it))?,
    suite: |_, _| Some(Suite::new(Runner::SwiftTest, "swift test", "tests/*")),
    ..Ecosystem::BASIC
};

pub(super) static CMAKE: Ecosystem = Ecosystem {
    name: "CMake",
    manifests: &["CMakeLists.txt"],
    extensions: &["c", "cc", "cpp"],
    nesting: Nesting::Folder,
    read: |it, _| (it.program()? == "ctest").then(|| CTEST.read(it))?,
    suite: |_, _| {
        let command = "cmake -B build && cmake --build build && ctest --test-dir build";
        Some(Suite::new(Runner::Ctest, command, "tests/*"))
    },
    modes: &[formats(&["clang-format"], "clang-format --dry-run --Werror")
        .without(&["-Werror", "--Werror", "--dump-config"])],
    ..Ecosystem::BASIC
};

pub(super) static DART: Ecosystem = Ecosystem {
    name: "Dart",
    manifests: &["pubspec.yaml"],
    extensions: &["dart"],
    read: |it, _| match it.program()? {
        "dart" => DART_TEST.read(it),
        "flutter" => FLUTTER_TEST.read(it),
        _ => None,
    },
    suite: |repo, folder| {
        let (runner, command) = match mentions(repo, &folder.join("pubspec.yaml"), "sdk: flutter") {
            true => (Runner::FlutterTest, "flutter test"),
            false => (Runner::DartTest, "dart test"),
        };
        Some(Suite::new(runner, command, "test/*_test.dart"))
    },
    modes: &[formats(&["dart", "format"], "dart format -o none --set-exit-if-changed")
        .without(&["--set-exit-if-changed"])],
    ..Ecosystem::BASIC
};
