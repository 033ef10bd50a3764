//! Encoding the properties of an op as a list without names.

use regionir::{Attr, Context, Encoder, PropertyStorage};

use super::fields::Fields;
use super::output::Output;
use crate::stored_properties::ListedProperty;

/// A sparse list of sizes can give only this many positions.
const MAX_SPARSE_LEN: usize = 256;

/// The value of one listed property.
pub(super) enum Listed {
    Required(Attr),
    Optional(Option<Attr>),
    Number(u64),
    SegmentSizes(Vec<u32>),
}

/// The values of `list` in the dictionary `properties`. Returns `None` if the list cannot hold
/// exactly those properties, as when the op is invalid or has an undeclared property.
pub(super) fn to_list(
    ctx: &Context,
    list: &[ListedProperty],
    properties: Attr,
) -> Option<Vec<Listed>> {
    let entries = properties.as_dict(ctx)?;
    let mut unlisted = entries.len();
    if unlisted > list.len() {
        return None;
    }
    let mut values = Vec::with_capacity(list.len());
    for property in list {
        let value =
            entries.iter().find(|entry| entry.name == property.name).map(|entry| entry.value);
        unlisted = unlisted.checked_sub(value.is_some().into())?;
        values.push(match property.storage {
            PropertyStorage::Optional => Listed::Optional(value),
            PropertyStorage::Number(width) => Listed::Number(to_number(ctx, value?, width)?),
            PropertyStorage::SegmentSizes(count) => {
                Listed::SegmentSizes(to_sizes(ctx, value?, count)?)
            }
            _ => Listed::Required(value?),
        });
    }
    (unlisted == 0).then_some(values)
}

fn to_number(ctx: &Context, attr: Attr, width: u32) -> Option<u64> {
    let number = attr.as_int(ctx).filter(|_| attr.ty(ctx) == Some(ctx.int_type(width)))?;
    number.wrap_unsigned(width).to()
}

fn to_sizes(ctx: &Context, attr: Attr, count: usize) -> Option<Vec<u32>> {
    let sizes = <Vec<i32> as regionir::AttrValue>::from_attr(ctx, attr)?;
    if sizes.len() != count {
        return None;
    }
    sizes.into_iter().map(|size| size.try_into().ok()).collect()
}

impl Fields<'_, '_> {
    pub(super) fn listed_properties(&mut self, values: &[Listed]) {
        for value in values {
            match *value {
                Listed::Required(attr) => self.attr(attr),
                Listed::Optional(attr) => self.optional_attr(attr),
                Listed::Number(number) => self.number(number),
                Listed::SegmentSizes(ref sizes) => self.segment_sizes(sizes),
            }
        }
    }

    /// Writes all sizes or, if most are zero, each other size with its position in the low bits.
    fn segment_sizes(&mut self, sizes: &[u32]) {
        let out = &mut self.draft.bytes;
        let nonzero = || (0..).zip(sizes).filter(|&(_, &size)| size != 0);
        let count = nonzero().count();
        let is_sparse = sizes.len() <= MAX_SPARSE_LEN && count <= sizes.len() / 2;
        if !is_sparse {
            out.flagged(sizes.len(), false);
            return sizes.iter().for_each(|&size| out.number(size.into()));
        }
        out.flagged(count, true);
        let Some((last_position, _)) = nonzero().last() else { return };
        let position_bits = u64::BITS - u64::leading_zeros(last_position);
        out.number(position_bits.into());
        for (position, &size) in nonzero() {
            out.number(u64::from(size) << position_bits | position);
        }
    }
}
