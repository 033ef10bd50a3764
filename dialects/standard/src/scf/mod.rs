//! Structured control flow: loops and choices whose bodies are regions.

mod choices;
mod forall;
mod loops;
mod parallel;
mod patterns;
mod syntax;

use regionir::{Operand, op};
use regionir_ir::Dialect;

pub use self::choices::{ExecuteRegionOp, IfOp, IndexSwitchOp};
pub use self::forall::{Bound, ForallOp, InParallelOp};
pub use self::loops::{ConditionOp, ForOp, WhileOp};
pub use self::parallel::{ParallelOp, ReduceOp, ReduceReturnOp};
use crate::{arith, with_ops};

/// The `scf` dialect.
pub fn dialect() -> Dialect {
    with_ops! {
        Dialect::new("scf").constants(arith::make_constant),
        ConditionOp, ExecuteRegionOp, ForallOp, ForOp, IfOp, IndexSwitchOp, InParallelOp, ParallelOp,
        ReduceOp, ReduceReturnOp, WhileOp, YieldOp,
    }
}

/// Ends a region, and hands values to the op round it.
#[op(
    "scf.yield",
    pure,
    terminator,
    parent(ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct YieldOp {
    values: Vec<Operand>,
}
