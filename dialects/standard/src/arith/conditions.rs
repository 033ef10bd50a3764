//! Matching and making `i1` values, for the patterns of control flow.

use regionir::OpBuilder;
use regionir_ir::{HandleSet, Ir, Loc, Op, Value};

use super::{ConstantOp, XOrIOp, is_registered};

/// Builds the constant `true` or `false`.
pub(crate) fn bool_constant(b: &mut OpBuilder<'_>, loc: Loc, value: bool) -> Value {
    b.create::<ConstantOp>(loc, b.bool_attr(value)).result(b)
}

/// If `condition` is `x xor true`, returns `x`.
pub(crate) fn negated_operand(ir: &Ir, condition: Value) -> Option<Value> {
    let xor = condition.defined_by::<XOrIOp>(ir)?;
    let is_negation = xor.rhs(ir).constant(ir)?.as_bool(ir)?;
    // In a graph region, a condition can be its own negation.
    (is_negation && xor.lhs(ir) != condition).then(|| xor.lhs(ir))
}

/// The users of `condition` among `ops`. `contains` says whether an op is one of `ops`.
///
/// This scans the uses of `condition` or `ops`, whichever list is shorter.
pub(crate) fn users_among(
    ir: &Ir,
    condition: Value,
    ops: impl Iterator<Item = Op> + Clone,
    contains: impl Fn(Op) -> bool,
) -> Vec<Op> {
    // `contains` may walk up a user's ancestors, so each ancestor counts as a step.
    let steps_by_uses =
        || condition.users(ir).flat_map(|user| [user].into_iter().chain(user.ancestors(ir)));
    let shorter_length = steps_by_uses().zip(ops.clone()).count();
    let are_uses_fewer = steps_by_uses().nth(shorter_length).is_none();

    if are_uses_fewer {
        condition.users(ir).filter(|&user| contains(user)).collect()
    } else {
        ops.filter(|op| op.operands(ir).any(|operand| operand == condition)).collect()
    }
}

/// Replaces `condition` with the constant `value` in the operands of `users`, and returns whether
/// that changed anything. The constant is built at the insertion point.
pub(crate) fn substitute_condition(
    b: &mut OpBuilder<'_>,
    users: &[Op],
    condition: Value,
    value: bool,
) -> bool {
    if users.is_empty() || condition.constant(b).is_some() || !is_registered(b) {
        return false;
    }

    let constant = bool_constant(b, condition.loc(b), value);
    let distinct_users: HandleSet<Op> = users.iter().copied().collect();
    for user in distinct_users {
        for index in 0..user.operands(b).len() {
            if user.operand_at(b, index) == condition {
                b.set_operand(user, index, constant);
            }
        }
    }
    true
}
