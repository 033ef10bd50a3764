//! Removing the dead values that go through regions, branches and calls, and the ops that made
//! them.
//!
//! [`slots`](crate::slots) defines a *slot* and removes slots; this module decides which are dead.
//! It assumes that nothing is needed until an effect or a use outside shows otherwise, so it also
//! finds values that only keep each other alive.
//!
//! ```
//! use regionir::dialects::{self, arith, scf};
//! use regionir::prelude::*;
//! use regionir::transforms::prune;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%from: i32, %to: i32, %by: i32) {
//!        %unused = scf.for %i = %from to %to step %by iter_args(%sum = %from) -> i32 : i32 {
//!          %next = arith.addi %sum, %i : i32
//!          scf.yield %next : i32
//!        }
//!        return
//!      }",
//! )?;
//! let counted = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
//! assert!(prune::dead_results(&mut ir, counted));
//! assert!(counted.iter_args(&ir).is_empty());
//! assert_eq!(module.walk_of::<arith::AddIOp>(&ir).count(), 0);
//! # Ok::<(), Diagnostic>(())
//! ```

mod liveness;
mod tree;

use regionir_ir::{Ir, Op};

use self::tree::Tree;
use crate::graph;
use crate::pass_manager::{self, Pass};
use crate::slots::{Functions, remove_positions};
#[doc(no_inline)]
pub use crate::slots::{Position, Slot, Slots, add_slots, add_slots_with, set_source};

/// Removes the dead slots of `op`, and all the dead slots, block arguments and ops within it.
/// Returns whether there were any.
///
/// `op` itself is not erased, the handles of its other results stay valid, and no function
/// signature changes. It takes time linear in the ops within `op`, so call it once on the outermost
/// op rather than on each nested op.
pub fn dead_results(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    graph::preserve_edges(ir, op, |ir| dead_results_within_edges(ir, op))
}

/// Like [`dead_results`], but `is_needed`, rather than the effects, decides which ops are kept even
/// if their results are dead. `is_needed` must accept each op whose effects matter, and the
/// ancestors of those ops. Terminators and symbols are always kept.
///
/// Like [`Slots::remove`], it leaves the edges of a dataflow graph to its caller, so that one
/// [`graph::preserve_edges`] can enclose many calls.
pub fn dead_results_with(
    ir: &mut Ir,
    op: impl Into<Op>,
    mut is_needed: impl FnMut(&Ir, Op) -> bool,
) -> bool {
    let op = op.into();
    let mut tree = Tree::new(ir, op);
    tree.require(|inner| is_needed(ir, inner));
    liveness::prune(ir, &tree, &Functions::default())
}

/// [`dead_results`], for a caller that preserves the edges of graphs itself.
pub(crate) fn dead_results_within_edges(ir: &mut Ir, op: Op) -> bool {
    liveness::prune_pure(ir, op, &Functions::default())
}

/// Removes the slots of `op` whose values nothing else uses, and returns whether there were any.
///
/// Unlike [`dead_results`], it looks at no op within `op` but the exits, so a pattern may call it
/// on each op of a deep nest. The greedy driver removes the rest at the end of its round.
pub fn dead_results_nearby(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let slots = Slots::of(ir, op.into());
    let is_unused = |slot: Slot| {
        slots.positions(slot).all(|position| match position {
            Position::Value(value) => value.uses(ir).all(|usage| slots.get(usage) == Some(slot)),
            _ => true,
        })
    };
    let dead: Vec<Slot> =
        slots.iter().filter(|&slot| !slots.is_pinned(slot) && is_unused(slot)).collect();
    remove_positions(ir, dead.iter().flat_map(|&slot| slots.positions(slot)), &[]);
    !dead.is_empty()
}

/// Like [`dead_results`], but also through calls: a private function within `root` loses the inputs
/// and results that nothing needs, unless something other than a call refers to it. A call whose
/// results are dead is erased too, if the callee could be inlined, has no effects and always
/// terminates.
#[doc(alias = "RemoveDeadValues")]
pub fn dead_values(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let functions = Functions::within(ir, root);
    graph::preserve_edges(ir, root, |ir| liveness::prune_pure(ir, root, &functions))
}

/// The pass `prune-dead-results`: [`dead_results`] on the op that it is given.
pub fn pass() -> impl Pass + Clone {
    let summary = "Remove the dead results, loop values, block arguments and ops within an op";
    pass_manager::from_fn("prune-dead-results", summary, |ir, op, _| {
        dead_results(ir, op);
        Ok(())
    })
    .local()
}
