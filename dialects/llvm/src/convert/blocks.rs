//! Adding control flow in the middle of a block.

use regionir::prelude::*;

use super::lowering::Lowering;
use crate::{AddOp, ICmpPredicate};

impl Lowering<'_> {
    /// The parent of the op that is being lowered, if the op's region must stay one block.
    pub(super) fn single_block_parent(&self) -> Option<Op> {
        self.op.parent_region(self)?.only_block(self)?;
        self.op.parent_op(self).filter(|parent| parent.interface::<dyn Function>(self).is_none())
    }

    /// Splits the block before the op that is being lowered. Returns the second half, which has no
    /// arguments, and leaves the insertion point at the end of the first half.
    pub(super) fn split(&mut self) -> Result<Block> {
        if let Some(parent) = self.single_block_parent() {
            let advice = match parent.dialect_name(self) {
                "scf" => "run 'convert-scf-to-cf' first",
                _ => "lower that op first",
            };
            let parent = parent.name(self);
            return Err(self.error(format_args!("it needs branches inside a '{parent}': {advice}")));
        }
        let op = self.op;
        let block = op.parent_block(self).expect("a pattern runs on an op in a block");
        if !block.arguments(self).is_empty() {
            let tail = self.b.split_block(InsertionPoint::Before(op));
            self.b.set_insertion_point_to_end(block);
            return Ok(tail);
        }

        // Ops are lowered in order, so moving the first half moves each op once, however many
        // splits a block needs.
        let head = self.b.create_block(self.loc, &[]);
        self.b.move_block(head, BlockPosition::Before(block));
        self.b.replace_block_uses(block, head);
        while let Some(first) = block.first_op(self).filter(|&first| first != op) {
            self.b.move_op(first, InsertionPoint::End(head));
        }
        self.b.set_insertion_point_to_end(head);
        Ok(block)
    }

    pub(super) fn current_block(&self) -> Block {
        self.insertion_point().expect("a lowering has an insertion point").resolve(self).0
    }

    /// Adds a block after `previous`.
    pub(super) fn block_after(&mut self, previous: Block, arguments: &[Type]) -> Block {
        let block = self.b.create_block(self.loc, arguments);
        self.b.move_block(block, BlockPosition::After(previous));
        block
    }

    /// Ends the current block with a loop that runs `body` for each number from 0 up to `count`.
    /// The loop carries `state`. The insertion point moves to a new block after the loop.
    pub(super) fn counted_loop(
        &mut self,
        count: Value,
        state: &[Value],
        mut body: impl FnMut(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) {
        let initial = [&[self.integer(count.ty(self), 0)], state].concat();
        let types: Vec<Type> = initial.iter().map(|value| value.ty(self)).collect();
        let header = self.block_after(self.current_block(), &types);
        let first = self.block_after(header, &[]);
        let exit = self.block_after(first, &[]);
        self.br(header, &initial);

        let arguments = header.arguments(self).to_vec();
        let counter = arguments[0];
        self.b.set_insertion_point_to_end(header);
        let continues = self.icmp(ICmpPredicate::Slt, counter, count);
        self.cond_br(continues, (first, &[]), (exit, &[]));

        self.b.set_insertion_point_to_end(first);
        let mut next = body(self, counter, &arguments[1..]);
        next.insert(0, self.with_constant::<AddOp>(counter, 1));
        self.br(header, &next);
        self.b.set_insertion_point_to_end(exit);
    }
}
