//! Which stage waits for which. Stages are named by their index.

use std::collections::HashMap;

use super::Stage;

const BITS: usize = u64::BITS as usize;

pub(crate) struct Graph {
    /// The first stage with each id.
    indices: HashMap<String, usize>,
    /// Without unknown ids and the stage's own.
    dependencies: Vec<Vec<usize>>,
    dependents: Vec<Vec<usize>>,
    /// None for a stage in a cycle or behind one.
    levels: Vec<Option<usize>>,
}

impl Graph {
    pub(super) fn of(stages: &[Stage]) -> Self {
        let ids = stages
            .iter()
            .rev()
            .filter_map(|stage| Some((stage.id.as_ref()?.to_string(), stage.index)));
        let indices: HashMap<String, usize> = ids.collect();
        let mut dependencies: Vec<Vec<usize>> = vec![Vec::new(); stages.len()];
        let mut dependents = dependencies.clone();
        for stage in stages {
            let others = stage.dependencies.iter().filter(|id| id.as_str() != stage.label);
            for &dependency in others.filter_map(|id| indices.get(id.as_str())) {
                dependencies[stage.index].push(dependency);
                dependents[dependency].push(stage.index);
            }
        }
        Self { levels: levels(&dependencies, &dependents), indices, dependencies, dependents }
    }

    pub(crate) fn index_of(&self, id: &str) -> Option<usize> {
        self.indices.get(id).copied()
    }

    pub(crate) fn dependencies(&self, stage: usize) -> &[usize] {
        &self.dependencies[stage]
    }

    pub(crate) fn dependents(&self, stage: usize) -> &[usize] {
        &self.dependents[stage]
    }

    /// 0 without dependencies, or else one more than the deepest of them.
    pub(crate) fn level(&self, stage: usize) -> Option<usize> {
        self.levels[stage]
    }

    /// For each stage, whether one of `stages` waits for it, directly or not.
    pub(crate) fn ancestors_of(&self, stages: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reached(&self.dependencies, stages)
    }

    /// For each stage, whether it waits for one of `stages`, directly or not.
    pub(crate) fn descendants_of(&self, stages: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reached(&self.dependents, stages)
    }

    /// Cycles that share no stage. In each, a stage depends on the next, and the last on the first.
    pub(crate) fn cycles(&self) -> Vec<Vec<usize>> {
        let mut visits = vec![Mark::Never; self.levels.len()];
        let mut cycles = Vec::new();
        for start in (0..visits.len()).filter(|&stage| self.levels[stage].is_none()) {
            if visits[start] == Mark::Never {
                self.search(start, &mut visits, &mut cycles);
            }
        }
        cycles
    }

    fn search(&self, start: usize, visits: &mut [Mark], cycles: &mut Vec<Vec<usize>>) {
        let mut path = vec![(start, self.dependencies[start].iter())];
        visits[start] = Mark::OnPath(0);
        // The stages on the path before this depth may belong to a cycle already found.
        let mut free_from = 0;
        while let Some((stage, remaining)) = path.last_mut() {
            let Some(&next) = remaining.next() else {
                visits[*stage] = Mark::Done;
                path.pop();
                free_from = free_from.min(path.len());
                continue;
            };
            match visits[next] {
                Mark::Never => {
                    visits[next] = Mark::OnPath(path.len());
                    path.push((next, self.dependencies[next].iter()));
                }
                Mark::OnPath(depth) if depth >= free_from => {
                    cycles.push(path[depth..].iter().map(|(stage, _)| *stage).collect());
                    free_from = path.len();
                }
                Mark::OnPath(_) | Mark::Done => {}
            }
        }
    }
}

/// For each stage, one bit for itself and for each stage that it waits for.
pub(crate) struct Ancestry(Vec<Vec<u64>>);

impl Ancestry {
    pub(crate) fn of(graph: &Graph) -> Self {
        let count = graph.levels.len();
        let mut in_order: Vec<usize> = (0..count).collect();
        in_order.sort_by_key(|&stage| graph.level(stage));
        let mut rows: Vec<Vec<u64>> = vec![Vec::new(); count];
        for stage in in_order {
            let mut row = vec![0; count.div_ceil(BITS)];
            row[stage / BITS] = 1 << (stage % BITS);
            for &dependency in graph.dependencies(stage) {
                row.iter_mut().zip(&rows[dependency]).for_each(|(own, theirs)| *own |= theirs);
            }
            rows[stage] = row;
        }
        Self(rows)
    }

    /// Whether two stages, neither in a cycle, can run at the same time.
    pub(crate) fn are_parallel(&self, a: usize, b: usize) -> bool {
        !self.follows(a, b) && !self.follows(b, a)
    }

    /// Whether `stage` is `other` or waits for it.
    pub(crate) fn follows(&self, stage: usize, other: usize) -> bool {
        self.0[stage][other / BITS] >> (other % BITS) & 1 == 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Never,
    OnPath(usize),
    Done,
}

fn reached(edges: &[Vec<usize>], from: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    let mut pending: Vec<usize> = from.into_iter().collect();
    while let Some(stage) = pending.pop() {
        let unseen = |next: &&usize| !std::mem::replace(&mut reached[**next], true);
        pending.extend(edges[stage].iter().filter(unseen));
    }
    reached
}

fn levels(dependencies: &[Vec<usize>], dependents: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut waiting: Vec<usize> = dependencies.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..waiting.len()).filter(|&stage| waiting[stage] == 0).collect();
    let mut levels: Vec<Option<usize>> = vec![None; waiting.len()];
    while let Some(stage) = ready.pop() {
        let deepest = dependencies[stage].iter().filter_map(|&dependency| levels[dependency]).max();
        levels[stage] = Some(deepest.map_or(0, |level| level + 1));
        for &dependent in &dependents[stage] {
            waiting[dependent] -= 1;
            if waiting[dependent] == 0 {
                ready.push(dependent);
            }
        }
    }
    levels
}
