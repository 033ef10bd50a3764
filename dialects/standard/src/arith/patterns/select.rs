//! Patterns on `arith.select`.

use regionir::OpBuilder;
use regionir_ir::constraints::{SignlessInteger, TypeConstraint};
use regionir_transforms::patterns::Canonicalize;

use super::build::constant_like;
use crate::arith::conditions::negated_operand;
use crate::arith::matchers::uniform_constant;
use crate::arith::{ExtUIOp, SelectOp, XOrIOp, numbers};

impl Canonicalize for SelectOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        invert_negated_select(b, *self)
            || bypass_nested_select(b, *self)
            || select_to_extui(b, *self)
    }
}

/// `select(not c, x, y)` becomes `select(c, y, x)`.
fn invert_negated_select(b: &mut OpBuilder<'_>, op: SelectOp) -> bool {
    let Some(condition) = negated_operand(b, op.condition(b)) else { return false };
    let operands = [condition, op.false_value(b), op.true_value(b)];
    b.set_operands(op, &operands);
    true
}

/// `select(c, select(c, x, y), z)` becomes `select(c, x, z)`, and likewise for the false value.
fn bypass_nested_select(b: &mut OpBuilder<'_>, op: SelectOp) -> bool {
    // Every operand but the condition. In a graph region, a select can be its own operand.
    for index in 1..op.operands(b).len() {
        if let Some(inner) = op.operand_at(b, index).defined_by::<SelectOp>(b)
            && inner.operand_at(b, index) != inner.result(b)
            && inner.condition(b) == op.condition(b)
        {
            let selected = inner.operand_at(b, index);
            b.set_operand(op, index, selected);
            return true;
        }
    }
    false
}

/// `select(c, 1, 0)` becomes `extui(c)`, and `select(c, 0, 1)` becomes `extui(not c)`.
fn select_to_extui(b: &mut OpBuilder<'_>, op: SelectOp) -> bool {
    let ty = op.result(b).ty(b);
    let Some(width) = ty.int_width(b) else { return false };
    if width == 0 || !SignlessInteger::accepts(b, ty) {
        return false;
    }
    let small_constant = |value| numbers::unsigned(&uniform_constant(b, value)?, width)?.to::<u8>();
    let Some(if_true) = small_constant(op.true_value(b)) else { return false };
    let Some(if_false) = small_constant(op.false_value(b)) else { return false };

    let loc = op.loc(b);
    let condition = op.condition(b);
    let bit = match (if_true, if_false) {
        (1, 0) => condition,
        (0, 1) => {
            let Some(ones) = constant_like(b, op, condition, 1) else { return false };
            b.create::<XOrIOp>(loc, (condition, ones)).result(b)
        }
        _ => return false,
    };
    let result = if width == 1 { bit } else { b.create::<ExtUIOp>(loc, (ty, bit)).result(b) };
    // In a graph region, the op can be its own condition.
    if result == op.result(b) {
        return false;
    }
    b.replace_op(op, [result]);
    true
}
