//! The flags and enums of arithmetic ops.

use regionir::{DialectAttr, Keyword};
use regionir_ir::Flags;

/// A kind of overflow that the result of an op is promised not to have.
#[doc(alias = "IntegerOverflowFlags")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32)]
#[non_exhaustive]
pub enum Overflow {
    /// No signed wrap.
    Nsw,
    /// No unsigned wrap.
    Nuw,
}

/// `#arith.overflow<nsw, nuw>`. A result that breaks a promise is poison.
#[doc(alias = "IntegerOverflowFlagsAttr")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("arith.overflow", format = "`<` $flags `>`")]
pub struct OverflowAttr {
    /// The promises.
    pub flags: Flags<Overflow>,
}

/// A liberty that may be taken with a float op.
#[doc(alias = "FastMathFlags")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32, separator = ",", all = "fast")]
#[non_exhaustive]
pub enum FastMath {
    /// It may be reassociated.
    Reassoc,
    /// Its operands and result are not NaN.
    Nnan,
    /// Its operands and result are not infinite.
    Ninf,
    /// The sign of a zero does not matter.
    Nsz,
    /// A division may multiply by the reciprocal.
    Arcp,
    /// It may be fused with another op, and rounded once.
    Contract,
    /// A function may be approximated.
    Afn,
}

/// `#arith.fastmath<nnan,ninf>`
#[doc(alias = "FastMathFlagsAttr")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("arith.fastmath", format = "`<` $flags `>`")]
pub struct FastMathAttr {
    /// The liberties.
    pub flags: Flags<FastMath>,
}

/// Which neighbour a float becomes if the narrower format lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32)]
#[non_exhaustive]
pub enum RoundingMode {
    /// The nearer; in a tie, the even one.
    ToNearestEven,
    /// The lower.
    Downward,
    /// The higher.
    Upward,
    /// The one nearer to zero.
    TowardZero,
    /// The nearer; in a tie, the one further from zero.
    ToNearestAway,
}

/// What [`CmpIOp`](super::CmpIOp) asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
pub enum CmpIPredicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`.
    Slt,
    /// Signed `<=`.
    Sle,
    /// Signed `>`.
    Sgt,
    /// Signed `>=`.
    Sge,
    /// Unsigned `<`.
    Ult,
    /// Unsigned `<=`.
    Ule,
    /// Unsigned `>`.
    Ugt,
    /// Unsigned `>=`.
    Uge,
}

impl CmpIPredicate {
    /// The predicate that holds exactly when this one does not.
    #[doc(alias = "invertPredicate")]
    #[must_use]
    pub fn negated(self) -> Self {
        use CmpIPredicate::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The predicate that asks the same of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }
}

/// What [`CmpFOp`](super::CmpFOp) asks. If an operand is NaN, an *ordered* comparison is false and
/// an *unordered* one is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
pub enum CmpFPredicate {
    /// Never.
    False,
    /// Ordered `==`.
    Oeq,
    /// Ordered `>`.
    Ogt,
    /// Ordered `>=`.
    Oge,
    /// Ordered `<`.
    Olt,
    /// Ordered `<=`.
    Ole,
    /// Ordered `!=`.
    One,
    /// Neither is NaN.
    Ord,
    /// Unordered `==`.
    Ueq,
    /// Unordered `>`.
    Ugt,
    /// Unordered `>=`.
    Uge,
    /// Unordered `<`.
    Ult,
    /// Unordered `<=`.
    Ule,
    /// Unordered `!=`.
    Une,
    /// Either is NaN.
    Uno,
    /// Always.
    True,
}
