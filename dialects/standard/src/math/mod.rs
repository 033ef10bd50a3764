//! Mathematical functions on floats and integers, and element by element on vectors and tensors of
//! them.
//!
//! A fold gives the same result on every host, and never calls the platform's math library. A
//! transcendental function is folded only to its correctly rounded result.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::canonicalize;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f() -> f32 { %x = arith.constant 1.0 : f32  %e = math.exp %x : f32  return %e : f32 }",
//! )?;
//! canonicalize::run(&mut ir, module);
//! assert!(module.display(&ir).to_string().contains("arith.constant 2.71828175 : f32"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod fold;
mod ops;

use regionir_ir::Dialect;

pub use self::ops::{
    AbsFOp, AbsIOp, AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp, CbrtOp, CeilOp,
    ClampFOp, CopySignOp, CosOp, CoshOp, CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp, ErfOp,
    ErfcOp, Exp2Op, ExpM1Op, ExpOp, FPowIOp, FloorOp, FmaOp, IPowIOp, IsFiniteOp, IsInfOp, IsNaNOp,
    IsNormalOp, Log1pOp, Log2Op, Log10Op, LogOp, PowFOp, RoundEvenOp, RoundOp, RsqrtOp, SinOp,
    SincosOp, SinhOp, SqrtOp, TanOp, TanhOp, TruncOp,
};
use crate::arith;

/// The `math` dialect. A context that has it must have [`arith`] too, for its fast-math flags.
#[doc(alias = "MathDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("math")
        .unregistered_fallback()
        .constants(arith::make_constant)
        .op::<AbsFOp>()
        .op::<AbsIOp>()
        .op::<AcoshOp>()
        .op::<AcosOp>()
        .op::<AsinhOp>()
        .op::<AsinOp>()
        .op::<Atan2Op>()
        .op::<AtanhOp>()
        .op::<AtanOp>()
        .op::<CbrtOp>()
        .op::<CeilOp>()
        .op::<ClampFOp>()
        .op::<CopySignOp>()
        .op::<CoshOp>()
        .op::<CosOp>()
        .op::<CountLeadingZerosOp>()
        .op::<CountTrailingZerosOp>()
        .op::<CtPopOp>()
        .op::<ErfcOp>()
        .op::<ErfOp>()
        .op::<Exp2Op>()
        .op::<ExpM1Op>()
        .op::<ExpOp>()
        .op::<FloorOp>()
        .op::<FmaOp>()
        .op::<FPowIOp>()
        .op::<IPowIOp>()
        .op::<IsFiniteOp>()
        .op::<IsInfOp>()
        .op::<IsNaNOp>()
        .op::<IsNormalOp>()
        .op::<Log10Op>()
        .op::<Log1pOp>()
        .op::<Log2Op>()
        .op::<LogOp>()
        .op::<PowFOp>()
        .op::<RoundEvenOp>()
        .op::<RoundOp>()
        .op::<RsqrtOp>()
        .op::<SincosOp>()
        .op::<SinhOp>()
        .op::<SinOp>()
        .op::<SqrtOp>()
        .op::<TanhOp>()
        .op::<TanOp>()
        .op::<TruncOp>()
}
