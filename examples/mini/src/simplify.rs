//! Rewrites that know what the language's operators mean.

use regionir::prelude::*;
use regionir::transforms::pass::{self, Pass};
use regionir::transforms::patterns::{self, Patterns, matchers};

use crate::dialect::{BinaryOp, ConstOp, Operator};

/// `(x + 1) + 2` becomes `x + 3`, and likewise for `*`.
fn merge_constants(b: &mut OpBuilder<'_>, outer: BinaryOp) -> bool {
    let loc = outer.loc(b);
    let operator = outer.operator(b);
    let Some(inner) = outer.lhs(b).defined_by::<BinaryOp>(b) else { return false };
    let constants = [inner, outer].map(|op| matchers::constant::<i64>(b, op.rhs(b)));
    let [Some(first), Some(second)] = constants else { return false };
    if inner.operator(b) != operator || ![Operator::Add, Operator::Mul].contains(&operator) {
        return false;
    }
    let merged = b.create::<ConstOp>(loc, operator.apply(first, second)).result(b);
    let whole = b.create::<BinaryOp>(loc, (operator, inner.lhs(b), merged));
    b.replace_op(outer, whole);
    true
}

/// The pass `mini-simplify`.
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("mini-simplify", "Fold, and merge constants", |ir, op, _| {
        patterns::apply(ir, op, &Patterns::new().on(merge_constants));
        Ok(())
    })
}
