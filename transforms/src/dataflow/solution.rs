//! The result of a dataflow analysis.

use regionir_ir::{Block, HandleMap, HandleSet, Value};

use super::graph::{Graph, Node};

/// The least states that satisfy an analysis, and the blocks that control can reach.
#[doc(alias = "DataFlowSolver")]
#[derive(Clone, Debug)]
pub struct Solution<S> {
    nodes: HandleMap<Value, Node>,
    states: Vec<Option<S>>,
    reachable: HandleSet<Block>,
}

impl<S> Solution<S> {
    pub(super) fn new(graph: Graph<S>, reachable: HandleSet<Block>) -> Self {
        Self { nodes: graph.nodes, states: graph.states, reachable }
    }

    /// The state of `value`. A value in unreachable code has none. In a forward analysis, neither
    /// has a value that is never computed, such as the result of a call that never returns.
    pub fn state(&self, value: Value) -> Option<&S> {
        let node = *self.nodes.get(value)?;
        self.states[node as usize].as_ref()
    }

    /// Whether control may reach `block`.
    #[doc(alias = "Executable", alias = "DeadCodeAnalysis")]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable.contains(block)
    }
}
