//! The order in which the ops of a graph region run.
//!
//! A graph region orders two ops only if one uses a result of the other. The interpreter follows the
//! text where it can, and notes when the order of two events rests on the text alone.

use regionir::prelude::*;

use super::run::{Event, GraphEvents, Resource};

/// The ops of `block` in the order of the text, except that each op comes after the ops whose results
/// it uses. The error is an op for which that is impossible: it is in a cycle, or it would have to
/// move although it may do more than compute.
pub(super) fn schedule(ir: &Ir, block: Block) -> Result<Vec<Op>, Op> {
    let mut started = HandleSet::new();
    let mut scheduled = HandleSet::new();
    for root in block.ops(ir) {
        let mut pending = Vec::new();
        if started.insert(root) {
            pending.push((root, producers(ir, root)));
        }
        while let Some((op, remaining)) = pending.last_mut() {
            let Some(producer) = remaining.find(|&producer| !scheduled.contains(producer)) else {
                scheduled.insert(*op);
                pending.pop();
                continue;
            };
            let only_computes = producer.regions(ir).len() == 0 && producer.is_effect_free(ir);
            if !only_computes || !started.insert(producer) {
                return Err(producer);
            }
            pending.push((producer, producers(ir, producer)));
        }
    }
    Ok(scheduled.to_vec())
}

/// The ops in the block of `op` whose results it uses, directly or in its regions.
fn producers(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    let operands = op.walk(ir).flat_map(|user| user.operands(ir));
    let definers = operands.filter_map(|operand| operand.defining_op(ir));
    definers.filter(move |definer| definer.parent_block(ir) == op.parent_block(ir))
}

/// Follows the events of one execution of a graph region.
#[derive(Default)]
pub(super) struct EventWatch {
    /// The resource of the latest event.
    latest: Option<Resource>,
    /// The op that had the latest event, and the ops that depend on it.
    dependents: HandleSet<Op>,
}

impl EventWatch {
    /// Notes that `op` has run with these `events`, and says how they relate to the latest event.
    pub(super) fn visit(&mut self, ir: &Ir, op: Op, events: &[Event]) -> GraphEvents {
        let is_dependent = producers(ir, op).any(|producer| self.dependents.contains(producer));
        let (Some(first), Some(last)) = (events.first(), events.last()) else {
            if is_dependent {
                self.dependents.insert(op);
            }
            return GraphEvents::InOneOp;
        };
        self.dependents = HandleSet::from_iter([op]);
        let Some(earlier) = self.latest.replace(last.resource.clone()) else {
            return GraphEvents::InOneOp;
        };
        let may_swap = earlier != first.resource
            && earlier != Resource::Anything
            && first.resource != Resource::Anything;
        if is_dependent || may_swap { GraphEvents::InSeveralOps } else { GraphEvents::Unordered }
    }
}
