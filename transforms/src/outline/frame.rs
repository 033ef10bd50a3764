//! Whether code depends on the stack frame of the function that encloses it.
//!
//! A stack allocation ends when its function returns, so it may move into a callee only if nothing
//! refers to it afterwards. Effects do not tell the stack from the heap, so every allocation is
//! assumed to be on the stack. An op with unknown effects is assumed to allocate. The trait
//! `frame_independent` overrides both assumptions.

use regionir_ir::interfaces::{Call, EffectKind, EffectTarget, RegionFlow};
use regionir_ir::{HandleSet, Ir, Op, Result, Traits, Type, TypeKind, Value};

use super::refusal::refusal;
use crate::lift;

/// The width, in bits, from which an integer is assumed to be wide enough for an address.
const POINTER_WIDTH: u32 = 64;

/// Checks that `ops` behave the same in a function of their own. `returned` are those of their
/// results that the function is to return, besides what their terminators pass on.
pub(super) fn check(ir: &Ir, ops: &[Op], returned: &HandleSet<Value>) -> Result<()> {
    let mut addresses = HandleSet::new();
    for &op in ops {
        if op.has(ir, Traits::FRAME_INDEPENDENT) || op.has(ir, Traits::NO_EFFECTS) {
            continue;
        }
        if op.op_name(ir).dialect(ir).is_none() && may_use_frame(ir, op) {
            let why = "it is not known, and may depend on which function it is in";
            return Err(refusal(ir, op, why));
        }
        for result in possible_allocations(ir, op) {
            if may_escape(ir, result, returned, &mut addresses) {
                let why =
                    "its result may be on the stack, and in use after the new function returns";
                return Err(refusal(ir, op, why));
            }
        }
    }
    Ok(())
}

/// Whether an op of an unknown dialect may return from its function, or take a part of the frame,
/// such as a saved stack pointer or the state of variadic arguments.
fn may_use_frame(ir: &Ir, op: Op) -> bool {
    let is_terminator = op.next_op(ir).is_none()
        && op.parent_op(ir).is_some_and(|parent| !parent.might_have(ir, Traits::NO_TERMINATOR));
    is_terminator || op.operand_types(ir).any(|ty| matches!(ty.kind(ir), TypeKind::Opaque(_)))
}

/// The results of `op` that may refer to something that it allocates on the stack.
fn possible_allocations(ir: &Ir, op: Op) -> Vec<Value> {
    if let Some(allocation) = op.interface::<dyn lift::Allocate>(ir) {
        return vec![allocation.variable(ir)];
    }
    let mut results = op.results(ir).to_vec();
    if let Some(effects) = op.own_effects(ir) {
        let allocates = effects.iter().any(|effect| effect.kind == EffectKind::Allocate);
        results.retain(|result| allocates && can_hold_address(ir, result.ty(ir)));
    } else if op.interface::<dyn Call>(ir).is_some() || op.interface::<dyn RegionFlow>(ir).is_some()
    {
        results.clear();
    } else {
        // In an unknown dialect a plain number may be an address, unless it is read from memory.
        let may_number_be_address = op.op_name(ir).dialect(ir).is_none()
            && !op.operand_types(ir).any(|ty| is_reference(ir, ty));
        if may_number_be_address {
            results.retain(|result| can_hold_address(ir, result.ty(ir)));
        } else {
            results.retain(|result| is_reference(ir, result.ty(ir)));
        }
    }
    results
}

/// Whether `address`, or a value computed from it, might escape. `seen` has the values that have
/// been followed already.
fn may_escape(
    ir: &Ir,
    address: Value,
    returned: &HandleSet<Value>,
    seen: &mut HandleSet<Value>,
) -> bool {
    let mut pending = vec![address];
    while let Some(address) = pending.pop() {
        if returned.contains(address) {
            return true;
        }
        for user in address.users(ir) {
            if user.has(ir, Traits::TERMINATOR) || user.regions(ir).len() > 0 {
                return true;
            }
            if user.has(ir, Traits::NO_EFFECTS) {
                for result in user.results(ir) {
                    if can_hold_address(ir, result.ty(ir)) && seen.insert(result) {
                        pending.push(result);
                    }
                }
            } else if !only_accesses(ir, user, address) {
                return true;
            }
        }
    }
    false
}

/// Whether `op` reads, writes or frees what `address` refers to, and neither stores nor returns it.
fn only_accesses(ir: &Ir, op: Op, address: Value) -> bool {
    let variable = lift::accessed_variable(ir, op);
    let effects = op.own_effects(ir).unwrap_or_default();
    let has_effect_on_address =
        effects.iter().any(|effect| effect.target == EffectTarget::Value(address))
            && op.result_types(ir).all(|ty| ty != address.ty(ir));
    (variable == Some(address) || has_effect_on_address)
        && op.operands(ir).filter(|&operand| operand == address).count() == 1
}

/// Whether values of `ty` may refer to memory. Numbers, tensors and functions do not.
fn is_reference(ir: &Ir, ty: Type) -> bool {
    let element = match ty.kind(ir) {
        TypeKind::Vector { element, .. } => element,
        _ => ty,
    };
    matches!(
        element.kind(ir),
        TypeKind::MemRef { .. } | TypeKind::Tuple(_) | TypeKind::Dialect(_) | TypeKind::Opaque(_)
    )
}

/// Whether `ty` is a reference, or an integer that is wide enough for a pointer.
fn can_hold_address(ir: &Ir, ty: Type) -> bool {
    is_reference(ir, ty) || ty == ir.index_type() || ty.int_width(ir) >= Some(POINTER_WIDTH)
}
