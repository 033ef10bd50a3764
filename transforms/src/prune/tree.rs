//! The ops that pruning looks at, and which of them must be kept even if unused.

use regionir_ir::interfaces::Function;
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Traits};

use crate::graph;
use crate::slots::{Functions, direct_callee};

/// The index of the root in a [`Tree`].
pub(super) const ROOT: usize = 0;

/// What is known of one op of a [`Tree`].
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The index of the enclosing op.
    pub(super) parent: u32,
    /// The index just after those of the ops within this one.
    pub(super) end: u32,
    /// Whether the op must stay for as long as the enclosing op does, even if it is unused.
    pub(super) is_required: bool,
}

/// The ops within a root, in pre-order, with a node for each.
pub(super) struct Tree {
    pub(super) ops: HandleSet<Op>,
    pub(super) nodes: Vec<Node>,
}

impl Tree {
    /// A tree in which only terminators, symbols and the structure of dataflow graphs are required.
    pub(super) fn new(ir: &Ir, root: Op) -> Self {
        // Collect into a `Vec` first, so that the set is allocated once, at its final size.
        let listed: Vec<Op> = root.walk(ir).collect();
        let ops: HandleSet<Op> = listed.into_iter().collect();
        let mut nodes = Vec::with_capacity(ops.len());
        nodes.push(Node { end: 1, ..Node::default() });

        let mut parent = ROOT;
        // A graph comes before its nodes, so most ops need no test for being a node.
        let mut has_seen_graph = graph::is_graph(ir, root) || graph::is_node(ir, root);
        for op in ops.iter().skip(1) {
            let index = nodes.len();
            let owner = op.parent_op(ir);
            while Some(ops[parent]) != owner {
                parent = nodes[parent].parent as usize;
            }
            has_seen_graph |= graph::is_graph(ir, op);
            let is_required = op.has(ir, Traits::SYMBOL)
                || (op.next_op(ir).is_none() && op.might_have(ir, Traits::TERMINATOR))
                || (has_seen_graph && graph::is_part_of_structure(ir, op));
            nodes.push(Node { parent: parent as u32, end: index as u32 + 1, is_required });
            parent = index;
        }

        for index in (1..nodes.len()).rev() {
            let Node { parent, end, .. } = nodes[index];
            nodes[parent as usize].end = nodes[parent as usize].end.max(end);
        }
        Self { ops, nodes }
    }

    /// The ops other than the root, each with its index.
    fn inner_ops(&self) -> impl Iterator<Item = (usize, Op)> {
        self.ops.iter().enumerate().skip(1)
    }

    /// Requires the ops that `is_required` accepts.
    pub(super) fn require(&mut self, mut is_required: impl FnMut(Op) -> bool) {
        for (op, node) in self.ops.iter().zip(&mut self.nodes).skip(1) {
            node.is_required |= is_required(op);
        }
    }

    /// Requires the ops that have observable effects, might not terminate, or have `kept_if_unused`.
    pub(super) fn require_impure(&mut self, ir: &Ir, functions: &Functions) {
        let calls = self.transparent_calls(ir, functions);
        let has_effects = self.find_effects(ir, &calls);
        let terminates = self.find_terminating(ir, &calls, &has_effects);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.is_required |= has_effects[index] || !terminates[index];
        }
        self.require(|op| op.has(ir, Traits::KEPT_IF_UNUSED));
    }

    fn transparent_calls(&self, ir: &Ir, functions: &Functions) -> TransparentCalls {
        let mut calls = TransparentCalls::default();
        let mut inlinable = HandleMap::new();
        if functions.is_empty() {
            return calls;
        }
        for (index, op) in self.inner_ops() {
            if let Some(function) = transparent_callee(ir, op, functions, &mut inlinable) {
                calls.of_function.get_or_insert_with(function, Vec::new).push(index);
                calls.all.insert(op);
            }
        }
        calls
    }

    /// For each op, whether it has observable effects. They spread from ops to the enclosing ops,
    /// and from functions to their calls.
    fn find_effects(&self, ir: &Ir, calls: &TransparentCalls) -> Vec<bool> {
        let mut pending = Vec::new();
        for (index, op) in self.inner_ops() {
            let is_observable = match op.own_effects(ir) {
                Some(effects) => !effects.iter().all(|effect| effect.is_unobservable(ir, op)),
                None => !calls.all.contains(op),
            };
            if is_observable {
                pending.push(index);
            }
        }

        let mut has_effects = vec![false; self.nodes.len()];
        let mut impure_functions = HandleSet::new();
        while let Some(index) = pending.pop() {
            if has_effects[index] {
                continue;
            }
            has_effects[index] = true;
            let parent_index = self.nodes[index].parent as usize;
            let parent = self.ops[parent_index];
            if let Some(callers) = calls.of_function.get(parent)
                && !impure_functions.contains(parent)
            {
                impure_functions.insert(parent);
                // A call that lists its effects has only those.
                pending.extend(
                    callers.iter().filter(|&&call| self.ops[call].own_effects(ir).is_none()),
                );
            }
            if parent.has(ir, Traits::RECURSIVE_EFFECTS) {
                pending.push(parent_index);
            }
        }
        has_effects
    }

    /// For each op, whether it is known to terminate without observable effects. An op is decided
    /// after all the ops directly within it, and a call after its callee. So a recursive call is
    /// never known to terminate.
    fn find_terminating(
        &self,
        ir: &Ir,
        calls: &TransparentCalls,
        has_effects: &[bool],
    ) -> Vec<bool> {
        // For each op, how many others must be shown to terminate before it is decided.
        let mut waiting = vec![0u32; self.nodes.len()];
        for node in &self.nodes[1..] {
            waiting[node.parent as usize] += 1;
        }
        for &call in calls.of_function.values().flatten() {
            waiting[call] += 1;
        }

        let mut ready = Vec::with_capacity(self.nodes.len());
        for (index, op) in self.inner_ops() {
            let is_declared_to_terminate = op.has(ir, Traits::SPECULATABLE)
                || (calls.all.contains(op) && op.always_terminates_shallow(ir));
            if is_declared_to_terminate || waiting[index] == 0 {
                // The op is ready now, so its count must never reach zero again.
                waiting[index] = u32::MAX;
                ready.push(index);
            }
        }

        let mut terminates = vec![false; self.nodes.len()];
        while let Some(index) = ready.pop() {
            let op = self.ops[index];
            let parent = [self.nodes[index].parent as usize];
            // A function runs at its call sites, so its dependents are those and not its parent.
            let dependents: &[usize] = if let Some(callers) = calls.of_function.get(op) {
                terminates[index] = !op.regions(ir).any(|body| body.has_cycle(ir));
                callers
            } else {
                terminates[index] = !has_effects[index]
                    && (calls.all.contains(op) || op.always_terminates_shallow(ir));
                &parent
            };
            if !terminates[index] {
                continue;
            }
            for &dependent in dependents {
                waiting[dependent] -= 1;
                if waiting[dependent] == 0 && dependent != ROOT {
                    ready.push(dependent);
                }
            }
        }
        terminates
    }
}

/// The calls that do nothing but run the body of a function in the [`Tree`].
#[derive(Default)]
struct TransparentCalls {
    all: HandleSet<Op>,
    /// Their indices in the tree, by function.
    of_function: HandleMap<Op, Vec<usize>>,
}

/// The function that `op` calls, if running its body is all that `op` does.
///
/// `inlinable` remembers which functions may be inlined, since a function may search its body to say.
fn transparent_callee(
    ir: &Ir,
    op: Op,
    functions: &Functions,
    inlinable: &mut HandleMap<Op, bool>,
) -> Option<Op> {
    let (call, name) = direct_callee(ir, op)?;
    let function = functions.callee(op, name)?;
    let ask =
        || function.interface::<dyn Function>(ir).is_some_and(|function| function.may_inline(ir));
    let may_inline = call.may_inline(ir) && *inlinable.get_or_insert_with(function, ask);
    (may_inline && op.regions(ir).len() == 0).then_some(function)
}
