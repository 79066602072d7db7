//! The test runners that a contract may name.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::wording::camel_case;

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

    /// A name that the runner takes for that of a test in `file`, made of `words`, which are in snake case.
    pub(crate) fn test_name(self, file: &str, words: &str) -> String {
        let camel = camel_case(words);
        match self {
            Self::GoTest => format!("Test{camel}"),
            Self::Gradle => format!("{camel}Test.test{camel}"),
            Self::Maven => format!("{camel}Test#test{camel}"),
            Self::Phpunit => format!("test{camel}"),
            Self::CargoTest | Self::CargoNextest
                if let Some((_, module)) =
                    file.rsplit_once("src/").filter(|(_, it)| !it.contains('/')) =>
            {
                format!("{}::{words}", module.trim_end_matches(".rs"))
            }
            Self::Unittest => {
                format!(
                    "{}.Test{camel}.test_{words}",
                    file.trim_end_matches(".py").replace('/', ".")
                )
            }
            Self::Pytest | Self::Minitest => format!("test_{words}"),
            _ => words.to_owned(),
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(name)).ok()
    }

    /// As a contract's `runner` writes it.
    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
