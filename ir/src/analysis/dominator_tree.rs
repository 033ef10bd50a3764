//! The dominator and post-dominator trees of the blocks of one region.

use crate::{Block, HandleSet, Ir, Region};

const NONE: usize = usize::MAX;

/// The dominator or post-dominator tree of one region's blocks, as they were when it was made.
///
/// Making it takes O(edges × log blocks), by Lengauer and Tarjan's method; each query is O(1).
///
/// ```
/// use regionir::DominatorTree;
/// use regionir::dialects::{self, func};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%c: i1) {
///        cf.cond_br %c, ^then, ^end
///      ^then:
///        cf.br ^end
///      ^end:
///        return
///      }",
/// )?;
/// let body = module.walk_of::<func::FuncOp>(&ir).next().unwrap().body(&ir);
/// let [entry, then, end] = body.blocks(&ir).collect::<Vec<_>>()[..] else { panic!() };
/// assert_eq!(DominatorTree::new(&ir, body).parent(end), Some(entry));
/// assert!(DominatorTree::post(&ir, body).dominates(end, then));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct DominatorTree {
    /// The reachable blocks, in the order of a depth-first search. Node `i + 1` is block `i`, and
    /// node 0 stands above the entry, or above all the exits.
    blocks: HandleSet<Block>,
    parents: Vec<usize>,
    /// For each node, the span that it and all below it take in a pre-order of the tree.
    spans: Vec<(usize, usize)>,
}

impl DominatorTree {
    /// The tree in which a block is above those that every path from the entry reaches through it.
    pub fn new(ir: &Ir, region: Region) -> Self {
        Self::build(
            region.entry(ir),
            |block| block.successors(ir),
            |block| block.predecessors(ir),
            |_| false,
        )
    }

    /// The tree in which a block is above those from which every path to an exit goes through it.
    /// In a loop with no way out, the last block counts as an exit.
    pub fn post(ir: &Ir, region: Region) -> Self {
        let is_exit = |block: Block| block.successors(ir).len() == 0;
        let roots =
            region.blocks(ir).filter(|&block| is_exit(block)).chain(region.blocks(ir).rev());
        Self::build(roots, |block| block.predecessors(ir), |block| block.successors(ir), is_exit)
    }

    fn build<Forward: Iterator<Item = Block>, Backward: Iterator<Item = Block>>(
        roots: impl IntoIterator<Item = Block>,
        forward: impl Fn(Block) -> Forward,
        backward: impl Fn(Block) -> Backward,
        is_exit: impl Fn(Block) -> bool,
    ) -> Self {
        let mut blocks = HandleSet::new();
        let mut search_parents = Vec::with_capacity(16);
        let mut path = Vec::with_capacity(16);
        search_parents.push(0);
        for root in roots {
            let mut next = Some((0, root));
            while let Some((parent, block)) = next {
                if blocks.insert(block) {
                    search_parents.push(parent);
                    path.push((blocks.len(), forward(block)));
                }
                next = None;
                while let (None, Some((node, edges))) = (next, path.last_mut()) {
                    next = edges.next().map(|block| (*node, block));
                    if next.is_none() {
                        path.pop();
                    }
                }
            }
        }
        let parents = immediate_dominators(&search_parents, |node| {
            let block = blocks[node - 1];
            let sources = backward(block).filter_map(|source| Some(blocks.index_of(source)? + 1));
            sources.chain((search_parents[node] == 0 || is_exit(block)).then_some(0))
        });

        // A dominator precedes its children in the search, so two sweeps lay the tree out.
        let mut sizes = vec![1; parents.len()];
        for node in (1..parents.len()).rev() {
            sizes[parents[node]] += sizes[node];
        }
        let mut spans = vec![(0, 1); parents.len()];
        for node in 1..parents.len() {
            let start = spans[parents[node]].1;
            spans[parents[node]].1 += sizes[node];
            spans[node] = (start, start + 1);
        }
        Self { blocks, parents, spans }
    }

    fn node(&self, block: Block) -> Option<usize> {
        Some(self.blocks.index_of(block)? + 1)
    }

    /// Whether the tree has `block`: for dominators, whether the entry reaches it.
    #[doc(alias = "isReachableFromEntry")]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks.contains(block)
    }

    /// The block just above `block`.
    #[doc(alias = "getIDom")]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.blocks.get(self.parents[self.node(block)?].checked_sub(1)?)
    }

    /// Whether `a` is `b` or above it. As in MLIR, everything dominates an unreachable block.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some(b) = self.node(b) else { return true };
        self.node(a).is_some_and(|a| (self.spans[a].0..self.spans[a].1).contains(&self.spans[b].0))
    }

    /// The lowest block that dominates both. It costs the depth of the tree.
    #[doc(alias = "findNearestCommonDominator")]
    pub fn nearest_common_dominator(&self, a: Block, b: Block) -> Option<Block> {
        std::iter::successors(Some(a), |&a| self.parent(a)).find(|&a| self.dominates(a, b))
    }

    /// The reachable blocks, each just before all those that it dominates.
    pub fn pre_order(&self) -> Vec<Block> {
        let mut blocks = self.blocks.to_vec();
        for (block, span) in self.blocks.iter().zip(&self.spans[1..]) {
            blocks[span.0 - 1] = block;
        }
        blocks
    }
}

/// Lengauer-Tarjan with path compression, on nodes numbered by a depth-first search from node 0.
fn immediate_dominators<I: Iterator<Item = usize>>(
    parents: &[usize],
    sources: impl Fn(usize) -> I,
) -> Vec<usize> {
    let count = parents.len();
    // Most graphs are small, so the lists share one allocation.
    let mut room = vec![NONE; 5 * count];
    let mut dominators = vec![0; count];
    let mut lists = room.chunks_exact_mut(count);
    let [semi, best, ancestors, buckets, next_in_bucket] =
        std::array::from_fn(|_| lists.next().unwrap_or_default());
    (0..count).for_each(|node| (semi[node], best[node]) = (node, node));
    let mut path = Vec::new();
    // The node of least semidominator on the linked path above `node`.
    let mut evaluate = |node: usize, ancestors: &mut [usize], semi: &[usize]| {
        let mut top = node;
        while ancestors[top] != NONE && ancestors[ancestors[top]] != NONE {
            path.push(top);
            top = ancestors[top];
        }
        while let Some(below) = path.pop() {
            let above = ancestors[below];
            if semi[best[above]] < semi[best[below]] {
                best[below] = best[above];
            }
            ancestors[below] = ancestors[above];
        }
        best[node]
    };
    for node in (1..count).rev() {
        for source in sources(node) {
            semi[node] = semi[node].min(semi[evaluate(source, ancestors, semi)]);
        }
        next_in_bucket[node] = std::mem::replace(&mut buckets[semi[node]], node);
        let parent = parents[node];
        ancestors[node] = parent;
        let mut waiting = std::mem::replace(&mut buckets[parent], NONE);
        while waiting != NONE {
            let least = evaluate(waiting, ancestors, semi);
            dominators[waiting] = if semi[least] < semi[waiting] { least } else { parent };
            waiting = next_in_bucket[waiting];
        }
    }
    for node in 1..count {
        if dominators[node] != semi[node] {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}
