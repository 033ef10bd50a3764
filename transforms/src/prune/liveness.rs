//! Which ops and slots are needed. Everything starts dead, and is marked at most once.
//!
//! - An op is live if one of its results is, or if the op round it is live and it *matters*: it has
//!   effects that show, may never end, ends its block, or is a symbol.
//! - An operand is live if its op is, and so is its slot if it has one.
//! - A value is live if a live operand uses it, and then so is its slot. Pinned slots are live.

use regionir_ir::interfaces::{Function, RegionFlow};
use regionir_ir::{Definition, HandleMap, HandleSet, Ir, Op, Traits, Value};

use crate::graph;
use crate::slots::{Functions, List, Position, Slot, Slots, direct_callee, remove_positions};

/// Erases the dead ops and removes the dead slots of `root`, and says whether there were any.
pub(super) fn prune(ir: &mut Ir, root: Op, functions: &Functions) -> bool {
    let mut tree = Tree::new(ir, root);
    let calls = tree.transparent_calls(ir, functions);
    tree.find_effects(ir, &calls);
    tree.find_terminating(ir, &calls);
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
    remove_positions(ir, dead.iter().flat_map(|&slot| slots.positions(slot)), &ops);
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
    /// Whether it is known to end, and its effects are known not to show.
    terminates: bool,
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
        // A graph comes before its nodes, so most ops need not be asked whether they are one.
        let mut is_near_graph = graph::is_graph(ir, root) || graph::is_node(ir, root);
        for op in ops.iter().skip(1) {
            let index = nodes.len();
            let owner = op.parent_op(ir);
            while Some(ops[parent]) != owner {
                parent = nodes[parent].parent as usize;
            }
            is_near_graph |= graph::is_graph(ir, op);
            let is_kept = op.has(ir, Traits::SYMBOL)
                || op.next_op(ir).is_none() && op.might_have(ir, Traits::TERMINATOR)
                || is_near_graph && graph::is_part_of_structure(ir, op);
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

    /// For each function, the calls that do nothing but run its body.
    fn transparent_calls(&self, ir: &Ir, functions: &Functions) -> Calls {
        let mut calls = Calls::default();
        for (index, op) in self.ops.iter().enumerate().skip(1).filter(|_| !functions.is_empty()) {
            if let Some(function) = transparent_callee(ir, op, functions) {
                calls.of_function.get_or_insert_with(function, Vec::new).push(index);
                calls.all.insert(op);
            }
        }
        calls
    }

    /// Spreads effects from ops to the enclosing ops, and from functions to their calls.
    fn find_effects(&mut self, ir: &Ir, calls: &Calls) {
        let mut pending = Vec::new();
        for (index, op) in self.ops.iter().enumerate().skip(1) {
            let shows = match op.own_effects(ir) {
                Some(effects) => !effects.iter().all(|effect| effect.is_unobservable(ir, op)),
                None => !calls.all.contains(op),
            };
            if shows {
                pending.push(index);
            }
        }
        let mut impure_functions = HandleSet::new();
        while let Some(index) = pending.pop() {
            let node = &mut self.nodes[index];
            if std::mem::replace(&mut node.has_effects, true) {
                continue;
            }
            let parent = self.ops[node.parent as usize];
            if let Some(callers) = calls.of_function.get(parent)
                && impure_functions.insert(parent)
            {
                pending.extend(callers.iter().filter(|&&call| {
                    // A call that lists its effects is taken at its word.
                    self.ops[call].own_effects(ir).is_none()
                }));
            }
            if parent.has(ir, Traits::RECURSIVE_EFFECTS) {
                pending.push(node.parent as usize);
            }
        }
    }

    /// Finds the ops that end. An op is known to once all the ops directly within it are, and a call
    /// once its function is, so the calls of a recursion never are.
    fn find_terminating(&mut self, ir: &Ir, calls: &Calls) {
        // For each op, how many ops are still to be shown to end before it is.
        let mut waiting = vec![0u32; self.nodes.len()];
        for node in &self.nodes[1..] {
            waiting[node.parent as usize] += 1;
        }
        for &call in calls.of_function.values().flatten() {
            waiting[call] += 1;
        }
        let mut ready = Vec::with_capacity(self.nodes.len());
        for (index, op) in self.ops.iter().enumerate().skip(1) {
            let is_promised = op.has(ir, Traits::SPECULATABLE)
                || calls.all.contains(op) && op.always_terminates_shallow(ir);
            if is_promised || waiting[index] == 0 {
                // It is ready now, and must not become so again.
                waiting[index] = u32::MAX;
                ready.push(index);
            }
        }
        while let Some(index) = ready.pop() {
            let op = self.ops[index];
            let node = &mut self.nodes[index];
            let callers = calls.of_function.get(op).map_or(&[][..], Vec::as_slice);
            node.terminates = if callers.is_empty() {
                !node.has_effects && (calls.all.contains(op) || op.always_terminates_shallow(ir))
            } else {
                !op.regions(ir).any(|body| body.has_cycle(ir))
            };
            if !node.terminates {
                continue;
            }
            // A function is only defined where it stands, and runs at its calls.
            let parent = Some(node.parent as usize).filter(|_| callers.is_empty());
            for dependent in parent.into_iter().chain(callers.iter().copied()) {
                waiting[dependent] -= 1;
                if waiting[dependent] == 0 && dependent != 0 {
                    ready.push(dependent);
                }
            }
        }
    }
}

/// The calls that do nothing but run the body of a function in the [`Tree`].
#[derive(Default)]
struct Calls {
    all: HandleSet<Op>,
    /// Their indices in the tree, by function.
    of_function: HandleMap<Op, Vec<usize>>,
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
        let mut live_slots = vec![false; slots.bound()];
        let root = tree.ops[0];
        slots.iter().for_each(|slot| live_slots[slot.0] = slots.is_pinned(slot));
        let pending_ops = Vec::with_capacity(16);
        let pending_slots = Vec::with_capacity(16);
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
            if node.is_kept || node.has_effects || !node.terminates {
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
