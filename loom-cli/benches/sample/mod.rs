//! A repository with a large plan: long briefs, and a dozen stages whose checks run a script.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PLAN: &str = "PLAN-shop.md";
const PLAN_SIZE: usize = 97_000;
const STAGES: usize = 12;
const BRIEF_LINES: usize = 50;
const SENTENCE: &str = "Keep each order's `total` in cents, and round it only when it is shown.\n";
const FILES: [(&str, &str); 3] = [
    ("go.mod", "module example.com/shop\nrequire example.com/tax v1.0.0\n"),
    ("check.sh", "set -eu\nfor part in api web; do\n  go vet \"./$part/...\"\ndone\n"),
    ("Makefile", "lint:\n\tsh check.sh\n"),
];

/// The plan's path.
pub(crate) fn write(folder: &Path) -> PathBuf {
    for (name, text) in FILES.into_iter().chain([(PLAN, plan().as_str())]) {
        fs::write(folder.join(name), text).unwrap();
    }
    assert!(Command::new("git").args(["init", "--quiet"]).arg(folder).status().unwrap().success());
    folder.join(PLAN)
}

fn plan() -> String {
    let stages: String = (0..STAGES).map(stage).collect();
    let block = format!(
        "<!-- loom METADATA -->\n```yaml\nloom:\n  version: 2\n  stages:\n{stages}```\n\
         <!-- END loom METADATA -->\n"
    );
    let prose = SENTENCE.repeat((PLAN_SIZE - block.len()) / SENTENCE.len());
    format!("# Plan: Shop\n\n{prose}\n{block}")
}

fn stage(index: usize) -> String {
    let brief = format!("        {SENTENCE}").repeat(BRIEF_LINES);
    let earlier = index.checked_sub(1).map(|it| format!("part-{it}")).unwrap_or_default();
    format!(
        "    - id: part-{index}
      name: Part {index}
      working_dir: .
      dependencies: [{earlier}]
      description: |
{brief}      acceptance:
        - make lint
        - go build ./...
        - go test ./part{index}/... -count=1
        - test -z \"$(gofmt -l part{index})\"
        - grep -q 'func Total' part{index}/order.go
        - command: go run ./cmd/shop --part {index}
          stdout_contains: [ready]
"
    )
}
