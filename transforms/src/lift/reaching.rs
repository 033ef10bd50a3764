//! The definition that reaches each read of one variable.
//!
//! A *definition* is a write, or a *phi*: the value at the start of a node where paths with
//! different definitions join. A read sees the nearest definition that dominates it, and phis belong
//! at the iterated dominance frontier of the writes.
//!
//! Both that frontier and the range in which the variable is live can be as large as the function,
//! even if few phis are needed. So neither is computed whole. The frontier is explored on demand,
//! deepest node first, and only as far as it could come between a read and the definition above it.

use std::collections::BinaryHeap;

use regionir_ir::__private::sort;
use regionir_ir::{HandleMap, HandleSet, Ir, Value};

use super::dominance::{Dominance, DominatorSet, Frontier};
use super::flow_graph::{FlowGraph, Link, Position};

/// The definition that a variable starts with. Unreachable code sees it too.
pub(super) const INITIAL: usize = 0;

/// A phi that some read depends on.
pub(super) struct Phi {
    pub(super) node: usize,
    /// The definition that each incoming edge passes. It is `None` for an unreachable edge.
    pub(super) operands: Vec<(Link, Option<usize>)>,
    /// The phis at the regions that forward their arguments to this one. This phi needs their
    /// slots, whatever values they have.
    pub(super) forwarded: Vec<usize>,
}

/// The definitions of a variable. They are numbered with the writes first, and then the phis.
pub(super) struct Reaching {
    /// The definition that each read sees.
    pub(super) reads: Vec<usize>,
    pub(super) phis: Vec<Phi>,
}

impl Reaching {
    /// The first of `writes` must dominate all the other writes and the `reads`. A read at the
    /// position of a write comes before that write.
    pub(super) fn find(graph: &FlowGraph, writes: &[Position], reads: &[Position]) -> Self {
        let mut search = Search::new(&graph.dominance, writes);
        let reads = reads.iter().map(|&read| search.definition_at(read)).collect();
        let mut phis = Vec::new();
        while let Some(node) = search.demanded.get(phis.len()) {
            let mut phi = Phi { node, operands: Vec::new(), forwarded: Vec::new() };
            for (source, link) in graph.incoming(node) {
                let is_reachable = graph.dominance.is_reachable(source);
                let operand = is_reachable.then(|| search.definition_at(Position::end_of(source)));
                phi.operands.push((link, operand));
                if let Link::Arguments(entry) = link {
                    phi.forwarded.push(search.demand_phi(entry));
                }
            }
            phis.push(phi);
        }
        Self { reads, phis }
    }

    /// Whether every branch to a phi can pass another operand, such as `any_value`.
    pub(super) fn can_be_built(
        &self,
        ir: &mut Ir,
        graph: &mut FlowGraph,
        any_value: Value,
    ) -> bool {
        self.phis.iter().flat_map(|phi| &phi.operands).all(|&(link, _)| match link {
            Link::Branch(branch, index) => graph.can_extend(ir, branch, index, any_value),
            Link::Operands(_) | Link::Arguments(_) => true,
        })
    }
}

/// How far the frontier of a node has been explored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    next: Frontier,
    node: usize,
}

struct Search<'g> {
    dominance: &'g Dominance,
    write_count: usize,
    /// The reachable writes with their numbers, sorted by position.
    writes: Vec<(Position, usize)>,
    /// The nodes that have a write, or are known to have a phi.
    defining: DominatorSet,
    /// The *owner* of each of those nodes: the node itself if it has a write, and otherwise the
    /// nearest dominator that has one.
    owners: HandleMap<usize, usize>,
    /// For each owner, the unexplored frontiers of the definitions directly below it. Definitions
    /// below another write do not matter: whatever they reach outside, that write reaches too.
    unexplored: HandleMap<usize, BinaryHeap<Cursor>>,
    /// The nodes that are known to have a phi.
    joins: HandleSet<usize>,
    /// The nodes whose phis have been asked for, in the order of their numbers.
    demanded: HandleSet<usize>,
}

impl<'g> Search<'g> {
    fn new(dominance: &'g Dominance, positions: &[Position]) -> Self {
        let mut writes: Vec<_> = positions.iter().copied().zip(0..).collect();
        writes.retain(|(position, _)| dominance.is_reachable(position.node));
        sort(&mut writes);
        let mut search = Self {
            dominance,
            write_count: positions.len(),
            writes,
            defining: DominatorSet::default(),
            owners: HandleMap::new(),
            unexplored: HandleMap::new(),
            joins: HandleSet::new(),
            demanded: HandleSet::new(),
        };
        for &(Position { node, .. }, _) in &search.writes {
            search.owners.insert(node, node);
            search.defining.insert(dominance, node);
        }
        for node in search.owners.keys().collect::<Vec<_>>() {
            if let Some(owner) = search.defining.nearest_above(dominance, node) {
                search.schedule(owner, node, None);
            }
        }
        search
    }

    fn definition_at(&mut self, position: Position) -> usize {
        let node = position.node;
        if !self.dominance.is_reachable(node) {
            return INITIAL;
        }
        if let Some(write) = self.write_before(position) {
            return write;
        }
        while !self.joins.contains(node) {
            let Some(above) = self.defining.nearest_above(self.dominance, node) else {
                return INITIAL;
            };
            if !self.dominance.has_join_between(above, node) || !self.explore_below(above) {
                let write = self.write_before(Position::end_of(above));
                return write.unwrap_or_else(|| self.demand_phi(above));
            }
        }
        self.demand_phi(node)
    }

    /// The last write before `position` in its node.
    fn write_before(&self, position: Position) -> Option<usize> {
        let count = self.writes.partition_point(|&(write, _)| write < position);
        let &(write, number) = self.writes[..count].last()?;
        (write.node == position.node).then_some(number)
    }

    fn demand_phi(&mut self, node: usize) -> usize {
        self.write_count + self.demanded.index_or_insert(node)
    }

    /// Takes one step in the search for phis that are deeper than the defining node `above`.
    /// Returns `false` if all of them are known.
    fn explore_below(&mut self, above: usize) -> bool {
        let dominance = self.dominance;
        let owner = self.owners[above];
        let Some(cursors) = self.unexplored.get_mut(owner) else { return false };
        let Some(&Cursor { next, node }) = cursors.peek() else { return false };
        if next.level() <= dominance.level(above) {
            return false;
        }
        cursors.pop();

        let join = next.node();
        self.joins.insert(join);
        if !self.owners.contains_key(join) {
            self.owners.insert(join, owner);
            self.defining.insert(dominance, join);
            self.schedule(owner, join, None);
        }
        // The rest of this frontier is part of the frontier of any dominator that is deep enough.
        let dominator = self.defining.nearest_above(dominance, node);
        if dominator.is_none_or(|dominator| dominance.level(dominator) < next.level()) {
            self.schedule(owner, node, Some(next));
        }
        true
    }

    /// Plans to visit the member of the frontier of `node` after `previous`, if it is below `owner`.
    fn schedule(&mut self, owner: usize, node: usize, previous: Option<Frontier>) {
        if let Some(next) = self.dominance.next_in_frontier(node, previous)
            && next.level() > self.dominance.level(owner)
        {
            self.unexplored.entry(owner).or_default().push(Cursor { next, node });
        }
    }
}
