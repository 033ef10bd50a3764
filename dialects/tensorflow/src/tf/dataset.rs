//! Datasets whose elements come from three functions or regions.

use regionir::SymbolRef;
use regionir::prelude::*;

use super::YieldOp;
use crate::checks::ensure;
use crate::tf_type::{ShapeAttr, TfTensor, VariantTensor};

/// A dataset that calls `init_func` once, `next_func` for each element, and then `finalize_func`.
#[op("tf.GeneratorDataset", operand_segments, verify = check_outputs)]
pub struct GeneratorDatasetOp {
    #[ty(TfTensor)]
    init_args: Vec<Operand>,
    #[ty(TfTensor)]
    next_args: Vec<Operand>,
    #[ty(TfTensor)]
    finalize_args: Vec<Operand>,
    #[ty(VariantTensor)]
    handle: OpResult,
    init_func: SymbolRef,
    next_func: SymbolRef,
    finalize_func: SymbolRef,
    output_types: Vec<Type>,
    output_shapes: Vec<ShapeAttr>,
    metadata: Option<Ident>,
}

/// A [`GeneratorDatasetOp`] with regions. They run later, when the dataset is read, so the op does
/// not implement [`RegionFlow`].
#[op("tf.GeneratorDatasetRegion", operand_segments, verify = Self::check)]
pub struct GeneratorDatasetRegionOp {
    #[ty(TfTensor)]
    init_args: Vec<Operand>,
    #[ty(TfTensor)]
    next_args: Vec<Operand>,
    #[ty(TfTensor)]
    finalize_args: Vec<Operand>,
    #[ty(VariantTensor)]
    handle: OpResult,
    output_types: Vec<Type>,
    output_shapes: Vec<ShapeAttr>,
    metadata: Option<Ident>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    init: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    next_region: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    finalize: Region,
}

impl GeneratorDatasetRegionOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let given = self.init_args(ir).len();
        let taken = self.init(ir).arguments(ir).len();
        ensure!(
            given == taken,
            self,
            ir,
            "passes {given} values to region #0, which takes {taken}"
        );
        check_outputs(self, ir)
    }
}

/// Checks that the type and shape of at least one output are given.
fn check_outputs(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    for name in ["output_types", "output_shapes"] {
        let items = op.attr(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        ensure!(!items.is_empty(), op, ir, "must have at least one item in '{name}'");
    }
    Ok(())
}
