//! The attributes that any `tf` op may have.

use regionir::prelude::*;

/// Whether `op` says `is_stateless = true`, which is a claim that may be wrong.
pub(crate) fn says_stateless(ir: &Ir, op: Op) -> bool {
    op.attr(ir, "is_stateless").and_then(|flag| flag.as_bool(ir)) == Some(true)
}

/// The attributes that TensorFlow copies from an op to one that replaces it: `device`, and those
/// whose names start with `_`.
#[doc(alias = "CopyDeviceAndUnderscoredAttributes")]
pub fn private_attrs(ir: &Ir, op: impl Into<Op>) -> impl Iterator<Item = NamedAttr> {
    op.into().attrs(ir).filter(|attr| matches!(attr.name.as_bytes(ir), b"device" | [b'_', ..]))
}
