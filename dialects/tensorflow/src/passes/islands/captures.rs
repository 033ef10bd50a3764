//! Making an island's data edges explicit before it is broken up.
//!
//! All the ops of an island wait for each value that any of them captures. Once they are apart,
//! only the ops that use the value do, unless the island also has a control for it.

use regionir::prelude::*;
use regionir::transforms::analysis::{EffectOrder, EffectOrderBuilder};
use regionir::transforms::capture;

use crate::analysis::SideEffects;
use crate::tf;
use crate::tf_executor::{Controls, Dependence, GraphOp, IslandOp};

/// Gives controls for its captured values to each island of `graph` that needs them.
pub(super) fn await_captures(ir: &mut Ir, graph: GraphOp, effects: &SideEffects) {
    // A graph of one node and a fetch has no edges to keep.
    if graph.body(ir).ops(ir).nth(2).is_none() {
        return;
    }
    let islands = graph.islands(ir);
    let mut builder = EffectOrderBuilder::new().with_implied_edges();
    for op in islands.iter().flat_map(|&island| island.body_ops(ir)) {
        builder.push(op, effects.accesses(op));
    }
    let order = builder.finish();
    let mut controls = Controls::new(ir, graph, &[]);

    for island in islands {
        if island.wrapped(ir).is_some() {
            continue;
        }
        let mut captured = capture::values_defined_above(ir, [island.body(ir)]);
        captured.retain(|value| controls.dependence(ir, value) != Dependence::None);
        let is_guarded =
            captured.iter().any(|value| controls.dependence(ir, value) == Dependence::Guard);
        let yielded = island.terminator(ir).operands(ir);
        let yielding: HandleSet<Op> = yielded.filter_map(|value| value.defining_op(ir)).collect();
        // In a branch or a loop, an op must wait if anything can observe it. Elsewhere it must wait
        // only if it follows an effect of another island.
        let must_wait = |op: Op| {
            if is_guarded {
                return yielding.contains(op) || !tf::is_effect_free(ir, op);
            }
            order.predecessors(op).iter().any(|earlier| earlier.parent_op(ir) != Some(*island))
        };
        if ops_that_would_not_wait(ir, island, &captured, &order).into_iter().any(must_wait) {
            let mut awaited: HandleSet<Value> = island.controls(ir).collect();
            awaited.extend(captured.iter().map(|value| controls.control_for(ir, value)));
            ir.set_operands(island, &awaited.to_vec());
        }
    }
}

/// The ops of `island` that neither use all of `values`, nor follow an op that does.
fn ops_that_would_not_wait(
    ir: &Ir,
    island: IslandOp,
    values: &HandleSet<Value>,
    order: &EffectOrder,
) -> Vec<Op> {
    let mut waiting = HandleSet::new();
    let mut others = Vec::new();
    for op in island.body_ops(ir) {
        let used: HandleSet<Value> =
            capture::uses_from_outside(ir, op).map(|operand| operand.value(ir)).collect();
        let sources = used.iter().filter_map(|value| value.defining_op(ir));
        let mut earlier = sources.chain(order.predecessors(op).iter().copied());
        if earlier.any(|op| waiting.contains(op)) || values.iter().all(|value| used.contains(value))
        {
            waiting.insert(op);
        } else {
            others.push(op);
        }
    }
    others
}
