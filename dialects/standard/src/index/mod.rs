//! Arithmetic on `index` that does not assume a width.
//!
//! If a module [states the width](regionir_ir::Op::stated_index_width), folds use it. Otherwise an
//! op is folded only if the result is right for both 32 and 64 bits.
//!
//! ```
//! use regionir::dialects::{self, index};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let mut b = OpBuilder::new(&mut ir);
//! let module = b.create::<ModuleOp>(b.here(), ());
//! b.set_insertion_point_to_end(module.body(&b));
//! let two = b.create::<index::ConstantOp>(b.here(), 2).result(&b);
//! let four = b.create::<index::AddOp>(b.here(), (two, two)).result(&b);
//! b.create::<index::CmpOp>(b.here(), (index::Predicate::Slt, two, four));
//! assert!(module.display(&ir).to_string().contains("%1 = index.cmp slt(%idx2, %0)"));
//! ```

mod attrs;
mod fold;
mod ops;
mod patterns;
mod widths;

use regionir_ir::Dialect;

pub use self::attrs::{IndexValue, PredicateAttr};
pub use self::ops::{
    AddOp, AndOp, BoolConstantOp, CastSOp, CastUOp, CeilDivSOp, CeilDivUOp, CmpOp, ConstantOp,
    DivSOp, DivUOp, FloorDivSOp, MaxSOp, MaxUOp, MinSOp, MinUOp, MulOp, OrOp, RemSOp, RemUOp,
    ShlOp, ShrSOp, ShrUOp, SizeOfOp, SubOp, XOrOp,
};
pub use crate::arith::CmpIPredicate as Predicate;

/// The `index` dialect.
#[doc(alias = "IndexDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("index")
        .unregistered_fallback()
        .attr::<PredicateAttr>()
        .constants(ops::make_constant)
        .op::<AddOp>()
        .op::<AndOp>()
        .op::<BoolConstantOp>()
        .op::<CastSOp>()
        .op::<CastUOp>()
        .op::<CeilDivSOp>()
        .op::<CeilDivUOp>()
        .op::<CmpOp>()
        .op::<ConstantOp>()
        .op::<DivSOp>()
        .op::<DivUOp>()
        .op::<FloorDivSOp>()
        .op::<MaxSOp>()
        .op::<MaxUOp>()
        .op::<MinSOp>()
        .op::<MinUOp>()
        .op::<MulOp>()
        .op::<OrOp>()
        .op::<RemSOp>()
        .op::<RemUOp>()
        .op::<ShlOp>()
        .op::<ShrSOp>()
        .op::<ShrUOp>()
        .op::<SizeOfOp>()
        .op::<SubOp>()
        .op::<XOrOp>()
}
