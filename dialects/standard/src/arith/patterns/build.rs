//! Building the ops that replace a matched one.

use regionir::OpBuilder;
use regionir_ir::{AttrValue, BuildArgs, DeclaredOp, Flags, Int, Op, OperationState, Value};

use crate::arith::{AddIOp, ConstantOp, Overflow, OverflowAttr, numbers};

/// Builds a scalar or splat constant with the type of `like`, for the replacement of `op`. Returns
/// `None` if that type has a dynamic shape.
pub(super) fn constant_like(
    b: &mut OpBuilder<'_>,
    op: impl Into<Op>,
    like: Value,
    number: impl Into<Int>,
) -> Option<Value> {
    let attr = numbers::splat(b, op.into(), like.ty(b), number)?;
    Some(b.create::<ConstantOp>(like.loc(b), attr).result(b))
}

/// Replaces `op` with a new `O` that has the overflow `flags`.
pub(super) fn replace_with_flags<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    op: impl Into<Op>,
    args: impl BuildArgs<O>,
    flags: Flags<Overflow>,
) {
    let op = op.into();
    let mut state = OperationState::of::<O>(b, op.loc(b), args);
    if !flags.is_empty() {
        state.add_attr(b.named_attr(AddIOp::OVERFLOW.name(), OverflowAttr { flags }.to_attr(b)));
    }
    let replacement = b.create_op(&state);
    b.replace_op(op, replacement);
}
