//! Questions about the region flow of an op that several transforms ask.

use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{Ir, Op, Traits};

/// The edges of `op`, if they stay within it and what each carries is known.
pub(crate) fn plain_edges(ir: &Ir, op: Op) -> Option<Vec<Edge>> {
    let edges = op.interface::<dyn RegionFlow>(ir)?.edges(ir);
    let is_plain = |edge: &Edge| {
        let count = edge.target_values(ir, op).len();
        ![edge.from, edge.to].iter().any(|place| matches!(place, Place::Function(_)))
            && edge.source_values(ir, op).all(|(source, values)| {
                values.len() == count && (source == op || source.has(ir, Traits::TERMINATOR))
            })
    };
    edges.iter().all(is_plain).then_some(edges)
}
