//! Which stage, and which of its workers, edits which files.

mod doubled;
mod overlap;
mod pattern;
mod workers;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    doubled::DOUBLED_DIR_IN_PATH,
    overlap::PARALLEL_FILE_OVERLAP,
    workers::WORKER_PATH_CONFLICT,
    workers::WORKER_OUTSIDE_FILES,
    workers::WORKER_GRANULARITY,
];
