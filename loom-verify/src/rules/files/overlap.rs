//! Stages that may edit one file at the same time.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::pattern::FilePattern;
use crate::analysis::Analysis;
use crate::plan::{Ancestry, Plan, Stage, Str};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::all_of;

/// How many of the patterns with a shorter or equal stem one pattern is held against.
const MOST_COMPARISONS: usize = 64;
const MOST_PLACES_SHOWN: usize = 8;

pub(super) const PARALLEL_FILE_OVERLAP: Rule = Rule {
    id: "parallel-file-overlap",
    summary: "Stages that can run at the same time list the same files",
    explanation: "Each works in its own worktree, so their edits meet only as a merge conflict. \
        Entries of `files` are read from each stage's `working_dir`.",
    bad: Example::plan(
        "stages:
  - {id: cart, name: Cart, working_dir: ., files: [lib/**]}
  - {id: tax, name: Tax, working_dir: ., files: [lib/tax.rb]}",
    ),
    good: Example::plan(
        "stages:
  - {id: cart, name: Cart, working_dir: ., files: [lib/**]}
  - {id: tax, name: Tax, working_dir: ., files: [lib/tax.rb], dependencies: [cart]}",
    ),
    check: parallel_file_overlap,
    ..Rule::WARNING
};

/// One entry of a stage's `files`.
#[derive(Clone, Copy)]
struct FilesEntry<'a> {
    stage: &'a Stage,
    entry: &'a Str,
    /// A stage's dependencies all have a lower one.
    rank: (usize, usize),
}

/// A pattern, and the entries that list it by rising rank.
struct SharedPattern<'a> {
    pattern: FilePattern,
    entries: Vec<FilesEntry<'a>>,
}

/// The entries that collide over one pattern, by stage.
type Collision<'a> = BTreeMap<usize, FilesEntry<'a>>;

fn parallel_file_overlap(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let patterns = patterns(plan);
    let contested =
        patterns.iter().zip(collisions(plan, &patterns)).filter(|(_, it)| !it.is_empty());
    for group in grouped(contested, |(_, collision)| collision.keys().copied().collect::<Vec<_>>())
    {
        let entries: Vec<&FilesEntry<'_>> = group[0].1.values().collect();
        let Some((last, others)) = entries.split_last() else { continue };
        let stages = all_of(entries.iter().map(|it| &it.stage.label));
        let paths = all_of(group.iter().map(|(shared, _)| shared.pattern.as_str()));
        let draft = findings
            .add(last.entry.span, format!("{stages} can run at the same time and edit {paths}"))
            .stages(entries.iter().map(|it| it.stage))
            .help("make one depend on the other, or split the files between them");
        for other in others.iter().take(MOST_PLACES_SHOWN) {
            draft.related(plan.file.place(other.entry.span), "also listed here");
        }
    }
}

/// Sorted by stem, so that each comes after those whose stem its own starts with.
fn patterns(plan: &Plan) -> Vec<SharedPattern<'_>> {
    let mut listed: Vec<(FilePattern, FilesEntry<'_>)> = Vec::new();
    for stage in plan.intact_stages() {
        let Some(level) = plan.graph.level(stage.index) else { continue };
        let listing = |entry| FilesEntry { stage, entry, rank: (level, stage.index) };
        listed.extend(
            stage.files.iter().map(|it| (FilePattern::new(stage.folder(), it), listing(it))),
        );
    }
    listed.sort_by(|a, b| (a.0.stem(), a.1.rank).cmp(&(b.0.stem(), b.1.rank)));
    let shared = |equal: Vec<(FilePattern, _)>| SharedPattern {
        pattern: equal[0].0.clone(),
        entries: equal.into_iter().map(|(_, listing)| listing).collect(),
    };
    grouped(listed, |(pattern, _)| pattern.clone()).into_iter().map(shared).collect()
}

/// For each pattern, who collides over it or over a narrower one.
fn collisions<'a>(plan: &Plan, patterns: &[SharedPattern<'a>]) -> Vec<Collision<'a>> {
    let ancestry = LazyCell::new(|| Ancestry::of(&plan.graph));
    let mut collisions = vec![Collision::new(); patterns.len()];
    let mut wider: Vec<usize> = Vec::new();
    for (index, own) in patterns.iter().enumerate() {
        while wider
            .pop_if(|it| !own.pattern.stem().starts_with(patterns[*it].pattern.stem()))
            .is_some()
        {}
        wider.push(index);
        for &other in wider.iter().rev().take(MOST_COMPARISONS) {
            let mut parallel = (neighbours(&own.entries, &patterns[other].entries))
                .filter(|[a, b]| ancestry.are_parallel(a.stage.index, b.stage.index))
                .peekable();
            if parallel.peek().is_some() && own.pattern.overlaps(&patterns[other].pattern) {
                collisions[other].extend(parallel.flatten().map(|it| (it.stage.index, it)));
            }
        }
    }
    collisions
}

/// Each of `ours` with the two of `theirs` that are next to it in rank. If `theirs` run one after
/// another and it is in order with those two, it is in order with them all.
fn neighbours<'a>(
    ours: &[FilesEntry<'a>],
    theirs: &[FilesEntry<'a>],
) -> impl Iterator<Item = [FilesEntry<'a>; 2]> {
    ours.iter().flat_map(|&own| {
        let before = theirs[..theirs.partition_point(|it| it.rank < own.rank)].last();
        let after = theirs.get(theirs.partition_point(|it| it.rank <= own.rank));
        before.into_iter().chain(after).map(move |&other| [own, other])
    })
}
