//! The ops of ub, under conditions that seldom or never select them.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::{cf, ub};
use regionir::prelude::*;

use crate::generate::feature::Feature;
use crate::generate::site::Site;

/// A condition that no fold knows. It is false, unless the program may be undefined.
fn unlikely_condition(site: &mut Site<'_>) -> Value {
    let ty = site.int_type(8);
    let number = site.small_number(ty);
    let threshold = if site.may_be_undefined { 2 } else { 3 };
    let threshold = site.int(ty, threshold);
    site.compare(CmpIPredicate::Ugt, number, threshold)
}

/// Selects between a number and poison.
pub(super) fn add_poison(site: &mut Site<'_>) {
    let is_number =
        |ir: &Ir, ty| SignlessIntegerOrIndex::accepts(ir, ty) || AnyFloat::accepts(ir, ty);
    let Some(value) = site.pick(is_number) else { return };
    let ty = value.ty(site);
    let condition = unlikely_condition(site);
    let poison = site.add::<ub::PoisonOp>(ty).result(site);
    site.hide(poison);
    site.apply("arith.select", &[condition, poison, value], ty);
}

/// Ends the block in a branch to `ub.unreachable`, and continues in the other successor.
pub(super) fn add_unreachable(site: &mut Site<'_>) {
    if !site.has(Feature::Branches) || !site.may_branch() || !site.allows(cf::CondBranchOp::NAME) {
        return;
    }
    let condition = unlikely_condition(site);
    let unreachable = site.new_block(&[]);
    let next = site.new_block(&[]);
    site.add::<cf::CondBranchOp>((condition, [], [], unreachable, next));
    site.within(unreachable, |site| site.add::<ub::UnreachableOp>(()));
    site.continue_in(next);
}
