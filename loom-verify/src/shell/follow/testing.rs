//! Follows a command one step into a real repository.

use super::{Callee, callees};
use crate::repo::Reader;
use crate::shell::testing::{invocation, written};
use crate::testing::TestRepo;

pub(super) fn follow(files: &TestRepo, line: &str) -> Vec<Callee> {
    let repo = files.open();
    callees(&invocation(line, repo.top()), &Reader::new(&repo))
}

/// Each case lists the callees as `folder: script`, with a `-` before a masked one.
#[track_caller]
pub(super) fn check(files: &[(&str, &str)], cases: &[(&str, &[&str])]) {
    let files = TestRepo::new(files);
    let shown = |Callee { call, masked, .. }: &Callee| {
        let folder = files.open().display(call.folder.as_ref().unwrap());
        let folder = if folder == "." { String::new() } else { folder + ": " };
        let script = call.script.replace(r#""$@""#, &written(&call.args));
        format!("{}{folder}{script}", if *masked { "-" } else { "" })
    };
    for (line, expected) in cases {
        assert_eq!(follow(&files, line).iter().map(shown).collect::<Vec<_>>(), *expected, "{line}");
    }
}
