//! The fields into which `sroa` splits a struct or an array.
//!
//! Member `i` is field `2 * i`, and the padding after it is field `2 * i + 1`. Padding must be a
//! field, since a `memcpy` preserves it and a union may keep data there.

use std::ops::Range;

use regionir::layout::{Layout, SharedLayout};
use regionir::prelude::*;

use super::offsets::allocated_type;
use crate::ops::AllocaOp;
use crate::types::{ArrayType, member_count, member_type};

/// Padding of at most this many bytes is an integer, and longer padding is an array of bytes.
const MAX_INTEGER_PADDING: u64 = 16;

/// The fields of one allocation.
pub(super) struct Fields {
    ty: Type,
    member_count: u64,
    layout: Layout,
    layouts: SharedLayout,
}

impl Fields {
    /// The fields of what `op` allocates, if that is a struct or an array with a layout.
    pub(super) fn of(ir: &Ir, op: AllocaOp) -> Option<Self> {
        let ty = allocated_type(ir, op)?;
        let member_count = member_count(ir, ty)?;
        let layouts = SharedLayout::at(ir, op);
        Some(Self { ty, member_count, layout: layouts.layout(ir, ty)?, layouts })
    }

    /// The fields of the allocation whose result is `address`.
    pub(super) fn at(ir: &Ir, address: Value) -> Option<Self> {
        Self::of(ir, address.defined_by(ir)?)
    }

    pub(super) fn count(&self) -> Option<u64> {
        self.member_count.checked_mul(2)
    }

    pub(super) fn size(&self) -> u64 {
        self.layout.size()
    }

    pub(super) fn is_array(&self, ctx: &Context) -> bool {
        self.ty.is::<ArrayType>(ctx)
    }

    pub(super) fn is_padding(field: u64) -> bool {
        field % 2 == 1
    }

    fn member_start(&self, member: u64) -> u64 {
        self.layout.offset_of(member).unwrap_or(self.size())
    }

    fn member_type(&self, ctx: &Context, member: u64) -> Type {
        member_type(ctx, self.ty, member).expect("the member exists")
    }

    /// The bytes that `field` covers.
    pub(super) fn range(&self, ctx: &Context, field: u64) -> Range<u64> {
        let member = field / 2;
        let start = self.member_start(member);
        let layout = self.layouts.layout(ctx, self.member_type(ctx, member));
        let end = start + layout.expect("the aggregate has a layout").size();
        if Self::is_padding(field) { end..self.member_start(member + 1) } else { start..end }
    }

    pub(super) fn field_type(&self, ctx: &Context, field: u64) -> Type {
        if !Self::is_padding(field) {
            return self.member_type(ctx, field / 2);
        }
        let Range { start, end } = self.range(ctx, field);
        match end - start {
            size @ ..=MAX_INTEGER_PADDING => ctx.int_type(8 * size as u32),
            size => ArrayType::get(ctx, ctx.int_type(8), size),
        }
    }

    /// The field that holds the byte at `offset`, and the bytes that the field covers.
    pub(super) fn containing(&self, ctx: &Context, offset: u64) -> Option<(u64, Range<u64>)> {
        if offset >= self.size() {
            return None;
        }
        // Search for the last member that starts at or before `offset`.
        let mut members = 0..self.member_count;
        while members.end - members.start > 1 {
            let middle = members.start.midpoint(members.end);
            if self.member_start(middle) <= offset {
                members.start = middle;
            } else {
                members.end = middle;
            }
        }
        let field = members.start.checked_mul(2)?;
        let mut candidates =
            [field, field + 1].into_iter().map(|field| (field, self.range(ctx, field)));
        candidates.find(|(_, range)| range.contains(&offset))
    }
}
