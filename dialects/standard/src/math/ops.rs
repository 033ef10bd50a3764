//! The ops of the `math` dialect.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{BoolLike, FloatLike, IntegerOrIndexLike};
use regionir_ir::interfaces::Fold;
use regionir_ir::{Ir, Result};

use crate::arith::FastMathAttr;
use crate::arith::types::bool_like;
use crate::checks::ensure;

/// Declares ops. It takes their format, then their fields in braces, then for each op its name and
/// the first options of its `#[op]`.
macro_rules! ops {
    ($format:tt $fields:tt $($(#[$doc:meta])* $name:ident $options:tt;)*) => {
        $(ops! { @one $(#[$doc])* $name $options $format $fields })*
    };
    (@one $(#[$doc:meta])* $name:ident ($($options:tt)*) $format:tt $fields:tt) => {
        $(#[$doc])*
        #[op($($options)*, pure, elementwise, format = $format)]
        pub struct $name $fields
    };
}

ops! {
    "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    {
        input: Operand,
        #[ty(FloatLike, = input)] result: OpResult,
        #[default] fastmath: FastMathAttr,
    }
    /// The absolute value: the float with its sign cleared.
    AbsFOp("math.absf", implements(Fold));
    /// The arc cosine.
    AcosOp("math.acos", implements(Fold));
    /// The inverse hyperbolic cosine.
    AcoshOp("math.acosh", implements(Fold));
    /// The arc sine.
    AsinOp("math.asin", implements(Fold));
    /// The inverse hyperbolic sine.
    AsinhOp("math.asinh", implements(Fold));
    /// The arc tangent.
    AtanOp("math.atan", implements(Fold));
    /// The inverse hyperbolic tangent.
    AtanhOp("math.atanh", implements(Fold));
    /// The cube root.
    CbrtOp("math.cbrt", implements(Fold));
    /// Rounds up to an integer.
    CeilOp("math.ceil", implements(Fold));
    /// The cosine.
    CosOp("math.cos", implements(Fold));
    /// The hyperbolic cosine.
    CoshOp("math.cosh", implements(Fold));
    /// The error function.
    ErfOp("math.erf", implements(Fold));
    /// One minus the error function.
    ErfcOp("math.erfc", implements(Fold));
    /// `e` to the power of the input.
    ExpOp("math.exp", implements(Fold));
    /// Two to the power of the input.
    Exp2Op("math.exp2", implements(Fold));
    /// `exp(x) - 1`, accurate near zero.
    ExpM1Op("math.expm1", implements(Fold));
    /// Rounds down to an integer.
    FloorOp("math.floor", implements(Fold));
    /// The natural logarithm.
    LogOp("math.log", implements(Fold));
    /// The logarithm to base ten.
    Log10Op("math.log10", implements(Fold));
    /// `log(1 + x)`, accurate near zero.
    Log1pOp("math.log1p", implements(Fold));
    /// The logarithm to base two.
    Log2Op("math.log2", implements(Fold));
    /// Rounds to the nearest integer, with ties away from zero.
    RoundOp("math.round", implements(Fold));
    /// Rounds to the nearest integer, with ties to even.
    RoundEvenOp("math.roundeven", implements(Fold));
    /// One divided by the square root.
    RsqrtOp("math.rsqrt");
    /// The sine.
    SinOp("math.sin", implements(Fold));
    /// The hyperbolic sine.
    SinhOp("math.sinh", implements(Fold));
    /// The square root.
    SqrtOp("math.sqrt", implements(Fold));
    /// The tangent.
    TanOp("math.tan", implements(Fold));
    /// The hyperbolic tangent.
    TanhOp("math.tanh", implements(Fold));
    /// Rounds toward zero, to an integer.
    TruncOp("math.trunc", implements(Fold));
}

ops! {
    "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    {
        lhs: Operand,
        #[ty(~= lhs)] rhs: Operand,
        #[ty(FloatLike, = lhs)] result: OpResult,
        #[default] fastmath: FastMathAttr,
    }
    /// The angle of the point whose `y` is `lhs` and whose `x` is `rhs`.
    Atan2Op("math.atan2", implements(Fold));
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySignOp("math.copysign", implements(Fold));
    /// `lhs` to the power of `rhs`.
    PowFOp("math.powf", implements(Fold));
}

ops! {
    "$input attr-dict `:` type($input)"
    {
        #[ty(FloatLike)] input: Operand,
        #[ty(BoolLike)] #[ty(= bool_like(input))] result: OpResult,
        #[default] fastmath: FastMathAttr,
    }
    /// Whether a float is neither infinite nor NaN.
    IsFiniteOp("math.isfinite", implements(Fold));
    /// Whether a float is infinite.
    IsInfOp("math.isinf", implements(Fold));
    /// Whether a float is NaN.
    IsNaNOp("math.isnan", implements(Fold));
    /// Whether a float is finite, and neither zero nor subnormal.
    IsNormalOp("math.isnormal", implements(Fold));
}

ops! {
    "$input attr-dict `:` type($result)"
    {
        input: Operand,
        #[ty(IntegerOrIndexLike, = input)] result: OpResult,
    }
    /// The absolute value of a signed integer. The least number stays as it is.
    AbsIOp("math.absi", implements(Fold));
    /// The number of zeros above the highest set bit. For zero, that is the width.
    CountLeadingZerosOp("math.ctlz", implements(Fold));
    /// The number of zeros below the lowest set bit. For zero, that is the width.
    CountTrailingZerosOp("math.cttz", implements(Fold));
    /// The number of set bits.
    CtPopOp("math.ctpop", implements(Fold));
}

/// `lhs` to the power of `rhs`, on signed integers. The result wraps, and is rounded toward zero.
#[op(
    "math.ipowi",
    pure,
    elementwise,
    implements(Fold),
    format = "$lhs `,` $rhs attr-dict `:` type($result)"
)]
pub struct IPowIOp {
    lhs: Operand,
    #[ty(~= lhs)]
    rhs: Operand,
    #[ty(IntegerOrIndexLike, = lhs)]
    result: OpResult,
}

/// The float `lhs` to the power of the signed integer `rhs`.
#[op(
    "math.fpowi",
    pure,
    elementwise, verify = Self::check,
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
)]
pub struct FPowIOp {
    #[ty(FloatLike)]
    lhs: Operand,
    #[ty(IntegerOrIndexLike)]
    rhs: Operand,
    #[ty(= lhs)]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}

impl FPowIOp {
    fn check(self, ir: &Ir) -> Result<()> {
        // The trait `elementwise` alone would allow one operand to be a scalar, or unranked.
        let [lhs, rhs] = [self.lhs(ir), self.rhs(ir)].map(|value| value.ty(ir));
        let is_valid = lhs.element_type(ir).is_some() == rhs.element_type(ir).is_some()
            && lhs.shape(ir).is_some() == rhs.shape(ir).is_some();
        ensure!(is_valid, self, ir, "must have operands of the same shape");
        Ok(())
    }
}

/// `lhs * rhs + addend`, rounded once.
#[op(
    "math.fma",
    pure,
    elementwise,
    implements(Fold),
    format = "$lhs `,` $rhs `,` $addend (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct FmaOp {
    lhs: Operand,
    #[ty(~= lhs)]
    rhs: Operand,
    #[ty(~= lhs)]
    addend: Operand,
    #[ty(FloatLike, = lhs)]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}

/// The float nearest to `input` in the range from `lower` to `upper`.
///
/// ```mlir
/// %0 = math.clampf %x to [%lower, %upper] : f32
/// ```
#[op(
    "math.clampf",
    pure,
    elementwise,
    format = "$input `to` ` ` `[` $lower `,` $upper `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct ClampFOp {
    input: Operand,
    #[ty(~= input)]
    lower: Operand,
    #[ty(~= input)]
    upper: Operand,
    #[ty(FloatLike, = input)]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}

/// The sine and the cosine.
#[op(
    "math.sincos",
    pure,
    same_type,
    elementwise,
    implements(Fold),
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
)]
pub struct SincosOp {
    #[ty(FloatLike)]
    input: Operand,
    #[hint("sin")]
    sin: OpResult,
    #[hint("cos")]
    cos: OpResult,
    #[default]
    fastmath: FastMathAttr,
}
