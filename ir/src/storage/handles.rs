//! The handles of ops, regions, blocks and values.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

/// A slotmap key whose version is mixed with the salt of its `Ir`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RawHandle {
    pub(crate) slot: u32,
    pub(crate) version: NonZeroU32,
}

/// The handle that stands for each region that a thread must not read. No arena has it.
pub(crate) const HIDDEN: RawHandle = RawHandle { slot: u32::MAX, version: NonZeroU32::MIN };

thread_local! {
    /// Set by a read of a [`HIDDEN`] region. The read also unwinds, but a pass might catch that.
    pub(crate) static HAS_READ_HIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// A handle that can be the key of an arena.
pub(crate) trait ArenaHandle: Copy + Eq {
    /// The handle's name in panic messages.
    const NOUN: &'static str;
    fn from_raw(raw: RawHandle) -> Self;
    fn raw(self) -> RawHandle;
}

macro_rules! handle {
    ($(#[$meta:meta])* $name:ident, $noun:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name(RawHandle);

        impl ArenaHandle for $name {
            const NOUN: &'static str = $noun;

            #[inline]
            fn from_raw(raw: RawHandle) -> Self {
                Self(raw)
            }

            #[inline]
            fn raw(self) -> RawHandle {
                self.0
            }
        }

        // Neither `Hash` nor `Debug` shows the version, whose salt differs from run to run.
        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.write_u32(self.0.slot);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0.slot)
            }
        }
    };
}

handle! {
    /// An operation: it uses values, defines results, and may hold regions.
    ///
    /// Read an op through its methods, and edit it through the [`Ir`](crate::Ir). Both panic if the
    /// op was erased.
    ///
    /// ```
    /// use regionir::dialects::{self, arith};
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("%x = arith.constant 2 : i32  %y = arith.addi %x, %x : i32")?;
    /// let op = module.body(&ir).last_op(&ir).unwrap();
    /// assert_eq!(op.name(&ir), "arith.addi");
    /// assert_eq!(op.operands(&ir).len(), 2);
    /// assert_eq!(op.parent_of::<ModuleOp>(&ir), Some(module));
    ///
    /// // A typed handle names the parts, and derefs to `Op`.
    /// let add = op.cast::<arith::AddIOp>(&ir).unwrap();
    /// assert_eq!(add.rhs(&ir), add.operand_at(&ir, 1));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[doc(alias = "Operation")]
    Op, "op"
}
handle! {
    /// A list of blocks, held by an op.
    ///
    /// ```
    /// use regionir::dialects;
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("func.func @f(%x: i32) { cf.br ^end  ^end: return }")?;
    /// let function = module.body(&ir).first_op(&ir).unwrap();
    /// let body = function.region_at(&ir, 0);
    /// assert_eq!(body.parent_op(&ir), Some(function));
    /// assert_eq!(body.blocks(&ir).count(), 2);
    /// assert_eq!(body.arguments(&ir).len(), 1);
    /// assert_eq!(body.exits(&ir).map(|op| op.name(&ir)).collect::<Vec<_>>(), ["func.return"]);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    Region, "region"
}
handle! {
    /// A list of ops, with arguments, held by a region.
    ///
    /// ```
    /// use regionir::dialects::{self, cf};
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("func.func @f(%x: i8) { cf.br ^end(%x : i8)  ^end(%y: i8): return }")?;
    /// let branch = module.walk_of::<cf::BranchOp>(&ir).next().unwrap();
    /// let entry = branch.parent_block(&ir).unwrap();
    /// let end = branch.target(&ir);
    /// assert!(entry.is_entry(&ir));
    /// assert_eq!(end.predecessors(&ir).collect::<Vec<_>>(), [entry]);
    /// assert_eq!(end.argument_at(&ir, 0).ty(&ir), ir.int_type(8));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    Block, "block"
}
handle! {
    /// An SSA value: the result of an op or the argument of a block.
    ///
    /// The handle stays valid when other results or arguments are added or removed.
    ///
    /// ```
    /// use regionir::dialects::{self, arith};
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("%x = arith.constant 2 : i32  %y = arith.addi %x, %x : i32")?;
    /// let add = module.walk_of::<arith::AddIOp>(&ir).next().unwrap();
    /// let x = add.lhs(&ir);
    /// assert_eq!(x.ty(&ir), ir.int_type(32));
    /// assert!(x.defined_by::<arith::ConstantOp>(&ir).is_some());
    /// assert_eq!(x.users(&ir).collect::<Vec<_>>(), [*add, *add]);
    /// assert!(!add.result(&ir).is_used(&ir));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    Value, "value"
}

/// An [`Op`], or the typed handle of a declared op.
pub trait AnyOp: Copy + Into<Op> + 'static {
    /// Wraps `op` without looking at its name. [`Op::cast`] checks the name.
    fn from_op_unchecked(op: Op) -> Self;
}

impl AnyOp for Op {
    #[inline]
    fn from_op_unchecked(op: Op) -> Self {
        op
    }
}
