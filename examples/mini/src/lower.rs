//! From the `mini` dialect to scf, arith and memref.

use regionir::dialects::arith::{self, CmpIPredicate};
use regionir::dialects::memref::{self, MemRefType};
use regionir::dialects::{cf, scf};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::pass::{self, Pass};
use regionir::transforms::simplify;

use crate::dialect::{
    ArrayOp, ArrayType, BinaryOp, ConstOp, ContinueOp, FieldOp, IfOp, LenOp, MAX_LENGTH, NonzeroOp,
    NumType, Operator, ReadOp, TupleOp, WhileOp, WriteOp, YieldOp, fields_of,
};

/// The pass `mini-lower`. Run `lift-variables` first.
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("mini-lower", "Convert mini to scf, arith and memref", |ir, op, _| run(ir, op))
}

fn run(ir: &mut Ir, root: Op) -> Result<()> {
    // `lift-variables` leaves the variables that unreachable blocks make.
    simplify::erase_unreachable_blocks(ir, root);

    let int = ir.int_type(64);
    let buffer = MemRefType::new(&[None], int).to_type(ir);
    let types = TypeConverter::new()
        .rule(move |ctx, ty| ty.is::<NumType>(ctx).then_some(int))
        .rule(move |ctx, ty| ty.is::<ArrayType>(ctx).then_some(buffer))
        .expand(|ctx, ty| match ty.kind(ctx) {
            TypeKind::Tuple(fields) => Some(fields.to_vec()),
            _ => None,
        });
    let target = Target::new()
        .illegal_dialect("mini")
        .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));

    let patterns = types
        .signature_patterns()
        .with(numbers(&types))
        .with(control_flow(&types))
        .with(tuples(&types))
        .with(arrays(&types));
    conversion::full(ir, root, &target, &types, &patterns)
}

fn numbers<'a>(types: &'a TypeConverter) -> Patterns<'a> {
    Patterns::new()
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
        .on(|b, op: NonzeroOp| {
            let condition = is_nonzero(b, types, *op);
            b.replace_op(op, condition);
            true
        })
}

fn control_flow<'a>(types: &'a TypeConverter) -> Patterns<'a> {
    Patterns::new()
        .on(|b, op: IfOp| {
            let condition = is_nonzero(b, types, *op);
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
            let condition = is_nonzero(b, types, *op);
            b.create::<scf::ConditionOp>(op.loc(b), (condition, op.values(b).to_vec()));
            b.erase_op(op);
            true
        })
        .on(|b, op: YieldOp| {
            b.create::<scf::YieldOp>(op.loc(b), op.values(b).to_vec());
            b.erase_op(op);
            true
        })
}

/// A tuple becomes the values of its fields, so it needs no op at run time.
fn tuples<'a>(types: &'a TypeConverter) -> Patterns<'a> {
    Patterns::new()
        .on(|b, op: TupleOp| {
            let values = types.operands(b, op);
            types.replace_op(b, op, &values);
            true
        })
        .on(|b, op: FieldOp| {
            let values = types.operands(b, op);
            let fields = fields_of(b, op.tuple(b).ty(b));
            let count = |field: &Type| types.types(b, *field).len();
            let start = fields[..op.index(b)].iter().map(count).sum();
            let end = start + count(&fields[op.index(b)]);
            types.replace_op(b, op, &values[start..end]);
            true
        })
}

fn arrays<'a>(types: &'a TypeConverter) -> Patterns<'a> {
    Patterns::new()
        .on(|b, op: ArrayOp| {
            let loc = op.loc(b);
            let element = types.value(b, op.element(b));
            let length = types.value(b, op.length(b));
            let limit = constant(b, loc, MAX_LENGTH + 1);
            let length = checked(b, loc, length, limit, "the length is negative or too large");
            let ty = types.ty(b, op.result(b).ty(b));
            let array = b.create::<memref::AllocOp>(loc, (ty, [length])).memref(b);
            fill(b, loc, array, length, element);
            b.replace_op(op, array);
            true
        })
        .on(|b, op: LenOp| {
            let array = types.value(b, op.array(b));
            let length = length_of(b, op.loc(b), array);
            b.replace_op(op, length);
            true
        })
        .on(|b, op: ReadOp| {
            let operands = types.operands(b, op);
            let index = checked_index(b, op.loc(b), operands[0], operands[1]);
            let load = b.create::<memref::LoadOp>(op.loc(b), (operands[0], [index]));
            b.replace_op(op, load);
            true
        })
        .on(|b, op: WriteOp| {
            let operands = types.operands(b, op);
            let index = checked_index(b, op.loc(b), operands[0], operands[1]);
            b.create::<memref::StoreOp>(op.loc(b), (operands[2], operands[0], [index]));
            b.erase_op(op);
            true
        })
}

fn fill(b: &mut OpBuilder<'_>, loc: Loc, array: Value, length: Value, element: Value) {
    let zero = index_constant(b, loc, 0);
    let one = index_constant(b, loc, 1);
    let each = b.create::<scf::ForOp>(loc, (zero, length, one, []));
    b.build_block(each.body(b), loc, &[zero.ty(b)], |b, index| {
        b.create::<memref::StoreOp>(loc, (element, array, index));
        b.create::<scf::YieldOp>(loc, ());
    });
}

fn length_of(b: &mut OpBuilder<'_>, loc: Loc, array: Value) -> Value {
    let dimension = index_constant(b, loc, 0);
    let size = b.create::<memref::DimOp>(loc, (array, dimension)).result(b);
    b.create::<arith::IndexCastOp>(loc, (b.int_type(64), size)).result(b)
}

fn checked_index(b: &mut OpBuilder<'_>, loc: Loc, array: Value, index: Value) -> Value {
    let length = length_of(b, loc, array);
    checked(b, loc, index, length, "the index is out of bounds")
}

/// Converts `number` to an `index`, or stops the program if it is not in `0..limit`.
fn checked(b: &mut OpBuilder<'_>, loc: Loc, number: Value, limit: Value, message: &str) -> Value {
    // Read as unsigned, a negative number is above any limit.
    let is_valid = b.create::<arith::CmpIOp>(loc, (CmpIPredicate::Ult, number, limit)).result(b);
    let error = Diagnostic::new(message).at(b, loc).to_string();
    b.create::<cf::AssertOp>(loc, (is_valid, b.ident(&error)));
    b.create::<arith::IndexCastOp>(loc, (b.index_type(), number)).result(b)
}

fn index_constant(b: &mut OpBuilder<'_>, loc: Loc, value: i64) -> Value {
    b.create::<arith::ConstantOp>(loc, b.int_attr(b.index_type(), value)).result(b)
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
