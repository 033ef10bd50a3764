//! Packed lists of numbers: dense elements and dense arrays.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::attr_checks::static_count;
use crate::context::{Herd, keep};
use crate::{
    Attr, AttrKind, Context, Diagnostic, Float, FloatFormat, Int, Result, Signedness, Type,
    TypeKind,
};

/// Wider dense elements are written as a hexadecimal string. A short list of them could need a huge
/// allocation, so the parser reads only so many.
pub(crate) const MAX_LISTED_WIDTH: u32 = 4096;

/// The kind of number in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Int(u32, Signedness),
    Float(FloatFormat),
}

impl Scalar {
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let int = ty.int_storage(ctx).map(|(width, signedness)| Self::Int(width, signedness));
        int.or_else(|| ty.float_format(ctx).map(Self::Float))
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Int(width, _) => width,
            Self::Float(format) => format.width(),
        }
    }

    fn byte_len(self) -> usize {
        self.width().div_ceil(8) as usize
    }
}

/// How one element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ElementLayout {
    pub(crate) ty: Type,
    pub(crate) scalar: Scalar,
    pub(crate) complex: bool,
}

impl ElementLayout {
    /// The layout of elements of type `ty`, if they are numbers.
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let (part, complex) = match ty.kind(ctx) {
            TypeKind::Complex(part) => (part, true),
            _ => (ty, false),
        };
        Some(Self { ty, scalar: Scalar::of(ctx, part)?, complex })
    }

    pub(crate) fn byte_len(self) -> usize {
        self.scalar.byte_len() * self.scalar_count()
    }

    /// The numbers in one element.
    fn scalar_count(self) -> usize {
        if self.complex { 2 } else { 1 }
    }

    /// Whether its hexadecimal form packs eight elements into a byte.
    pub(crate) fn is_bit(self) -> bool {
        !self.complex && self.scalar.width() == 1
    }

    fn is_for_dense_array(self) -> bool {
        let width = self.scalar.width();
        !self.complex && self.ty != Type::INDEX && (width == 1 || width.is_multiple_of(8))
    }
}

/// The numbers of dense elements or of a dense array, in row-major order.
///
/// Dense elements that are all equal are stored once, however many there are.
///
/// ```
/// # use regionir::{Context, Dialects};
/// let ctx = Context::new(Dialects::new());
/// let attr = ctx.parse_attr("dense<[[1.5], [-2.0]]> : tensor<2x1xf16>").unwrap();
/// let floats = attr.as_elements(&ctx).unwrap().floats().unwrap();
/// assert_eq!(floats.map(|float| float.to_f64()).collect::<Vec<_>>(), [1.5, -2.0]);
/// ```
#[doc(alias = "DenseElementsAttr", alias = "DenseArrayAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Elements<'a> {
    pub(crate) layout: ElementLayout,
    len: u64,
    bytes: &'a [u8],
}

impl<'a> Elements<'a> {
    pub(crate) fn keep(self, herd: &Herd) -> Elements<'_> {
        Elements { layout: self.layout, len: self.len, bytes: keep(herd, self.bytes) }
    }

    /// The type of one element.
    pub fn element_type(self) -> Type {
        self.layout.ty
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> u64 {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Whether this is a *splat*: one stored element stands for all.
    pub fn is_splat(self) -> bool {
        self.len > 0 && self.bytes.len() == self.layout.byte_len()
    }

    /// The stored bytes: each number little-endian, padded to whole bytes.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        if self.len == 0 { &[] } else { self.bytes }
    }

    /// The bytes as MLIR stores them. They differ from [`as_bytes`](Self::as_bytes) in two ways:
    ///
    /// - Elements of one bit are packed eight to a byte, with the first in the lowest bit. A splat
    ///   of them is the byte `0x00` or `0xFF`.
    /// - A splat keeps its number even if there are no elements.
    ///
    /// This describes dense elements. A dense array is never packed.
    #[doc(alias = "getRawData")]
    pub fn to_packed_bytes(self) -> Cow<'a, [u8]> {
        match self.bytes {
            _ if !self.layout.is_bit() => self.bytes.into(),
            [splat] => vec![splat.wrapping_neg()].into(),
            _ => pack_bits(self.bytes).into(),
        }
    }

    /// The one number of a literal such as `dense<7> : tensor<0xi8>`, which stands for no element.
    pub(crate) fn unused_splat(self) -> Option<Self> {
        if self.len == 0 && !self.bytes.is_empty() { Some(Self { len: 1, ..self }) } else { None }
    }

    /// The integers, read as [`IntAttr::value`](crate::IntAttr::value) does. A complex element
    /// gives its real part, then its imaginary part.
    pub fn ints(self) -> Option<impl Iterator<Item = Int> + use<'a>> {
        let Scalar::Int(width, signedness) = self.layout.scalar else { return None };
        Some(self.scalars().map(move |bytes| match signedness {
            Signedness::Unsigned => Int::from_le_bytes(bytes).wrap_unsigned(width),
            _ => Int::from_le_bytes(bytes).wrap_signed(width),
        }))
    }

    /// The floats. A complex element gives its real part, then its imaginary part.
    pub fn floats(self) -> Option<impl Iterator<Item = Float> + use<'a>> {
        let Scalar::Float(format) = self.layout.scalar else { return None };
        Some(self.scalars().map(move |bytes| {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Float::from_bits(format, bits)
        }))
    }

    /// The bytes of each number. A splat yields its element `len` times.
    fn scalars(self) -> impl Iterator<Item = &'a [u8]> {
        let size = self.layout.scalar.byte_len();
        let count = self.len.saturating_mul(self.layout.scalar_count() as u64);
        let mut start = 0;
        (0..count).map(move |_| {
            let scalar = &self.bytes[start..start + size];
            start = if start + size == self.bytes.len() { 0 } else { start + size };
            scalar
        })
    }

    pub(crate) fn is_valid_dense_array(self) -> bool {
        let byte_len = self.len.checked_mul(self.layout.byte_len() as u64);
        let has_each_element = byte_len == Some(self.bytes.len() as u64);
        has_each_element && self.layout.is_for_dense_array()
    }

    /// Whether equal elements are stored once, as uniquing needs.
    pub(crate) fn is_compact(self) -> bool {
        compact(self.bytes, self.layout.byte_len()).len() == self.bytes.len()
    }
}

/// The first element of `bytes` if all are equal, and otherwise all. Each has `size` bytes.
fn compact(bytes: &[u8], size: usize) -> &[u8] {
    // The elements are all equal if shifting the list by one changes nothing.
    let all_equal = bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size];
    if all_equal { &bytes[..size] } else { bytes }
}

/// Packs booleans, which have a byte each, eight to a byte with the first in the lowest bit.
pub(crate) fn pack_bits(booleans: &[u8]) -> Vec<u8> {
    let mut packed = vec![0; booleans.len().div_ceil(8)];
    for (index, boolean) in booleans.iter().enumerate() {
        packed[index / 8] |= boolean << (index % 8);
    }
    packed
}

/// A byte for each of `count` booleans, if `bytes` has them packed. The length of `bytes` tells.
fn unpack_bits(bytes: &[u8], layout: ElementLayout, count: u64) -> Option<Vec<u8>> {
    let is_packed = layout.is_bit() && bytes.len() as u64 == count.div_ceil(8);
    let bit = |index: usize| (bytes[index / 8] >> (index % 8)) & 1;
    is_packed.then(|| (0..count as usize).map(bit).collect())
}

/// The low `width` bits of each value, as [`Elements::as_bytes`] has them.
fn pack(width: u32, values: impl IntoIterator<Item = impl Into<Int>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for value in values {
        value.into().append_bits(width, &mut bytes);
    }
    bytes
}

impl Context {
    /// Dense elements of type `ty`, from the [bytes](Elements::as_bytes) of all elements, or of one
    /// element for a splat.
    pub fn dense_attr_from_bytes(&self, ty: Type, bytes: &[u8]) -> Result<Attr> {
        let attr = self.dense_attr_as_written(ty, bytes)?;
        let has_unused_splat = attr.as_elements(self).and_then(Elements::unused_splat).is_some();
        if has_unused_splat { self.dense_attr_as_written(ty, &[]) } else { Ok(attr) }
    }

    /// Dense elements of type `ty`, from their [packed bytes](Elements::to_packed_bytes). Elements of
    /// one bit may also have a byte each.
    #[doc(alias = "getFromRawBuffer")]
    pub fn dense_attr_from_packed_bytes(&self, ty: Type, bytes: &[u8]) -> Result<Attr> {
        let count = static_count(self, ty)?;
        let layout = ty.element_type(self).and_then(|element| ElementLayout::of(self, element));
        match layout.and_then(|layout| unpack_bits(bytes, layout, count)) {
            Some(unpacked) => self.dense_attr_as_written(ty, &unpacked),
            None => self.dense_attr_as_written(ty, bytes),
        }
    }

    /// Like `dense_attr_from_bytes`, but keeps the number of a splat even if `ty` has no elements.
    pub(crate) fn dense_attr_as_written(&self, ty: Type, bytes: &[u8]) -> Result<Attr> {
        let len = static_count(self, ty)?;
        let layout = ty.element_type(self).and_then(|element| ElementLayout::of(self, element));
        let layout = layout.ok_or_else(|| Diagnostic::new("the elements are not numbers"))?;
        let size = layout.byte_len();
        if bytes.len() != size && Some(bytes.len() as u64) != len.checked_mul(size as u64) {
            let found = bytes.len();
            let ty = ty.display(self);
            return Err(Diagnostic::new(format!("{found} bytes of data do not fit '{ty}'")));
        }

        // Uniquing needs the padding in the last byte of each number to be zero.
        let mut masked = Vec::new();
        let last_byte_bits = layout.scalar.width() % 8;
        if last_byte_bits != 0 {
            masked.extend_from_slice(bytes);
            for scalar in masked.chunks_mut(layout.scalar.byte_len()) {
                scalar[scalar.len() - 1] &= (1 << last_byte_bits) - 1;
            }
        }
        let bytes = if masked.is_empty() { bytes } else { &masked };
        let bytes = compact(bytes, size);
        Ok(self.intern_attr(AttrKind::Dense { ty, values: Elements { layout, len, bytes } }))
    }

    /// Dense integers of type `ty`, from the low bits of `values`. A single value makes a splat.
    pub fn dense_int_attr(
        &self,
        ty: Type,
        values: impl IntoIterator<Item = impl Into<Int>>,
    ) -> Result<Attr> {
        let Some(Scalar::Int(width, _)) = self.scalar_in(ty) else {
            return Err(Diagnostic::new(format!("'{}' holds no integers", ty.display(self))));
        };
        self.dense_attr_from_bytes(ty, &pack(width, values))
    }

    /// Dense floats of type `ty`, by rounding `values`. A single value makes a splat.
    pub fn dense_float_attr(
        &self,
        ty: Type,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<Attr> {
        let Some(Scalar::Float(format)) = self.scalar_in(ty) else {
            return Err(Diagnostic::new(format!("'{}' holds no floats", ty.display(self))));
        };
        let bits = values.into_iter().map(|value| Float::from_f64(format, value).to_bits());
        self.dense_attr_from_bytes(ty, &pack(format.width(), bits))
    }

    /// The kind of number in the elements of `shaped`.
    fn scalar_in(&self, shaped: Type) -> Option<Scalar> {
        Some(ElementLayout::of(self, shaped.element_type(self)?)?.scalar)
    }

    /// A dense array of `element`s, from their [bytes](Elements::as_bytes).
    pub fn dense_array_attr_from_bytes(&self, element: Type, bytes: &[u8]) -> Result<Attr> {
        let layout = self.dense_array_layout(element)?;
        let len = bytes.len().checked_div(layout.byte_len()).unwrap_or(0) as u64;
        self.dense_array_attr(layout, len, bytes)
    }

    /// Like [`dense_array_attr_from_bytes`](Self::dense_array_attr_from_bytes), with the number of
    /// items. That number does not follow from the bytes if the items are `i0`s.
    pub fn dense_array_attr_of_len(&self, element: Type, len: u64, bytes: &[u8]) -> Result<Attr> {
        self.dense_array_attr(self.dense_array_layout(element)?, len, bytes)
    }

    pub(crate) fn dense_array_attr(
        &self,
        layout: ElementLayout,
        len: u64,
        bytes: &[u8],
    ) -> Result<Attr> {
        self.try_attr(AttrKind::DenseArray(Elements { layout, len, bytes }))
    }

    pub(crate) fn dense_array_layout(&self, element: Type) -> Result<ElementLayout> {
        ElementLayout::of(self, element).filter(|layout| layout.is_for_dense_array()).ok_or_else(
            || Diagnostic::new("a dense array holds `i1`, or integers or floats of whole bytes"),
        )
    }

    /// `array<i32: values>`
    pub fn i32_array_attr(&self, values: &[i32]) -> Attr {
        let items: SmallVec<[_; 8]> = values.iter().map(|value| value.to_le_bytes()).collect();
        Diagnostic::or_panic(self.dense_array_attr_from_bytes(Type::I32, items.as_flattened()))
    }

    /// `array<i64: values>`
    pub fn i64_array_attr(&self, values: &[i64]) -> Attr {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Diagnostic::or_panic(self.dense_array_attr_from_bytes(Type::I64, &bytes))
    }
}
