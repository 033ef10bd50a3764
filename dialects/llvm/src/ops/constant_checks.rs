//! Which attributes can be a constant of which type.

use regionir::FloatFormat;
use regionir::prelude::*;

use super::constraints::vector_length;
use crate::attrs::{UndefAttr, ZeroAttr};
use crate::types::{ArrayType, StructType, TargetExtType, member_count};

/// The error of a check is a problem, in words that follow the op's name.
type Verdict = std::result::Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(problem) }
}

/// Checks that an `llvm.mlir.constant` of type `ty` can have this `value`.
pub(super) fn check_constant(ctx: &Context, value: Attr, ty: Type) -> Verdict {
    if let AttrKind::String { value, .. } = value.kind(ctx) {
        return check_string(ctx, value, ty);
    }
    if let Some(StructType { body, .. }) = ty.downcast(ctx) {
        return check_struct(ctx, value, &body);
    }
    require(!ty.is::<TargetExtType>(ctx), "cannot have a target extension type")?;
    match value.kind(ctx) {
        AttrKind::Int(_) => {
            require(ty.int_width(ctx).is_some(), "needs an integer type for an integer")
        }
        AttrKind::Float(float) => check_float(ctx, float.format(), Leaves::of(ctx, ty).ty),
        AttrKind::Array(_) => check_array_of_structs(ctx, value, ty),
        AttrKind::Dense { ty: shaped, values } => {
            check_elements(ctx, shaped, values.is_splat(), ty)
        }
        AttrKind::DenseResource { ty: shaped, .. }
        | AttrKind::DenseStrings { ty: shaped, .. }
        | AttrKind::Sparse { ty: shaped, .. } => check_elements(ctx, shaped, false, ty),
        _ => Err("needs an integer, a float, a string, elements or an array as its value"),
    }
}

pub(super) fn string_type(ctx: &Context, bytes: &[u8]) -> Type {
    ArrayType::get(ctx, ctx.int_type(8), bytes.len() as u64)
}

pub(super) fn check_string(ctx: &Context, text: Ident, ty: Type) -> Verdict {
    require(
        ty == string_type(ctx, text.as_bytes(ctx)),
        "needs an array of i8 as long as its string",
    )
}

fn check_struct(ctx: &Context, value: Attr, members: &[Type]) -> Verdict {
    let items = value.as_array(ctx).filter(|items| items.len() == members.len());
    let items = items.ok_or("needs an array with an item for each member of its struct")?;
    for (&item, &member) in items.iter().zip(members) {
        let is_number = matches!(item.kind(ctx), AttrKind::Int(_) | AttrKind::Float(_));
        let fits = is_number && item.ty(ctx) == Some(member) && member != ctx.index_type();
        require(fits, "needs a number of the member's type for each member of its struct")?;
    }
    Ok(())
}

/// A float may also stand for an integer of its width, which is how formats that LLVM lacks are kept.
fn check_float(ctx: &Context, format: FloatFormat, ty: Type) -> Verdict {
    let fits = ty.float_format(ctx).is_none_or(|other| other == format)
        && ty.int_width(ctx).is_none_or(|width| width == format.width());
    require(fits, "needs the type of its float, or an integer type of that width")
}

/// The scalars within nested arrays and vectors.
struct Leaves {
    ty: Type,
    /// How many there are, unless that overflows.
    count: Option<u64>,
    is_scalable: bool,
}

impl Leaves {
    fn of(ctx: &Context, ty: Type) -> Self {
        let mut leaves = Self { ty, count: Some(1), is_scalable: false };
        while let Some(ArrayType { element_type, num_elements }) = leaves.ty.downcast(ctx) {
            leaves.ty = element_type;
            leaves.count = leaves.count.and_then(|count| count.checked_mul(num_elements));
        }
        if let Some(length) = vector_length(ctx, leaves.ty) {
            leaves.ty = leaves.ty.element_type(ctx).unwrap_or(leaves.ty);
            leaves.count = leaves.count.and_then(|count| count.checked_mul(length.count));
            leaves.is_scalable = length.is_scalable;
        }
        leaves
    }
}

/// Checks elements whose own type is `shaped`.
fn check_elements(ctx: &Context, shaped: Type, is_splat: bool, ty: Type) -> Verdict {
    let leaves = Leaves::of(ctx, ty);
    if leaves.is_scalable {
        require(is_splat, "needs a splat for a scalable vector")?;
    } else {
        require(leaves.ty != ty, "needs a vector or an array type for elements")?;
        let counts_agree = leaves.count.is_some() && leaves.count == shaped.element_count(ctx);
        require(counts_agree, "needs as many elements as its type has")?;
    }
    let element = shaped.element_type(ctx).unwrap_or(shaped);
    if let Some(format) = element.float_format(ctx) {
        return check_float(ctx, format, leaves.ty);
    }
    let fits = element.int_width(ctx).is_none() || leaves.ty.int_width(ctx).is_some();
    require(fits, "needs an integer element type for integer elements")
}

/// Checks nested array attributes against nested arrays of structs.
fn check_array_of_structs(ctx: &Context, value: Attr, ty: Type) -> Verdict {
    const PROBLEM: &str = "needs a struct type, or arrays of structs, for an array attribute";
    require(ty.is::<ArrayType>(ctx), PROBLEM)?;
    require(Leaves::of(ctx, ty).ty.is::<StructType>(ctx), PROBLEM)?;

    // One level of nesting at a time. Items can be shared, so each is checked once a level.
    let mut level = vec![value];
    let mut level_type = Some(ty);
    while let Some(ty) = level_type {
        let length = member_count(ctx, ty);
        let mut seen = HandleSet::new();
        let mut next_level = Vec::new();
        for item in level {
            if item.is::<ZeroAttr>(ctx) || item.is::<UndefAttr>(ctx) {
                continue;
            }
            let items = item.as_array(ctx).filter(|items| Some(items.len() as u64) == length);
            let items =
                items.ok_or("needs zero, undef or an array of the right length at each level")?;
            next_level.extend(items.iter().filter(|&&item| seen.insert(item)));
        }
        level = next_level;
        level_type = ArrayType::element_type_of(ctx, ty);
    }
    Ok(())
}
