//! Which ops and slots are needed. Everything starts dead, and is marked at most once.
//!
//! - An op is live if one of its results is, or if the op round it is live and it *matters*: it has
//!   effects that show, ends its block, or is a symbol.
//! - An operand is live if its op is, and so is its slot if it has one.
//! - A value is live if a live operand uses it, and then so is its slot. Pinned slots are live.

use regionir_ir::interfaces::{Function, RegionFlow};
use regionir_ir::{Definition, HandleMap, HandleSet, Ir, Op, Traits, Value};

use super::functions::{Functions, direct_callee};
use super::table::List;
use super::{Position, Slot, Slots, remove};

/// Erases the dead ops and removes the dead slots of `root`, and says whether there were any.
pub(super) fn prune(ir: &mut Ir, root: Op, functions: &Functions) -> bool {
    let mut tree = Tree::new(ir, root);
    tree.find_effects(ir, functions);
    // Without functions, all the slots of a plain call are pinned, which is as good as none.
    let has_slots = |op: &Op| {
        !functions.is_empty()
            || op.regions(ir).len() > 0
            || op.next_op(ir).is_none()
            || op.interface::<dyn RegionFlow>(ir).is_some()
    };
    let slots = Slots::find(ir, tree.ops.iter().filter(has_slots), functions);
    let live_slots = Marker::run(ir, &mut tree, &slots);

    let is_doomed = |node: &Node| !node.is_live && tree.nodes[node.parent as usize].is_live;
    let ops = tree.ops.iter().zip(&tree.nodes).filter(|(_, node)| is_doomed(node));
    let ops: Vec<Op> = ops.map(|(op, _)| op).collect();
    let dead: Vec<Slot> = slots.iter().filter(|slot| !live_slots[slot.0]).collect();
    remove::remove(ir, dead.iter().flat_map(|&slot| slots.positions(slot)), &ops);
    !(ops.is_empty() && dead.is_empty())
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    /// The index just after those of the ops within it.
    end: u32,
    /// Whether it stays for a reason other than effects.
    is_kept: bool,
    has_effects: bool,
    is_live: bool,
}

/// The ops under analysis, in pre-order.
struct Tree {
    ops: HandleSet<Op>,
    nodes: Vec<Node>,
}

impl Tree {
    fn new(ir: &Ir, root: Op) -> Self {
        let mut listed = Vec::with_capacity(64);
        root.walk(ir).for_each(|op| listed.push(op));
        let ops: HandleSet<Op> = listed.into_iter().collect();
        let mut nodes = Vec::with_capacity(ops.len());
        nodes.push(Node { end: 1, ..Node::default() });
        let mut parent = 0;
        for op in ops.iter().skip(1) {
            let (index, owner) = (nodes.len(), op.parent_op(ir));
            while Some(ops[parent]) != owner {
                parent = nodes[parent].parent as usize;
            }
            let is_kept = op.has(ir, Traits::SYMBOL)
                || op.next_op(ir).is_none() && op.might_have(ir, Traits::TERMINATOR);
            let end = index as u32 + 1;
            nodes.push(Node { parent: parent as u32, end, is_kept, ..Node::default() });
            parent = index;
        }
        for index in (1..nodes.len()).rev() {
            let Node { parent, end, .. } = nodes[index];
            nodes[parent as usize].end = nodes[parent as usize].end.max(end);
        }
        Self { ops, nodes }
    }

    /// Spreads effects from ops to those round them, and from functions to their calls.
    fn find_effects(&mut self, ir: &Ir, functions: &Functions) {
        let mut callers = HandleMap::<Op, Vec<usize>>::new();
        let mut pending = Vec::new();
        for (index, op) in self.ops.iter().enumerate().skip(1) {
            let shows = match op.own_effects(ir) {
                Some(effects) => !effects.iter().all(|effect| effect.is_unobservable(ir, op)),
                None => match transparent_callee(ir, op, functions) {
                    Some(function) => {
                        callers.get_or_insert_with(function, Vec::new).push(index);
                        false
                    }
                    None => true,
                },
            };
            if shows {
                pending.push(index);
            }
        }
        while let Some(index) = pending.pop() {
            let node = &mut self.nodes[index];
            if std::mem::replace(&mut node.has_effects, true) {
                continue;
            }
            let parent = node.parent as usize;
            pending.extend(callers.swap_remove(self.ops[parent]).into_iter().flatten());
            if self.ops[parent].has(ir, Traits::RECURSIVE_EFFECTS) {
                pending.push(parent);
            }
        }
    }
}

/// The function that `op` calls, if running its body is all that `op` does.
fn transparent_callee(ir: &Ir, op: Op, functions: &Functions) -> Option<Op> {
    let (call, name) = direct_callee(ir, op)?;
    let function = functions.callee(op, name)?;
    let may_inline = call.may_inline(ir) && function.interface::<dyn Function>(ir)?.may_inline(ir);
    (may_inline && op.regions(ir).len() == 0).then_some(function)
}

struct Marker<'a> {
    ir: &'a Ir,
    tree: &'a mut Tree,
    slots: &'a Slots,
    live_slots: Vec<bool>,
    pending_ops: Vec<usize>,
    pending_slots: Vec<Slot>,
}

impl<'a> Marker<'a> {
    /// Marks the live ops in `tree`, and returns which slots are live.
    fn run(ir: &'a Ir, tree: &'a mut Tree, slots: &'a Slots) -> Vec<bool> {
        let (mut live_slots, root) = (vec![false; slots.bound()], tree.ops[0]);
        slots.iter().for_each(|slot| live_slots[slot.0] = slots.is_pinned(slot));
        let (pending_ops, pending_slots) = (Vec::with_capacity(16), Vec::with_capacity(16));
        let mut marker = Self { ir, tree, slots, live_slots, pending_ops, pending_slots };

        marker.mark_op(0);
        for result in root.results(ir) {
            if result.users(ir).any(|user| !marker.tree.ops.contains(user)) {
                marker.mark_value(result);
            }
        }
        loop {
            if let Some(index) = marker.pending_ops.pop() {
                marker.visit_op(index);
            } else if let Some(slot) = marker.pending_slots.pop() {
                marker.visit_slot(slot);
            } else {
                return marker.live_slots;
            }
        }
    }

    fn mark_op(&mut self, index: usize) {
        if !std::mem::replace(&mut self.tree.nodes[index].is_live, true) {
            self.pending_ops.push(index);
        }
    }

    fn mark_value(&mut self, value: Value) {
        let list = match value.definition(self.ir) {
            Definition::Result(op) => {
                self.tree.ops.index_of(op).into_iter().for_each(|index| self.mark_op(index));
                List::Results(op)
            }
            Definition::Argument(block) => List::Arguments(block),
        };
        if let Some(slot) = self.slots.in_list(list)(value.index(self.ir))
            && !std::mem::replace(&mut self.live_slots[slot.0], true)
        {
            self.pending_slots.push(slot);
        }
    }

    fn visit_op(&mut self, index: usize) {
        let op = self.tree.ops[index];
        let slot_at = self.slots.in_list(List::Operands(op));
        for (index, value) in op.operands(self.ir).enumerate() {
            if slot_at(index).is_none_or(|slot| self.live_slots[slot.0]) {
                self.mark_value(value);
            }
        }
        let mut child = index + 1;
        while child < self.tree.nodes[index].end as usize {
            let node = self.tree.nodes[child];
            if node.is_kept || node.has_effects {
                self.mark_op(child);
            }
            child = node.end as usize;
        }
    }

    fn visit_slot(&mut self, slot: Slot) {
        for position in self.slots.positions(slot) {
            if let Position::Operand(operand) = position
                && self.tree.ops.index_of(operand.op).is_some_and(|it| self.tree.nodes[it].is_live)
            {
                self.mark_value(operand.value(self.ir));
            }
        }
    }
}
