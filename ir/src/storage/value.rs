//! Reading values and their uses.

use std::ops::{Bound, RangeBounds};
use std::{fmt, slice};

use super::handles::ArenaHandle;
use super::uses::{Link, NO_USE};
use super::{IS_ARGUMENT, ValueData};
use crate::{Block, Ir, Loc, Op, Region, Type, Users, Uses, Value};

/// What defines a value.
#[doc(alias = "BlockArgument")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// The value is a result of this op.
    Result(Op),
    /// The value is an argument of this block.
    Argument(Block),
}

/// A place where a value is used: an op, and a position among its operands.
///
/// It is not kept up to date: removing an earlier operand shifts what it means.
#[doc(alias = "OpOperand")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The op that uses the value.
    pub op: Op,
    /// The operand's position.
    pub index: usize,
}

impl Use {
    /// The value that is used.
    #[inline]
    #[track_caller]
    pub fn value(self, ir: &Ir) -> Value {
        self.op.operand_at(ir, self.index)
    }
}

impl ValueData {
    #[inline]
    pub(crate) fn definition(&self) -> Definition {
        if self.position & IS_ARGUMENT == 0 {
            Definition::Result(Op::from_raw(self.owner))
        } else {
            Definition::Argument(Block::from_raw(self.owner))
        }
    }
}

impl Value {
    /// The type.
    #[doc(alias = "getType")]
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.values[self].ty
    }

    /// The op or block that defines it.
    #[inline]
    #[track_caller]
    pub fn definition(self, ir: &Ir) -> Definition {
        ir.values[self].definition()
    }

    /// The op that it is a result of.
    #[doc(alias = "getDefiningOp")]
    #[inline]
    #[track_caller]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        if let Definition::Result(op) = self.definition(ir) { Some(op) } else { None }
    }

    /// The op that it is a result of, if that is an `O`.
    #[doc(alias = "getDefiningOp")]
    #[inline]
    #[track_caller]
    pub fn defined_by<O: crate::DeclaredOp>(self, ir: &Ir) -> Option<O> {
        self.defining_op(ir)?.cast(ir)
    }

    /// Its position among the results of its op, or the arguments of its block.
    #[doc(alias = "getResultNumber", alias = "getArgNumber")]
    #[inline]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        (ir.values[self].position & !IS_ARGUMENT) as usize
    }

    /// The block that it is defined in, unless its op is detached.
    #[doc(alias = "getParentBlock")]
    #[inline]
    #[track_caller]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        match self.definition(ir) {
            Definition::Result(op) => op.parent_block(ir),
            Definition::Argument(block) => Some(block),
        }
    }

    /// The region that it is defined in.
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The location of its op, or its own if it is an argument.
    #[track_caller]
    pub fn loc(self, ir: &Ir) -> Loc {
        match self.definition(ir) {
            Definition::Result(op) => op.loc(ir),
            Definition::Argument(block) => {
                ir.loc_lists[ir.blocks[block].argument_locs][self.index(ir)]
            }
        }
    }

    /// Its uses, newest first.
    #[doc(alias = "getUses")]
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> Uses<'_> {
        Uses(self.users(ir))
    }

    /// The op of each use, newest first. An op that uses it twice comes twice.
    #[doc(alias = "getUsers")]
    #[inline]
    #[track_caller]
    pub fn users(self, ir: &Ir) -> Users<'_> {
        Users { ir, position: ir.values[self].first_use }
    }

    /// Whether anything uses it.
    #[doc(alias = "use_empty")]
    #[inline]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        ir.values[self].first_use != NO_USE
    }

    /// Whether it has exactly one use.
    #[inline]
    #[track_caller]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.users(ir).take(2).count() == 1
    }
}

/// Some operands, results or block arguments: an iterator that can also be indexed and sliced.
#[doc(alias = "ValueRange")]
#[derive(Clone)]
pub struct Values<'a>(Source<'a>);

#[derive(Clone)]
enum Source<'a> {
    Listed(slice::Iter<'a, Value>),
    Used(slice::Iter<'a, Link<Value>>),
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn used(links: &'a [Link<Value>]) -> Self {
        Self(Source::Used(links.iter()))
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.clone().nth(index)
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Those whose positions are in `range`, which may reach past the end.
    #[inline]
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let range = clamp(range, self.len());
        Self(match &self.0 {
            Source::Listed(values) => Source::Listed(values.as_slice()[range].iter()),
            Source::Used(links) => Source::Used(links.as_slice()[range].iter()),
        })
    }

    /// The type of each.
    #[inline]
    pub fn types(
        self,
        ir: &'a Ir,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.map(|value| value.ty(ir))
    }

    /// A copy, which does not borrow the `Ir`.
    pub fn to_vec(&self) -> Vec<Value> {
        self.clone().collect()
    }
}

/// The part of `range` that lies below `len`.
#[inline]
pub(crate) fn clamp(range: impl RangeBounds<usize>, len: usize) -> std::ops::Range<usize> {
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1).min(len),
        Bound::Excluded(&end) => end.min(len),
        Bound::Unbounded => len,
    };
    let start = match range.start_bound() {
        Bound::Included(&start) => start.min(end),
        Bound::Excluded(&before) => before.saturating_add(1).min(end),
        Bound::Unbounded => 0,
    };
    start..end
}

impl<'a> From<&'a [Value]> for Values<'a> {
    #[inline]
    fn from(values: &'a [Value]) -> Self {
        Self(Source::Listed(values.iter()))
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Value> {
        match &mut self.0 {
            Source::Listed(values) => values.nth(n).copied(),
            Source::Used(links) => links.nth(n).map(|link| link.target),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            Source::Listed(values) => values.size_hint(),
            Source::Used(links) => links.size_hint(),
        }
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        match &mut self.0 {
            Source::Listed(values) => values.next_back().copied(),
            Source::Used(links) => links.next_back().map(|link| link.target),
        }
    }
}

impl ExactSizeIterator for Values<'_> {}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
