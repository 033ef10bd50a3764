//! The driver that applies patterns in a single walk.

use regionir_ir::{Ir, Op, Result};

use super::applier::Applier;
use super::set::{PatternResult, Patterns};
use crate::{graph, refused_constants};

/// Tries the patterns once on each op within `root`, in post-order, and returns whether any changed
/// the IR. It folds nothing, erases no dead ops, and does not visit new ops.
#[doc(alias = "walkAndApplyPatterns")]
pub fn apply_once<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_, R>,
) -> R::Of<bool> {
    let root = root.into();
    let revision = ir.revision();
    let applier = Applier::new(ir, patterns);
    let result = graph::preserve_edges(ir, root, |ir| walk(ir, root, applier));
    let has_changed = ir.revision() != revision;
    if has_changed {
        refused_constants::hide_within(ir, root);
    }
    R::from_result(result.map(|()| has_changed))
}

fn walk(ir: &mut Ir, root: Op, mut applier: Applier<'_>) -> Result<()> {
    let ops: Vec<Op> = root.walk_post_order(ir).filter(|&op| op != root).collect();
    for op in ops {
        let is_attached = ir.contains(op) && op.parent_block(ir).is_some();
        if is_attached && !graph::is_foreign_node(ir, op) {
            applier.rewrite(ir, op)?;
        }
    }
    Ok(())
}
