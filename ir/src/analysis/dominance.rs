//! Dominance and post-dominance of ops, blocks and values, across nested regions.

use crate::{Block, Definition, DominatorTree, HandleMap, Ir, Op, Region, Value};

/// Answers dominance and post-dominance questions across nested regions.
///
/// The tree of a multi-block region is built on first use. After that a query is O(nesting depth).
/// You may add, move and erase ops between queries. After changing a region's blocks or branches,
/// [`invalidate`](Self::invalidate) the region.
///
/// ```
/// use regionir::Dominance;
/// use regionir::dialects::{self, arith, func};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%c: i1) {
///        %outer = arith.constant 1 : i32
///        scf.if %c { %inner = arith.constant 2 : i32 }
///        return
///      }",
/// )?;
/// let [outer, inner] = module.walk_of::<arith::ConstantOp>(&ir).collect::<Vec<_>>()[..] else {
///     panic!()
/// };
/// let exit = module.walk_of::<func::ReturnOp>(&ir).next().unwrap();
/// let mut dominance = Dominance::new();
/// assert!(dominance.dominates(&ir, outer, inner));
/// assert!(!dominance.is_available(&ir, inner.result(&ir), exit));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "DominanceInfo", alias = "PostDominanceInfo")]
#[derive(Clone, Debug, Default)]
pub struct Dominance {
    trees: HandleMap<Region, DominatorTree>,
    post_trees: HandleMap<Region, DominatorTree>,
}

impl Dominance {
    /// An analysis that has computed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets the trees of `region`.
    pub fn invalidate(&mut self, region: Region) {
        self.trees.swap_remove(region);
        self.post_trees.swap_remove(region);
    }

    /// The dominator tree of `region`.
    #[doc(alias = "getDomTree")]
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// The post-dominator tree of `region`.
    pub fn post_tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.post_trees.entry(region).or_insert_with(|| DominatorTree::post(ir, region))
    }

    /// Whether the definition of `value` dominates `user`, so that `user` may use it.
    #[doc(alias = "properlyDominates")]
    pub fn is_available(&mut self, ir: &Ir, value: Value, user: impl Into<Op>) -> bool {
        let Some(block) = value.parent_block(ir) else { return false };
        let Some((user, user_block)) = ancestor_in_region_of(ir, block, user.into()) else {
            return false;
        };
        match value.definition(ir) {
            Definition::Result(op) if user_block == block => {
                op.is_before(ir, user) || is_graph(ir, block)
            }
            _ => self.block_dominates(ir, block, user_block),
        }
    }

    /// Whether `dominator` is `op`, encloses it, or runs before it on every path to it.
    pub fn dominates(&mut self, ir: &Ir, dominator: impl Into<Op>, op: impl Into<Op>) -> bool {
        self.compare_ops(ir, Direction::Forward, dominator.into(), op.into())
    }

    /// Whether `dominator` is `op`, encloses it, or runs after it on every path from it.
    pub fn post_dominates(&mut self, ir: &Ir, dominator: impl Into<Op>, op: impl Into<Op>) -> bool {
        self.compare_ops(ir, Direction::Backward, dominator.into(), op.into())
    }

    /// Whether `dominator` is `block`, encloses it, or is on every path to it.
    pub fn block_dominates(&mut self, ir: &Ir, dominator: Block, block: Block) -> bool {
        self.compare_blocks(ir, Direction::Forward, dominator, block)
    }

    /// Whether `dominator` is `block`, encloses it, or is on every path from it.
    pub fn block_post_dominates(&mut self, ir: &Ir, dominator: Block, block: Block) -> bool {
        self.compare_blocks(ir, Direction::Backward, dominator, block)
    }

    fn compare_ops(&mut self, ir: &Ir, direction: Direction, dominator: Op, op: Op) -> bool {
        let Some(dominator_block) = dominator.parent_block(ir) else {
            return dominator.is_ancestor_of(ir, op);
        };
        let Some((op, block)) = ancestor_in_region_of(ir, dominator_block, op) else {
            return false;
        };
        if block != dominator_block {
            return self.compare_blocks(ir, direction, dominator_block, block);
        }
        let is_in_order = match direction {
            Direction::Forward => dominator.is_before(ir, op),
            Direction::Backward => op.is_before(ir, dominator),
        };
        dominator == op || is_in_order || is_graph(ir, block)
    }

    fn compare_blocks(
        &mut self,
        ir: &Ir,
        direction: Direction,
        dominator: Block,
        mut block: Block,
    ) -> bool {
        if !are_siblings(ir, dominator, block) {
            let enclosing =
                block.parent_op(ir).and_then(|op| ancestor_in_region_of(ir, dominator, op));
            let Some((_, enclosing_block)) = enclosing else { return false };
            block = enclosing_block;
        }
        if block == dominator {
            return true;
        }

        let Some(region) = dominator.parent_region(ir) else { return false };
        let tree = match direction {
            Direction::Forward => self.tree(ir, region),
            Direction::Backward => self.post_tree(ir, region),
        };
        tree.dominates(dominator, block)
    }
}

/// Whether a question is about dominance or about post-dominance.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

fn is_graph(ir: &Ir, block: Block) -> bool {
    block.parent_region(ir).is_some_and(|region| region.is_graph(ir))
}

/// Whether the two blocks are the same, or are in one region.
fn are_siblings(ir: &Ir, first: Block, second: Block) -> bool {
    let region = first.parent_region(ir);
    first == second || (region.is_some() && second.parent_region(ir) == region)
}

/// Finds `op` or its ancestor in the region of `block`. Returns that op and its block.
fn ancestor_in_region_of(ir: &Ir, block: Block, op: Op) -> Option<(Op, Block)> {
    for ancestor in op.self_and_ancestors(ir) {
        let parent = ancestor.parent_block(ir)?;
        if are_siblings(ir, block, parent) {
            return Some((ancestor, parent));
        }
    }
    None
}
