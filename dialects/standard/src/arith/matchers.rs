//! Matchers on the defining op of a value, for folds and patterns.

use regionir_ir::{DeclaredOp, Flags, Int, Ir, Op, Value};

use super::{AddIOp, Overflow, OverflowAttr, numbers};

/// The two operands of `op`, if they have the same type. Tensors of compatible but unequal shapes
/// cannot replace each other, so an op on such tensors is not rewritten.
pub(super) fn binary_operands(ir: &Ir, op: impl Into<Op>) -> Option<(Value, Value)> {
    let op = op.into();
    let lhs = op.operand_at(ir, 0);
    let rhs = op.operand_at(ir, 1);
    (lhs.ty(ir) == rhs.ty(ir)).then_some((lhs, rhs))
}

/// The two operands of the `O` that defines `value`.
pub(super) fn operands_of<O: DeclaredOp>(ir: &Ir, value: Value) -> Option<(Value, Value)> {
    binary_operands(ir, value.defined_by::<O>(ir)?)
}

/// The first operand of the `O` that defines `value`.
pub(super) fn input_of<O: DeclaredOp>(ir: &Ir, value: Value) -> Option<Value> {
    let op: Op = value.defined_by::<O>(ir)?.into();
    op.operands(ir).next()
}

/// If `value` is `O(x, known)` or `O(known, x)`, returns `x`.
pub(super) fn other_operand_of<O: DeclaredOp>(
    ir: &Ir,
    value: Value,
    known: Value,
) -> Option<Value> {
    match operands_of::<O>(ir, value)? {
        (lhs, rhs) if rhs == known => Some(lhs),
        (lhs, rhs) if lhs == known => Some(rhs),
        _ => None,
    }
}

/// The number in the scalar or splat constant that defines `value`.
pub(super) fn uniform_constant(ir: &Ir, value: Value) -> Option<Int> {
    let op = value.defining_op(ir)?;
    numbers::uniform(ir, op, op.constant_value(ir))
}

/// The overflow flags of any op. An op without that property has none.
pub(crate) fn overflow_flags(ir: &Ir, op: impl Into<Op>) -> Flags<Overflow> {
    let attr = op.into().attr(ir, AddIOp::OVERFLOW.name());
    attr.and_then(|attr| attr.downcast::<OverflowAttr>(ir)).unwrap_or_default().flags
}
