//! Analyses in which states go from definitions to uses.

use regionir_ir::interfaces::Edge;
use regionir_ir::{Attr, Ir, Op, Type, Value};

use super::solver::Solver;
use super::{Lattice, Solution};

/// An analysis in which the states of results follow from those of operands.
///
/// A pair of analyses is one too. Pair yours with [`Constants`](super::Constants) to skip code
/// that only folding shows to be unreachable.
///
/// [`dataflow`](crate::dataflow) has an example.
#[doc(alias = "SparseForwardDataFlowAnalysis")]
pub trait Forward {
    /// What it knows of a value.
    type State: Lattice;

    /// The state of a value that comes from where the solver cannot see: an argument of an exposed
    /// function or of an unknown op's region, or a value that no edge feeds.
    #[doc(alias = "setToEntryState")]
    fn unknown(&mut self, ir: &Ir, value: Value) -> Self::State;

    /// A state for each result of `op`, or `None` for [`unknown`](Self::unknown) ones.
    ///
    /// It is asked once all the operands have states, and again when they rise. It is not asked of
    /// calls of symbols, nor of ops with region flow.
    #[doc(alias = "visitOperation")]
    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Self::State]) -> Option<Vec<Self::State>>;

    /// The constant that a state stands for, which may decide a branch. Without it, only the
    /// results of constant ops do.
    fn constant(&self, state: &Self::State) -> Option<Attr> {
        let _ = state;
        None
    }

    /// Whether states go along an edge of `op`. If not, control still does, and the values at its
    /// end are unknown. A call has two edges: into the function, and back.
    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        let _ = (ir, op, edge);
        true
    }

    /// Whether a state still holds where an edge changes a value's type. If not, it is unknown.
    fn survives_cast(&self, ir: &Ir, from: Type, to: Type) -> bool {
        let _ = (ir, from, to);
        true
    }
}

/// Solves `analysis` for all the values within `root`.
///
/// It costs the reachable IR times the height of the lattice, and does not recurse.
pub fn forward<A: Forward>(ir: &Ir, root: impl Into<Op>, analysis: &mut A) -> Solution<A::State> {
    let Solver { graph, reachable, .. } = Solver::run(ir, root.into(), analysis);
    Solution { nodes: graph.nodes, states: graph.states, reachable }
}

impl<A: Forward, B: Forward> Forward for (A, B) {
    type State = (A::State, B::State);

    fn unknown(&mut self, ir: &Ir, value: Value) -> Self::State {
        (self.0.unknown(ir, value), self.1.unknown(ir, value))
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Self::State]) -> Option<Vec<Self::State>> {
        fn part<A: Forward>(
            analysis: &mut A,
            ir: &Ir,
            op: Op,
            of: Vec<&A::State>,
        ) -> Vec<A::State> {
            let states = analysis.transfer(ir, op, &of);
            states.unwrap_or_else(|| op.results(ir).map(|it| analysis.unknown(ir, it)).collect())
        }
        let first = part(&mut self.0, ir, op, operands.iter().map(|it| &it.0).collect());
        let second = part(&mut self.1, ir, op, operands.iter().map(|it| &it.1).collect());
        Some(first.into_iter().zip(second).collect())
    }

    fn constant(&self, state: &Self::State) -> Option<Attr> {
        self.0.constant(&state.0).or_else(|| self.1.constant(&state.1))
    }

    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        self.0.follows(ir, op, edge) && self.1.follows(ir, op, edge)
    }

    fn survives_cast(&self, ir: &Ir, from: Type, to: Type) -> bool {
        self.0.survives_cast(ir, from, to) && self.1.survives_cast(ir, from, to)
    }
}
