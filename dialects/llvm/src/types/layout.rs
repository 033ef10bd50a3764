//! The sizes and alignments of the dialect's types.

use regionir::layout::{Alignment, HasLayout, Layout, LayoutKey, LayoutSpec};
use regionir::prelude::*;

use super::aggregates::{ArrayType, StructType};
use super::scalars::{PPCFP128Type, PointerType};

/// The bits of a pointer, and of its alignment, where no spec states them.
const DEFAULT_POINTER_BITS: u64 = 64;

/// What a spec states about a pointer.
struct PointerEntry {
    layout: Layout,
    index_width: u32,
}

impl PointerType {
    /// The width of the integers that `llvm.getelementptr` computes offsets in. Returns `None` if
    /// the entry of `spec` for this pointer is malformed.
    #[doc(alias = "getIndexBitwidth")]
    pub fn index_width(self, ctx: &Context, spec: &LayoutSpec) -> Option<u32> {
        Some(self.entry(ctx, spec)?.index_width)
    }

    /// An address space without an entry is like address space 0.
    fn entry(self, ctx: &Context, spec: &LayoutSpec) -> Option<PointerEntry> {
        let stated = |pointer: Self| spec.get(LayoutKey::Type(pointer.to_type(ctx)));
        let numbers = match stated(self).or_else(|| stated(Self::default())) {
            Some(value) => numbers(ctx, value)?,
            None => vec![DEFAULT_POINTER_BITS; 3],
        };
        let (&[size, abi, preferred], index) = numbers.split_first_chunk()?;
        let layout = Layout::scalar(size, Alignment::from_bits(abi, preferred)?);
        let index_width = u32::try_from(index.first().copied().unwrap_or(size)).ok()?;
        (index_width > 0 && size > 0).then_some(PointerEntry { layout, index_width })
    }
}

/// The elements of `dense<[a, b, ...]>`, if there are at most as many as any entry has.
fn numbers(ctx: &Context, value: Attr) -> Option<Vec<u64>> {
    let elements = value.as_elements(ctx).filter(|elements| elements.len() <= 4)?;
    elements.ints()?.map(|int| int.to()).collect()
}

impl HasLayout for PointerType {
    fn layout(&self, ctx: &Context, spec: &LayoutSpec, _: &[Layout]) -> Option<Layout> {
        Some(self.entry(ctx, spec)?.layout)
    }
}

impl HasLayout for ArrayType {
    fn parts(&self, _: &Context) -> Vec<Type> {
        vec![self.element_type]
    }

    fn layout(&self, _: &Context, _: &LayoutSpec, parts: &[Layout]) -> Option<Layout> {
        Layout::array(&parts[0], self.num_elements)
    }
}

impl HasLayout for StructType {
    fn parts(&self, _: &Context) -> Vec<Type> {
        self.body.clone()
    }

    fn layout(&self, ctx: &Context, spec: &LayoutSpec, fields: &[Layout]) -> Option<Layout> {
        if self.is_opaque {
            return None;
        }
        if self.is_packed {
            return Layout::packed_structure(fields);
        }
        let mut layout = Layout::structure(fields)?;
        // The entry for the empty struct gives the least alignments of every struct.
        if let Some(value) = spec.get(LayoutKey::Type(Self::literal(ctx, &[]))) {
            let bits = numbers(ctx, value)?;
            let least = Alignment::from_bits((*bits.first()?).max(8), *bits.last()?)?;
            layout.alignment.abi = layout.alignment.abi.max(least.abi);
            layout.alignment.preferred = layout.alignment.preferred.max(least.preferred);
        }
        Some(layout)
    }
}

impl HasLayout for PPCFP128Type {
    fn layout(&self, _: &Context, _: &LayoutSpec, _: &[Layout]) -> Option<Layout> {
        Some(Layout::scalar(128, Alignment::natural(128)))
    }
}
