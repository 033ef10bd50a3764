//! Keeping the IR valid when an operand turns out to be a constant that its op refuses.
//!
//! A loop may verify with a computed step, and not with a constant step of zero. The loop is
//! undefined either way, but it may never run, so the program is still a good one. The transforms
//! that may forward a constant therefore end by putting such constants behind casts.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op, UnrealizedConversionCastOp};

/// Calls [`hide`] on each op within `root`.
pub(crate) fn hide_within(ir: &mut Ir, root: Op) {
    let mut holders = Vec::new();
    root.walk(ir).for_each(|op| holders.extend((op.regions(ir).len() > 0).then_some(op)));
    for op in holders.into_iter().filter(|&op| op != root) {
        hide(ir, op);
    }
}

/// Puts the constant operands of `op` behind casts, if it has regions and only that makes it verify.
#[inline]
pub(crate) fn hide(ir: &mut Ir, op: Op) {
    if op.regions(ir).len() == 0 || op.operands(ir).all(|value| value.constant(ir).is_none()) {
        return;
    }
    let Some(verify) = op.schema(ir).and_then(|schema| schema.hooks.verify) else { return };
    if verify(op, ir).is_ok() {
        return;
    }
    let operands = op.operands(ir).to_vec();
    let mut casts = Vec::new();
    for (index, &value) in operands.iter().enumerate() {
        if value.constant(ir).is_some() {
            let loc = op.loc(ir);
            let ty = value.ty(ir);
            let mut b = OpBuilder::before(ir, op);
            let cast = b.create::<UnrealizedConversionCastOp>(loc, ([ty], [value]));
            ir.set_operand(op, index, cast.result_at(ir, 0));
            casts.push(*cast);
        }
    }
    // It is invalid for another reason, as it may be halfway through a lowering.
    if verify(op, ir).is_err() {
        ir.set_operands(op, &operands);
        ir.erase_ops(casts);
    }
}
