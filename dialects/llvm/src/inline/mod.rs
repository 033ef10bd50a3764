//! Adapting the body of an `llvm.func` to the call that it replaces.

mod compatibility;
mod frame;
mod metadata;

use regionir::prelude::*;
use regionir::transforms::inline::{Adapt, Return};

use crate::ops::{BrOp, CallOp, FuncOp, ReturnOp};

impl Return for ReturnOp {
    fn branch(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
        OperationState::of::<BrOp>(ir, self.loc(ir), (values, destination))
    }
}

impl Adapt for FuncOp {
    fn accepts(&self, ir: &Ir, call: Op) -> bool {
        let fits_caller = |caller: FuncOp| {
            (!caller.optimize_none(ir) || self.is_requested(ir, call))
                && compatibility::allows_inlining(ir, caller, *self)
        };
        call.parent_of(ir).is_none_or(fits_caller) && frame::can_copy_arguments(ir, *self)
    }

    fn is_requested(&self, ir: &Ir, call: Op) -> bool {
        self.always_inline(ir) || call.cast::<CallOp>(ir).is_some_and(|call| call.always_inline(ir))
    }

    fn adapt(&self, b: &mut OpBuilder<'_>, call: Op, body: Region, arguments: &mut [Value]) {
        metadata::adapt(b, call, body);
        frame::adapt(b, *self, call, body, arguments);
    }
}
