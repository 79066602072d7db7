//! Plans with a cursor in them.

use std::sync::Arc;

use crate::SourceFile;

const CURSOR: char = '¦';

/// A bare YAML plan, and the offset at which its cursor mark stood.
pub(super) fn with_cursor(text: &str) -> (Arc<SourceFile>, usize) {
    (SourceFile::new("plan.yaml", text.replace(CURSOR, "")), text.find(CURSOR).unwrap())
}

/// A plan of the stages `db` and `api`, with more keys of the `loom` table and of `api`.
pub(super) fn plan(plan_keys: &str, stage_keys: &str) -> String {
    let (plan_keys, stage_keys) =
        (plan_keys.replace('\n', "\n  "), stage_keys.replace('\n', "\n      "));
    format!(
        "loom:
  version: 2
  {plan_keys}
  stages:
    - {{id: db, name: Database, working_dir: .}}
    - id: api
      name: API
      {stage_keys}
"
    )
}
