//! Control flow that depends on a shift, under a guard that keeps the shift from being poison.
//!
//! Such a program is defined, but no longer so if a pass takes the branch past its guard.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::scf;
use regionir::prelude::*;

use crate::generate::{Feature, Site};

/// A value that is poison unless `is_defined` holds.
struct Guarded {
    is_defined: Value,
    value: Value,
}

impl Site<'_> {
    /// Adds an `scf.if` that gives what `build` makes in its first region, or else `otherwise`.
    pub(super) fn choose_between(
        &mut self,
        condition: Value,
        build: impl FnOnce(&mut Self) -> Value,
        otherwise: Value,
    ) -> Value {
        let op = self.add::<scf::IfOp>(([otherwise.ty(self)], condition));
        self.build_block(op.then_region(self), &[], |site, _| {
            let value = build(site);
            site.add::<scf::YieldOp>([value]);
        });
        self.build_block(op.else_region(self), &[], |site, _| {
            site.add::<scf::YieldOp>([otherwise]);
        });
        op.result_at(self, 0)
    }

    /// Adds an `scf.for` of `count` turns, each of which adds what `build` makes to `init`.
    fn sum(&mut self, count: Value, init: Value, build: impl FnOnce(&mut Self) -> Value) -> Value {
        let ty = init.ty(self);
        let zero = self.int(ty, 0);
        let one = self.int(ty, 1);
        let op = self.add::<scf::ForOp>((zero, count, one, [init]));
        self.build_block(op.body(self), &[ty, ty], |site, arguments| {
            let term = build(site);
            let total = site.apply("arith.addi", &[arguments[1], term], ty);
            site.add::<scf::YieldOp>([total]);
        });
        op.result_at(self, 0)
    }

    /// Adds an `scf.parallel` of `count` turns, whose body `build` fills.
    fn grid_of(&mut self, count: Value, build: impl FnOnce(&mut Self)) {
        let index = self.index_type();
        let zero = self.int(index, 0);
        let one = self.int(index, 1);
        let op = self.add::<scf::ParallelOp>(([zero], [count], [one], []));
        self.build_block(op.body(self), &[index], |site, _| {
            build(site);
            site.add::<scf::ReduceOp>(([], 0));
        });
    }

    /// Adds the op `name` on a value that may be poison, and keeps other ops from using its result.
    fn apply_hidden(&mut self, name: &str, operands: &[Value], ty: Type) -> Value {
        let result = self.apply(name, operands, ty);
        self.hide(result);
        result
    }

    /// `input`, an `i8`, shifted right by an amount that is too large half of the time.
    fn guarded_shift(&mut self, input: Value) -> Guarded {
        let ty = input.ty(self);
        let amount = self.other_value(ty, &[input]);
        let amount = self.with_int("arith.andi", amount, 15);
        let width = self.int(ty, 8);
        let is_defined = self.compare(CmpIPredicate::Ult, amount, width);
        Guarded { is_defined, value: self.apply_hidden("arith.shrui", &[input, amount], ty) }
    }
}

/// Adds a condition or a loop that guards another.
pub(super) fn any(site: &mut Site<'_>) {
    // It takes two levels of regions.
    if site.scope.depth >= site.generator.max_depth {
        return;
    }
    let ty = site.int_type(8);
    let index = site.index_type();
    let may_loop = site.has(Feature::Loops) && site.has(Feature::ZeroTripLoops);
    let may_count = may_loop && site.generator.may_add(scf::ForOp::NAME);
    let input = site.value(ty);
    let Guarded { is_defined, value } = site.guarded_shift(input);
    let three = site.int(ty, 3);

    if may_loop
        && site.has(Feature::Effects)
        && site.generator.may_add(scf::ParallelOp::NAME)
        && site.chance(1, 4)
    {
        let count = site.apply_hidden("arith.andi", &[value, three], ty);
        let count = site.apply_hidden("arith.index_castui", &[count], index);
        let turns = site.apply("arith.index_castui", &[is_defined], index);
        return site.grid_of(turns, |site| site.grid_of(count, |site| _ = site.report(input)));
    }
    let is_inner_loop = may_count && site.chance(1, 4);
    let steering = if is_inner_loop {
        site.apply_hidden("arith.andi", &[value, three], ty)
    } else {
        site.apply_hidden("arith.trunci", &[value], site.bool_type())
    };
    let square = |site: &mut Site<'_>| site.apply("arith.muli", &[input, input], ty);
    let inner = |site: &mut Site<'_>| {
        if is_inner_loop {
            site.sum(steering, input, square)
        } else {
            site.choose_between(steering, square, input)
        }
    };
    if may_count && site.chance(1, 2) {
        let turns = site.apply("arith.extui", &[is_defined], ty);
        site.sum(turns, input, inner);
    } else {
        site.choose_between(is_defined, inner, input);
    }
}
