//! The attributes of constants and of the initial values of globals.

use regionir::prelude::*;

use super::lowering::Lowering;
use super::types::scalar_width;
use crate::is_compatible_type;

/// `value` with its numbers in their lowered type.
pub(super) fn lower_attr(l: &Lowering<'_>, value: Attr) -> Result<Attr> {
    let unsupported = || l.error("its value must be a number or hold numbers");
    let ty = value.ty(l).ok_or_else(unsupported)?;
    let old = ty.element_type(l).unwrap_or(ty);
    let new = l.lowered_type(old)?;
    let wrap = |number: Int| number.wrap_signed(scalar_width(l, new));
    let is_unchanged = match old.kind(l) {
        TypeKind::Complex(part) => is_compatible_type(l, part),
        _ => new == old,
    };
    match value.kind(l) {
        AttrKind::Int(_)
        | AttrKind::Float(_)
        | AttrKind::Dense { .. }
        | AttrKind::DenseResource { .. }
        | AttrKind::Sparse { .. }
            if is_unchanged =>
        {
            Ok(value)
        }
        AttrKind::Int(number) => Ok(l.int_attr(new, wrap(number.value()))),
        AttrKind::Float(number) => Ok(l.int_attr(new, wrap(number.to_bits().into()))),
        AttrKind::Dense { values, .. } if new.int_width(l).is_some() => {
            let count = if values.is_splat() { 1 } else { usize::MAX };
            let numbers: Vec<Int> = match (values.ints(), values.floats()) {
                (Some(ints), _) => ints.take(count).map(wrap).collect(),
                (_, Some(floats)) => {
                    floats.take(count).map(|float| wrap(float.to_bits().into())).collect()
                }
                _ => return Err(unsupported()),
            };
            let lowered = l.dense_int_attr(ty.with_element_type(l, new), numbers);
            lowered.map_err(|error| l.error(error.message()))
        }
        AttrKind::DenseResource { blob: Some(blob), .. } => {
            let dense = l.dense_attr_from_bytes(ty, blob.data.as_bytes(l));
            lower_attr(l, dense.map_err(|error| l.error(error.message()))?)
        }
        _ => Err(l.error(format_args!("its '{}' elements must be dense", old.display(l)))),
    }
}

/// The one element of the lowered `value`, which has rank 0. A complex number is a list of two.
pub(super) fn only_element(l: &Lowering<'_>, value: Attr) -> Result<Attr> {
    let elements = match value.kind(l) {
        AttrKind::Dense { values, .. } => Some(values),
        AttrKind::DenseResource { ty, blob: Some(blob), .. } => l
            .dense_attr_from_bytes(ty, blob.data.as_bytes(l))
            .ok()
            .and_then(|dense| dense.as_elements(l)),
        _ => None,
    };
    let elements = elements.ok_or_else(|| l.error("its one element must be dense"))?;
    let ty = match elements.element_type().kind(l) {
        TypeKind::Complex(part) => part,
        _ => elements.element_type(),
    };
    let ints = elements.ints().into_iter().flatten().map(|number| l.int_attr(ty, number));
    let floats =
        elements.floats().into_iter().flatten().map(|number| l.attr(AttrKind::Float(number)));
    match ints.chain(floats).collect::<Vec<_>>()[..] {
        [] => Err(l.error("its one element must be a number")),
        [number] => Ok(number),
        ref parts => Ok(l.array_attr(parts)),
    }
}
