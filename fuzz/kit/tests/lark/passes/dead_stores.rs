//! Erasing the stores whose value nothing reads.

use regionir::prelude::*;

use super::variables::{Access, accesses, is_private, may_alias, unaliased_definition};
use crate::bug::Bug;
use crate::dialect::{IfOp, LoadOp, LoopOp, StoreOp, ancestors};

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    let regions = root.walk(ir).flat_map(|op| op.regions(ir));
    let blocks = regions.flat_map(|region| region.blocks(ir));
    let overwritten: Vec<Op> =
        blocks.flat_map(|block| overwritten_stores(ir, block, bug)).collect();
    ir.erase_ops(overwritten);

    let stores = root.walk_of::<StoreOp>(ir);
    let unread: Vec<_> = stores.filter(|&store| is_after_last_load(ir, store, bug)).collect();
    ir.erase_ops(unread.into_iter().map(Op::from));
}

/// The stores of `block` that a later one overwrites before anything reads the variable.
fn overwritten_stores(ir: &Ir, block: Block, bug: Option<Bug>) -> Vec<Op> {
    let mut dead = Vec::new();
    let mut written_later = Vec::new();
    for op in block.ops(ir).rev() {
        if let Some(store) = op.cast::<StoreOp>(ir) {
            if written_later.contains(&store.reference(ir)) {
                dead.push(op);
            } else {
                written_later.push(store.reference(ir));
            }
            continue;
        }
        for access in accesses(ir, op) {
            match access {
                Access::Load(read) => written_later.retain(|&own| !may_alias(ir, own, read, None)),
                Access::Unknown => written_later.retain(|&own| is_private(ir, own, None)),
                Access::Exit if bug != Some(Bug::StoreDeadAcrossExit) => written_later.clear(),
                Access::Exit | Access::Store(_) => {}
            }
        }
    }
    dead
}

/// Whether `store` writes a private variable that is never loaded again.
fn is_after_last_load(ir: &Ir, store: StoreOp, bug: Option<Bug>) -> bool {
    let variable = store.reference(ir);
    let Some(definition) = unaliased_definition(ir, variable) else { return false };
    let Some(scope) = definition.parent_block(ir) else { return false };
    let in_scope = || scope.ops(ir).flat_map(|op| op.walk(ir));
    let uses = |op: &Op| op.operands(ir).any(|operand| operand == variable);
    if !is_private(ir, variable, None)
        || in_scope().filter(uses).count() < variable.users(ir).count()
    {
        return false;
    }

    let runs_once = |parent: Op| {
        parent.is::<IfOp>(ir)
            || (parent.is::<LoopOp>(ir) && bug == Some(Bug::LastStoreInLoopErased))
    };
    let mut between =
        ancestors(ir, *store).take_while(|&parent| Some(parent) != scope.parent_op(ir));
    let mut later_users = in_scope().skip_while(|&op| op != *store).filter(uses);
    between.all(runs_once) && !later_users.any(|user| user.is::<LoadOp>(ir))
}
