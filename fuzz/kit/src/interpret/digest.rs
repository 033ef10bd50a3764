//! Hashes that stand for the results of uninterpreted functions.
//!
//! They depend on text, never on handles, so a seed gives the same run in every process.

use std::collections::HashMap;

use regionir::prelude::*;

use super::Datum;

/// Stirs two words into one, with the finalizer of SplitMix64.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let mut x = (a.rotate_left(23) ^ b).wrapping_add(a).wrapping_add(0x9E37_79B9_7F4A_7C15);
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Digest(pub u64);

impl Digest {
    pub(super) const OF_NO_DATA: Self = Self(3);

    pub(super) fn of_text(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        text.chunks(8).fold(Self(text.len() as u64), |digest, chunk| {
            digest.and(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    pub(super) fn and(self, more: u64) -> Self {
        Self(mix(self.0, more))
    }

    pub(super) fn then(self, more: Self) -> Self {
        self.and(more.0)
    }
}

/// Makes digests, and prints each attribute for that only once.
#[derive(Default)]
pub(super) struct Digests(HashMap<Attr, Digest>);

impl Digests {
    pub(super) fn attr(&mut self, ctx: &Context, attr: Attr) -> Digest {
        *self.0.entry(attr).or_insert_with(|| Digest::of_text(attr.display(ctx).to_string()))
    }

    /// Poison has none, as a pass may replace it by anything.
    pub(super) fn datum(&mut self, ctx: &Context, datum: &Datum) -> Option<Digest> {
        Some(match datum {
            Datum::Int(int) => match int.to::<i64>() {
                Some(small) => Digest(1).and(small as u64),
                None => Digest::of_text(int.to_le_bytes()),
            },
            Datum::Float(float) if float.to_f64().is_nan() => Digest(2),
            Datum::Float(float) => Digest::of_text(float.to_bits().to_le_bytes()),
            Datum::Poison => return None,
            Datum::Constant(attr) => self.attr(ctx, *attr),
            Datum::List(items) => self.data(ctx, items.iter())?,
            Datum::Allocation(allocation) => allocation.origin,
            Datum::Opaque(bits) => Digest(*bits),
        })
    }

    pub(super) fn data<'a>(
        &mut self,
        ctx: &Context,
        data: impl IntoIterator<Item = &'a Datum>,
    ) -> Option<Digest> {
        let mut digest = Digest::OF_NO_DATA;
        for datum in data {
            digest = digest.then(self.datum(ctx, datum)?);
        }
        Some(digest)
    }
}
