//! Transforms with one mistake each. Those that take `O` work on the ops of that kind alone.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use regionir::dialects::{arith, func, scf};
use regionir::prelude::*;
use regionir::transforms::slots::Slots;
use regionir::transforms::{hoist, outline};

use crate::bare;

fn all<O: DeclaredOp>(ir: &Ir, root: Op) -> Vec<O> {
    root.walk_post_order(ir).filter_map(|op| op.cast(ir)).collect()
}

/// Removes a slot whose result is unused, though the next iteration reads it.
pub(super) fn prune_live_slot<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    for op in all::<O>(ir, root) {
        let op: Op = op.into();
        let Some(result) = op.results(ir).find(|result| !result.is_used(ir)) else { continue };
        let from_end = op.results(ir).len() - 1 - result.index(ir);
        let init = op.operands(ir).nth_back(from_end).unwrap();
        let argument = op.region_at(ir, 0).arguments(ir).nth_back(from_end).unwrap();
        ir.replace_all_uses(argument, init);
        let slots = Slots::of(ir, op);
        let slot = slots.get(result);
        slots.remove(ir, slot, &[]).unwrap();
    }
}

/// Replaces the result of a loop by the invariant value that it yields, as if it had at least one
/// iteration.
pub(super) fn forget_zero_trips<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    for op in all::<O>(ir, root) {
        let op: Op = op.into();
        let body = op.region_at(ir, 0);
        let yielded = body.exits(ir).next().unwrap().operands(ir);
        for (result, value) in op.results(ir).zip(yielded).collect::<Vec<_>>() {
            if value.parent_region(ir) != Some(body) {
                ir.replace_all_uses(result, value);
            }
        }
    }
}

/// Hoists every op without effects, even one that is not speculatable.
pub(super) fn hoist_unspeculatable<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    hoist::invariant_ops_if(ir, root, |ir, op| {
        op.is_effect_free(ir) && (op.is::<O>(ir) || op.is_speculatable(ir))
    });
}

/// Hoists a read without checking whether the loop writes.
pub(super) fn hoist_read(ir: &mut Ir, root: Op) {
    hoist::invariant_ops_if(ir, root, |ir, op| op.is::<bare::ReadOp>(ir));
}

/// Outlines the regions of `scf.if`, but looks for captures only among their own ops.
pub(super) fn miss_nested_capture(ir: &mut Ir, root: Op) {
    let mut symbols = SymbolTable::new(ir, root);
    for op in all::<scf::IfOp>(ir, root) {
        let region = op.then_region(ir);
        let loc = op.loc(ir);
        let used = region.ops(ir).flat_map(|op| op.operands(ir));
        let captured: HandleSet<_> =
            used.filter(|value| value.parent_region(ir) != Some(region)).collect();
        let inputs: Vec<_> = captured.iter().map(|value| value.ty(ir)).collect();
        let results: Vec<_> = op.result_types(ir).collect();
        let name = symbols.unique_name(ir, "outlined");

        let mut b = OpBuilder::new(ir);
        let ty = b.function_type(&inputs, &results);
        let function = b.create::<func::FuncOp>(loc, (SymbolName(name), ty));
        let body = function.body(&b);
        let block = region.entry(&b).unwrap();
        b.take_body(body, region);
        let exit = block.terminator(&b).unwrap();
        let returned = exit.operands(&b).to_vec();
        b.erase_op(exit);
        b.set_insertion_point_to_end(block);
        b.create::<func::ReturnOp>(loc, returned);
        for (value, ty) in captured.iter().zip(inputs) {
            let argument = b.add_argument(block, loc, ty);
            b.replace_uses_if(value, argument, |ir, operand| {
                operand.op.ancestor_in(ir, body).is_some()
            });
        }
        b.build_block(region, loc, &[], |b, _| {
            let call =
                b.create::<func::CallOp>(loc, (results, FlatSymbolRef(name), captured.to_vec()));
            b.create::<scf::YieldOp>(loc, call.results(b).to_vec());
        });
        symbols.insert(ir, function, None);
    }
}

/// Outlines regions, and passes two arguments in the wrong order.
pub(super) fn swap_outlined_arguments<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    let mut tables = SymbolTables::new();
    for op in all::<O>(ir, root) {
        let region = op.into().region_at(ir, 0);
        // Outlining refuses a region whose stack allocation might escape.
        let Ok((_, call)) = outline::region(ir, region, "outlined", &func::Outlining, &mut tables)
        else {
            continue;
        };
        let mut arguments = call.operands(ir).to_vec();
        if let [first, second, ..] = &mut arguments[..]
            && first.ty(ir) == second.ty(ir)
        {
            std::mem::swap(first, second);
            ir.set_operands(call, &arguments);
        }
    }
}

/// Merges the ops of a block that have the same `key`.
fn merge_by<O: DeclaredOp, K: std::hash::Hash + Eq>(ir: &mut Ir, root: Op, key: fn(&Ir, Op) -> K) {
    let mut seen = HashMap::new();
    for op in all::<O>(ir, root) {
        let op: Op = op.into();
        let first = *seen.entry((op.parent_block(ir), key(ir, op))).or_insert(op);
        if first != op {
            ir.replace_op(op, first);
        }
    }
}

/// Merges ops with equal operands, whatever their attributes, and whatever is between them.
pub(super) fn merge_by_operands<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    merge_by::<O, _>(ir, root, |ir, op| op.operands(ir).to_vec());
}

/// Moves a constant operand last, though the op does not commute.
pub(super) fn commute_subtraction(ir: &mut Ir, root: Op) {
    for op in all::<arith::SubIOp>(ir, root) {
        if op.lhs(ir).constant(ir).is_some() {
            ir.set_operands(op, &[op.rhs(ir), op.lhs(ir)]);
        }
    }
}

/// Makes unordered comparisons ordered, as if there were no NaN.
pub(super) fn forget_nan(ir: &mut Ir, root: Op) {
    use arith::CmpFPredicate::*;
    let pairs =
        [(Ueq, Oeq), (Ugt, Ogt), (Uge, Oge), (Ult, Olt), (Ule, Ole), (Une, One), (Uno, False)];
    for op in all::<arith::CmpFOp>(ir, root) {
        if let Some(&(_, ordered)) =
            pairs.iter().find(|&&(unordered, _)| unordered == op.predicate(ir))
        {
            ir.set_property(op, arith::CmpFOp::PREDICATE, ordered);
        }
    }
}

/// Propagates the constant that one predecessor passes, without meeting it with the others.
pub(super) fn trust_one_predecessor(ir: &mut Ir, root: Op) {
    for op in all::<regionir::dialects::cf::BranchOp>(ir, root) {
        let target = op.target(ir);
        let passed = op.operands(ir).to_vec();
        for (index, value) in passed.into_iter().enumerate() {
            let Some(constant) = value.defined_by::<arith::ConstantOp>(ir) else { continue };
            let copy = OpBuilder::at_start(ir, target).clone_op(constant);
            ir.replace_all_uses(target.argument_at(ir, index), copy.result_at(ir, 0));
        }
    }
}

/// Erases a call whose results are unused, without checking what the callee does.
pub(super) fn erase_unused_call(ir: &mut Ir, root: Op) {
    let unused: Vec<_> =
        all::<func::CallOp>(ir, root).into_iter().filter(|call| !call.is_used(ir)).collect();
    ir.erase_ops(unused.into_iter().map(Op::from));
}

/// Erases a loop that has no results, without checking what its body does.
pub(super) fn erase_loop_without_results(ir: &mut Ir, root: Op) {
    for op in all::<bare::TimesOp>(ir, root) {
        ir.erase_op(op);
    }
}

/// Sinks an op with effects into the branch that follows it.
pub(super) fn sink_write(ir: &mut Ir, root: Op) {
    for op in all::<bare::WriteOp>(ir, root) {
        if let Some(next) = op.next_op(ir).and_then(|next| next.cast::<bare::EitherOp>(ir)) {
            ir.move_op(op, InsertionPoint::Start(next.first(ir).entry(ir).unwrap()));
        }
    }
}

/// Erases an op when its first result is unused.
pub(super) fn erase_half_used_op(ir: &mut Ir, root: Op) {
    for op in all::<arith::MulSIExtendedOp>(ir, root) {
        if !op.low(ir).is_used(ir) {
            ir.erase_op(op);
        }
    }
}

/// Numbers the functions that it makes from a counter that outlives the run.
pub(super) fn name_from_global_counter(ir: &mut Ir, root: Op) {
    static COUNTER: AtomicUsize = AtomicUsize::new(0);
    let mut tables = SymbolTables::new();
    for op in all::<scf::IfOp>(ir, root) {
        let name = format!("branch{}", COUNTER.fetch_add(1, Ordering::Relaxed));
        outline::region(ir, op.then_region(ir), name, &func::Outlining, &mut tables).unwrap();
    }
}

/// Assumes that a float equals itself, which NaN does not.
pub(super) fn fold_self_comparison(ir: &mut Ir, root: Op) {
    use arith::CmpFPredicate::{Oeq, Oge, Ole, Ord};
    for op in all::<arith::CmpFOp>(ir, root) {
        if op.lhs(ir) == op.rhs(ir) && [Oeq, Oge, Ole, Ord].contains(&op.predicate(ir)) {
            let mut b = OpBuilder::before(ir, op);
            let yes = b.create::<arith::ConstantOp>(op.loc(&b), b.bool_attr(true));
            b.replace_op(op, yes);
        }
    }
}

/// Erases an unused op without effects, though it might not terminate.
pub(super) fn assume_it_ends<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    for op in all::<O>(ir, root) {
        let op: Op = op.into();
        if !op.is_used(ir) && op.is_effect_free(ir) {
            ir.erase_op(op);
        }
    }
}

/// Sinks a loop without effects to its only user, though it might not terminate.
pub(super) fn sink_loop(ir: &mut Ir, root: Op) {
    for op in all::<scf::WhileOp>(ir, root) {
        let users: Vec<_> = op.results(ir).flat_map(|result| result.users(ir)).collect();
        if let [user] = users[..]
            && user.parent_op(ir).is_some_and(|parent| parent.is::<scf::IfOp>(ir))
            && op.is_effect_free(ir)
        {
            ir.move_op(op, InsertionPoint::Before(user));
        }
    }
}

/// Erases an unused call of an effect-free function that might not terminate. The function is
/// recursive if `IS_RECURSIVE`, and otherwise has a loop.
pub(super) fn erase_call_without_effects<const IS_RECURSIVE: bool>(ir: &mut Ir, root: Op) {
    let symbols = SymbolTable::new(ir, root);
    let callee = |op: Op| {
        let FlatSymbolRef(name) = op.cast::<func::CallOp>(ir)?.callee(ir);
        symbols.get(ir, name)
    };
    let is_removable = |call: &Op| {
        let Some(function) = callee(*call) else { return false };
        if function.is_ancestor_of(ir, *call) {
            return false;
        }
        let body = function.region_at(ir, 0);
        let mut others = body.walk(ir).filter(|&op| callee(op) != Some(function));
        !call.is_used(ir)
            && !body.is_empty(ir)
            && body.walk(ir).any(|op| callee(op).is_some()) == IS_RECURSIVE
            && others.all(|op| op.own_effects(ir).is_some_and(|effects| effects.is_empty()))
    };
    let calls: Vec<Op> = root.walk(ir).filter(is_removable).collect();
    ir.erase_ops(calls);
}

/// Hoists a conditional or a loop whose regions are pure, though it may branch on poison.
pub(super) fn hoist_branch<O: DeclaredOp>(ir: &mut Ir, root: Op) {
    hoist::invariant_ops_if(ir, root, |ir, op| {
        let mut inside = op.walk(ir).skip(usize::from(op.is::<O>(ir)));
        inside.all(|inner| inner.has(ir, Traits::PURE))
    });
}

/// Merges the conditions of two nested `if`s, though the outer condition guards the inner one.
pub(super) fn join_conditions(ir: &mut Ir, root: Op) {
    let fallbacks = |ir: &Ir, op: scf::IfOp| {
        op.else_region(ir).ops(ir).next().map(|exit| exit.operands(ir).to_vec())
    };
    for outer in all::<scf::IfOp>(ir, root) {
        let [inner, exit] = outer.then_region(ir).ops(ir).collect::<Vec<_>>()[..] else { continue };
        let Some(inner) = inner.cast::<scf::IfOp>(ir) else { continue };
        let else_only_yields = |op: scf::IfOp| op.else_region(ir).ops(ir).count() == 1;
        if else_only_yields(outer)
            && else_only_yields(inner)
            && exit.operands(ir).eq(inner.results(ir))
            && fallbacks(ir, outer) == fallbacks(ir, inner)
        {
            let conditions = (outer.condition(ir), inner.condition(ir));
            let mut b = OpBuilder::before(ir, outer);
            let both = b.create::<arith::AndIOp>(outer.loc(&b), conditions).result(&b);
            b.set_operand(outer, 0, both);
        }
    }
}
