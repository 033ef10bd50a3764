//! Refusing a block that ends in an undeclared op which is known not to be a terminator.

use regionir::prelude::*;

/// A check that always fails, if the undeclared `op` ends a block that needs a terminator. The
/// check is a [`SymbolUser`] because the verifier runs no other hook on an undeclared op.
pub(crate) fn check(ir: &Ir, op: Op) -> Option<Box<dyn SymbolUser>> {
    if op.next_op(ir).is_some() || op.schema(ir).is_some() {
        return None;
    }
    let has_one_block = op.parent_region(ir)?.only_block(ir).is_some();
    let is_exempt = has_one_block && op.parent_op(ir)?.might_have(ir, Traits::NO_TERMINATOR);
    if is_exempt { None } else { Some(Box::new(MissingTerminator(op))) }
}

struct MissingTerminator(Op);

impl SymbolUser for MissingTerminator {
    fn verify_symbol_uses(&self, ir: &Ir, _: &mut SymbolTables) -> Result<()> {
        Err(self.0.error(ir, "ends a block, but is not a terminator"))
    }
}
