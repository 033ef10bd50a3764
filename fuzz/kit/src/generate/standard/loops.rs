//! Loops and recursion that end after a few turns.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::func::{CallOp, FuncOp};
use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use crate::generate::flow::Slot;
use crate::generate::{Feature, Site};

/// The bounds of a loop.
struct Bounds {
    lower: Value,
    upper: Value,
    step: Value,
    /// The upper bound, if it may be zero and is above zero in each turn.
    guard: Option<Value>,
}

impl Site<'_> {
    fn may_loop(&self) -> bool {
        self.has(Feature::Loops) && self.may_nest()
    }

    fn counter_type(&mut self) -> Type {
        let types = [self.index_type(), self.int_type(32), self.int_type(8), self.int_type(64)];
        self.favoured_type(&types).expect("there are types")
    }

    /// Bounds that are never negative, and give up to four turns.
    fn bounds(&mut self, ty: Type) -> Bounds {
        let may_skip = self.has(Feature::ZeroTripLoops);
        let step = self.choose(&[1, 1, 1, 2, 3]);
        let (lower, upper, is_guard) = if self.chance(1, 2) {
            let count = self.small_number(ty);
            (0, if may_skip { count } else { self.with_int("arith.ori", count, 1) }, true)
        } else {
            let lower = self.choose(&[0, 0, 1, 5]);
            let span = match self.sometimes(Feature::ZeroTripLoops, 4) {
                true => self.choose(&[0, -lower]),
                false => self.number(1..=4) as i32 + step - 1,
            };
            (lower, self.int(ty, lower + span), lower + span == 0)
        };
        let lower = self.int(ty, lower);
        let step = self.int(ty, step);
        Bounds { lower, upper, step, guard: is_guard.then_some(upper) }
    }

    /// Notes the guard of the loop that the site has just entered, and perhaps relies on it.
    fn enter_turn(&mut self, bounds: &Bounds) {
        if self.has(Feature::Captures) && bounds.guard.is_some() {
            self.scope.frame_mut().guard = bounds.guard;
            if self.sometimes(Feature::Invariants, 4) {
                self.divide_by_guard();
            }
        }
    }

    /// `value` here, which is a copy of it where values may not be captured.
    fn captured(&mut self, value: Value) -> Value {
        if self.has(Feature::Captures) {
            return value;
        }
        let number = value.constant(self).and_then(|it| it.as_int(self));
        self.int(value.ty(self), number.unwrap_or(Int::from(2)))
    }

    /// Ends the block in a loop made of branches, and goes on after it.
    pub(in crate::generate) fn back_edge(&mut self) {
        let counter_type = self.counter_type();
        let types = self.any_types();
        let bounds = self.bounds(counter_type);
        let header = self.sibling(&[&[counter_type], &types[..]].concat());
        let inits = [vec![bounds.lower], self.values(&types)].concat();
        self.add::<cf::BranchOp>((inits, header));
        self.catch_up();
        let arguments = header.arguments(self).to_vec();
        let counter = arguments[0];
        let carried = &arguments[1..];
        let slot =
            |_| if self.sometimes(Feature::DeadSlots, 5) { Slot::Cyclic } else { Slot::Live };
        let slots: Vec<_> = types.iter().map(slot).collect();
        let turn = |site: &mut Self| {
            site.scope.frame_mut().may_branch = true;
            let values = site.body(carried, &types, &slots);
            [vec![site.apply("arith.addi", &[counter, bounds.step], counter_type)], values].concat()
        };
        let exit_types = self.any_types();
        let exit = self.sibling(&exit_types);
        let outer_loop = self.scope.start_loop();
        self.continue_in(header);
        if self.chance(2, 3) {
            let body = self.sibling(&[]);
            let (_, results) = self.way_to(exit);
            let goes_on = self.compare(CmpIPredicate::Slt, counter, bounds.upper);
            self.add::<cf::CondBranchOp>((goes_on, [], results, body, exit));
            self.scope.joins.push(exit);
            self.within(body, |site| {
                site.enter_turn(&bounds);
                let next = turn(site);
                site.add::<cf::BranchOp>((next, header));
            });
            self.scope.joins.pop();
        } else {
            let next = turn(self);
            let (_, results) = self.way_to(exit);
            let is_done = self.compare(CmpIPredicate::Sge, next[0], bounds.upper);
            self.add::<cf::CondBranchOp>((is_done, results, next, exit, header));
        }
        self.scope.end_loop(outer_loop);
        self.rejoin(exit);
    }

    /// A function that calls itself up to three times over, perhaps through another. Its first
    /// argument counts down, and `inputs` follow.
    pub(in crate::generate) fn recursive_function(&mut self, inputs: &[Type]) -> Option<FuncOp> {
        let can_choose = self.dialect("scf").is_some() && self.allows(scf::IfOp::NAME);
        let may_nest = self.has(Feature::Regions)
            && self.has(Feature::Captures)
            && self.generator.max_depth > 0;
        if !(self.table.has_arith && can_choose && may_nest) {
            return None;
        }
        let counter_type = self.counter_type();
        let results = self.any_types();
        let inputs = [&[counter_type], inputs].concat();
        let function = self.declare("f", &inputs, &results);
        self.define(function, |site, arguments| {
            let count = site.with_int("arith.andi", arguments[0], 3);
            site.fill_with(3);
            let zero = site.int(counter_type, 0);
            let goes_on = site.compare(CmpIPredicate::Ne, count, zero);
            let choice = site.add::<scf::IfOp>((&results, goes_on));
            let is_mutual = !site.is_full() && site.chance(1, 3);
            let callee = if is_mutual { site.forwarder(function) } else { function };
            site.scope.depth += 1;
            site.build_block(choice.then_region(site), &[], |site, _| {
                let rest = [vec![site.with_int("arith.subi", count, 1)], site.values(&inputs[1..])];
                site.add::<CallOp>((callee, rest.concat()));
                site.fill_with(2);
                let values = site.outputs(&results);
                site.add::<scf::YieldOp>(values);
            });
            site.build_block(choice.else_region(site), &[], |site, _| {
                let values = site.outputs(&results);
                site.add::<scf::YieldOp>(values);
            });
            site.outputs(&results)
        });
        Some(function)
    }
}

pub(super) fn counted(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let counter_type = site.counter_type();
    let types = site.any_types();
    let mut bounds = site.bounds(counter_type);
    let inits = site.values(&types);
    let is_unsigned = site.chance(1, 8);
    if !is_unsigned && bounds.guard.is_none() && site.chance(1, 6) {
        let (lower, upper) = site.choose(&[(-2, 1), (-5, -3), (-1, 0)]);
        (bounds.lower, bounds.upper) =
            (site.int(counter_type, lower), site.int(counter_type, upper));
    }
    let op = site.add::<scf::ForOp>((bounds.lower, bounds.upper, bounds.step, inits));
    if is_unsigned {
        site.set_property(op, scf::ForOp::IS_UNSIGNED, Unit);
    }
    let slots = site.dead_slots(*op);
    site.build_block(op.body(site), &[&[counter_type], &types[..]].concat(), |site, arguments| {
        site.enter_turn(&bounds);
        let values = site.body(&arguments[1..], &types, &slots);
        site.add::<scf::YieldOp>(values);
    });
}

/// An `scf.while` whose first value counts its turns.
pub(super) fn conditional(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let counter_type = site.counter_type();
    let before = site.any_types();
    let after = if site.chance(1, 3) { site.any_types() } else { before.clone() };
    let bounds = site.bounds(counter_type);
    let inits = [vec![bounds.lower], site.values(&before)].concat();
    let counted = |types: &[Type]| [&[counter_type], types].concat();
    let op = site.add::<scf::WhileOp>((counted(&after), inits));
    let slots = site.dead_slots(*op);
    site.build_block(op.before(site), &counted(&before), |site, arguments| {
        let values = match before == after && site.chance(1, 2) {
            true => arguments[1..].to_vec(),
            false => site.body(&arguments[1..], &after, &slots),
        };
        let upper = site.captured(bounds.upper);
        let mut goes_on = site.compare(CmpIPredicate::Slt, arguments[0], upper);
        if site.sometimes(Feature::ZeroTripLoops, 5) {
            let more = site.value(site.bool_type());
            goes_on = site.apply("arith.andi", &[goes_on, more], site.bool_type());
        }
        site.add::<scf::ConditionOp>((goes_on, [&arguments[..1], &values].concat()));
    });
    site.build_block(op.after(site), &counted(&after), |site, arguments| {
        site.enter_turn(&bounds);
        let values = site.body(&arguments[1..], &before, &slots);
        let step = site.captured(bounds.step);
        let next = site.apply("arith.addi", &[arguments[0], step], counter_type);
        site.add::<scf::YieldOp>([vec![next], values].concat());
    });
}

/// The lower bounds, upper bounds and steps of one or two dimensions.
fn grid(site: &mut Site<'_>) -> [Vec<Value>; 3] {
    let all: Vec<_> = (0..site.number(1..=2)).map(|_| site.bounds(site.index_type())).collect();
    let parts: [fn(&Bounds) -> Value; 3] = [|it| it.lower, |it| it.upper, |it| it.step];
    parts.map(|part| all.iter().map(part).collect())
}

/// An `scf.parallel` whose reductions give the same in any order.
pub(super) fn parallel(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let mut types = site.any_types();
    types.retain(|&ty| SignlessIntegerOrIndex::accepts(site, ty));
    let [lower, upper, steps] = grid(site);
    let inits = site.values(&types);
    let indices = vec![site.index_type(); lower.len()];
    let op = site.add::<scf::ParallelOp>((lower, upper, steps, inits));
    site.dead_slots(*op);
    site.build_block(op.body(site), &indices, |site, _| {
        site.fill();
        let values = site.outputs(&types);
        let reduce = site.add::<scf::ReduceOp>((values, types.len()));
        for (index, &ty) in types.iter().enumerate() {
            site.build_block(reduce.region_at(site, index), &[ty, ty], |site, pair| {
                let name = site.choose(&["arith.addi", "arith.xori", "arith.muli", "arith.maxsi"]);
                let combined = site.apply(name, pair, ty);
                site.add::<scf::ReduceReturnOp>(combined);
            });
        }
    });
}

pub(super) fn forall(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let [lower, upper, steps] = grid(site).map(|values| {
        let bound = |value: Value| {
            let number = value.constant(site).and_then(|it| it.as_int(site)?.to());
            number
                .filter(|_| site.chance(3, 4))
                .map_or(scf::Bound::Dynamic(value), scf::Bound::Static)
        };
        values.into_iter().map(bound).collect::<Vec<_>>()
    });
    let indices = vec![site.index_type(); lower.len()];
    let op = site.add::<scf::ForallOp>((lower, upper, steps, []));
    site.build_block(op.body(site), &indices, |site, _| {
        site.fill();
        site.outputs(&[]);
        let end = site.add::<scf::InParallelOp>(());
        site.append_block(end.body(site), &[]);
    });
}
