//! Ops on two integers.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{BoolLike, IntegerOrIndexLike};
use regionir_ir::interfaces::Speculation;
use regionir_ir::{Int, Ir, Unit, Value};

use super::OverflowAttr;
use super::compare::bool_like;

/// Declares ops that have the same format and extra fields.
macro_rules! binary_ops {
    ($format:tt $fields:tt $($(#[$doc:meta])* $name:ident $options:tt;)*) => {
        $(binary_ops! { @one $(#[$doc])* $name $options $format $fields })*
    };
    (@one $(#[$doc:meta])* $name:ident ($($options:tt)*) $format:tt { $($fields:tt)* }) => {
        $(#[$doc])*
        #[op($($options)*, same_type, elementwise, format = $format)]
        pub struct $name {
            lhs: Operand,
            rhs: Operand,
            #[ty(IntegerOrIndexLike)]
            result: OpResult,
            $($fields)*
        }
    };
}

binary_ops! {
    "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"
    { #[default] #[rename("overflowFlags")] overflow: OverflowAttr, }
    /// Adds, and wraps.
    AddIOp("arith.addi", pure, commutative);
    /// Subtracts, and wraps.
    SubIOp("arith.subi", pure);
    /// Multiplies, and wraps.
    MulIOp("arith.muli", pure, commutative);
    /// Shifts left. Shifting by the width or more gives poison.
    ShLIOp("arith.shli", pure);
}

binary_ops! {
    "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)"
    { #[rename("isExact")] is_exact: Unit, }
    /// Divides signed integers, rounding toward zero. If exact, a remainder gives poison.
    DivSIOp("arith.divsi", no_effects, implements(Speculation));
    /// Divides unsigned integers, rounding down. If exact, a remainder gives poison.
    DivUIOp("arith.divui", no_effects, implements(Speculation));
    /// Shifts right, copying the sign. If exact, losing a set bit gives poison.
    ShRSIOp("arith.shrsi", pure);
    /// Shifts right, filling with zeros. If exact, losing a set bit gives poison.
    ShRUIOp("arith.shrui", pure);
}

binary_ops! {
    "$lhs `,` $rhs attr-dict `:` type($result)" {}
    /// Divides signed integers, rounding up.
    CeilDivSIOp("arith.ceildivsi", no_effects, implements(Speculation));
    /// Divides unsigned integers, rounding up.
    CeilDivUIOp("arith.ceildivui", no_effects, implements(Speculation));
    /// Divides signed integers, rounding down.
    FloorDivSIOp("arith.floordivsi", no_effects, implements(Speculation));
    /// The remainder of a signed division, which has the sign of the dividend.
    RemSIOp("arith.remsi", no_effects, implements(Speculation));
    /// The remainder of an unsigned division.
    RemUIOp("arith.remui", no_effects, implements(Speculation));
    /// Bitwise and.
    AndIOp("arith.andi", pure, commutative);
    /// Bitwise or.
    OrIOp("arith.ori", pure, commutative);
    /// Bitwise exclusive or.
    XOrIOp("arith.xori", pure, commutative);
    /// The greater of two signed integers.
    MaxSIOp("arith.maxsi", pure, commutative);
    /// The greater of two unsigned integers.
    MaxUIOp("arith.maxui", pure, commutative);
    /// The lesser of two signed integers.
    MinSIOp("arith.minsi", pure, commutative);
    /// The lesser of two unsigned integers.
    MinUIOp("arith.minui", pure, commutative);
}

/// Adds unsigned integers, and says whether the sum wrapped.
#[op("arith.addui_extended", pure, commutative, elementwise,
     format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")]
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

macro_rules! extended_products {
    ($($(#[$doc:meta])* $name:ident $text:tt;)*) => {$(
        $(#[$doc])*
        #[op($text, pure, commutative, same_type, elementwise, format = "$lhs `,` $rhs attr-dict `:` type($lhs)")]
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

/// Whether `divisor` is a constant with none of the `traps` in it.
fn avoids(ir: &Ir, divisor: Value, traps: &[i8]) -> bool {
    let is_safe = |int: Int| !int.to().is_some_and(|small| traps.contains(&small));
    let Some(constant) = divisor.constant(ir) else { return false };
    let Some(elements) = constant.as_elements(ir) else { return constant.as_int(ir).is_some_and(is_safe) };
    let stored = if elements.is_splat() { 1 } else { usize::MAX };
    elements.ints().is_some_and(|ints| ints.take(stored).all(is_safe))
}

macro_rules! divisions {
    ($($($name:ident)* => $traps:expr;)*) => {$($(
        impl Speculation for $name {
            fn is_speculatable(&self, ir: &Ir) -> bool {
                avoids(ir, self.rhs(ir), &$traps)
            }
        }
    )*)*};
}

divisions! {
    DivUIOp CeilDivUIOp RemUIOp => [0];
    DivSIOp CeilDivSIOp FloorDivSIOp RemSIOp => [0, -1];
}
