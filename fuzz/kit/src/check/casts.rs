//! The unrealized casts that a pass has made.
//!
//! The interpreter passes data through such a cast unchanged. If the two types hold different data,
//! a correct program may then seem to behave differently.

use regionir::UnrealizedConversionCastOp;
use regionir::prelude::*;

use crate::{Interpreter, Program};

/// The unrealized casts in `output` that `input`, of which it began as a clone, does not have.
pub(super) fn new_casts(
    input: &Ir,
    output: &Program,
) -> impl Iterator<Item = UnrealizedConversionCastOp> {
    output.module.walk_of(&output.ir).filter(|&cast| !input.contains(cast))
}

/// Whether one of the [`new_casts`] is between types whose data differ at run time.
pub(super) fn has_opaque_cast(interpreter: &Interpreter, input: &Ir, output: &Program) -> bool {
    let ir = &output.ir;
    new_casts(input, output).any(|cast| {
        let represent = |ty| match interpreter.representation(ir, ty) {
            ty if ty == ir.index_type() => ir.int_type(cast.index_width(ir)),
            ty => ty,
        };
        !cast.operand_types(ir).map(represent).eq(cast.result_types(ir).map(represent))
    })
}
