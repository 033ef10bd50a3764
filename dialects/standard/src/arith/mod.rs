//! Arithmetic on integers and floats, and element by element on vectors and tensors of them.
//!
//! Integers have no sign: each op says how it reads them. Dividing by zero, and dividing the least
//! signed number by -1, is undefined, so a division or remainder is speculated only if its divisor
//! is a constant that rules those out.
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
mod float;
mod fold;
mod integer;
mod matchers;
mod numbers;
mod patterns;

use regionir_ir::Dialect;

pub use self::attrs::{
    CmpFPredicate, CmpIPredicate, FastMath, FastMathAttr, Overflow, OverflowAttr, RoundingMode,
};
pub use self::casts::*;
pub use self::compare::{CmpFOp, CmpIOp, SelectOp};
pub(crate) use self::conditions::is_registered;
pub use self::constant::ConstantOp;
pub(crate) use self::constant::make_constant;
pub use self::float::*;
pub use self::integer::*;
pub(crate) use self::matchers::overflow_flags;
use crate::with_ops;

/// The `arith` dialect.
#[doc(alias = "ArithDialect")]
pub fn dialect() -> Dialect {
    with_ops! {
        Dialect::new("arith").attr::<FastMathAttr>().attr::<OverflowAttr>().constants(make_constant),
        AddFOp, AddIOp, AddUIExtendedOp, AndIOp, BitcastOp, CeilDivSIOp, CeilDivUIOp, CmpFOp, CmpIOp,
        ConstantOp, DivFOp, DivSIOp, DivUIOp, ExtFOp, ExtSIOp, ExtUIOp, FloorDivSIOp, FPToSIOp,
        FPToUIOp, IndexCastOp, IndexCastUIOp, MaximumFOp, MaxNumFOp, MaxSIOp, MaxUIOp, MinimumFOp,
        MinNumFOp, MinSIOp, MinUIOp, MulFOp, MulIOp, MulSIExtendedOp, MulUIExtendedOp, NegFOp, OrIOp,
        RemFOp, RemSIOp, RemUIOp, ScalingExtFOp, ScalingTruncFOp, SelectOp, ShLIOp, ShRSIOp, ShRUIOp,
        SIToFPOp, SubFOp, SubIOp, TruncFOp, TruncIOp, UIToFPOp, XOrIOp,
    }
}
