//! Choosing groups of ops that can each become one op.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use regionir_ir::{Block, HandleSet, InsertionPoint, Ir, Op, Result};

use super::{Wrapper, used_values, wrap};

/// One of the [`Groups`] of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group(usize);

/// An op outside all groups, or a whole group. Nodes are named by the position of their first op.
#[derive(Clone, Debug, Default)]
struct Node {
    members: Vec<Op>,
    /// The nodes that it needs, and those that need it.
    edges: [Vec<usize>; 2],
    /// Nodes that it is known to need, through any others. None of them can ever need it.
    ancestors: HandleSet<usize>,
}

const BACK: usize = 0;
const FORTH: usize = 1;

/// Groups of the ops of a block, with no cycle among them and the other ops.
///
/// Go through the block in order, and let ops [`start`](Self::start) or [`join`](Self::join) groups.
/// Then [`wrap`](Self::wrap) the groups, in any order. An op depends on those whose results it uses
/// or captures, and on the predecessors that you name.
///
/// A join searches forwards from the group and backwards from the op by turns, and stops when
/// either runs out. No group searches an op backwards twice for joins that succeed. So it is
/// linear unless many groups are each both needed by, and in need of, many ops.
#[derive(Clone, Debug)]
pub struct Groups {
    block: Block,
    ops: HandleSet<Op>,
    /// For each op, the positions of those on which it depends.
    needs: Vec<Vec<usize>>,
    /// See [`descendants`].
    descendants: Vec<Range<usize>>,
    /// The node of each op that the scan has passed.
    homes: Vec<usize>,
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
            let used = used_values(ir, op).filter_map(|value| value.defining_op(ir));
            let positions = used.chain(named).filter_map(|it| ops.index_of(it));
            needs.push(positions.filter(|&it| it < index).collect());
        }
        let nodes = vec![Node::default(); ops.len()];
        Self { block, ops, descendants: descendants(&needs), needs, homes: Vec::new(), nodes }
    }

    /// Makes a group of `op` alone.
    ///
    /// # Panics
    ///
    /// Unless `op` is in the block, after each op that is in a group or has tried to join one.
    #[track_caller]
    pub fn start(&mut self, op: impl Into<Op>) -> Group {
        let index = self.advance(op.into());
        self.settle(index);
        Group(index)
    }

    /// Adds `op` to `group`, unless that would make a cycle. Says whether it did. If not, `op` may
    /// still join or start another.
    ///
    /// # Panics
    ///
    /// Where [`start`](Self::start) does.
    #[track_caller]
    pub fn join(&mut self, group: Group, op: impl Into<Op>) -> bool {
        let index = self.advance(op.into());
        let Some(ancestors) = self.new_ancestors(group.0, index) else { return false };
        self.nodes[group.0].ancestors.extend(ancestors);
        self.settle(group.0);
        true
    }

    /// Whether `op` could [`join`](Self::join) `group`. It panics where that does.
    #[track_caller]
    pub fn can_join(&mut self, group: Group, op: impl Into<Op>) -> bool {
        let index = self.advance(op.into());
        self.new_ancestors(group.0, index).is_some()
    }

    /// The ops of `group`, in their first order.
    pub fn members(&self, group: Group) -> &[Op] {
        &self.nodes[group.0].members
    }

    /// [Wraps](super::wrap) these groups, one after another, and returns the new ops. Any op that a
    /// predecessor has then passed moves to just after that. The block must not have changed.
    ///
    /// # Errors
    ///
    /// If an op may not stand in its wrapper. In a graph region, also if one uses a later one; the
    /// groups before its own are wrapped by then.
    ///
    /// # Panics
    ///
    /// If a group is given twice.
    #[track_caller]
    pub fn wrap(mut self, ir: &mut Ir, groups: &[(Group, Wrapper)]) -> Result<Vec<Op>> {
        let distinct: HandleSet<Group> = groups.iter().map(|it| it.0).collect();
        assert!(distinct.len() == groups.len(), "a group cannot be wrapped twice");
        for (group, wrapper) in groups {
            wrapper.check(ir, self.members(*group).iter().copied())?;
        }
        // What stands in the block for each op.
        let mut outer = self.ops.to_vec();
        let mut made = Vec::new();
        for (group, wrapper) in groups {
            let members = std::mem::take(&mut self.nodes[group.0].members);
            let op = wrap(ir, &members, wrapper)?;
            members.iter().filter_map(|&it| self.ops.index_of(it)).for_each(|it| outer[it] = op);
            made.push(op);
        }
        self.sort(ir, &outer);
        Ok(made)
    }

    /// Puts each op after those that it needs, and otherwise keeps the order of the block.
    fn sort(&self, ir: &mut Ir, outer: &[Op]) {
        let ops: HandleSet<Op> = self.block.ops(ir).collect();
        let position = |index| ops.index_of(outer[index]).expect("the block has changed");
        let mut waits = vec![0; ops.len()];
        let mut followers = vec![Vec::new(); ops.len()];
        for (index, needs) in self.needs.iter().enumerate() {
            let later = position(index);
            for earlier in needs.iter().map(|&it| position(it)).filter(|&it| it != later) {
                waits[later] += 1;
                followers[earlier].push(later);
            }
        }
        let mut ready: BinaryHeap<_> =
            (0..ops.len()).filter(|&it| waits[it] == 0).map(Reverse).collect();
        let mut previous = None;
        while let Some(Reverse(next)) = ready.pop() {
            if let Some(previous) = previous.filter(|&it| ops[next].is_before(ir, it)) {
                ir.move_op(ops[next], InsertionPoint::After(previous));
            }
            previous = Some(ops[next]);
            for &later in &followers[next] {
                waits[later] -= 1;
                ready.extend((waits[later] == 0).then_some(Reverse(later)));
            }
        }
    }

    /// Passes the ops before `op`, and returns its position.
    #[track_caller]
    fn advance(&mut self, op: Op) -> usize {
        let index = self.ops.index_of(op).expect("the op was not in the block");
        assert!(index >= self.homes.len(), "ops must be grouped in the order of their block");
        (self.homes.len()..index).for_each(|alone| self.settle(alone));
        index
    }

    /// Makes the next op a part of `node`.
    fn settle(&mut self, node: usize) {
        let index = self.homes.len();
        self.homes.push(node);
        self.nodes[node].members.push(self.ops[index]);
        for other in self.needs[index].iter().map(|&it| self.homes[it]).filter(|&it| it != node) {
            if self.nodes[other].edges[FORTH].last() != Some(&node) {
                self.nodes[other].edges[FORTH].push(node);
                self.nodes[node].edges[BACK].push(other);
            }
        }
    }

    /// Some of the nodes that `group` would come to need with the op at `index`, or `None` if one
    /// of those needs the group.
    fn new_ancestors(&self, group: usize, index: usize) -> Option<HandleSet<usize>> {
        let last = self.nodes[group].members.last().and_then(|&op| self.ops.index_of(op));
        let below = &self.descendants[last.unwrap_or(group)];
        let is_below = |&it: &usize| below.contains(&self.descendants[it].start);
        if self.needs[index].iter().any(|it| self.homes[*it] != group && is_below(it)) {
            return None;
        }
        let is_known = |node| self.nodes[group].ancestors.contains(node);
        let direct = self.needs[index].iter().map(|&it| self.homes[it]);
        let direct = direct.filter(|&node| node != group && !is_known(node));
        let mut seen: [HandleSet<usize>; 2] = [direct.collect(), [group].into_iter().collect()];
        // One edge a turn, so that a node with many edges costs no more than the other side does.
        let mut cursors = [(0, 0); 2];
        for side in [BACK, FORTH].into_iter().cycle() {
            let (position, edge) = cursors[side];
            let Some(node) = seen[side].get(position) else { break };
            let next = self.nodes[node].edges[side].get(edge).copied();
            cursors[side] = if next.is_some() { (position, edge + 1) } else { (position + 1, 0) };
            if let Some(next) = next.filter(|&next| !is_known(next)) {
                if seen[1 - side].contains(next) {
                    return None;
                }
                seen[side].insert(next);
            }
        }
        Some(std::mem::take(&mut seen[BACK]))
    }
}

/// Numbers the forest in which each op hangs from the latest that it `needs`. An op's range has its
/// own number, then those of the ops below it. This shows most long paths without a search.
fn descendants(needs: &[Vec<usize>]) -> Vec<Range<usize>> {
    let parents: Vec<Option<usize>> = needs.iter().map(|it| it.iter().copied().max()).collect();
    let mut sizes = vec![1; needs.len()];
    for (index, parent) in parents.iter().enumerate().rev() {
        parent.inspect(|&parent| sizes[parent] += sizes[index]);
    }
    let mut ranges = Vec::new();
    let mut next_root = 0;
    let mut next_child = Vec::new();
    for (parent, size) in parents.into_iter().zip(sizes) {
        let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
        let start = std::mem::replace(next, *next + size);
        ranges.push(start..start + size);
        next_child.push(start + 1);
    }
    ranges
}
