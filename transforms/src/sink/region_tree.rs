//! The nesting of regions as a tree, in which each region has a weight.
//!
//! Each node lists its ancestors 1, 2, 4, 8 and so on levels up. This *binary lifting* reaches any
//! ancestor in a logarithmic number of steps, so a deep nest is not climbed level by level for each
//! use. Nodes can be added between queries.

use regionir_ir::{HandleMap, Region};
use smallvec::SmallVec;

/// The index of a node in its [`RegionTree`].
pub(super) type NodeId = usize;

#[derive(Default)]
pub(super) struct RegionTree {
    nodes: Vec<Node>,
    by_region: HandleMap<Region, NodeId>,
}

struct Node {
    region: Region,
    depth: usize,
    /// The sum of the weights on the path from the root to here.
    total_weight: i64,
    /// `paths[level]` leads `2.pow(level)` steps up, as long as there is such an ancestor.
    paths: SmallVec<[Path; 2]>,
}

/// A path from a node up to one of its ancestors.
#[derive(Clone, Copy)]
struct Path {
    ancestor: NodeId,
    /// The lightest node on the path, both ends included.
    lightest: NodeId,
}

impl RegionTree {
    /// Adds `region` as a child of `parent`, or else as a root.
    pub(super) fn add(&mut self, region: Region, parent: Option<NodeId>, weight: i64) -> NodeId {
        let node = self.nodes.len();
        self.by_region.insert(region, node);
        let Some(parent) = parent else {
            self.nodes.push(Node { region, depth: 0, total_weight: 0, paths: SmallVec::new() });
            return node;
        };
        let depth = self.nodes[parent].depth + 1;
        let total_weight = self.nodes[parent].total_weight + weight;
        self.nodes.push(Node { region, depth, total_weight, paths: SmallVec::new() });

        // Each further path joins two that are half as long.
        let mut path = Path { ancestor: parent, lightest: self.lighter(node, parent) };
        self.nodes[node].paths.push(path);
        for level in 0..depth.ilog2() as usize {
            path = self.extend(path, level);
            self.nodes[node].paths.push(path);
        }
        node
    }

    pub(super) fn find(&self, region: Region) -> Option<NodeId> {
        self.by_region.get(region).copied()
    }

    pub(super) fn region(&self, node: NodeId) -> Region {
        self.nodes[node].region
    }

    /// The lightest node on the path from `inner` up to `outer`, if `outer` is `inner` or encloses
    /// it.
    pub(super) fn lightest_between(&self, outer: NodeId, inner: NodeId) -> Option<NodeId> {
        let path = self.path_to_depth(inner, self.nodes[outer].depth);
        (path.ancestor == outer).then_some(path.lightest)
    }

    /// The innermost node that is or encloses both nodes. If there is none, it is the root of
    /// `left`.
    pub(super) fn common_ancestor(&self, left: NodeId, right: NodeId) -> NodeId {
        let depth = self.nodes[left].depth.min(self.nodes[right].depth);
        let mut left = self.path_to_depth(left, depth).ancestor;
        let mut right = self.path_to_depth(right, depth).ancestor;
        if left == right {
            return left;
        }

        // Both go up as far as they can without meeting, which leaves them just below the answer.
        for level in (0..self.nodes[left].paths.len()).rev() {
            if let Some(from_left) = self.nodes[left].paths.get(level)
                && let Some(from_right) = self.nodes[right].paths.get(level)
                && from_left.ancestor != from_right.ancestor
            {
                left = from_left.ancestor;
                right = from_right.ancestor;
            }
        }
        self.nodes[left].paths.first().map_or(left, |path| path.ancestor)
    }

    /// The path from `node` up to its ancestor at `depth`. It is empty if `node` is no deeper.
    fn path_to_depth(&self, node: NodeId, depth: usize) -> Path {
        let mut path = Path { ancestor: node, lightest: node };
        while self.nodes[path.ancestor].depth > depth {
            let distance = self.nodes[path.ancestor].depth - depth;
            path = self.extend(path, distance.ilog2() as usize);
        }
        path
    }

    /// `path`, made `2.pow(level)` steps longer.
    fn extend(&self, path: Path, level: usize) -> Path {
        let rest = self.nodes[path.ancestor].paths[level];
        Path { ancestor: rest.ancestor, lightest: self.lighter(path.lightest, rest.lightest) }
    }

    /// The node with the lower total weight. Of two that weigh the same, it is the outer one.
    fn lighter(&self, left: NodeId, right: NodeId) -> NodeId {
        std::cmp::min_by_key(left, right, |&node| {
            (self.nodes[node].total_weight, self.nodes[node].depth)
        })
    }
}
