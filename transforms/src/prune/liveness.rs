//! Which ops and [slots](crate::slots) are live. Everything starts dead, and is marked at most
//! once.
//!
//! - An op is live if one of its results is, or if it is [required](super::tree::Node) and the
//!   enclosing op is live.
//! - An operand is live if its op is live and its slot, if it has one, is live too.
//! - A value is live if a live operand uses it, and then so is its slot. Pinned slots are live.

use regionir_ir::interfaces::RegionFlow;
use regionir_ir::{Definition, Ir, Op, Value};

use super::tree::{ROOT, Tree};
use crate::slots::{Functions, List, Position, Slot, Slots, remove_positions};

/// Erases the dead ops and removes the dead slots within `root`, and returns whether there were
/// any. The ops that have observable effects or might not terminate are live.
pub(super) fn prune_pure(ir: &mut Ir, root: Op, functions: &Functions) -> bool {
    let mut tree = Tree::new(ir, root);
    tree.require_impure(ir, functions);
    prune(ir, &tree, functions)
}

/// Erases the dead ops and removes the dead slots of `tree`, and returns whether there were any.
pub(super) fn prune(ir: &mut Ir, tree: &Tree, functions: &Functions) -> bool {
    // Skip ops that can have no removable slot. With no functions in scope, that includes direct
    // calls, whose slots are all pinned.
    let may_have_slots = |op: &Op| {
        !functions.is_empty()
            || op.regions(ir).len() > 0
            || op.next_op(ir).is_none()
            || op.interface::<dyn RegionFlow>(ir).is_some()
    };
    let slots = Slots::find(ir, tree.ops.iter().filter(may_have_slots), functions);
    let mut marker = Marker::new(ir, tree, &slots);
    marker.run();

    let Marker { live_ops, live_slots, .. } = marker;
    let is_outermost_dead =
        |&index: &usize| !live_ops[index] && live_ops[tree.nodes[index].parent as usize];
    let dead_ops: Vec<Op> =
        (0..tree.ops.len()).filter(is_outermost_dead).map(|index| tree.ops[index]).collect();
    let dead_slots: Vec<Slot> = slots.iter().filter(|slot| !live_slots[slot.number()]).collect();
    remove_positions(ir, dead_slots.iter().flat_map(|&slot| slots.positions(slot)), &dead_ops);
    !dead_ops.is_empty() || !dead_slots.is_empty()
}

/// Marks ops, by their indices in the tree, and slots as live.
struct Marker<'a> {
    ir: &'a Ir,
    tree: &'a Tree,
    slots: &'a Slots,
    live_ops: Vec<bool>,
    live_slots: Vec<bool>,
    /// The ops and slots that are marked, and still to be visited.
    pending_ops: Vec<usize>,
    pending_slots: Vec<Slot>,
}

impl<'a> Marker<'a> {
    fn new(ir: &'a Ir, tree: &'a Tree, slots: &'a Slots) -> Self {
        let mut live_slots = vec![false; slots.bound()];
        for slot in slots.iter() {
            live_slots[slot.number()] = slots.is_pinned(slot);
        }
        let live_ops = vec![false; tree.ops.len()];
        Self {
            ir,
            tree,
            slots,
            live_ops,
            live_slots,
            pending_ops: Vec::new(),
            pending_slots: Vec::new(),
        }
    }

    fn run(&mut self) {
        self.mark_op(ROOT);
        for result in self.tree.ops[ROOT].results(self.ir) {
            if result.users(self.ir).any(|user| !self.tree.ops.contains(user)) {
                self.mark_value(result);
            }
        }
        loop {
            if let Some(index) = self.pending_ops.pop() {
                self.visit_op(index);
            } else if let Some(slot) = self.pending_slots.pop() {
                self.visit_slot(slot);
            } else {
                return;
            }
        }
    }

    fn mark_op(&mut self, index: usize) {
        if !self.live_ops[index] {
            self.live_ops[index] = true;
            self.pending_ops.push(index);
        }
    }

    fn mark_value(&mut self, value: Value) {
        let list = match value.definition(self.ir) {
            Definition::Result(op) => {
                if let Some(index) = self.tree.ops.index_of(op) {
                    self.mark_op(index);
                }
                List::Results(op)
            }
            Definition::Argument(block) => List::Arguments(block),
        };
        let slot_at = self.slots.in_list(list);
        if let Some(slot) = slot_at(value.index(self.ir))
            && !self.live_slots[slot.number()]
        {
            self.live_slots[slot.number()] = true;
            self.pending_slots.push(slot);
        }
    }

    /// Marks the operands of a live op, unless their slots are dead, and its required children.
    fn visit_op(&mut self, index: usize) {
        let op = self.tree.ops[index];
        let slot_at = self.slots.in_list(List::Operands(op));
        for (position, value) in op.operands(self.ir).enumerate() {
            if slot_at(position).is_none_or(|slot| self.live_slots[slot.number()]) {
                self.mark_value(value);
            }
        }

        let mut child = index + 1;
        while child < self.tree.nodes[index].end as usize {
            let node = self.tree.nodes[child];
            if node.is_required {
                self.mark_op(child);
            }
            child = node.end as usize;
        }
    }

    /// Marks what the live ops pass into a live slot.
    fn visit_slot(&mut self, slot: Slot) {
        for position in self.slots.positions(slot) {
            if let Position::Operand(operand) = position
                && let Some(user) = self.tree.ops.index_of(operand.op)
                && self.live_ops[user]
            {
                self.mark_value(operand.value(self.ir));
            }
        }
    }
}
