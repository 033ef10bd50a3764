//! Moving the marked ops of a block to the host, with the transfers that they need.

use std::mem;

use regionir::prelude::*;
use regionir::transforms::capture;

use super::exchange::Exchange;
use super::group::Group;
use super::host::Host;
use super::plan::{Plan, is_marked};
use super::sharding::Sharding;
use super::types::{is_dynamic, is_sendable};

/// Extracts the blocks of one cluster, inner ones first.
pub(super) struct Extractor<'a> {
    plan: &'a Plan,
    pub(super) host: Host,
    sharding: Option<Sharding>,
    tables: &'a mut SymbolTables,
    /// The place of each op of the cluster in a post-order walk. A host copy has the place of
    /// its original.
    positions: HandleMap<Op, usize>,
    /// For each block that is still to be extracted: the uses of its values by ops that have moved
    /// into a host copy. Collecting them here saves walking each host copy again at every level of
    /// a nest.
    nested_uses: HandleMap<Block, Vec<Use>>,
    host_copies: HandleMap<Op, HostCopy>,
}

/// The facts about the host copy of a branch or loop.
struct HostCopy {
    /// The uses within the copy of values of the block that holds it, in post-order.
    uses: Vec<Use>,
    /// Whether the copy holds sends or receives.
    has_transfers: bool,
}

/// A block that is being extracted.
struct Extraction {
    block: Block,
    /// Where its ops go.
    destination: InsertionPoint,
    /// For each statically shaped value that has been sent, the value that the host received.
    received: HandleMap<Value, Value>,
    has_transfers: bool,
}

/// The values that a group receives from the device and sends back.
struct Crossing {
    /// The uses, by the ops of the group, whose values might be inputs.
    uses: Vec<Use>,
    inputs: HandleSet<Value>,
    outputs: Vec<Value>,
}

impl<'a> Extractor<'a> {
    pub(super) fn new(ir: &mut Ir, plan: &'a Plan, tables: &'a mut SymbolTables) -> Self {
        let owners = plan.control_flow.iter().chain([*plan.cluster]);
        let blocks = owners.flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
        Self {
            plan,
            tables,
            sharding: plan.is_mapped.then(|| Sharding::new(ir, plan.hosts.len())),
            positions: plan.cluster.walk_post_order(ir).zip(0..).collect(),
            nested_uses: blocks.map(|block| (block, Vec::new())).collect(),
            host_copies: HandleMap::new(),
            host: Host::new(ir, plan),
        }
    }

    /// The place that `op` had in a post-order walk of the cluster.
    pub(super) fn position(&self, op: Op) -> usize {
        self.positions[op]
    }

    /// Puts the filled `host_copy` before its `original`, from where it moves as a marked op does.
    pub(super) fn add_host_copy(
        &mut self,
        ir: &mut Ir,
        host_copy: Op,
        original: Op,
        has_transfers: bool,
    ) {
        ir.move_op(host_copy, InsertionPoint::Before(original));
        self.positions.insert(host_copy, self.position(original));
        let block = original.parent_block(ir).expect("the original is within the cluster");
        let mut uses = mem::take(&mut self.nested_uses[block]);
        uses.sort_by_key(|operand| (self.position(operand.op), operand.index));
        self.host_copies.insert(host_copy, HostCopy { uses, has_transfers });
    }

    /// Moves the marked ops of `block` to `destination`. Returns whether the moved ops need or
    /// hold any send or receive.
    pub(super) fn extract(
        &mut self,
        ir: &mut Ir,
        block: Block,
        destination: InsertionPoint,
    ) -> Result<bool> {
        let mut extraction =
            Extraction { block, destination, received: HandleMap::new(), has_transfers: false };
        let mut waiting: Option<Group> = None;
        for op in block.ops(ir).filter(|&op| is_marked(ir, op)).collect::<Vec<_>>() {
            // A host copy with transfers joins no group. Otherwise the two sides would deadlock:
            // the host would wait for the group's exchange while the device waits within the branch
            // or loop.
            let stands_alone =
                self.host_copies.get(op).is_some_and(|host_copy| host_copy.has_transfers);
            extraction.has_transfers |= stands_alone;
            if let Some(group) = waiting.take_if(|group| stands_alone || !group.accepts(ir, op)) {
                self.emit(ir, &mut extraction, &group)?;
            }
            self.reuse_received(ir, &extraction, op);

            let mut group = waiting.take().unwrap_or_default();
            if group.add(ir, op, self.plan) {
                waiting = Some(group);
            } else {
                self.emit(ir, &mut extraction, &group)?;
            }
        }
        if let Some(group) = waiting {
            self.emit(ir, &mut extraction, &group)?;
        }
        Ok(extraction.has_transfers)
    }

    /// Makes `op` use the values that the host has already received. An op with a dynamic result is
    /// left alone, since its exchange infers shapes from its inputs.
    fn reuse_received(&self, ir: &mut Ir, extraction: &Extraction, op: Op) {
        if self.plan.dynamic_ops.contains(op) {
            return;
        }
        for index in 0..op.operands(ir).len() {
            if let Some(&received) = extraction.received.get(op.operand_at(ir, index)) {
                ir.set_operand(op, index, received);
            }
        }
    }

    /// Moves `group` to the host, and leaves an exchange in its place if any value crosses.
    fn emit(&mut self, ir: &mut Ir, extraction: &mut Extraction, group: &Group) -> Result<()> {
        let members = group.members().to_vec();
        let Crossing { uses, inputs, outputs } = self.crossing(ir, extraction.block, group);
        let mut received = Vec::new();
        if inputs.is_empty() && outputs.is_empty() {
            move_members(ir, &members, extraction.destination);
        } else {
            let exchange =
                Exchange::new(ir, &members, inputs.to_vec(), outputs, self.host.new_channel());
            let answers = exchange.build(ir, self.sharding.as_mut(), self.tables)?;
            self.replace_outputs(ir, &exchange, &answers);
            received = self.move_between_transfers(ir, &exchange, extraction.destination);
            extraction.has_transfers = true;
        }

        for operand in uses {
            let value = operand.value(ir);
            match inputs.index_of(value) {
                Some(index) => ir.set_operand(operand.op, operand.index, received[index]),
                None => self.leave_to_outer_block(ir, extraction.block, operand),
            }
        }
        for (input, received) in inputs.iter().zip(received) {
            if !is_dynamic(ir, input) {
                extraction.received.get_or_insert_with(input, || received);
            }
        }
        Ok(())
    }

    /// Finds the values that must cross for `group`, which is in `block`.
    fn crossing(&self, ir: &Ir, block: Block, group: &Group) -> Crossing {
        let members = group.members().iter();
        let is_sent = |&value: &Value| is_sendable(ir, value) && !group.defines(ir, value);
        let values = |uses: &[Use]| {
            uses.iter().map(|operand| operand.value(ir)).filter(is_sent).collect::<HandleSet<_>>()
        };
        let is_reader = |user: Op| !self.plan.is_host_return(user);
        if group.has_dynamic_escape(ir) {
            let uses: Vec<Use> =
                members.flat_map(|op| capture::uses_from_outside(ir, op)).collect();
            let mut inputs = values(&uses);
            inputs.retain(|value| !self.host.defines(ir, value));
            return Crossing { uses, inputs, outputs: group.outputs(ir, is_reader) };
        }
        let uses: Vec<Use> = members.flat_map(|op| self.uses_to_consider(ir, op)).collect();
        let mut inputs = values(&uses);
        inputs.retain(|value| self.is_sent_from(ir, block, value));
        let outputs = group.outputs(ir, |user| is_reader(user) && self.needs_device_copy(ir, user));
        Crossing { uses, inputs, outputs }
    }

    /// The uses in `op` of values from outside it, in post-order. A host copy gives only those of
    /// the values of its own block, as the others have been handled already.
    fn uses_to_consider(&self, ir: &Ir, op: Op) -> Vec<Use> {
        let Some(host_copy) = self.host_copies.get(op) else {
            return capture::uses_from_outside(ir, op).collect();
        };
        let own = (0..op.operands(ir).len()).map(|index| Use { op, index });
        host_copy.uses.iter().copied().chain(own).collect()
    }

    /// Notes `operand` if its value is of a block that encloses `block`. The host copy that stands
    /// there may have to receive it.
    fn leave_to_outer_block(&mut self, ir: &Ir, block: Block, operand: Use) {
        let outer = operand.value(ir).parent_block(ir).filter(|&outer| outer != block);
        if let Some(uses) = outer.and_then(|outer| self.nested_uses.get_mut(outer)) {
            uses.push(operand);
        }
    }

    /// Whether the device sends `value` to a host op of `block`. The argument of an enclosing loop
    /// is sent from that loop's block instead, once in each iteration.
    fn is_sent_from(&self, ir: &Ir, block: Block, value: Value) -> bool {
        let is_in_cluster =
            value.parent_block(ir).is_some_and(|block| self.nested_uses.contains_key(block));
        match value.defining_op(ir) {
            Some(op) => is_in_cluster && !self.plan.is_host_op(ir, op),
            None => value.parent_block(ir) == Some(block),
        }
    }

    /// Whether `user` takes a host op's result by way of the device. A host op with a dynamic
    /// result does, since its exchange infers that shape from its inputs.
    fn needs_device_copy(&self, ir: &Ir, user: Op) -> bool {
        !self.plan.is_host_op(ir, user) || self.plan.dynamic_ops.contains(user)
    }

    /// Gives the `answers` of `exchange` to the users of its outputs that need them.
    fn replace_outputs(&self, ir: &mut Ir, exchange: &Exchange<'_>, answers: &[Value]) {
        if answers.is_empty() {
            return;
        }
        let moving: HandleSet<Op> = exchange.members.iter().flat_map(|op| op.walk(ir)).collect();
        let is_any_dynamic = answers.iter().any(|&answer| is_dynamic(ir, answer));
        for (&output, &answer) in exchange.outputs.iter().zip(answers) {
            ir.replace_uses_if(output, answer, |ir, Use { op, .. }| {
                !moving.contains(op) && (is_any_dynamic || self.needs_device_copy(ir, op))
            });
        }
    }

    /// Moves the members to `destination`, after a receive and before a send, and returns the
    /// received value of each input.
    fn move_between_transfers(
        &mut self,
        ir: &mut Ir,
        exchange: &Exchange<'_>,
        destination: InsertionPoint,
    ) -> Vec<Value> {
        let loc = exchange.last_member().loc(ir);
        let mut b = OpBuilder::at(ir, destination);
        let mut received = Vec::new();
        if !exchange.inputs.is_empty() {
            let types: Vec<Type> = exchange.inputs.iter().map(|input| input.ty(&b)).collect();
            received =
                self.host.receive(&mut b, loc, exchange.inputs_key, &types).results(&b).to_vec();
        }
        move_members(&mut b, exchange.members, destination);
        if !exchange.outputs.is_empty() {
            self.host.send(&mut b, loc, exchange.outputs_key, &exchange.outputs);
        }
        received
    }
}

fn move_members(ir: &mut Ir, members: &[Op], destination: InsertionPoint) {
    for &member in members {
        ir.move_op(member, destination);
        ir.remove_attr(member, "device");
    }
}
