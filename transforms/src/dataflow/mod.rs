//! Sparse dataflow over a lattice of your own, through branches, region flow and calls.
//!
//! An analysis says how an op maps the states of its operands to those of its results, or the
//! reverse. The solver does the rest: it carries states along
//! [`Branch`](regionir_ir::interfaces::Branch)es, along the edges of
//! [`RegionFlow`](regionir_ir::interfaces::RegionFlow), and into and out of functions, with one
//! state for all of a function's callers. It visits only the code that control can reach. Where it
//! cannot follow a value, as through an unknown op or into a function that may have unknown
//! callers, it asks the analysis for a conservative state.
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
//!         let has_changed = other.0 && !self.0;
//!         self.0 |= other.0;
//!         has_changed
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
//!         let tainted = op.name(ir) == "t.secret" || operands.iter().any(|state| state.0);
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
//! let tainted: Vec<bool> = results.map(|value| solution.state(value).unwrap().0).collect();
//! assert_eq!(tainted, [true, false, true]);
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

mod backward;
mod constants;
mod control;
mod copies;
mod flows;
mod forward;
mod graph;
mod lattice;
mod solution;
mod solver;
mod worklist;

pub use self::backward::{Backward, backward};
pub use self::constants::{Constant, Constants};
pub(crate) use self::copies::{Copies, Known};
pub use self::forward::Forward;
pub use self::lattice::Lattice;
pub use self::solution::Solution;
pub use self::solver::forward;
