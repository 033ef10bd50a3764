//! What a run keeps for the semantics of the llvm dialect.

use std::collections::{HashMap, VecDeque};

use regionir::layout::DataLayout;
use regionir::prelude::*;

use super::datum::Datum;
use super::recording::Recording;

#[derive(Default)]
pub(super) struct LlvmState {
    pub role: Role,
    /// The layout at the first op that needed one.
    pub layout: Option<DataLayout>,
    /// The objects, by the handles of their buffers.
    pub objects: HashMap<Datum, Object>,
    /// The handle of each object, by its number.
    pub handles: Vec<Datum>,
    /// What the program was lowered from, if the run is compared with that.
    pub source: Option<Source>,
    /// What native code needs to repeat the run, if that is wanted.
    pub recording: Option<Recording>,
}

/// Which side of a comparison a run is on. That decides what `undef` is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    /// The run stands for all that the program may do, so `undef` is [`Datum::Unspecified`].
    #[default]
    Original,
    /// Any one behaviour must refine the original's, so `undef` is some fixed bits.
    Transformed,
}

/// What LLVM calls an allocated object: a buffer with a size in bytes and an address.
#[derive(Clone, Copy)]
pub(super) struct Object {
    /// Which object of the run it is, counted from 0.
    pub number: usize,
    /// `None` for memory from outside the program, in which every offset is in bounds.
    pub size: Option<u64>,
    /// The address is a multiple of this, but not of twice this.
    pub alignment: u64,
    /// `None` if each element of the buffer is a byte of the object.
    pub elements: Option<Elements>,
    /// Whether the object is outside the lifetime that its markers give it.
    pub is_dormant: bool,
}

/// Where the elements of a memref's buffer are in an object.
#[derive(Clone, Copy)]
pub(super) struct Elements {
    pub ty: Type,
    /// The offset of element 0, in bytes.
    pub origin: i64,
    pub stride: i64,
}

/// What a run of a lowered program knows of the program before the lowering.
pub(super) struct Source {
    /// The symbols of that program. None of them is a function of the C library.
    pub symbols: HandleSet<Ident>,
    /// The external calls of its run that the lowered program has not made yet.
    pub calls: VecDeque<SourceCall>,
}

pub(super) struct SourceCall {
    pub arguments: Vec<Datum>,
    pub result_types: Vec<Type>,
}
