//! One control-flow graph for the blocks and the regions within an op.
//!
//! A node is a run of ops in one block. An op that has accesses within it ends a node, and another
//! node starts after that op. Edges follow branches and region flow.
//!
//! The node before such an op also has an edge, which carries no value, to each of the op's regions
//! and to the node after the op. So a node dominates another only if its values are in scope there.

use regionir_ir::interfaces::Place;
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Traits, Value};

use super::adjacency::Adjacency;
use super::carry::{Exits, forwards_arguments, sequential_regions, slot_edges};
use super::dominance::Dominance;
use crate::graph;

/// A point in the graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) node: usize,
    /// Increases along the ops of the node.
    order: usize,
}

impl Position {
    pub(super) fn end_of(node: usize) -> Self {
        Self { node, order: usize::MAX }
    }
}

/// Where a node starts, which is where its phis go.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// At a block other than an entry block.
    Block(Block),
    /// At the entry of a region of an op, or after the op.
    Place(Op, Place),
}

/// How an edge passes values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// As operands that a terminator passes to its successor of this index.
    Branch(Op, usize),
    /// As operands of an op with regions, or of an exit of a region.
    Operands(Op),
    /// As the arguments of the region that starts at this node.
    Arguments(usize),
}

/// Which variables the ops of a region can access. A variable's depth is that of its region.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// How many regions within the root enclose the ops.
    pub(super) depth: usize,
    /// The least depth of a variable whose loads can be promoted here.
    pub(super) min_load_depth: usize,
    /// The least depth of a variable whose stores can be promoted here.
    pub(super) min_store_depth: usize,
}

#[derive(Clone, Copy)]
struct Node {
    start: Start,
    scope: Scope,
}

/// The nodes and edges, and their dominance.
pub(super) struct FlowGraph {
    map: NodeMap,
    /// For each node, the source and the link of each edge that passes values to it.
    incoming: Adjacency<(usize, Link)>,
    pub(super) dominance: Dominance,
    /// Whether all the successors of a terminator can take more operands, if that has been asked.
    extensible: HandleMap<Op, bool>,
}

/// The nodes, and the parts of the IR that they stand for.
#[derive(Default)]
struct NodeMap {
    nodes: Vec<Node>,
    positions: HandleMap<Op, Position>,
    entries: HandleMap<Region, usize>,
    /// The last node of each block.
    ends: HandleMap<Block, usize>,
    /// The ops that have been prepared to carry stored values.
    exits: HandleMap<Op, Exits>,
}

impl FlowGraph {
    /// The graph for `accesses`, which are within `root`. `stores` are those of them whose values
    /// may have to leave their regions. The ops that enclose those get blocks in their empty
    /// regions, until [`finish`](Self::finish).
    pub(super) fn new(ir: &mut Ir, root: Op, accesses: &HandleSet<Op>, stores: &[Op]) -> Self {
        let mut builder = Builder {
            accesses,
            enclosing: enclosing_ops(ir, root, accesses.iter()),
            map: NodeMap::default(),
            edges: Vec::new(),
            links: Vec::new(),
            exit_links: HandleSet::new(),
            pending: Vec::new(),
        };
        for op in enclosing_ops(ir, root, stores.iter().copied()).iter() {
            // A terminator cannot pass on its own results.
            if !op.has(ir, Traits::TERMINATOR) && op.successors(ir).len() == 0 {
                builder.map.exits.insert(op, Exits::prepare(ir, op));
            }
        }
        builder.build(ir, root)
    }

    /// Removes the blocks that were put into empty regions, unless their op is among `carriers`.
    pub(super) fn finish(self, ir: &mut Ir, carriers: &HandleSet<Op>) {
        for (op, exits) in self.map.exits {
            if !carriers.contains(op) {
                exits.abandon(ir);
            }
        }
    }

    /// The position of one of the accesses.
    pub(super) fn position(&self, access: Op) -> Option<Position> {
        self.map.positions.get(access).copied()
    }

    /// The position before the first op of `region`.
    pub(super) fn start_of(&self, region: Region) -> Position {
        Position { node: self.map.entries[region], order: 0 }
    }

    /// The position at the end of the block of `op`.
    pub(super) fn end_of(&self, ir: &Ir, op: Op) -> Position {
        Position::end_of(self.map.end_of(ir, op))
    }

    pub(super) fn start(&self, node: usize) -> Start {
        self.map.nodes[node].start
    }

    pub(super) fn scope(&self, node: usize) -> Scope {
        self.map.nodes[node].scope
    }

    /// The source and the link of each edge that passes values to `node`.
    pub(super) fn incoming(&self, node: usize) -> impl ExactSizeIterator<Item = (usize, Link)> {
        self.incoming.of(node)
    }

    /// The region that has the ops of `node`.
    pub(super) fn region(&self, ir: &Ir, node: usize) -> Option<Region> {
        match self.start(node) {
            Start::Block(block) => block.parent_region(ir),
            Start::Place(_, Place::Region(region)) => Some(region),
            Start::Place(op, _) => op.parent_region(ir),
        }
    }

    /// Whether `node` starts within `region`, and not at its entry. A region that is not in the
    /// graph is assumed to enclose the root.
    pub(super) fn is_within(&self, node: usize, region: Region) -> bool {
        let entry = self.map.entries.get(region);
        entry.is_none_or(|&entry| self.dominance.strictly_dominates(entry, node))
    }

    /// Whether `branch` can pass more operands to its successor `index`. It tries with `any_value`,
    /// and undoes the change.
    pub(super) fn can_extend(
        &mut self,
        ir: &mut Ir,
        branch: Op,
        index: usize,
        any_value: Value,
    ) -> bool {
        let count = branch.successors(ir).len();
        let mut accepts = |indices: std::ops::Range<usize>| {
            let additions: Vec<_> = indices.map(|index| (index, vec![any_value])).collect();
            let mut is_accepted = false;
            ir.transaction(|ir| {
                is_accepted = ir.extend_successor_operands(branch, &additions).is_ok();
                false
            });
            is_accepted
        };
        // One trial for all the successors keeps a wide switch linear.
        *self.extensible.get_or_insert_with(branch, || accepts(0..count))
            || accepts(index..index + 1)
    }
}

impl NodeMap {
    fn add_node(&mut self, start: Start, scope: Scope) -> usize {
        self.nodes.push(Node { start, scope });
        self.nodes.len() - 1
    }

    fn end_of(&self, ir: &Ir, op: Op) -> usize {
        self.ends[op.parent_block(ir).expect("the op is within the root")]
    }
}

/// The ops within `root` that enclose any of `ops`.
fn enclosing_ops(ir: &Ir, root: Op, ops: impl Iterator<Item = Op>) -> HandleSet<Op> {
    let mut enclosing = HandleSet::new();
    for op in ops {
        for ancestor in op.ancestors(ir) {
            if ancestor == root || !enclosing.insert(ancestor) {
                break;
            }
        }
    }
    enclosing
}

struct Builder<'a> {
    accesses: &'a HandleSet<Op>,
    /// The ops that have accesses within them.
    enclosing: HandleSet<Op>,
    map: NodeMap,
    /// The source and the target of every edge.
    edges: Vec<(usize, usize)>,
    /// The target, the source and the link of the edges that pass values.
    links: Vec<(usize, (usize, Link))>,
    /// The exit, the target and the link of edges whose source node may not exist yet.
    exit_links: HandleSet<(Op, usize, Link)>,
    /// The regions that only have their entry node so far.
    pending: Vec<Region>,
}

impl Builder<'_> {
    fn build(mut self, ir: &Ir, root: Op) -> FlowGraph {
        let outside = Scope { depth: 0, min_load_depth: 1, min_store_depth: 1 };
        let entry = self.map.add_node(Start::Place(root, Place::Op), outside);
        self.add_entries(ir, root, entry);
        while let Some(region) = self.pending.pop() {
            self.add_blocks(ir, region);
        }
        for (exit, to, link) in std::mem::take(&mut self.exit_links).iter() {
            self.link(self.map.end_of(ir, exit), to, link);
        }
        let count = self.map.nodes.len();
        FlowGraph {
            incoming: Adjacency::new(count, self.links.iter().copied()),
            dominance: Dominance::new(count, &self.edges),
            map: self.map,
            extensible: HandleMap::new(),
        }
    }

    fn link(&mut self, from: usize, to: usize, link: Link) {
        self.edges.push((from, to));
        self.links.push((to, (from, link)));
    }

    /// Adds the entry node of each region of `op`, which ends the node `before`.
    fn add_entries(&mut self, ir: &Ir, op: Op, before: usize) {
        let outer = self.map.nodes[before].scope;
        let sequential = sequential_regions(ir, op);
        let is_graph = graph::is_graph(ir, op);
        for region in op.regions(ir).filter(|region| !region.is_empty(ir)) {
            let depth = outer.depth + 1;
            let mut scope = Scope { depth, min_load_depth: depth, min_store_depth: depth };
            if is_graph || region.is_graph(ir) {
                // Ops in a graph region have no order, so exclude even the region's own variables.
                scope.min_load_depth += 1;
                scope.min_store_depth += 1;
            } else if sequential.contains(region) {
                scope.min_load_depth = outer.min_load_depth;
                if self.map.exits.get(op).is_some_and(|exits| exits.can_leave(region)) {
                    scope.min_store_depth = outer.min_store_depth;
                }
            }
            let entry = self.map.add_node(Start::Place(op, Place::Region(region)), scope);
            self.map.entries.insert(region, entry);
            self.edges.push((before, entry));
            self.pending.push(region);
        }
    }

    fn add_blocks(&mut self, ir: &Ir, region: Region) {
        let entry = self.map.entries[region];
        let scope = self.map.nodes[entry].scope;
        let mut starts = HandleMap::new();
        for block in region.blocks(ir) {
            let is_entry = starts.is_empty();
            let node = if is_entry { entry } else { self.map.add_node(Start::Block(block), scope) };
            starts.insert(block, node);
        }
        for (block, &start) in starts.iter() {
            let mut node = start;
            for (op, order) in block.ops(ir).zip(1..) {
                if self.accesses.contains(op) {
                    self.map.positions.insert(op, Position { node, order });
                } else if op.regions(ir).len() > 0 && self.enclosing.contains(op) {
                    node = self.add_nest(ir, op, node);
                }
            }
            self.map.ends.insert(block, node);
            if let Some(branch) = block.last_op(ir) {
                for (index, successor) in branch.successors(ir).enumerate() {
                    self.link(node, starts[successor], Link::Branch(branch, index));
                }
            }
        }
    }

    /// Adds the edges into, between and out of the regions of `op`, which ends the node `before`.
    /// Returns the node after `op`.
    fn add_nest(&mut self, ir: &Ir, op: Op, before: usize) -> usize {
        self.add_entries(ir, op, before);
        let scope = self.map.nodes[before].scope;
        let after = self.map.add_node(Start::Place(op, Place::Op), scope);
        self.edges.push((before, after));

        // Without a store that can leave, outer variables keep their values throughout the op.
        let Some(exits) = self.map.exits.get(op) else { return after };
        if !op.regions(ir).any(|region| exits.can_leave(region)) {
            return after;
        }
        let mut entered = HandleSet::new();
        for edge in slot_edges(ir, op) {
            let node_at = |place| match place {
                Place::Region(region) => self.map.entries[region],
                _ => after,
            };
            let to = node_at(edge.to);
            if edge.from == Place::Op {
                entered.insert(to);
                continue;
            }
            let forwarded = forwards_arguments(&edge).then(|| Link::Arguments(node_at(edge.from)));
            for (exit, _) in edge.source_values(ir, op) {
                self.exit_links.insert((exit, to, forwarded.unwrap_or(Link::Operands(exit))));
            }
        }
        for to in entered.iter() {
            self.links.push((to, (before, Link::Operands(op))));
        }
        after
    }
}
