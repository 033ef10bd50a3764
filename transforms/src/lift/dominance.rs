//! The dominator tree and the dominance frontiers of a graph, arranged so that a query about a few
//! nodes takes time logarithmic in the graph.

use std::collections::BTreeMap;

use regionir_ir::DominatorTree;

use super::adjacency::Adjacency;
use super::shared_sets::{Set, SharedSets};

/// The dominator tree of the graph with the nodes `0..count` and `edges`, from `entry`.
pub(super) fn dominator_tree(
    count: usize,
    entry: usize,
    edges: &[(usize, usize)],
) -> DominatorTree<usize> {
    let successors = Adjacency::new(count, edges.iter().copied());
    let predecessors = Adjacency::new(count, edges.iter().map(|&(from, to)| (to, from)));
    DominatorTree::of_graph(entry, |node| successors.of(node), |node| predecessors.of(node))
}

/// Where a reachable node is in the dominator tree.
#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: Option<usize>,
    /// The depth in the tree.
    level: usize,
    /// The index in a pre-order that visits the child with the largest subtree first.
    rank: usize,
    /// The number of nodes in the subtree. It is 0 for an unreachable node.
    size: usize,
    /// The top of the node's *heavy path*, which leads down through largest children. A path to the
    /// root crosses a logarithmic number of heavy paths, and each has consecutive ranks.
    path_top: usize,
    /// The level of the nearest dominator with several predecessors, which may be the node itself.
    join_level: usize,
}

/// A member of a dominance frontier. A deeper one compares greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frontier(u64);

impl Frontier {
    fn new(level: usize, node: usize) -> Self {
        Self((level as u64) << 32 | node as u64)
    }

    pub(super) fn level(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub(super) fn node(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Dominance in a graph whose entry is node 0.
pub(super) struct Dominance {
    nodes: Vec<TreeNode>,
    frontiers: Vec<Set>,
    sets: SharedSets,
}

impl Dominance {
    pub(super) fn new(count: usize, edges: &[(usize, usize)]) -> Self {
        let tree = dominator_tree(count, 0, edges);
        let order = tree.pre_order();
        let mut dominance = Self {
            nodes: vec![TreeNode::default(); count],
            frontiers: vec![Set::EMPTY; count],
            sets: SharedSets::default(),
        };
        for &node in &order {
            dominance.nodes[node].parent = tree.parent(node);
        }
        dominance.lay_out(&order, edges);
        dominance.find_frontiers(&order, edges);
        dominance
    }

    /// Fills in the nodes, given their parents. `order` has each node after its parent.
    fn lay_out(&mut self, order: &[usize], edges: &[(usize, usize)]) {
        let nodes = &mut self.nodes;
        let mut largest_child: Vec<Option<usize>> = vec![None; nodes.len()];
        for &node in order.iter().rev() {
            nodes[node].size += 1;
            let Some(parent) = nodes[node].parent else { continue };
            nodes[parent].size += nodes[node].size;
            if largest_child[parent].is_none_or(|other| nodes[other].size < nodes[node].size) {
                largest_child[parent] = Some(node);
            }
        }
        let mut predecessor_counts = vec![0usize; nodes.len()];
        for &(_, to) in edges {
            predecessor_counts[to] += 1;
        }

        // For each node, the rank of its next child other than the largest.
        let mut next_ranks = vec![0; nodes.len()];
        for &node in order {
            let mut this = nodes[node];
            if let Some(parent) = this.parent {
                let above = nodes[parent];
                this.level = above.level + 1;
                let is_join = predecessor_counts[node] > 1;
                this.join_level = if is_join { this.level } else { above.join_level };
                if largest_child[parent] == Some(node) {
                    this.rank = above.rank + 1;
                    this.path_top = above.path_top;
                } else {
                    this.rank = next_ranks[parent];
                    this.path_top = node;
                    next_ranks[parent] += this.size;
                }
            }
            let largest_size = largest_child[node].map_or(0, |child| nodes[child].size);
            next_ranks[node] = this.rank + 1 + largest_size;
            nodes[node] = this;
        }
    }

    /// The frontier of a node has the targets of the edges from its subtree that are no deeper than
    /// the node.
    fn find_frontiers(&mut self, order: &[usize], edges: &[(usize, usize)]) {
        for &(from, to) in edges {
            if self.is_reachable(from) && self.level(to) <= self.level(from) {
                let target = self.sets.single(Frontier::new(self.level(to), to).0);
                self.frontiers[from] = self.sets.union(self.frontiers[from], target);
            }
        }
        for &node in order.iter().rev() {
            let Some(parent) = self.parent(node) else { continue };
            let bound = Frontier::new(self.level(node), 0);
            let inherited = self.sets.below(self.frontiers[node], bound.0);
            self.frontiers[parent] = self.sets.union(self.frontiers[parent], inherited);
        }
    }

    pub(super) fn is_reachable(&self, node: usize) -> bool {
        self.nodes[node].size > 0
    }

    pub(super) fn parent(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    pub(super) fn level(&self, node: usize) -> usize {
        self.nodes[node].level
    }

    /// Whether `dominator` is above `node`, which must be reachable.
    pub(super) fn strictly_dominates(&self, dominator: usize, node: usize) -> bool {
        let TreeNode { rank, size, .. } = self.nodes[dominator];
        (rank + 1..rank + size).contains(&self.nodes[node].rank)
    }

    /// Whether paths join at `node`, or between it and `dominator`.
    pub(super) fn has_join_between(&self, dominator: usize, node: usize) -> bool {
        self.nodes[node].join_level > self.level(dominator)
    }

    /// The member of the frontier of `node` that comes after `previous`, deepest first.
    pub(super) fn next_in_frontier(
        &self,
        node: usize,
        previous: Option<Frontier>,
    ) -> Option<Frontier> {
        let bound = previous.map_or(u64::MAX, |previous| previous.0);
        self.sets.last_below(self.frontiers[node], bound).map(Frontier)
    }
}

/// A set of reachable nodes, in which the nearest dominator of any node can be found.
#[derive(Default)]
pub(super) struct DominatorSet {
    by_rank: BTreeMap<usize, usize>,
}

impl DominatorSet {
    pub(super) fn insert(&mut self, dominance: &Dominance, node: usize) {
        self.by_rank.insert(dominance.nodes[node].rank, node);
    }

    /// The deepest member that strictly dominates `node`.
    pub(super) fn nearest_above(&self, dominance: &Dominance, node: usize) -> Option<usize> {
        let mut above = dominance.parent(node)?;
        loop {
            let TreeNode { rank, path_top, .. } = dominance.nodes[above];
            let (_, &member) = self.by_rank.range(..=rank).next_back()?;
            if dominance.strictly_dominates(member, node) {
                return Some(member);
            }
            above = dominance.parent(path_top)?;
        }
    }
}
