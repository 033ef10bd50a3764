//! Loop-invariant code motion: moving ops out of the loops in which their operands do not change.
//!
//! ```
//! use regionir::dialects::{self, scf};
//! use regionir::prelude::*;
//! use regionir::transforms::hoist;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%from: i32, %to: i32, %by: i32) {
//!        scf.for %i = %from to %to step %by : i32 {
//!          %invariant = arith.muli %to, %to : i32
//!          %varying = arith.addi %invariant, %i : i32
//!        }
//!        return
//!      }",
//! )?;
//! assert!(hoist::invariant_ops(&mut ir, module));
//! let body = module.walk_of::<scf::ForOp>(&ir).next().unwrap().body(&ir);
//! let left: Vec<_> = body.ops(&ir).map(|op| op.name(&ir)).collect();
//! assert_eq!(left, ["arith.addi", "scf.yield"]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod nest;
mod policy;
mod preheader;

use regionir_ir::interfaces::Loop;
use regionir_ir::{Ir, Op, Region};

use self::nest::LoopKinds;
use self::policy::Policy;
pub use self::preheader::SplitEdge;
use crate::pass_manager::{self, Pass};

/// Moves each op out of the loops directly around it, as far as the values that it uses allow, if
/// it has no effects and may be speculated. Returns whether any moved.
///
/// The loops are the [`Loop`] ops and the [natural loops](crate::analysis::NaturalLoops). An op that
/// leaves a natural loop goes to its preheader, which is made through [`SplitEdge`] if needed.
///
/// A load is hoisted from the loops that [cannot write](crate::memory) its location. Either they
/// must always execute it, or it must be known to lie within a live object.
///
/// An op with regions that is not speculatable, such as an `scf.if` that might branch on poison, is
/// still hoisted from loops that always execute it. It must have no effects and be known to
/// terminate.
///
/// It works on the loops within `root`, and on `root` if that is one. An op moves once, however
/// many loops it leaves, so the cost is O(n log n) at worst, plus the nesting depth for each op
/// with regions that moves.
#[doc(alias = "moveLoopInvariantCode", alias = "licm")]
pub fn invariant_ops(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let mut policy = Policy::new(root);
    nest::hoist(ir, root, LoopKinds::RegionsAndNatural, is_loop_region, |ir, op, loops| {
        policy.reach(ir, op, loops)
    })
}

/// Like [`invariant_ops`], but `may_move` decides which ops are safe to run just once, before their
/// loops. It is called only on invariant ops that are neither terminators nor symbols. Ops
/// leave only [`Loop`] ops, and not natural loops.
pub fn invariant_ops_if(
    ir: &mut Ir,
    root: impl Into<Op>,
    mut may_move: impl FnMut(&Ir, Op) -> bool,
) -> bool {
    let reach = |ir: &Ir, op, loops: &[Op]| if may_move(ir, op) { loops.len() } else { 0 };
    invariant_ops_with(ir, root, is_loop_region, reach)
}

/// Like [`invariant_ops_if`], but `is_loop` picks the regions that ops may leave, and `reach` says
/// how far each goes. `reach` gets an op and the loops in which it is invariant, the outermost
/// first, and returns how many of them it may leave.
pub fn invariant_ops_with(
    ir: &mut Ir,
    root: impl Into<Op>,
    is_loop: impl FnMut(&Ir, Region) -> bool,
    mut reach: impl FnMut(&Ir, Op, &[Op]) -> usize,
) -> bool {
    nest::hoist(ir, root.into(), LoopKinds::Regions, is_loop, |ir, op, loops| {
        reach(ir, op, loops.ops)
    })
}

/// The pass `loop-invariant-code-motion`.
#[doc(alias = "createLoopInvariantCodeMotionPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "loop-invariant-code-motion",
        "Move invariant ops out of loops",
        |ir, op, _| {
            invariant_ops(ir, op);
            Ok(())
        },
    )
    .local()
}

fn is_loop_region(ir: &Ir, region: Region) -> bool {
    let owner = region.parent_op(ir).and_then(|op| op.interface::<dyn Loop>(ir));
    owner.is_some_and(|op| op.loop_regions(ir).contains(&region))
}
