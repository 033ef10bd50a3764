//! Control flow that depends on a shift, under a guard that keeps the shift from being poison.
//!
//! Such a program is defined, but becomes undefined if a pass moves the branch out of its guard.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::scf;
use regionir::prelude::*;

use crate::generate::feature::Feature;
use crate::generate::site::Site;

/// A value that is poison unless `is_defined` holds.
struct Guarded {
    is_defined: Value,
    value: Value,
}

impl Site<'_> {
    /// Adds an `scf.if` that gives what `build` makes in its first region, or else `otherwise`.
    pub(super) fn add_if_else(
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

    /// Adds an `scf.for` of `count` iterations, each of which adds what `build` makes to `init`.
    fn add_summing_loop(
        &mut self,
        count: Value,
        init: Value,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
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

    /// Adds an `scf.parallel` of `count` iterations, whose body `build` fills.
    fn add_parallel_loop(&mut self, count: Value, build: impl FnOnce(&mut Self)) {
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
        let amount = self.apply_with_int("arith.andi", amount, 15);
        let width = self.int(ty, 8);
        let is_defined = self.compare(CmpIPredicate::Ult, amount, width);
        Guarded { is_defined, value: self.apply_hidden("arith.shrui", &[input, amount], ty) }
    }
}

/// Adds two nested conditionals or loops. The inner op depends on a shift that might be poison. The
/// outer op runs its body only if the shift is not poison.
pub(super) fn add_any(site: &mut Site<'_>) {
    // The pattern needs two levels of regions.
    if site.scope.depth >= site.options.max_depth {
        return;
    }
    let ty = site.int_type(8);
    let index = site.index_type();
    let may_loop = site.has(Feature::Loops) && site.has(Feature::ZeroTripLoops);
    let may_add_for = may_loop && site.options.may_add(scf::ForOp::NAME);
    let input = site.value(ty);
    let Guarded { is_defined, value } = site.guarded_shift(input);
    let three = site.int(ty, 3);

    if may_loop
        && site.has(Feature::Effects)
        && site.options.may_add(scf::ParallelOp::NAME)
        && site.chance(1, 4)
    {
        let count = site.apply_hidden("arith.andi", &[value, three], ty);
        let count = site.apply_hidden("arith.index_castui", &[count], index);
        let outer_count = site.apply("arith.index_castui", &[is_defined], index);
        site.add_parallel_loop(outer_count, |site| {
            site.add_parallel_loop(count, |site| {
                site.pass_to_external_function(input);
            });
        });
        return;
    }

    let is_inner_loop = may_add_for && site.chance(2, 4);
    let inner_control = if is_inner_loop {
        site.apply_hidden("arith.andi", &[value, three], ty)
    } else {
        site.apply_hidden("arith.trunci", &[value], site.bool_type())
    };
    let square = |site: &mut Site<'_>| site.apply("arith.muli", &[input, input], ty);
    let inner = |site: &mut Site<'_>| {
        if is_inner_loop {
            site.add_summing_loop(inner_control, input, square)
        } else {
            site.add_if_else(inner_control, square, input)
        }
    };
    if may_add_for && site.chance(1, 2) {
        let outer_count = site.apply("arith.extui", &[is_defined], ty);
        site.add_summing_loop(outer_count, input, inner);
    } else {
        site.add_if_else(is_defined, inner, input);
    }
}
