//! The interfaces by which a dialect describes its addresses, and the memory that an op touches.

use regionir_ir::{Attr, Ir, Value};

/// An op whose results are addresses: a view, a cast, a select, an allocation or the address of a
/// global.
///
/// Without this interface, a result with the effect `Allocate` is a new object of unknown size. An op
/// whose result might name an existing object must override that with [`Origin::Unknown`].
///
/// An operand that an [`Origin`] names does not escape through the op. Every other operand does.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::memory::{Address, Origin};
///
/// /// The address of the next word.
/// #[op("toy.next", pure, implements(Address))]
/// pub struct NextOp { pointer: Operand, result: OpResult }
///
/// impl Address for NextOp {
///     fn origin(&self, ir: &Ir, _: Value) -> Origin {
///         Origin::View { base: self.pointer(ir), offset: Some(8) }
///     }
/// }
/// ```
#[doc(alias = "ViewLikeOpInterface", alias = "SelectLikeOpInterface")]
pub trait Address {
    /// Where `result` comes from.
    fn origin(&self, ir: &Ir, result: Value) -> Origin;
}

/// Where an address comes from.
///
/// Offsets and sizes are in a *unit* of the dialect's choice, such as bytes for a pointer or
/// elements for an array. A view that changes the unit must not state an offset.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// It points into the same object as an operand.
    View {
        /// The operand.
        base: Value,
        /// How many units lie between `base` and the result, if that is constant.
        offset: Option<i64>,
    },
    /// It is one of these operands.
    OneOf(Vec<Value>),
    /// It is the start of a new object, which lives until it is freed.
    Heap {
        /// How many units can be loaded, if that is constant.
        size: Option<u64>,
    },
    /// It is the start of a new object that no other op frees. It lives until control leaves the
    /// closest function or [`stack_frame`](regionir_ir::Traits::STACK_FRAME). An op that initializes
    /// the object must declare a write, or inlining may move the op out of a loop.
    Stack {
        /// How many units can be loaded, if that is constant.
        size: Option<u64>,
    },
    /// It is the start of the [`Global`] that this symbol reference names.
    Global(Attr),
    /// It might be any address that has escaped.
    Unknown,
}

/// A symbol that is an object in memory, distinct from every other global.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::memory::Global;
///
/// /// A variable of one word.
/// #[op("toy.global", symbol, implements(Global))]
/// pub struct GlobalOp { sym_name: Ident }
///
/// impl Global for GlobalOp {
///     fn size(&self, _: &Ir) -> Option<u64> { Some(8) }
/// }
/// ```
pub trait Global {
    /// How many [units](Origin) can always be loaded, if that is known.
    fn size(&self, ir: &Ir) -> Option<u64>;

    /// Whether the contents never change.
    fn is_constant(&self, _: &Ir) -> bool {
        false
    }
}

/// An op that says which memory its address operands refer to. Its effects, or its
/// [`Load`](crate::lift::Load) or [`Store`](crate::lift::Store), say what it does there.
///
/// Without this interface, a promotable `Load` or `Store` accesses a whole variable. With it, one that
/// is not promotable is optimized too, unless it [is ordered](Self::is_ordered).
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::Load;
/// use regionir::transforms::memory::{Locate, Location};
///
/// /// Loads a word.
/// #[op("toy.peek", implements(Load, Locate))]
/// pub struct PeekOp { pointer: Operand, result: OpResult }
///
/// impl Load for PeekOp {
///     fn variable(&self, ir: &Ir) -> Value { self.pointer(ir) }
/// }
///
/// impl Locate for PeekOp {
///     fn locations(&self, ir: &Ir) -> Vec<Location> { vec![Location::at(self.pointer(ir), 8)] }
/// }
/// ```
pub trait Locate {
    /// One location for each operand that the op uses only as an address, so that it does not
    /// escape. That includes an operand that is only inspected, such as for its length.
    fn locations(&self, ir: &Ir) -> Vec<Location>;

    /// Whether the op is volatile or atomic. Such an op is never moved or removed, and counts as a
    /// read and a write of its locations and of all memory that has escaped.
    #[doc(alias = "volatile", alias = "atomic")]
    fn is_ordered(&self, _: &Ir) -> bool {
        false
    }

    /// Whether this load is defined whenever its location lies within a live object. Return `false`
    /// if the op has another precondition, such as an alignment that might not hold.
    fn is_defined_in_bounds(&self, _: &Ir) -> bool {
        false
    }
}

/// The memory that an access touches.
#[doc(alias = "MemoryLocation")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Location {
    pub(super) base: Value,
    /// Each index, with its stride if that is constant.
    pub(super) indices: Vec<(Value, Option<i64>)>,
    pub(super) extent: Extent,
}

/// How much a [`Location`] covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    Units(u64),
    Variable,
    Unknown,
}

impl Location {
    /// The `size` [units](Origin) that start at `base`.
    pub fn at(base: Value, size: u64) -> Self {
        Self { base, indices: Vec::new(), extent: Extent::Units(size) }
    }

    /// The whole variable that `base` represents.
    pub fn variable(base: Value) -> Self {
        Self { base, indices: Vec::new(), extent: Extent::Variable }
    }

    /// Any part of the object that `base` points into.
    pub fn anywhere(base: Value) -> Self {
        Self { base, indices: Vec::new(), extent: Extent::Unknown }
    }

    /// Moves the location by `index` times `stride` units.
    ///
    /// Without a stride, the distance may be any function of the base and of the indices that have
    /// no stride.
    pub fn indexed(mut self, index: Value, stride: Option<i64>) -> Self {
        self.indices.push((index, stride));
        self
    }

    /// The address from which the location is measured.
    pub fn base(&self) -> Value {
        self.base
    }
}
