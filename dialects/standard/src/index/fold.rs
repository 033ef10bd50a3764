//! Folds of `index` ops. An op with a poison operand folds to poison.

use regionir_ir::constraints::{SignlessIntegerOrIndex, TypeConstraint};
use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir, Op, Value};
use regionir_transforms::patterns::matchers;

use super::ops::{
    AddOp, AndOp, CastSOp, CastUOp, CeilDivSOp, CeilDivUOp, CmpOp, DivSOp, DivUOp, FloorDivSOp,
    MaxSOp, MaxUOp, MinSOp, MinUOp, MulOp, OrOp, RemSOp, RemUOp, ShlOp, ShrSOp, ShrUOp, SizeOfOp,
    SubOp, XOrOp,
};
use super::widths::{evaluate, possible_widths};
use crate::arith::integer_operator::{IntegerOperator, signed_max, signed_min};
use crate::arith::{CmpIPredicate, numbers};

/// A binary op, with the operation that it performs.
pub(super) trait Binary: Copy + Into<Op> {
    const OPERATOR: IntegerOperator;
}

/// Implements [`Binary`] and [`Fold`] for each op, from its operator.
macro_rules! binary_folds {
    ($($name:ident $operator:ident,)*) => {$(
        impl Binary for $name {
            const OPERATOR: IntegerOperator = IntegerOperator::$operator;
        }

        impl Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                Some(vec![fold_binary(ir, **self, Self::OPERATOR, operands)?])
            }
        }
    )*};
}

binary_folds! {
    AddOp Add,
    SubOp Sub,
    MulOp Mul,
    DivSOp DivSigned,
    DivUOp DivUnsigned,
    CeilDivSOp CeilDivSigned,
    CeilDivUOp CeilDivUnsigned,
    FloorDivSOp FloorDivSigned,
    RemSOp RemSigned,
    RemUOp RemUnsigned,
    MaxSOp MaxSigned,
    MaxUOp MaxUnsigned,
    MinSOp MinSigned,
    MinUOp MinUnsigned,
    ShlOp ShiftLeft,
    ShrSOp ShiftRightSigned,
    ShrUOp ShiftRightUnsigned,
    AndOp And,
    OrOp Or,
    XOrOp Xor,
}

/// The result of `operator` on two constants, if one result is right at each possible width.
pub(super) fn apply(
    ir: &Ir,
    op: Op,
    operator: IntegerOperator,
    operands: &[Option<Attr>],
) -> Option<Attr> {
    evaluate(ir, op, ir.index_type(), operands, |pair, width| {
        operator.apply(&pair[0].wrap_signed(width), &pair[1].wrap_signed(width), width)
    })
}

fn fold_binary(
    ir: &Ir,
    op: Op,
    operator: IntegerOperator,
    operands: &[Option<Attr>],
) -> Option<Folded> {
    use IntegerOperator::*;
    let &[_, rhs_constant] = operands else { return None };
    if let Some(constant) = apply(ir, op, operator, operands) {
        return Some(constant.into());
    }

    // The numbers 0, 1 and -1 mean the same at every width.
    let rhs: i8 = op.read_integer(ir, rhs_constant?)?.to()?;
    match (operator, rhs) {
        (Add | Sub | Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned, 0)
        | (Mul | DivSigned | DivUnsigned | CeilDivSigned | CeilDivUnsigned | FloorDivSigned, 1)
        | (And, -1) => Some(op.operand_at(ir, 0).into()),
        (Mul | And, 0) | (Or, -1) => rhs_constant.map(Folded::from),
        _ => None,
    }
}

impl Fold for CastSOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        fold_cast(ir, **self, operands, |int, width| Some(int.wrap_signed(width)))
    }
}

impl Fold for CastUOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        fold_cast(ir, **self, operands, numbers::unsigned)
    }
}

/// `read` gives the number that the input stands for, from its bits and its width.
fn fold_cast(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    read: fn(&Int, u32) -> Option<Int>,
) -> Option<Vec<Folded>> {
    let input_width = op.operand_at(ir, 0).ty(ir).int_width(ir);
    let ty = op.result_at(ir, 0).ty(ir);
    // No standard op makes a constant of a signed or unsigned type.
    if !SignlessIntegerOrIndex::accepts(ir, ty) {
        return None;
    }
    let cast = |input: &[Int], index_width| read(&input[0], input_width.unwrap_or(index_width));
    Some(vec![evaluate(ir, op, ty, operands, cast)?.into()])
}

impl Fold for SizeOfOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let width = self.stated_index_width(ir)?;
        Some(vec![numbers::splat(ir, **self, ir.index_type(), width)?.into()])
    }
}

impl Fold for CmpOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let predicate = self.predicate(ir).predicate;
        let compare = |pair: &[Int], width| {
            Some(predicate.holds(&pair[0].wrap_signed(width), &pair[1].wrap_signed(width)).into())
        };
        if let Some(constant) = evaluate(ir, **self, ir.bool_type(), operands, compare) {
            return Some(vec![constant.into()]);
        }

        let &[lhs_constant, rhs_constant] = operands else { return None };
        let holds = if self.lhs(ir) == self.rhs(ir) {
            predicate.holds(&Int::ZERO, &Int::ZERO)
        } else if let Some(limit) = rhs_constant {
            compare_clamped(ir, **self, predicate, self.lhs(ir), limit)?
        } else {
            compare_clamped(ir, **self, predicate.swapped(), self.rhs(ir), lhs_constant?)?
        };
        Some(vec![ir.bool_attr(holds).into()])
    }
}

/// The result of `clamped predicate limit`, if `clamped` is a minimum or maximum with a constant,
/// and the result is the same for all the values that it can have.
fn compare_clamped(
    ir: &Ir,
    op: Op,
    predicate: CmpIPredicate,
    clamped: Value,
    limit: Attr,
) -> Option<bool> {
    let clamp = clamped.defining_op(ir)?;
    let bound = matchers::integer(ir, clamp.operands(ir).get(1)?)?;
    let limit = op.read_integer(ir, limit)?;
    let at_width = |width| {
        let bound = bound.wrap_signed(width);
        let limit = limit.wrap_signed(width);
        let all_ones = Int::from(-1);
        let (first, last) = if clamp.is::<MinSOp>(ir) {
            (signed_min(width), bound)
        } else if clamp.is::<MaxSOp>(ir) {
            (bound, signed_max(width))
        } else if clamp.is::<MinUOp>(ir) {
            (Int::ZERO, bound)
        } else if clamp.is::<MaxUOp>(ir) {
            (bound, all_ones.clone())
        } else {
            return None;
        };

        // The result can change only at the limit, or where the signed or unsigned order wraps.
        let offset = |number: &Int| (number - &first).wrap_unsigned(width);
        let turning_points =
            [limit.clone(), Int::ZERO, all_ones, signed_min(width), signed_max(width)];
        let answer = predicate.holds(&first, &limit);
        let agrees = |point: &Int| predicate.holds(point, &limit) == answer;
        let mut reachable = turning_points.iter().filter(|&point| offset(point) <= offset(&last));
        (agrees(&last) && reachable.all(agrees)).then_some(answer)
    };
    agreed(possible_widths(ir, op).map(at_width))
}

/// The one answer that all of `answers` are, if they are known and agree.
fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}
