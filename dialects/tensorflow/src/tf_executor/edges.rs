//! Replacing a data edge of a graph by a control edge.
//!
//! A node waits for each value that it uses. When a pass drops such a use, the node may still have
//! to wait: for an effect, or to learn whether its branch is taken.

use regionir::prelude::*;
use regionir::transforms::graph::{DataflowGraph, LostEdge};

use super::graph::{GraphOp, IslandOp};
use super::nodes::{SwitchNOp, SwitchOp};
use super::types::ControlType;
use crate::{tf, tf_type};

/// The role of an edge from a node besides carrying data, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dependence {
    /// Nothing: the node always runs, and only computes.
    None,
    /// The edge keeps an order: the node, or one that it waits for, has effects or might not
    /// terminate.
    Order,
    /// The edge decides how often its user runs: the node is, or waits for, a part of a branch or a
    /// loop.
    Guard,
}

/// Turns the data edges of one graph into control edges.
pub(crate) struct Controls {
    dependences: HandleMap<Op, Dependence>,
    /// The control of the island that follows each output of a switch.
    pivots: HandleMap<Value, Value>,
}

impl Controls {
    /// Analyses `graph` as if it still had the `lost` edges, which must be sorted by the order of
    /// their nodes. The time is linear in the ops of the graph.
    pub(crate) fn new(ir: &Ir, graph: GraphOp, lost: &[LostEdge]) -> Self {
        let mut lost = lost.iter().peekable();
        let mut controls = Self { dependences: HandleMap::new(), pivots: HandleMap::new() };
        for node in graph.body(ir).ops(ir) {
            let only_computes = |op: Op| {
                op.has(ir, Traits::TERMINATOR)
                    || (op.is_effect_free(ir) && op.always_terminates(ir))
            };
            let own = match node.cast::<IslandOp>(ir) {
                Some(island) if island.body(ir).ops(ir).all(only_computes) => Dependence::None,
                Some(_) => Dependence::Order,
                None => Dependence::Guard,
            };
            let used = node.walk(ir).flat_map(|op| op.operands(ir));
            let mut dependence =
                used.map(|value| controls.dependence(ir, value)).fold(own, Dependence::max);
            while let Some(edge) = lost.next_if(|edge| edge.node == node) {
                dependence = dependence.max(controls.dependence(ir, edge.value));
            }
            controls.dependences.insert(node, dependence);
        }
        controls
    }

    /// The role of a use of `value` besides carrying data. It has none unless `value` is a result
    /// of a node.
    pub(crate) fn dependence(&self, ir: &Ir, value: Value) -> Dependence {
        let known = value.defining_op(ir).and_then(|node| self.dependences.get(node));
        known.copied().unwrap_or(Dependence::None)
    }

    /// A control that arrives when, and only if, `value` does. `value` must be a result of a node.
    pub(crate) fn control_for(&mut self, ir: &mut Ir, value: Value) -> Value {
        let node = value.defining_op(ir).expect("the value is a result of a node");
        let is_switch = node.is::<SwitchOp>(ir) || node.is::<SwitchNOp>(ir);
        if !is_switch || ControlType::accepts(ir, value.ty(ir)) {
            return node.results(ir).next_back().expect("the last result of a node is its control");
        }
        // The control of a switch arrives whichever output is taken, so an identity island is
        // needed.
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
        for edges in lost.chunk_by(|left, right| left.node == right.node) {
            let node = edges[0].node;
            let mut operands: HandleSet<Value> = node.operands(ir).collect();
            let mut added = Vec::new();
            for edge in edges {
                if controls.dependence(ir, edge.value) != Dependence::None {
                    let control = controls.control_for(ir, edge.value);
                    if operands.insert(control) {
                        added.push(control);
                    }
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
