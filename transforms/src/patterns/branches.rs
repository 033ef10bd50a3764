//! Simplifications of branches, for the [`Canonicalize`](super::Canonicalize) of any dialect's
//! branches. A *pass-through block* holds nothing but a [`Jump`].
//!
//! ```
//! use regionir::dialects::{self, cf};
//! use regionir::prelude::*;
//! use regionir::transforms::patterns::branches;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("func.func @f() { cf.br ^a  ^a: cf.br ^b  ^b: return }")?;
//! let first = module.walk_of::<cf::BranchOp>(&ir).next().unwrap();
//! assert!(branches::simplify_jump(&mut ir, first));
//! assert_eq!(module.walk_of::<cf::BranchOp>(&ir).count(), 0);
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::Branch;
use regionir_ir::{Block, DeclaredOp, HandleSet, Ir, Op, Value};

use crate::simplify::BlockLabel;

/// A dialect's unconditional branch, which passes all its operands to its one successor.
pub trait Jump: DeclaredOp {
    /// Whether an edge may skip this op. A loop annotation, for example, would be lost.
    fn may_bypass(self, ir: &Ir) -> bool;

    /// Replaces `branch`, a terminator of any kind, with a jump if its successor is known. `b`
    /// inserts before it. Returns whether it did.
    fn fold_known_branch(b: &mut OpBuilder<'_>, branch: Op) -> bool;
}

/// A successor, with the arguments that a branch passes to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The successor.
    pub target: Block,
    /// The values for the successor's arguments.
    pub arguments: Vec<Value>,
}

/// The edges out of a branch, in the order of its successors.
pub fn edges(ir: &Ir, op: impl Into<Op>) -> Vec<Edge> {
    let op = op.into();
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Vec::new() };
    op.successors(ir)
        .zip(branch.successor_operands(ir))
        .map(|(target, range)| Edge { target, arguments: op.operands(ir).slice(range).to_vec() })
        .collect()
}

/// The branch and the successor index of the only edge into `block`. Returns `None` for a
/// self-loop.
pub fn only_edge_into(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut uses = block.uses(ir);
    let (branch, index) = uses.next()?;
    if uses.next().is_some() || branch.parent_block(ir) == Some(block) {
        return None;
    }
    Some((branch, index))
}

/// Merges the block of `jump` with a successor that has no other predecessor, or else redirects
/// `jump` past pass-through blocks. Returns whether anything changed.
pub fn simplify_jump<J: Jump>(ir: &mut Ir, jump: J) -> bool {
    let jump = jump.into();
    if merge_block_chain::<J>(ir, jump) {
        return true;
    }
    let Some(edges) = collapse_edges::<J>(ir, jump) else { return false };
    redirect(ir, jump, &edges[0]);
    true
}

/// The only predecessor of `block`, if it ends in a jump, so that the two can be merged.
fn mergeable_predecessor<J: Jump>(ir: &Ir, block: Block) -> Option<Block> {
    let (branch, _) = only_edge_into(ir, block).filter(|(branch, _)| branch.is::<J>(ir))?;
    // Do not merge a block that is passed its own values, which an unreachable cycle allows.
    if branch.operands(ir).any(|argument| argument.parent_block(ir) == Some(block)) {
        return None;
    }
    let has_label = block.ops(ir).any(|op| op.interface::<dyn BlockLabel>(ir).is_some());
    branch.parent_block(ir).filter(|_| !has_label)
}

/// Merges a straight-line chain of blocks. They are all merged into the first block, so no op moves
/// twice.
fn merge_block_chain<J: Jump>(ir: &mut Ir, jump: Op) -> bool {
    let start = jump.successor_at(ir, 0);
    let Some(mut first) = mergeable_predecessor::<J>(ir, start) else { return false };
    // Walk back to the first block. Stop at `start`, since an unreachable chain may be a cycle.
    while first != start {
        // Fold a known branch now, since that lengthens the chain. Folding it later would move the
        // merged ops a second time.
        if let Some((branch, _)) = only_edge_into(ir, first) {
            J::fold_known_branch(&mut OpBuilder::before(ir, branch), branch);
        }
        let Some(previous) = mergeable_predecessor::<J>(ir, first) else { break };
        first = previous;
    }

    while let Some(branch) = first.last_op(ir).filter(|last| last.is::<J>(ir))
        && mergeable_predecessor::<J>(ir, branch.successor_at(ir, 0)).is_some()
    {
        let Edge { target, arguments } = edge_of(ir, branch);
        ir.erase_op(branch);
        ir.merge_blocks(first, target, &arguments);
    }
    true
}

/// The edges out of `op`, redirected past pass-through blocks. Returns `None` if no edge changes.
/// The caller must give `op` those edges.
pub fn collapse_edges<J: Jump>(ir: &mut Ir, op: impl Into<Op>) -> Option<Vec<Edge>> {
    let op = op.into();
    if op.successors(ir).all(|block| pass_through_jump::<J>(ir, block).is_none()) {
        return None;
    }
    let mut edges = edges(ir, op);
    let mut changed = false;
    for edge in &mut edges {
        changed |= collapse_edge::<J>(ir, edge);
    }
    changed.then_some(edges)
}

fn edge_of(ir: &Ir, jump: Op) -> Edge {
    Edge { target: jump.successor_at(ir, 0), arguments: jump.operands(ir).to_vec() }
}

/// Points `jump` along `edge`.
fn redirect(ir: &mut Ir, jump: Op, edge: &Edge) {
    ir.set_successor(jump, 0, edge.target);
    ir.set_operands(jump, &edge.arguments);
}

/// The jump of `block`, if `block` can be bypassed: the jump is its only op and the only user of its
/// arguments. A self-loop cannot be bypassed.
fn pass_through_jump<J: Jump>(ir: &Ir, block: Block) -> Option<Op> {
    let jump = block.first_op(ir)?;
    if !jump.cast::<J>(ir)?.may_bypass(ir) || jump.successor_at(ir, 0) == block {
        return None;
    }
    let mut users = block.arguments(ir).flat_map(|argument| argument.users(ir));
    users.all(|user| user == jump).then_some(jump)
}

/// `edge` extended through `jump`, which is the only op in `edge.target`.
fn follow(ir: &Ir, edge: &Edge, jump: Op) -> Edge {
    let substitute = |value: Value| {
        let is_argument = value.parent_block(ir) == Some(edge.target);
        if is_argument { edge.arguments[value.index(ir)] } else { value }
    };
    Edge {
        target: jump.successor_at(ir, 0),
        arguments: jump.operands(ir).map(substitute).collect(),
    }
}

/// Redirects `edge` past a chain of pass-through blocks, and returns whether that changed anything.
///
/// Every block of the chain is redirected to the chain's end too (path compression), so no chain is
/// followed twice. A cycle is first replaced with an equivalent self-loop.
fn collapse_edge<J: Jump>(ir: &mut Ir, edge: &mut Edge) -> bool {
    let mut chain = HandleSet::new();
    let mut block = edge.target;
    while let Some(jump) = pass_through_jump::<J>(ir, block) {
        if !chain.insert(jump) {
            let self_loop = Edge { target: block, arguments: block.arguments(ir).to_vec() };
            redirect(ir, jump, &self_loop);
            // No cycle is left, so this recurses no further.
            collapse_edge::<J>(ir, edge);
            return true;
        }
        block = jump.successor_at(ir, 0);
    }

    let Some(mut next) = chain.pop() else { return false };
    while let Some(jump) = chain.pop() {
        let collapsed = follow(ir, &edge_of(ir, jump), next);
        redirect(ir, jump, &collapsed);
        next = jump;
    }
    *edge = follow(ir, edge, next);
    true
}
