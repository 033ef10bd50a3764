//! Sparse dataflow over a lattice of your own, through branches, region flow and calls.
//!
//! An analysis says what each plain op does to the states of values. The solver does the rest: it
//! carries states along [`Branch`](regionir_ir::interfaces::Branch)es, along the edges of
//! [`RegionFlow`](regionir_ir::interfaces::RegionFlow), and into and out of functions, with one
//! state for all of a function's callers. It visits only the code that control can reach. Where it
//! cannot see (unknown ops, exposed functions), it asks the analysis for a state that assumes the
//! worst.
//!
//! ```
//! use regionir::{Context, Dialects, Ir, Op, Value};
//! use regionir::transforms::dataflow::{self, Forward, Lattice};
//!
//! /// Whether a value may derive from a secret.
//! #[derive(Clone, Debug, PartialEq)]
//! struct Tainted(bool);
//!
//! impl Lattice for Tainted {
//!     fn join(&mut self, other: &Self) -> bool {
//!         other.0 && !std::mem::replace(&mut self.0, true)
//!     }
//! }
//!
//! struct Taint;
//!
//! impl Forward for Taint {
//!     type State = Tainted;
//!
//!     fn unknown(&mut self, _: &Ir, _: Value) -> Tainted {
//!         Tainted(true)
//!     }
//!
//!     fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Tainted]) -> Option<Vec<Tainted>> {
//!         let tainted = op.name(ir) == "t.secret" || operands.iter().any(|it| it.0);
//!         Some(vec![Tainted(tainted); op.results(ir).len()])
//!     }
//! }
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse(r#"
//!     %key = "t.secret"() : () -> i32
//!     %one = "t.one"() : () -> i32
//!     %sum = "t.add"(%key, %one) : (i32, i32) -> i32"#)?;
//! let solution = dataflow::forward(&ir, module, &mut Taint);
//! let results = module.body(&ir).ops(&ir).map(|op| op.result_at(&ir, 0));
//! let tainted: Vec<bool> = results.map(|it| solution.state(it).unwrap().0).collect();
//! assert_eq!(tainted, [true, false, true]);
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

mod backward;
mod constants;
mod control;
mod forward;
mod graph;
mod solver;
mod worklist;

use regionir_ir::{Block, HandleMap, HandleSet, Value};

pub use self::backward::{Backward, backward};
pub use self::constants::{Constant, Constants};
pub use self::forward::{Forward, forward};

/// What an analysis knows of one value. Every rising chain of states must be finite.
///
/// [`dataflow`](crate::dataflow) has an example.
#[doc(alias = "AbstractSparseLattice")]
pub trait Lattice: Clone {
    /// Makes `self` the least state that covers both, and says whether it changed.
    fn join(&mut self, other: &Self) -> bool;
}

impl<A: Lattice, B: Lattice> Lattice for (A, B) {
    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0) | self.1.join(&other.1)
    }
}

/// Sets of handles, joined by union.
impl<K: Copy + Eq + std::hash::Hash> Lattice for HandleSet<K> {
    fn join(&mut self, other: &Self) -> bool {
        let known = self.len();
        self.extend(other.iter());
        self.len() > known
    }
}

/// The least states that satisfy an analysis, and the blocks that control can reach.
#[doc(alias = "DataFlowSolver")]
#[derive(Clone, Debug)]
pub struct Solution<S> {
    nodes: HandleMap<Value, graph::Node>,
    states: Vec<Option<S>>,
    reachable: HandleSet<Block>,
}

impl<S> Solution<S> {
    /// The state of `value`. It has none in unreachable code, nor, going forward, if it is never
    /// computed, like the result of a call that never returns.
    pub fn state(&self, value: Value) -> Option<&S> {
        self.states[*self.nodes.get(value)? as usize].as_ref()
    }

    /// Whether control may reach `block`.
    #[doc(alias = "Executable", alias = "DeadCodeAnalysis")]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable.contains(block)
    }
}
