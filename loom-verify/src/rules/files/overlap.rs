//! Stages that may edit one file at the same time.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::claim::Claim;
use crate::analysis::Analysis;
use crate::plan::{Ancestry, Plan, Stage, Str};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::all_of;

/// How many of the claims with a shorter or equal stem one claim is held against.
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
struct Listing<'a> {
    stage: &'a Stage,
    entry: &'a Str,
    /// A stage's dependencies all have a lower one.
    rank: (usize, usize),
}

/// A claim, and those who make it by rising rank.
struct Shared<'a> {
    claim: Claim,
    listings: Vec<Listing<'a>>,
}

/// The listings that collide over one claim, by stage.
type Collision<'a> = BTreeMap<usize, Listing<'a>>;

fn parallel_file_overlap(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let claims = claims(plan);
    let contested = claims.iter().zip(collisions(plan, &claims)).filter(|(_, it)| !it.is_empty());
    for group in grouped(contested, |(_, collision)| collision.keys().copied().collect::<Vec<_>>())
    {
        let listings: Vec<&Listing<'_>> = group[0].1.values().collect();
        let Some((last, others)) = listings.split_last() else { continue };
        let stages = all_of(listings.iter().map(|it| &it.stage.label));
        let paths = all_of(group.iter().map(|(shared, _)| shared.claim.as_str()));
        let draft = findings
            .add(last.entry.span, format!("{stages} can run at the same time and edit {paths}"))
            .stages(listings.iter().map(|it| it.stage))
            .help("make one depend on the other, or split the files between them");
        for other in others.iter().take(MOST_PLACES_SHOWN) {
            draft.related(plan.file.place(other.entry.span), "also listed here");
        }
    }
}

/// Sorted by stem, so that each comes after those whose stem its own starts with.
fn claims(plan: &Plan) -> Vec<Shared<'_>> {
    let mut listed: Vec<(Claim, Listing<'_>)> = Vec::new();
    for stage in plan.intact_stages() {
        let Some(level) = plan.graph.level(stage.index) else { continue };
        let listing = |entry| Listing { stage, entry, rank: (level, stage.index) };
        listed.extend(stage.files.iter().map(|it| (Claim::new(stage.folder(), it), listing(it))));
    }
    listed.sort_by(|a, b| (a.0.stem(), a.1.rank).cmp(&(b.0.stem(), b.1.rank)));
    let shared = |equal: Vec<(Claim, _)>| Shared {
        claim: equal[0].0.clone(),
        listings: equal.into_iter().map(|(_, listing)| listing).collect(),
    };
    grouped(listed, |(claim, _)| claim.clone()).into_iter().map(shared).collect()
}

/// For each claim, who collides over it or over a narrower one.
fn collisions<'a>(plan: &Plan, claims: &[Shared<'a>]) -> Vec<Collision<'a>> {
    let ancestry = LazyCell::new(|| Ancestry::of(&plan.graph));
    let mut collisions = vec![Collision::new(); claims.len()];
    let mut wider: Vec<usize> = Vec::new();
    for (index, own) in claims.iter().enumerate() {
        while wider.pop_if(|it| !own.claim.stem().starts_with(claims[*it].claim.stem())).is_some() {
        }
        wider.push(index);
        for &other in wider.iter().rev().take(MOST_COMPARISONS) {
            let mut parallel = (neighbours(&own.listings, &claims[other].listings))
                .filter(|[a, b]| ancestry.are_parallel(a.stage.index, b.stage.index))
                .peekable();
            if parallel.peek().is_some() && own.claim.overlaps(&claims[other].claim) {
                collisions[other].extend(parallel.flatten().map(|it| (it.stage.index, it)));
            }
        }
    }
    collisions
}

/// Each of `ours` with the two of `theirs` that are next to it in rank. If `theirs` run one after
/// another and it is in order with those two, it is in order with them all.
fn neighbours<'a>(
    ours: &[Listing<'a>],
    theirs: &[Listing<'a>],
) -> impl Iterator<Item = [Listing<'a>; 2]> {
    ours.iter().flat_map(|&own| {
        let before = theirs[..theirs.partition_point(|it| it.rank < own.rank)].last();
        let after = theirs.get(theirs.partition_point(|it| it.rank <= own.rank));
        before.into_iter().chain(after).map(move |&other| [own, other])
    })
}
