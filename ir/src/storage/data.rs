//! What is stored for each op, region, block and value.

use super::handles::RawHandle;
use super::uses::Used;
use crate::collections::pool::List;
use crate::{Attr, Block, Loc, Op, OpName, Region, Type, Value};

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
