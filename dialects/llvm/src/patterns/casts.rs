//! Patterns that merge two casts into one.

use std::cmp::Ordering;

use regionir::prelude::*;

use crate::fold::constants::number_width;
use crate::ops::{BitcastOp, SExtOp, TruncOp, ZExtOp};

/// The operand of the `O` that defines the operand of `cast`.
fn source_through<O: DeclaredOp>(ir: &Ir, cast: Op) -> Option<Value> {
    let inner: Op = cast.operand_at(ir, 0).defined_by::<O>(ir)?.into();
    Some(inner.operand_at(ir, 0))
}

/// Replaces `outer(Inner(x))` with `New(x)`.
fn merge<Inner: DeclaredOp, New: DeclaredOp>(b: &mut OpBuilder<'_>, outer: Op) -> bool
where
    (Type, Value): BuildArgs<New>,
{
    let Some(source) = source_through::<Inner>(b, outer) else { return false };
    let merged: Op = b.create::<New>(outer.loc(b), (outer.result_at(b, 0).ty(b), source)).into();
    b.replace_op(outer, merged);
    true
}

/// Replaces `trunc(Extension(x))` with one truncation or one extension of `x`.
fn truncate_extension<Extension: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncOp) -> bool
where
    (Type, Value): BuildArgs<Extension>,
{
    let Some(source) = source_through::<Extension>(b, *op) else { return false };
    let from = source.ty(b);
    let to = op.res(b).ty(b);
    // The verifier does not compare the shapes of a truncation.
    if from.shape(b) != to.shape(b) {
        return false;
    }
    match number_width(b, from).cmp(&number_width(b, to)) {
        Ordering::Less => merge::<Extension, Extension>(b, *op),
        Ordering::Greater => merge::<Extension, TruncOp>(b, *op),
        Ordering::Equal => false,
    }
}

impl Canonicalize for ZExtOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge::<Self, Self>(b, **self)
    }
}

impl Canonicalize for SExtOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge::<Self, Self>(b, **self) || merge::<ZExtOp, ZExtOp>(b, **self)
    }
}

impl Canonicalize for TruncOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge::<Self, Self>(b, **self)
            || truncate_extension::<ZExtOp>(b, *self)
            || truncate_extension::<SExtOp>(b, *self)
    }
}

impl Canonicalize for BitcastOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge::<Self, Self>(b, **self)
    }
}
