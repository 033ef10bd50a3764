//! Whether the body of one function keeps its meaning under the attributes of another.

use regionir::prelude::*;

use crate::ops::FuncOp;

/// The properties by which a function lets LLVM assume something of its floats.
const FAST_MATH: [&str; 3] = ["no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math"];

/// The entries of `passthrough` that restrict how a body is compiled, or that harden it. If the
/// callee has one, the caller must have it too.
const RESTRICTIONS: [&str; 12] = [
    "no-builtins",
    "no-jump-tables",
    "noimplicitfloat",
    "noredzone",
    "null_pointer_is_valid",
    "probe-stack",
    "safestack",
    "shadowcallstack",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
];

/// The entries of `passthrough` that instrument a body. Both functions must have the same ones, since
/// a function may opt out of a sanitizer to do what the sanitizer would report.
const SANITIZERS: [&str; 5] = [
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_thread",
];

/// Whether the attributes of `caller` let it hold the body of `callee`.
pub(super) fn allows_inlining(ir: &Ir, caller: FuncOp, callee: FuncOp) -> bool {
    let caller_has = |name| caller.has_passthrough(ir, name);
    let callee_has = |name| callee.has_passthrough(ir, name);
    // LLVM may erase an infinite loop in a function that must make progress.
    (!caller_has("mustprogress") || callee_has("mustprogress"))
        && RESTRICTIONS.into_iter().all(|name| !callee_has(name) || caller_has(name))
        && SANITIZERS.into_iter().all(|name| caller_has(name) == callee_has(name))
        && keeps_float_semantics(ir, caller, callee)
        && has_features_of(ir, caller, callee)
}

/// Whether `caller` treats floats as `callee` does, and assumes no more of them.
fn keeps_float_semantics(ir: &Ir, caller: FuncOp, callee: FuncOp) -> bool {
    let is_set = |function: FuncOp, name| function.attr(ir, name) == Some(ir.bool_attr(true));
    !caller.has_passthrough(ir, "strictfp")
        && FAST_MATH.into_iter().all(|name| is_set(callee, name) || !is_set(caller, name))
        && caller.denormal_fp_math(ir) == callee.denormal_fp_math(ir)
        && caller.denormal_fp_math_f32(ir) == callee.denormal_fp_math_f32(ir)
}

/// Whether `caller` may use every feature of the processor that `callee` may.
fn has_features_of(ir: &Ir, caller: FuncOp, callee: FuncOp) -> bool {
    let features =
        |function: FuncOp| function.target_features(ir).map_or_else(Vec::new, |attr| attr.features);
    let available: HandleSet<Ident> = features(caller).into_iter().collect();
    features(callee).into_iter().all(|feature| available.contains(feature))
}
