//! Keeping LLVM's loop annotations through the lowering.

use regionir_ir::{Attr, AttrKind, Ir, Op};

use crate::rewrite::copy_discardable_attrs;

/// Copies to `to` the attributes of the loop `from` whose values are of the `llvm` dialect.
pub(super) fn copy_loop_annotations(ir: &mut Ir, from: impl Into<Op>, to: impl Into<Op>) {
    copy_discardable_attrs(ir, from.into(), to.into(), is_of_llvm);
}

fn is_of_llvm(ir: &Ir, attr: Attr) -> bool {
    match attr.kind(ir) {
        AttrKind::Opaque { value, .. } => value.dialect().as_bytes(ir) == b"llvm",
        AttrKind::Dialect(parameters) => parameters.name(ir).starts_with("llvm."),
        _ => false,
    }
}
