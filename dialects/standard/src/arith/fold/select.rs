//! Folds of `arith.select`.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir, Value};

use crate::arith::{CmpIOp, CmpIPredicate, SelectOp, numbers};
use crate::ub;

impl Fold for SelectOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        Some(vec![fold_select(ir, *self, operands)?])
    }
}

fn fold_select(ir: &Ir, op: SelectOp, constants: &[Option<Attr>]) -> Option<Folded> {
    let &[constant_condition, true_constant, false_constant] = constants else { return None };
    let condition = op.condition(ir);
    let true_value = op.true_value(ir);
    let false_value = op.false_value(ir);

    if let Some(holds) = uniform_bool(ir, op, constant_condition) {
        return Some(if holds { true_value } else { false_value }.into());
    }
    if ub::is_poison(ir, constant_condition) {
        return constant_condition.map(Folded::from);
    }
    // Poison may be replaced with any value, such as the other operand.
    if ub::is_poison(ir, true_constant) {
        return Some(false_value.into());
    }
    if true_value == false_value || ub::is_poison(ir, false_constant) {
        return Some(true_value.into());
    }
    if let Some(constant) = true_constant
        && true_constant == false_constant
    {
        return Some(constant.into());
    }

    if condition.ty(ir) == true_value.ty(ir) {
        // An operand that is the condition itself is true as the true value, and false as the false
        // value.
        let when_true =
            if true_value == condition { Some(true) } else { uniform_bool(ir, op, true_constant) };
        let when_false = if false_value == condition {
            Some(false)
        } else {
            uniform_bool(ir, op, false_constant)
        };
        if when_true == Some(true) && when_false == Some(false) {
            return Some(condition.into());
        }
        if let Some(always) = when_true
            && when_true == when_false
        {
            return numbers::splat(ir, *op, condition.ty(ir), always).map(Folded::from);
        }
    }

    if let Some(value) = decided_by_equality(ir, op) {
        return Some(value.into());
    }
    let select = |numbers: &[Int]| {
        let [condition, if_true, if_false] = numbers else { return None };
        Some(if condition.is_zero() { if_false } else { if_true }.clone())
    };
    numbers::map(ir, *op, true_value.ty(ir), constants, &select).map(Folded::from)
}

/// The value of a scalar or splat constant of `i1`.
fn uniform_bool(ir: &Ir, op: SelectOp, constant: Option<Attr>) -> Option<bool> {
    numbers::uniform(ir, *op, constant).map(|number| !number.is_zero())
}

/// `select(x == y, x, y)` is `y`, and `select(x != y, x, y)` is `x`.
fn decided_by_equality(ir: &Ir, op: SelectOp) -> Option<Value> {
    let compare = op.condition(ir).defined_by::<CmpIOp>(ir)?;
    let true_value = op.true_value(ir);
    let false_value = op.false_value(ir);
    let compared = [compare.lhs(ir), compare.rhs(ir)];
    if compared != [true_value, false_value] && compared != [false_value, true_value] {
        return None;
    }
    match compare.predicate(ir) {
        CmpIPredicate::Eq => Some(false_value),
        CmpIPredicate::Ne => Some(true_value),
        _ => None,
    }
}
