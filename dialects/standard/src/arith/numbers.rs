//! Constants as lists of numbers, so that one rule folds scalars, splats and dense elements.
//!
//! An integer is its signed value, and a float is its bits.

use regionir_ir::{Attr, AttrKind, Context, Float, Int, Type, TypeKind};
use smallvec::{SmallVec, smallvec};

use super::casts::{fixed_width, scalar};

/// The bits in each number of `ty`. Like MLIR, folding takes `index` to have 64.
pub(super) fn width(ctx: &Context, ty: Type) -> u32 {
    fixed_width(ctx, ty).unwrap_or(64)
}

/// The numbers of a constant: just one for a scalar or a splat.
fn read(ctx: &Context, constant: Attr) -> Option<SmallVec<[Int; 1]>> {
    match constant.kind(ctx) {
        AttrKind::Int(int) => Some(smallvec![int.value()]),
        AttrKind::Float(float) => Some(smallvec![float.to_bits().into()]),
        AttrKind::Dense { values, .. }
            if !matches!(values.element_type().kind(ctx), TypeKind::Complex(_)) =>
        {
            let stored = if values.is_splat() { 1 } else { usize::MAX };
            match values.ints() {
                Some(ints) => Some(ints.take(stored).collect()),
                None => Some(
                    values.floats()?.take(stored).map(|float| float.to_bits().into()).collect(),
                ),
            }
        }
        _ => None,
    }
}

/// The constant of type `ty` with the low bits of `numbers`, of which one stands for all.
pub(super) fn write(ctx: &Context, ty: Type, numbers: &[Int]) -> Option<Attr> {
    let (element, width) = (scalar(ctx, ty), width(ctx, ty));
    let bits = |number: &Int| number.wrap_unsigned(width).to::<u128>().unwrap_or(0);
    match (element.float_format(ctx), element == ty) {
        (None, true) => Some(ctx.int_attr(ty, numbers.first()?.wrap_signed(width))),
        (None, false) => ctx.dense_int_attr(ty, numbers.iter().cloned()).ok(),
        (Some(format), true) => {
            Some(ctx.attr(AttrKind::Float(Float::from_bits(format, bits(numbers.first()?)))))
        }
        (Some(_), false) => {
            let bytes =
                |number| bits(number).to_le_bytes().into_iter().take(width.div_ceil(8) as usize);
            ctx.dense_attr_from_bytes(ty, &numbers.iter().flat_map(bytes).collect::<Vec<_>>()).ok()
        }
    }
}

/// The constant of type `ty` that is `number` throughout, if the shape of `ty` is known.
pub(super) fn splat(ctx: &Context, ty: Type, number: impl Into<Int>) -> Option<Attr> {
    write(ctx, ty, &[number.into()])
}

/// The number that a constant is throughout.
pub(super) fn uniform(ctx: &Context, constant: Option<Attr>) -> Option<Int> {
    let constant =
        constant.filter(|it| it.as_elements(ctx).is_none_or(|elements| elements.is_splat()))?;
    read(ctx, constant)?.pop()
}

/// Whether `accept` accepts each number of a constant.
pub(super) fn all(ctx: &Context, constant: Option<Attr>, accept: impl FnMut(&Int) -> bool) -> bool {
    constant
        .and_then(|constant| read(ctx, constant))
        .is_some_and(|numbers| numbers.iter().all(accept))
}

/// Applies `rule` element by element, if all operands are constants and it never refuses.
pub(super) fn map(
    ctx: &Context,
    ty: Type,
    operands: &[Option<Attr>],
    rule: &dyn Fn(&[Int]) -> Option<Int>,
) -> Option<Attr> {
    if operands.contains(&None) {
        return None;
    }
    let lists: SmallVec<[_; 3]> =
        operands.iter().map(|&operand| read(ctx, operand?)).collect::<Option<_>>()?;
    let len = lists.iter().map(SmallVec::len).find(|&len| len != 1).unwrap_or(1);
    let result = |index: usize| {
        let row =
            lists.iter().map(|list| list.get(if list.len() == 1 { 0 } else { index }).cloned());
        rule(&row.collect::<Option<SmallVec<[Int; 3]>>>()?)
    };
    write(ctx, ty, &(0..len).map(result).collect::<Option<SmallVec<[Int; 1]>>>()?)
}
