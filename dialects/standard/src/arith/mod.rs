//! Arithmetic on integers and floats, and element by element on vectors and tensors of them.
//!
//! Integers are signless: each op says whether it reads them as signed or unsigned. Dividing by
//! zero is undefined behaviour, as is dividing the minimum signed number by -1. So a division or
//! remainder is speculated only if its divisor is a constant that rules out both cases.
//!
//! ```
//! use regionir::dialects::{self, arith};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let mut b = OpBuilder::new(&mut ir);
//! let module = b.create::<ModuleOp>(b.here(), ());
//! b.set_insertion_point_to_end(module.body(&b));
//! let two = b.create::<arith::ConstantOp>(b.here(), b.int_attr(b.int_type(32), 2)).result(&b);
//! let four = b.create::<arith::AddIOp>(b.here(), (two, two)).result(&b);
//! b.create::<arith::CmpIOp>(b.here(), (arith::CmpIPredicate::Slt, two, four));
//! assert!(module.display(&ir).to_string().contains("%1 = arith.cmpi slt, %c2_i32, %0 : i32"));
//! ```

mod attrs;
mod casts;
mod compare;
pub(crate) mod conditions;
mod constant;
pub mod evaluate;
mod float;
mod fold;
mod integer;
pub(crate) mod integer_operator;
mod matchers;
pub(crate) mod numbers;
mod patterns;
mod predicates;
pub(crate) mod softfloat;
pub(crate) mod types;

use regionir_ir::Dialect;

pub use self::attrs::{FastMath, FastMathAttr, Overflow, OverflowAttr, RoundingMode};
pub use self::casts::{
    BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, FPToSIOp, FPToUIOp, IndexCastOp, IndexCastUIOp, SIToFPOp,
    ScalingExtFOp, ScalingTruncFOp, TruncFOp, TruncIOp, UIToFPOp,
};
pub use self::compare::{CmpFOp, CmpIOp, SelectOp};
pub use self::constant::ConstantOp;
pub(crate) use self::constant::{is_registered, make_constant};
pub use self::float::{
    AddFOp, DivFOp, MaxNumFOp, MaximumFOp, MinNumFOp, MinimumFOp, MulFOp, NegFOp, RemFOp, SubFOp,
};
pub use self::integer::{
    AddIOp, AddUIExtendedOp, AndIOp, CeilDivSIOp, CeilDivUIOp, DivSIOp, DivUIOp, FloorDivSIOp,
    MaxSIOp, MaxUIOp, MinSIOp, MinUIOp, MulIOp, MulSIExtendedOp, MulUIExtendedOp, OrIOp, RemSIOp,
    RemUIOp, ShLIOp, ShRSIOp, ShRUIOp, SubIOp, XOrIOp,
};
pub(crate) use self::matchers::overflow_flags;
pub use self::predicates::{CmpFPredicate, CmpIPredicate};

/// The `arith` dialect.
#[doc(alias = "ArithDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("arith")
        .attr::<FastMathAttr>()
        .attr::<OverflowAttr>()
        .constants(make_constant)
        .op::<AddFOp>()
        .op::<AddIOp>()
        .op::<AddUIExtendedOp>()
        .op::<AndIOp>()
        .op::<BitcastOp>()
        .op::<CeilDivSIOp>()
        .op::<CeilDivUIOp>()
        .op::<CmpFOp>()
        .op::<CmpIOp>()
        .op::<ConstantOp>()
        .op::<DivFOp>()
        .op::<DivSIOp>()
        .op::<DivUIOp>()
        .op::<ExtFOp>()
        .op::<ExtSIOp>()
        .op::<ExtUIOp>()
        .op::<FloorDivSIOp>()
        .op::<FPToSIOp>()
        .op::<FPToUIOp>()
        .op::<IndexCastOp>()
        .op::<IndexCastUIOp>()
        .op::<MaximumFOp>()
        .op::<MaxNumFOp>()
        .op::<MaxSIOp>()
        .op::<MaxUIOp>()
        .op::<MinimumFOp>()
        .op::<MinNumFOp>()
        .op::<MinSIOp>()
        .op::<MinUIOp>()
        .op::<MulFOp>()
        .op::<MulIOp>()
        .op::<MulSIExtendedOp>()
        .op::<MulUIExtendedOp>()
        .op::<NegFOp>()
        .op::<OrIOp>()
        .op::<RemFOp>()
        .op::<RemSIOp>()
        .op::<RemUIOp>()
        .op::<ScalingExtFOp>()
        .op::<ScalingTruncFOp>()
        .op::<SelectOp>()
        .op::<ShLIOp>()
        .op::<ShRSIOp>()
        .op::<ShRUIOp>()
        .op::<SIToFPOp>()
        .op::<SubFOp>()
        .op::<SubIOp>()
        .op::<TruncFOp>()
        .op::<TruncIOp>()
        .op::<UIToFPOp>()
        .op::<XOrIOp>()
}
