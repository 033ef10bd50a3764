//! When an `scf` op is speculatable.

use regionir_ir::interfaces::Speculation;
use regionir_ir::{Int, Ir};

use super::poison::is_never_poison;
use super::{ForOp, IfOp};

impl Speculation for IfOp {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        is_never_poison(ir, self.condition(ir), **self)
    }
}

impl Speculation for ForOp {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        // Require a step of 1: with any other step, the induction variable could overflow.
        self.constant_bound(ir, self.step(ir)) == Some(Int::from(1))
            && is_never_poison(ir, self.lower(ir), **self)
            && is_never_poison(ir, self.upper(ir), **self)
    }
}
