//! Computing the digests of attributes and data.

use std::collections::HashMap;

use regionir::prelude::*;

use super::datum::Datum;
use super::digest::Digest;

/// What the digest of a small integer starts from.
const INT_TAG: Digest = Digest::new(1);
/// Tells a byte of a pointer from a pointer with a small offset.
const BYTE_TAG: Digest = Digest::new(u64::MAX / 3);
/// The digest of every NaN.
const NAN: Digest = Digest::new(2);
/// The digest of a list without items.
pub(super) const EMPTY_LIST: Digest = Digest::new(3);
/// The digest of every closure.
const CLOSURE: Digest = Digest::new(4);

/// Computes digests. The digest of an attribute is that of its text, so it is cached.
#[derive(Default)]
pub(super) struct Digester {
    attrs: HashMap<Attr, Digest>,
}

impl Digester {
    pub(super) fn attr(&mut self, ctx: &Context, attr: Attr) -> Digest {
        *self.attrs.entry(attr).or_insert_with(|| Digest::of_bytes(attr.display(ctx).to_string()))
    }

    /// The digest of `datum`. Poison and `undef` have none, since a pass may replace them.
    pub(super) fn datum(&mut self, ctx: &Context, datum: &Datum) -> Option<Digest> {
        Some(match datum {
            Datum::Int(int) => match int.to::<i64>() {
                Some(small) => INT_TAG.with_word(small as u64),
                None => Digest::of_bytes(int.to_le_bytes()),
            },
            Datum::Float(float) if float.to_f64().is_nan() => NAN,
            Datum::Float(float) => Digest::of_bytes(float.to_bits().to_le_bytes()),
            Datum::Poison | Datum::Unspecified => return None,
            Datum::Byte(_) if datum.is_indefinite() => return None,
            Datum::Byte(byte) => {
                self.datum(ctx, &byte.whole)?.with(BYTE_TAG).with_word(byte.index.into())
            }
            Datum::Pointer(pointer) => {
                self.datum(ctx, &pointer.buffer)?.with_word(pointer.offset as u64)
            }
            Datum::Constant(attr) => self.attr(ctx, *attr),
            Datum::List(items) => self.data(ctx, items.iter())?,
            Datum::Allocation(allocation) => allocation.origin,
            Datum::Opaque(bits) => Digest::new(*bits),
            Datum::Closure(_) => CLOSURE,
            Datum::MemRef(memref) => {
                let numbers = memref.geometry.signature().into_iter().map(|number| number as u64);
                numbers.fold(self.datum(ctx, &memref.buffer)?, Digest::with_word)
            }
        })
    }

    /// The digest of a list of data, or `None` if an item is poison.
    pub(super) fn data<'a>(
        &mut self,
        ctx: &Context,
        data: impl IntoIterator<Item = &'a Datum>,
    ) -> Option<Digest> {
        let mut digest = EMPTY_LIST;
        for datum in data {
            digest = digest.with(self.datum(ctx, datum)?);
        }
        Some(digest)
    }
}
