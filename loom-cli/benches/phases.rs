//! The verifier's phases on a 97 KB plan. Each one includes those before it.
//!
//! `LOOM_PLAN_BENCH` names another plan, by its absolute path.

#![expect(clippy::unwrap_used, reason = "a benchmark stops at any fault")]

mod sample;

use std::path::PathBuf;
use std::sync::Arc;

use divan::Bencher;
use loom_verify::{Config, Repo, SourceFile, StageGraph, is_plan, verify};

fn main() {
    divan::main();
}

fn with_plan(bench: impl FnOnce(&Arc<SourceFile>, &dyn Fn() -> Repo)) {
    let folder = tempfile::tempdir().unwrap();
    let path = std::env::var_os("LOOM_PLAN_BENCH")
        .map_or_else(|| sample::write(folder.path()), PathBuf::from);
    let root = Repo::find_root(&path);
    bench(&SourceFile::read(&path), &|| root.as_ref().map_or_else(Repo::none, Repo::open));
}

#[divan::bench(name = "1 find the block")]
fn find_the_block(bencher: Bencher) {
    with_plan(|plan, _| bencher.bench_local(|| is_plan(plan)));
}

#[divan::bench(name = "2 decode and build the plan")]
fn build_the_plan(bencher: Bencher) {
    with_plan(|plan, _| bencher.bench_local(|| StageGraph::of(plan)));
}

#[divan::bench(name = "3 trace commands and find needs")]
fn trace_commands(bencher: Bencher) {
    let mut config = Config::default();
    config.select(&["document"]).unwrap();
    with_plan(|plan, open| {
        let repo = open();
        bencher.bench_local(|| verify(plan, &repo, &config));
    });
}

#[divan::bench(name = "4 run every rule")]
fn run_every_rule(bencher: Bencher) {
    with_plan(|plan, open| {
        let repo = open();
        bencher.bench_local(|| verify(plan, &repo, &Config::default()));
    });
}

#[divan::bench(name = "5 read the repository afresh")]
fn read_the_repository(bencher: Bencher) {
    with_plan(|plan, open| bencher.bench_local(|| verify(plan, &open(), &Config::default())));
}
