//! The values that may be used at the site, and the blocks that enclose it.
//!
//! The values are kept on one stack. A *position* is an index into that stack.

use std::ops::Range;

use regionir::prelude::*;

/// The state of one function while its body is built.
#[derive(Default)]
pub(super) struct Scope {
    /// The values that dominate the site, oldest first.
    pub values: Vec<Value>,
    /// The values that are meant to stay unused.
    pub hidden: HandleSet<Value>,
    /// The blocks that are being filled, innermost last.
    pub frames: Vec<Frame>,
    /// While loop-invariant ops are being made, the positions of the values that vary in the loop.
    pub loop_variant: Range<usize>,
    /// How many steps are in progress, one inside the other.
    pub depth: usize,
    /// The entry block, if the function may still get more arguments.
    pub extensible_entry: Option<Block>,
    /// How to leave each enclosing region that may have several blocks, innermost last.
    pub exits: Vec<RegionExit>,
    /// The blocks in which the enclosing branches join again, innermost last.
    pub joins: Vec<Block>,
}

/// A block that is being filled.
pub(super) struct Frame {
    pub block: Block,
    /// The last op of the block whose results have been brought into scope.
    pub last_synced: Option<Op>,
    /// The position of the block's first value.
    pub start: usize,
    /// In an isolated region, the position of the first visible value. `None` if all are visible.
    pub first_visible: Option<usize>,
    /// The position of the first value of the innermost loop.
    pub loop_start: Option<usize>,
    /// Whether a step may end the block and continue in another.
    pub may_branch: bool,
    /// A small number that is positive here, but may be zero outside the loop.
    pub guard: Option<Value>,
}

/// How to leave a region.
pub(super) struct RegionExit {
    /// The terminator, without its operands.
    pub terminator: OperationState,
    /// The types of its operands, once they are decided.
    pub types: Option<Vec<Type>>,
}

impl Scope {
    /// The frame of the current block.
    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("a site is in a block")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a site is in a block")
    }

    pub(super) fn is_in_loop(&self) -> bool {
        self.frame().loop_start.is_some()
    }

    /// Marks the values from here on as varying in a loop. Give the result to `end_loop`.
    pub(super) fn start_loop(&mut self) -> Option<usize> {
        let start = self.values.len();
        self.frame_mut().loop_start.replace(start)
    }

    pub(super) fn end_loop(&mut self, outer_loop_start: Option<usize>) {
        self.frame_mut().loop_start = outer_loop_start;
    }

    /// The values before position `end` that may be used, newest first.
    pub(super) fn visible(&self, end: usize) -> impl Iterator<Item = Value> {
        let start = self.frame().first_visible.unwrap_or(0);
        (start..end)
            .rev()
            .filter(|position| !self.loop_variant.contains(position))
            .map(|position| self.values[position])
            .filter(|&value| !self.hidden.contains(value))
    }
}
