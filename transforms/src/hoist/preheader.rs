//! Where the ops that leave a natural loop go.

use regionir_builder::OpBuilder;
use regionir_ir::{Block, BlockPosition, Ir, Op, OperationState, Traits, Type, Value};

use crate::analysis::{NaturalLoop, NaturalLoops};

/// A branch whose edges may be redirected to a new block, which then jumps to the old successor.
/// Hoisting needs it to give a natural loop a preheader.
///
/// ```
/// use regionir::dialects::cf;
/// use regionir::prelude::*;
/// use regionir::transforms::hoist::SplitEdge;
///
/// /// Goes to either block.
/// #[op("toy.flip", no_effects, terminator, implements(SplitEdge))]
/// pub struct FlipOp { heads: Successor, tails: Successor }
///
/// impl SplitEdge for FlipOp {
///     fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
///         OperationState::of::<cf::BranchOp>(ir, self.loc(ir), (values, destination))
///     }
/// }
/// ```
pub trait SplitEdge {
    /// An unconditional branch that passes `values` to the arguments of `destination`.
    fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState;
}

/// The place for the ops that leave a natural loop.
pub(super) enum Preheader {
    /// Before this terminator, which always enters the loop and is the only way in.
    Existing(Op),
    /// In a block that is yet to be made.
    Missing {
        header: Block,
        /// Each branch that enters the loop, with the index of its successor.
        entries: Vec<(Op, usize)>,
    },
    /// Before the terminator of the header's immediate dominator, which might bypass the loop.
    Dominator(Op),
}

impl Preheader {
    /// The best place for the ops that leave `natural`, if there is one.
    pub(super) fn of(ir: &Ir, loops: &NaturalLoops, natural: NaturalLoop<'_>) -> Option<Self> {
        let header = natural.header();
        let enters = |block| loops.position(block).is_some() && !natural.contains(block);
        let entries: Vec<(Op, usize)> = header
            .uses(ir)
            .filter(|(branch, _)| branch.parent_block(ir).is_some_and(enters))
            .collect();
        if let [(branch, _)] = entries[..]
            && branch.successors(ir).len() == 1
            && branch.results(ir).is_empty()
            && branch.has(ir, Traits::NO_EFFECTS)
        {
            return Some(Self::Existing(branch));
        }
        if entries.iter().all(|(branch, _)| branch.interface::<dyn SplitEdge>(ir).is_some()) {
            return Some(Self::Missing { header, entries });
        }

        // A dominator in another loop might run more often than the header does.
        let dominator = loops.dominators().parent(header)?;
        let is_in_other_loop = loops.innermost(dominator).is_some_and(|own| !own.contains(header));
        let terminator = dominator.last_op(ir)?;
        (!is_in_other_loop && terminator.results(ir).is_empty())
            .then_some(Self::Dominator(terminator))
    }

    /// The op before which hoisted ops go. It makes the preheader if that is missing.
    pub(super) fn terminator(&mut self, ir: &mut Ir) -> Op {
        let (header, entries) = match self {
            Self::Existing(terminator) | Self::Dominator(terminator) => return *terminator,
            Self::Missing { header, entries } => (*header, entries),
        };
        let (first_branch, _) = entries[0];
        let types: Vec<Type> = header.arguments(ir).types(ir).collect();
        let block = ir.create_block(first_branch.loc(ir), &types);
        ir.move_block(block, BlockPosition::Before(header));
        let splitter = first_branch.interface::<dyn SplitEdge>(ir).expect("`of` checked it");
        let state = splitter.jump(ir, header, &block.arguments(ir).to_vec());
        let mut b = OpBuilder::new(ir);
        b.set_insertion_point_to_end(block);
        let jump = b.create_op(&state);
        for &(branch, index) in entries.iter() {
            ir.set_successor(branch, index, block);
        }
        *self = Self::Existing(jump);
        jump
    }
}
