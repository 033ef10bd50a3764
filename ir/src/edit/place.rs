//! Putting ops into blocks, and taking them out.

use crate::{Block, Edit, Ir, Op};

/// A position between the ops of a block.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant 1 : i32  %y = arith.constant 2 : i32")?;
/// let block = module.body(&ir);
/// let last = block.last_op(&ir).unwrap();
/// ir.move_op(last, InsertionPoint::Start(block));
/// assert_eq!(block.first_op(&ir), Some(last));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "InsertPoint")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertionPoint {
    /// Just before an op.
    Before(Op),
    /// Just after an op.
    After(Op),
    /// Before all the ops of a block.
    Start(Block),
    /// After all the ops of a block.
    End(Block),
}

impl InsertionPoint {
    /// The block, and the op that follows this point, or `None` at the block's end.
    ///
    /// # Panics
    ///
    /// If this point is before or after a detached op.
    #[track_caller]
    pub fn resolve(self, ir: &Ir) -> (Block, Option<Op>) {
        let (anchor, next) = match self {
            Self::Start(block) => return (block, block.first_op(ir)),
            Self::End(block) => {
                ir.blocks.check(block);
                return (block, None);
            }
            Self::Before(op) => (op, Some(op)),
            Self::After(op) => (op, op.next_op(ir)),
        };
        (anchor.parent_block(ir).expect("the insertion point is beside a detached op"), next)
    }
}

impl Ir {
    /// Moves `op`, with its regions, to the point `to`. The op may be detached or in any block.
    ///
    /// O(1), plus the nesting depth if `op` holds blocks.
    ///
    /// # Panics
    ///
    /// If `to` is inside `op`.
    #[doc(alias = "insert", alias = "moveBefore", alias = "moveAfter")]
    #[track_caller]
    pub fn move_op(&mut self, op: impl Into<Op>, to: InsertionPoint) {
        self.move_untyped(op.into(), to);
    }

    /// The part of `move_op` that is not generic.
    #[track_caller]
    fn move_untyped(&mut self, op: Op, to: InsertionPoint) {
        let (block, next) = to.resolve(self);
        if op.regions(self).any(|region| !region.is_empty(self)) {
            let is_inside =
                block.parent_op(self).is_some_and(|parent| op.is_ancestor_of(self, parent));
            assert!(!is_inside, "'{}' cannot be moved into itself", op.name(self));
        }
        if next != Some(op) {
            self.relink_op(op, block, next);
        }
    }

    /// Moves `op` into `block`, before `next`, or at the end if `next` is `None`. Checks nothing.
    #[inline]
    pub(crate) fn relink_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        let from = self.unlink_op(op);
        self.link_op(op, block, next);
        self.record.note(Edit::OpMoved { op, from });
    }

    /// Takes `op` out of its block. It keeps its operands, results and regions.
    #[doc(alias = "remove")]
    #[track_caller]
    pub fn detach_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if op.parent_block(self).is_some() {
            let from = self.unlink_op(op);
            self.record.note(Edit::OpMoved { op, from });
        }
    }
}
