//! The canonicalization patterns of `index` ops.

use regionir::OpBuilder;
use regionir_ir::{AttrValue, Int, Op};
use regionir_transforms::patterns::{Canonicalize, matchers};

use super::attrs::IndexValue;
use super::fold::{Binary, apply};
use super::ops::{
    AddOp, AndOp, CmpOp, ConstantOp, MaxSOp, MaxUOp, MinSOp, MinUOp, MulOp, OrOp, SubOp, XOrOp,
};
use crate::arith::CmpIPredicate;
use crate::arith::integer_operator::IntegerOperator;

/// Implements [`Canonicalize`] for ops that are associative and commutative.
macro_rules! reassociate {
    ($($name:ident),*) => {$(
        impl Canonicalize for $name {
            fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
                merge_constants(b, *self)
            }
        }
    )*};
}

reassociate!(AddOp, MulOp, MaxSOp, MaxUOp, MinSOp, MinUOp, AndOp, OrOp, XOrOp);

impl Canonicalize for CmpOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        compare_terms_of_difference(b, *self)
    }
}

/// `(x + 1) + 2` becomes `x + 3`, and likewise for the other operators.
fn merge_constants<O: Binary>(b: &mut OpBuilder<'_>, op: O) -> bool {
    merge_constants_by(b, op.into(), O::OPERATOR)
}

/// The part of `merge_constants` that is not generic.
fn merge_constants_by(b: &mut OpBuilder<'_>, op: Op, operator: IntegerOperator) -> bool {
    let Some(inner) = op.operand_at(b, 0).defining_op(b) else { return false };
    // Skip an op that uses its own result, as a graph region allows: this would never converge.
    if inner == op || inner.op_name(b) != op.op_name(b) {
        return false;
    }
    let constants = [inner, op].map(|op| op.operand_at(b, 1).constant(b));
    let merged = apply(b, op, operator, &constants);
    let Some(merged) = merged.and_then(|attr| IndexValue::from_attr(b, attr)) else { return false };

    let operands = [inner.operand_at(b, 0), b.create::<ConstantOp>(op.loc(b), merged).result(b)];
    b.set_operands(op, &operands);
    true
}

/// `x - y == 0` becomes `x == y`, and likewise for `!=`. That is wrong for an ordering, as the
/// difference can wrap.
fn compare_terms_of_difference(b: &mut OpBuilder<'_>, op: CmpOp) -> bool {
    if !matches!(op.predicate(b).predicate, CmpIPredicate::Eq | CmpIPredicate::Ne) {
        return false;
    }
    for (difference, zero) in [(op.lhs(b), op.rhs(b)), (op.rhs(b), op.lhs(b))] {
        if let Some(sub) = difference.defined_by::<SubOp>(b)
            && matchers::integer(b, zero) == Some(Int::ZERO)
            // In a graph region, a difference can be its own operand.
            && sub.operands(b).all(|term| term != difference)
        {
            let terms = [sub.lhs(b), sub.rhs(b)];
            b.set_operands(op, &terms);
            return true;
        }
    }
    false
}
