//! Ops on floats.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::FloatLike;

use super::FastMathAttr;

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $name:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[op($($options)*, pure, same_type, elementwise,
             format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
        pub struct $name {
            lhs: Operand,
            rhs: Operand,
            #[ty(FloatLike)]
            result: OpResult,
            #[default]
            fastmath: FastMathAttr,
        }
    )*};
}

binary_ops! {
    /// Adds floats.
    AddFOp("arith.addf", commutative);
    /// Subtracts floats.
    SubFOp("arith.subf");
    /// Multiplies floats.
    MulFOp("arith.mulf", commutative);
    /// Divides floats.
    DivFOp("arith.divf");
    /// The remainder of a division that rounds toward zero, as C's `fmod`.
    RemFOp("arith.remf");
    /// The greater float, or NaN if either is. Negative zero is below zero.
    MaximumFOp("arith.maximumf", commutative);
    /// The lesser float, or NaN if either is. Negative zero is below zero.
    MinimumFOp("arith.minimumf", commutative);
    /// The greater float, or if one is NaN the other.
    MaxNumFOp("arith.maxnumf", commutative);
    /// The lesser float, or if one is NaN the other.
    MinNumFOp("arith.minnumf", commutative);
}

/// Flips the sign of a float.
#[op("arith.negf", pure, same_type, elementwise,
     format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
pub struct NegFOp {
    operand: Operand,
    #[ty(FloatLike)]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}
