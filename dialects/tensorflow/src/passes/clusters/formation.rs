//! Gathering the ops of each device into launches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrder;
use regionir::transforms::nest::{Group, Groups};

use super::launches;
use crate::analysis::SideEffects;
use crate::passes::functions::functions;
use crate::passes::hash_order;
use crate::tf_executor::IslandOp;

/// `tf-device-cluster-formation`: in each function of `module`, moves ops with the same `device`
/// into `tf_device.launch` ops. It enters islands, and no other regions.
///
/// Unlike TensorFlow's, it never moves an op past one that it must precede. Returns whether
/// anything changed.
///
/// # Errors
///
/// If an op with a device is not allowed inside a launch.
#[doc(alias = "tf-device-cluster-formation")]
pub fn form_clusters(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    let effects = SideEffects::new(ir, module);
    let mut plans = Vec::new();
    for function in functions(ir, module) {
        if function.walk(ir).skip(1).all(|nested| device(ir, nested).is_none()) {
            continue;
        }
        let island_bodies = function.walk_of::<IslandOp>(ir).map(|island| island.body(ir));
        for body in [function.body(ir)].into_iter().chain(island_bodies) {
            plans.extend(
                body.blocks(ir).map(|block| Plan::new(ir, block, &effects.order(ir, block))),
            );
        }
    }

    for plan in plans {
        plan.apply(ir)?;
    }
    Ok(ir.revision() != revision)
}

/// The device of `op`, if it has one and may move into a launch. A terminator cannot move. Nor can
/// an op whose device is a property, such as a launch, because that attribute cannot be removed.
fn device(ir: &Ir, op: Op) -> Option<Ident> {
    let name = op.attr(ir, "device")?.as_ident(ir)?;
    let is_property = op.properties(ir).is_some_and(|all| all.get(ir, "device").is_some());
    let ends_block = op.next_op(ir).is_none();
    (!name.as_bytes(ir).is_empty() && !is_property && !ends_block).then_some(name)
}

/// The launches to make in one block.
struct Plan {
    groups: Groups,
    /// The groups of each device, in the order in which they start.
    by_device: HandleMap<Ident, Vec<Group>>,
}

impl Plan {
    /// Lets each op join the latest group of its device if it can, and otherwise start a new one.
    fn new(ir: &Ir, block: Block, order: &EffectOrder) -> Self {
        let mut groups = Groups::new(ir, block, |op| order.predecessors(op));
        let mut by_device = HandleMap::new();
        let mut open = HandleMap::<Ident, OpenGroup>::new();
        let ops: HandleSet<Op> = block.ops(ir).collect();
        for (position, op) in ops.iter().enumerate() {
            let Some(own) = device(ir, op) else { continue };
            let inputs = inputs_from_open_groups(ir, op, &ops, &open);
            let has_joined = match open.get_mut(own) {
                Some(latest) => latest.try_join(ir, op, &ops, &inputs, order, &mut groups),
                None => false,
            };
            if !has_joined {
                let group = groups.start(op);
                by_device.get_or_insert_with(own, Vec::new).push(group);
                open.insert(own, OpenGroup::new(group, position));
            }
            open[own].last = position;
            open[own].frontier.push(Reverse(position));
        }
        Self { groups, by_device }
    }

    /// Wraps each group in a launch, whose device replaces those of its ops.
    fn apply(self, ir: &mut Ir) -> Result<()> {
        let Self { groups, by_device } = self;
        let mut launches = Vec::new();
        let mut members = Vec::<Op>::new();
        for name in hash_order::strings(by_device.keys().map(|device| device.as_bytes(ir))) {
            let device = ir.ident(name);
            for &group in &by_device[device] {
                launches.push((group, launches::wrapper(ir, groups.members(group), device)));
                members.extend(groups.members(group));
            }
        }
        groups.wrap(ir, &launches)?;
        for op in members {
            ir.remove_attr(op, "device");
        }
        Ok(())
    }
}

/// The open group of another device, from which an op takes an operand.
struct Input {
    device: Ident,
    /// The position of the group's first op.
    first: usize,
}

/// An [`Input`] for each operand of `op` that the open group of another device defines.
fn inputs_from_open_groups(
    ir: &Ir,
    op: Op,
    ops: &HandleSet<Op>,
    open: &HandleMap<Ident, OpenGroup>,
) -> Vec<Input> {
    let own = device(ir, op);
    let mut inputs = Vec::new();
    for source in op.operands(ir).filter_map(|value| value.defining_op(ir)) {
        if let Some(position) = ops.index_of(source)
            && let Some(other) = device(ir, source)
            && Some(other) != own
            && let Some(group) = open.get(other)
            && group.first <= position
        {
            inputs.push(Input { device: other, first: group.first });
        }
    }
    inputs
}

/// The latest group of a device, which its next op may join. Ops are named by their positions in
/// the block.
struct OpenGroup {
    group: Group,
    first: usize,
    last: usize,
    /// The members, and the ops that depend on them, whose users have not been searched yet.
    frontier: BinaryHeap<Reverse<usize>>,
    /// The ops whose users have been searched.
    searched: HandleSet<usize>,
    /// The devices of the `searched` ops.
    dependent_devices: HandleSet<Ident>,
}

impl OpenGroup {
    fn new(group: Group, first: usize) -> Self {
        Self {
            group,
            first,
            last: first,
            frontier: BinaryHeap::new(),
            searched: HandleSet::new(),
            dependent_devices: HandleSet::new(),
        }
    }

    /// Adds `op` to the group if TensorFlow would, and if that makes no cycle. Returns whether it
    /// did.
    fn try_join(
        &mut self,
        ir: &Ir,
        op: Op,
        ops: &HandleSet<Op>,
        inputs: &[Input],
        order: &EffectOrder,
        groups: &mut Groups,
    ) -> bool {
        let is_after_group = |&earlier: &Op| ops.index_of(earlier) > Some(self.last);
        if order.predecessors(op).iter().any(is_after_group) {
            return false;
        }
        // `join` would find a cycle too, but finding it here often saves the searches below.
        if !inputs.is_empty() && !groups.can_join(self.group, op) {
            return false;
        }
        for input in inputs {
            self.search_dependents(ir, ops, input.first);
            // TensorFlow assumes that the open group of a device depends on this group if any op of
            // that device does, even an op of an earlier group.
            if self.dependent_devices.contains(input.device) {
                return false;
            }
        }
        groups.join(self.group, op)
    }

    /// Follows the uses from the group through the ops before the position `end`, and notes their
    /// devices. A later search goes on where this one stops.
    fn search_dependents(&mut self, ir: &Ir, ops: &HandleSet<Op>, end: usize) {
        while let Some(&Reverse(position)) = self.frontier.peek()
            && position < end
        {
            self.frontier.pop();
            if !self.searched.insert(position) {
                continue;
            }
            let op = ops[position];
            self.dependent_devices.extend(device(ir, op));
            for user in op.results(ir).flat_map(|value| value.users(ir)) {
                let sibling = op.parent_region(ir).and_then(|region| user.ancestor_in(ir, region));
                self.frontier
                    .extend(sibling.and_then(|sibling| ops.index_of(sibling)).map(Reverse));
            }
        }
    }
}
