//! The test runners: how a test is written for each, and how loom starts one for a contract.

use std::path::Path;

use serde::Deserialize;

/// Under the names of loom's adapters.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Runner {
    BunTest,
    CargoTest,
    GoTest,
    Mocha,
    NodeTest,
    Pytest,
}

impl Runner {
    /// A name under which it collects a test.
    pub(crate) fn usual_name(self) -> &'static str {
        if self == Self::GoTest { "TestWorks" } else { "test_works" }
    }

    /// A file with one test, which runs `body` and then writes the file `mark`.
    pub(crate) fn source(self, name: &str, body: &str, mark: &Path) -> String {
        let js = |head: &str| {
            format!(
                "{head}const assert = require('assert');\n\
                 it({name:?}, () => {{ {body}; require('fs').writeFileSync({mark:?}, ''); }});\n"
            )
        };
        match self {
            Self::BunTest => js("const { it } = require('bun:test');\n"),
            Self::Mocha => js(""),
            Self::NodeTest => js("const { it } = require('node:test');\n"),
            Self::Pytest => format!("def {name}():\n    {body}\n    open({mark:?}, 'w').close()\n"),
            Self::CargoTest => {
                format!(
                    "#[test]\nfn {name}() {{ {body}; std::fs::write({mark:?}, []).unwrap(); }}\n"
                )
            }
            Self::GoTest => format!(
                "package shop\nimport (\"os\"; \"testing\")\n\
                 func {name}(t *testing.T) {{ {body}; os.WriteFile({mark:?}, nil, 0o600) }}\n"
            ),
        }
    }

    /// The file that marks the folder in which loom starts it.
    pub(crate) fn manifest(self) -> &'static str {
        match self {
            Self::BunTest | Self::Mocha | Self::NodeTest => "package.json",
            Self::CargoTest => "Cargo.toml",
            Self::GoTest => "go.mod",
            Self::Pytest => "pyproject.toml",
        }
    }

    /// What runs the test `name` in `file`, from `folder`.
    pub(crate) fn command(self, folder: &Path, file: &Path, name: &str) -> String {
        let (package, file) = (file.parent().unwrap().display(), file.display());
        match self {
            Self::BunTest => format!("bun test ./{file} -t '{name}'"),
            Self::CargoTest => format!("cargo test {name} -- --exact"),
            Self::GoTest => format!("go test ./{package} -run '^{name}$'"),
            Self::Mocha => format!("npx mocha {file} --grep '{name}'"),
            Self::NodeTest => format!("node --test --test-name-pattern='{name}' {file}"),
            Self::Pytest if folder.join("uv.lock").exists() => {
                format!("uv run pytest {file}::{name} -q")
            }
            Self::Pytest => format!("python3 -m pytest {file}::{name} -q"),
        }
    }
}
