//! Refusing a cluster whose two sides would race on a variable.
//!
//! Each side runs in order, and only values order the two: an op that uses a result of the other
//! side follows the op that made it, and all before that. Only ops directly in the cluster are
//! relied on for this, since those in a branch or a loop might not run.

use std::collections::HashMap;

use regionir::prelude::*;

use crate::analysis::{ResourceId, SideEffects};
use crate::tf_device::ClusterOp;

/// The accesses of one side so far. Positions count the ops directly in the cluster, from 1.
#[derive(Default)]
struct Side {
    accesses: Latest,
    writes: Latest,
    /// The position up to which the other side has waited for this one.
    awaited: usize,
}

/// The position of the latest access to each variable, or 0. The key `None` stands for an unknown
/// variable.
#[derive(Default)]
struct Latest {
    by_variable: HashMap<Option<ResourceId>, usize>,
    of_all: usize,
}

impl Latest {
    fn add(&mut self, variable: Option<ResourceId>, position: usize) {
        self.by_variable.insert(variable, position);
        self.of_all = position;
    }

    /// The position of the latest access that may be to `variable`, or 0.
    fn position(&self, variable: Option<ResourceId>) -> usize {
        let exactly = |key| self.by_variable.get(&key).copied().unwrap_or(0);
        if variable.is_some() { exactly(variable).max(exactly(None)) } else { self.of_all }
    }
}

/// Checks that the accesses of the two sides to each variable keep their order. `control_flow` has
/// the branches and loops that hold `host_ops`.
pub(super) fn check(
    ir: &Ir,
    effects: &SideEffects,
    cluster: ClusterOp,
    host_ops: &HandleSet<Op>,
    control_flow: &HandleSet<Op>,
) -> Result<()> {
    // The device is side 0, and the host is side 1.
    let side_of = |op: Op| usize::from(host_ops.contains(op));
    let mut sides = [Side::default(), Side::default()];
    let mut positions = HandleMap::new();
    for (outer, position) in cluster.body(ir).ops(ir).zip(1..) {
        for source in outer.operands(ir).filter_map(|operand| operand.defining_op(ir)) {
            if let Some(&made) = positions.get(source)
                && side_of(source) != side_of(outer)
            {
                let side = &mut sides[side_of(source)];
                side.awaited = side.awaited.max(made);
            }
        }
        positions.insert(outer, position);

        // Skip the branches and loops that hold host ops, and look only at the ops within them,
        // which are on both sides.
        for op in outer.walk(ir).filter(|&op| !control_flow.contains(op)) {
            for (variable, is_write) in effects.handle_accesses(ir, op) {
                let other = &sides[1 - side_of(op)];
                let conflicting = if is_write { &other.accesses } else { &other.writes };
                if conflicting.position(variable) > other.awaited {
                    let why =
                        "shares a variable between device and host, and no value orders the two";
                    return Err(op.error(ir, why));
                }
                let own = &mut sides[side_of(op)];
                own.accesses.add(variable, position);
                if is_write {
                    own.writes.add(variable, position);
                }
            }
        }
    }
    Ok(())
}
