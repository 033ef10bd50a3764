//! The flags and rounding modes of arithmetic ops.

use regionir::{DialectAttr, Keyword};
use regionir_ir::Flags;

/// An overflow flag. If the op wraps in the way that a flag rules out, its result is poison.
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

/// `#arith.overflow<nsw, nuw>`
#[doc(alias = "IntegerOverflowFlagsAttr")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("arith.overflow", format = "`<` $flags `>`")]
pub struct OverflowAttr {
    /// The flags that are set.
    pub flags: Flags<Overflow>,
}

/// A fast-math flag: an assumption about a float op, or a rewrite of it that is allowed.
#[doc(alias = "FastMathFlags")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32, separator = ",", all = "fast")]
#[non_exhaustive]
pub enum FastMath {
    /// The op may be reassociated.
    Reassoc,
    /// The operands and result are not NaN.
    Nnan,
    /// The operands and result are not infinite.
    Ninf,
    /// The sign of a zero does not matter.
    Nsz,
    /// A division may multiply by the reciprocal.
    Arcp,
    /// The op may be fused with another op, and rounded once.
    Contract,
    /// A function may be approximated.
    Afn,
}

/// `#arith.fastmath<nnan,ninf>`
#[doc(alias = "FastMathFlagsAttr")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("arith.fastmath", format = "`<` $flags `>`")]
pub struct FastMathAttr {
    /// The flags that are set.
    pub flags: Flags<FastMath>,
}

/// How to round a float that the narrower format cannot represent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32)]
#[non_exhaustive]
pub enum RoundingMode {
    /// To nearest, with ties to even.
    ToNearestEven,
    /// Toward negative infinity.
    Downward,
    /// Toward positive infinity.
    Upward,
    /// Toward zero.
    TowardZero,
    /// To nearest, with ties away from zero.
    ToNearestAway,
}
