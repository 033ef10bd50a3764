//! Which types can be sent between a device and its host, and which are dynamic.

use regionir::prelude::*;

use crate::tf_type::{self, StringType, TfTensor};

/// Whether `value` can be sent between the device and the host.
pub(super) fn is_sendable(ir: &Ir, value: Value) -> bool {
    TfTensor::accepts(ir, value.ty(ir)) && is_known_to_xla(ir, value)
}

/// Whether a cluster may return `value`. XLA has neither strings nor resources.
pub(super) fn is_known_to_xla(ir: &Ir, value: Value) -> bool {
    let element = tf_type::element(ir, value.ty(ir));
    element.downcast::<StringType>(ir).is_none() && !tf_type::is_resource(ir, element)
}

/// Whether the shape of `value`, or of what it holds, is not fully known.
#[doc(alias = "CanBeRefined")]
pub(super) fn is_dynamic(ir: &Ir, value: Value) -> bool {
    let holds_tensors = |ty| tf_type::is_variant(ir, ty) || tf_type::is_resource(ir, ty);
    let lacks_sizes = |ty: Type| {
        AnyTensor::accepts(ir, ty) && ty.shape(ir).is_none_or(|shape| shape.contains(&None))
    };
    if !holds_tensors(value.ty(ir)) {
        return lacks_sizes(value.ty(ir));
    }
    // Each type is visited once, since subtypes that repeat would otherwise take exponential time.
    let mut types: HandleSet<Type> = [value.ty(ir)].into_iter().collect();
    let mut next = 0;
    while let Some(ty) = types.get(next) {
        let subtypes = tf_type::subtypes(ir, ty);
        if lacks_sizes(ty) || (holds_tensors(ty) && subtypes.is_empty()) {
            return true;
        }
        types.extend(subtypes);
        next += 1;
    }
    false
}
