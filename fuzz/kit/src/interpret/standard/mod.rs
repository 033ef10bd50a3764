//! The semantics of the standard dialects, on scalars and memrefs.
//!
//! The semantics use no fold and no interface of these ops, so that they stay independent of the
//! passes under test. A function here gives `None` for an op that it has no semantics for.

mod control;
pub(super) mod float;
mod index;
mod integer;
pub(super) mod math;
mod memory;
mod views;

use regionir::UnrealizedConversionCastOp;
use regionir::dialects::arith;

pub(super) use self::control::successor;
use super::datum::{Datum, int_width};
use super::machine::Evaluation;
use super::step::Step;

/// Runs the op, if it has semantics here.
pub(super) fn evaluate(step: &mut Step<'_, '_>) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    if op.is::<UnrealizedConversionCastOp>(ir) && op.results(ir).len() == operands.len() {
        return Some(Ok(operands.to_vec()));
    }
    let (dialect, name) = op.name(ir).split_once('.')?;
    match dialect {
        "arith" | "math" => {}
        "index" if op.schema(ir).is_some() => return index::evaluate(step, name),
        "memref" if op.schema(ir).is_some() => return memory::evaluate(step, name),
        _ => return control::evaluate(step),
    }
    if op.is::<arith::SelectOp>(ir) && step.operand_type(0) == ir.bool_type() {
        let selected = match operands[0].as_int() {
            Some(condition) if condition.is_zero() => operands[2].clone(),
            Some(_) => operands[1].clone(),
            None => Datum::Poison,
        };
        return Some(Ok(vec![selected]));
    }

    let is_float = |ty: regionir::Type| ty.float_format(ir).is_some();
    let types = || op.operand_types(ir).chain(op.result_types(ir));
    if operands.is_empty() || !types().all(|ty| is_float(ty) || int_width(ir, ty).is_some()) {
        return None;
    }
    if dialect == "math" {
        return op.schema(ir).and_then(|_| math::evaluate(step, name));
    }
    if types().any(is_float) { float::evaluate(step, name) } else { integer::evaluate(step, name) }
}
