//! Ops on floats.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::FloatLike;
use regionir_ir::interfaces::Fold;
use regionir_transforms::patterns::Canonicalize;

use super::FastMathAttr;

/// Declares binary ops, each from its name and the first options of its `#[op]`.
macro_rules! binary_ops {
    ($($(#[$doc:meta])* $name:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[op($($options)*, pure, elementwise,
             format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
        pub struct $name {
            lhs: Operand,
            #[ty(~= lhs)]
            rhs: Operand,
            #[ty(FloatLike, = lhs)]
            result: OpResult,
            #[default]
            fastmath: FastMathAttr,
        }
    )*};
}

binary_ops! {
    /// Adds floats.
    AddFOp("arith.addf", commutative, implements(Fold, Canonicalize));
    /// Subtracts floats.
    SubFOp("arith.subf", implements(Fold));
    /// Multiplies floats.
    MulFOp("arith.mulf", commutative, implements(Fold, Canonicalize));
    /// Divides floats.
    DivFOp("arith.divf", implements(Fold, Canonicalize));
    /// The remainder of a division that rounds toward zero, as C's `fmod`.
    RemFOp("arith.remf", implements(Fold));
    /// The greater float, or NaN if either is. Negative zero is below zero.
    MaximumFOp("arith.maximumf", commutative, implements(Fold, Canonicalize));
    /// The lesser float, or NaN if either is. Negative zero is below zero.
    MinimumFOp("arith.minimumf", commutative, implements(Fold, Canonicalize));
    /// The greater float, or if one is NaN the other.
    MaxNumFOp("arith.maxnumf", commutative, implements(Fold, Canonicalize));
    /// The lesser float, or if one is NaN the other.
    MinNumFOp("arith.minnumf", commutative, implements(Fold, Canonicalize));
}

/// Flips the sign of a float.
#[op(
    "arith.negf",
    pure,
    same_type,
    elementwise,
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    implements(Fold)
)]
pub struct NegFOp {
    input: Operand,
    #[ty(FloatLike)]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}
