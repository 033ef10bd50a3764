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

use hashbrown::{DefaultHashBuilder, HashMap};
use regionir_ir::interfaces::Branch;
use regionir_ir::{
    Attr, Block, DominatorTree, HandleSet, Ir, NamedAttr, Op, OpName, Region, Type, Value,
};

use crate::{graph, prune, refused_constants};

/// How much [`run`] does.
#[doc(alias = "GreedySimplifyRegionLevel")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simplification {
    /// Only unreachable blocks are erased.
    Disabled,
    /// Dead ops, block arguments and slots go too, also those that only keep each other alive, and
    /// block arguments that always get the same value.
    #[default]
    Normal,
    /// Identical blocks are merged too.
    Aggressive,
}

/// Simplifies every region within `root`, in linear time. Returns whether anything changed.
#[doc(alias = "simplifyRegions")]
pub fn run(ir: &mut Ir, root: impl Into<Op>, level: Simplification) -> bool {
    let root = root.into();
    let has_changed = graph::preserve_edges(ir, root, |ir| run_within_edges(ir, root, level));
    if has_changed {
        refused_constants::hide_within(ir, root);
    }
    has_changed
}

/// [`run`], for a caller that preserves the edges of graphs itself.
pub(crate) fn run_within_edges(ir: &mut Ir, root: Op, level: Simplification) -> bool {
    let revision = ir.revision();
    let regions = branching_regions(ir, root);
    erase_unreachable_in(ir, &regions);
    if level != Simplification::Disabled {
        forward_block_arguments(ir, &regions);
        prune::dead_results_within_edges(ir, root);
    }
    if level == Simplification::Aggressive {
        merge_identical_blocks(ir, root);
    }
    ir.revision() != revision
}

/// The regions within `root` that have more than one block.
fn branching_regions(ir: &Ir, root: Op) -> Vec<Region> {
    let mut found = Vec::new();
    for region in root.walk(ir).flat_map(|op| op.regions(ir)) {
        if is_branching(ir, region) {
            found.push(region);
        }
    }
    found
}

fn is_branching(ir: &Ir, region: Region) -> bool {
    region.entry(ir).is_some_and(|entry| entry.next_block(ir).is_some())
}

/// Erases the blocks within `root` that no path from the entry of their region reaches. Returns
/// whether there were any.
#[doc(alias = "eraseUnreachableBlocks")]
pub fn erase_unreachable_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    run(ir, root, Simplification::Disabled)
}

fn erase_unreachable_in(ir: &mut Ir, regions: &[Region]) {
    let mut unreachable = Vec::new();
    for region in regions {
        let mut pending: Vec<Block> = region.entry(ir).into_iter().collect();
        let mut reached: HandleSet<Block> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            pending.extend(block.successors(ir).filter(|&next| reached.insert(next)));
        }
        unreachable.extend(region.blocks(ir).filter(|block| !reached.contains(*block)));
    }
    if !unreachable.is_empty() {
        ir.erase_blocks(unreachable);
    }
}

/// Replaces the uses of each block argument to which every branch passes the same value.
fn forward_block_arguments(ir: &mut Ir, regions: &[Region]) {
    for &region in regions {
        if !ir.contains(region) || !is_branching(ir, region) {
            continue;
        }
        // What each argument is passed, or `None` if that varies or is not known.
        let mut passed = HashMap::<Value, Option<Value>>::new();
        for op in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            let ranges = op.interface::<dyn Branch>(ir).map(|it| it.successor_operands(ir));
            for (index, block) in op.successors(ir).enumerate() {
                let range = ranges.as_ref().and_then(|ranges| ranges.get(index).cloned());
                let mut values = op.operands(ir).slice(range.unwrap_or_default());
                for argument in block.arguments(ir) {
                    let value = values.next();
                    if value != Some(argument) {
                        let known = passed.entry(argument).or_insert(value);
                        *known = known.filter(|_| *known == value);
                    }
                }
            }
        }
        if passed.values().all(Option::is_none) {
            continue;
        }
        // A value's block comes first in this order, so each use moves once, to its last value.
        for block in DominatorTree::new(ir, region).pre_order() {
            for argument in block.arguments(ir).to_vec() {
                if let Some(&Some(value)) = passed.get(&argument) {
                    let value = passed.get(&value).copied().flatten().unwrap_or(value);
                    passed.insert(argument, Some(value));
                    ir.replace_all_uses(argument, value);
                }
            }
        }
    }
}

/// Merges blocks within `root` that do the same with the same values, and go to the same places.
/// Returns whether there were any.
///
/// A block is left alone if it holds an undeclared op or a region, or if another uses its values.
pub fn merge_identical_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let revision = ir.revision();
    let hasher = DefaultHashBuilder::default();
    for region in branching_regions(ir, root.into()) {
        let mut seen = HashMap::new();
        // Successors mostly come later, and merging them is what makes their predecessors alike.
        for block in region.blocks(ir).rev().collect::<Vec<_>>() {
            let Some(contents) = describe(ir, block) else { continue };
            let twin = *seen.entry(hasher.hash_one(&contents)).or_insert(block);
            if twin != block && describe(ir, twin) == Some(contents) {
                ir.replace_block_uses(block, twin);
                ir.erase_block(block);
            }
        }
    }
    ir.revision() != revision
}

/// A piece of what a block does.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpName, Option<Attr>),
    Attr(NamedAttr),
    Defines(Type),
    /// The value that the block defines at this position.
    UsesOwn(usize),
    Uses(Value),
    GoesTo(Block),
}

/// What `block` does, if it can be merged.
fn describe(ir: &Ir, block: Block) -> Option<Vec<Token>> {
    let is_plain = |op: Op| op.schema(ir).is_some() && op.regions(ir).len() == 0;
    let is_redirectable = block.uses(ir).all(|(op, _)| op.interface::<dyn Branch>(ir).is_some());
    let defined = || block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir)));
    let is_private =
        defined().flat_map(|value| value.users(ir)).all(|op| op.parent_block(ir) == Some(block));
    if block.is_entry(ir) || !is_redirectable || !is_private || !block.ops(ir).all(is_plain) {
        return None;
    }
    let positions: HashMap<Value, usize> = defined().zip(0..).collect();
    let mut tokens: Vec<_> = block.arguments(ir).types(ir).map(Token::Defines).collect();
    for op in block.ops(ir) {
        tokens.push(Token::Op(op.op_name(ir), op.properties(ir)));
        tokens.extend(op.discardable_attrs(ir).iter().copied().map(Token::Attr));
        tokens.extend(
            op.operands(ir)
                .map(|it| positions.get(&it).map_or(Token::Uses(it), |&at| Token::UsesOwn(at))),
        );
        tokens.extend(
            op.result_types(ir).map(Token::Defines).chain(op.successors(ir).map(Token::GoesTo)),
        );
    }
    Some(tokens)
}
