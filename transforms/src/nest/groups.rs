//! Choosing groups of ops that can each become one op.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use regionir_ir::{Block, HandleSet, InsertionPoint, Ir, Op, Result};

use super::wrap::{Wrapper, wrap};
use crate::capture::uses_from_outside;

/// One of the [`Groups`] of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    node: usize,
}

/// An op outside all groups, or a whole group. Nodes are named by the position of their first op.
#[derive(Clone, Debug, Default)]
struct Node {
    members: Vec<Op>,
    /// The nodes that this node depends on directly.
    needs: Vec<usize>,
    /// The nodes that depend directly on this node.
    needed_by: Vec<usize>,
    /// Nodes that this node is known to depend on transitively. They can never depend on it.
    ancestors: HandleSet<usize>,
}

/// Groups of the ops of a block, with no cycle among them and the other ops.
///
/// Go through the block in order, and let ops [`start`](Self::start) or [`join`](Self::join)
/// groups. Then [`wrap`](Self::wrap) the groups, in any order. An op depends on the ops whose
/// results it uses or captures, and on the predecessors that you name.
///
/// A join searches forwards from the group and backwards from the op in turn, and stops when either
/// search ends. A successful join is remembered, so a group does not repeat its backward search.
/// The total time is linear, unless many groups each have many ancestors and many descendants.
#[derive(Clone, Debug)]
pub struct Groups {
    block: Block,
    ops: HandleSet<Op>,
    /// For each op, the positions of those on which it depends.
    needs: Vec<Vec<usize>>,
    /// See [`descendants`].
    descendants: Vec<Range<usize>>,
    /// The node of each op that the scan has passed.
    node_of: Vec<usize>,
    nodes: Vec<Node>,
}

impl Groups {
    /// No groups yet. `predecessors` names the earlier ops of `block` that an op must follow for
    /// other reasons than its operands, as an [`EffectOrder`](crate::analysis::EffectOrder) does.
    pub fn new<'a>(ir: &Ir, block: Block, predecessors: impl Fn(Op) -> &'a [Op]) -> Self {
        let ops: HandleSet<Op> = block.ops(ir).collect();
        let mut needs = Vec::new();
        for (index, op) in ops.iter().enumerate() {
            let named = predecessors(op).iter().copied();
            let used =
                uses_from_outside(ir, op).filter_map(|operand| operand.value(ir).defining_op(ir));
            let positions = used.chain(named).filter_map(|earlier| ops.index_of(earlier));
            needs.push(positions.filter(|&position| position < index).collect());
        }
        let nodes = vec![Node::default(); ops.len()];
        Self { block, ops, descendants: descendants(&needs), needs, node_of: Vec::new(), nodes }
    }

    /// Makes a group of `op` alone.
    ///
    /// # Panics
    ///
    /// If `op` is not in the block, or if it precedes an op that has tried to join a group, or if
    /// it or a later op is in a group.
    #[track_caller]
    pub fn start(&mut self, op: impl Into<Op>) -> Group {
        let index = self.advance(op.into());
        self.add_next_op(index);
        Group { node: index }
    }

    /// Adds `op` to `group`, unless that would make a cycle. Returns whether it did. If not, `op`
    /// may still join or start another.
    ///
    /// # Panics
    ///
    /// In the same cases as [`start`](Self::start).
    #[track_caller]
    pub fn join(&mut self, group: Group, op: impl Into<Op>) -> bool {
        let index = self.advance(op.into());
        let Some(ancestors) = self.new_ancestors(group.node, index) else { return false };
        self.nodes[group.node].ancestors.extend(ancestors);
        self.add_next_op(group.node);
        true
    }

    /// Whether `op` could [`join`](Self::join) `group`. It panics in the same cases.
    #[track_caller]
    pub fn can_join(&mut self, group: Group, op: impl Into<Op>) -> bool {
        let index = self.advance(op.into());
        self.new_ancestors(group.node, index).is_some()
    }

    /// The ops of `group`, in their original order.
    pub fn members(&self, group: Group) -> &[Op] {
        &self.nodes[group.node].members
    }

    /// [Wraps](super::wrap) these groups, one after another, and returns the new ops. An op that
    /// would then come before one of its predecessors moves after it. The block must not have
    /// changed.
    ///
    /// # Errors
    ///
    /// Fails if an op is not allowed in its wrapper. In a graph region, it also fails if an op uses
    /// the result of a later op; earlier groups have already been wrapped by then.
    ///
    /// # Panics
    ///
    /// If a group is given twice.
    #[track_caller]
    pub fn wrap(mut self, ir: &mut Ir, groups: &[(Group, Wrapper)]) -> Result<Vec<Op>> {
        let distinct: HandleSet<Group> = groups.iter().map(|&(group, _)| group).collect();
        assert!(distinct.len() == groups.len(), "a group cannot be wrapped twice");
        for (group, wrapper) in groups {
            wrapper.check(ir, self.members(*group).iter().copied())?;
        }
        // For each original op, the op of the block that is or holds it.
        let mut outer = self.ops.to_vec();
        let mut made = Vec::new();
        for (group, wrapper) in groups {
            let members = std::mem::take(&mut self.nodes[group.node].members);
            let op = wrap(ir, &members, wrapper)?;
            for position in members.iter().filter_map(|&member| self.ops.index_of(member)) {
                outer[position] = op;
            }
            made.push(op);
        }
        self.sort(ir, &outer);
        Ok(made)
    }

    /// Puts each op after those that it needs, and otherwise keeps the order of the block.
    fn sort(&self, ir: &mut Ir, outer: &[Op]) {
        let ops: HandleSet<Op> = self.block.ops(ir).collect();
        let position = |index| ops.index_of(outer[index]).expect("the block has changed");
        // A topological sort, which takes the earliest of the ops that wait for no other.
        let mut waits = vec![0; ops.len()];
        let mut followers = vec![Vec::new(); ops.len()];
        for (index, needs) in self.needs.iter().enumerate() {
            let later = position(index);
            for earlier in
                needs.iter().map(|&need| position(need)).filter(|&earlier| earlier != later)
            {
                waits[later] += 1;
                followers[earlier].push(later);
            }
        }
        let mut ready: BinaryHeap<_> =
            (0..ops.len()).filter(|&index| waits[index] == 0).map(Reverse).collect();
        let mut previous = None;
        while let Some(Reverse(next)) = ready.pop() {
            if let Some(previous) = previous
                && ops[next].is_before(ir, previous)
            {
                ir.move_op(ops[next], InsertionPoint::After(previous));
            }
            previous = Some(ops[next]);
            for &later in &followers[next] {
                waits[later] -= 1;
                if waits[later] == 0 {
                    ready.push(Reverse(later));
                }
            }
        }
    }

    /// Makes a node of each op before `op` that is in none yet, and returns the position of `op`.
    #[track_caller]
    fn advance(&mut self, op: Op) -> usize {
        let index = self.ops.index_of(op).expect("the op was not in the block");
        assert!(index >= self.node_of.len(), "ops must be grouped in the order of their block");
        for alone in self.node_of.len()..index {
            self.add_next_op(alone);
        }
        index
    }

    /// Makes the next op a part of `node`.
    fn add_next_op(&mut self, node: usize) {
        let index = self.node_of.len();
        self.node_of.push(node);
        self.nodes[node].members.push(self.ops[index]);
        for &need in &self.needs[index] {
            let other = self.node_of[need];
            if other != node && self.nodes[other].needed_by.last() != Some(&node) {
                self.nodes[other].needed_by.push(node);
                self.nodes[node].needs.push(other);
            }
        }
    }

    /// Some of the new ancestors that `group` gets if the op at `index` joins it, or `None` if the
    /// join would make a cycle.
    fn new_ancestors(&self, group: usize, index: usize) -> Option<HandleSet<usize>> {
        // Most cycles show without a search: the op needs an outside op that depends on the last
        // member.
        let last = self.nodes[group].members.last().and_then(|&op| self.ops.index_of(op));
        let below_last = &self.descendants[last.unwrap_or(group)];
        let closes_cycle = |&need: &usize| {
            self.node_of[need] != group && below_last.contains(&self.descendants[need].start)
        };
        if self.needs[index].iter().any(closes_cycle) {
            return None;
        }

        // Otherwise there is a cycle if the two searches meet. They take one edge each in turn, so
        // that a node with many edges costs no more than the other search does.
        let known = &self.nodes[group].ancestors;
        let needed = self.needs[index].iter().map(|&need| self.node_of[need]);
        let mut backward =
            Search::starting_at(needed.filter(|&node| node != group && !known.contains(node)));
        let mut forward = Search::starting_at([group]);
        loop {
            match backward.step(|node| &self.nodes[node].needs, known, &forward) {
                Step::Met => return None,
                Step::Finished => break,
                Step::Continues => {}
            }
            match forward.step(|node| &self.nodes[node].needed_by, known, &backward) {
                Step::Met => return None,
                Step::Finished => break,
                Step::Continues => {}
            }
        }
        Some(backward.reached)
    }
}

/// A breadth-first search among nodes that takes one edge at a time.
struct Search {
    reached: HandleSet<usize>,
    /// The index in `reached` of the node whose edges are being followed.
    current: usize,
    /// The index of the next edge of that node.
    next_edge: usize,
}

/// The outcome of one step of a [`Search`].
enum Step {
    Continues,
    /// The search has followed all its edges.
    Finished,
    /// The search has come to a node that the opposite search has reached.
    Met,
}

impl Search {
    fn starting_at(nodes: impl IntoIterator<Item = usize>) -> Self {
        Self { reached: nodes.into_iter().collect(), current: 0, next_edge: 0 }
    }

    /// Follows the next of the `edges`, unless it leads to one of the `skipped` nodes.
    fn step<'a>(
        &mut self,
        edges: impl Fn(usize) -> &'a [usize],
        skipped: &HandleSet<usize>,
        opposite: &Self,
    ) -> Step {
        let Some(node) = self.reached.get(self.current) else { return Step::Finished };
        let Some(&next) = edges(node).get(self.next_edge) else {
            self.current += 1;
            self.next_edge = 0;
            return Step::Continues;
        };
        self.next_edge += 1;
        if !skipped.contains(next) {
            if opposite.reached.contains(next) {
                return Step::Met;
            }
            self.reached.insert(next);
        }
        Step::Continues
    }
}

/// Numbers, in pre-order, the forest in which the parent of each op is the latest op that it
/// `needs`. The range of an op has its own number, and then those of its descendants, which all
/// depend on it.
fn descendants(needs: &[Vec<usize>]) -> Vec<Range<usize>> {
    let parents: Vec<Option<usize>> =
        needs.iter().map(|of_op| of_op.iter().copied().max()).collect();
    let mut sizes = vec![1; needs.len()];
    for (index, parent) in parents.iter().enumerate().rev() {
        if let Some(parent) = *parent {
            sizes[parent] += sizes[index];
        }
    }
    let mut ranges = Vec::new();
    let mut next_root = 0;
    let mut next_child = Vec::new();
    for (parent, size) in parents.into_iter().zip(sizes) {
        let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
        let start = *next;
        *next += size;
        ranges.push(start..start + size);
        next_child.push(start + 1);
    }
    ranges
}
