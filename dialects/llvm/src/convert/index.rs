//! Lowering the `index` dialect.

use regionir::dialects::index;
use regionir::prelude::*;

use super::elementwise::{direct, intrinsic};
use super::emit::Sign;
use super::integers;
use super::rules::Rules;
use crate::intrinsics::Intrinsic;
use crate::*;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.map::<index::AddOp>(direct::<AddOp>);
    rules.map::<index::SubOp>(direct::<SubOp>);
    rules.map::<index::MulOp>(direct::<MulOp>);
    rules.map::<index::DivSOp>(direct::<SDivOp>);
    rules.map::<index::DivUOp>(direct::<UDivOp>);
    rules.map::<index::RemSOp>(direct::<SRemOp>);
    rules.map::<index::RemUOp>(direct::<URemOp>);
    rules.map::<index::ShlOp>(direct::<ShlOp>);
    rules.map::<index::ShrSOp>(direct::<AShrOp>);
    rules.map::<index::ShrUOp>(direct::<LShrOp>);
    rules.map::<index::AndOp>(direct::<AndOp>);
    rules.map::<index::OrOp>(direct::<OrOp>);
    rules.map::<index::XOrOp>(direct::<XOrOp>);
    rules.map::<index::CeilDivSOp>(integers::ceil_div_signed);
    rules.map::<index::CeilDivUOp>(integers::ceil_div_unsigned);
    rules.map::<index::FloorDivSOp>(integers::floor_div_signed);
    rules.map::<index::MaxSOp>(|l, row| intrinsic(l, row, Intrinsic::SMax));
    rules.map::<index::MaxUOp>(|l, row| intrinsic(l, row, Intrinsic::UMax));
    rules.map::<index::MinSOp>(|l, row| intrinsic(l, row, Intrinsic::SMin));
    rules.map::<index::MinUOp>(|l, row| intrinsic(l, row, Intrinsic::UMin));
    rules.map::<index::CastSOp>(|l, row| Ok(l.resize(row.operands[0], row.ty, Sign::Signed)));
    rules.map::<index::CastUOp>(|l, row| Ok(l.resize(row.operands[0], row.ty, Sign::Unsigned)));
    rules.map::<index::SizeOfOp>(|l, row| Ok(l.integer(row.ty, l.types().index_width())));
    rules.map::<index::CmpOp>(|l, row| {
        integers::compare(l, row, index::CmpOp::from_op_unchecked(l.op).predicate(l).predicate)
    });
    rules.add::<index::ConstantOp>(|l, op| {
        let constant = l.index(op.value(l).0.into());
        l.replace(&[constant])
    });
    rules.add::<index::BoolConstantOp>(|l, op| {
        let constant = l.integer(l.bool_type(), i64::from(op.value(l)));
        l.replace(&[constant])
    });
}
