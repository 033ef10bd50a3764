//! A naive mem2reg, which shares no code with the real one, and the bugs that can be switched on.
//!
//! It gives every block an argument for the variable. It promotes a `memref.alloca` without
//! dimensions in an entry block, if no nested region stores to it.

use std::collections::HashMap;

use regionir::dialects::{arith, memref};
use regionir::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bug {
    /// A block that branches to itself passes on the value that it was entered with.
    StaleValueOnSelfLoop,
    /// A load in a nested region sees the first value that was stored.
    NestedLoadSeesInitialValue,
    /// A block with several predecessors has no argument, and sees the value of the entry block.
    MissingArgumentAtJoin,
}

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    for alloca in root.walk_of::<memref::AllocaOp>(ir).collect::<Vec<_>>() {
        if is_promotable(ir, alloca) {
            promote(ir, alloca, bug);
        }
    }
}

fn is_promotable(ir: &Ir, alloca: memref::AllocaOp) -> bool {
    let variable = alloca.memref(ir);
    let is_plain = |user: Op| match user.cast::<memref::StoreOp>(ir) {
        Some(store) => {
            store.value(ir) != variable && user.parent_region(ir) == alloca.parent_region(ir)
        }
        None => user.is::<memref::LoadOp>(ir),
    };
    variable.ty(ir).shape(ir).is_some_and(<[_]>::is_empty)
        && alloca.parent_block(ir).unwrap().is_entry(ir)
        && variable.users(ir).all(is_plain)
}

fn promote(ir: &mut Ir, alloca: memref::AllocaOp, bug: Option<Bug>) {
    let variable = alloca.memref(ir);
    let ty = variable.ty(ir).element_type(ir).unwrap();
    let loc = alloca.loc(ir);
    let zero = match ty.float_format(ir) {
        Some(_) => ir.float_attr(ty, 0.0),
        None => ir.int_attr(ty, 0),
    };
    let zero = OpBuilder::before(ir, alloca).create::<arith::ConstantOp>(loc, zero).result(ir);

    let blocks: Vec<_> = alloca.parent_region(ir).unwrap().blocks(ir).collect();
    let mut arguments = HashMap::new();
    for &block in &blocks[1..] {
        let is_join = block.predecessors(ir).count() > 1;
        if !(is_join && bug == Some(Bug::MissingArgumentAtJoin)) {
            arguments.insert(block, ir.add_argument(block, loc, ty));
        }
    }

    let mut after_entry = zero;
    let mut initial = None;
    let mut loaded = Vec::new();
    for &block in &blocks {
        let incoming = arguments.get(&block).copied().unwrap_or(after_entry);
        let mut current = incoming;
        let ops = block.ops(ir).flat_map(|op| op.walk(ir));
        let accesses = ops.filter(|op| op.operands(ir).any(|operand| operand == variable));
        for access in accesses.collect::<Vec<_>>() {
            if let Some(store) = access.cast::<memref::StoreOp>(ir) {
                current = store.value(ir);
                if block == blocks[0] {
                    initial.get_or_insert(current);
                }
            } else {
                let is_nested = access.parent_block(ir) != Some(block);
                let is_wrong = is_nested && bug == Some(Bug::NestedLoadSeesInitialValue);
                let seen = if is_wrong { initial.unwrap_or(zero) } else { current };
                loaded.push((access.result_at(ir, 0), seen));
            }
        }
        if block == blocks[0] {
            after_entry = current;
        }

        let terminator = block.last_op(ir).unwrap();
        let successors: Vec<_> = terminator.successors(ir).collect();
        for (index, successor) in successors.into_iter().enumerate() {
            let is_stale = successor == block && bug == Some(Bug::StaleValueOnSelfLoop);
            if arguments.contains_key(&successor) {
                let passed = if is_stale { incoming } else { current };
                ir.add_successor_operands(terminator, index, &[passed]).unwrap();
            }
        }
    }

    // A load may see the result of another load.
    let replacements: HashMap<_, _> = loaded.iter().copied().collect();
    for (result, mut seen) in loaded {
        while let Some(&earlier) = replacements.get(&seen) {
            seen = earlier;
        }
        ir.replace_all_uses(result, seen);
    }
    let accesses: Vec<_> = variable.users(ir).collect();
    ir.erase_ops(accesses);
    ir.erase_op(alloca);
}
