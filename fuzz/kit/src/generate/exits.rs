//! Filling a region whose edges depend on the terminator, such as a loop body that ends in `break`
//! or `continue`.
//!
//! The skeleton of such a region has one block for each terminator. The body is a chain: before
//! each terminator but the last, a branch decides whether to take it. Terminators that leave the op
//! come first, and the first of them is taken once the loop's [counter](super::counters) says so.

use regionir::dialects::arith::SelectOp;
use regionir::dialects::cf::CondBranchOp;
use regionir::prelude::*;

use super::counters::Counting;
use super::feature::Feature;
use super::outgoing::{edges_from, named_terminators};
use super::regions::{SlotUse, may_have_branches};
use super::scope::RegionExit;
use super::site::Site;

/// One way to leave a region.
struct Exit {
    /// The terminator, without its operands.
    terminator: OperationState,
    types: Vec<Type>,
    /// Whether all its edges lead to the results of the op.
    always_leaves: bool,
    counting: Option<Counting>,
}

impl Site<'_> {
    /// The terminators that `region` is to have, among those that `edges` name. Usually they are
    /// all used. A lone terminator usually is one that can leave the op.
    pub(super) fn choose_terminators(
        &mut self,
        op: Op,
        region: Region,
        edges: &[Edge],
    ) -> Vec<&'static str> {
        let mut named = named_terminators(edges, region);
        // A weight of zero excludes a terminator, but the region needs at least one.
        if named.iter().any(|name| self.options.may_add(name)) {
            named.retain(|name| self.options.may_add(name));
        }
        let mut names: Vec<_> = self.rotated(&named).copied().collect();
        let can_branch = may_have_branches(self, op, region)
            && self.table.has_arith
            && self
                .table
                .templates
                .iter()
                .any(|template| template.schema.name == CondBranchOp::NAME)
            && self.options.may_add(CondBranchOp::NAME);
        if can_branch && self.chance(7, 8) {
            return names;
        }
        if !self.sometimes(Feature::EndlessLoops, 8) {
            names.sort_by_key(|&name| {
                !edges_from(edges, region, Some(name)).any(|edge| edge.to == Place::Op)
            });
        }
        names.truncate(1);
        names
    }

    /// Replaces the skeleton in `region` by a random body that has each of its terminators.
    pub(super) fn fill_region_with_exits(
        &mut self,
        op: Op,
        region: Region,
        edges: &[Edge],
        slots: &[SlotUse],
        is_counted: bool,
    ) {
        let exits = self.take_exits(op, region, edges, is_counted);
        let (Some(entry), Some((last, earlier))) = (region.entry(self), exits.split_last()) else {
            return;
        };
        let counter = entry.arguments(self).next_back().filter(|_| is_counted);
        let first = &exits[0];
        // Other branches may exit early. That must leave the op, or it would skip the counter.
        let may_branch = first.always_leaves && may_have_branches(self, op, region);

        self.within(entry, |site| {
            let types = Some(first.types.clone());
            site.scope.exits.push(RegionExit { terminator: first.terminator.clone(), types });
            site.scope.frame_mut().may_branch = may_branch;
            let arguments = entry.arguments(site).to_vec();

            for (index, exit) in earlier.iter().enumerate() {
                site.fill();
                let mut condition = site.value(site.bool_type());
                if let Some(counter) = counter.filter(|_| index == 0) {
                    let must_stop = site.must_stop(counter);
                    let stop = (must_stop, must_stop, condition);
                    condition = site.add::<SelectOp>(stop).result(site);
                }
                let taken = site.new_block(&[]);
                let rest = site.new_block(&[]);
                site.add::<CondBranchOp>((condition, [], [], taken, rest));
                site.within(taken, |site| site.fill_to_exit(exit, &arguments, &[]));
                site.continue_in(rest);
            }
            // Only the slots of the results are known, and the arguments may have other types.
            let slots =
                if last.types.iter().copied().eq(op.result_types(site)) { slots } else { &[] };
            site.fill_to_exit(last, &arguments, slots);
            site.scope.exits.pop();
        });
    }

    /// Erases the skeleton in `region` except for the entry block, and returns its exits. Those that
    /// leave the op come first.
    fn take_exits(
        &mut self,
        op: Op,
        region: Region,
        edges: &[Edge],
        is_counted: bool,
    ) -> Vec<Exit> {
        let mut exits = Vec::new();
        for exit in region.exits(self) {
            let outgoing = edges_from(edges, region, Some(exit.name(self)));
            let always_leaves = outgoing.clone().all(|edge| edge.to == Place::Op);
            let can_leave = outgoing.clone().any(|edge| edge.to == Place::Op);
            let counting =
                if is_counted && !always_leaves { Counting::new(self, op, exit) } else { None };
            let terminator = OperationState::like(self, exit);
            let types = exit.operand_types(self).collect();
            exits.push((can_leave, Exit { terminator, types, always_leaves, counting }));
        }
        exits.sort_by_key(|(can_leave, exit)| (!exit.always_leaves, !can_leave));

        if let Some(entry) = region.entry(self) {
            self.erase_skeleton(entry);
        }
        exits.into_iter().map(|(_, exit)| exit).collect()
    }

    /// Fills the current block, and ends it in `exit`. `arguments` are those of the region.
    fn fill_to_exit(&mut self, exit: &Exit, arguments: &[Value], slots: &[SlotUse]) {
        let values = self.fill_iteration(arguments, &exit.types, slots, exit.counting.as_ref());
        self.builder().create_op(exit.terminator.clone().add_operands(values));
    }
}
