//! Lowering the `arith` and `ub` dialects.

use regionir::dialects::{arith, ub};
use regionir::prelude::*;

use super::constants::lower_attr;
use super::elementwise::{self, Row, copy_flags, direct, intrinsic, same_keyword};
use super::emit::Sign;
use super::lowering::Lowering;
use super::rules::Rules;
use super::types::{is_memref, scalar_width, with_scalar};
use super::{float_casts, integers};
use crate::intrinsics::Intrinsic;
use crate::*;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.map::<arith::AddIOp>(direct::<AddOp>);
    rules.map::<arith::SubIOp>(direct::<SubOp>);
    rules.map::<arith::MulIOp>(direct::<MulOp>);
    rules.map::<arith::DivSIOp>(direct::<SDivOp>);
    rules.map::<arith::DivUIOp>(direct::<UDivOp>);
    rules.map::<arith::RemSIOp>(direct::<SRemOp>);
    rules.map::<arith::RemUIOp>(direct::<URemOp>);
    rules.map::<arith::ShLIOp>(direct::<ShlOp>);
    rules.map::<arith::ShRSIOp>(direct::<AShrOp>);
    rules.map::<arith::ShRUIOp>(direct::<LShrOp>);
    rules.map::<arith::AndIOp>(direct::<AndOp>);
    rules.map::<arith::OrIOp>(direct::<OrOp>);
    rules.map::<arith::XOrIOp>(direct::<XOrOp>);
    rules.map::<arith::CeilDivSIOp>(integers::ceil_div_signed);
    rules.map::<arith::CeilDivUIOp>(integers::ceil_div_unsigned);
    rules.map::<arith::FloorDivSIOp>(integers::floor_div_signed);
    rules.map::<arith::MaxSIOp>(|l, row| intrinsic(l, row, Intrinsic::SMax));
    rules.map::<arith::MaxUIOp>(|l, row| intrinsic(l, row, Intrinsic::UMax));
    rules.map::<arith::MinSIOp>(|l, row| intrinsic(l, row, Intrinsic::SMin));
    rules.map::<arith::MinUIOp>(|l, row| intrinsic(l, row, Intrinsic::UMin));
    rules.add::<arith::AddUIExtendedOp>(|l, _| elementwise::lower(l, &add_with_carry));
    rules.add::<arith::MulSIExtendedOp>(|l, _| full_product(l, Sign::Signed));
    rules.add::<arith::MulUIExtendedOp>(|l, _| full_product(l, Sign::Unsigned));

    rules.map::<arith::AddFOp>(direct::<FAddOp>);
    rules.map::<arith::SubFOp>(direct::<FSubOp>);
    rules.map::<arith::MulFOp>(direct::<FMulOp>);
    rules.map::<arith::DivFOp>(direct::<FDivOp>);
    rules.map::<arith::RemFOp>(direct::<FRemOp>);
    rules.map::<arith::NegFOp>(direct::<FNegOp>);
    rules.map::<arith::MaximumFOp>(|l, row| intrinsic(l, row, Intrinsic::Maximum));
    rules.map::<arith::MinimumFOp>(|l, row| intrinsic(l, row, Intrinsic::Minimum));
    rules.map::<arith::MaxNumFOp>(|l, row| intrinsic(l, row, Intrinsic::MaxNum));
    rules.map::<arith::MinNumFOp>(|l, row| intrinsic(l, row, Intrinsic::MinNum));

    rules.map::<arith::ExtSIOp>(direct::<SExtOp>);
    rules.map::<arith::ExtUIOp>(direct::<ZExtOp>);
    rules.map::<arith::TruncIOp>(direct::<TruncOp>);
    rules.map::<arith::SIToFPOp>(direct::<SIToFPOp>);
    rules.map::<arith::UIToFPOp>(direct::<UIToFPOp>);
    rules.map::<arith::FPToSIOp>(direct::<FPToSIOp>);
    rules.map::<arith::FPToUIOp>(direct::<FPToUIOp>);
    rules.add::<arith::IndexCastOp>(|l, _| index_cast(l, Sign::Signed));
    rules.add::<arith::IndexCastUIOp>(|l, _| index_cast(l, Sign::Unsigned));
    rules.add::<arith::BitcastOp>(bitcast);
    float_casts::add_rules(rules);

    rules.map::<arith::CmpIOp>(|l, row| {
        integers::compare(l, row, arith::CmpIOp::from_op_unchecked(l.op).predicate(l))
    });
    rules.map::<arith::CmpFOp>(|l, row| {
        let predicate = same_keyword(arith::CmpFOp::from_op_unchecked(l.op).predicate(l));
        let result = l.fcmp(predicate, row.operands[0], row.operands[1]);
        Ok(copy_flags(l, result))
    });
    rules.add::<arith::SelectOp>(select);
    rules.add::<arith::ConstantOp>(constant);

    rules.add::<ub::PoisonOp>(|l, _| {
        let poison = l.poison(l.result_type()?);
        l.replace(&[poison])
    });
    rules.add::<ub::UnreachableOp>(|l, _| {
        l.b.create::<UnreachableOp>(l.loc, ());
        l.replace(&[])
    });
}

fn constant(l: &mut Lowering<'_>, op: arith::ConstantOp) -> Result<()> {
    let ty = l.result_type()?;
    if is_memref(l, op.result(l).ty(l)) {
        return Err(l.error("a constant memref must be a 'memref.global'"));
    }
    let value = lower_attr(l, op.value(l).to_attr(l))?;
    if l.dialect("llvm").and_then(|llvm| llvm.make_constant(l, l.loc, value, ty)).is_none() {
        return Err(l.error("LLVM has no such constant"));
    }
    let constant = l.constant(ty, value);
    l.replace(&[constant])
}

fn select(l: &mut Lowering<'_>, op: arith::SelectOp) -> Result<()> {
    if op.condition(l).ty(l) != l.bool_type() {
        return elementwise::lower(l, &|l, row| {
            Ok(vec![l.emit::<SelectOp>(row.ty, &row.operands)])
        });
    }
    let operands = l.operands()?;
    let chosen = l.select(operands[0], operands[1], operands[2]);
    l.replace(&[chosen])
}

fn index_cast(l: &mut Lowering<'_>, sign: Sign) -> Result<()> {
    if is_memref(l, l.op.operand_at(l, 0).ty(l)) {
        return reinterpret_elements(l);
    }
    elementwise::lower(l, &|l, row| Ok(vec![l.resize(row.operands[0], row.ty, sign)]))
}

fn bitcast(l: &mut Lowering<'_>, op: arith::BitcastOp) -> Result<()> {
    if is_memref(l, op.input(l).ty(l)) {
        return reinterpret_elements(l);
    }
    elementwise::lower(l, &|l, row| Ok(vec![l.bitcast(row.operands[0], row.ty)]))
}

/// Lowers a cast of the elements of a memref, which keeps the descriptor.
fn reinterpret_elements(l: &mut Lowering<'_>) -> Result<()> {
    let width = |value: Value| -> Result<u32> {
        let ty = value.ty(l);
        Ok(scalar_width(l, l.lowered_type(ty.element_type(l).unwrap_or(ty))?))
    };
    if width(l.op.operand_at(l, 0))? != width(l.op.result_at(l, 0))? {
        return Err(l.error("it changes the width of a memref's elements"));
    }
    let operands = l.operands()?;
    l.replace(&operands)
}

fn add_with_carry(l: &mut Lowering<'_>, row: &Row) -> Result<Vec<Value>> {
    let sum = l.emit::<AddOp>(row.ty, &row.operands);
    Ok(vec![sum, l.icmp(ICmpPredicate::Ult, sum, row.operands[0])])
}

fn full_product(l: &mut Lowering<'_>, sign: Sign) -> Result<()> {
    elementwise::lower(l, &|l, row| {
        let width = scalar_width(l, row.ty);
        let wide = with_scalar(l, row.ty, l.lowered_type(l.int_type(2 * width))?);
        let [lhs, rhs] = [0, 1].map(|index| l.resize(row.operands[index], wide, sign));
        let product = l.binary::<MulOp>(lhs, rhs);
        let high = l.with_constant::<LShrOp>(product, width.into());
        Ok([product, high].map(|half| l.resize(half, row.ty, sign)).to_vec())
    })
}
