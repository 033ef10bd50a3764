//! Analyses in which states go from definitions to uses.

use regionir_ir::interfaces::Edge;
use regionir_ir::{Attr, Ir, Op, Type, Value};

use super::lattice::Lattice;

/// An analysis in which the states of results follow from those of operands.
///
/// A pair of analyses is also an analysis. Pair yours with [`Constants`](super::Constants) to skip
/// code that only folding shows to be unreachable.
///
/// [`dataflow`](crate::dataflow) has an example.
#[doc(alias = "SparseForwardDataFlowAnalysis")]
pub trait Forward {
    /// What the analysis knows of a value.
    type State: Lattice;

    /// The state of a value whose origin the solver cannot follow: an argument of an exposed
    /// function or of an unknown op's region, or a value that no edge feeds.
    #[doc(alias = "setToEntryState")]
    fn unknown(&mut self, ir: &Ir, value: Value) -> Self::State;

    /// A state for each result of `op`, or `None` for [`unknown`](Self::unknown) ones.
    ///
    /// The solver calls it once all the operands have states, and again when those rise. It is not
    /// called for calls of symbols, nor for ops with region flow.
    #[doc(alias = "visitOperation")]
    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Self::State]) -> Option<Vec<Self::State>>;

    /// The constant that a state represents, which can decide a branch. By default, only the
    /// results of constant ops decide branches.
    fn constant(&self, state: &Self::State) -> Option<Attr> {
        let _ = state;
        None
    }

    /// Whether states propagate along an edge of `op`. If not, the target is still reachable, and
    /// its values are unknown. A call has two edges: into the function, and back.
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

impl<A: Forward, B: Forward> Forward for (A, B) {
    type State = (A::State, B::State);

    fn unknown(&mut self, ir: &Ir, value: Value) -> Self::State {
        (self.0.unknown(ir, value), self.1.unknown(ir, value))
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Self::State]) -> Option<Vec<Self::State>> {
        let (firsts, seconds): (Vec<_>, Vec<_>) =
            operands.iter().map(|(first, second)| (first, second)).unzip();
        let first = result_states(&mut self.0, ir, op, &firsts);
        let second = result_states(&mut self.1, ir, op, &seconds);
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

/// The states that `analysis` gives to the results of `op`.
fn result_states<A: Forward>(
    analysis: &mut A,
    ir: &Ir,
    op: Op,
    operands: &[&A::State],
) -> Vec<A::State> {
    match analysis.transfer(ir, op, operands) {
        Some(states) => states,
        None => op.results(ir).map(|result| analysis.unknown(ir, result)).collect(),
    }
}
