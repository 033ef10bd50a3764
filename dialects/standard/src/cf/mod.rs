//! Branches between the blocks of a region.
//!
//! ```
//! use regionir::dialects::{self, cf, func};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("func.func @f() { return }")?;
//! let exit = module.walk_of::<func::ReturnOp>(&ir).next().unwrap();
//! let entry = exit.parent_block(&ir).unwrap();
//! let rest = ir.split_block(InsertionPoint::Before(*exit));
//!
//! let mut b = OpBuilder::new(&mut ir);
//! b.set_insertion_point_to_end(entry);
//! b.create::<cf::BranchOp>(b.here(), ([], rest));
//! assert!(module.display(&ir).to_string().contains("cf.br ^bb1"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod ops;
mod patterns;
mod switch;

use regionir_ir::Dialect;

pub use self::ops::{AssertOp, BranchOp, CondBranchOp};
pub use self::switch::{Case, SwitchOp};
use crate::arith;

/// The `cf` dialect.
#[doc(alias = "ControlFlowDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("cf")
        .constants(arith::make_constant)
        .op::<AssertOp>()
        .op::<BranchOp>()
        .op::<CondBranchOp>()
        .op::<SwitchOp>()
}
