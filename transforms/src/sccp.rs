//! Sparse conditional constant propagation.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::sccp;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%from: i32, %to: i32, %by: i32) -> i32 {
//!        %one = arith.constant 1 : i32
//!        %power = scf.for %i = %from to %to step %by iter_args(%x = %one) -> i32 : i32 {
//!          %square = arith.muli %x, %x : i32
//!          scf.yield %square : i32
//!        }
//!        return %power : i32
//!      }",
//! )?;
//! assert!(sccp::run(&mut ir, module));
//! assert!(module.display(&ir).to_string().contains("return %c1_i32"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::{Dominance, InsertionPoint, Ir, Op, Value};

use crate::dataflow::{self, Constant, Constants, Copies, Known};
use crate::flow::ReplaceableUses;
use crate::fold::{Folder, is_constant};
use crate::graph::{self, EdgeSnapshot};
use crate::pass_manager::{self, Pass};
use crate::purity::Purity;
use crate::refused_constants;

/// Replaces each value within `root` that [`Constants`] proves constant, erases unused ops without
/// effects, and returns whether anything changed.
///
/// The analysis is optimistic, so it finds constants that are carried by loops and by recursion. It
/// changes no branch. Unreachable ops are folded, but their blocks are not erased. It takes linear
/// time.
#[doc(alias = "SCCP")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let edges = EdgeSnapshot::of(ir, root);
    let has_graphs = !edges.is_empty();
    let solution = dataflow::forward(ir, root, &mut Constants);

    let mut replacer = Replacer::new(root);
    let mut constants = Vec::new();
    let mut unreachable = Vec::new();
    for op in root.walk(ir).collect::<Vec<_>>() {
        if has_graphs && graph::is_node(ir, op) {
            continue;
        }
        if op != root && is_constant(ir, op) {
            replacer.folder.share(ir, op);
            continue;
        }
        for value in results_and_arguments(ir, op) {
            if let Some(&constant) = solution.state(value)
                && constant.value().is_some()
                && !(has_graphs && graph::has_no_room_for_constant(ir, value))
            {
                constants.push((op, value, constant));
            }
        }
        if op != root && op.parent_block(ir).is_some_and(|block| !solution.is_reachable(block)) {
            unreachable.push(op);
        }
    }

    for (owner, value, constant) in constants {
        replacer.replace_with_constant(ir, owner, value, constant);
    }
    // The analysis has no states for unreachable ops, but they should fold as they would elsewhere.
    for op in unreachable {
        if ir.contains(op) {
            replacer.folder.fold(ir, op);
        }
    }
    erase_dead_ops(ir, root);
    edges.restore(ir);

    let has_changed = ir.revision() != revision;
    if has_changed {
        refused_constants::hide_within(ir, root);
    }
    has_changed
}

/// The pass `sccp`.
#[doc(alias = "createSCCPPass")]
pub fn pass() -> impl Pass + Clone {
    let summary = "Propagate constants through branches, regions and calls";
    pass_manager::from_fn("sccp", summary, |ir, op, _| {
        run(ir, op);
        Ok(())
    })
    .local()
}

/// Replaces each block argument, and each result of an op with regions, that [`Copies`] proves to
/// be a constant or a copy of another value. Folding and cleaning up are left to the caller.
pub(crate) fn propagate_copies(ir: &mut Ir, root: Op) {
    let solution = dataflow::forward(ir, root, &mut Copies::new(ir));
    let mut found = Vec::new();
    for op in root.walk(ir) {
        if op.regions(ir).len() == 0 || graph::is_graph(ir, op) || graph::is_node(ir, op) {
            continue;
        }
        for value in results_and_arguments(ir, op) {
            if let Some(&known) = solution.state(value)
                && value.defining_op(ir) != Some(root)
            {
                found.push((op, value, known));
            }
        }
    }

    let mut replacer = Replacer::new(root);
    for (owner, value, known) in found {
        match known {
            Known::Constant(constant) if !graph::has_no_room_for_constant(ir, value) => {
                replacer.replace_with_constant(ir, owner, value, constant);
            }
            Known::CopyOf(source) => replacer.replace_with_value(ir, owner, value, source),
            _ => {}
        }
    }
}

/// The results of `op`, and the arguments of the blocks directly within it.
fn results_and_arguments(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)))
}

fn erase_dead_ops(ir: &mut Ir, root: Op) {
    let mut purity = Purity::default();
    let ops: Vec<Op> = root.walk_post_order(ir).filter(|&op| op != root).collect();
    // Users come after definitions, so one sweep from the end erases whole chains.
    for op in ops.into_iter().rev() {
        if ir.contains(op) && purity.is_dead(ir, op) {
            ir.erase_op(op);
        }
    }
}

/// Replaces values with what an analysis has found. Each value comes with its *owner*: the op whose
/// result it is, or whose region has it as an argument.
struct Replacer {
    folder: Folder,
    dominance: Dominance,
    replaceable: ReplaceableUses,
}

impl Replacer {
    fn new(root: Op) -> Self {
        Self {
            folder: Folder::new(root),
            dominance: Dominance::new(),
            replaceable: ReplaceableUses::default(),
        }
    }

    /// Replaces `value` with `constant`, if a dialect can make an op for it.
    fn replace_with_constant(&mut self, ir: &mut Ir, owner: Op, value: Value, constant: Constant) {
        if !self.replaceable.has_any(ir, owner, value) {
            return;
        }
        let Some(state) = constant.describe_op(ir, owner, value) else { return };
        let Some(block) = value.parent_block(ir) else { return };
        let replacement = self.folder.create(ir, InsertionPoint::Start(block), &state);
        self.replaceable.replace(ir, owner, value, replacement);
    }

    /// Replaces `value` with `source`, if that is available wherever `value` is.
    fn replace_with_value(&mut self, ir: &mut Ir, owner: Op, value: Value, source: Value) {
        // The analysis ignores edges that are never taken. While those are still in the IR, they
        // may keep `source` from dominating `value`.
        let first_user = value.defining_op(ir).or_else(|| value.parent_block(ir)?.first_op(ir));
        if first_user.is_some_and(|user| self.dominance.is_available(ir, source, user)) {
            self.replaceable.replace(ir, owner, value, source);
        }
    }
}
