//! Whether an op of `tf` can take a value of another type than it has now.
//!
//! Compatibility is not transitive: a `tensor<*xf32>` is accepted where a `tensor<3xf32>` is
//! wanted, but the `tensor<2xf32>` that it turns out to be is not.

use regionir::prelude::*;

use super::{CaseOp, CaseRegionOp, IfOp, IfRegionOp, WhileOp, WhileRegionOp, YieldOp};
use crate::tf_type;

/// Whether `operand` belongs to an op of `tf` that stays valid if it gets a `ty`.
pub(crate) fn takes_type(ir: &Ir, operand: Use, ty: Type, tables: &mut SymbolTables) -> bool {
    let Use { op, index } = operand;
    if op.dialect_name(ir) != "tf" {
        return false;
    }
    // A handle's subtype is not checked, since the pass might be about to change it in the users
    // too.
    let present = operand.value(ir).ty(ir);
    let are_handles = tf_type::is_resource(ir, present) && tf_type::is_resource(ir, ty);
    if op.schema(ir).is_some() && !are_handles && !tf_type::are_compatible(ir, present, ty) {
        return false;
    }
    let parent_loop = op.parent_op(ir).and_then(|parent| parent.cast::<WhileRegionOp>(ir));
    let ends_condition = op.is::<YieldOp>(ir)
        && parent_loop.is_some_and(|parent| op.parent_region(ir) == Some(parent.cond(ir)));
    // A condition must be a scalar, and the index of a case must not be known to be anything else.
    if index == 0 && (ends_condition || op.is::<IfRegionOp>(ir)) {
        return ty.shape(ir) == Some(&[]);
    }
    if index == 0 && (op.is::<CaseOp>(ir) || op.is::<CaseRegionOp>(ir)) {
        return ty.shape(ir).is_none_or(<[_]>::is_empty);
    }
    // Only shapes matter from here on.
    if ty.shape(ir) == present.shape(ir) {
        return true;
    }
    let wanted = if op.is::<YieldOp>(ir) {
        op.parent_op(ir).map_or_else(Vec::new, |parent| slot_types(ir, parent, index, tables))
    } else if op.is::<WhileOp>(ir) || op.is::<WhileRegionOp>(ir) {
        slot_types(ir, op, index, tables)
    } else if op.is::<IfOp>(ir) || op.is::<CaseOp>(ir) {
        // The first operand selects the branch, and the others are passed to it.
        index.checked_sub(1).map_or_else(Vec::new, |input| argument_types(ir, op, input, tables))
    } else {
        Vec::new()
    };
    wanted.into_iter().all(|wanted| ty.is_shape_compatible(ir, wanted))
}

/// The types of the result of `op` at `index`, and of the arguments of its regions and functions
/// at that index.
fn slot_types(ir: &Ir, op: Op, index: usize, tables: &mut SymbolTables) -> Vec<Type> {
    let mut types = argument_types(ir, op, index, tables);
    types.extend(op.results(ir).get(index).map(|result| result.ty(ir)));
    types
}

/// The types that the regions and functions of `op` take at `index`.
fn argument_types(ir: &Ir, op: Op, index: usize, tables: &mut SymbolTables) -> Vec<Type> {
    let arguments = op.regions(ir).filter_map(|region| region.arguments(ir).get(index));
    let mut types: Vec<Type> = arguments.map(|argument| argument.ty(ir)).collect();
    op.for_each_symbol_ref(ir, |name| {
        let function =
            tables.resolve(ir, op, name).and_then(|symbol| symbol.interface::<dyn Function>(ir));
        let signature = function.and_then(|function| function.function_type(ir).signature(ir));
        types.extend(signature.and_then(|(inputs, _)| inputs.get(index)));
    });
    types
}
