//! What folds and patterns know about the sizes of a memref and the ops that made it.

use regionir_ir::{DeclaredOp, Ir, Op, Value, Values};

use super::allocation::{AllocOp, AllocaOp, ReallocOp};
use super::regroup::ExpandShapeOp;
use super::reinterpret::{ReinterpretCastOp, ViewOp};
use super::subview::SubViewOp;
use crate::mixed_index::{DYNAMIC, MixedIndex};

/// The size of the dimension `dim` of `memref`, if its type or its defining op states it.
pub(super) fn known_size(ir: &Ir, memref: Value, dim: usize) -> Option<MixedIndex> {
    let shape = memref.ty(ir).shape(ir)?;
    if let Some(size) = *shape.get(dim)? {
        return Some(size.into());
    }
    let op = memref.defining_op(ir)?;
    if let Some(cast) = op.cast::<ReinterpretCastOp>(ir) {
        return cast.slice(ir).sizes.get(dim).copied();
    }
    if let Some(expand) = op.cast::<ExpandShapeOp>(ir) {
        return expand.sizes(ir).get(dim).copied();
    }
    let position = shape[..dim].iter().filter(|size| size.is_none()).count();
    dynamic_sizes(ir, op)?.get(position).map(MixedIndex::Dynamic)
}

/// The operands of `op` that are the dynamic sizes of its result, if it has one for each.
fn dynamic_sizes(ir: &Ir, op: Op) -> Option<Values<'_>> {
    if op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir) {
        Some(op.operands(ir))
    } else if op.is::<ReallocOp>(ir) {
        Some(op.operands(ir).slice(1..))
    } else if let Some(view) = op.cast::<ViewOp>(ir) {
        Some(view.dynamic_sizes(ir))
    } else {
        op.cast::<SubViewOp>(ir).map(|subview| subview.dynamic_sizes(ir))
    }
}

/// `index`, made static if it is a constant of at least `minimum`.
pub(super) fn fold_index(ir: &Ir, index: MixedIndex, minimum: i64) -> MixedIndex {
    index
        .constant(ir)
        .filter(|&number| number >= minimum && number != DYNAMIC)
        .map_or(index, MixedIndex::Static)
}

/// The `O` that defines `value`, and its first operand.
///
/// In a graph region, views can form a cycle. An op whose source comes after it is not returned, so
/// a rewrite that steps from source to source always ends.
pub(super) fn view_and_source<O: DeclaredOp>(ir: &Ir, value: Value) -> Option<(O, Value)> {
    let view = value.defined_by::<O>(ir)?;
    Some((view, earlier_source(ir, view.into())?))
}

/// The first operand of `op`, unless that is defined later in the same block.
fn earlier_source(ir: &Ir, op: Op) -> Option<Value> {
    let source = op.operand_at(ir, 0);
    let comes_later = |definition: Op| {
        definition.parent_block(ir) == op.parent_block(ir) && !definition.is_before(ir, op)
    };
    (!source.defining_op(ir).is_some_and(comes_later)).then_some(source)
}
