//! Lowering the atomic updates.

use regionir::dialects::memref::{self, AtomicRMWKind};
use regionir::prelude::*;

use super::operands::address;
use crate::convert::elementwise::check_float_format;
use crate::convert::emit::Sign;
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::types::scalar_width;
use crate::intrinsics::Intrinsic;
use crate::*;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::AtomicRMWOp>(update);
    rules.add::<memref::GenericAtomicRMWOp>(generic_update);
}

fn update(l: &mut Lowering<'_>, op: memref::AtomicRMWOp) -> Result<()> {
    let kind = op.kind(l);
    if kind != AtomicRMWKind::Assign {
        check_float_format(l, op.value(l).ty(l))?;
    }
    let value = l.value(op.value(l))?;
    let ty = value.ty(l);
    if op.memref(l).ty(l).element_type(l) != Some(op.value(l).ty(l)) {
        return Err(l.error("its value must have the memref's element type"));
    }
    let address = address(l, op.memref(l), op.indices(l).to_vec())?;
    let old = match instruction(kind).filter(|_| matches!(scalar_width(l, ty), 8 | 16 | 32 | 64)) {
        Some(instruction) => {
            let mut state = l.state::<AtomicRMWOp>(&[address, value]);
            state.set_property(l, AtomicRMWOp::BIN_OP, instruction);
            state.set_property(l, AtomicRMWOp::ORDERING, AtomicOrdering::AcqRel);
            l.finish(state, ty)
        }
        None => exchange_loop(l, address, ty, &|l, old| combine(l, kind, old, value))?,
    };
    l.replace(&[old])
}

fn instruction(kind: AtomicRMWKind) -> Option<AtomicBinOp> {
    Some(match kind {
        AtomicRMWKind::Addf => AtomicBinOp::FAdd,
        AtomicRMWKind::Addi => AtomicBinOp::Add,
        AtomicRMWKind::Andi => AtomicBinOp::And,
        AtomicRMWKind::Assign => AtomicBinOp::Xchg,
        AtomicRMWKind::Maximumf => AtomicBinOp::FMaximum,
        AtomicRMWKind::Maxnumf => AtomicBinOp::FMax,
        AtomicRMWKind::Maxs => AtomicBinOp::Max,
        AtomicRMWKind::Maxu => AtomicBinOp::UMax,
        AtomicRMWKind::Minimumf => AtomicBinOp::FMinimum,
        AtomicRMWKind::Minnumf => AtomicBinOp::FMin,
        AtomicRMWKind::Mins => AtomicBinOp::Min,
        AtomicRMWKind::Minu => AtomicBinOp::UMin,
        AtomicRMWKind::Ori => AtomicBinOp::Or,
        AtomicRMWKind::Xori => AtomicBinOp::Xor,
        _ => return None,
    })
}

fn combine(l: &mut Lowering<'_>, kind: AtomicRMWKind, old: Value, value: Value) -> Result<Value> {
    Ok(match kind {
        AtomicRMWKind::Assign => value,
        AtomicRMWKind::Addf => l.binary::<FAddOp>(old, value),
        AtomicRMWKind::Addi => l.binary::<AddOp>(old, value),
        AtomicRMWKind::Andi => l.binary::<AndOp>(old, value),
        AtomicRMWKind::Mulf => l.binary::<FMulOp>(old, value),
        AtomicRMWKind::Muli => l.binary::<MulOp>(old, value),
        AtomicRMWKind::Ori => l.binary::<OrOp>(old, value),
        AtomicRMWKind::Xori => l.binary::<XOrOp>(old, value),
        AtomicRMWKind::Maximumf => l.intrinsic(Intrinsic::Maximum, &[old, value]),
        AtomicRMWKind::Maxnumf => l.intrinsic(Intrinsic::MaxNum, &[old, value]),
        AtomicRMWKind::Maxs => l.intrinsic(Intrinsic::SMax, &[old, value]),
        AtomicRMWKind::Maxu => l.intrinsic(Intrinsic::UMax, &[old, value]),
        AtomicRMWKind::Minimumf => l.intrinsic(Intrinsic::Minimum, &[old, value]),
        AtomicRMWKind::Minnumf => l.intrinsic(Intrinsic::MinNum, &[old, value]),
        AtomicRMWKind::Mins => l.intrinsic(Intrinsic::SMin, &[old, value]),
        AtomicRMWKind::Minu => l.intrinsic(Intrinsic::UMin, &[old, value]),
        _ => return Err(l.error("its kind is unknown")),
    })
}

fn generic_update(l: &mut Lowering<'_>, op: memref::GenericAtomicRMWOp) -> Result<()> {
    let address = address(l, op.memref(l), op.indices(l).to_vec())?;
    let old = exchange_loop(l, address, l.result_type()?, &|l, old| {
        let body = op.body(l).entry(l).expect("the op has one block");
        let exit = body.last_op(l).expect("a block has a terminator");
        let argument = l.view_as(old, op.result(l).ty(l));
        let end = InsertionPoint::End(l.current_block());
        l.b.inline_block(body, end, &[argument]);
        let new = exit.operand_at(l, 0);
        l.b.erase_op(exit);
        l.value(new)
    })?;
    l.replace(&[old])
}

/// Replaces the value of type `ty` at `address` with what `compute` makes of it, and tries again
/// while another thread gets in between. Returns the value that was replaced.
fn exchange_loop(
    l: &mut Lowering<'_>,
    address: Value,
    ty: Type,
    compute: &dyn Fn(&mut Lowering<'_>, Value) -> Result<Value>,
) -> Result<Value> {
    let width = scalar_width(l, ty);
    let is_number = matches!(ty.kind(l), TypeKind::Int { .. } | TypeKind::Float(_));
    if !is_number || !matches!(width, 1..=64 | 128) {
        return Err(l.error(format_args!("LLVM cannot update a '{}' atomically", ty.display(l))));
    }
    // `cmpxchg` takes only integers of whole bytes, and comparing bits is also right for a NaN.
    let bytes = width.div_ceil(8).next_power_of_two();
    let stored = l.int_type(8 * bytes);

    let rest = l.split()?;
    let attempt = l.block_after(l.current_block(), &[stored]);
    let mut load = l.state::<LoadOp>(&[address]);
    load.set_property(l, LoadOp::ORDERING, AtomicOrdering::Monotonic);
    load.set_property(l, LoadOp::ALIGNMENT, i64::from(bytes));
    let initial = l.finish(load, stored);
    // The element may hold poison, and the loop must not branch on that.
    let initial = l.emit::<FreezeOp>(stored, &[initial]);
    l.br(attempt, &[initial]);

    l.b.set_insertion_point_to_end(attempt);
    let expected = attempt.argument_at(l, 0);
    let old = l.resize(expected, l.int_type(width), Sign::Unsigned);
    let old = l.bitcast(old, ty);
    let new = compute(l, old)?;
    let new = l.bits(new);
    let new = l.resize(new, stored, Sign::Unsigned);
    let mut exchange = l.state::<AtomicCmpXchgOp>(&[address, expected, new]);
    exchange.set_property(l, AtomicCmpXchgOp::SUCCESS_ORDERING, AtomicOrdering::AcqRel);
    exchange.set_property(l, AtomicCmpXchgOp::FAILURE_ORDERING, AtomicOrdering::Monotonic);
    let outcome = l.finish(exchange, StructType::literal(l, &[stored, l.bool_type()]));
    let [found, has_succeeded] = [0, 1].map(|member| l.extract(outcome, &[member]));
    l.cond_br(has_succeeded, (rest, &[]), (attempt, &[found]));
    Ok(old)
}
