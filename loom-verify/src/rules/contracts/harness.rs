use super::standard_stages;
use crate::analysis::Analysis;
use crate::rules::{Example, Findings, Rule};
use crate::wording::all_of;

const SOURCE_EXTENSIONS: &[&str] = &[
    "rs", "go", "py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "java", "kt", "scala", "cs", "rb",
    "php", "swift", "ex", "c", "cc", "cpp", "dart",
];
const TEST_FOLDERS: &[&str] =
    &["tests", "test", "__tests__", "__mocks__", "spec", "testdata", "fixtures"];
const TEST_ENDINGS: &[&str] =
    &["_tests.rs", "_test.go", "_test.py", "_spec.rb", "_test.rb", "_test.dart"];
const FILES: &[(&str, &str)] = &[("app/tax.py", ""), ("app/test_tax.py", "")];

pub(super) const HARNESS_COVERS_SOURCE: Rule = Rule {
    id: "harness-covers-source",
    summary: "A `harness` glob matches source files",
    explanation: "loom freezes the harness together with the contracts, so the stage could no \
        longer edit those files.",
    bad: Example::stage("harness: [app/*.py]").with_files(FILES),
    good: Example::stage("harness: [app/test_*.py]").with_files(FILES),
    check: harness_covers_source,
    ..Rule::WARNING
};

fn harness_covers_source(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    for stage in standard_stages(plan).filter(|_| !plan.has_started()) {
        for glob in &stage.harness {
            let files = repo.committed_matching(&analysis.folder_of(stage), glob);
            let paths = files.iter().map(|path| repo.display(path));
            let sources: Vec<String> = paths.filter(|path| is_source(path)).collect();
            if !sources.is_empty() {
                findings
                    .add(glob.span, format!("this freezes {} before the work", all_of(sources)))
                    .help("narrow the glob to the tests' own helpers and data");
            }
        }
    }
}

fn is_source(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_test =
        folders.split('/').any(|folder| TEST_FOLDERS.iter().copied().any(|it| it == folder))
            || TEST_ENDINGS.iter().copied().any(|ending| name.ends_with(ending))
            || matches!(name, "tests.rs" | "conftest.py")
            || (name.starts_with("test_") && name.ends_with(".py"))
            || name.contains(".test.")
            || name.contains(".spec.");
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    !is_test && SOURCE_EXTENSIONS.iter().copied().any(|it| Some(it) == extension)
}
