//! Structured control flow: loops and choices whose bodies are regions.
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

mod bodies;
mod conditionals;
mod forall;
mod loops;
mod parallel;
mod patterns;
mod poison;
mod syntax;
mod termination;

use regionir::{Operand, op};
use regionir_ir::{BlockCount, Dialect, Ir, Region, Traits};

pub use self::conditionals::{ExecuteRegionOp, IfOp, IndexSwitchOp};
pub use self::forall::{Bound, ForallOp, InParallelOp};
pub use self::loops::{ConditionOp, ForOp, WhileOp};
pub use self::parallel::{ParallelOp, ReduceOp, ReduceReturnOp};
use crate::{arith, with_ops};

/// The `scf` dialect.
#[doc(alias = "SCFDialect")]
pub fn dialect() -> Dialect {
    with_ops! {
        Dialect::new("scf").constants(arith::make_constant),
        ConditionOp, ExecuteRegionOp, ForallOp, ForOp, IfOp, IndexSwitchOp, InParallelOp, ParallelOp,
        ReduceOp, ReduceReturnOp, WhileOp, YieldOp,
    }
}

/// Whether the declaration of its op, if that has one, lets `region` have any number of blocks.
pub(crate) fn may_have_blocks(ir: &Ir, region: Region) -> bool {
    let one_block = Traits::NO_TERMINATOR | Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE;
    region.parent_op(ir).is_some_and(|op| {
        let field = op.schema(ir).and_then(|schema| schema.region_field(region.index(ir)));
        field.is_none_or(|field| field.blocks == BlockCount::Any)
            && !op.op_name(ir).traits(ir).intersects(one_block)
    })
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
