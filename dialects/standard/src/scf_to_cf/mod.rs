//! Lowering [`scf`](crate::scf) ops to blocks and [`cf`](crate::cf) branches.
//!
//! ```
//! use regionir::dialects::{self, scf_to_cf};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     r#"func.func @f(%c: i1) { scf.if %c { "t.beep"() : () -> () }  return }"#,
//! )?;
//! assert!(scf_to_cf::run(&mut ir, module)?);
//! assert!(module.display(&ir).to_string().contains("cf.cond_br %arg0, ^bb1, ^bb2"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod annotations;
mod blocks;
mod branches;
mod parallel;
mod preconditions;

use regionir::OpBuilder;
use regionir_ir::{Ir, Op, Result};
use regionir_transforms::pass::{self, Pass};

use crate::scf::{ForallOp, ParallelOp};

/// Replaces each scf op within `root` by blocks and branches. Parallel loops become sequential.
/// Returns whether there were any. A loop's `llvm` annotations move to its back edge.
///
/// It takes linear time: outer ops go before inner ones, and in a block the last goes first, so
/// that no op or block moves more than a few times.
///
/// # Errors
///
/// Fails, before any change, if:
///
/// - an scf op is in a region that must stay one block;
/// - an `scf.while` forwards its own result;
/// - a region of an `scf.index_switch` has arguments;
/// - an `scf.forall` writes shared outputs;
/// - an `scf.parallel` lacks a bound.
#[doc(alias = "SCFToControlFlow")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let root = root.into();
    let revision = ir.revision();
    preconditions::check(ir, root)?;

    let mut pending: Vec<Op> = children_with_regions(ir, root).collect();
    while let Some(op) = pending.pop() {
        let b = &mut OpBuilder::before(ir, op);
        if let Some(forall) = op.cast::<ForallOp>(b) {
            pending.push(*parallel::forall_to_parallel(b, forall));
        } else if let Some(parallel) = op.cast::<ParallelOp>(b) {
            pending.push(*parallel::parallel_to_for(b, parallel));
        } else {
            pending.extend(children_with_regions(b, op));
            branches::lower(b, op);
        }
    }
    Ok(ir.revision() != revision)
}

/// The pass `convert-scf-to-cf`.
#[doc(alias = "createSCFToControlFlowPass")]
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("convert-scf-to-cf", "Lower structured control flow to branches", |ir, op, _| {
        run(ir, op)?;
        Ok(())
    })
    .local()
}

/// The ops directly in `op` that have regions.
fn children_with_regions(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    op.regions(ir).flat_map(|region| region.ops(ir)).filter(|op| op.regions(ir).len() > 0)
}
