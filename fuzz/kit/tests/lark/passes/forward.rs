//! Replacing a load by the value that its variable is known to hold.

use regionir::prelude::*;

use super::variables::{Access, accesses, is_private, may_alias};
use crate::bug::Bug;
use crate::dialect::{ClosureOp, IfOp, LetOp, LoadOp, LoopOp, StoreOp};

/// A variable, and the value that it holds.
#[derive(Clone, Copy)]
struct Fact {
    variable: Value,
    content: Value,
}

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    // Facts may name the result of a load, so the loads are erased only at the end.
    let mut forwarded = Vec::new();
    let mut pending = blocks_with(ir, root, &[]);
    while let Some((block, mut facts)) = pending.pop() {
        for op in block.ops(ir).collect::<Vec<_>>() {
            if let Some(load) = op.cast::<LoadOp>(ir) {
                let variable = load.reference(ir);
                match facts.iter().find(|fact| fact.variable == variable) {
                    Some(fact) => forwarded.push((load, fact.content)),
                    None => facts.push(Fact { variable, content: load.value(ir) }),
                }
                continue;
            }

            let before = facts.clone();
            forget_written(ir, op, &mut facts, bug);
            let starts_once =
                op.is::<IfOp>(ir) || (op.is::<LoopOp>(ir) && bug == Some(Bug::BackEdgeForgotten));
            let inherited = if op.is::<ClosureOp>(ir) {
                &[][..]
            } else if starts_once {
                &before
            } else {
                &facts
            };
            pending.extend(blocks_with(ir, op, inherited));

            if let Some(new) = op.cast::<LetOp>(ir) {
                facts.push(Fact { variable: new.reference(ir), content: new.initial(ir) });
            } else if let Some(store) = op.cast::<StoreOp>(ir) {
                facts.push(Fact { variable: store.reference(ir), content: store.value(ir) });
            }
        }
    }

    let mut replacements = HandleMap::new();
    for &(load, content) in &forwarded {
        replacements.insert(load.value(ir), content);
    }
    for &(load, mut content) in &forwarded {
        while let Some(&earlier) = replacements.get(content) {
            content = earlier;
        }
        ir.replace_op(load, content);
    }
}

/// The blocks directly in `op`, each with the facts that hold at its start.
fn blocks_with(ir: &Ir, op: Op, facts: &[Fact]) -> Vec<(Block, Vec<Fact>)> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    blocks.map(|block| (block, facts.to_vec())).collect()
}

fn forget_written(ir: &Ir, op: Op, facts: &mut Vec<Fact>, bug: Option<Bug>) {
    for access in accesses(ir, op) {
        match access {
            Access::Store(written) => {
                facts.retain(|fact| !may_alias(ir, fact.variable, written, bug));
            }
            Access::Unknown => facts.retain(|fact| is_private(ir, fact.variable, bug)),
            Access::Load(_) | Access::Exit => {}
        }
    }
}
