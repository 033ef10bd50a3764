//! Adapting the body of an `llvm.func` to the call that it replaces.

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
                && !caller.has_passthrough(ir, "strictfp")
                && assumes_no_more(ir, caller, *self)
                && has_features_of(ir, caller, *self)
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

/// Whether `caller` may use every feature of the processor that `callee` may.
fn has_features_of(ir: &Ir, caller: FuncOp, callee: FuncOp) -> bool {
    let features =
        |function: FuncOp| function.target_features(ir).map_or_else(Vec::new, |attr| attr.features);
    let available: HandleSet<Ident> = features(caller).into_iter().collect();
    features(callee).into_iter().all(|feature| available.contains(feature))
}

/// Whether the body of `callee` keeps its meaning under what `caller` assumes of floats and pointers.
fn assumes_no_more(ir: &Ir, caller: FuncOp, callee: FuncOp) -> bool {
    const FAST_MATH: [&str; 3] = ["no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math"];
    const NULL_IS_VALID: &str = "null_pointer_is_valid";
    let is_set = |function: FuncOp, name| function.attr(ir, name) == Some(ir.bool_attr(true));
    FAST_MATH.into_iter().all(|name| is_set(callee, name) || !is_set(caller, name))
        && caller.denormal_fp_math(ir) == callee.denormal_fp_math(ir)
        && caller.denormal_fp_math_f32(ir) == callee.denormal_fp_math_f32(ir)
        && (caller.has_passthrough(ir, NULL_IS_VALID) || !callee.has_passthrough(ir, NULL_IS_VALID))
}
