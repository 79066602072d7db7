//! The test runners that a contract may name.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

/// loom's adapters, in the order in which it looks for a folder's runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Runner {
    CargoTest,
    CargoNextest,
    GoTest,
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Mocha,
    BunTest,
    NodeTest,
    Gradle,
    Maven,
    Sbt,
    DotnetTest,
    Rspec,
    Minitest,
    Phpunit,
    Pest,
    SwiftTest,
    MixTest,
    Ctest,
    DartTest,
    FlutterTest,
}

impl Runner {
    /// In the order of the variants.
    pub(crate) const NAMES: &[&str] = &[
        "cargo-test", "cargo-nextest", "go-test", "pytest", "unittest", "vitest", "jest", "mocha",
        "bun-test", "node-test", "gradle", "maven", "sbt", "dotnet-test", "rspec", "minitest",
        "phpunit", "pest", "swift-test", "mix-test", "ctest", "dart-test", "flutter-test",
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(name)).ok()
    }

    /// As a contract's `runner` writes it.
    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
