//! Which edges of a graph matter beyond their data, and how a node keeps one without the data.

use regionir::prelude::*;
use regionir::transforms::graph::{DataflowGraph, LostEdge};

use super::{ControlType, GraphOp, IslandOp, SwitchNOp, SwitchOp};
use crate::{tf, tf_type};

/// What waiting for a node means, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bearing {
    /// Nothing: the node always runs, and only computes.
    None,
    /// It, or a node that it waits for, has effects or may never end.
    Order,
    /// It is, or waits for, a part of a branch or a loop, so it may run any number of times.
    Guard,
}

/// Turns the data edges of one graph into control edges.
pub(crate) struct Controls {
    bearings: HandleMap<Op, Bearing>,
    /// The control of the island that follows each output of a switch.
    pivots: HandleMap<Value, Value>,
}

impl Controls {
    /// For `graph` as it is with the `lost` edges, which are in its order. It costs the ops within it.
    pub(crate) fn new(ir: &Ir, graph: GraphOp, lost: &[LostEdge]) -> Self {
        let mut lost = lost.iter().peekable();
        let mut controls = Self { bearings: HandleMap::new(), pivots: HandleMap::new() };
        for node in graph.body(ir).ops(ir) {
            let only_computes = |op: Op| {
                op.has(ir, Traits::TERMINATOR) || op.is_effect_free(ir) && op.always_terminates(ir)
            };
            let own = match node.cast::<IslandOp>(ir) {
                Some(island) if island.body(ir).ops(ir).all(only_computes) => Bearing::None,
                Some(_) => Bearing::Order,
                None => Bearing::Guard,
            };
            let used = node.walk(ir).flat_map(|op| op.operands(ir));
            let mut bearing = used.map(|value| controls.bearing(ir, value)).fold(own, Bearing::max);
            while let Some(edge) = lost.next_if(|edge| edge.node == node) {
                bearing = bearing.max(controls.bearing(ir, edge.value));
            }
            controls.bearings.insert(node, bearing);
        }
        controls
    }

    /// What waiting for `value` means. Only a result of a node can mean anything.
    pub(crate) fn bearing(&self, ir: &Ir, value: Value) -> Bearing {
        let known = value.defining_op(ir).and_then(|node| self.bearings.get(node));
        known.copied().unwrap_or(Bearing::None)
    }

    /// A control that comes when, and only if, `value` does, which is a result of a node.
    pub(crate) fn control_for(&mut self, ir: &mut Ir, value: Value) -> Value {
        let node = value.defining_op(ir).expect("it is a result");
        let is_switch = node.is::<SwitchOp>(ir) || node.is::<SwitchNOp>(ir);
        if !is_switch || ControlType::accepts(ir, value.ty(ir)) {
            return node.results(ir).next_back().expect("the last result of a node is its control");
        }
        // The control of a switch comes whichever output it takes.
        *self.pivots.get_or_insert_with(value, || {
            let ty = value.ty(ir);
            let name = if tf_type::is_ref(ir, ty) { "tf.RefIdentity" } else { "tf.Identity" };
            let loc = node.loc(ir);
            let identity =
                tf::create(&mut OpBuilder::after(ir, node), name, loc, [value], [ty], &[]);
            IslandOp::wrap(ir, identity, []).expect("an identity may be in an island").control(ir)
        })
    }
}

impl DataflowGraph for GraphOp {
    fn restore_edges(&self, ir: &mut Ir, lost: &[LostEdge]) {
        let mut controls = Controls::new(ir, *self, lost);
        for edges in lost.chunk_by(|a, b| a.node == b.node) {
            let node = edges[0].node;
            let mut operands: HandleSet<Value> = node.operands(ir).collect();
            let mut added = Vec::new();
            for edge in edges {
                if controls.bearing(ir, edge.value) != Bearing::None {
                    let control = controls.control_for(ir, edge.value);
                    added.extend(operands.insert(control).then_some(control));
                }
            }
            ir.add_operands(node, &added);
        }
    }

    fn fill_node(&self, ir: &mut Ir, node: Op) {
        if let Some(island) = node.cast::<IslandOp>(ir) {
            island.fill_if_empty(ir);
        }
    }
}
