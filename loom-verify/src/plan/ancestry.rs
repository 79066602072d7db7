//! Answers at once whether one stage waits for another, directly or not.

use super::Plan;

const BITS: usize = u64::BITS as usize;

/// For each stage, one bit for itself and for each stage that it waits for.
pub(crate) struct Ancestry(Vec<Vec<u64>>);

impl Ancestry {
    pub(crate) fn of(plan: &Plan) -> Self {
        let (graph, count) = (&plan.graph, plan.stages.len());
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
        let follows =
            |stage: usize, other: usize| self.0[stage][other / BITS] >> (other % BITS) & 1;
        follows(a, b) | follows(b, a) == 0
    }
}
