//! Patterns on casts, transposes and `memref.view`.

use regionir::OpBuilder;
use regionir_transforms::patterns::Canonicalize;

use super::retype::{
    more_static_source, ranked_cast_source, replace_with_retyped, replace_with_value,
    with_constant_sizes,
};
use crate::memref::casts::{CastOp, MemorySpaceCastOp};
use crate::memref::reinterpret::ViewOp;
use crate::memref::sizes::view_and_source;
use crate::memref::transpose::{self, Permutation, TransposeOp};
use crate::memref::types::MemRefType;

impl Canonicalize for CastOp {
    /// Merges two casts, unless the type between them hides a mismatch.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let Some((_, source)) = view_and_source::<Self>(b, self.source(b)) else { return false };
        replace_with_value(b, **self, source)
    }
}

impl Canonicalize for MemorySpaceCastOp {
    /// Merges two casts.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let Some((_, source)) = view_and_source::<Self>(b, self.source(b)) else { return false };
        b.set_operand(*self, 0, source);
        true
    }
}

impl Canonicalize for TransposeOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let permutation = self.permutation(b);
        if permutation.0.is_sorted() {
            return replace_with_value(b, **self, self.source(b));
        }
        if let Some(source) = more_static_source(b, self.source(b)) {
            return replace_with_retyped::<Self>(b, **self, (source, permutation));
        }
        merge_transposes(b, *self)
    }
}

/// Replaces a transpose of a transpose with one transpose.
fn merge_transposes(b: &mut OpBuilder<'_>, op: TransposeOp) -> bool {
    let Some((first, source)) = view_and_source::<TransposeOp>(b, op.source(b)) else {
        return false;
    };
    let merged = Permutation(op.permutation(b).apply(&first.permutation(b).0));
    if transpose::check_types(b, source.ty(b), &merged, op.result(b).ty(b)).is_err() {
        return false;
    }
    b.set_operand(op, 0, source);
    b.set_property(op, TransposeOp::PERMUTATION, merged);
    true
}

impl Canonicalize for ViewOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        if let Some(source) = ranked_cast_source(b, self.source(b))
            && MemRefType::of_value(b, source).has_identity_layout(b)
        {
            b.set_operand(*self, 0, source);
            return true;
        }
        let Some((ty, sizes)) = with_constant_sizes(b, **self, self.dynamic_sizes(b)) else {
            return false;
        };
        replace_with_retyped::<Self>(b, **self, (ty, self.source(b), self.byte_shift(b), sizes))
    }
}
