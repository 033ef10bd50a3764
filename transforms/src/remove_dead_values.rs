//! The pass `remove-dead-values`, which joins pruning, constant propagation and patterns.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Branch, RegionFlow};
use regionir_ir::{Ir, Op, Result};

use crate::canonicalize::units;
use crate::pass_manager::{Pass, PassContext, PassOption};
use crate::patterns::{self, Canonicalize, GreedyOptions, Patterns};
use crate::{graph, prune, sccp};

/// The pass `remove-dead-values`: [`dead_values`](prune::dead_values) on the op that it is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveDeadValuesPass {
    /// Whether it then folds constants, simplifies control flow and prunes again, so that values
    /// which only unreachable code needs go too. It does by default, as MLIR's pass does.
    pub canonicalize: bool,
}

impl Default for RemoveDeadValuesPass {
    fn default() -> Self {
        Self { canonicalize: true }
    }
}

/// The pass `remove-dead-values`, with its default options.
#[doc(alias = "createRemoveDeadValuesPass")]
pub fn pass() -> RemoveDeadValuesPass {
    RemoveDeadValuesPass::default()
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

    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        prune::dead_values(ir, op);
        if !self.canonicalize {
            return Ok(());
        }
        let patterns = Patterns::new().on_any(simplify_flow);
        let mut has_changed = sccp::run(ir, op);
        for unit in units(ir, op) {
            let rewritten = patterns::apply_with(ir, unit, &patterns, GreedyOptions::default());
            has_changed |= rewritten.has_changed;
            if let Some(out_of_fuel) = rewritten.out_of_fuel {
                cx.warn(out_of_fuel);
            }
        }
        if has_changed {
            prune::dead_values(ir, op);
        }
        Ok(())
    }
}

/// Canonicalizes branches whose successor is known, and ops with region flow other than dataflow
/// graphs. Other ops are left to folding, since their canonical form may be longer.
fn simplify_flow(b: &mut OpBuilder<'_>, op: Op) -> bool {
    let is_decided = |branch: Box<dyn Branch>| {
        let known: Vec<_> = op.operands(b).map(|value| value.constant(b)).collect();
        op.successors(b).len() == 1 || branch.taken(b, &known).is_some()
    };
    let has_flow = op.interface::<dyn RegionFlow>(b).is_some() && !graph::is_graph(b, op);
    (has_flow || op.interface(b).is_some_and(is_decided))
        && op.interface::<dyn Canonicalize>(b).is_some_and(|op| op.canonicalize(b))
}
