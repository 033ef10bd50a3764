//! Decoding the properties of an op that are stored as a list without names.

use regionir::{Attr, Ident, NamedAttr, PropertyStorage};
use smallvec::SmallVec;

use super::error::Result;
use super::fields::Fields;
use crate::format::version;
use crate::stored_properties::ListedProperty;

/// A sparse list of sizes spends at most this many bits on the position of each.
const MAX_POSITION_BITS: u64 = 8;

impl Fields<'_, '_> {
    /// Reads the properties that `list` describes, as a dictionary.
    pub(super) fn listed_properties(&mut self, list: &[ListedProperty]) -> Result<Attr> {
        let ctx = self.ctx;
        let has_bare_sizes = self.tables.version >= version::BARE_SEGMENT_SIZES;
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        for property in list {
            let value = match property.storage {
                PropertyStorage::Optional => self.optional_attr()?,
                PropertyStorage::Number(width) => Some(self.bare_number(width)?),
                PropertyStorage::SegmentSizes(count) if has_bare_sizes => {
                    Some(ctx.i32_array_attr(&self.segment_sizes(count)?))
                }
                _ => Some(self.attr()?),
            };
            entries.extend(value.map(|value| NamedAttr { name: property.name, value }));
        }
        Ok(ctx.dict_attr(&entries))
    }

    /// Reads only the property `name` of `list`, if it is stored as an attribute and is present.
    pub(super) fn listed_property(
        &mut self,
        list: &[ListedProperty],
        name: Ident,
    ) -> Result<Option<Attr>> {
        let Some(position) = list.iter().position(|property| property.name == name) else {
            return Ok(None);
        };
        // Only attributes precede an attribute, and each is one number.
        for _ in 0..position {
            self.cursor.number()?;
        }
        match list[position].storage {
            PropertyStorage::Required => self.attr().map(Some),
            PropertyStorage::Optional => self.optional_attr(),
            _ => Ok(None),
        }
    }

    fn bare_number(&mut self, width: u32) -> Result<Attr> {
        let start = self.cursor;
        let number = self.cursor.number()?;
        if number.checked_shr(width).is_some_and(|excess| excess != 0) {
            return Err(start.error(format_args!("the number {number} is too large")));
        }
        Ok(self.ctx.int_attr(self.ctx.int_type(width), number))
    }

    /// Reads `count` sizes. The file has either the first few of them, or each that is not zero
    /// with its position in the low bits.
    fn segment_sizes(&mut self, count: usize) -> Result<Vec<i32>> {
        let mut sizes = vec![0; count];
        let (stored, is_sparse) = self.cursor.flagged_number()?;
        let position_bits = if is_sparse && stored > 0 { self.cursor.number()? } else { 0 };
        if position_bits > MAX_POSITION_BITS {
            return Err(self.cursor.error("the positions of segment sizes have too many bits"));
        }
        for index in 0..stored {
            let start = self.cursor;
            let number = self.cursor.number()?;
            let position = if is_sparse { number & ((1 << position_bits) - 1) } else { index };
            let position = start.check_index(position, count, "segment")?;
            let size = (number >> position_bits).try_into();
            sizes[position] = size.map_err(|_| start.error("a segment size is too large"))?;
        }
        Ok(sizes)
    }
}
