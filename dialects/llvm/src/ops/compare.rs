//! Comparing values, and choosing between them.

use regionir::prelude::*;
use regionir::transforms::memory::Address;

use super::constraints::{BoolOrVector, Comparable, Compatible, FloatOrVector, bool_like};
use crate::attrs::{FCmpPredicate, FastmathFlagsAttr, ICmpPredicate};

/// Compares integers or pointers.
///
/// ```mlir
/// %less = llvm.icmp "slt" %a, %b : i32
/// ```
#[op(
    "llvm.icmp",
    self_contained,
    implements(Fold),
    pure,
    format = "custom<IntegerPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct ICmpOp {
    predicate: ICmpPredicate,
    #[ty(Comparable)]
    lhs: Operand,
    #[ty(= lhs)]
    rhs: Operand,
    #[ty(= bool_like(lhs))]
    res: OpResult,
}

/// Compares floats.
#[op(
    "llvm.fcmp",
    self_contained,
    implements(Fold),
    pure,
    format = "custom<FloatPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct FCmpOp {
    predicate: FCmpPredicate,
    #[ty(FloatOrVector)]
    lhs: Operand,
    #[ty(= lhs)]
    rhs: Operand,
    #[default]
    #[rename("fastmathFlags")]
    fastmath_flags: FastmathFlagsAttr,
    #[ty(= bool_like(lhs))]
    res: OpResult,
}

fn parse_integer_predicate(p: &mut OpParser<'_>) -> Result<ICmpPredicate> {
    parse_predicate(p)
}

fn parse_float_predicate(p: &mut OpParser<'_>) -> Result<FCmpPredicate> {
    parse_predicate(p)
}

fn parse_predicate<K: Keyword>(p: &mut OpParser<'_>) -> Result<K> {
    if !p.is_next("\"") {
        return Err(p.expected("a predicate in quotes"));
    }
    <K as AttrValue>::parse(p)
}

fn print_integer_predicate(p: &mut OpPrinter<'_>, predicate: ICmpPredicate) {
    p.string(predicate.keyword());
}

fn print_float_predicate(p: &mut OpPrinter<'_>, predicate: FCmpPredicate) {
    p.string(predicate.keyword());
}

/// Gives one of two values. A vector of conditions chooses element by element.
#[op(
    "llvm.select",
    pure,
    format = "operands attr-dict `:` type($condition) `,` type($res)",
    implements(Fold, Address)
)]
pub struct SelectOp {
    #[ty(BoolOrVector)]
    condition: Operand,
    #[ty(Compatible)]
    true_value: Operand,
    #[ty(= true_value)]
    false_value: Operand,
    #[default]
    #[rename("fastmathFlags")]
    fastmath_flags: FastmathFlagsAttr,
    #[ty(= true_value)]
    res: OpResult,
}

/// Gives its operand, or an arbitrary fixed value in place of poison or `undef`.
#[op("llvm.freeze", pure, same_type, format = "$val attr-dict `:` type($val)", implements(Fold))]
pub struct FreezeOp {
    #[ty(Compatible)]
    val: Operand,
    res: OpResult,
}
