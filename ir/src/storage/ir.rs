//! The `Ir`, which owns all ops, regions, blocks and values.

use std::any::Any;
use std::fmt;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::OnceLock;

use super::arena::{Arena, next_salt};
use super::data::{BlockData, NO_EXTRAS, OpData, OpExtras, RegionData, ValueData};
use super::index_widths::{IndexWidths, SPEC_ATTR};
use super::record::Record;
use super::rewrites::RewriteLog;
use super::uses::UsePool;
use crate::collections::journal::Transactional;
use crate::collections::pool::{List, Pool};
use crate::{Attr, Block, Context, Loc, Op, Region, Value};

/// Holds ops, regions, blocks and values. Handles read from it, and every edit goes through it.
///
/// It derefs to its [`Context`], so `ir.int_type(32)` and `ty.kind(&ir)` work.
///
/// # Layout and cost
///
/// Each of the four kinds has a slotmap. The ops of a block, the blocks of a region and the uses
/// of a value are doubly linked lists; operands and results are in pools that reuse freed space.
/// An op takes 64 bytes, a value 24 and a use 24. Creating, moving or erasing an op without regions
/// is O(1), as is setting an operand or comparing the order of two ops.
///
/// `Clone` takes a snapshot, in which all existing handles are valid. To undo edits, a
/// [`transaction`](Self::transaction) is cheaper.
///
/// # Misuse
///
/// Using the handle of something erased panics, even after its slot is reused. Using a handle of
/// another `Ir` almost always panics. An edit that would corrupt the storage panics before it
/// changes anything. An edit that merely makes the IR invalid is allowed: [`Op::verify`] finds it.
///
/// ```
/// # use regionir::{Context, Dialects, Ir};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#"
///     %a = "t.source"() : () -> i32
///     %b = "t.copy"(%a) : (i32) -> i32
///     "t.sink"(%b) : (i32) -> ()"#)?;
/// let copy = module.walk(&ir).find(|op| op.name(&ir) == "t.copy").unwrap();
/// ir.replace_op(copy, [copy.operand_at(&ir, 0)]);
/// assert!(!ir.contains(copy));
/// assert!(module.display(&ir).to_string().contains(r#""t.sink"(%0)"#));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
pub struct Ir {
    pub(crate) ctx: Context,
    pub(crate) ops: Arena<Op, OpData>,
    pub(crate) regions: Arena<Region, RegionData>,
    pub(crate) blocks: Arena<Block, BlockData>,
    pub(crate) values: Arena<Value, ValueData>,
    pub(crate) operands: UsePool<Value>,
    pub(crate) successors: UsePool<Block>,
    pub(crate) value_lists: Pool<Value>,
    pub(crate) region_lists: Pool<Region>,
    pub(crate) loc_lists: Pool<Loc>,
    /// Entry [`NO_EXTRAS`] stays empty, so reading needs no branch.
    pub(crate) extras: Pool<OpExtras>,
    pub(crate) record: Record,
    pub(crate) rewrite_log: Option<Box<RewriteLog>>,
    pub(crate) index_widths: IndexWidths,
    /// The cache behind [`SharedLayout`](crate::layout::SharedLayout), which knows its type.
    pub(crate) shared_layouts: OnceLock<Box<dyn Any + Send + Sync>>,
    /// How many transactions are open.
    pub(crate) transaction_depth: usize,
}

impl Ir {
    /// An empty `Ir` whose types and attributes are those of `ctx`.
    pub fn new(ctx: &Context) -> Self {
        let salt = next_salt();
        let mut extras = Pool::default();
        extras.store(&[OpExtras::default()]);
        Self {
            ctx: ctx.clone(),
            ops: Arena::new(salt),
            regions: Arena::new(salt),
            blocks: Arena::new(salt),
            values: Arena::new(salt),
            operands: UsePool::default(),
            successors: UsePool::default(),
            value_lists: Pool::default(),
            region_lists: Pool::default(),
            loc_lists: Pool::default(),
            extras,
            record: Record::default(),
            rewrite_log: None,
            index_widths: IndexWidths::default(),
            shared_layouts: OnceLock::new(),
            transaction_depth: 0,
        }
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.ctx
    }

    /// Whether `handle` belongs to this `Ir` and has not been erased.
    #[inline]
    pub fn contains(&self, handle: impl Handle) -> bool {
        handle.is_in(self)
    }

    /// The number of ops, detached ones included.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Makes room for about this many ops in all, so that creating them copies nothing.
    pub fn reserve(&mut self, ops: usize) {
        let ops = ops.saturating_sub(self.ops.len());
        self.ops.reserve(ops);
        self.values.reserve(ops);
        // A typical op has two operands.
        self.operands.links.reserve(2 * ops);
    }

    #[inline]
    pub(crate) fn extras_of(&self, data: &OpData) -> &OpExtras {
        &self.extras.items()[data.extras as usize]
    }

    #[inline]
    pub(crate) fn results_of<'a>(&'a self, data: &'a OpData) -> &'a [Value] {
        match &data.only_result {
            Some(result) => std::slice::from_ref(result),
            None => &self.value_lists[self.extras_of(data).results],
        }
    }

    #[inline]
    pub(crate) fn regions_of(&self, data: &OpData) -> &[Region] {
        if data.extras == NO_EXTRAS {
            &[]
        } else {
            &self.region_lists[self.extras_of(data).regions]
        }
    }

    /// Changes the extras of `op`. An op has its own entry in the pool only while its extras are
    /// not empty.
    pub(crate) fn update_extras(&mut self, op: Op, update: impl FnOnce(&mut OpExtras)) {
        let mut extras = *self.extras_of(&self.ops[op]);
        update(&mut extras);
        self.set_extras(op, extras);
    }

    /// The part of `update_extras` that is not generic.
    fn set_extras(&mut self, op: Op, extras: OpExtras) {
        let data = &mut self.ops[op];
        let had_entry = data.extras != NO_EXTRAS;
        let needs_entry = extras != OpExtras::default();
        if had_entry && needs_entry {
            *self.extras.at_mut(data.extras) = extras;
        } else if needs_entry {
            data.extras = self.extras.store(&[extras]).start;
        } else if had_entry {
            self.extras.release(List { start: data.extras, len: 1 });
            data.extras = NO_EXTRAS;
        }
        if extras.regions.len > 0 {
            self.index_widths.invalidate();
        }
    }

    /// Starts caching the widths of `index` if `op`, which has new attributes, states a data layout.
    pub(crate) fn note_layout_spec(&mut self, op: Op) {
        let extras = self.extras_of(&self.ops[op]);
        let has_spec = |attrs: Attr| attrs.get(self, SPEC_ATTR).is_some();
        if extras.regions.len > 0 && extras.attrs.is_some_and(has_spec) {
            self.index_widths.enable();
        }
    }

    /// Keeps the cached widths of `index` right when `op` enters or leaves a block.
    #[inline]
    pub(crate) fn note_new_parent(&mut self, op: Op) {
        if self.index_widths.is_enabled() && !self.regions_of(&self.ops[op]).is_empty() {
            self.index_widths.invalidate();
        }
    }
}

/// Each container journals its own writes, below the edits. So no edit has code to undo itself.
impl Ir {
    fn containers(&mut self) -> [&mut dyn Transactional; 12] {
        // Without `..`, a new field cannot be forgotten here.
        let Self {
            ctx: _,
            ops,
            regions,
            blocks,
            values,
            operands,
            successors,
            value_lists,
            region_lists,
            loc_lists,
            extras,
            record,
            rewrite_log,
            index_widths: _,
            shared_layouts: _,
            transaction_depth: _,
        } = self;
        let operands = &mut operands.links;
        let successors = &mut successors.links;
        [
            ops,
            regions,
            blocks,
            values,
            operands,
            successors,
            value_lists,
            region_lists,
            loc_lists,
            extras,
            record,
            rewrite_log,
        ]
    }

    pub(crate) fn begin_transaction(&mut self) {
        self.transaction_depth += 1;
        self.containers().into_iter().for_each(Transactional::begin);
    }

    pub(crate) fn commit_transaction(&mut self) {
        self.transaction_depth -= 1;
        self.containers().into_iter().for_each(Transactional::commit);
    }

    pub(crate) fn roll_back_transaction(&mut self) {
        self.transaction_depth -= 1;
        self.containers().into_iter().for_each(Transactional::roll_back);
        self.index_widths.invalidate();
    }
}

impl Clone for Ir {
    /// A snapshot of the present state, which is in no transaction.
    fn clone(&self) -> Self {
        let mut snapshot = Self {
            ctx: self.ctx.clone(),
            ops: self.ops.clone(),
            regions: self.regions.clone(),
            blocks: self.blocks.clone(),
            values: self.values.clone(),
            operands: self.operands.clone(),
            successors: self.successors.clone(),
            value_lists: self.value_lists.clone(),
            region_lists: self.region_lists.clone(),
            loc_lists: self.loc_lists.clone(),
            extras: self.extras.clone(),
            record: self.record.clone(),
            rewrite_log: None,
            index_widths: self.index_widths.clone(),
            shared_layouts: OnceLock::new(),
            transaction_depth: self.transaction_depth,
        };
        while snapshot.transaction_depth > 0 {
            snapshot.commit_transaction();
        }
        snapshot
    }
}

impl Deref for Ir {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.ctx
    }
}

impl fmt::Debug for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ir").field("ops", &self.ops.len()).finish_non_exhaustive()
    }
}

/// An [`Op`], typed or not, a [`Region`], a [`Block`] or a [`Value`].
pub trait Handle: Copy + Eq + Hash {
    /// See [`Ir::contains`].
    #[doc(hidden)]
    fn is_in(self, ir: &Ir) -> bool;
}

macro_rules! stored_in {
    ($($handle:ident => $arena:ident),*) => {$(
        impl Handle for $handle {
            #[inline]
            fn is_in(self, ir: &Ir) -> bool {
                ir.$arena.get(self).is_some()
            }
        }
    )*};
}
stored_in!(Op => ops, Region => regions, Block => blocks, Value => values);
