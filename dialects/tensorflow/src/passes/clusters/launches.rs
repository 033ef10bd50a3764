//! Making a launch, and making the results of a launch or a cluster agree with its returned values.

use regionir::prelude::*;
use regionir::transforms::nest::Wrapper;

use crate::checks::ensure;
use crate::tf;
use crate::tf_device::{LaunchOp, ReturnOp, returns_any_type};

/// Describes a launch on `device` to put around `ops`.
pub(super) fn wrapper(ir: &Ir, ops: &[Op], device: Ident) -> Wrapper {
    let loc = ops.last().map_or(ir.unknown_loc(), |op| op.loc(ir));
    let mut wrapper = Wrapper::of::<LaunchOp, ReturnOp>(ir, loc);
    wrapper.op.add_attr(ir.named_attr("device", device.to_attr(ir)));
    wrapper
}

/// Checks that a launch or cluster returns a value for each result, which TensorFlow does not
/// verify.
pub(super) fn check_result_count(ir: &Ir, op: Op) -> Result<()> {
    let found = op.region_at(ir, 0).exits(ir).flat_map(|exit| exit.operands(ir)).count();
    let wanted = op.results(ir).len();
    ensure!(found == wanted, op, ir, "has {wanted} results, but returns {found} values");
    Ok(())
}

/// Gives the results of a launch or cluster the types of its returned values, which TensorFlow does
/// not verify. Users that may need the old type get a cast.
pub(super) fn adopt_returned_types(ir: &mut Ir, op: Op, tables: &mut SymbolTables) -> Result<()> {
    check_result_count(ir, op)?;
    let exits = op.region_at(ir, 0).exits(ir);
    let returned: Vec<Type> = exits.flat_map(|exit| exit.operand_types(ir)).collect();
    for (result, ty) in op.results(ir).to_vec().into_iter().zip(returned) {
        let old = result.ty(ir);
        if old == ty {
            continue;
        }
        let needs_old_type = |&operand: &Use| {
            !tf::takes_type(ir, operand, ty, tables) && !returns_any_type(ir, operand.op)
        };
        let cast_uses: Vec<Use> = result.uses(ir).filter(needs_old_type).collect();
        ir.set_type(result, ty);
        if !cast_uses.is_empty() {
            let loc = op.loc(ir);
            let cast = tf::cast(&mut OpBuilder::after(ir, op), loc, result, old);
            for operand in cast_uses {
                ir.set_operand(operand.op, operand.index, cast);
            }
        }
    }
    Ok(())
}
