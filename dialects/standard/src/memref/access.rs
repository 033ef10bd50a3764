//! `memref.load` and `memref.store`.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::IndexType;
use regionir_ir::interfaces::{Effect, EffectKind, Effects};
use regionir_ir::{Ir, Result};
use regionir_transforms::{lift, sroa};

use super::checks::{check_alignment, check_indices, element_of};
use super::constraints::RankedMemRef;

/// Reads one element. An index that is out of bounds is undefined behaviour.
///
/// ```mlir
/// %element = memref.load %matrix[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.load", verify = Self::check, implements(Effects, lift::Load, sroa::Path),
     format = "$memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct LoadOp {
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    /// A hint that the element is not worth caching.
    #[fallback(false)]
    nontemporal: Option<bool>,
    /// A number of bytes that divides the element's address.
    alignment: Option<i64>,
    #[ty(= element_of(memref))]
    result: OpResult,
}

impl LoadOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

impl Effects for LoadOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Read, self.memref(ir))])
    }
}

/// Writes one element. An index that is out of bounds is undefined behaviour.
///
/// ```mlir
/// memref.store %element, %matrix[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.store", verify = Self::check, implements(Effects, lift::Store, sroa::Path),
     format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct StoreOp {
    #[ty(= element_of(memref))]
    value: Operand,
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    /// A hint that the element is not worth caching.
    #[fallback(false)]
    nontemporal: Option<bool>,
    /// A number of bytes that divides the element's address.
    alignment: Option<i64>,
}

impl StoreOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

impl Effects for StoreOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Write, self.memref(ir))])
    }
}
