//! Any bytes as a plan, in Markdown or as bare YAML.

#![no_main]

use loom_verify::{Repo, SourceFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Without an extension, the content decides how it is read.
    loom_fuzz::check(&SourceFile::from_bytes("plan", bytes.to_vec()), &Repo::none());
});
