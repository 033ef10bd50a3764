//! Steps on branches and blocks.

use regionir::prelude::*;
use regionir::transforms::simplify;
use regionir::{Arity, DominatorTree, OpName, OpSchema, Presence};

use super::plan::Plan;
use super::replacement::{Preference, Replacements};
use super::traversal::{blocks_of, dialects_starting_at, ops_backward, values_of};
use crate::Program;

/// Each branch, with the index of each of its successors.
fn edges(program: &Program) -> impl Iterator<Item = (Op, usize)> {
    let successors = |op: Op| (0..op.successors(&program.ir).len()).map(move |index| (op, index));
    ops_backward(program).flat_map(successors)
}

fn non_entry_blocks(Program { ir, module }: &Program) -> impl Iterator<Item = Block> {
    module.walk(ir).flat_map(|op| blocks_of(ir, op)).filter(|block| !block.is_entry(ir))
}

/// The values that `branch` passes to its successor `index`. If the op does not implement
/// [`Branch`], any values of the right types are taken.
fn passed_values(program: &mut Program, branch: Op, index: usize) -> Option<Vec<Value>> {
    let ir = &mut program.ir;
    if let Some(interface) = branch.interface::<dyn Branch>(ir) {
        let range = interface.successor_operands(ir).get(index)?.clone();
        return Some(branch.operands(ir).slice(range).to_vec());
    }
    let mut replacements = Replacements::new(program.module, Preference::DEFAULT);
    let operands = branch.operands(ir).to_vec();
    let types: Vec<Type> = branch.successor_at(ir, index).arguments(ir).types(ir).collect();
    types.into_iter().map(|ty| replacements.find(ir, branch, ty, &operands)).collect()
}

/// The name of an unconditional branch, of the dialect of `branch` if that has one.
fn jump_name(ir: &Ir, branch: Op) -> Option<OpName> {
    let is_jump = |schema: &&OpSchema| {
        matches!(schema.successors, [only] if only.arity == Arity::One)
            && matches!(schema.operands, [only] if only.arity == Arity::Variadic)
            && schema.results.is_empty()
            && schema.regions.is_empty()
            && !schema.properties.iter().any(|field| matches!(field.presence, Presence::Required))
    };
    let schema = dialects_starting_at(ir, branch).flat_map(Dialect::ops).find(is_jump)?;
    Some(ir.op_name(schema.name))
}

fn unreachable_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    let tree = DominatorTree::new(ir, region);
    region.blocks(ir).filter(|&block| !tree.is_reachable(block)).collect()
}

/// Erases `branch`, calls `terminate` to give its block a new end, and erases the blocks that have
/// become unreachable. Returns whether the branch could be erased.
///
/// If the region already had unreachable blocks, no block is erased. Those blocks might matter to
/// the bug, and might use values of the newly unreachable blocks.
fn erase_branch(ir: &mut Ir, branch: Op, terminate: impl FnOnce(&mut Ir, Block)) -> bool {
    let Some(block) = branch.parent_block(ir) else { return false };
    let Some(region) = block.parent_region(ir) else { return false };
    if branch.is_used(ir) {
        return false;
    }
    let was_all_reachable = unreachable_blocks(ir, region).is_empty();
    ir.erase_op(branch);
    terminate(ir, block);
    if was_all_reachable {
        ir.erase_blocks(unreachable_blocks(ir, region));
    }
    true
}

fn replace_branch(ir: &mut Ir, branch: Op, terminator: &OperationState) -> bool {
    erase_branch(ir, branch, |ir, block| {
        OpBuilder::at_end(ir, block).create_op(terminator);
    })
}

/// Replaces a conditional branch by a jump to one of its successors.
pub(super) fn make_jumps(program: &Program) -> Plan {
    let targets = edges(program).filter(|(branch, _)| branch.successors(&program.ir).len() > 1);
    Plan::one_by_one(targets, |program, (branch, index)| {
        let Some(values) = passed_values(program, branch, index) else { return false };
        let ir = &mut program.ir;
        let Some(name) = jump_name(ir, branch) else { return false };
        let mut jump = OperationState::new(name, branch.loc(ir));
        jump.add_operands(values).add_successors([branch.successor_at(ir, index)]);
        replace_branch(ir, branch, &jump)
    })
}

/// Merges a block into its only predecessor.
pub(super) fn merge(program: &Program) -> Plan {
    let ir = &program.ir;
    let targets = edges(program).filter(|&(branch, index)| {
        let successor = branch.successor_at(ir, index);
        branch.parent_block(ir) != Some(successor)
            && successor.uses(ir).all(|(user, _)| user == branch)
    });
    Plan::one_by_one(targets, |program, (branch, index)| {
        let Some(values) = passed_values(program, branch, index) else { return false };
        let ir = &mut program.ir;
        let successor = branch.successor_at(ir, index);
        // Do not merge a block that is passed its own values, which unreachable code allows.
        if values.iter().any(|value| value.parent_block(ir) == Some(successor)) {
            return false;
        }
        erase_branch(ir, branch, |ir, block| ir.merge_blocks(block, successor, &values))
    })
}

/// Replaces a branch by an exit from its region. Each kind of terminator in the region is tried.
pub(super) fn exit_early(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut kind_counts = HandleMap::new();
    let mut targets = Vec::new();
    for op in ops_backward(program).filter(|op| op.successors(ir).len() > 0) {
        let Some(region) = op.parent_region(ir) else { continue };
        let count = *kind_counts.get_or_insert_with(region, || kinds_of_exit(ir, region).len());
        for kind in 0..count.max(1) {
            targets.extend([(op, kind, Preference::DEFAULT), (op, kind, Preference::Near(0))]);
        }
    }
    Plan::one_by_one(targets, |program, (branch, kind, preference)| {
        let Some(exit) = exit_in_place_of(program, branch, kind, preference) else { return false };
        replace_branch(&mut program.ir, branch, &exit)
    })
}

/// The first exit of `region` with each name.
fn kinds_of_exit(ir: &Ir, region: Region) -> Vec<Op> {
    let mut names = HandleSet::new();
    region.exits(ir).filter(|exit| names.insert(exit.op_name(ir))).collect()
}

/// A terminator that leaves the region of `branch`. It is a copy of the exit with the index `kind`
/// in [`kinds_of_exit`], with operands that are available at `branch`. If the region has no such
/// exit, it has no operands.
fn exit_in_place_of(
    Program { ir, module }: &mut Program,
    branch: Op,
    kind: usize,
    preference: Preference,
) -> Option<OperationState> {
    let region = branch.parent_region(ir)?;
    let Some(&exit) = kinds_of_exit(ir, region).get(kind) else {
        return Some(OperationState::new(exit_name(ir, region)?, branch.loc(ir)));
    };
    let mut state = OperationState::like(ir, exit);
    let mut replacements = Replacements::new(*module, preference);
    for old in exit.operands(ir).to_vec() {
        let related: Vec<Value> = [old].into_iter().chain(branch.operands(ir)).collect();
        state.add_operands([replacements.find(ir, branch, old.ty(ir), &related)?]);
    }
    Some(state)
}

/// The name of a terminator whose declared parent is the op that has `region`.
fn exit_name(ir: &Ir, region: Region) -> Option<OpName> {
    let parent = region.parent_op(ir)?.name(ir);
    let is_exit = |schema: &&OpSchema| {
        schema.traits.contains(Traits::TERMINATOR) && schema.parents.contains(&parent)
    };
    ir.dialects().flat_map(Dialect::ops).find(is_exit).map(|schema| ir.op_name(schema.name))
}

/// Erases a block that only jumps to another, and sends its predecessors straight there.
pub(super) fn bypass(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut targets = Vec::new();
    for block in non_entry_blocks(program) {
        if let Some(jump) = block.first_op(ir)
            && jump.successors(ir).len() == 1
            && jump.successor_at(ir, 0) != block
            && values_of(ir, block).all(|value| value.users(ir).all(|user| user == jump))
        {
            targets.push((block, jump));
        }
    }
    Plan::one_by_one(targets, |program, (block, jump)| bypass_block(program, block, jump))
}

fn bypass_block(program: &mut Program, block: Block, jump: Op) -> bool {
    let Some(forwarded) = passed_values(program, jump, 0) else { return false };
    let ir = &mut program.ir;
    // Give up if the predecessors would need a different number of operands, or if `passed_values`
    // has added constants to the block.
    if forwarded.len() != block.arguments(ir).len() || block.first_op(ir) != Some(jump) {
        return false;
    }

    for (branch, index) in block.uses(ir).collect::<Vec<_>>() {
        let Some(interface) = branch.interface::<dyn Branch>(ir) else { return false };
        let Some(range) = interface.successor_operands(ir).get(index).cloned() else {
            return false;
        };
        let incoming = branch.operands(ir).slice(range.clone()).to_vec();
        for (position, mut value) in range.zip(forwarded.iter().copied()) {
            if value.parent_block(ir) == Some(block) {
                let Some(&source) = incoming.get(value.index(ir)) else { return false };
                value = source;
            }
            ir.set_operand(branch, position, value);
        }
        ir.set_successor(branch, index, jump.successor_at(ir, 0));
    }
    erase_block(ir, block)
}

/// Erases all the unreachable blocks, or one block that nothing branches to.
pub(super) fn drop_unreachable(program: &Program) -> Plan {
    #[derive(Clone, Copy)]
    enum Target {
        All,
        One(Block),
    }

    let unused = non_entry_blocks(program).filter(|block| !block.is_used(&program.ir));
    let targets = [Target::All].into_iter().chain(unused.map(Target::One));
    Plan::one_by_one(targets, |Program { ir, module }, target| match target {
        Target::All => simplify::erase_unreachable_blocks(ir, *module),
        Target::One(block) => erase_block(ir, block),
    })
}

/// Erases `block` if no other block uses its values. Returns whether it did.
fn erase_block(ir: &mut Ir, block: Block) -> bool {
    let inside: HandleSet<Op> = block.walk(ir).collect();
    if values_of(ir, block).any(|value| value.users(ir).any(|user| !inside.contains(user))) {
        return false;
    }
    ir.erase_block(block);
    true
}
