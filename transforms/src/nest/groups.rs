//! Choosing groups of ops that can each become one op.

use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Result};

use super::used_values;
use super::wrap::{Wrapper, wrap_with_followers};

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
    ops: HandleSet<Op>,
    /// For each op, the positions of those on which it depends.
    needs: Vec<Vec<usize>>,
    /// The node of each op that the scan has passed.
    homes: Vec<usize>,
    nodes: Vec<Node>,
    /// The inverse of the predecessors that were named.
    followers: HandleMap<Op, Vec<Op>>,
}

impl Groups {
    /// No groups yet. `predecessors` names the earlier ops of `block` that an op must follow for
    /// other reasons than its operands, as an [`EffectOrder`](crate::analysis::EffectOrder) does.
    pub fn new<'a>(ir: &Ir, block: Block, predecessors: impl Fn(Op) -> &'a [Op]) -> Self {
        let ops: HandleSet<Op> = block.ops(ir).collect();
        let (mut needs, mut followers) = (Vec::new(), HandleMap::new());
        for (index, op) in ops.iter().enumerate() {
            let named = predecessors(op).iter().copied();
            named.clone().for_each(|it| followers.get_or_insert_with(it, Vec::new).push(op));
            let used = used_values(ir, op).filter_map(|value| value.defining_op(ir));
            let positions = used.chain(named).filter_map(|it| ops.index_of(it));
            needs.push(positions.filter(|&it| it < index).collect());
        }
        let nodes = vec![Node::default(); ops.len()];
        Self { ops, needs, homes: Vec::new(), nodes, followers }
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

    /// The ops of `group`, in their first order.
    pub fn members(&self, group: Group) -> &[Op] {
        &self.nodes[group.0].members
    }

    /// [Wraps](super::wrap) the ops of `group`. Ops that must follow them move as their users do.
    ///
    /// # Errors
    ///
    /// If one of them may not stand in the new op.
    #[track_caller]
    pub fn wrap(&mut self, ir: &mut Ir, group: Group, wrapper: &Wrapper) -> Result<Op> {
        let followers = |op| self.followers.get(op).map_or(&[][..], Vec::as_slice);
        let members = self.members(group);
        let made = wrap_with_followers(ir, members, wrapper, |_| false, followers)?;
        let all = members.iter().flat_map(|&op| followers(op)).copied();
        let outside = all.filter(|op| op.parent_op(ir) != Some(made)).collect();
        self.followers.insert(made, outside);
        Ok(made)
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
