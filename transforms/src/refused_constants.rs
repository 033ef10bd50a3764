//! Keeping the IR valid when an operand turns out to be a constant that the op's verifier rejects.
//!
//! A loop may verify with a computed step, and not with a constant step of zero. Running the loop
//! is undefined either way, but it might never run, so the program is still valid. The transforms
//! that may forward a constant therefore end by putting such constants behind casts.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op, UnrealizedConversionCastOp};

/// Puts the refused constants of each op with regions within `root` behind casts.
pub(crate) fn hide_within(ir: &mut Ir, root: Op) {
    let ops = root.walk(ir).filter(|&op| op != root && op.regions(ir).len() > 0);
    for op in ops.collect::<Vec<_>>() {
        hide(ir, op);
    }
}

/// Puts the constant operands of `op` behind casts, if it has regions and that makes it verify.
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
    // The op may be invalid for another reason, such as being halfway through a lowering.
    if verify(op, ir).is_err() {
        ir.set_operands(op, &operands);
        ir.erase_ops(casts);
    }
}
