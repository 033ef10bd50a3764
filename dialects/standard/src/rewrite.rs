//! What the canonicalization patterns of the four dialects share.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, HandleSet, Ir, Loc, Op, Value};

use crate::arith;

/// Implements `Canonicalize` from patterns `fn(&mut OpBuilder, Op) -> Option<()>`, which are tried
/// in order. One that returns `None` has changed nothing.
macro_rules! canonicalize {
    ($($($name:ident)|+ => $($pattern:expr),+;)*) => {$(
        canonicalize!(@each [$($name)+] [$($pattern),+]);
    )*};
    (@each [$($name:ident)+] $patterns:tt) => { $(canonicalize!(@one $name $patterns);)+ };
    (@one $name:ident [$($pattern:expr),+]) => {
        impl regionir_transforms::patterns::Canonicalize for $name {
            fn canonicalize(&self, b: &mut regionir::OpBuilder<'_>) -> bool {
                $($pattern(b, (*self).into()).is_some())||+
            }
        }
    };
}
pub(crate) use canonicalize;

/// Lets a pattern go on only if something holds: `require(holds)?`.
pub(crate) fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// Makes an `O`, and returns its first result.
pub(crate) fn value<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    loc: Loc,
    args: impl BuildArgs<O>,
) -> Value {
    let op: Op = b.create::<O>(loc, args).into();
    op.result_at(b, 0)
}

/// Puts a new `O` in the place of `op`.
pub(crate) fn replace<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    op: impl Into<Op>,
    args: impl BuildArgs<O>,
) -> Option<()> {
    let op = op.into();
    let new = b.create::<O>(op.loc(b), args);
    b.replace_op(op, new);
    Some(())
}

/// Lets a pattern of another dialect go on only if it can make `arith` ops.
pub(crate) fn require_arith(ir: &Ir) -> Option<()> {
    ir.dialect("arith").map(drop)
}

/// Makes the constant `true` or `false`.
pub(crate) fn truth(b: &mut OpBuilder<'_>, loc: Loc, holds: bool) -> Value {
    let attr = b.bool_attr(holds);
    value::<arith::ConstantOp>(b, loc, attr)
}

/// The truth value that `condition` is the negation of.
pub(crate) fn negation_of(ir: &Ir, condition: Value) -> Option<Value> {
    let xor = condition.defined_by::<arith::XOrIOp>(ir)?;
    xor.rhs(ir).constant(ir)?.as_bool(ir)?.then(|| xor.lhs(ir))
}

/// Those of `ops` that use `condition`. `contains` says whether an op is among them. It reads the
/// uses or the ops, whichever are fewer.
pub(crate) fn users_among(
    ir: &Ir,
    condition: Value,
    ops: impl Iterator<Item = Op> + Clone,
    contains: impl Fn(Op) -> bool,
) -> Vec<Op> {
    // Asking whether a user is among them may take a climb through its ancestors.
    let steps =
        || condition.users(ir).flat_map(|user| [user].into_iter().chain(user.ancestors(ir)));
    let fewer = steps().zip(ops.clone()).count();
    match steps().nth(fewer) {
        None => condition.users(ir).filter(|&user| contains(user)).collect(),
        Some(_) => ops.filter(|op| op.operands(ir).any(|operand| operand == condition)).collect(),
    }
}

/// Makes `users` take the constant `holds` for `condition`. It is made at the insertion point.
pub(crate) fn substitute_truth(
    b: &mut OpBuilder<'_>,
    users: &[Op],
    condition: Value,
    holds: bool,
) -> Option<()> {
    require(!users.is_empty() && condition.constant(b).is_none())?;
    require_arith(b)?;
    let constant = truth(b, condition.loc(b), holds);
    for user in users.iter().copied().collect::<HandleSet<_>>() {
        for index in 0..user.operands(b).len() {
            if user.operand_at(b, index) == condition {
                b.set_operand(user, index, constant);
            }
        }
    }
    Some(())
}
