//! Moving work into the conditional regions that need it.
//!
//! ```
//! use regionir::dialects::{self, arith, scf};
//! use regionir::prelude::*;
//! use regionir::transforms::sink;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%c: i1, %x: f32) -> f32 {
//!        %minus = arith.negf %x : f32
//!        %y = scf.if %c -> f32 { scf.yield %minus : f32 } else { scf.yield %x : f32 }
//!        return %y : f32
//!      }",
//! )?;
//! assert!(sink::into_branches(&mut ir, module));
//! let negate = module.walk_of::<arith::NegFOp>(&ir).next().unwrap();
//! assert!(negate.parent_of::<scf::IfOp>(&ir).is_some());
//! # Ok::<(), Diagnostic>(())
//! ```

mod region_tree;
mod weights;

use regionir_ir::{DominatorTree, InsertionPoint, Ir, Op};

use self::region_tree::{NodeId, RegionTree};
use self::weights::ControlFlow;
use crate::pass_manager::{self, Counter, Pass};
use crate::purity::{Purity, must_stay_in_place};

/// Moves each op within `root` that has no effects and always terminates into a region that might
/// not run, if all its uses are there. Returns whether any moved.
///
/// Each region that encloses all the uses is scored as its enclosing loops minus its enclosing
/// conditionals. The op goes to the outermost region with the lowest score. So it enters a loop
/// only if more conditionals than loops then guard it. It never enters an op without region flow,
/// or an op that [keeps its constants](crate::fold::KeepsConstants).
///
/// Each op moves at most once, and each use takes O(log nesting depth).
#[doc(alias = "controlFlowSink")]
pub fn into_branches(ir: &mut Ir, root: impl Into<Op>) -> bool {
    sink(ir, root.into()) > 0
}

/// Returns how many ops it moved.
fn sink(ir: &mut Ir, root: Op) -> usize {
    let mut moved_count = 0;
    let mut tree = RegionTree::default();
    let mut purity = Purity::default();
    // Visit uses before their definitions, and make sure that an op is placed before the ops within
    // it.
    let mut pending = Vec::new();
    add_regions(ir, root, None, &mut tree, &mut pending);
    while let Some((op, mut node)) = pending.pop() {
        if let Some(target) = destination(ir, &tree, op, node)
            && let Some(entry) = tree.region(target).entry(ir)
            && !must_stay_in_place(ir, op)
            && purity.only_computes(ir, op)
        {
            ir.move_op(op, InsertionPoint::Start(entry));
            moved_count += 1;
            node = target;
        }
        add_regions(ir, op, Some(node), &mut tree, &mut pending);
    }
    moved_count
}

/// The pass `control-flow-sink`.
#[doc(alias = "createControlFlowSinkPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "control-flow-sink",
        "Move ops into the conditional regions that use them",
        |ir, op, cx| {
            cx.count(Counter::new("num-sunk", "Ops that moved into a region"), sink(ir, op));
            Ok(())
        },
    )
    .local()
}

/// Adds the regions of `op`, which is in `parent`, to `tree`, and their reachable ops to `pending`.
fn add_regions(
    ir: &Ir,
    op: Op,
    parent: Option<NodeId>,
    tree: &mut RegionTree,
    pending: &mut Vec<(Op, NodeId)>,
) {
    if op.regions(ir).len() == 0 {
        return;
    }
    let flow = ControlFlow::of(ir, op);
    for region in op.regions(ir) {
        let node = tree.add(region, parent, flow.weight(ir, op, region));
        let blocks = match region.only_block(ir) {
            Some(block) => vec![block],
            None => DominatorTree::new(ir, region).pre_order(),
        };
        pending.extend(blocks.into_iter().flat_map(|block| block.ops(ir)).map(|op| (op, node)));
    }
}

/// The region to which `op` should move from `current`, if any.
fn destination(ir: &Ir, tree: &RegionTree, op: Op, current: NodeId) -> Option<NodeId> {
    let mut around_users = None;
    for user in op.results(ir).flat_map(|result| result.users(ir)) {
        let region = user.parent_region(ir)?;
        if region == tree.region(current) {
            return None;
        }
        let node = tree.find(region)?;
        around_users = match around_users {
            Some(other) => Some(tree.common_ancestor(other, node)),
            None => Some(node),
        };
    }
    let lightest = tree.lightest_between(current, around_users?)?;
    if lightest == current || tree.region(current).is_graph(ir) {
        return None;
    }
    Some(lightest)
}
