//! The declarations that several intrinsics share.
//!
//! None of these ops is registered. A row of the table names one, and gets a copy of its schema
//! under the row's own name. That compiles much faster than a typed op for each row.

use regionir::prelude::*;

use crate::attrs::{FPExceptionBehavior, FastmathFlagsAttr, RoundingMode};
use crate::ops::constraints::{
    Compatible, FloatOrVector, FloatVector, IntegerOrVector, IntegerVector, ScalarFloat, bool_like,
    literal_struct, scalar,
};

/// Declares pure families whose custom form is a call, each from its extra options and its fields.
macro_rules! call_like {
    ($($name:ident ($($option:ident)?) { $($fields:tt)* })*) => {$(
        #[op("llvm.family", pure, no_builder, $($option,)?
             format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
        pub(super) struct $name { $($fields)* }
    )*};
}

/// As `call_like`, with fast-math flags.
macro_rules! with_fastmath {
    ($($name:ident $options:tt { $($fields:tt)* })*) => {
        call_like! {$(
            $name $options {
                $($fields)*
                #[default] #[rename("fastmathFlags")] fastmath_flags: FastmathFlagsAttr,
            }
        )*}
    };
}

call_like! {
    UnaryInteger(same_type) { #[ty(IntegerOrVector)] a: Operand, res: OpResult }
    BinaryInteger(same_type) { #[ty(IntegerOrVector)] a: Operand, b: Operand, res: OpResult }
    TernaryInteger(same_type) {
        #[ty(IntegerOrVector)] a: Operand, b: Operand, c: Operand, res: OpResult,
    }
    ThreeWayCompare() {
        #[ty(IntegerOrVector)] a: Operand,
        #[ty(= a)] b: Operand,
        #[ty(IntegerOrVector)] res: OpResult,
    }
    RoundToInteger() { #[ty(FloatOrVector)] val: Operand, #[ty(IntegerOrVector)] res: OpResult }
    RoundScalar() { #[ty(ScalarFloat)] val: Operand, #[ty(SignlessInteger)] res: OpResult }
}

with_fastmath! {
    UnaryFloat(same_type) { #[ty(FloatOrVector)] a: Operand, res: OpResult, }
    BinaryFloat(same_type) { #[ty(FloatOrVector)] a: Operand, b: Operand, res: OpResult, }
    TernaryFloat(same_type) {
        #[ty(FloatOrVector)] a: Operand, b: Operand, c: Operand, res: OpResult,
    }
    FloatAndPower() {
        #[ty(FloatOrVector)] val: Operand,
        #[ty(SignlessInteger)] power: Operand,
        #[ty(= val)] res: OpResult,
    }
    SplitFloat() { #[ty(FloatOrVector)] val: Operand, #[ty(Compatible)] res: OpResult, }
    FloatPair() { #[ty(FloatOrVector)] val: Operand, #[infer(pair_of(val))] res: OpResult, }
    FloatReduction() { #[ty(FloatVector)] input: Operand, #[ty(= scalar(input))] res: OpResult, }
}

fn pair_of(ctx: &Context, ty: Type) -> Result<Type> {
    literal_struct(ctx, &[ty, ty])
}

#[op("llvm.family", pure, no_builder)]
pub(super) struct WithOverflow {
    #[ty(IntegerOrVector)]
    a: Operand,
    #[ty(= a)]
    b: Operand,
    #[infer(with_overflow_flag(a))]
    res: OpResult,
}

fn with_overflow_flag(ctx: &Context, ty: Type) -> Result<Type> {
    literal_struct(ctx, &[ty, bool_like(ctx, ty)])
}

#[op("llvm.family", pure, no_builder)]
pub(super) struct IntegerReduction {
    #[ty(IntegerVector)]
    input: Operand,
    #[ty(= scalar(input))]
    res: OpResult,
}

#[op("llvm.family", pure, no_builder)]
pub(super) struct OrderedReduction {
    #[ty(= scalar(input))]
    start_value: Operand,
    #[ty(FloatVector)]
    input: Operand,
    #[default]
    #[rename("fastmathFlags")]
    fastmath_flags: FastmathFlagsAttr,
    #[ty(= start_value)]
    res: OpResult,
}

// The constrained conversions read and write the floating-point environment, so they are not pure.

#[op(
    "llvm.family",
    no_builder,
    format = "$arg $roundingmode $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"
)]
pub(super) struct ConstrainedRounding {
    #[ty(Compatible)]
    arg: Operand,
    roundingmode: RoundingMode,
    #[rename("fpExceptionBehavior")]
    fp_exception_behavior: FPExceptionBehavior,
    #[ty(Compatible)]
    res: OpResult,
}

#[op(
    "llvm.family",
    no_builder,
    format = "$arg $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"
)]
pub(super) struct ConstrainedExact {
    #[ty(Compatible)]
    arg: Operand,
    #[rename("fpExceptionBehavior")]
    fp_exception_behavior: FPExceptionBehavior,
    #[ty(Compatible)]
    res: OpResult,
}
