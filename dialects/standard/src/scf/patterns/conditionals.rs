//! Patterns on `scf.if` and `scf.index_switch`. The *arms* of an `scf.if` are its two regions.

use regionir::OpBuilder;
use regionir_ir::{BlockPosition, Ir, Op, Region, Value};
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::region_flow::{inline_certain_path, simplify_values};

use crate::arith;
use crate::arith::conditions::{negated_operand, substitute_condition, users_among};
use crate::scf::bodies::{does_nothing, move_body, only_op, terminator, yielded};
use crate::scf::poison::is_never_poison;
use crate::scf::{IfOp, IndexSwitchOp, YieldOp};

impl Canonicalize for IfOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        inline_certain_path(b, *self)
            || invert_negated_condition(b, *self)
            || propagate_condition(b, *self)
            || simplify_values(b, *self)
            || combine_adjacent_ifs(b, *self)
            || trivial_if_to_select(b, *self)
            || combine_nested_ifs(b, *self)
            || remove_empty_else(b, *self)
    }
}

impl Canonicalize for IndexSwitchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        inline_certain_path(b, *self) || simplify_values(b, *self)
    }
}

fn arms(ir: &Ir, op: IfOp) -> [Region; 2] {
    [op.then_region(ir), op.else_region(ir)]
}

/// `if not c { x } else { y }` becomes `if c { y } else { x }`.
fn invert_negated_condition(b: &mut OpBuilder<'_>, op: IfOp) -> bool {
    let Some(condition) = negated_operand(b, op.condition(b)) else { return false };
    let [then_region, else_region] = arms(b, op);
    let Some(then_block) = then_region.entry(b) else { return false };
    let Some(else_block) = else_region.entry(b) else { return false };

    b.set_operand(op, 0, condition);
    b.move_block(then_block, BlockPosition::End(else_region));
    b.move_block(else_block, BlockPosition::End(then_region));
    true
}

/// Replaces the condition with `true` in the `then` arm, and with `false` in the `else` arm.
fn propagate_condition(b: &mut OpBuilder<'_>, op: IfOp) -> bool {
    let condition = op.condition(b);
    if condition.has_one_use(b) {
        return false;
    }
    for (arm, value) in [(op.then_region(b), true), (op.else_region(b), false)] {
        let is_in_arm = |user: Op| user.ancestor_in(b, arm).is_some();
        let users = users_among(b, condition, arm.walk(b), is_in_arm);
        if substitute_condition(b, &users, condition, value) {
            return true;
        }
    }
    false
}

/// A result for which both arms yield values from outside becomes an `arith.select`.
fn trivial_if_to_select(b: &mut OpBuilder<'_>, op: IfOp) -> bool {
    let [then_region, else_region] = arms(b, op);
    let pairs = yielded(b, then_region).into_iter().zip(yielded(b, else_region));
    let mut changed = false;
    for (index, (if_true, if_false)) in pairs.enumerate() {
        let result = op.result_at(b, index);
        let are_from_outside = if_true.parent_region(b) != Some(then_region)
            && if_false.parent_region(b) != Some(else_region);
        if are_from_outside && result.is_used(b) && arith::is_registered(b) {
            let operands = (op.condition(b), if_true, if_false);
            let selected = b.create::<arith::SelectOp>(op.loc(b), operands).result(b);
            b.replace_all_uses(result, selected);
            changed = true;
        }
    }
    changed
}

/// Removes the block of an `else` that does nothing and yields nothing.
fn remove_empty_else(b: &mut OpBuilder<'_>, op: IfOp) -> bool {
    let region = op.else_region(b);
    if !op.results(b).is_empty() || region.is_empty(b) || !does_nothing(b, region) {
        return false;
    }
    b.clear_region(region);
    true
}

/// The inner `if`, if it is the only op in `outer` and the results are the same whichever of the
/// two conditions is false.
fn combinable_inner_if(ir: &Ir, outer: IfOp) -> Option<IfOp> {
    let [then_region, else_region] = arms(ir, outer);
    let inner = only_op(ir, then_region)?.cast::<IfOp>(ir)?;
    if !does_nothing(ir, else_region) || !does_nothing(ir, inner.else_region(ir)) {
        return None;
    }

    let inner_else_values = yielded(ir, inner.else_region(ir));
    let agrees = |(then_value, else_value): (Value, Value)| {
        then_value.defining_op(ir) == Some(*inner)
            && inner_else_values[then_value.index(ir)] == else_value
    };
    let all_agree = yielded(ir, then_region).into_iter().zip(yielded(ir, else_region)).all(agrees);
    all_agree.then_some(inner)
}

/// `if c { if d { x } }` becomes `if c and d { x }`.
fn combine_nested_ifs(b: &mut OpBuilder<'_>, outer: IfOp) -> bool {
    let Some(inner) = combinable_inner_if(b, outer) else { return false };
    if !arith::is_registered(b) {
        return false;
    }

    let first = outer.condition(b);
    let second = inner.condition(b);
    let both = if is_never_poison(b, second, *inner) {
        b.create::<arith::AndIOp>(outer.loc(b), (first, second)).result(b)
    } else {
        // Use `select`: the second condition might be poison when the first is false, and `andi`
        // would propagate that poison.
        b.create::<arith::SelectOp>(outer.loc(b), (first, second, first)).result(b)
    };
    b.set_operand(outer, 0, both);

    let body = inner.then_region(b);
    let values = yielded(b, body);
    move_body(b, body, *inner);
    b.replace_op(inner, values);
    true
}

/// The `if` just after `op`, if it tests the same condition or its negation. Also returns that
/// `if`'s arms, swapped if its condition is the negation.
fn next_combinable_if(ir: &Ir, op: IfOp) -> Option<(IfOp, [Region; 2])> {
    let next = op.next_op(ir)?.cast::<IfOp>(ir)?;
    let condition = op.condition(ir);
    let next_condition = next.condition(ir);
    let [then_region, else_region] = arms(ir, next);
    if condition == next_condition {
        return Some((next, [then_region, else_region]));
    }

    let is_opposite = negated_operand(ir, condition) == Some(next_condition)
        || negated_operand(ir, next_condition) == Some(condition);
    is_opposite.then_some((next, [else_region, then_region]))
}

/// A run of `if`s on one condition becomes one. All are merged into the first, so no op moves twice.
fn combine_adjacent_ifs(b: &mut OpBuilder<'_>, op: IfOp) -> bool {
    // Skip graph regions: the first `if` may use a result of the second, so merging would form a
    // cycle.
    if op.parent_region(b).is_none_or(|region| region.is_graph(b)) {
        return false;
    }
    let mut first = op;
    while let Some(previous) = first.prev_op(b).and_then(|previous| previous.cast::<IfOp>(b))
        && next_combinable_if(b, previous).is_some()
    {
        first = previous;
    }
    if next_combinable_if(b, first).is_none() {
        return false;
    }

    let else_region = first.else_region(b);
    if else_region.is_empty(b) {
        let loc = first.loc(b);
        b.build_block(else_region, loc, &[], |b, _| b.create::<YieldOp>(loc, ()));
    }
    let first_arms = arms(b, first);
    let yields = first_arms.map(|arm| terminator(b, arm).expect("a valid arm has a terminator"));
    let mut yielded_values = first_arms.map(|arm| yielded(b, arm));

    while let Some((next, next_arms)) = next_combinable_if(b, first) {
        for ((arm, values), yield_op) in next_arms.into_iter().zip(&mut yielded_values).zip(yields)
        {
            replace_results_within(b, arm, *first, values);
            values.extend(yielded(b, arm));
            move_body(b, arm, yield_op);
        }
        let types: Vec<_> = next.result_types(b).collect();
        let results: Vec<_> = types.into_iter().map(|ty| b.add_result(first, ty)).collect();
        b.replace_op(next, results);
    }
    for (yield_op, values) in yields.into_iter().zip(yielded_values) {
        b.set_operands(yield_op, &values);
    }
    true
}

/// Makes the ops within `region` use `values` in place of the results of `op`.
fn replace_results_within(ir: &mut Ir, region: Region, op: Op, values: &[Value]) {
    for user in region.walk(ir).collect::<Vec<_>>() {
        for index in 0..user.operands(ir).len() {
            let operand = user.operand_at(ir, index);
            if operand.defining_op(ir) == Some(op) {
                ir.set_operand(user, index, values[operand.index(ir)]);
            }
        }
    }
}
