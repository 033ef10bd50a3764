//! A dialect with a graph region. `canonicalize.rs` uses it too.

use regionir::dialects;
use regionir::prelude::*;

/// Runs a graph region, which no standard op that can be in a function has.
#[op("test.graph", recursive_effects, terminates, graph_regions, implements(RegionFlow))]
pub(crate) struct GraphOp {
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(FetchOp)]
    body: Region,
}

impl RegionFlow for GraphOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
    }
}

/// Gives the results of a [`GraphOp`].
#[op("test.fetch", pure, terminator, parent(GraphOp))]
struct FetchOp {
    values: Vec<Operand>,
}

/// A context with this dialect and the standard ones.
pub(crate) fn context() -> Context {
    Context::new(dialects::standard().with(Dialect::new("test").op::<GraphOp>().op::<FetchOp>()))
}
