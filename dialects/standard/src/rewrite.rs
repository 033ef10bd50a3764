//! Edits that the patterns and lowerings of several dialects share.

use regionir::OpBuilder;
use regionir_ir::{Attr, BuildArgs, DeclaredOp, Ir, NamedAttr, Op, Value};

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
/// Returns whether any use changed.
pub(crate) fn replace_each(ir: &mut Ir, old: &[Value], new: &[Value]) -> bool {
    let mut has_changed = false;
    for (&old, &new) in old.iter().zip(new) {
        has_changed |= old != new && old.is_used(ir);
        ir.replace_all_uses(old, new);
    }
    has_changed
}

/// Copies to `to` the discardable attributes of `from` whose values `is_wanted` accepts.
pub(crate) fn copy_discardable_attrs(
    ir: &mut Ir,
    from: Op,
    to: Op,
    is_wanted: impl Fn(&Ir, Attr) -> bool,
) {
    for NamedAttr { name, value } in from.discardable_attrs(ir).to_vec() {
        if is_wanted(ir, value) {
            let name = name.as_bytes(ir).to_vec();
            ir.set_attr(to, name, value);
        }
    }
}
