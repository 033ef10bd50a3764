//! Host ops that share one exchange with the device.
//!
//! With static shapes, each op is a group of its own. XLA cannot size a dynamic value that it would
//! only return to the host, so a group waits for the host ops that use its dynamic results.

use regionir::prelude::*;

use super::plan::Plan;
use super::types::{is_dynamic, is_sendable};

/// Consecutive marked ops of one block.
#[derive(Default)]
pub(super) struct Group {
    members: HandleSet<Op>,
    /// How many uses of the members' dynamic results are by host ops that are not members yet.
    awaited_uses: usize,
    /// Whether the device uses a dynamic result, so that it must cross anyway.
    feeds_device: bool,
    /// The first op of the block in which the device uses a result. The exchange must precede it.
    deadline: Option<Op>,
}

impl Group {
    pub(super) fn members(&self) -> &HandleSet<Op> {
        &self.members
    }

    /// Whether `op`, the next marked op, can join a group that is waiting.
    pub(super) fn accepts(&self, ir: &Ir, op: Op) -> bool {
        let mut operands = op.walk(ir).flat_map(|inner| inner.operands(ir));
        self.deadline.is_none_or(|deadline| op.is_before(ir, deadline))
            && operands.any(|operand| is_dynamic(ir, operand))
    }

    /// Adds `op`, and returns whether the group waits for more.
    pub(super) fn add(&mut self, ir: &Ir, op: Op, plan: &Plan) -> bool {
        let is_awaited = |value: Value| is_dynamic(ir, value) && is_sendable(ir, value);
        let arrived = op.operands(ir).filter(|&value| self.defines(ir, value) && is_awaited(value));
        self.awaited_uses -= arrived.count();
        self.members.insert(op);

        let mut device_users = Vec::new();
        for result in op.results(ir) {
            let is_awaited = is_awaited(result);
            for user in result.users(ir).filter(|&user| !plan.is_host_return(user)) {
                if plan.is_host_op(ir, user) {
                    self.awaited_uses += usize::from(is_awaited);
                } else {
                    self.feeds_device |= is_awaited;
                    device_users.push(user);
                }
            }
        }
        if self.awaited_uses == 0 || self.feeds_device {
            return false;
        }

        let region = op.parent_region(ir).expect("a marked op is in a region");
        for user in device_users.into_iter().filter_map(|user| user.ancestor_in(ir, region)) {
            if self.deadline.is_none_or(|deadline| user.is_before(ir, deadline)) {
                self.deadline = Some(user);
            }
        }
        true
    }

    /// Whether `value` is a result of a member.
    pub(super) fn defines(&self, ir: &Ir, value: Value) -> bool {
        value.defining_op(ir).is_some_and(|op| self.members.contains(op))
    }

    /// Whether a dynamic result has a user outside the group. The exchange then describes the
    /// group's whole computation, so all that the group takes and gives must cross.
    pub(super) fn has_dynamic_escape(&self, ir: &Ir) -> bool {
        let results = self.members.iter().flat_map(|member| member.results(ir));
        let mut users =
            results.filter(|&result| is_dynamic(ir, result)).flat_map(|result| result.users(ir));
        users.any(|user| !self.members.contains(user))
    }

    /// The sendable results that are used by a non-member which `is_receiver` accepts. The order is
    /// TensorFlow's: by member, then by user, then by operand.
    pub(super) fn outputs(&self, ir: &Ir, is_receiver: impl Fn(Op) -> bool) -> Vec<Value> {
        let mut outputs = HandleSet::new();
        for member in self.members.iter() {
            let mut users = HandleSet::new();
            let mut uses = Vec::new();
            for result in member.results(ir).filter(|&result| is_sendable(ir, result)) {
                for Use { op, index } in result.uses(ir) {
                    if !self.members.contains(op) && is_receiver(op) {
                        uses.push((users.index_or_insert(op), index, result));
                    }
                }
            }
            uses.sort_by_key(|&(user, index, _)| (user, index));
            outputs.extend(uses.into_iter().map(|(_, _, result)| result));
        }
        outputs.to_vec()
    }
}
