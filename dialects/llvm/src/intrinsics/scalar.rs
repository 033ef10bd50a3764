//! Intrinsics on numbers that have immediate arguments, and hints for the optimizer.

use regionir::prelude::*;

use crate::ops::bundles::{BUNDLE_SIZES, BUNDLE_TAGS, check_bundles, parse_bundles, print_bundles};
use crate::ops::constraints::{Compatible, FloatOrVector, IntegerOrVector, bool_like};
use crate::types::PointerType;

/// The absolute value of a signed integer.
#[op("llvm.intr.abs", pure, same_type)]
pub struct AbsOp {
    #[ty(IntegerOrVector)]
    input: Operand,
    /// Whether the lowest integer gives poison. Otherwise it gives itself.
    is_int_min_poison: bool,
    res: OpResult,
}

/// The number of zeros above the highest set bit.
#[op("llvm.intr.ctlz", pure, same_type)]
pub struct CountLeadingZerosOp {
    #[ty(IntegerOrVector)]
    input: Operand,
    /// Whether zero gives poison. Otherwise it gives the width.
    is_zero_poison: bool,
    res: OpResult,
}

/// The number of zeros below the lowest set bit.
#[op("llvm.intr.cttz", pure, same_type)]
pub struct CountTrailingZerosOp {
    #[ty(IntegerOrVector)]
    input: Operand,
    /// Whether zero gives poison. Otherwise it gives the width.
    is_zero_poison: bool,
    res: OpResult,
}

/// Whether a float is in one of a set of classes, such as NaN or negative zero.
#[op("llvm.intr.is.fpclass", pure)]
pub struct IsFPClassOp {
    #[ty(FloatOrVector)]
    input: Operand,
    /// A bit for each class, as LLVM numbers them.
    bit: i32,
    #[ty(= bool_like(input))]
    res: OpResult,
}

/// Makes it undefined behaviour for a condition to be false. Its builder takes the condition.
#[op("llvm.intr.assume", custom_syntax, no_builder, verify = Self::check, implements(Effects))]
pub struct AssumeOp {
    #[ty(= I1)]
    cond: Operand,
    #[ty(Compatible)]
    #[split_by(op_bundle_sizes)]
    op_bundle_operands: Vec<Operand>,
    op_bundle_sizes: Vec<i32>,
    op_bundle_tags: Option<Vec<Ident>>,
}

impl BuildArgs<AssumeOp> for Value {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        state.add_operands([self]).set_property(ir, AssumeOp::OP_BUNDLE_SIZES, Vec::new());
    }
}

impl AssumeOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_bundles(ir, *self)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let cond = p.operand()?;
        let bundled = parse_bundles(p, state)?;
        p.expect(":")?;
        let ty = p.ty()?;
        state.add_operands([p.resolve(cond, ty)?]).add_operands(bundled);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").value(self.cond(ir));
        print_bundles(p, self.op_bundle_tags(ir), self.op_bundle_operands_parts(ir));
        p.text(" : i1").attr_dict(self, &[BUNDLE_SIZES, BUNDLE_TAGS]);
    }
}

/// Gives `val`, which probably equals `expected`.
#[op("llvm.intr.expect", pure, same_type, format = "$val `,` $expected attr-dict `:` type($val)")]
pub struct ExpectOp {
    #[ty(SignlessInteger)]
    val: Operand,
    expected: Operand,
    res: OpResult,
}

/// Gives `val`, which equals `expected` with the probability `prob`.
#[op(
    "llvm.intr.expect.with.probability",
    pure,
    same_type,
    format = "$val `,` $expected `,` $prob attr-dict `:` type($val)"
)]
pub struct ExpectWithProbabilityOp {
    #[ty(SignlessInteger)]
    val: Operand,
    expected: Operand,
    prob: f64,
    res: OpResult,
}

/// Whether the compiler knows that its operand is a constant.
#[op("llvm.intr.is.constant", pure)]
pub struct IsConstantOp {
    #[ty(Compatible)]
    val: Operand,
    #[ty(= I1)]
    res: OpResult,
}

/// Gives its operand.
#[op("llvm.intr.ssa.copy", pure, same_type, format = "$operand attr-dict `:` type($operand)")]
pub struct SSACopyOp {
    #[ty(Compatible)]
    operand: Operand,
    res: OpResult,
}

/// Aborts the program.
#[op("llvm.intr.trap", format = "attr-dict")]
pub struct TrapOp;

/// Stops the program for a debugger.
#[op("llvm.intr.debugtrap", format = "attr-dict")]
pub struct DebugTrapOp;

/// Aborts the program, with a code for the sanitizer's check that failed.
#[op("llvm.intr.ubsantrap", format = "prop-dict attr-dict")]
pub struct UBSanTrapOp {
    #[rename("failureKind")]
    failure_kind: i8,
}

/// The number by which a landing pad identifies a type of exception in this function.
#[op(
    "llvm.intr.eh.typeid.for",
    format = "$type_info attr-dict `:` functional-type(operands, results)"
)]
pub struct EhTypeidForOp {
    #[ty(PointerType)]
    type_info: Operand,
    #[ty(= I32)]
    res: OpResult,
}

/// Attaches a string to an integer, which it gives.
#[op("llvm.intr.annotation")]
pub struct AnnotationOp {
    #[ty(SignlessInteger)]
    integer: Operand,
    #[ty(PointerType)]
    annotation: Operand,
    #[ty(= annotation)]
    file_name: Operand,
    #[ty(= I32)]
    line: Operand,
    #[ty(= integer)]
    res: OpResult,
}

/// Attaches a string to a pointer, which it gives.
#[op("llvm.intr.ptr.annotation")]
pub struct PtrAnnotationOp {
    #[ty(PointerType)]
    ptr: Operand,
    #[ty(PointerType)]
    annotation: Operand,
    #[ty(= annotation)]
    file_name: Operand,
    #[ty(= I32)]
    line: Operand,
    #[ty(= annotation)]
    arguments: Operand,
    #[ty(= ptr)]
    res: OpResult,
}

/// Attaches a string to a local variable.
#[op("llvm.intr.var.annotation")]
pub struct VarAnnotationOp {
    #[ty(PointerType)]
    val: Operand,
    #[ty(PointerType)]
    annotation: Operand,
    #[ty(= annotation)]
    file_name: Operand,
    #[ty(= I32)]
    line: Operand,
    #[ty(= annotation)]
    arguments: Operand,
}
