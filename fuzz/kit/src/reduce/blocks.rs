//! Steps on branches and blocks.

use regionir::prelude::*;
use regionir::transforms::simplify;
use regionir::{Arity, DominatorTree, OpName, OpSchema, Presence};

use super::plan::{Plan, blocks_of, ops_backward, values_of};
use super::stand_in::{Choice, StandIns};
use crate::Program;

/// Each branch, with the index of each of its successors.
fn edges(program: &Program) -> impl Iterator<Item = (Op, usize)> {
    let successors = |op: Op| (0..op.successors(&program.ir).len()).map(move |index| (op, index));
    ops_backward(program).flat_map(successors)
}

/// The blocks that are not the entry of their region.
fn later_blocks(Program { ir, module }: &Program) -> impl Iterator<Item = Block> {
    module.walk(ir).flat_map(|op| blocks_of(ir, op)).filter(|block| !block.is_entry(ir))
}

/// What `branch` gives the arguments of a successor. Where it does not say, there are stand-ins.
fn passed(program: &mut Program, branch: Op, index: usize) -> Option<Vec<Value>> {
    let ir = &mut program.ir;
    if let Some(interface) = branch.interface::<dyn Branch>(ir) {
        let range = interface.successor_operands(ir).get(index)?.clone();
        return Some(branch.operands(ir).slice(range).to_vec());
    }
    let mut stand_ins = StandIns::new(program.module, Choice::Related(0));
    let operands = branch.operands(ir).to_vec();
    let types: Vec<Type> = branch.successor_at(ir, index).arguments(ir).types(ir).collect();
    types.into_iter().map(|ty| stand_ins.find(ir, branch, ty, &operands)).collect()
}

/// An op that only passes values to one block, of the dialect of `branch` if that has one.
fn jump_name(ir: &Ir, branch: Op) -> Option<OpName> {
    let is_jump = |schema: &&OpSchema| {
        matches!(schema.successors, [only] if only.arity == Arity::One)
            && matches!(schema.operands, [only] if only.arity == Arity::Variadic)
            && schema.results.len() + schema.regions.len() == 0
            && !schema.properties.iter().any(|it| matches!(it.presence, Presence::Required))
    };
    let dialects = branch.op_name(ir).dialect(ir).into_iter().chain(ir.dialects());
    dialects.flat_map(Dialect::ops).find(is_jump).map(|schema| ir.op_name(schema.name))
}

fn unreachable_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    let tree = DominatorTree::new(ir, region);
    region.blocks(ir).filter(|&block| !tree.is_reachable(block)).collect()
}

/// Erases `branch`, has `mend` end its block anew, and erases the blocks that this cuts off. They
/// stay if others were unreachable already, since those may matter, and may use them.
fn cut(ir: &mut Ir, branch: Op, mend: impl FnOnce(&mut Ir, Block)) -> Option<()> {
    let block = branch.parent_block(ir).filter(|_| !branch.is_used(ir))?;
    let region = block.parent_region(ir)?;
    let was_connected = unreachable_blocks(ir, region).is_empty();
    ir.erase_op(branch);
    mend(ir, block);
    if was_connected {
        ir.erase_blocks(unreachable_blocks(ir, region));
    }
    Some(())
}

fn replace_branch(ir: &mut Ir, branch: Op, state: &OperationState) -> Option<()> {
    cut(ir, branch, |ir, block| {
        let terminator = ir.create_op(state);
        ir.move_op(terminator, InsertionPoint::End(block));
    })
}

/// Makes a branch always go one way.
pub(super) fn jump(program: &Program) -> Plan {
    let choices = edges(program).filter(|(op, _)| op.successors(&program.ir).len() > 1);
    Plan::one_by_one(choices, |program, (branch, index)| {
        let values = passed(program, branch, index)?;
        let ir = &mut program.ir;
        let mut state = OperationState::new(jump_name(ir, branch)?, branch.loc(ir));
        state.add_operands(values).add_successors([branch.successor_at(ir, index)]);
        replace_branch(ir, branch, &state)
    })
}

/// Puts a block in place of the only branch to it.
pub(super) fn merge(program: &Program) -> Plan {
    let ir = &program.ir;
    let only_ways = edges(program).filter(|&(branch, index)| {
        let target = branch.successor_at(ir, index);
        branch.parent_block(ir) != Some(target) && target.uses(ir).all(|(user, _)| user == branch)
    });
    Plan::one_by_one(only_ways, |program, (branch, index)| {
        let values = passed(program, branch, index)?;
        let ir = &mut program.ir;
        let target = branch.successor_at(ir, index);
        // In unreachable code, a block may be passed its own values.
        if values.iter().any(|value| value.parent_block(ir) == Some(target)) {
            return None;
        }
        cut(ir, branch, |ir, block| ir.merge_blocks(block, target, &values))
    })
}

/// A terminator that is declared to belong in the op round `region`.
fn exit_name(ir: &Ir, region: Region) -> Option<OpName> {
    let parent = region.parent_op(ir)?.name(ir);
    let is_exit = |schema: &&OpSchema| {
        schema.traits.contains(Traits::TERMINATOR) && schema.parents.contains(&parent)
    };
    ir.dialects().flat_map(Dialect::ops).find(is_exit).map(|schema| ir.op_name(schema.name))
}

/// Puts a copy of an exit of its region in place of a branch, or a bare exit if there is none.
pub(super) fn leave(program: &Program) -> Plan {
    let ir = &program.ir;
    let branches = ops_backward(program).filter(|op| op.successors(ir).len() > 0);
    let sites = branches.flat_map(|op| [Choice::Related(0), Choice::Near(0)].map(|it| (op, it)));
    Plan::one_by_one(sites, |Program { ir, module }, (branch, choice)| {
        let region = branch.parent_region(ir)?;
        let Some(exit) = region.exits(ir).next() else {
            let state = OperationState::new(exit_name(ir, region)?, branch.loc(ir));
            return replace_branch(ir, branch, &state);
        };
        let mut state = OperationState::like(ir, exit);
        let mut stand_ins = StandIns::new(*module, choice);
        for old in exit.operands(ir).to_vec() {
            let related: Vec<Value> = [old].into_iter().chain(branch.operands(ir)).collect();
            state.add_operands([stand_ins.find(ir, branch, old.ty(ir), &related)?]);
        }
        replace_branch(ir, branch, &state)
    })
}

/// Sends the branches to a block that only jumps on straight to where it goes.
pub(super) fn bypass(program: &Program) -> Plan {
    let ir = &program.ir;
    let sites = later_blocks(program).filter_map(|block| {
        let jump = block.first_op(ir).filter(|op| op.successors(ir).len() == 1)?;
        let is_private = values_of(ir, block).all(|it| it.users(ir).all(|user| user == jump));
        (is_private && jump.successor_at(ir, 0) != block).then_some((block, jump))
    });
    Plan::one_by_one(sites, |program, (block, jump)| {
        let forwarded = passed(program, jump, 0)?;
        let ir = &mut program.ir;
        if forwarded.len() != block.arguments(ir).len() || block.first_op(ir) != Some(jump) {
            return None;
        }
        for (branch, index) in block.uses(ir).collect::<Vec<_>>() {
            let ranges = branch.interface::<dyn Branch>(ir)?.successor_operands(ir);
            let range = ranges.get(index)?.clone();
            let given = branch.operands(ir).slice(range.clone()).to_vec();
            for (position, &value) in range.zip(&forwarded) {
                let is_argument = value.parent_block(ir) == Some(block);
                let value = if is_argument { *given.get(value.index(ir))? } else { value };
                ir.set_operand(branch, position, value);
            }
            ir.set_successor(branch, index, jump.successor_at(ir, 0));
        }
        erase_block(ir, block)
    })
}

/// Erases all the unreachable blocks, or one that nothing branches to.
pub(super) fn drop_unreachable(program: &Program) -> Plan {
    let orphans = later_blocks(program).filter(|block| !block.is_used(&program.ir));
    Plan::one_by_one([None].into_iter().chain(orphans.map(Some)), |program, block| match block {
        Some(block) => erase_block(&mut program.ir, block),
        None => simplify::erase_unreachable_blocks(&mut program.ir, program.module).then_some(()),
    })
}

/// Gives up if another block uses its values.
fn erase_block(ir: &mut Ir, block: Block) -> Option<()> {
    let inside: HandleSet<Op> = block.walk(ir).collect();
    let is_private = values_of(ir, block).all(|it| it.users(ir).all(|user| inside.contains(user)));
    is_private.then(|| ir.erase_block(block))
}
