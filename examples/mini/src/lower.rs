//! From the `mini` dialect to scf and arith.

use regionir::dialects::arith::{self, CmpIPredicate};
use regionir::dialects::scf;
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::pass::{self, Pass};

use crate::dialect::{BinaryOp, ConstOp, ContinueOp, IfOp, NumType, Operator, WhileOp, YieldOp};

/// The pass `mini-lower`. Run `lift-variables` first.
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("mini-lower", "Convert mini to scf and arith", |ir, op, _| run(ir, op))
}

fn run(ir: &mut Ir, root: Op) -> Result<()> {
    let num = NumType.to_type(ir);
    let int = ir.int_type(64);
    let types = TypeConverter::new().rule(move |_, ty| (ty == num).then_some(int));
    let target = Target::new()
        .illegal_dialect("mini")
        .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));

    let patterns = Patterns::new()
        .on(|b, op: ConstOp| {
            let value = constant(b, op.loc(b), op.value(b));
            b.replace_op(op, value);
            true
        })
        .on(|b, op: BinaryOp| {
            let operands = types.operands(b, op);
            let value = binary(b, op.loc(b), op.operator(b), operands[0], operands[1]);
            b.replace_op(op, value);
            true
        })
        .on(|b, op: IfOp| {
            let condition = is_nonzero(b, &types, *op);
            let results = op.result_types(b).collect::<Vec<_>>();
            let new = b.create::<scf::IfOp>(op.loc(b), (results, condition));
            b.take_body(new.then_region(b), op.then_region(b));
            b.take_body(new.else_region(b), op.else_region(b));
            b.replace_op(op, new);
            true
        })
        .on(|b, op: WhileOp| {
            let inits = op.inits(b).to_vec();
            let results = op.result_types(b).collect::<Vec<_>>();
            let new = b.create::<scf::WhileOp>(op.loc(b), (results, inits));
            b.take_body(new.before(b), op.test(b));
            b.take_body(new.after(b), op.body(b));
            b.replace_op(op, new);
            true
        })
        .on(|b, op: ContinueOp| {
            let condition = is_nonzero(b, &types, *op);
            b.create::<scf::ConditionOp>(op.loc(b), (condition, op.values(b).to_vec()));
            b.erase_op(op);
            true
        })
        .on(|b, op: YieldOp| {
            b.create::<scf::YieldOp>(op.loc(b), op.values(b).to_vec());
            b.erase_op(op);
            true
        });
    conversion::full(ir, root, &target, &types, &patterns.with(types.signature_patterns()))
}

fn constant(b: &mut OpBuilder<'_>, loc: Loc, value: i64) -> Value {
    b.create::<arith::ConstantOp>(loc, b.int_attr(b.int_type(64), value)).result(b)
}

/// Whether the first operand of `op` is not zero, as an `i1`.
fn is_nonzero(b: &mut OpBuilder<'_>, types: &TypeConverter, op: Op) -> Value {
    let loc = op.loc(b);
    let number = types.operands(b, op)[0];
    let zero = constant(b, loc, 0);
    b.create::<arith::CmpIOp>(loc, (CmpIPredicate::Ne, number, zero)).result(b)
}

fn binary(b: &mut OpBuilder<'_>, loc: Loc, operator: Operator, lhs: Value, rhs: Value) -> Value {
    let predicate = match operator {
        Operator::Add => return b.create::<arith::AddIOp>(loc, (lhs, rhs)).result(b),
        Operator::Sub => return b.create::<arith::SubIOp>(loc, (lhs, rhs)).result(b),
        Operator::Mul => return b.create::<arith::MulIOp>(loc, (lhs, rhs)).result(b),
        Operator::Div => return divide(b, loc, lhs, rhs),
        Operator::Equal => CmpIPredicate::Eq,
        Operator::Less => CmpIPredicate::Slt,
    };
    let holds = b.create::<arith::CmpIOp>(loc, (predicate, lhs, rhs)).result(b);
    b.create::<arith::ExtUIOp>(loc, (lhs.ty(b), holds)).result(b)
}

/// `arith.divsi` may be undefined for the divisors 0 and -1. For those divisors, mini's quotient
/// equals `lhs * rhs`.
fn divide(b: &mut OpBuilder<'_>, loc: Loc, lhs: Value, rhs: Value) -> Value {
    // Read as unsigned, `rhs + 1` is at most 1 for just those two divisors.
    let one = constant(b, loc, 1);
    let next = binary(b, loc, Operator::Add, rhs, one);
    let may_trap = b.create::<arith::CmpIOp>(loc, (CmpIPredicate::Ule, next, one)).result(b);
    let divisor = b.create::<arith::SelectOp>(loc, (may_trap, one, rhs)).result(b);
    let quotient = b.create::<arith::DivSIOp>(loc, (lhs, divisor)).result(b);
    let product = binary(b, loc, Operator::Mul, lhs, rhs);
    b.create::<arith::SelectOp>(loc, (may_trap, product, quotient)).result(b)
}
