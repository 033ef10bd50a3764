//! What transforms may do with an `llvm.func` and its calls.

use regionir::prelude::*;

use crate::attrs::{Linkage, ModRefInfo};
use crate::intrinsics::VaStartOp;
use crate::ops::constraints::{address_space, non_void};
use crate::ops::function::signature_type;
use crate::ops::parameters::update_attrs;
use crate::ops::{BlockTagOp, CallIntrinsicOp, CallOp, FuncOp, IndirectBrOp};
use crate::types::FunctionType;

/// The attributes of a parameter that tie it to the way in which a call lays out its frame.
const FRAME_BOUND_PARAMETERS: [&str; 2] = ["llvm.inalloca", "llvm.preallocated"];

/// The entries of `passthrough` that forbid inlining.
const NOT_INLINED: [&str; 7] = [
    "naked",
    "noduplicate",
    "noinline",
    "optnone",
    "presplitcoroutine",
    "returns_twice",
    "strictfp",
];

/// The intrinsics that depend on the frame in which they run.
const FRAME_BOUND_INTRINSICS: [&str; 5] = [
    "llvm.addressofreturnaddress",
    "llvm.frameaddress",
    "llvm.icall.branch.funnel",
    "llvm.localescape",
    "llvm.returnaddress",
];

impl Function for FuncOp {
    fn function_type(&self, ir: &Ir) -> Type {
        let FunctionType { return_type, params, .. } = Self::function_type(*self, ir);
        ir.function_type(&params, non_void(ir, return_type).as_slice())
    }

    fn body(&self, ir: &Ir) -> Region {
        Self::body(*self, ir)
    }

    fn set_signature(&self, ir: &mut Ir, signature: &Signature) {
        let ty = signature_type(ir, signature, Self::function_type(*self, ir).var_arg);
        ir.set_property(*self, Self::FUNCTION_TYPE, ty);
        update_attrs(ir, **self, signature);
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        !self.no_inline(ir)
            && !self.linkage(ir).linkage.is_interposable()
            && !Self::function_type(*self, ir).var_arg
            && self.personality(ir).is_none()
            && self.garbage_collector(ir).is_none()
            && !NOT_INLINED.iter().any(|name| self.has_passthrough(ir, name))
            && !has_parameter_attr(ir, *self, &FRAME_BOUND_PARAMETERS)
            && !Self::body(*self, ir).walk(ir).any(|op| is_bound_to_function(ir, op))
    }

    fn may_propagate(&self, ir: &Ir) -> bool {
        // Another module's copy may have been optimized differently, and so give another result.
        let is_exact = matches!(
            self.linkage(ir).linkage,
            Linkage::External | Linkage::Internal | Linkage::Private
        );
        is_exact
            && !self.has_passthrough(ir, "naked")
            && !has_parameter_attr(ir, *self, &["llvm.byval"])
            && !has_parameter_attr(ir, *self, &FRAME_BOUND_PARAMETERS)
            && !singles_out_arguments(ir, *self)
    }

    fn may_change_signature(&self, ir: &Ir) -> bool {
        // These attributes refer to the parameters by position, or to the result.
        !["naked", "allocsize", "allockind"].iter().any(|name| self.has_passthrough(ir, name))
            && !has_parameter_attr(ir, *self, &FRAME_BOUND_PARAMETERS)
            && !self.walk_of::<CallOp>(ir).any(|call| call.is_must_tail(ir))
    }
}

fn has_parameter_attr(ir: &Ir, function: FuncOp, names: &[&str]) -> bool {
    let dicts = function.attr(ir, "arg_attrs").and_then(|dicts| dicts.as_array(ir));
    dicts
        .unwrap_or_default()
        .iter()
        .any(|dict| names.iter().any(|name| dict.get(ir, name).is_some()))
}

/// Whether `function` promises to do less to other memory than to what its arguments point to.
/// Replacing an argument with the address of a global would break that promise.
fn singles_out_arguments(ir: &Ir, function: FuncOp) -> bool {
    let Some(effects) = function.memory_effects(ir) else { return false };
    let is_covered = |test: fn(ModRefInfo) -> bool| !test(effects.arg_mem) || test(effects.other);
    let has_pointer =
        || function.body(ir).arguments(ir).types(ir).any(|ty| address_space(ir, ty).is_some());
    !(is_covered(ModRefInfo::may_read) && is_covered(ModRefInfo::may_write)) && has_pointer()
}

/// Whether `op` would mean something else in another function.
fn is_bound_to_function(ir: &Ir, op: Op) -> bool {
    let reads_frame = |call: CallIntrinsicOp| {
        let name = call.intrin(ir).as_bytes(ir);
        FRAME_BOUND_INTRINSICS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    };
    op.is::<BlockTagOp>(ir)
        || op.is::<IndirectBrOp>(ir)
        || op.is::<VaStartOp>(ir)
        || op.cast::<CallOp>(ir).is_some_and(|call| call.is_must_tail(ir))
        || op.cast(ir).is_some_and(reads_frame)
}
