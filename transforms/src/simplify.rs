//! Simplifying the blocks of regions.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use regionir_ir::interfaces::Branch;
use regionir_ir::{Attr, Block, Ir, NamedAttr, Op, OpName, Region, Type, Value};

use crate::prune;

/// How much [`run`] does.
#[doc(alias = "GreedySimplifyRegionLevel")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simplification {
    /// Only unreachable blocks are erased.
    Disabled,
    /// Dead ops, block arguments and slots go too, also those that only keep each other alive.
    #[default]
    Normal,
    /// Identical blocks are merged too.
    Aggressive,
}

/// Simplifies every region within `root`, in linear time. Returns whether anything changed.
#[doc(alias = "simplifyRegions")]
pub fn run(ir: &mut Ir, root: impl Into<Op>, level: Simplification) -> bool {
    let (root, revision) = (root.into(), ir.revision());
    erase_unreachable_blocks(ir, root);
    if level != Simplification::Disabled {
        prune::dead_results(ir, root);
    }
    if level == Simplification::Aggressive {
        merge_identical_blocks(ir, root);
    }
    ir.revision() != revision
}

/// The regions within `root` that have more than one block.
fn branching_regions(ir: &Ir, root: Op) -> Vec<Region> {
    let regions = root.walk(ir).flat_map(|op| op.regions(ir));
    regions.filter(|region| region.blocks(ir).nth(1).is_some()).collect()
}

/// Erases the blocks within `root` that no path from the entry of their region reaches. Returns
/// whether there were any.
#[doc(alias = "eraseUnreachableBlocks")]
pub fn erase_unreachable_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let mut unreachable = Vec::new();
    for region in branching_regions(ir, root.into()) {
        let mut pending: Vec<Block> = region.entry(ir).into_iter().collect();
        let mut reached: HashSet<Block> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            pending.extend(block.successors(ir).filter(|&next| reached.insert(next)));
        }
        unreachable.extend(region.blocks(ir).filter(|block| !reached.contains(block)));
    }
    let has_any = !unreachable.is_empty();
    if has_any {
        ir.erase_blocks(unreachable);
    }
    has_any
}

/// Merges blocks within `root` that do the same with the same values, and go to the same places.
/// Returns whether there were any.
///
/// A block is left alone if it holds an undeclared op or a region, or if another uses its values.
#[doc(alias = "mergeIdenticalBlocks")]
pub fn merge_identical_blocks(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let (revision, hasher) = (ir.revision(), DefaultHashBuilder::default());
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
