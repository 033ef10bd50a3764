//! The values that a program computes.

use std::fmt;
use std::sync::Arc;

use regionir::dialects::ub;
use regionir::prelude::*;
use regionir::{Float, Signedness};

use super::digest::Digest;
use super::geometry::Geometry;
use crate::random::{Random, mix};

/// A run-time value: what a [`Value`] holds while a program runs. The plural is *data*.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Datum {
    /// An integer, as [`Datum::int`] wraps it.
    Int(Int),
    /// A float.
    Float(Float),
    /// LLVM's poison: the result of an op whose precondition does not hold, such as a shift by more
    /// than the width. A pass may replace it by anything. A branch or an effect that depends on it
    /// has undefined behaviour.
    Poison,
    /// Any value but poison, as LLVM's `undef` is. A pass may replace it by any such value. What an
    /// op computes from it counts as poison.
    Unspecified,
    /// Any other constant: a tensor, a string, or the symbol of a function.
    Constant(Attr),
    /// Several data as one, for the semantics of tuples, arrays and the like.
    List(Arc<[Datum]>),
    /// Something that the program allocated.
    Allocation(Allocation),
    /// An opaque value, which can only be compared for identity.
    Opaque(u64),
    /// A view of a buffer.
    MemRef(Arc<MemRef>),
    /// A region with the data that it captures: see [`Step::closure`](super::Step::closure).
    Closure(Arc<Closure>),
    /// An address within a buffer. The address of the buffer's start is just its handle: an
    /// allocation, the symbol of a global, or an opaque datum.
    Pointer(Arc<Pointer>),
    /// A byte in memory that is not a plain number.
    Byte(Arc<Byte>),
}

/// The run-time value of a closure. A pass may rewrite its body, so all closures count as equal in a
/// comparison of two runs. What a closure does is compared where the program calls it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub(super) body: Region,
    /// The values that `body` uses from above, with what they held when the closure was made.
    pub(super) captures: Vec<(Value, Datum)>,
}

/// The run-time value of a memref: a buffer, and where the elements are in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemRef {
    /// The handle of the buffer: an allocation, the symbol of a global, or an opaque datum for a
    /// buffer from outside the program.
    pub(super) buffer: Datum,
    pub(super) geometry: Geometry,
}

impl MemRef {
    /// The size of each dimension.
    pub fn sizes(&self) -> &[i64] {
        &self.geometry.sizes
    }
}

/// The run-time value of an `!llvm.ptr`: a buffer, and an offset other than 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub(super) buffer: Datum,
    /// In bytes.
    pub(super) offset: i64,
}

/// One byte of a pointer or of a NaN. The bits of those differ between runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Byte {
    pub(super) whole: Datum,
    /// The least significant byte has the index 0.
    pub(super) index: u8,
}

/// One allocation of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    /// The digest of the computation that allocated it. Unlike `number`, this does not change when
    /// a pass erases another allocation.
    pub(super) origin: Digest,
    /// Which allocation of the run it is, counted from 1.
    pub(super) number: usize,
}

/// The width of `index` where no module states one.
const INDEX_WIDTH: u32 = 64;

/// The width of an integer type or of `index`.
pub(crate) fn int_width(ctx: &Context, ty: Type) -> Option<u32> {
    if ty == ctx.index_type() { Some(INDEX_WIDTH) } else { ty.int_width(ctx) }
}

impl Datum {
    /// `value`, wrapped into the range of `ty`. That range is signed, except in `i1` and the
    /// unsigned types. `index` has 64 bits.
    ///
    /// # Panics
    ///
    /// If `ty` is neither an integer nor `index`.
    #[track_caller]
    pub fn int(ctx: &Context, ty: Type, value: impl Into<Int>) -> Self {
        let Some(width) = int_width(ctx, ty) else {
            panic!(
                "'{}' is not an integer type; `Step::int_result` knows represented types",
                ty.display(ctx)
            )
        };
        let is_unsigned = width <= 1
            || matches!(ty.kind(ctx), TypeKind::Int { signedness: Signedness::Unsigned, .. });
        let value = value.into();
        Self::Int(if is_unsigned { value.wrap_unsigned(width) } else { value.wrap_signed(width) })
    }

    /// The value of a constant.
    pub fn from_attr(ctx: &Context, attr: Attr) -> Self {
        match attr.kind(ctx) {
            AttrKind::Int(int) => Self::int(ctx, int.ty(), int.value()),
            AttrKind::Float(float) => Self::Float(float),
            _ if ub::is_poison(ctx, Some(attr)) => Self::Poison,
            _ => Self::Constant(attr),
        }
    }

    pub(super) fn memref(buffer: Self, geometry: Geometry) -> Self {
        Self::MemRef(Arc::new(MemRef { buffer, geometry }))
    }

    /// A datum of type `ty` that refers to the memory of `handle`: a memref if `ty` is one, and
    /// otherwise `handle` itself. What `ty` leaves open depends on `handle`. Half of the memrefs
    /// from outside the program are as contiguous as `ty` allows, and so are all allocations.
    pub(super) fn referring_to(ctx: &Context, ty: Type, handle: Self) -> Self {
        let bits = if let Self::Opaque(bits) = handle { bits } else { 0 };
        Self::viewing(ctx, ty, handle, bits)
    }

    /// Like `referring_to`, but what `ty` leaves open depends on `bits`.
    fn viewing(ctx: &Context, ty: Type, handle: Self, bits: u64) -> Self {
        const MAX_SIZE: u64 = 4;
        const MAX_GAP: u64 = 3;
        let has_gaps = bits % 2 == 1;
        let mut random_sizes = Random::Seeded(bits);
        let mut random_gaps = Random::Seeded(!bits);
        let next_size = || 1 + random_sizes.up_to(MAX_SIZE - 1) as i64;
        let next_gap = || if has_gaps { random_gaps.up_to(MAX_GAP) as i64 } else { 0 };
        match Geometry::with_gaps(ctx, ty, next_size, next_gap) {
            Some(geometry) => Self::memref(handle, geometry),
            None => handle,
        }
    }

    /// The handle of the memory that this datum refers to.
    pub(super) fn handle(&self) -> &Self {
        match self {
            Self::MemRef(memref) => &memref.buffer,
            Self::Pointer(pointer) => &pointer.buffer,
            Self::Byte(byte) => byte.whole.handle(),
            _ => self,
        }
    }

    pub(super) fn is_nan(&self) -> bool {
        self.as_float().is_some_and(|float| float.to_f64().is_nan())
    }

    /// Whether a pass may replace this datum by any number.
    pub(super) fn is_indefinite(&self) -> bool {
        match self {
            Self::Poison | Self::Unspecified => true,
            Self::Byte(byte) => byte.whole.is_nan(),
            _ => false,
        }
    }

    fn has_poison(&self) -> bool {
        if let Self::List(items) = self {
            items.iter().any(Self::has_poison)
        } else {
            *self == Self::Poison
        }
    }

    /// Appends the data within this one that are not lists, at any depth, to `leaves`.
    pub(super) fn push_leaves(&self, leaves: &mut Vec<Self>) {
        match self {
            Self::List(items) => items.iter().for_each(|item| item.push_leaves(leaves)),
            _ => leaves.push(self.clone()),
        }
    }

    /// The position in its buffer of the first element that this datum refers to.
    pub(super) fn first_position(&self) -> i64 {
        let Self::MemRef(memref) = self else { return 0 };
        memref.geometry.base.saturating_add(memref.geometry.offset)
    }

    /// The constant of type `ty` with this value, if there is one.
    pub fn to_attr(&self, ctx: &Context, ty: Type) -> Option<Attr> {
        match self {
            Self::Int(int) => int_width(ctx, ty).map(|_| ctx.int_attr(ty, int.clone())),
            Self::Float(float) => Some(ctx.attr(AttrKind::Float(*float))),
            Self::Constant(attr) => Some(*attr),
            _ => None,
        }
    }

    /// A datum of type `ty` that depends only on `seed`. Numbers are often small or extreme, and
    /// other types have only three data each, so that two arguments often alias.
    pub fn argument(ctx: &Context, ty: Type, seed: u64) -> Self {
        const SMALL_INTS: [i32; 10] = [0, 0, 1, 1, 2, 3, 4, 7, -1, -2];
        const SPECIAL_FLOATS: [f64; 8] =
            [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 0.1];

        // `kind` selects the kind of number, and `index` selects a number of that kind.
        let bits = mix(seed, 0);
        let kind = bits % 8;
        let index = (bits >> 8) as usize;

        if let Some(format) = ty.float_format(ctx) {
            return match kind {
                0..3 => {
                    Float::from_f64(format, SPECIAL_FLOATS[index % SPECIAL_FLOATS.len()]).into()
                }
                _ => Self::uniform(ctx, ty, bits),
            };
        }
        let Some(width) = int_width(ctx, ty) else {
            // Memrefs of different shapes may share a buffer.
            let class = match ty.kind(ctx) {
                TypeKind::MemRef { element, .. } => element,
                _ => ty,
            };
            let digest = Digest::of_bytes(class.display(ctx).to_string());
            let handle = Self::Opaque(digest.with_word(bits % 3).bits);
            return Self::viewing(ctx, ty, handle, bits >> 8);
        };
        if width <= 1 {
            return Self::uniform(ctx, ty, bits);
        }
        let sign_bit = Int::from(1) << (width - 1);
        match kind {
            0..4 => Self::int(ctx, ty, SMALL_INTS[index % SMALL_INTS.len()]),
            // The smallest or the largest signed number.
            4 => Self::int(ctx, ty, sign_bit - Int::from((index % 2) as i64)),
            5 => Self::int(ctx, ty, (index % 200) as i64 - 100),
            _ => Self::uniform(ctx, ty, bits),
        }
    }

    /// A datum of type `ty` that seldom equals the one for other `bits`.
    pub(super) fn uniform(ctx: &Context, ty: Type, bits: u64) -> Self {
        if int_width(ctx, ty).is_some() {
            return Self::int(ctx, ty, bits as i64);
        }
        match ty.float_format(ctx) {
            Some(format) => Self::Float(Float::from_f64(format, f64::from(bits as i16) / 64.0)),
            None => Self::referring_to(ctx, ty, Self::Opaque(bits)),
        }
    }

    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<&Int> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    /// The float, if it is one.
    pub fn as_float(&self) -> Option<Float> {
        if let Self::Float(float) = self { Some(*float) } else { None }
    }

    /// Whether this datum is a valid replacement for `original`: they are equal, or `original` is
    /// poison, or `original` is [unspecified](Self::Unspecified) and this datum is not poison. All
    /// NaNs count as equal.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (_, Self::Poison) => true,
            _ if original.is_indefinite() => !self.has_poison(),
            (Self::Poison | Self::Unspecified, Self::List(old)) => {
                old.iter().all(|old| self.refines(old))
            }
            (Self::Pointer(new), Self::Pointer(old)) => {
                new.buffer.refines(&old.buffer) && new.offset == old.offset
            }
            (Self::Byte(new), Self::Byte(old)) => {
                new.whole.refines(&old.whole) && new.index == old.index
            }
            (Self::Float(new), Self::Float(old)) => {
                new == old || (new.to_f64().is_nan() && old.to_f64().is_nan())
            }
            (Self::List(new), Self::List(old)) => {
                new.len() == old.len() && new.iter().zip(&**old).all(|(new, old)| new.refines(old))
            }
            (Self::Allocation(new), Self::Allocation(old)) => new.origin == old.origin,
            (Self::MemRef(new), Self::MemRef(old)) => {
                new.buffer.refines(&old.buffer)
                    && new.geometry.signature() == old.geometry.signature()
            }
            (Self::Closure(_), Self::Closure(_)) => true,
            _ => self == original,
        }
    }

    /// Displays the datum, as a report does.
    pub fn display<'a>(&'a self, ctx: &'a Context) -> impl fmt::Display + 'a {
        display_list(ctx, std::slice::from_ref(self))
    }
}

#[cfg(feature = "llvm")]
impl Datum {
    /// The address of the byte at `offset` in the buffer of `handle`.
    pub(super) fn pointer(handle: Self, offset: i64) -> Self {
        if offset == 0 {
            handle
        } else {
            Self::Pointer(Arc::new(Pointer { buffer: handle, offset }))
        }
    }

    /// The handle of the buffer and the offset, if this is an address in a buffer.
    pub(super) fn as_pointer(&self) -> Option<(&Self, i64)> {
        match self {
            Self::Pointer(pointer) => Some((&pointer.buffer, pointer.offset)),
            Self::Allocation(_) | Self::Constant(_) | Self::Opaque(_) => Some((self, 0)),
            _ => None,
        }
    }

    pub(super) fn byte_of(whole: Self, index: u8) -> Self {
        Self::Byte(Arc::new(Byte { whole, index }))
    }
}

impl From<bool> for Datum {
    fn from(value: bool) -> Self {
        Self::Int(Int::from(i64::from(value)))
    }
}

impl From<Float> for Datum {
    fn from(value: Float) -> Self {
        Self::Float(value)
    }
}

/// Displays `data` with commas between them.
pub(crate) fn display_list<'a>(ctx: &'a Context, data: &'a [Datum]) -> impl fmt::Display + 'a {
    DisplayList { ctx, data }
}

struct DisplayList<'a> {
    ctx: &'a Context,
    data: &'a [Datum],
}

impl fmt::Display for DisplayList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, datum) in self.data.iter().enumerate() {
            if index > 0 {
                f.write_str(", ")?;
            }
            match datum {
                Datum::Int(int) => write!(f, "{int}"),
                Datum::Float(float) => write!(f, "{float}"),
                Datum::Poison => write!(f, "poison"),
                Datum::Unspecified => write!(f, "undef"),
                Datum::Pointer(pointer) => {
                    write!(f, "{} + {}", pointer.buffer.display(self.ctx), pointer.offset)
                }
                Datum::Byte(byte) => {
                    write!(f, "byte {} of {}", byte.index, byte.whole.display(self.ctx))
                }
                Datum::Constant(attr) => write!(f, "{}", attr.display(self.ctx)),
                Datum::List(items) => write!(f, "[{}]", display_list(self.ctx, items)),
                Datum::Allocation(Allocation { number, .. }) => write!(f, "allocation#{number}"),
                Datum::Opaque(bits) => write!(f, "opaque#{:08x}", bits >> 32),
                Datum::Closure(_) => write!(f, "closure"),
                Datum::MemRef(memref) => {
                    let Geometry { sizes, strides, .. } = &memref.geometry;
                    let buffer = memref.buffer.display(self.ctx);
                    let start = datum.first_position();
                    write!(f, "memref({buffer} + {start}, sizes {sizes:?}, strides {strides:?})")
                }
            }?;
        }
        Ok(())
    }
}
