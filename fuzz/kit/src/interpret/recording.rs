//! All that passed between a program and its surroundings in one run, as bytes.
//!
//! With a recording, native code can repeat the run without the interpreter's hashes: the recording
//! has the answer of each external call, and what the call must have been given.

use regionir::FloatFormat;
use regionir::prelude::*;

#[derive(Default)]
pub(crate) struct Recording {
    /// The start of the run, each external call, and the return.
    pub stops: Vec<Stop>,
    /// Where each object comes from, by its number.
    pub objects: Vec<Provider>,
    /// Why native code need not do what this run did, if there is a reason.
    pub obstacle: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Provider {
    /// The program allocates the object. Its address is learned when it escapes.
    Program,
    /// A global or a function. `writable_size` is 0 if it is constant.
    Symbol { name: Ident, writable_size: u64 },
    /// The surroundings supply the object, of which the run has used `size` bytes.
    Outside { size: u64 },
}

/// A moment at which the surroundings of the program have control.
pub(crate) struct Stop {
    /// The external function that is called, if this is a call.
    pub callee: Option<Ident>,
    pub actions: Vec<Action>,
}

/// An address that is the same in any run.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The number of an object. `None` is the *frame* of the stop: first the arguments and then the
    /// result are there, with no padding between their scalars.
    pub object: Option<usize>,
    pub offset: i64,
}

pub(crate) enum Action {
    /// The program must have left these bytes at `place`.
    Expect { place: Place, bytes: Vec<u8> },
    /// The program must have left a NaN at `place`.
    ExpectNan { place: Place, format: FloatFormat },
    /// The program must have left the address of `target` at `place`.
    ExpectPointer { place: Place, target: Place },
    /// The surroundings write these bytes.
    Write { place: Place, bytes: Vec<u8> },
    /// The surroundings write the address of `target`.
    WritePointer { place: Place, target: Place },
}

impl Action {
    pub(crate) fn place(&self) -> Place {
        let (Self::Expect { place, .. }
        | Self::ExpectNan { place, .. }
        | Self::ExpectPointer { place, .. }
        | Self::Write { place, .. }
        | Self::WritePointer { place, .. }) = *self;
        place
    }
}

impl Place {
    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }
}
