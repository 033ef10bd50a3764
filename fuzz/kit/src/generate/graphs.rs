//! Giving graph regions the uses that only a graph allows.
//!
//! A graph region is first filled like any other, so that each value is defined before its uses. This
//! changes the regions of the finished program.

use regionir::prelude::*;

use super::feature::Feature;
use super::site::Site;

/// An operand, and the value that it had.
struct ReplacedOperand {
    user: Op,
    index: usize,
    old: Value,
}

impl Site<'_> {
    /// Moves definitions after their uses in some graph regions, and gives some a cycle.
    pub(super) fn disorder_graphs(&mut self) {
        if !self.has(Feature::ForwardUses) {
            return;
        }
        let nested_ops = self.module.body(self).ops(self).flat_map(|op| op.walk(self));
        let graphs: Vec<_> = nested_ops.filter(|op| op.has(self, Traits::GRAPH_REGIONS)).collect();
        // No run through a cycle can be compared, so most programs go without one.
        let has_cycles = !graphs.is_empty() && self.chance(1, 4);
        for graph in graphs {
            for region in graph.regions(self).collect::<Vec<_>>() {
                let ops: Vec<_> = region.ops(self).collect();
                let Some((&last, others)) = ops.split_last() else { continue };
                if self.chance(1, 2) {
                    self.postpone_computations(others, last);
                }
                if has_cycles {
                    for &op in others {
                        self.sometimes_tie_cycle(graph, op);
                    }
                }
            }
        }
    }

    /// Moves half of the `ops` that only compute to just before `last`. The behaviour stays the same.
    fn postpone_computations(&mut self, ops: &[Op], last: Op) {
        for &op in ops.iter().rev() {
            let only_computes =
                op.regions(self).len() == 0 && op.is_effect_free(self) && op.is_speculatable(self);
            if only_computes && self.chance(1, 2) {
                self.move_op(op, InsertionPoint::Before(last));
            }
        }
    }

    /// Sometimes makes `op` depend on itself, if `graph` then verifies. Since the op can no longer
    /// run, its other operands need not stay defined, and some become arguments of their blocks.
    fn sometimes_tie_cycle(&mut self, graph: Op, op: Op) {
        let cyclic_values = self.results_or_dependents(op);
        let mut replaced = Vec::new();
        let mut has_cycle = false;
        for user in op.walk(self).collect::<Vec<_>>() {
            let block = user.parent_block(self).expect("the op is in a graph");
            for (index, old) in user.operands(self).to_vec().into_iter().enumerate() {
                let wants_cycle = match self.number(0..=3) {
                    0 | 1 => continue,
                    kind => kind == 2,
                };
                let mut candidates = if wants_cycle {
                    cyclic_values.clone()
                } else {
                    block.arguments(self).to_vec()
                };
                candidates.retain(|value| value.ty(self) == old.ty(self));
                let Some(new) = self.random.pick(&candidates) else { continue };
                self.set_operand(user, index, new);
                replaced.push(ReplacedOperand { user, index, old });
                has_cycle |= wants_cycle;
            }
        }
        if !has_cycle || graph.verify(self).is_err() {
            for ReplacedOperand { user, index, old } in replaced {
                self.set_operand(user, index, old);
            }
        }
    }

    /// The results of `op`, or sometimes those of an op in its block that uses one.
    fn results_or_dependents(&mut self, op: Op) -> Vec<Value> {
        let mut users: Vec<_> = op.results(self).flat_map(|result| result.users(self)).collect();
        users.retain(|user| user.parent_block(self) == op.parent_block(self));
        let user = self.random.pick(&users).filter(|_| self.chance(1, 3));
        user.unwrap_or(op).results(self).to_vec()
    }
}
