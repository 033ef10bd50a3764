//! The layouts of builtin types, which are those that LLVM gives them.

use super::sizes::{Alignment, Layout};
use super::spec::{LayoutSpec, read_alignment};
use crate::schema::layout_entry::LayoutKey;
use crate::{Context, Dim, Type, TypeKind};

/// The types whose layouts that of `ty` depends on.
pub(super) fn parts(ctx: &Context, ty: Type) -> Vec<Type> {
    match ty.kind(ctx) {
        TypeKind::Complex(element) | TypeKind::Vector { element, .. } => vec![element],
        _ => Vec::new(),
    }
}

/// The layout of `ty`, given the layouts of its [`parts`].
pub(super) fn layout(
    ctx: &Context,
    spec: &LayoutSpec,
    ty: Type,
    parts: &[Layout],
) -> Option<Layout> {
    let integer =
        |width: u32| Some(Layout::scalar(width.into(), spec.integer_alignment(ctx, width)?));
    match ty.kind(ctx) {
        TypeKind::Int { width, .. } => integer(width),
        TypeKind::Index => integer(spec.index_width()),
        TypeKind::Float(format) => {
            let bits = format.width().into();
            let alignment = match spec.get(LayoutKey::Type(ty)) {
                Some(value) => read_alignment(ctx, value)?,
                None => Alignment::natural(bits),
            };
            Some(Layout::scalar(bits, alignment))
        }
        TypeKind::Complex(_) => complex(&parts[0]),
        TypeKind::Vector { shape, scalable, .. } if !scalable.contains(&true) => {
            vector(ctx, spec, shape, &parts[0])
        }
        _ => None,
    }
}

/// The imaginary part follows the real part, at its preferred alignment.
fn complex(part: &Layout) -> Option<Layout> {
    let offset = part.size().checked_next_multiple_of(part.alignment.preferred)?;
    let bits = offset.checked_mul(8)?.checked_add(part.size_in_bits)?;
    Some(Layout::scalar(bits, part.alignment))
}

/// The elements of the last dimension are packed, bit by bit. Each other dimension is an array.
fn vector(ctx: &Context, spec: &LayoutSpec, shape: &[Dim], element: &Layout) -> Option<Layout> {
    let mut sizes = shape.iter().rev().map(|&size| u64::try_from(size?).ok());
    let bits = sizes.next().unwrap_or(Some(1))?.checked_mul(element.size_in_bits)?;
    let row = Layout::scalar(bits, spec.vector_alignment(ctx, bits)?);
    sizes.try_fold(row, |inner, size| Layout::array(&inner, size?))
}
