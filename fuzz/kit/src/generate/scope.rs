//! The values that may be used at the site, and the blocks that enclose it.
//!
//! The values are kept on one stack. A *position* is an index into that stack.

use std::ops::Range;

use regionir::prelude::*;

use super::table::Recipe;

/// The state of one function while its body is built.
#[derive(Default)]
pub(super) struct Scope {
    /// The values that dominate the site, oldest first.
    pub values: Vec<Value>,
    /// The values that are meant to stay unused.
    pub hidden: HandleSet<Value>,
    /// The variables, by their addresses. Some may have gone out of scope.
    pub variables: HandleMap<Value, Variable>,
    /// The roots of the variables that have been freed.
    pub freed: HandleSet<Value>,
    /// The roots of the variables that must not be freed, since they have untracked aliases.
    pub pinned: HandleSet<Value>,
    /// The blocks that are being filled, innermost last.
    pub frames: Vec<Frame>,
    /// While loop-invariant ops are being made, the positions of the values that vary in the loop.
    pub loop_variant: Range<usize>,
    /// How many steps are in progress, one inside the other.
    pub depth: usize,
    /// The recipe of the innermost of those steps.
    pub recipe: Option<Recipe>,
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

/// Memory that the generator may access.
#[derive(Clone)]
pub(super) struct Variable {
    pub address: Value,
    /// The address that `address` is a view of, or else `address` itself.
    pub root: Value,
    pub element: Type,
    /// The sizes that a memref has at run time. It is `None` for a variable of another dialect.
    pub shape: Option<Vec<i64>>,
    /// Whether it is a memref that may have other uses than loads and stores at constant indices.
    pub is_exposed: bool,
    /// Whether it is a memref whose type has a static shape and no layout.
    pub is_contiguous: bool,
    pub is_writable: bool,
    pub may_be_freed: bool,
}

impl Variable {
    pub(super) fn new(address: Value, element: Type, shape: Option<Vec<i64>>) -> Self {
        Self {
            address,
            root: address,
            element,
            shape,
            is_exposed: false,
            is_contiguous: false,
            is_writable: true,
            may_be_freed: false,
        }
    }

    pub(super) fn sizes(&self) -> &[i64] {
        self.shape.as_deref().unwrap_or_default()
    }

    /// The number of elements.
    pub(super) fn count(&self) -> i64 {
        self.sizes().iter().product()
    }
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
        self.available(end).filter(|&value| !self.hidden.contains(value))
    }

    /// Whether `value` is the address of memory that has been freed.
    pub(super) fn is_dangling(&self, value: Value) -> bool {
        self.variables.get(value).is_some_and(|variable| self.freed.contains(variable.root))
    }

    /// Like `visible`, but with the hidden values.
    pub(super) fn available(&self, end: usize) -> impl Iterator<Item = Value> {
        let start = self.frame().first_visible.unwrap_or(0);
        (start..end)
            .rev()
            .filter(|position| !self.loop_variant.contains(position))
            .map(|position| self.values[position])
    }
}
