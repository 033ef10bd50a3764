//! The dominator and post-dominator trees of the blocks of one region.

use std::hash::Hash;
use std::ops::Range;

use crate::{Block, HandleSet, Ir, Region};

/// The node above the entry block, or above all the exits. Every other node is a block.
const TOP: usize = 0;
/// Stands for no node.
const NONE: usize = usize::MAX;
/// Most regions have no more blocks than this.
const TYPICAL_BLOCKS: usize = 16;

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
pub struct DominatorTree<N = Block> {
    /// The reachable blocks, in the order of a depth-first search. Node `i + 1` is block `i`.
    blocks: HandleSet<N>,
    /// The immediate dominator of each node.
    parents: Vec<usize>,
    /// For each node, the span of its subtree in a pre-order of the tree.
    spans: Vec<Range<usize>>,
}

impl DominatorTree {
    /// The dominator tree: `a` dominates `b` if every path from the entry to `b` passes through
    /// `a`.
    pub fn new(ir: &Ir, region: Region) -> Self {
        Self::build(
            region.entry(ir),
            |block| block.successors(ir),
            |block| block.predecessors(ir),
            |_| false,
        )
    }

    /// The post-dominator tree: `a` post-dominates `b` if every path from `b` to an exit passes
    /// through `a`. In a loop with no way out, the last block counts as an exit.
    pub fn post(ir: &Ir, region: Region) -> Self {
        let is_exit = |block: Block| block.successors(ir).len() == 0;
        let roots =
            region.blocks(ir).filter(|&block| is_exit(block)).chain(region.blocks(ir).rev());
        Self::build(roots, |block| block.predecessors(ir), |block| block.successors(ir), is_exit)
    }
}

impl<N: Copy + Eq + Hash> DominatorTree<N> {
    /// The dominator tree of any directed graph, whose nodes take the place of blocks.
    /// `predecessors` must give the edges of `successors`, reversed.
    pub fn of_graph<Forward: Iterator<Item = N>, Backward: Iterator<Item = N>>(
        entry: N,
        successors: impl Fn(N) -> Forward,
        predecessors: impl Fn(N) -> Backward,
    ) -> Self {
        Self::build([entry], successors, predecessors, |_| false)
    }

    /// The tree of the blocks that `forward` edges lead to from `roots`. `backward` gives the same
    /// edges reversed. A block that `is_exit` accepts counts as a root however it is reached.
    fn build<Forward: Iterator<Item = N>, Backward: Iterator<Item = N>>(
        roots: impl IntoIterator<Item = N>,
        forward: impl Fn(N) -> Forward,
        backward: impl Fn(N) -> Backward,
        is_exit: impl Fn(N) -> bool,
    ) -> Self {
        let mut blocks = HandleSet::new();
        // The parent of each node in the depth-first search.
        let mut search_parents = Vec::with_capacity(TYPICAL_BLOCKS);
        search_parents.push(TOP);
        // The nodes that the search is in, each with the edges that it has yet to follow.
        let mut path = Vec::with_capacity(TYPICAL_BLOCKS);
        for root in roots {
            if blocks.insert(root) {
                search_parents.push(TOP);
                path.push((blocks.len(), forward(root)));
            }
            while let Some((node, edges)) = path.last_mut() {
                let Some(block) = edges.next() else {
                    path.pop();
                    continue;
                };
                if blocks.insert(block) {
                    search_parents.push(*node);
                    path.push((blocks.len(), forward(block)));
                }
            }
        }

        let parents = immediate_dominators(&search_parents, |node| {
            let block = blocks[node - 1];
            let sources = backward(block).filter_map(|source| Some(blocks.index_of(source)? + 1));
            let is_root = search_parents[node] == TOP || is_exit(block);
            sources.chain(is_root.then_some(TOP))
        });
        let spans = pre_order_spans(&parents);
        Self { blocks, parents, spans }
    }

    fn node(&self, block: N) -> Option<usize> {
        Some(self.blocks.index_of(block)? + 1)
    }

    /// Whether the tree has `block`: for dominators, whether the entry reaches it.
    #[doc(alias = "isReachableFromEntry")]
    pub fn is_reachable(&self, block: N) -> bool {
        self.blocks.contains(block)
    }

    /// The immediate dominator, or post-dominator, of `block`.
    #[doc(alias = "getIDom")]
    pub fn parent(&self, block: N) -> Option<N> {
        let parent = self.parents[self.node(block)?];
        if parent == TOP { None } else { self.blocks.get(parent - 1) }
    }

    /// Whether `dominator` is `block` or above it. As in MLIR, everything dominates an unreachable
    /// block.
    pub fn dominates(&self, dominator: N, block: N) -> bool {
        let Some(below) = self.node(block) else { return true };
        let Some(above) = self.node(dominator) else { return false };
        self.spans[above].contains(&self.spans[below].start)
    }

    /// The lowest block that dominates both. O(depth of the tree).
    #[doc(alias = "findNearestCommonDominator")]
    pub fn nearest_common_dominator(&self, first: N, second: N) -> Option<N> {
        let mut dominators = std::iter::successors(Some(first), |&block| self.parent(block));
        dominators.find(|&dominator| self.dominates(dominator, second))
    }

    /// The reachable blocks, in a pre-order of the tree.
    pub fn pre_order(&self) -> Vec<N> {
        let mut blocks = self.blocks.to_vec();
        for (block, span) in self.blocks.iter().zip(&self.spans[1..]) {
            blocks[span.start - 1] = block;
        }
        blocks
    }
}

/// For each node of a tree, the span of its subtree in a pre-order. Each node must have a higher
/// number than its parent.
fn pre_order_spans(parents: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for node in (1..parents.len()).rev() {
        sizes[parents[node]] += sizes[node];
    }

    // A span starts with just its own node, and grows as the node's children are placed.
    let mut spans = vec![0..1; parents.len()];
    for node in 1..parents.len() {
        let parent = &mut spans[parents[node]];
        let start = parent.end;
        parent.end += sizes[node];
        spans[node] = start..start + 1;
    }
    spans
}

/// The immediate dominator of each node, by Lengauer and Tarjan's method with path compression, on
/// nodes numbered by a depth-first search from [`TOP`].
/// `parents` has the parents in that search, and `sources` gives the predecessors of a node.
fn immediate_dominators<I: Iterator<Item = usize>>(
    parents: &[usize],
    sources: impl Fn(usize) -> I,
) -> Vec<usize> {
    let count = parents.len();
    // Most graphs are small, so the lists share one allocation.
    let mut room = vec![NONE; 5 * count];
    let mut dominators = vec![0; count];
    let mut lists = room.chunks_exact_mut(count);
    // For each node:
    // - `semi` has its semidominator;
    // - `ancestors` has a node above it in the forest of the nodes that are done;
    // - `best` has the node of least semidominator on the path up to that ancestor;
    // - `buckets` starts a list, linked by `next_in_bucket`, of the nodes that it semidominates.
    let [semi, best, ancestors, buckets, next_in_bucket] =
        std::array::from_fn(|_| lists.next().unwrap_or_default());
    for node in 0..count {
        semi[node] = node;
        best[node] = node;
    }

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
