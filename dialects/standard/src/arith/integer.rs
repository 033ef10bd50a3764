//! Ops on two integers.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{BoolLike, IntegerOrIndexLike};
use regionir_ir::interfaces::{Fold, Speculation};
use regionir_ir::{Int, Ir, Op, Unit};
use regionir_transforms::patterns::Canonicalize;

use super::types::bool_like;
use super::{OverflowAttr, numbers};

/// Declares binary ops. It takes their format, then their extra fields in braces, then for each op
/// its name and the first options of its `#[op]`.
macro_rules! binary_ops {
    ($format:tt $fields:tt $($(#[$doc:meta])* $name:ident $options:tt;)*) => {
        $(binary_ops! { @one $(#[$doc])* $name $options $format $fields })*
    };
    (@one $(#[$doc:meta])* $name:ident ($($options:tt)*) $format:tt { $($fields:tt)* }) => {
        $(#[$doc])*
        #[op($($options)*, elementwise, format = $format)]
        pub struct $name {
            lhs: Operand,
            #[ty(~= lhs)]
            rhs: Operand,
            #[ty(IntegerOrIndexLike, = lhs)]
            result: OpResult,
            $($fields)*
        }
    };
}

binary_ops! {
    "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"
    { #[default] #[rename("overflowFlags")] overflow: OverflowAttr, }
    /// Adds, and wraps.
    AddIOp("arith.addi", pure, commutative, implements(Fold, Canonicalize));
    /// Subtracts, and wraps.
    SubIOp("arith.subi", pure, implements(Fold, Canonicalize));
    /// Multiplies, and wraps.
    MulIOp("arith.muli", pure, commutative, implements(Fold, Canonicalize));
    /// Shifts left. Shifting by the width or more gives poison.
    ShLIOp("arith.shli", pure, implements(Fold));
}

binary_ops! {
    "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)"
    { #[rename("isExact")] is_exact: Unit, }
    /// Divides signed integers, rounding toward zero. If exact, a remainder gives poison.
    DivSIOp("arith.divsi", no_effects, implements(Fold, Speculation));
    /// Divides unsigned integers, rounding down. If exact, a remainder gives poison.
    DivUIOp("arith.divui", no_effects, implements(Fold, Speculation));
    /// Shifts right, copying the sign. If exact, losing a set bit gives poison.
    ShRSIOp("arith.shrsi", pure, implements(Fold));
    /// Shifts right, filling with zeros. If exact, losing a set bit gives poison.
    ShRUIOp("arith.shrui", pure, implements(Fold));
}

binary_ops! {
    "$lhs `,` $rhs attr-dict `:` type($result)" {}
    /// Divides signed integers, rounding up.
    CeilDivSIOp("arith.ceildivsi", no_effects, implements(Fold, Speculation));
    /// Divides unsigned integers, rounding up.
    CeilDivUIOp("arith.ceildivui", no_effects, implements(Fold, Speculation));
    /// Divides signed integers, rounding down.
    FloorDivSIOp("arith.floordivsi", no_effects, implements(Fold, Speculation));
    /// The remainder of a signed division, which has the sign of the dividend.
    RemSIOp("arith.remsi", no_effects, implements(Fold, Speculation));
    /// The remainder of an unsigned division.
    RemUIOp("arith.remui", no_effects, implements(Fold, Speculation));
    /// Bitwise and.
    AndIOp("arith.andi", pure, commutative, implements(Fold, Canonicalize));
    /// Bitwise or.
    OrIOp("arith.ori", pure, commutative, implements(Fold, Canonicalize));
    /// Bitwise exclusive or.
    XOrIOp("arith.xori", pure, commutative, implements(Fold, Canonicalize));
    /// The greater of two signed integers.
    MaxSIOp("arith.maxsi", pure, commutative, implements(Fold, Canonicalize));
    /// The greater of two unsigned integers.
    MaxUIOp("arith.maxui", pure, commutative, implements(Fold, Canonicalize));
    /// The lesser of two signed integers.
    MinSIOp("arith.minsi", pure, commutative, implements(Fold, Canonicalize));
    /// The lesser of two unsigned integers.
    MinUIOp("arith.minui", pure, commutative, implements(Fold, Canonicalize));
}

/// Adds unsigned integers, and says whether the sum wrapped.
#[op(
    "arith.addui_extended",
    pure,
    commutative,
    elementwise,
    format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    implements(Fold, Canonicalize)
)]
pub struct AddUIExtendedOp {
    #[ty(IntegerOrIndexLike)]
    lhs: Operand,
    #[ty(= lhs)]
    rhs: Operand,
    #[ty(= lhs)]
    #[hint("sum")]
    sum: OpResult,
    #[ty(BoolLike)]
    #[ty(= bool_like(lhs))]
    #[hint("overflow")]
    overflow: OpResult,
}

/// Declares multiplications that give both halves of the product.
macro_rules! extended_products {
    ($($(#[$doc:meta])* $name:ident $text:tt;)*) => {$(
        $(#[$doc])*
        #[op($text, pure, commutative, same_type, elementwise, implements(Fold, Canonicalize),
             format = "$lhs `,` $rhs attr-dict `:` type($lhs)")]
        pub struct $name {
            #[ty(IntegerOrIndexLike)]
            lhs: Operand,
            rhs: Operand,
            #[hint("low")]
            low: OpResult,
            #[hint("high")]
            high: OpResult,
        }
    )*};
}

extended_products! {
    /// Both halves of the product of two signed integers.
    MulSIExtendedOp "arith.mulsi_extended";
    /// Both halves of the product of two unsigned integers.
    MulUIExtendedOp "arith.mului_extended";
}

/// Whether the divisor of `division` is a constant with no element in `trapping`.
fn has_safe_divisor(ir: &Ir, division: Op, trapping: &[i8]) -> bool {
    let is_trapping = |int: &Int| int.to().is_some_and(|small| trapping.contains(&small));
    numbers::all(ir, division, division.operand_at(ir, 1).constant(ir), |int| !is_trapping(int))
}

/// Makes each division speculatable when its divisor is a constant that cannot cause a trap.
macro_rules! speculate_divisions {
    ($($name:ident),* trap on $trapping:expr) => {$(
        impl Speculation for $name {
            fn is_speculatable(&self, ir: &Ir) -> bool {
                has_safe_divisor(ir, **self, &$trapping)
            }
        }
    )*};
}

speculate_divisions!(DivUIOp, CeilDivUIOp, RemUIOp trap on [0]);
speculate_divisions!(DivSIOp, CeilDivSIOp, FloorDivSIOp, RemSIOp trap on [0, -1]);
