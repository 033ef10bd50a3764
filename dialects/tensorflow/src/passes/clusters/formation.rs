//! Gathering the ops of each device into launches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrder;
use regionir::transforms::nest::{Group, Groups};

use super::launches;
use crate::analysis::SideEffects;
use crate::passes::hash_order;
use crate::tf_executor::IslandOp;

/// `tf-device-cluster-formation`: in each function of `module`, moves ops with the same `device`
/// into `tf_device.launch` ops. It enters islands, and no other regions.
///
/// Unlike TensorFlow's, it never moves an op past one that it must precede.
///
/// # Errors
///
/// If an op with a device may not stand in a launch.
#[doc(alias = "tf-device-cluster-formation")]
pub fn form_clusters(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    let effects = SideEffects::new(ir, module);
    let mut plans = Vec::new();
    let tops = module.regions(ir).flat_map(|region| region.ops(ir));
    for function in tops.filter_map(|op| op.cast::<FuncOp>(ir)) {
        if function.walk(ir).skip(1).any(|op| device(ir, op).is_some()) {
            let islands = function.walk_of::<IslandOp>(ir).map(|island| island.body(ir));
            let blocks =
                [function.body(ir)].into_iter().chain(islands).flat_map(|it| it.blocks(ir));
            plans.extend(blocks.map(|block| plan(ir, block, &effects.order(ir, block))));
        }
    }
    for (groups, by_device) in plans {
        let mut launches = Vec::new();
        let mut members = Vec::<Op>::new();
        for name in hash_order::strings(by_device.keys().map(|it| it.as_bytes(ir))) {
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
    }
    Ok(())
}

/// The device of an op that may move into a launch. A terminator has to stay where it is, and an op
/// whose device is a property, as that of a launch is, cannot give it up.
fn device(ir: &Ir, op: Op) -> Option<Ident> {
    let name = op.attr(ir, "device")?.as_ident(ir)?;
    let is_property = op.properties(ir).is_some_and(|all| all.get(ir, "device").is_some());
    let ends_block = op.next_op(ir).is_none();
    (!name.as_bytes(ir).is_empty() && !is_property && !ends_block).then_some(name)
}

/// The groups of `block`, and those of each device in the order in which they start.
fn plan(ir: &Ir, block: Block, order: &EffectOrder) -> (Groups, HandleMap<Ident, Vec<Group>>) {
    let mut groups = Groups::new(ir, block, |op| order.predecessors(op));
    let ops: HandleSet<Op> = block.ops(ir).collect();
    let (mut open, mut by_device) = (HandleMap::<Ident, Open>::new(), HandleMap::new());
    for (position, op) in ops.iter().enumerate() {
        let Some(own) = device(ir, op) else { continue };
        // For each operand from the open group of another device, that device and group's start.
        let feeders = op.operands(ir).filter_map(|value| {
            let source = value.defining_op(ir)?;
            let at = ops.index_of(source)?;
            let other = device(ir, source)?;
            let first = open.get(other)?.first;
            (other != own && first <= at).then_some((other, first))
        });
        let feeders: Vec<_> = feeders.collect();
        let has_joined = open.get_mut(own).is_some_and(|it| {
            order.predecessors(op).iter().all(|&earlier| ops.index_of(earlier) <= Some(it.last))
                // This is only a short cut: a cycle is often quicker to see.
                && (feeders.is_empty() || groups.can_join(it.group, op))
                && !feeders.iter().any(|&(other, first)| it.feeds(ir, &ops, other, first))
                && groups.join(it.group, op)
        });
        if !has_joined {
            let group = groups.start(op);
            by_device.get_or_insert_with(own, Vec::new).push(group);
            open.insert(own, Open::new(group, position));
        }
        open[own].last = position;
        open[own].frontier.push(Reverse(position));
    }
    (groups, by_device)
}

/// The group that the next op of a device may join. Ops are named by their positions.
struct Open {
    group: Group,
    first: usize,
    last: usize,
    /// Members and ops that depend on them, whose users have not been looked at.
    frontier: BinaryHeap<Reverse<usize>>,
    seen: HandleSet<usize>,
    /// The devices of the ops that have left the frontier.
    devices: HandleSet<Ident>,
}

impl Open {
    fn new(group: Group, first: usize) -> Self {
        let (frontier, seen, devices) = Default::default();
        Self { group, first, last: first, frontier, seen, devices }
    }

    /// Whether an op on the device `other` is known to depend on this group, after a search of the
    /// ops before `end`. TensorFlow then takes all of the group that is now open on that device to
    /// depend on it, though that op may be in an earlier one. Real cycles are left to [`Groups`].
    fn feeds(&mut self, ir: &Ir, ops: &HandleSet<Op>, other: Ident, end: usize) -> bool {
        while let Some(&Reverse(position)) = self.frontier.peek().filter(|it| it.0 < end) {
            self.frontier.pop();
            if !self.seen.insert(position) {
                continue;
            }
            let op = ops[position];
            self.devices.extend(device(ir, op));
            for user in op.results(ir).flat_map(|value| value.users(ir)) {
                let direct = op.parent_region(ir).and_then(|region| user.ancestor_in(ir, region));
                self.frontier.extend(direct.and_then(|it| ops.index_of(it)).map(Reverse));
            }
        }
        self.devices.contains(other)
    }
}
