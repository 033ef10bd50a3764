//! Turning `func.return` into a branch, when a function of several blocks is inlined.

use regionir_ir::{Block, Ir, OperationState, Value};
use regionir_transforms::inline::Return;

use super::ReturnOp;
use crate::cf;

impl Return for ReturnOp {
    fn branch(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
        OperationState::of::<cf::BranchOp>(ir, self.loc(ir), (values, destination))
    }

    fn can_branch(&self, ir: &Ir) -> bool {
        ir.has_op::<cf::BranchOp>()
    }
}
