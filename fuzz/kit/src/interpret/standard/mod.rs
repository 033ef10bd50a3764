//! The semantics of arith, scf and cf on scalars.
//!
//! They call no fold and no interface of those ops, as the passes under test rely on those.

mod control;
mod float;
mod integer;

use regionir::UnrealizedConversionCastOp;
use regionir::dialects::arith;

pub(super) use self::control::successor;
use super::datum::int_width;
use super::machine::Data;
use super::{Datum, Step};

/// Runs the op, if it has semantics here.
pub(super) fn evaluate(step: &mut Step<'_, '_>) -> Option<Data> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    if op.is::<UnrealizedConversionCastOp>(ir) && op.results(ir).len() == operands.len() {
        return Some(Ok(operands.to_vec()));
    }
    let Some(name) = op.name(ir).strip_prefix("arith.") else { return control::evaluate(step) };
    if op.is::<arith::SelectOp>(ir) && step.operand_type(0) == ir.bool_type() {
        let choice = operands[0].as_int().map(|it| &operands[1 + usize::from(it.is_zero())]);
        return Some(Ok(vec![choice.cloned().unwrap_or(Datum::Poison)]));
    }

    let is_float = |ty: regionir::Type| ty.float_format(ir).is_some();
    let types = || op.operand_types(ir).chain(op.result_types(ir));
    if operands.is_empty() || !types().all(|ty| is_float(ty) || int_width(ir, ty).is_some()) {
        return None;
    }
    if types().any(is_float) { float::evaluate(step, name) } else { integer::evaluate(step, name) }
}
