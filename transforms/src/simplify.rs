//! Simplifying the blocks of regions.
//!
//! ```
//! use regionir::dialects::{self, cf};
//! use regionir::prelude::*;
//! use regionir::transforms::simplify::{self, Simplification};
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("func.func @f() { return  ^unreachable: cf.br ^unreachable }")?;
//! assert!(simplify::run(&mut ir, module, Simplification::Normal));
//! assert_eq!(module.walk_of::<cf::BranchOp>(&ir).count(), 0);
//! # Ok::<(), Diagnostic>(())
//! ```

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::DefaultHashBuilder;
use regionir_builder::OpBuilder;
use regionir_ir::interfaces::Branch;
use regionir_ir::{
    Attr, Block, BlockPosition, HandleMap, HandleSet, InsertionPoint, Ir, NamedAttr, Op, OpName,
    OperationState, Region, Type, Value,
};
use smallvec::SmallVec;

use crate::{graph, prune, refused_constants};

/// How much [`run`] does.
#[doc(alias = "GreedySimplifyRegionLevel")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simplification {
    /// Only unreachable blocks are erased.
    Disabled,
    /// Dead ops, block arguments and loop values are removed too, even if they use each other in a
    /// cycle. A block argument that always gets the same value is replaced by that value.
    #[default]
    Normal,
    /// Identical blocks are merged too.
    Aggressive,
}

/// An op without operands or results by which other ops name its block, such as to take the block's
/// address. A block that holds one is not merged into its predecessor. If its block is
/// unreachable, the op is kept in a block that holds nothing else but a terminator.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::simplify::BlockLabel;
///
/// /// Ends a block that never runs.
/// #[op("toy.unreachable", terminator, no_return)]
/// pub struct UnreachableOp;
///
/// /// Names its block.
/// #[op("toy.label", implements(BlockLabel))]
/// pub struct LabelOp { id: i64 }
///
/// impl BlockLabel for LabelOp {
///     fn unreachable(&self, ir: &Ir) -> OperationState {
///         OperationState::of::<UnreachableOp>(ir, self.loc(ir), ())
///     }
/// }
/// # fn main() {}
/// ```
#[doc(alias = "hasAddressTaken")]
pub trait BlockLabel {
    /// A terminator for a block that never runs. It has no operands and no successors.
    fn unreachable(&self, ir: &Ir) -> OperationState;
}

/// Simplifies every region within `root`, in linear time. Returns whether anything changed.
#[doc(alias = "simplifyRegions")]
pub fn run(ir: &mut Ir, root: impl Into<Op>, level: Simplification) -> bool {
    let root = root.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, root, |ir| Simplifier::new(root, level).run(ir));
    let has_changed = ir.revision() != revision;
    if has_changed {
        refused_constants::hide_within(ir, root);
    }
    has_changed
}

/// [`run`], for a caller that runs it repeatedly and preserves the edges of graphs itself.
pub(crate) struct Simplifier {
    root: Op,
    level: Simplification,
    /// The revision after the last pruning, so that unchanged IR is not pruned again.
    pruned_revision: Option<u64>,
}

impl Simplifier {
    pub(crate) fn new(root: Op, level: Simplification) -> Self {
        Self { root, level, pruned_revision: None }
    }

    pub(crate) fn run(&mut self, ir: &mut Ir) {
        let reachable = erase_unreachable_within(ir, self.root);
        if self.level == Simplification::Disabled {
            return;
        }
        for blocks in reachable {
            forward_block_arguments(ir, &blocks);
        }
        if self.pruned_revision != Some(ir.revision()) {
            prune::dead_results_within_edges(ir, self.root);
            self.pruned_revision = Some(ir.revision());
        }
        if self.level == Simplification::Aggressive {
            merge_identical_blocks(ir, self.root);
        }
    }
}

/// Erases the blocks within `root` that no path from the entry of their region reaches. Returns
/// whether there were any.
#[doc(alias = "eraseUnreachableBlocks")]
pub fn erase_unreachable_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    run(ir, root, Simplification::Disabled)
}

/// Erases the unreachable blocks within `root`. For each region that had several blocks, returns
/// those that are left, in reverse post-order.
pub(crate) fn erase_unreachable_within(ir: &mut Ir, root: Op) -> Vec<HandleSet<Block>> {
    let mut reachable = Vec::new();
    let mut unreachable = Vec::new();
    for region in regions_with_several_blocks(ir, root) {
        let reached = reverse_post_order(ir, region);
        unreachable.extend(region.blocks(ir).filter(|&block| !reached.contains(block)));
        reachable.push(reached);
    }
    unreachable.retain(|&block| !holds_only_labels(ir, block));
    if !unreachable.is_empty() {
        for &block in &unreachable {
            rescue_labels(ir, block);
        }
        ir.erase_blocks(unreachable);
        // A whole region may have been within an unreachable block.
        reachable.retain(|blocks| ir.contains(blocks[0]));
    }
    reachable
}

/// Whether `block` has labels, a terminator without operands or successors, and nothing else.
fn holds_only_labels(ir: &Ir, block: Block) -> bool {
    let Some(last) = block.last_op(ir) else { return false };
    block.first_op(ir) != Some(last)
        && last.operands(ir).len() + last.successors(ir).len() + last.regions(ir).len() == 0
        && block.ops(ir).all(|op| op == last || op.interface::<dyn BlockLabel>(ir).is_some())
}

/// Moves the labels of `block`, which is to be erased, to a new block.
fn rescue_labels(ir: &mut Ir, block: Block) {
    let labels: Vec<Op> =
        block.ops(ir).filter(|op| op.interface::<dyn BlockLabel>(ir).is_some()).collect();
    let Some(label) = labels.first().and_then(|op| op.interface::<dyn BlockLabel>(ir)) else {
        return;
    };
    let terminator = label.unreachable(ir);
    let kept = ir.create_block(labels[0].loc(ir), &[]);
    ir.move_block(kept, BlockPosition::Before(block));
    for label in labels {
        ir.move_op(label, InsertionPoint::End(kept));
    }
    OpBuilder::at_end(ir, kept).create_op(&terminator);
}

fn regions_with_several_blocks(ir: &Ir, root: Op) -> Vec<Region> {
    let regions = root.walk(ir).flat_map(|op| op.regions(ir));
    regions.filter(|region| region.blocks(ir).nth(1).is_some()).collect()
}

/// The reachable blocks of `region`. Each comes before its successors, but for a loop's back edges.
fn reverse_post_order(ir: &Ir, region: Region) -> HandleSet<Block> {
    let Some(entry) = region.entry(ir) else { return HandleSet::new() };
    let mut seen = HandleSet::from_iter([entry]);
    let mut path = vec![(entry, entry.successors(ir))];
    let mut post_order = Vec::new();
    while let Some((block, successors)) = path.last_mut() {
        let Some(successor) = successors.next() else {
            post_order.push(*block);
            path.pop();
            continue;
        };
        if seen.insert(successor) {
            path.push((successor, successor.successors(ir)));
        }
    }
    post_order.into_iter().rev().collect()
}

/// The operands that one edge passes to the arguments of a block.
struct Incoming {
    branch: Op,
    operands: Range<usize>,
}

/// Replaces the uses of each block argument to which every branch passes the same value.
///
/// `blocks` is in reverse post-order, so a block's incoming values have already been replaced, and
/// one pass follows a whole chain of arguments.
fn forward_block_arguments(ir: &mut Ir, blocks: &HandleSet<Block>) {
    let mut incoming = HandleMap::<Block, SmallVec<[Incoming; 2]>>::new();
    for branch in blocks.iter().filter_map(|block| block.last_op(ir)) {
        if branch.successors(ir).all(|successor| successor.arguments(ir).is_empty()) {
            continue;
        }
        // An op without `Branch` passes unknown values. An empty range represents that.
        let interface = branch.interface::<dyn Branch>(ir);
        let ranges = interface.map_or_else(Vec::new, |branch| branch.successor_operands(ir));
        for (index, successor) in branch.successors(ir).enumerate() {
            let operands = ranges.get(index).cloned().unwrap_or_default();
            incoming.entry(successor).or_default().push(Incoming { branch, operands });
        }
    }
    for block in blocks.iter() {
        let Some(edges) = incoming.get(block) else { continue };
        for index in 0..block.arguments(ir).len() {
            let argument = block.argument_at(ir, index);
            if argument.is_used(ir)
                && let Some(value) = only_incoming_value(ir, argument, edges)
            {
                ir.replace_all_uses(argument, value);
            }
        }
    }
}

/// The value that every edge passes to `argument`, apart from edges that pass `argument` itself.
fn only_incoming_value(ir: &Ir, argument: Value, edges: &[Incoming]) -> Option<Value> {
    let mut only = None;
    for edge in edges {
        let passed = edge.branch.operands(ir).slice(edge.operands.clone());
        let value = passed.get(argument.index(ir))?;
        if value != argument && *only.get_or_insert(value) != value {
            return None;
        }
    }
    only
}

/// Merges blocks within `root` that have equal ops, operands and successors. Returns whether there
/// were any.
///
/// A block is left alone if it holds an undeclared op or a region, or if another block uses its
/// values.
pub fn merge_identical_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let revision = ir.revision();
    let hasher = DefaultHashBuilder::default();
    for region in regions_with_several_blocks(ir, root.into()) {
        let mut by_hash = HandleMap::new();
        // Merging successors is what makes their predecessors alike, so successors go first.
        let blocks: Vec<Block> = region.blocks(ir).rev().collect();
        for block in blocks {
            let Some(contents) = describe(ir, block) else { continue };
            let kept = *by_hash.entry(hasher.hash_one(&contents)).or_insert(block);
            if kept != block && describe(ir, kept) == Some(contents) {
                ir.replace_block_uses(block, kept);
                ir.erase_block(block);
            }
        }
    }
    ir.revision() != revision
}

/// One item in the description of a block. Two blocks with equal descriptions are identical.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    /// An op's name and properties.
    Op(OpName, Option<Attr>),
    Attr(NamedAttr),
    /// A block argument or a result.
    Definition(Type),
    /// A use of the block's own value at this position.
    LocalOperand(usize),
    OuterOperand(Value),
    Successor(Block),
}

/// The description of `block`, if it can be merged.
fn describe(ir: &Ir, block: Block) -> Option<Vec<Token>> {
    let defined = || block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir)));
    let can_merge = !block.is_entry(ir)
        && block.uses(ir).all(|(user, _)| user.interface::<dyn Branch>(ir).is_some())
        && block.ops(ir).all(|op| op.schema(ir).is_some() && op.regions(ir).len() == 0)
        && defined()
            .flat_map(|value| value.users(ir))
            .all(|user| user.parent_block(ir) == Some(block));
    if !can_merge {
        return None;
    }

    let positions: HandleMap<Value, usize> = defined().zip(0..).collect();
    let describe_operand = |operand| match positions.get(operand) {
        Some(&position) => Token::LocalOperand(position),
        None => Token::OuterOperand(operand),
    };
    let mut tokens: Vec<_> = block.arguments(ir).types(ir).map(Token::Definition).collect();
    for op in block.ops(ir) {
        tokens.push(Token::Op(op.op_name(ir), op.properties(ir)));
        tokens.extend(op.discardable_attrs(ir).iter().copied().map(Token::Attr));
        tokens.extend(op.operands(ir).map(describe_operand));
        tokens.extend(op.result_types(ir).map(Token::Definition));
        tokens.extend(op.successors(ir).map(Token::Successor));
    }
    Some(tokens)
}
