//! How a scalar of LLVM lies in Cranelift's values.

use cranelift_codegen::ir::{Type, Value, types};
use smallvec::SmallVec;

/// The values that hold one scalar, the least significant first.
pub(crate) type Limbs = SmallVec<[Value; 4]>;

/// The type of a scalar.
///
/// An integer of up to 64 bits lies in the smallest of Cranelift's integers that holds it. A wider
/// one lies in *limbs* of 64 bits. Either way, the bits above its width are zero. A 16-bit float is
/// held as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

impl Kind {
    pub(crate) const BOOL: Self = Self::Int(1);
    pub(crate) const POINTER: Self = Self::Int(64);

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// How many bytes a store writes.
    pub(crate) fn bytes(self) -> u32 {
        self.width().div_ceil(8)
    }

    pub(crate) fn is_float(self) -> bool {
        !matches!(self, Self::Int(_))
    }

    pub(crate) fn limb_count(self) -> usize {
        self.width().div_ceil(64) as usize
    }

    pub(crate) fn limb_type(self) -> Type {
        match (self, self.width()) {
            (Self::F32, _) => types::F32,
            (Self::F64, _) => types::F64,
            (_, ..=8) => types::I8,
            (_, ..=16) => types::I16,
            (_, ..=32) => types::I32,
            _ => types::I64,
        }
    }

    /// How many bits of the most significant limb lie above the width.
    pub(super) fn spare_bits(self) -> u32 {
        self.limb_type().bits() * self.limb_count() as u32 - self.width()
    }

    /// Whether one of Cranelift's values has exactly this width.
    pub(crate) fn is_native(self) -> bool {
        self.limb_type().bits() == self.width()
    }
}

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

/// A scalar value in the function that is being emitted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar {
    pub(crate) kind: Kind,
    pub(super) storage: Storage,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Storage {
    One(Value),
    /// The position of the first limb in the emitter's list.
    Many(u32),
}

impl Scalar {
    /// The bits of `value` above the width of `kind` must be zero.
    pub(crate) fn new(kind: Kind, value: Value) -> Self {
        Self { kind, storage: Storage::One(value) }
    }

    pub(crate) fn pointer(value: Value) -> Self {
        Self::new(Kind::POINTER, value)
    }

    pub(crate) fn width(self) -> u32 {
        self.kind.width()
    }

    /// The only limb of a scalar of at most 64 bits.
    pub(crate) fn value(self) -> Value {
        match self.storage {
            Storage::One(value) => value,
            Storage::Many(_) => unreachable!("the scalar has several limbs"),
        }
    }
}
