//! The sizes and alignments of the dialect's types.

use regionir::FloatFormat;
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

impl PointerEntry {
    /// Reads `[size, abi, preferred]` or `[size, abi, preferred, index width]`, in bits.
    fn from_numbers(numbers: &[u64]) -> Option<Self> {
        let (&[size, abi, preferred], rest) = numbers.split_first_chunk()?;
        let layout = Layout::scalar(size, Alignment::from_bits(abi, preferred)?);
        let index_width = u32::try_from(rest.first().copied().unwrap_or(size)).ok()?;
        (size > 0 && index_width > 0 && abi <= preferred).then_some(Self { layout, index_width })
    }
}

impl PointerType {
    /// The width of the integers that `llvm.getelementptr` computes offsets in. Returns `None` if
    /// the entry of `spec` for this pointer is malformed, which the verifier refuses.
    #[doc(alias = "getIndexBitwidth")]
    pub fn index_width(self, ctx: &Context, spec: &LayoutSpec) -> Option<u32> {
        Some(self.entry(ctx, spec)?.index_width)
    }

    /// An address space without an entry is like address space 0.
    fn entry(self, ctx: &Context, spec: &LayoutSpec) -> Option<PointerEntry> {
        let stated = |pointer: Self| spec.get(LayoutKey::Type(pointer.to_type(ctx)));
        match stated(self).or_else(|| stated(Self::default())) {
            Some(value) => PointerEntry::from_numbers(&numbers(ctx, value)?),
            None => PointerEntry::from_numbers(&[DEFAULT_POINTER_BITS; 3]),
        }
    }
}

/// The elements of `dense<[a, b, ...]>`, if there are at most as many as any entry has.
fn numbers(ctx: &Context, value: Attr) -> Option<Vec<u64>> {
    let elements = value.as_elements(ctx).filter(|elements| elements.len() <= 4)?;
    elements.ints()?.map(|int| int.to()).collect()
}

/// Reads the entry for the empty struct, which gives the least alignments of every struct.
fn least_struct_alignment(ctx: &Context, value: Attr) -> Option<Alignment> {
    let (abi, preferred) = match *numbers(ctx, value)? {
        [abi] => (abi, abi),
        [abi, preferred] if abi <= preferred => (abi, preferred),
        _ => return None,
    };
    // LLVM writes 0 for no requirement.
    Alignment::from_bits(if abi == 0 { 8 } else { abi }, preferred)
}

impl HasLayout for PointerType {
    fn layout(&self, ctx: &Context, spec: &LayoutSpec, _: &[Layout]) -> Option<Layout> {
        Some(self.entry(ctx, spec)?.layout)
    }

    fn check_entry(&self, ctx: &Context, value: Attr) -> Result<()> {
        match numbers(ctx, value).and_then(|numbers| PointerEntry::from_numbers(&numbers)) {
            Some(_) => Ok(()),
            None => Err(Diagnostic::new(
                "expected a size, an ABI alignment, a preferred alignment that is no smaller, \
                 and optionally an index width",
            )),
        }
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
        if let Some(value) = spec.get(LayoutKey::Type(Self::literal(ctx, &[]))) {
            let least = least_struct_alignment(ctx, value)?;
            layout.alignment.abi = layout.alignment.abi.max(least.abi);
            layout.alignment.preferred = layout.alignment.preferred.max(least.preferred);
        }
        Some(layout)
    }

    fn check_entry(&self, ctx: &Context, value: Attr) -> Result<()> {
        if *self != Self::default() {
            return Err(Diagnostic::new("only '!llvm.struct<()>' may have an entry"));
        }
        match least_struct_alignment(ctx, value) {
            Some(_) => Ok(()),
            None => Err(Diagnostic::new(
                "expected an ABI alignment, and optionally a preferred alignment that is no smaller",
            )),
        }
    }
}

impl HasLayout for PPCFP128Type {
    fn parts(&self, ctx: &Context) -> Vec<Type> {
        vec![ctx.float_type(FloatFormat::F128)]
    }

    fn layout(&self, _: &Context, _: &LayoutSpec, parts: &[Layout]) -> Option<Layout> {
        Some(parts[0].clone())
    }
}
