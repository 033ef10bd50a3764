//! Edits that the patterns and lowerings of several dialects share.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Ir, NamedAttr, Op, Value};

/// Builds an `O` at the insertion point, and replaces `op` with it.
#[doc(alias = "replaceOpWithNewOp")]
pub(crate) fn replace_with_new<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    op: impl Into<Op>,
    args: impl BuildArgs<O>,
) {
    let op = op.into();
    let replacement = b.create::<O>(op.loc(b), args);
    b.replace_op(op, replacement);
}

/// Replaces the uses of each of the `old` values with the `new` value at the same position.
pub(crate) fn replace_each(ir: &mut Ir, old: &[Value], new: &[Value]) {
    for (&old, &new) in old.iter().zip(new) {
        ir.replace_all_uses(old, new);
    }
}

/// Sets each of `attrs` on `op`.
pub(crate) fn set_attrs(ir: &mut Ir, op: Op, attrs: &[NamedAttr]) {
    let ctx = ir.context().clone();
    for attr in attrs {
        ir.set_attr(op, attr.name.as_bytes(&ctx), attr.value);
    }
}
