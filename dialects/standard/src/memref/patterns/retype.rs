//! Replacing a view or an allocation with one of a more precise type.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Dim, Ir, Op, OperationState, Type, Value, Values};

use crate::memref::casts::CastOp;
use crate::memref::sizes::{fold_index, view_and_source};
use crate::memref::types::{MemRefType, multiply};
use crate::mixed_index::MixedIndex;
use crate::rewrite::replace_with_new;

/// Replaces the only result of `op` with `value`, through a cast if the types differ. Returns false,
/// and changes nothing, if that cast would be invalid.
pub(super) fn replace_with_value(b: &mut OpBuilder<'_>, op: Op, value: Value) -> bool {
    // In a graph region, an op can be its own source.
    if value.defining_op(b) == Some(op) {
        return false;
    }
    let ty = op.result_at(b, 0).ty(b);
    if value.ty(b) == ty {
        b.replace_op(op, value);
    } else if CastOp::can_cast(b, value.ty(b), ty) {
        replace_with_new::<CastOp>(b, op, (ty, value));
    } else {
        return false;
    }
    true
}

/// Replaces `op` with a new `O`, through a cast if the types differ. The new op gets the discardable
/// attributes of `op`. Returns false, and changes nothing, if the op or the cast cannot be built.
pub(super) fn replace_with_retyped<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    op: Op,
    args: impl BuildArgs<O>,
) -> bool {
    let Ok(mut state) = OperationState::try_of::<O>(b, op.loc(b), args) else { return false };
    state.add_attrs(op.discardable_attrs(b).iter().copied());
    replace_with_state(b, op, &state)
}

/// Like [`replace_with_retyped`], for the op that `state` describes.
pub(super) fn replace_with_state(b: &mut OpBuilder<'_>, op: Op, state: &OperationState) -> bool {
    if !CastOp::can_cast(b, state.result_types()[0], op.result_at(b, 0).ty(b)) {
        return false;
    }
    let value = b.create_op(state).result_at(b, 0);
    replace_with_value(b, op, value)
}

/// The source of the cast that defines `value`, if that source is ranked.
pub(super) fn ranked_cast_source(ir: &Ir, value: Value) -> Option<Value> {
    let (_, source) = view_and_source::<CastOp>(ir, value)?;
    source.ty(ir).shape(ir).map(|_| source)
}

/// The source of the cast that defines `value`, if its type states every size, stride and offset
/// that the type of `value` states.
#[doc(alias = "canFoldIntoConsumerOp")]
pub(super) fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let source = ranked_cast_source(ir, value)?;
    let numbers = |value: Value| {
        let ty = MemRefType::of(ir, value.ty(ir))?;
        let layout = ty.strided_layout(ir)?;
        Some([ty.shape, &layout.strides, &[layout.offset]].concat())
    };
    let mut pairs = numbers(source)?.into_iter().zip(numbers(value)?);
    pairs.all(|(before, after)| after.is_none() || before == after).then_some(source)
}

/// The type of the result of `op` with its constant sizes made static, and the other dynamic sizes.
/// `sizes` has a value for each `?` of the type. Returns `None` if none is a valid constant size, or
/// if the number of elements would overflow.
pub(super) fn with_constant_sizes(
    ir: &Ir,
    op: Op,
    mut sizes: Values<'_>,
) -> Option<(Type, Vec<Value>)> {
    let ty = MemRefType::of_value(ir, op.result_at(ir, 0));
    let mut shape: Vec<Dim> = ty.shape.to_vec();
    let mut remaining = Vec::new();
    for size in shape.iter_mut().filter(|size| size.is_none()) {
        match fold_index(ir, sizes.next()?.into(), 0) {
            MixedIndex::Static(number) => *size = Some(number),
            MixedIndex::Dynamic(value) => remaining.push(value),
        }
    }
    let overflows =
        || shape.iter().copied().filter(Option::is_some).fold(Some(1), multiply).is_none();
    if shape == ty.shape || overflows() {
        return None;
    }
    Some((MemRefType { shape: &shape, ..ty }.to_type(ir), remaining))
}
