//! Structured control flow: loops and conditionals whose bodies are regions.
//!
//! ```
//! use regionir::dialects::{self, scf};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "%zero = arith.constant 0 : index
//!      %three = arith.constant 3 : index
//!      %ten = arith.constant 10 : index
//!      %sum = scf.for %i = %zero to %ten step %three iter_args(%so_far = %zero) -> index {
//!        %next = arith.addi %so_far, %i : index
//!        scf.yield %next : index
//!      }",
//! )?;
//! let counted = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
//! assert_eq!(counted.trip_count(&ir), Some(Int::from(4)));
//! assert!(counted.induction_variable(&ir).has_one_use(&ir));
//! # Ok::<(), Diagnostic>(())
//! ```

pub(crate) mod bodies;
mod conditionals;
mod forall;
mod loops;
mod parallel;
mod patterns;
mod poison;
mod speculation;
mod syntax;
mod termination;
mod yield_op;

use regionir_ir::Dialect;

pub use self::conditionals::{ExecuteRegionOp, IfOp, IndexSwitchOp};
pub use self::forall::{ForallOp, InParallelOp};
pub use self::loops::{ConditionOp, ForOp, WhileOp};
pub use self::parallel::{ParallelOp, ReduceOp, ReduceReturnOp};
pub use self::yield_op::YieldOp;
use crate::arith;
pub use crate::mixed_index::MixedIndex as Bound;

/// The `scf` dialect.
#[doc(alias = "SCFDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("scf")
        .constants(arith::make_constant)
        .op::<ConditionOp>()
        .op::<ExecuteRegionOp>()
        .op::<ForallOp>()
        .op::<ForOp>()
        .op::<IfOp>()
        .op::<IndexSwitchOp>()
        .op::<InParallelOp>()
        .op::<ParallelOp>()
        .op::<ReduceOp>()
        .op::<ReduceReturnOp>()
        .op::<WhileOp>()
        .op::<YieldOp>()
}
