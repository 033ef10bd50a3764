//! The passes that prune.

use regionir_ir::{Ir, Op, Result};

use crate::pass::{self, Pass, PassContext, PassOption};
use crate::{canonicalize, sccp};

/// The pass `prune-dead-results`: [`dead_results`](super::dead_results) on the op that it is given.
pub fn dead_results_pass() -> impl Pass + Clone {
    let summary = "Remove the dead results, loop values, block arguments and ops within an op";
    pass::from_fn("prune-dead-results", summary, |ir, op, _| {
        super::dead_results(ir, op);
        Ok(())
    })
}

/// The pass `remove-dead-values`: [`dead_values`](super::dead_values) on the op that it is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveDeadValuesPass {
    /// Whether it then propagates constants, canonicalizes and prunes again, so that values which
    /// only unreachable code needs go too. It does by default, as MLIR's pass does.
    pub canonicalize: bool,
}

impl Default for RemoveDeadValuesPass {
    fn default() -> Self {
        Self { canonicalize: true }
    }
}

impl Pass for RemoveDeadValuesPass {
    fn name(&self) -> &'static str {
        "remove-dead-values"
    }

    fn summary(&self) -> &'static str {
        "Remove dead values through regions, branches and private functions"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let summary = "Also fold away unreachable code, and simplify what is left";
        vec![PassOption::new("canonicalize", summary, &mut self.canonicalize)]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        super::dead_values(ir, op);
        if self.canonicalize && (sccp::run(ir, op) | canonicalize::run(ir, op)) {
            super::dead_values(ir, op);
        }
        Ok(())
    }
}
