//! The layout of one type, and how the layouts of aggregates follow from those of their parts.

use std::sync::Arc;

/// The alignments of a type, in bytes. Both are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment {
    /// The alignment that every value of the type must have.
    pub abi: u64,
    /// The alignment to give an allocation. It is at least `abi`.
    pub preferred: u64,
}

impl Alignment {
    /// One byte: any address will do.
    pub const BYTE: Self = Self { abi: 1, preferred: 1 };

    /// The alignments that an entry of a spec gives in bits. Returns `None` if one is not a power
    /// of two of at least 8.
    pub fn from_bits(abi: u64, preferred: u64) -> Option<Self> {
        let bytes = |bits: u64| (bits >= 8 && bits.is_power_of_two()).then_some(bits / 8);
        Some(Self { abi: bytes(abi)?, preferred: bytes(preferred.max(abi))? })
    }

    /// Both alignments are the size of `bits`, rounded up to a power of two of bytes.
    pub fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { abi: bytes, preferred: bytes }
    }
}

/// How a type is laid out in memory. Sizes and offsets are in bytes, unless a name says bits.
///
/// The constructors of aggregates return `None` if the size in bits would not fit in a `u64`.
///
/// ```
/// use regionir::layout::{Alignment, Layout};
///
/// let [byte, word] = [8, 32].map(|bits| Layout::scalar(bits, Alignment::natural(bits)));
/// let record = Layout::structure(&[byte.clone(), word, byte]).unwrap();
/// assert_eq!((record.size(), record.offset_of(1)), (12, Some(4)));
/// assert_eq!(Layout::array(&record, 10).unwrap().offset_of(9), Some(108));
/// assert_eq!(Layout::array(&record, u64::MAX), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The number of bits that a value has. For an aggregate, that includes its padding.
    pub size_in_bits: u64,
    /// The alignments.
    pub alignment: Alignment,
    offsets: Offsets,
}

/// Where the fields or elements of a type start.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Offsets {
    None,
    Listed(Arc<[u64]>),
    Strided { stride: u64, count: u64 },
}

impl Layout {
    /// A type without fields.
    pub fn scalar(size_in_bits: u64, alignment: Alignment) -> Self {
        Self { size_in_bits, alignment, offsets: Offsets::None }
    }

    /// `count` elements, each a [`stride`](Self::stride) after the one before.
    pub fn array(element: &Self, count: u64) -> Option<Self> {
        let stride = element.stride()?;
        Some(Self {
            size_in_bits: stride.checked_mul(count)?.checked_mul(8)?,
            alignment: element.alignment,
            offsets: Offsets::Strided { stride, count },
        })
    }

    /// A struct as in C: each field has its ABI alignment, and the size is a multiple of the
    /// greatest of those.
    #[doc(alias = "struct")]
    pub fn structure(fields: &[Self]) -> Option<Self> {
        Self::with_fields(fields, |field| field.alignment.abi)
    }

    /// A struct without padding between its fields. Each field still takes its
    /// [`stride`](Self::stride).
    pub fn packed_structure(fields: &[Self]) -> Option<Self> {
        Self::with_fields(fields, |_| 1)
    }

    fn with_fields(fields: &[Self], alignment_of: impl Fn(&Self) -> u64) -> Option<Self> {
        let mut offsets = Vec::with_capacity(fields.len());
        let mut end = 0_u64;
        for field in fields {
            let offset = end.checked_next_multiple_of(alignment_of(field))?;
            offsets.push(offset);
            end = offset.checked_add(field.stride()?)?;
        }
        let abi = fields.iter().map(alignment_of).max().unwrap_or(1);
        Some(Self {
            size_in_bits: end.checked_next_multiple_of(abi)?.checked_mul(8)?,
            alignment: Alignment { abi, preferred: abi },
            offsets: Offsets::Listed(offsets.into()),
        })
    }

    /// The number of bytes that a store writes.
    #[doc(alias = "getTypeSize", alias = "getTypeStoreSize")]
    pub fn size(&self) -> u64 {
        self.size_in_bits.div_ceil(8)
    }

    /// The distance between the elements of an array: the size, rounded up to the ABI alignment.
    /// Returns `None` if that alignment is zero.
    #[doc(alias = "getTypeAllocSize")]
    pub fn stride(&self) -> Option<u64> {
        self.size().checked_next_multiple_of(self.alignment.abi)
    }

    /// The offset of the field or element `index`, if there is one.
    #[doc(alias = "getElementOffset")]
    pub fn offset_of(&self, index: u64) -> Option<u64> {
        match self.offsets {
            Offsets::None => None,
            Offsets::Listed(ref offsets) => offsets.get(usize::try_from(index).ok()?).copied(),
            Offsets::Strided { stride, count } => (index < count).then(|| stride * index),
        }
    }
}
