//! Loops and recursion that terminate after a few iterations.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::func::{CallOp, FuncOp};
use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use crate::generate::feature::Feature;
use crate::generate::regions::SlotUse;
use crate::generate::site::Site;

/// The bounds of a loop.
struct Bounds {
    lower: Value,
    upper: Value,
    step: Value,
    /// The upper bound, if it may be zero. It is positive whenever the body runs, so the body can
    /// divide by it, but a pass must not hoist that division.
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

    /// Bounds that are never negative, and give up to four iterations.
    fn bounds(&mut self, ty: Type) -> Bounds {
        let step = self.choose(&[1, 1, 1, 2, 3]);
        let is_dynamic = self.chance(1, 2);
        if is_dynamic {
            let mut upper = self.small_number(ty);
            if !self.has(Feature::ZeroTripLoops) {
                upper = self.apply_with_int("arith.ori", upper, 1);
            }
            let lower = self.int(ty, 0);
            return Bounds { lower, upper, step: self.int(ty, step), guard: Some(upper) };
        }

        let start = self.choose(&[0, 0, 1, 5]);
        let end = if self.sometimes(Feature::ZeroTripLoops, 4) {
            self.choose(&[start, 0])
        } else {
            start + self.number(1..=4) as i32 + step - 1
        };
        let upper = self.int(ty, end);
        let lower = self.int(ty, start);
        let guard = if end == 0 { Some(upper) } else { None };
        Bounds { lower, upper, step: self.int(ty, step), guard }
    }

    /// Notes the guard of the loop that the site has just entered, and sometimes divides by it.
    fn enter_loop_body(&mut self, bounds: &Bounds) {
        if self.has(Feature::Captures) && bounds.guard.is_some() {
            self.scope.frame_mut().guard = bounds.guard;
            if self.sometimes(Feature::Invariants, 4) {
                self.divide_by_guard();
            }
        }
    }

    /// `value`, for use in a nested region. If captures are off, a new constant replaces it.
    fn captured(&mut self, value: Value) -> Value {
        if self.has(Feature::Captures) {
            return value;
        }
        let number = value.constant(self).and_then(|attr| attr.as_int(self));
        self.int(value.ty(self), number.unwrap_or(Int::from(2)))
    }

    /// Ends the block in a loop made of branches, and continues after it.
    pub(in crate::generate) fn add_loop_of_branches(&mut self) {
        let counter_type = self.counter_type();
        let types = self.any_types();
        let bounds = self.bounds(counter_type);
        let header = self.new_block(&[&[counter_type], &types[..]].concat());
        let inits = [vec![bounds.lower], self.values(&types)].concat();
        self.add::<cf::BranchOp>((inits, header));
        self.sync_scope();

        let arguments = header.arguments(self).to_vec();
        let counter = arguments[0];
        let carried = &arguments[1..];
        let mut slots = Vec::new();
        for _ in &types {
            let is_dead = self.sometimes(Feature::DeadSlots, 5);
            slots.push(if is_dead { SlotUse::Cyclic } else { SlotUse::Free });
        }
        // Fills the body, and returns the arguments of the header for the next iteration.
        let fill_iteration = |site: &mut Self| {
            site.scope.frame_mut().may_branch = true;
            let values = site.fill_body(carried, &types, &slots);
            let next_counter = site.apply("arith.addi", &[counter, bounds.step], counter_type);
            [vec![next_counter], values].concat()
        };

        let exit_types = self.any_types();
        let exit = self.new_block(&exit_types);
        let outer_loop = self.scope.start_loop();
        self.continue_in(header);

        let tests_first = self.chance(2, 3);
        if tests_first {
            let body = self.new_block(&[]);
            let results = self.arguments_for(exit);
            let continues = self.compare(CmpIPredicate::Slt, counter, bounds.upper);
            self.add::<cf::CondBranchOp>((continues, [], results, body, exit));
            self.scope.joins.push(exit);
            self.within(body, |site| {
                site.enter_loop_body(&bounds);
                let next = fill_iteration(site);
                site.add::<cf::BranchOp>((next, header));
            });
            self.scope.joins.pop();
        } else {
            let next = fill_iteration(self);
            let results = self.arguments_for(exit);
            let is_done = self.compare(CmpIPredicate::Sge, next[0], bounds.upper);
            self.add::<cf::CondBranchOp>((is_done, results, next, exit, header));
        }
        self.scope.end_loop(outer_loop);
        self.continue_in_join(exit);
    }

    /// Whether the settings allow the ops of a `recursive_function`.
    pub(in crate::generate) fn can_make_recursion(&self) -> bool {
        self.table.has_arith
            && self.options.may_add(scf::IfOp::NAME)
            && self.has(Feature::Regions)
            && self.has(Feature::Captures)
            && self.options.max_depth > 0
    }

    /// A function that recurses up to three levels deep, sometimes through another function. Its
    /// first argument counts down, and `inputs` follow.
    pub(in crate::generate) fn recursive_function(&mut self, inputs: &[Type]) -> FuncOp {
        let counter_type = self.counter_type();
        let results = self.any_types();
        let inputs = [&[counter_type], inputs].concat();
        let function = self.declare("f", &inputs, &results);
        self.define(function, |site, arguments| {
            let count = site.apply_with_int("arith.andi", arguments[0], 3);
            site.fill_with(3);
            let zero = site.int(counter_type, 0);
            let continues = site.compare(CmpIPredicate::Ne, count, zero);
            let if_op = site.add::<scf::IfOp>((&results, continues));
            let is_mutual = !site.has_enough_functions() && site.chance(1, 3);
            let callee = if is_mutual { site.forwarding_function(function) } else { function };
            site.scope.depth += 1;
            site.build_block(if_op.then_region(site), &[], |site, _| {
                let mut arguments = vec![site.apply_with_int("arith.subi", count, 1)];
                arguments.extend(site.values(&inputs[1..]));
                site.add::<CallOp>((callee, arguments));
                site.fill_with(2);
                let values = site.outputs(&results);
                site.add::<scf::YieldOp>(values);
            });
            site.build_block(if_op.else_region(site), &[], |site, _| {
                let values = site.outputs(&results);
                site.add::<scf::YieldOp>(values);
            });
            site.outputs(&results)
        });
        function
    }
}

/// Ends the block in one that accumulates into a variable and branches to itself a few times, and
/// continues after it.
pub(super) fn add_self_loop(site: &mut Site<'_>) {
    if !site.may_branch() {
        return;
    }
    let Some(variable) = site.pick_variable(|variable| variable.is_writable) else { return };
    let ty = site.counter_type();
    let zero = site.int(ty, 0);
    let body = site.new_block(&[ty]);
    let exit = site.new_block(&[]);
    site.add::<cf::BranchOp>(([zero], body));
    site.sync_scope();

    let outer_loop = site.scope.start_loop();
    site.continue_in(body);
    let counter = body.argument_at(site, 0);
    let next = site.apply_with_int("arith.addi", counter, 1);
    if let Some(old) = site.load_from(&variable) {
        let new = site.merge(old, next).unwrap_or_else(|| site.value(variable.element));
        site.store_to(&variable, new);
    }
    let count = site.number(2..=3) as u64;
    let count = site.int(ty, count);
    let continues = site.compare(CmpIPredicate::Slt, next, count);
    site.add::<cf::CondBranchOp>((continues, [next], [], body, exit));
    site.scope.end_loop(outer_loop);
    site.continue_in_join(exit);
    site.load_from(&variable);
}

/// Adds an `scf.for`. Its bounds are sometimes negative, or compared as unsigned numbers.
pub(super) fn add_for(site: &mut Site<'_>) {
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
        bounds.lower = site.int(counter_type, lower);
        bounds.upper = site.int(counter_type, upper);
    }
    let op = site.add::<scf::ForOp>((bounds.lower, bounds.upper, bounds.step, inits));
    if is_unsigned {
        site.set_property(op, scf::ForOp::IS_UNSIGNED, Unit);
    }
    let slots = site.choose_dead_slots(*op);
    site.build_block(op.body(site), &[&[counter_type], &types[..]].concat(), |site, arguments| {
        site.enter_loop_body(&bounds);
        let values = site.fill_body(&arguments[1..], &types, &slots);
        site.add::<scf::YieldOp>(values);
    });
}

/// Adds an `scf.while` whose first value counts its iterations.
pub(super) fn add_while(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let counter_type = site.counter_type();
    let before = site.any_types();
    let after = if site.chance(1, 3) { site.any_types() } else { before.clone() };
    let bounds = site.bounds(counter_type);
    let inits = [vec![bounds.lower], site.values(&before)].concat();
    let with_counter = |types: &[Type]| [&[counter_type], types].concat();
    let op = site.add::<scf::WhileOp>((with_counter(&after), inits));
    let slots = site.choose_dead_slots(*op);
    site.build_block(op.before(site), &with_counter(&before), |site, arguments| {
        let mut values = if before == after && site.chance(1, 2) {
            arguments[1..].to_vec()
        } else {
            site.fill_body(&arguments[1..], &after, &slots)
        };
        let upper = site.captured(bounds.upper);
        let mut continues = site.compare(CmpIPredicate::Slt, arguments[0], upper);
        if site.sometimes(Feature::ZeroTripLoops, 5) {
            let more = site.value(site.bool_type());
            continues = site.apply("arith.andi", &[continues, more], site.bool_type());
        }
        if site.by_habit(site.mix.habits.retested) {
            use_condition(site, continues, &mut values);
        }
        site.add::<scf::ConditionOp>((continues, [&arguments[..1], &values].concat()));
    });
    site.build_block(op.after(site), &with_counter(&after), |site, arguments| {
        site.enter_loop_body(&bounds);
        if site.by_habit(site.mix.habits.retested) {
            compare_again(site, arguments, bounds.upper);
        }
        let values = site.fill_body(&arguments[1..], &before, &slots);
        let step = site.captured(bounds.step);
        let next = site.apply("arith.addi", &[arguments[0], step], counter_type);
        site.add::<scf::YieldOp>([vec![next], values].concat());
    });
}

/// Replaces one of the `values` that an `scf.while` forwards if its `condition` holds. The value
/// becomes the condition itself, or a result of an `scf.if`, which mostly tests that condition.
fn use_condition(site: &mut Site<'_>, condition: Value, values: &mut [Value]) {
    let Some(last) = values.len().checked_sub(1) else { return };
    let value = &mut values[site.number(0..=last)];
    let ty = value.ty(site);
    if ty == site.bool_type() {
        *value = condition;
    } else if site.scope.depth < site.options.max_depth
        && site.has(Feature::Captures)
        && site.options.may_add(scf::IfOp::NAME)
    {
        let fill_arm = |site: &mut Site<'_>| {
            site.scope.depth += 1;
            site.fill();
            let output = site.outputs(&[ty])[0];
            site.scope.depth -= 1;
            output
        };
        let tested = if site.chance(3, 4) { condition } else { site.value(site.bool_type()) };
        *value = site.add_if_else(tested, fill_arm, *value);
    }
}

/// Adds a comparison like the condition of an `scf.while`, on one of the `arguments` of its body.
fn compare_again(site: &mut Site<'_>, arguments: &[Value], upper: Value) {
    let upper = site.captured(upper);
    let mut candidates = arguments.to_vec();
    candidates.retain(|argument| argument.ty(site) == upper.ty(site));
    let counter = site.choose(&candidates);
    let any = site.choose(&CmpIPredicate::choices());
    let predicate = site.choose(&[CmpIPredicate::Slt, CmpIPredicate::Sge, any]);
    site.compare(predicate, counter, upper);
}

/// The bounds of a parallel loop, with one item in each list for each dimension.
#[derive(Default)]
struct Grid {
    lower: Vec<Value>,
    upper: Vec<Value>,
    steps: Vec<Value>,
}

/// Bounds for one or two dimensions.
fn any_grid(site: &mut Site<'_>) -> Grid {
    let mut grid = Grid::default();
    for _ in 0..site.number(1..=2) {
        let bounds = site.bounds(site.index_type());
        grid.lower.push(bounds.lower);
        grid.upper.push(bounds.upper);
        grid.steps.push(bounds.step);
    }
    grid
}

/// Adds an `scf.parallel` whose reductions give the same result in any order.
pub(super) fn add_parallel(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let mut types = site.any_types();
    types.retain(|&ty| SignlessIntegerOrIndex::accepts(site, ty));
    let Grid { lower, upper, steps } = any_grid(site);
    let inits = site.values(&types);
    let indices = vec![site.index_type(); lower.len()];
    let op = site.add::<scf::ParallelOp>((lower, upper, steps, inits));
    site.choose_dead_slots(*op);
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

/// Adds an `scf.forall`. If the generator's types include tensors, it may share some. It writes
/// nothing to them, since no standard op can.
pub(super) fn add_forall(site: &mut Site<'_>) {
    if !site.may_loop() {
        return;
    }
    let grid = any_grid(site);
    let lower = forall_bounds(site, &grid.lower);
    let upper = forall_bounds(site, &grid.upper);
    let steps = forall_bounds(site, &grid.steps);
    let indices = vec![site.index_type(); lower.len()];
    let mut types = site.any_types();
    types.retain(|&ty| AnyRankedTensor::accepts(site, ty));
    let outputs = site.values(&types);
    let op = site.add::<scf::ForallOp>((lower, upper, steps, outputs));
    if site.chance(1, 8)
        && let Some(mapping) = thread_mapping(site, indices.len())
    {
        site.set_property(op, scf::ForallOp::MAPPING, mapping);
    }
    site.build_block(op.body(site), &[indices, types].concat(), |site, _| {
        site.fill();
        site.outputs(&[]);
        let end = site.add::<scf::InParallelOp>(());
        site.append_block(end.body(site), &[]);
    });
}

/// A mapping of `rank` dimensions to the threads of a GPU, if the context accepts such attributes.
fn thread_mapping(ctx: &Context, rank: usize) -> Option<Vec<Attr>> {
    let axes = ["x", "y", "z"].iter().take(rank);
    axes.map(|axis| ctx.parse_attr(format!("#gpu.thread<{axis}>")).ok()).collect()
}

/// `values` as bounds of an `scf.forall`. Most of the constants become static bounds.
fn forall_bounds(site: &mut Site<'_>, values: &[Value]) -> Vec<scf::Bound> {
    let mut bounds = Vec::new();
    for &value in values {
        let constant = value.constant(site).and_then(|attr| attr.as_int(site));
        bounds.push(match constant.and_then(|int| int.to()) {
            Some(number) if site.chance(3, 4) => scf::Bound::Static(number),
            _ => scf::Bound::Dynamic(value),
        });
    }
    bounds
}
