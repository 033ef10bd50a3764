//! How an op runs its regions, as far as that matters to memory.

use regionir_ir::interfaces::{Edge, Loop, Place};
use regionir_ir::{Ir, Op, Traits};

use crate::flow::plain_edges;
use crate::graph;

/// The region flow of a *transparent* op: one that only runs its regions, there and then. The
/// regions of any other op might run at any time, as the body of a closure does.
pub(super) struct Transparent {
    pub(super) edges: Vec<Edge>,
    /// Whether a region might run after a region. Otherwise at most one runs, once.
    pub(super) repeats: bool,
}

impl Transparent {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_in_order = !op.has(ir, Traits::ISOLATED)
            && op.own_effects(ir).is_some_and(|effects| effects.is_empty())
            && !op.regions(ir).chain(op.parent_region(ir)).any(|region| region.is_graph(ir))
            && !graph::is_graph(ir, op)
            && !graph::is_node(ir, op);
        if !is_in_order {
            return None;
        }
        let edges = plain_edges(ir, op)?;
        let repeats = op.interface::<dyn Loop>(ir).is_some()
            || edges.iter().any(|edge| edge.from != Place::Op && edge.to != Place::Op);
        Some(Self { edges, repeats })
    }

    /// Whether the iterations might run on several threads. That is assumed of every loop that
    /// cannot carry values from one iteration to the next.
    pub(super) fn might_be_parallel(&self) -> bool {
        self.repeats && self.edges.iter().all(Edge::is_control_only)
    }
}
