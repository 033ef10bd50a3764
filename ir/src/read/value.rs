//! Reading values and their uses.

use crate::storage::handles::ArenaHandle;
use crate::storage::uses::NO_USE;
use crate::storage::{IS_ARGUMENT, ValueData};
use crate::{Block, DeclaredOp, Ir, Loc, Op, Region, Type, Value};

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
/// Edits do not update it: after an earlier operand is removed, it refers to another operand.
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

    /// The op or block that defines this value.
    #[inline]
    #[track_caller]
    pub fn definition(self, ir: &Ir) -> Definition {
        ir.values[self].definition()
    }

    /// The op that this value is a result of.
    #[doc(alias = "getDefiningOp")]
    #[track_caller]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        if let Definition::Result(op) = self.definition(ir) { Some(op) } else { None }
    }

    /// The op that this value is a result of, if that is an `O`.
    #[doc(alias = "getDefiningOp")]
    #[track_caller]
    pub fn defined_by<O: DeclaredOp>(self, ir: &Ir) -> Option<O> {
        self.defining_op(ir)?.cast(ir)
    }

    /// This value's position among the results of its op, or the arguments of its block.
    #[doc(alias = "getResultNumber", alias = "getArgNumber")]
    #[inline]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        (ir.values[self].position & !IS_ARGUMENT) as usize
    }

    /// The block that this value is defined in, unless its op is detached.
    #[doc(alias = "getParentBlock")]
    #[track_caller]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        match self.definition(ir) {
            Definition::Result(op) => op.parent_block(ir),
            Definition::Argument(block) => Some(block),
        }
    }

    /// The region that this value is defined in.
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The location of this value's op, or its own if it is an argument.
    #[track_caller]
    pub fn loc(self, ir: &Ir) -> Loc {
        match self.definition(ir) {
            Definition::Result(op) => op.loc(ir),
            Definition::Argument(block) => {
                ir.loc_lists[ir.blocks[block].argument_locs][self.index(ir)]
            }
        }
    }

    /// This value's uses, newest first.
    #[doc(alias = "getUses")]
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> Uses<'_> {
        Uses { users: self.users(ir) }
    }

    /// The op of each use, newest first. An op that uses this value twice appears twice.
    #[doc(alias = "getUsers")]
    #[inline]
    #[track_caller]
    pub fn users(self, ir: &Ir) -> Users<'_> {
        Users { ir, position: ir.values[self].first_use }
    }

    /// Whether anything uses this value.
    #[doc(alias = "use_empty")]
    #[inline]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        ir.values[self].first_use != NO_USE
    }

    /// Whether this value has exactly one use.
    #[track_caller]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.users(ir).take(2).count() == 1
    }
}

/// The uses of a value, newest first.
#[derive(Clone, Debug)]
pub struct Uses<'a> {
    users: Users<'a>,
}

/// The op of each use of a value, newest first.
#[derive(Clone, Debug)]
pub struct Users<'a> {
    ir: &'a Ir,
    /// The position of the next use in the pool of operands.
    position: u32,
}

impl Iterator for Users<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let link = self.ir.operands.links.items().get(self.position as usize)?;
        self.position = link.next;
        Some(link.owner)
    }
}

impl Iterator for Uses<'_> {
    type Item = Use;

    #[inline]
    fn next(&mut self) -> Option<Use> {
        let position = self.users.position;
        let op = self.users.next()?;
        let operands = self.users.ir.ops[op].operands;
        Some(Use { op, index: (position - operands.start) as usize })
    }
}
