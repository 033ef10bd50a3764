//! Arithmetic on integers and floats.

use regionir::prelude::*;

use super::constraints::{FloatOrVector, IntegerOrVector};
use crate::attrs::{FastmathFlagsAttr, IntegerOverflowFlags, upgrade_overflow_flags};

/// Declares binary ops. It takes the constraint on their type, their format, their extra fields in
/// braces, then for each op its name and the first options of its `#[op]`.
macro_rules! binary_ops {
    ($ty:ident $format:tt $fields:tt $($(#[$doc:meta])* $name:ident $options:tt;)*) => {
        $(binary_ops! { @one $(#[$doc])* $name $options $ty $format $fields })*
    };
    (@one $(#[$doc:meta])* $name:ident ($($options:tt)*) $ty:ident $format:tt { $($fields:tt)* }) => {
        $(#[$doc])*
        #[op($($options)*, same_type, format = $format)]
        pub struct $name {
            #[ty($ty)]
            lhs: Operand,
            rhs: Operand,
            res: OpResult,
            $($fields)*
        }
    };
}

binary_ops! {
    IntegerOrVector
    "$lhs `,` $rhs (`overflow` `<` $overflow_flags^ `>`)? attr-dict `:` type($res)"
    {
        /// The ways of wrapping that give poison.
        #[native] #[upgrade(upgrade_overflow_flags)] #[default] #[rename("overflowFlags")]
        overflow_flags: IntegerOverflowFlags,
    }
    /// Adds integers, and wraps.
    AddOp("llvm.add", pure, commutative, implements(Fold));
    /// Subtracts integers, and wraps.
    SubOp("llvm.sub", pure, implements(Fold));
    /// Multiplies integers, and wraps.
    MulOp("llvm.mul", pure, commutative, implements(Fold));
    /// Shifts left. Shifting by the width or more gives poison.
    ShlOp("llvm.shl", pure, implements(Fold));
}

binary_ops! {
    IntegerOrVector
    "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)"
    {
        /// Whether a remainder, or a set bit that is shifted out, gives poison.
        #[rename("isExact")] is_exact: Unit,
    }
    /// Divides unsigned integers. Dividing by zero is undefined behaviour.
    UDivOp("llvm.udiv", no_effects, implements(Fold, Speculation));
    /// Divides signed integers. Dividing by zero and overflowing are undefined behaviour.
    SDivOp("llvm.sdiv", no_effects, implements(Fold, Speculation));
    /// Shifts right, filling with zeros. Shifting by the width or more gives poison.
    LShrOp("llvm.lshr", pure, implements(Fold));
    /// Shifts right, copying the sign. Shifting by the width or more gives poison.
    AShrOp("llvm.ashr", pure, implements(Fold));
}

binary_ops! {
    IntegerOrVector "$lhs `,` $rhs attr-dict `:` type($res)" {}
    /// The remainder of `llvm.udiv`, with the same undefined behaviour.
    URemOp("llvm.urem", no_effects, implements(Fold, Speculation));
    /// The remainder of `llvm.sdiv`, with the same undefined behaviour.
    SRemOp("llvm.srem", no_effects, implements(Fold, Speculation));
    /// Bitwise and.
    AndOp("llvm.and", pure, commutative, implements(Fold));
    /// Bitwise exclusive or.
    XOrOp("llvm.xor", pure, commutative, implements(Fold));
}

binary_ops! {
    IntegerOrVector
    "(`disjoint` $is_disjoint^)? $lhs `,` $rhs attr-dict `:` type($res)"
    {
        /// Whether a bit that is set in both operands gives poison.
        #[rename("isDisjoint")] is_disjoint: Unit,
    }
    /// Bitwise or.
    OrOp("llvm.or", pure, commutative, implements(Fold));
}

binary_ops! {
    FloatOrVector
    "$lhs `,` $rhs attr-dict `:` type($res)"
    { #[default] #[rename("fastmathFlags")] fastmath_flags: FastmathFlagsAttr, }
    /// Adds floats.
    FAddOp("llvm.fadd", pure, implements(Fold));
    /// Subtracts floats.
    FSubOp("llvm.fsub", pure, implements(Fold));
    /// Multiplies floats.
    FMulOp("llvm.fmul", pure, implements(Fold));
    /// Divides floats.
    FDivOp("llvm.fdiv", pure, implements(Fold));
    /// The remainder of a division of floats, as C's `fmod` gives it.
    FRemOp("llvm.frem", pure, implements(Fold));
}

/// Flips the sign of a float.
#[op("llvm.fneg", pure, same_type, format = "$operand attr-dict `:` type($res)", implements(Fold))]
pub struct FNegOp {
    #[ty(FloatOrVector)]
    operand: Operand,
    #[default]
    #[rename("fastmathFlags")]
    fastmath_flags: FastmathFlagsAttr,
    res: OpResult,
}
