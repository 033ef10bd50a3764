//! Reading and making the constants of this dialect as numbers.

use regionir::dialects::arith::evaluate;
use regionir::prelude::*;

use crate::attrs::{PoisonAttr, ZeroAttr};
use crate::ops::constants::integer_value;
use crate::ops::constraints::{scalar, vector_length};

/// The bits of an integer or a float, or of each element of a vector of them.
pub(crate) fn number_width(ctx: &Context, ty: Type) -> Option<u32> {
    let ty = scalar(ctx, ty);
    ty.int_width(ctx).or_else(|| Some(ty.float_format(ctx)?.width()))
}

/// The constant of type `ty` that has the low bits of `number` in each element.
pub(super) fn splat(ir: &Ir, op: Op, ty: Type, number: impl Into<Int>) -> Option<Attr> {
    number_width(ir, ty)?;
    evaluate::splat(ir, op, ty, number)
}

/// `constant`, the value of an operand of type `ty`, as a builtin attribute of exactly that type.
pub(super) fn typed(ir: &Ir, op: Op, constant: Option<Attr>, ty: Type) -> Option<Attr> {
    let constant = constant?;
    match constant.kind(ir) {
        AttrKind::Int(_) | AttrKind::Float(_) | AttrKind::Dense { .. }
            if constant.ty(ir) == Some(ty) =>
        {
            number_width(ir, ty).map(|_| constant)
        }
        AttrKind::Int(_) => splat(ir, op, ty, integer_value(ir, constant, ty)?),
        _ if constant.is::<ZeroAttr>(ir) => splat(ir, op, ty, 0),
        _ => None,
    }
}

/// The number in each element of `constant`, the value of an operand of type `ty`.
pub(super) fn uniform(ir: &Ir, op: Op, constant: Option<Attr>, ty: Type) -> Option<Int> {
    evaluate::uniform(ir, op, typed(ir, op, constant, ty))
}

/// The signed value of `value`, if it is a constant integer.
pub(crate) fn literal(ir: &Ir, value: Value) -> Option<Int> {
    integer_value(ir, value.constant(ir)?, value.ty(ir))
}

/// The first of the `operands` that is poison.
pub(super) fn poison(ctx: &Context, operands: &[Option<Attr>]) -> Option<Folded> {
    operands
        .iter()
        .flatten()
        .find(|constant| constant.is::<PoisonAttr>(ctx))
        .map(|&poison| poison.into())
}

/// Folds `op` by applying `rule` to the numbers of its one or two constant `operands`, element by
/// element.
pub(super) fn evaluate(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    rule: impl Fn(&[Int]) -> Option<Int>,
) -> Option<Folded> {
    if let Some(poison) = poison(ir, operands) {
        return Some(poison);
    }
    if operands.contains(&None) {
        return None;
    }
    let result_type = op.result_at(ir, 0).ty(ir);
    number_width(ir, result_type)?;
    let mut numbers = [None; 2];
    for ((number, &constant), ty) in numbers.iter_mut().zip(operands).zip(op.operand_types(ir)) {
        // The verifier does not compare the shapes of every cast.
        if vector_length(ir, ty) != vector_length(ir, result_type) {
            return None;
        }
        *number = typed(ir, op, constant, ty);
    }
    evaluate::map(ir, op, result_type, numbers.get(..operands.len())?, &rule).map(Folded::from)
}
