//! Dominance and post-dominance of ops, blocks and values, across nested regions.

use hashbrown::HashMap;

use crate::{Block, Definition, DominatorTree, Ir, Op, Region, Value};

/// Answers dominance and post-dominance questions across nested regions.
///
/// It makes the tree of a region of several blocks when first asked, and each query then costs the
/// nesting depth. Ops may be added, moved and erased meanwhile, but after a change to a region's
/// blocks or branches, [`invalidate`](Self::invalidate) it.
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
    trees: HashMap<Region, DominatorTree>,
    post_trees: HashMap<Region, DominatorTree>,
}

impl Dominance {
    /// One that has computed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets the trees of `region`.
    pub fn invalidate(&mut self, region: Region) {
        self.trees.remove(&region);
        self.post_trees.remove(&region);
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

    /// Whether `user` may use `value`.
    #[doc(alias = "properlyDominates")]
    pub fn is_available(&mut self, ir: &Ir, value: Value, user: impl Into<Op>) -> bool {
        let Some(block) = value.parent_block(ir) else { return false };
        let Some((user, user_block)) = beside(ir, block, user.into()) else { return false };
        match value.definition(ir) {
            Definition::Result(op) if user_block == block => {
                op.is_before(ir, user) || is_graph(ir, block)
            }
            _ => self.block_dominates(ir, block, user_block),
        }
    }

    /// Whether `a` is `b`, holds it, or runs before it on every path to it.
    pub fn dominates(&mut self, ir: &Ir, a: impl Into<Op>, b: impl Into<Op>) -> bool {
        self.compare(ir, a.into(), b.into(), |a, b| a.is_before(ir, b), Self::block_dominates)
    }

    /// Whether `a` is `b`, holds it, or runs after it on every path from it.
    pub fn post_dominates(&mut self, ir: &Ir, a: impl Into<Op>, b: impl Into<Op>) -> bool {
        self.compare(ir, a.into(), b.into(), |a, b| b.is_before(ir, a), Self::block_post_dominates)
    }

    /// Whether `a` is `b`, holds it, or lies on every path to it.
    pub fn block_dominates(&mut self, ir: &Ir, a: Block, b: Block) -> bool {
        compare_blocks(ir, a, b, |region, b| self.tree(ir, region).dominates(a, b))
    }

    /// Whether `a` is `b`, holds it, or lies on every path from it.
    pub fn block_post_dominates(&mut self, ir: &Ir, a: Block, b: Block) -> bool {
        compare_blocks(ir, a, b, |region, b| self.post_tree(ir, region).dominates(a, b))
    }

    fn compare(
        &mut self,
        ir: &Ir,
        a: Op,
        b: Op,
        in_block: impl Fn(Op, Op) -> bool,
        across_blocks: fn(&mut Self, &Ir, Block, Block) -> bool,
    ) -> bool {
        let Some(block) = a.parent_block(ir) else { return a.is_ancestor_of(ir, b) };
        match beside(ir, block, b) {
            Some((b, other)) if other == block => a == b || in_block(a, b) || is_graph(ir, block),
            Some((_, other)) => across_blocks(self, ir, block, other),
            None => false,
        }
    }
}

fn is_graph(ir: &Ir, block: Block) -> bool {
    block.parent_region(ir).is_some_and(|region| region.is_graph(ir))
}

/// `op`, or the op round it, that is in `block` or in its region; with the block that it is in.
fn beside(ir: &Ir, block: Block, op: Op) -> Option<(Op, Block)> {
    let region = block.parent_region(ir);
    let mut placed =
        [op].into_iter().chain(op.ancestors(ir)).filter_map(|op| Some((op, op.parent_block(ir)?)));
    placed
        .find(|&(_, other)| other == block || region.is_some() && other.parent_region(ir) == region)
}

fn compare_blocks(
    ir: &Ir,
    a: Block,
    b: Block,
    in_region: impl FnOnce(Region, Block) -> bool,
) -> bool {
    let region = a.parent_region(ir);
    let b = if a == b || region.is_some() && b.parent_region(ir) == region {
        Some(b)
    } else {
        b.parent_op(ir).and_then(|op| beside(ir, a, op)).map(|(_, block)| block)
    };
    b.is_some_and(|b| a == b || region.is_some_and(|region| in_region(region, b)))
}
