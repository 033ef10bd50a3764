//! Listing the functions of a module.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;

/// The functions directly in `module`.
pub(super) fn functions(ir: &Ir, module: Op) -> Vec<FuncOp> {
    module.regions(ir).flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect()
}
