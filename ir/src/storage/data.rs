//! The data of each op, region, block and value.

use super::handles::RawHandle;
use super::uses::{NO_USE, Used};
use crate::collections::pool::List;
use crate::{Attr, Block, Loc, Op, OpName, Region, Type, Value};

/// The fields of every op. `prev` and `next` are its neighbours in the block `parent`.
#[derive(Clone, Copy)]
pub(crate) struct OpData {
    pub(crate) name: OpName,
    pub(crate) loc: Loc,
    pub(crate) properties: Option<Attr>,
    pub(crate) operands: List,
    /// The result, if there is exactly one.
    pub(crate) only_result: Option<Value>,
    /// The position of its [`OpExtras`] in their pool.
    pub(crate) extras: u32,
    pub(crate) parent: Option<Block>,
    pub(crate) prev: Option<Op>,
    pub(crate) next: Option<Op>,
    /// A label that increases along the block.
    pub(crate) order: u32,
}

/// The position of the empty [`OpExtras`] that is shared by all ops without extras.
pub(crate) const NO_EXTRAS: u32 = 0;

/// The fields that most ops lack. They are stored separately so that an op fits in 64 bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct OpExtras {
    /// The discardable attributes, if there are any.
    pub(crate) attrs: Option<Attr>,
    /// The results, if there are two or more.
    pub(crate) results: List,
    pub(crate) regions: List,
    pub(crate) successors: List,
    /// For the top op of a parsed file, the resources that the file kept for other tools.
    pub(crate) resources: Option<Attr>,
}

/// A region: the ends of its list of blocks, and its position among the regions of `parent`.
#[derive(Clone, Copy, Default)]
pub(crate) struct RegionData {
    pub(crate) parent: Option<Op>,
    pub(crate) index: u32,
    pub(crate) first: Option<Block>,
    pub(crate) last: Option<Block>,
}

/// A block: its neighbours in the region `parent`, and the ends of its list of ops.
#[derive(Clone, Copy)]
pub(crate) struct BlockData {
    pub(crate) parent: Option<Region>,
    pub(crate) prev: Option<Block>,
    pub(crate) next: Option<Block>,
    pub(crate) first: Option<Op>,
    pub(crate) last: Option<Op>,
    pub(crate) arguments: List,
    pub(crate) argument_locs: List,
    /// The position of its newest use.
    pub(crate) first_use: u32,
}

/// A result or a block argument.
#[derive(Clone, Copy)]
pub(crate) struct ValueData {
    pub(crate) ty: Type,
    /// The position of its newest use.
    pub(crate) first_use: u32,
    /// An op, or a block if `position` has [`IS_ARGUMENT`].
    pub(crate) owner: RawHandle,
    /// Its index among the results or arguments, and possibly [`IS_ARGUMENT`].
    pub(crate) position: u32,
}

/// The bit of [`ValueData::position`] that marks a block argument.
pub(crate) const IS_ARGUMENT: u32 = 1 << 31;

// With the version that its slot adds, an op takes 64 bytes and a value 24.
const _: () = assert!(size_of::<OpData>() == 60 && size_of::<ValueData>() == 20);

impl OpData {
    /// A detached op without operands, results or extras.
    #[inline]
    pub(crate) fn new(name: OpName, loc: Loc, properties: Option<Attr>) -> Self {
        Self {
            name,
            loc,
            properties,
            operands: List::default(),
            only_result: None,
            extras: NO_EXTRAS,
            parent: None,
            prev: None,
            next: None,
            order: 0,
        }
    }
}

impl BlockData {
    /// A detached block without arguments, ops or uses.
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            parent: None,
            prev: None,
            next: None,
            first: None,
            last: None,
            arguments: List::default(),
            argument_locs: List::default(),
            first_use: NO_USE,
        }
    }
}

impl ValueData {
    /// A value without uses.
    #[inline]
    pub(crate) fn new(ty: Type, owner: RawHandle, position: u32) -> Self {
        Self { ty, first_use: NO_USE, owner, position }
    }
}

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
