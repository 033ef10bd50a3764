//! The simplest forms of graphs and islands.

use regionir::prelude::*;

use super::{GraphOp, IslandOp};

/// A graph of at most one island is the ops of that island.
impl Canonicalize for GraphOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let nodes: Vec<Op> = self.body(b).ops(b).take(3).collect();
        let is_plain = match nodes[..] {
            [_fetch] => true,
            // An island that the fetch does not wait for never runs.
            [node, _fetch] => node.is::<IslandOp>(b) && node.is_used(b),
            _ => false,
        };
        // In a graph region, such as a module's body, its ops would lose their order.
        let is_ordered = self.parent_region(b).is_some_and(|region| !region.is_graph(b));
        is_plain && is_ordered && self.dissolve(b).is_ok()
    }
}

impl Canonicalize for IslandOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        self.fill_if_empty(b)
    }
}
