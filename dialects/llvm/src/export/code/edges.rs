//! The edges of a function's control flow, as LLVM's phis need them.

use regionir::DominatorTree;
use regionir::prelude::*;

use crate::export::problem::{Outcome, require};
use crate::ops::{IndirectBrOp, InvokeOp, LandingpadOp};

/// An edge into a block that has arguments.
pub(super) struct Incoming<'a> {
    pub(super) source: Block,
    /// The number of the block that splits this edge, if one does.
    pub(super) split: Option<usize>,
    pub(super) operands: Values<'a>,
}

#[derive(Default)]
struct Predecessors<'a> {
    edges: Vec<Incoming<'a>>,
    /// The position in `edges` of the first one from the latest source.
    first_of_latest: usize,
}

/// A phi has one value for each predecessor. So if a terminator passes different operands to one
/// block, the later edges each get a block of their own.
#[derive(Default)]
pub(super) struct Edges<'a> {
    incoming: HandleMap<Block, Predecessors<'a>>,
    /// The terminator and the index of the successor, for each edge that is split.
    splits: HandleSet<(Op, usize)>,
}

impl<'a> Edges<'a> {
    /// The edges of `body`. If there is a problem, `culprit` is its op.
    pub(super) fn of(ir: &'a Ir, body: Region, culprit: &mut Op) -> Outcome<Self> {
        let mut edges = Self::default();
        for source in body.blocks(ir) {
            let has_arguments = |block: Block| !block.arguments(ir).is_empty();
            let Some(op) = source.last_op(ir).filter(|op| op.successors(ir).any(has_arguments))
            else {
                continue;
            };
            *culprit = op;
            let branch =
                op.interface::<dyn Branch>(ir).expect("the op is a branch of this dialect");
            let successors = op.successors(ir).zip(branch.successor_operands(ir)).enumerate();
            for (index, (target, range)) in successors.filter(|(_, (_, range))| !range.is_empty()) {
                let operands = op.operands(ir).slice(range);
                let list = edges.incoming.entry(target).or_default();
                let mut split = None;
                match list.edges.get(list.first_of_latest).filter(|first| first.source == source) {
                    None => list.first_of_latest = list.edges.len(),
                    Some(first) if first.operands.clone().eq(operands.clone()) => {}
                    Some(_) => {
                        // The address decides where it goes, and both edges have the same one.
                        require!(
                            !op.is::<IndirectBrOp>(ir),
                            "it passes one block different operands"
                        );
                        split = Some(edges.splits.index_or_insert((op, index)));
                    }
                }
                list.edges.push(Incoming { source, split, operands });
            }
        }
        Ok(edges)
    }

    pub(super) fn incoming_edges(&self, block: Block) -> &[Incoming<'a>] {
        self.incoming.get(block).map_or(&[], |list| &list.edges)
    }

    /// The number of the block on the edge to the successor at `index`, if the edge is split.
    pub(super) fn split(&self, terminator: Op, index: usize) -> Option<usize> {
        self.splits.index_of((terminator, index))
    }
}

/// Checks the edges into landing pads, and the uses of the results of invokes. If there is a
/// problem, `culprit` is its op.
pub(super) fn check_exceptions(ir: &Ir, body: Region, culprit: &mut Op) -> Outcome {
    const UNWIND: usize = 1;
    let mut tree = None;
    for block in body.blocks(ir) {
        if block.first_op(ir).is_some_and(|op| op.is::<LandingpadOp>(ir)) {
            for (user, index) in block.uses(ir) {
                *culprit = user;
                let unwinds = user.is::<InvokeOp>(ir) && index == UNWIND;
                require!(unwinds, "only the unwind edge of an invoke can lead to a landing pad");
            }
        }
        let Some(invoke) = block.last_op(ir).and_then(|op| op.cast::<InvokeOp>(ir)) else {
            continue;
        };
        let Some(result) = invoke.result(ir).filter(|result| result.is_used(ir)) else { continue };
        let tree = &*tree.get_or_insert_with(|| DominatorTree::new(ir, body));
        let normal = invoke.normal_dest(ir);
        let is_dominated =
            |inner: Block| !tree.is_reachable(inner) || tree.dominates(normal, inner);
        let is_only_way_in =
            normal.predecessors(ir).all(|from| from == block || is_dominated(from));
        for user in result.users(ir) {
            let place = user.parent_block(ir).expect("the user is in the function");
            *culprit = user;
            let is_available = if user == *invoke {
                !invoke.unwind_dest_operands(ir).any(|operand| operand == result)
            } else {
                is_only_way_in && is_dominated(place)
            };
            require!(
                is_available || !tree.is_reachable(place),
                "it uses the result of an invoke on a path where that has unwound"
            );
        }
    }
    Ok(())
}
