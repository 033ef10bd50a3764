//! The canonicalization of graphs and islands.

use regionir::prelude::*;

use super::graph::{GraphOp, IslandOp};

/// A graph of at most one island is replaced by the ops of that island.
impl Canonicalize for GraphOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let nodes: Vec<Op> = self.body(b).ops(b).take(3).collect();
        let is_trivial = match nodes[..] {
            [_fetch] => true,
            // The island must be used, since it never runs if the fetch does not wait for it.
            [node, _fetch] => node.is::<IslandOp>(b) && node.is_used(b),
            _ => false,
        };
        // In a graph region, such as a module's body, its ops would lose their order.
        let is_ordered = self.parent_region(b).is_some_and(|region| !region.is_graph(b));
        if !is_trivial || !is_ordered {
            return false;
        }
        self.dissolve(b).is_ok()
    }
}

impl Canonicalize for IslandOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        self.fill_if_empty(b)
    }
}
