//! Replacing values by ones of another type.
//!
//! As in TensorFlow, `tf` ops take any compatible type and get no cast. Other ops would become
//! invalid, so they get one.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;

use crate::{tf, tf_device, tf_type};

/// Whether `operand` may become a `ty`. A return is left to [`cast_returns`], since its function's
/// type might still change to match.
fn takes_type(ir: &Ir, operand: Use, ty: Type, tables: &mut SymbolTables) -> bool {
    tf::takes_type(ir, operand, ty, tables)
        || operand.op.is::<ReturnOp>(ir)
        || tf_device::returns_any_type(ir, operand.op)
}

/// Prepares `value` to become a `ty`: each user that needs its present type gets it through a cast.
pub(super) fn prepare(ir: &mut Ir, value: Value, ty: Type, tables: &mut SymbolTables) {
    let old = value.ty(ir);
    if old != ty {
        let strict: Vec<Use> =
            value.uses(ir).filter(|&operand| !takes_type(ir, operand, ty, tables)).collect();
        for operand in strict {
            cast_operand(ir, operand, old);
        }
    }
}

fn cast_operand(ir: &mut Ir, operand: Use, ty: Type) {
    let loc = operand.op.loc(ir);
    let value = operand.value(ir);
    let cast = tf::cast(&mut OpBuilder::before(ir, operand.op), loc, value, ty);
    ir.set_operand(operand.op, operand.index, cast);
}

/// Replaces `old` by `new`, with casts for the users that need the type of `old`.
pub(super) fn replace(ir: &mut Ir, old: Value, new: Value, tables: &mut SymbolTables) {
    prepare(ir, old, new.ty(ir), tables);
    ir.replace_all_uses(old, new);
}

/// Gives the results of `op` these types.
pub(super) fn set_result_types(ir: &mut Ir, op: Op, types: Vec<Type>, tables: &mut SymbolTables) {
    for (result, ty) in op.results(ir).to_vec().into_iter().zip(types) {
        prepare(ir, result, ty, tables);
        ir.set_type(result, ty);
    }
}

/// Whether `op` is an identity whose operands can replace its results. One that takes a reference
/// is not, since it reads that reference.
pub(super) fn can_bypass(ir: &Ir, op: Op) -> bool {
    let passes_on = |(from, to)| {
        // Two handles always count as compatible, since a stack's handle changes its subtype before
        // its users are visited.
        let are_handles = tf_type::is_resource(ir, from) && tf_type::is_resource(ir, to);
        are_handles || (!tf_type::is_ref(ir, from) && tf_type::are_compatible(ir, from, to))
    };
    tf::is_identity(ir, op)
        && op.operands(ir).len() == op.results(ir).len()
        && op.operand_types(ir).zip(op.result_types(ir)).all(passes_on)
}

/// Replaces the results of `op` by its operands, and erases it.
pub(super) fn bypass(ir: &mut Ir, op: Op, tables: &mut SymbolTables) {
    for index in 0..op.results(ir).len() {
        replace(ir, op.result_at(ir, index), op.operand_at(ir, index), tables);
    }
    ir.erase_op(op);
}

/// Casts the returned values of the functions within `root` to their result types.
pub(super) fn cast_returns(ir: &mut Ir, root: Op) {
    for exit in root.walk_of::<ReturnOp>(ir).collect::<Vec<_>>() {
        let Some(function) = exit.parent_of::<FuncOp>(ir) else { continue };
        let (_, results) = function.signature(ir);
        let result_types = results.to_vec();
        for (index, ty) in result_types.into_iter().enumerate() {
            if exit.operand_at(ir, index).ty(ir) != ty {
                cast_operand(ir, Use { op: *exit, index }, ty);
            }
        }
    }
}
