//! Patterns on the ops that access or free a memref.

use regionir::OpBuilder;
use regionir_ir::{Ir, Op};
use regionir_transforms::patterns::Canonicalize;

use super::retype::ranked_cast_source;
use crate::memref::access::{CopyOp, LoadOp, PrefetchOp, StoreOp};
use crate::memref::allocation::DeallocOp;
use crate::memref::atomic::{AtomicRMWOp, GenericAtomicRMWOp};
use crate::memref::dma::{DmaStartOp, DmaWaitOp};

/// Makes the operand at `position` the source of the cast that defines it, if that source is ranked.
fn bypass_cast(ir: &mut Ir, op: Op, position: usize) -> bool {
    let Some(source) = ranked_cast_source(ir, op.operand_at(ir, position)) else { return false };
    ir.set_operand(op, position, source);
    true
}

/// Implements `Canonicalize` for ops that access the memref at one position among their operands.
macro_rules! bypass_cast_at {
    ($($op:ty: $position:literal,)*) => {$(
        impl Canonicalize for $op {
            fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
                bypass_cast(b, **self, $position)
            }
        }
    )*};
}
bypass_cast_at! {
    AtomicRMWOp: 1,
    DeallocOp: 0,
    DmaWaitOp: 0,
    GenericAtomicRMWOp: 0,
    LoadOp: 0,
    PrefetchOp: 0,
    StoreOp: 1,
}

impl Canonicalize for DmaStartOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        (0..self.operands(b).len()).any(|position| bypass_cast(b, **self, position))
    }
}

impl Canonicalize for CopyOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        erase_needless_copy(b, *self) || bypass_casts_of_copy(b, *self)
    }
}

/// Erases a copy of no elements, or of a memref to itself.
fn erase_needless_copy(b: &mut OpBuilder<'_>, op: CopyOp) -> bool {
    let is_empty =
        op.operand_types(b).any(|ty| ty.shape(b).is_some_and(|shape| shape.contains(&Some(0))));
    if !is_empty && op.source(b) != op.target(b) {
        return false;
    }
    b.erase_op(op);
    true
}

/// Bypasses the cast of an operand, unless the cast hides that the two shapes differ.
fn bypass_casts_of_copy(ir: &mut Ir, op: CopyOp) -> bool {
    [(0, op.target(ir)), (1, op.source(ir))].into_iter().any(|(position, other)| {
        let source = ranked_cast_source(ir, op.operand_at(ir, position));
        source.is_some_and(|source| source.ty(ir).is_shape_compatible(ir, other.ty(ir)))
            && bypass_cast(ir, *op, position)
    })
}
