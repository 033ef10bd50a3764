//! How ops, regions, blocks and values are stored, and how they are read.

pub(crate) mod arena;
mod block;
pub(crate) mod handles;
pub(crate) mod iterators;
mod op;
mod order;
pub(crate) mod paged;
pub(crate) mod pool;
pub(crate) mod region;
pub(crate) mod uses;
pub(crate) mod value;

use std::fmt;
use std::ops::Deref;

use self::arena::{Arena, next_salt};
use self::handles::RawHandle;
use self::pool::{List, Pool};
use self::uses::{UsePool, Used};
use crate::edit::record::Record;
use crate::{Attr, Block, Context, Handle, Loc, Op, OpName, Region, Type, Value};

/// Holds ops, regions, blocks and values. Handles read from it, and every edit goes through it.
///
/// It derefs to its [`Context`], so `ir.int_type(32)` and `ty.kind(&ir)` work.
///
/// # Layout and cost
///
/// Each of the four kinds has a slotmap. The ops of a block, the blocks of a region and the uses
/// of a value are doubly linked lists; operands and results lie in pools that reuse freed space.
/// An op takes 64 bytes, a value 24 and a use 24. Creating, moving or erasing an op without regions
/// is O(1), as is setting an operand or comparing the order of two ops.
///
/// `Clone` takes a snapshot, in which all the handles made so far work.
///
/// # Misuse
///
/// A handle of something erased panics, even after its slot is reused. So, almost certainly, does
/// a handle of another `Ir`. An edit that would corrupt the storage panics before it changes
/// anything. An edit that merely makes the IR invalid is allowed: [`Op::verify`] finds it.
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
#[derive(Clone)]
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
}

#[derive(Clone, Copy)]
pub(crate) struct OpData {
    pub(crate) name: OpName,
    pub(crate) loc: Loc,
    pub(crate) properties: Option<Attr>,
    pub(crate) operands: List,
    /// The result, if there is exactly one.
    pub(crate) only_result: Option<Value>,
    pub(crate) extras: u32,
    pub(crate) parent: Option<Block>,
    pub(crate) prev: Option<Op>,
    pub(crate) next: Option<Op>,
    /// Increases along the block.
    pub(crate) order: u32,
}

pub(crate) const NO_EXTRAS: u32 = 0;

/// What most ops lack, kept apart so that an op and its version fill 64 bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct OpExtras {
    /// The discardable attributes, if there are any.
    pub(crate) attrs: Option<Attr>,
    /// The results, if there are two or more.
    pub(crate) results: List,
    pub(crate) regions: List,
    pub(crate) successors: List,
    /// What the file that this op was the top of kept for other tools.
    pub(crate) resources: Option<Attr>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RegionData {
    pub(crate) parent: Option<Op>,
    pub(crate) index: u32,
    pub(crate) first: Option<Block>,
    pub(crate) last: Option<Block>,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockData {
    pub(crate) parent: Option<Region>,
    pub(crate) prev: Option<Block>,
    pub(crate) next: Option<Block>,
    pub(crate) first: Option<Op>,
    pub(crate) last: Option<Op>,
    pub(crate) arguments: List,
    pub(crate) argument_locs: List,
    pub(crate) first_use: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct ValueData {
    pub(crate) ty: Type,
    pub(crate) first_use: u32,
    /// An op, or a block if `position` has [`IS_ARGUMENT`].
    pub(crate) owner: RawHandle,
    pub(crate) position: u32,
}

pub(crate) const IS_ARGUMENT: u32 = 1 << 31;

const _: () = assert!(size_of::<OpData>() == 60 && size_of::<ValueData>() == 20);

impl Used for ValueData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
}

impl Used for BlockData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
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
        }
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.ctx
    }

    /// Whether `handle` is of this `Ir` and has not been erased.
    #[inline]
    pub fn contains(&self, handle: impl Handle) -> bool {
        handle.is_in(self)
    }

    /// The number of ops, detached ones included.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Makes room for about this many ops in all.
    pub(crate) fn reserve(&mut self, ops: usize) {
        let ops = ops.saturating_sub(self.ops.len());
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.links.items.reserve(2 * ops);
    }

    #[inline]
    pub(crate) fn extras_of(&self, data: &OpData) -> &OpExtras {
        &self.extras.items[data.extras as usize]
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

    /// Changes the extras of `op`, which has an entry only while they are not all empty.
    pub(crate) fn update_extras(&mut self, op: Op, update: impl FnOnce(&mut OpExtras)) {
        let data = &mut self.ops[op];
        let mut extras = self.extras.items[data.extras as usize];
        update(&mut extras);
        match (data.extras, extras == OpExtras::default()) {
            (NO_EXTRAS, true) => {}
            (NO_EXTRAS, false) => data.extras = self.extras.store(&[extras]).start,
            (start, true) => {
                self.extras.release(List { start, len: 1 });
                data.extras = NO_EXTRAS;
            }
            (start, false) => self.extras.items[start as usize] = extras,
        }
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

/// The item `index` of a list that `owner` has.
#[inline]
#[track_caller]
pub(crate) fn item_at<T: Copy>(items: &[T], index: usize, noun: &str) -> T {
    match items.get(index) {
        Some(&item) => item,
        None => out_of_range(index, items.len(), noun),
    }
}

#[cold]
#[track_caller]
pub(crate) fn out_of_range(index: usize, len: usize, noun: &str) -> ! {
    panic!("{noun} #{index} is out of range: there are {len}")
}
